"""Every Cypher statement, one to a file: `store/` for the store, `explore/` for people."""

from functools import cache
from importlib.resources import files


@cache
def statement(name: str) -> str:
    """The text of a statement, such as `"store/rows"`."""
    return files(__name__).joinpath(f"{name}.cypher").read_text(encoding="utf-8")
