"""A list that is filled neither by spellings of one name nor by rhymes."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from graphrec.names.forms import Forms
from graphrec.names.traits import Traits

_READ_AT_ONCE = 64


def varied(
    traits: Traits, ranking: NDArray[np.integer], k: int, taken: Traits, fill: bool
) -> NDArray[np.intp]:
    """Walk down a ranking, passing over each name that shares a sound or rhyme with one before.

    Only names that were kept count, so likeness is never passed along a chain.
    """
    heard = {mark for marks in _marks(taken) for mark in marks}
    forms = Forms(taken)
    kept: list[int] = []
    passed_over: list[int] = []
    for start in range(0, len(ranking), _READ_AT_ONCE):
        if len(kept) >= k:
            break
        names = traits.take(ranking[start : start + _READ_AT_ONCE].astype(np.intp))
        traits_of_each = zip(_marks(names), names.keys.tolist(), names.sound.tolist(), strict=True)
        for place, (marks, key, sound) in enumerate(traits_of_each, start):
            if heard.isdisjoint(marks) and not forms.include(key, sound):
                kept.append(place)
                heard.update(marks)
            elif fill:
                passed_over.append(place)
    return np.array((kept + passed_over)[:k], dtype=np.intp)


def _marks(names: Traits) -> Iterator[list[tuple[int, int]]]:
    """Names that are said alike also rhyme, so the two kinds of rhyme mark variants as well."""
    for codes in zip(names.rhyme.tolist(), names.spoken_rhyme.tolist(), strict=True):
        yield [(kind, code) for kind, code in enumerate(codes) if code]
