"""Longer and shorter forms of a name, which sound unlike it and yet are no new idea."""

import re

import numpy as np
from numpy.typing import NDArray

from graphrec.names.sounds import codes_of
from graphrec.names.traits import Traits

# The weak vowel before an r is often swallowed: Deborah and Debra, Margaret and Margret.
_WEAK_VOWEL = re.compile(rb"(.*[aeiouA][^aeiouA]*[^aeiouAr])[aeiou]?(r[aeiouA].*)")
_SHORTEST_STEM = 4


def contractions(given: Traits, names: Traits) -> NDArray[np.bool_]:
    """Which names are a given one with its weak vowel said, or swallowed."""
    sounds = [
        found[1] + vowel + found[2]
        for sound in given.respelling.tolist()
        if (found := _WEAK_VOWEL.fullmatch(sound))
        for vowel in (b"", b"a", b"e", b"i", b"o")
    ]
    return np.isin(names.sound, codes_of(np.array(sounds, np.bytes_)))


def forms(given: Traits, names: Traits) -> NDArray[np.bool_]:
    """The contractions, and names that begin with a given one or begin it: Alex, Alexander."""
    found = contractions(given, names)
    for key in given.keys.tolist():
        if len(key) >= _SHORTEST_STEM:
            found |= np.strings.startswith(names.keys, key)
            found |= np.strings.startswith(key, names.keys) & (
                np.strings.str_len(names.keys) >= _SHORTEST_STEM
            )
    return found
