"""The one exception tree. Every message names the cause and, where there is one, the remedy."""

from collections.abc import Collection
from difflib import get_close_matches


class GraphrecError(Exception):
    """Anything that graphrec refuses or cannot do."""


class DataError(GraphrecError, ValueError):
    """A file or table that cannot be read as it is."""


class UsageError(GraphrecError, ValueError):
    """Arguments that make no sense, or that are past a stated limit."""


class UnknownItemError(UsageError):
    """A name or item that the catalogue does not hold."""


class StoreError(GraphrecError):
    """A model file or database that cannot be opened or written."""


class StoreUnavailableError(StoreError):
    """A store that cannot be reached just now; the same call may succeed later."""


def no_such(kind: str, name: object, choices: Collection[str]) -> UsageError:
    """The error for a name that is none of the choices."""
    near = get_close_matches(str(name).lower(), choices, 1)
    hint = f" Did you mean {near[0]}?" if near else ""
    return UsageError(f"There is no {kind} {name!r}.{hint} Choose from {', '.join(choices)}.")
