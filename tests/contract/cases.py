"""What the contract is run on. A model that is added to the presets joins by itself."""

from graphrec.presets import MODELS

STORES = ["memory", "file", "neo4j"]
# These need ratings or given names, and have tests of their own.
_SPECIAL = {"ratings", "name-style"}
LIST_MODELS = [name for name in MODELS if name not in _SPECIAL]
