"""When two ids are the same id."""

import unicodedata
from typing import TypeAlias

Id: TypeAlias = int | str

_APOSTROPHES = str.maketrans("’‘ʼ`´", "'''''")


def name_key(name: Id) -> str:
    """One key for a given name in any letter case, Unicode form or apostrophe style.

    It ends in upper-then-lower rather than case folding, because Cypher can do that too.

    >>> name_key(" D’ARCY") == name_key("d'Arcy")
    True
    """
    text = unicodedata.normalize("NFKC", str(name).strip().translate(_APOSTROPHES))
    return text.casefold().upper().lower()


def id_key(value: Id) -> str:
    """The key of an opaque id: its exact text, so that 23 and "23" are one user."""
    return str(value)
