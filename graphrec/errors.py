"""The one exception tree. Every message names the cause and, where there is one, the remedy."""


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
