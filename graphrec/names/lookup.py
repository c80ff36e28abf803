"""Finding a catalogue's items by what someone types: in any case or accent, begun, or misspelt."""

import re
from bisect import bisect_left, insort
from collections.abc import Sequence
from math import log10
from typing import AnyStr

import numpy as np
from anyascii import anyascii
from numpy.typing import NDArray

from graphrec.ids import Id

_PUNCTUATION = re.compile("[^a-z0-9]")
_AFTER_Z = "{"
_FEW = 64  # Up to this many new items, placing each beats sorting all again.
_DOUBT_OF_A_SLIP = 2.5  # One more slip is forgiven for a name a few hundred times as common.


def folded(name: Id) -> str:
    """The letters and digits of a name.

    >>> folded("Zoë-Mae 2")
    'zoemae2'
    """
    return _PUNCTUATION.sub("", anyascii(str(name)).lower())


def likely_meant(typed: AnyStr, keys: list[AnyStr], counts: NDArray[np.integer]) -> list[int]:
    """The places of the keys one or two slips of the keyboard away, the likeliest first."""
    from rapidfuzz.distance import OSA
    from rapidfuzz.process import extract

    most = min(len(typed) // 3, 2)
    found = extract(typed, keys, scorer=OSA.distance, score_cutoff=most, limit=None)
    doubt = {at: _DOUBT_OF_A_SLIP * slips - log10(counts[at]) for _, slips, at in found if slips}
    return sorted(doubt, key=doubt.__getitem__)


class Lookup:
    """Every method returns indices into the list of items."""

    def __init__(self) -> None:
        self._keys: list[str] = []
        self._sorted: list[int] = []

    def __len__(self) -> int:
        return len(self._keys)

    def extend(self, items: Sequence[Id]) -> None:
        added = range(len(self), len(self) + len(items))
        self._keys += map(folded, items)
        if len(items) > _FEW:
            self._sorted = sorted([*self._sorted, *added], key=self._keys.__getitem__)
        else:
            for index in added:
                insort(self._sorted, index, key=self._keys.__getitem__)

    def equal(self, name: Id) -> list[int]:
        key = folded(name)
        return self._between(key, key + " ") if key else []

    def starting(self, prefix: str) -> list[int]:
        key = folded(prefix)
        return self._between(key, key + _AFTER_Z) if key or not prefix.strip() else []

    def near(self, name: Id, counts: NDArray[np.integer]) -> list[int]:
        """The items that a misspelling may mean, given how common each is."""
        return likely_meant(folded(name), self._keys, counts)

    def _between(self, low: str, high: str) -> list[int]:
        first, end = (bisect_left(self._sorted, x, key=self._keys.__getitem__) for x in (low, high))
        return self._sorted[first:end]
