"""The score that the trees start from: a small neural network on the features' logarithms.

Evidence multiplies, and trees need many splits and much data to learn a product. Starting from
this score, a few trees suffice and a small log does not overfit.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from graphrec.parts import Parts
from graphrec.ranking.examples import TrainingSet
from graphrec.ranking.sources import Floats
from graphrec.sparse.compiled import kernel
from graphrec.sparse.rows import offsets_of

_UNITS = 32
_EPOCHS, _BATCHES = 20, 128
_RATE, _WARM_UP, _WEIGHT_DECAY = 0.02, 30, 0.3
_SHRINKAGE = 0.8  # Leaves the trees a share, since two learners err less than one.
_FLOOR = np.float32(0.1)  # In units of a feature's mean: what keeps the logarithm of 0 finite.
_BLOCK = 256  # Of candidates, whose terms then stay in the processor's cache.

# The first unit is linear, which makes the network a log-linear model plus corrections.
_LEAST = np.array([-np.inf] + [0] * (_UNITS - 1), np.float32)


@dataclass(frozen=True)
class Network:
    """One hidden layer of rectified linear units.

    Attributes:
        signed: the features that can be negative, which enter as they are.
        scale: what brings each feature to about 1.
        hidden: the weights by unit and term. The last term is a constant.
        output: each unit's weight in the score.
    """

    signed: NDArray[np.intp]
    scale: Floats
    hidden: Floats
    output: Floats

    @classmethod
    def fit(cls, data: TrainingSet, random: np.random.Generator) -> Self:
        """Maximise the likelihood of the answers under a softmax over each query."""
        features = data.features
        signed = np.flatnonzero(features.min(axis=1) < 0)
        size = features.sum(axis=1, dtype=np.float64) / np.maximum((features > 0).sum(axis=1), 1)
        size[signed] = features[signed].std(axis=1)
        scale = (1 / np.where(size > 1e-20, size, 1)).astype(np.float32)
        terms = _terms(features, signed, scale)
        centre, spread = terms[:-1].mean(axis=1), terms[:-1].std(axis=1)
        spread[spread < 1e-3] = np.inf  # What never varied in training must not count later.
        terms[:-1] -= centre[:, None]
        terms[:-1] /= spread[:, None]
        hidden, output = _descend(data._replace(features=terms), random)
        hidden[:, :-1] /= spread
        hidden[:, -1] -= (hidden[:, :-1] * centre).sum(axis=1)
        return cls(signed, scale, hidden, output * np.float32(_SHRINKAGE))

    def score(self, features: Floats) -> Floats:
        return _score(_terms(features, self.signed, self.scale), self.hidden, self.output)

    def contributions(self, pair: Floats) -> Floats:
        """Each feature's part in the gap between two candidates' scores, as in Deep SHAP."""
        terms = _terms(pair, self.signed, self.scale)
        sums = self.hidden @ terms
        before, after = (np.subtract(*own.T) for own in (sums, np.maximum(sums, _LEAST[:, None])))
        slopes = np.divide(after, before, out=1.0 * (sums[:, 0] > _LEAST), where=before != 0)
        shares: Floats = (self.output * slopes) @ self.hidden * np.subtract(*terms.T)
        return shares[:-1]

    def to_parts(self) -> Parts:
        return dict(vars(self))


def softmax(scores: NDArray[np.floating], sizes: NDArray[np.int64]) -> NDArray[np.floating]:
    """Scores as chances that sum to 1 within each run of the given sizes."""
    sizes = sizes[sizes > 0]
    starts = offsets_of(sizes)[:-1]
    odds = np.exp(scores - np.maximum.reduceat(scores, starts).repeat(sizes))
    chances: NDArray[np.floating] = odds / np.add.reduceat(odds, starts).repeat(sizes)
    return chances


def _terms(features: Floats, signed: NDArray[np.intp], scale: Floats) -> Floats:
    with_constant = np.empty((len(features) + 1, features.shape[1]), np.float32)
    with_constant[-1] = 1
    terms = np.multiply(features, scale[:, None], out=with_constant[:-1])
    plain = terms[signed]
    np.maximum(terms, 0, out=terms)
    terms += _FLOOR
    np.log(terms, out=terms)
    terms[signed] = plain
    return with_constant


def _descend(data: TrainingSet, random: np.random.Generator) -> tuple[Floats, Floats]:
    """The hidden and the output weights, by AdamW with a rate that falls to zero."""
    width = len(data.features)
    # Each unit's output weight stands behind its hidden ones.
    weights = (random.standard_normal((_UNITS, width + 1)) / width**0.5).astype(np.float32)
    weights[0], weights[:, -1], weights[0, -1] = 0, 0, 1
    decay = (_WEIGHT_DECAY * (_LEAST == 0)[:, None]).astype(np.float32)
    mean, square = np.zeros((2, *weights.shape), np.float32)
    shuffled = random.permutation(len(data.sizes))
    batches = [data.pick(some) for some in np.array_split(shuffled, min(_BATCHES, len(shuffled)))]
    order = np.concatenate([random.permutation(len(batches)) for _ in range(_EPOCHS)])
    for step, at in enumerate(order, 1):
        slope = _gradient(batches[at], weights)
        mean += 0.1 * (slope - mean)
        square += 0.01 * (slope * slope - square)
        move = mean / (1 - 0.9**step) / (np.sqrt(square / (1 - 0.99**step)) + 1e-8)
        weights -= _RATE * min(step / _WARM_UP, 1 - step / len(order)) * (move + decay * weights)
    return weights[:, :-1].copy(), weights[:, -1].copy()


def _gradient(batch: TrainingSet, weights: Floats) -> Floats:
    terms, output = batch.features, weights[:, -1:]
    units = _product(weights[:, :-1].copy(), terms, 0, len(batch.labels))
    np.maximum(units, _LEAST[:, None], out=units)
    chances = softmax((units * output).sum(axis=0) + batch.correction, batch.sizes)
    error = batch.answers() * chances - batch.labels
    by_term = _product((units > _LEAST[:, None]) * error, terms.T.copy(), 0, len(terms))
    slope = np.column_stack([by_term * output, (units * error).sum(axis=1)])
    slope[0, -1] = 0
    return slope


@kernel
def _score(terms: Floats, hidden: Floats, output: Floats) -> Floats:
    scores = np.zeros(terms.shape[1], np.float32)
    for low in range(0, len(scores), _BLOCK):
        block = scores[low : low + _BLOCK]
        units = _product(hidden, terms, low, low + len(block))
        for unit, least in enumerate(_LEAST):
            own, weight = units[unit], output[unit]
            for at in range(len(block)):
                block[at] += weight * max(own[at], least)
    return scores


@kernel
def _product(left: Floats, right: Floats, low: int, high: int) -> Floats:
    """`left @ right[:, low:high]`, for an even number of rows.

    Unlike BLAS, this adds in one order whatever the batch's size or the number of threads. It takes
    two rows and four terms at a time, which is what keeps the processor busy.
    """
    result, last = np.zeros((len(left), high - low), np.float32), len(right) - 1
    for row in range(0, len(left), 2):
        upper, lower = result[row], result[row + 1]
        for term in range(0, len(right), 4):
            a, b = right[term, low:high], right[min(term + 1, last), low:high]
            c, d = right[min(term + 2, last), low:high], right[min(term + 3, last), low:high]
            u, v = _four(left[row], term), _four(left[row + 1], term)
            for at in range(high - low):
                p, q, r, s = a[at], b[at], c[at], d[at]
                upper[at] += u[0] * p + u[1] * q + (u[2] * r + u[3] * s)
                lower[at] += v[0] * p + v[1] * q + (v[2] * r + v[3] * s)
    return result


@kernel
def _four(values: Floats, at: int) -> tuple[np.float32, ...]:
    """Four values in a row, with zeros past the end."""
    zero, left = np.float32(0), len(values) - at
    return (
        values[at],
        values[at + 1] if left > 1 else zero,
        values[at + 2] if left > 2 else zero,
        values[at + 3] if left > 3 else zero,
    )
