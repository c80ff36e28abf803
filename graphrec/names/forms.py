"""Longer and shorter forms of a name, which sound unlike it and yet are no new idea."""

import re

import numpy as np
from numpy.typing import NDArray

from graphrec.names.sounds import codes_of
from graphrec.names.traits import Traits

# The weak vowel before an r is often swallowed: Deborah and Debra, Margaret and Margret.
_WEAK_VOWEL = re.compile(rb"(.*[aeiouA][^aeiouA]*[^aeiouAr])[aeiou]?(r[aeiouA].*)")
_SHORTEST_STEM = 4


def contractions(given: Traits) -> NDArray[np.int64]:
    """The sounds of some names with their weak vowels said, or swallowed."""
    sounds = [
        found[1] + vowel + found[2]
        for sound in given.respelling.tolist()
        if (found := _WEAK_VOWEL.fullmatch(sound))
        for vowel in (b"", b"a", b"e", b"i", b"o")
    ]
    return codes_of(np.array(sounds, np.bytes_))


class Forms:
    """Some names' contractions, and the names that begin with one or begin it: Alex, Alexander."""

    def __init__(self, given: Traits) -> None:
        self._sounds = set(contractions(given).tolist())
        self._keys = set(given.keys.tolist())
        self._stems = {stem for key in self._keys for stem in _stems(key)}

    def include(self, key: bytes, sound: int) -> bool:
        return sound in self._sounds or key in self._stems or not self._keys.isdisjoint(_stems(key))


def _stems(key: bytes) -> list[bytes]:
    return [key[:length] for length in range(_SHORTEST_STEM, len(key) + 1)]
