"""Finding a catalogue's items by what someone types: in any case or accent, begun, or misspelt."""

import re
from bisect import bisect_left
from collections.abc import Sequence

from anyascii import anyascii

from graphrec.ids import Id

_PUNCTUATION = re.compile("[^a-z0-9]")
_AFTER_Z = "{"


def folded(name: Id) -> str:
    """The letters and digits of a name.

    >>> folded("Zoë-Mae 2")
    'zoemae2'
    """
    return _PUNCTUATION.sub("", anyascii(str(name)).lower())


class Lookup:
    """Every method returns indices into the list of items."""

    def __init__(self) -> None:
        self._entries: list[tuple[str, int]] = []

    def __len__(self) -> int:
        return len(self._entries)

    def extend(self, items: Sequence[Id]) -> None:
        added = [(folded(item), at) for at, item in enumerate(items, len(self))]
        self._entries = sorted(self._entries + added)

    def equal(self, name: Id) -> list[int]:
        key = folded(name)
        return self._between(key, key + " ") if key else []

    def starting(self, prefix: str) -> list[int]:
        key = folded(prefix)
        return self._between(key, key + _AFTER_Z) if key or not prefix.strip() else []

    def near(self, name: Id) -> dict[int, int]:
        """The items one or two slips of the keyboard away, with the number of slips."""
        from rapidfuzz.distance import OSA
        from rapidfuzz.process import extract

        key, entries = folded(name), self._entries
        keys, most = [key for key, _ in entries], min(len(key) // 3, 2)
        found = extract(key, keys, scorer=OSA.distance, score_cutoff=most, limit=None)
        return {entries[place][1]: int(slips) for _, slips, place in found if slips}

    def _between(self, low: str, high: str) -> list[int]:
        entries = self._entries
        first, end = bisect_left(entries, (low,)), bisect_left(entries, (high,))
        return [at for _, at in entries[first:end]]
