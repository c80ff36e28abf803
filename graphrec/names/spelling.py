"""How alike names look: the cosine of their letter pairs and triples, rare ones counting most."""

from copy import copy
from typing import Self

import numpy as np
from numpy.typing import NDArray

from graphrec.names.sounds import ALL, Keys, Selection, letters_of

_LETTERS_READ = 11
_SYMBOLS = 28  # The edge of a name, 26 letters, and a stand-in for the third letter of a pair.
_GRAMS = _SYMBOLS**3


def within_one_slip(key: bytes, keys: list[bytes]) -> NDArray[np.bool_]:
    """Which keys differ from one by at most a letter, or by two neighbours that are swapped."""
    from rapidfuzz.distance import OSA
    from rapidfuzz.process import cdist

    return np.asarray(cdist([key], keys, scorer=OSA.distance, score_cutoff=1)[0] <= 1)


class NgramIndex:
    """An index of a list of names, from each run of letters to the names that have it.

    What is rare is judged among the `usual` names, so that no name in the list sways another's.
    """

    def __init__(self, keys: Keys, usual: Keys) -> None:
        usually = np.bincount(_grams(usual)[1], minlength=_GRAMS)
        self._weights = np.log((len(usual) + 2) / (usually + 1)) ** 2
        self._names = np.empty(0, np.int32)
        self._starts, self._norms = np.zeros(_GRAMS + 1, np.int64), np.empty(0)
        self._add(keys)

    def extended(self, keys: Keys) -> Self:
        longer = copy(self)
        longer._add(keys)
        return longer

    def _add(self, keys: Keys) -> None:
        names, grams = _grams(keys)
        order = np.argsort(grams, kind="stable")
        added = names[order] + len(self._norms)
        if len(self._names):  # Inserting sorts again, which a first, long list can do without.
            added = np.insert(self._names, self._starts[1:][grams[order]], added)
        self._names = added
        self._starts = self._starts + np.append(0, np.bincount(grams, minlength=_GRAMS).cumsum())
        self._norms = np.append(self._norms, self._norms_of(names, grams, len(keys)))

    def _norms_of(
        self, names: NDArray[np.int32], grams: NDArray[np.uint16], count: int
    ) -> NDArray[np.float64]:
        return np.sqrt(np.bincount(names, self._weights[grams], count)) + 1e-9

    def cosines(self, keys: Keys, among: Selection = ALL) -> NDArray[np.float32]:
        """A matrix, the given names by the indexed ones."""
        shared = np.zeros((len(keys), len(self._norms)), dtype=np.float32)
        names, grams = _grams(keys)
        for name, gram in zip(names.tolist(), grams.tolist(), strict=True):
            having = self._names[self._starts[gram] : self._starts[gram + 1]]
            np.add.at(shared[name], having, np.float32(self._weights[gram]))
        shared = shared[:, among]
        shared /= self._norms_of(names, grams, len(keys))[:, None]
        shared /= self._norms[among]
        return shared


def _grams(keys: Keys) -> tuple[NDArray[np.int32], NDArray[np.uint16]]:
    """Each name's distinct pairs and triples, as two columns: the name and the gram."""
    letters = np.pad(letters_of(keys, _LETTERS_READ) & 31, ((0, 0), (1, 1))).astype(np.uint16)
    pairs = (letters[:, :-1] * _SYMBOLS + letters[:, 1:]) * _SYMBOLS
    triples = (pairs[:, :-1] + letters[:, 2:]) * (letters[:, 1:-1] > 0)
    grams = np.sort(np.hstack([(pairs + _SYMBOLS - 1) * (pairs > 0), triples]), axis=1)
    distinct = np.diff(grams, axis=1, prepend=0) > 0
    return np.arange(len(keys), dtype=np.int32).repeat(distinct.sum(axis=1)), grams[distinct]
