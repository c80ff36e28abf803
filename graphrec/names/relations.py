"""The content relations among a list of names: SOUNDS_LIKE and SAME_ERA."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphrec.errors import UsageError
from graphrec.names.facts import NameFacts
from graphrec.names.sounds import Keys
from graphrec.names.style import Floats, unit_era
from graphrec.names.tally import SHARE_OF_STEP
from graphrec.names.traits import BOY, GIRL, Traits

SOUNDS_LIKE, SAME_ERA = "SOUNDS_LIKE", "SAME_ERA"
NEIGHBOURS = 10

_WEAKEST = 0.5
_GRAIN = 1024  # Weights are multiples of its inverse, so that ties are ties on any machine.
_PAIRS_COMPARED = 10_000_000
_WIDEST_WINDOW = 8
_ERA_AXES = 14
_LEVEL_SCALE = 0.1  # Of two names with one curve, the one that is about as common is nearer.


class Edges(NamedTuple):
    """Undirected edges, once a pair, with `a < b` and weights in (0, 1], in order of `a`, `b`."""

    a: NDArray[np.int32]
    b: NDArray[np.int32]
    weight: Floats


def sounds_like(traits: Traits) -> Edges:
    """Each name's nearest by edit distance between sounds, among its neighbours in a few sortings.

    Names that differ in one sound mostly lie close in one of them: by beginning, by ending, by
    consonants, or without the first or the last sound.
    """
    from rapidfuzz.distance import Levenshtein
    from rapidfuzz.process import cpdist

    sounds = _heard(traits.respelling)
    names = np.flatnonzero([bool(sound) for sound in sounds])
    sounds = [sound for sound in sounds if sound]
    sortings = [
        sounds,
        [sound[::-1] for sound in sounds],
        [sound.translate(None, b"aeiouA") + b" " + sound for sound in sounds],
        [sound[1:] for sound in sounds],
        [sound[-2::-1] for sound in sounds],
    ]
    count = len(sounds)
    window = int(np.clip(_PAIRS_COMPARED // (len(sortings) * count + 1), 1, _WIDEST_WINDOW))
    # A cell holds a weight above a reversed index, so that one sort ranks a name's candidates.
    found = np.zeros((count, len(sortings), window, 2), dtype=np.int64)
    for at, keys in enumerate(sortings):
        order = np.argsort(np.array(keys, dtype=np.bytes_), kind="stable")
        ordered = [sounds[n] for n in order.tolist()]
        for gap in range(1, min(window + 1, count)):
            alike = cpdist(ordered[:-gap], ordered[gap:], scorer=Levenshtein.normalized_similarity)
            grains = np.rint(alike * _GRAIN).astype(np.int64) << 32
            found[order[:-gap], at, gap - 1, 0] = grains | count - order[gap:]
            found[order[gap:], at, gap - 1, 1] = grains | count - order[:-gap]
    ranked = found.reshape(count, len(sortings) * window * 2)
    ranked.sort(axis=1)
    ranked[:, :-1][ranked[:, :-1] == ranked[:, 1:]] = 0
    ranked.sort(axis=1)
    best = ranked[:, -NEIGHBOURS:]
    name, column = np.nonzero(best)
    cells = best[name, column]
    return _edges(names[name], names[count - (cells & 0xFFFFFFFF)], (cells >> 32) / _GRAIN)


def same_era(traits: Traits, facts: NameFacts) -> Edges:
    """Each established name's nearest of its sex, by the shape and height of their curves."""
    from scipy.spatial import KDTree

    points, usable = _era_points(traits, facts)
    pairs = [np.empty((2, 0), dtype=np.intp)]
    for sex in GIRL, BOY:
        names = np.flatnonzero(usable & (traits.main_sex == sex))
        if len(names) < 2:
            continue
        centred = points[names].astype(np.float64) - points[names].mean(axis=0)
        reduced = centred @ np.linalg.eigh(centred.T @ centred).eigenvectors[:, -_ERA_AXES:]
        nearest = np.asarray(KDTree(reduced).query(reduced, min(NEIGHBOURS + 1, len(names)))[1])
        pairs.append(np.stack([np.repeat(names, nearest.shape[1]), names[nearest.ravel()]]))
    a, b = np.hstack(pairs)
    return _edges(a, b, _era_weight(points[a], points[b]))


def neighbours(
    relation: str, name: Traits, traits: Traits, facts: NameFacts, k: int
) -> tuple[NDArray[np.intp], Floats]:
    """The strongest edges that one name, in the list or not, would have to it."""
    if relation == SOUNDS_LIKE:
        from rapidfuzz.distance import Levenshtein
        from rapidfuzz.process import cdist

        own, others = _heard(name.respelling), _heard(traits.respelling)
        weights = cdist(own, others, scorer=Levenshtein.normalized_similarity)[0] * bool(own[0])
    elif relation == SAME_ERA:
        points, usable = _era_points(traits, facts)
        usable &= (traits.main_sex == name.main_sex) & name.known
        weights = _era_weight(_era_points(name, facts)[0], points) * usable
    else:
        raise UsageError(f"The content relations are {SOUNDS_LIKE} and {SAME_ERA}, not {relation}.")
    weights = _rounded(weights)
    near = np.flatnonzero((weights >= _WEAKEST) & (traits.keys != name.keys))
    near = near[np.argsort(-weights[near], kind="stable")[:k]]
    return near, weights[near]


def _heard(respellings: Keys) -> list[bytes]:
    return [sound.rstrip(b"_") for sound in respellings.tolist()]


def _era_points(traits: Traits, facts: NameFacts) -> tuple[Floats, NDArray[np.bool_]]:
    """Each name's curve as a point, and which names have births enough for it to mean much."""
    shares = SHARE_OF_STEP[facts.curves[traits.rows, traits.main_sex]]
    level = _LEVEL_SCALE * np.log10(shares.max(axis=1) + 1e-9)
    return np.column_stack([unit_era(shares), level]), traits.known & facts.established[traits.rows]


def _era_weight(one: Floats, other: Floats) -> Floats:
    return np.asarray(1 - np.linalg.norm(one - other, axis=1))


def _rounded(weights: NDArray[np.floating]) -> Floats:
    return (np.rint(weights * _GRAIN) / _GRAIN).astype(np.float32)


def _edges(one: NDArray[np.intp], other: NDArray[np.intp], weights: NDArray[np.floating]) -> Edges:
    keep = (one != other) & (weights >= _WEAKEST)
    pairs = (np.minimum(one, other) << 32 | np.maximum(one, other))[keep]
    pairs, first = np.unique(pairs, return_index=True)
    return Edges(
        (pairs >> 32).astype(np.int32), pairs.astype(np.int32), _rounded(weights[keep][first])
    )
