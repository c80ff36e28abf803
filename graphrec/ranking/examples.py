"""Candidates with known answers, as the ranker learns from them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphrec.ranking.boosting import Examples
from graphrec.ranking.sources import Floats
from graphrec.sparse.rows import Mask, Rows, offsets_of, runs

_LEADING = 3.7  # A candidate's chance to be kept falls with its rank, which leaves 16 of 200.


class TrainingSet(NamedTuple):
    """Some queries' candidates, in order of retrieval score.

    Attributes:
        features: by feature and candidate.
        correction: what training adds to a candidate's score, for the others that it stands for.
        sizes: each query's number of candidates.
    """

    features: Floats
    labels: Floats
    correction: Floats
    sizes: NDArray[np.int64]

    @classmethod
    def joined(cls, pieces: list["TrainingSet"]) -> "TrainingSet":
        return cls(*(np.concatenate(arrays, axis=-1) for arrays in zip(*pieces, strict=True)))

    def pick(self, queries: NDArray[np.intp]) -> "TrainingSet":
        cells = runs(offsets_of(self.sizes)[queries], self.sizes[queries])
        return self._take(cells, self.sizes[queries])

    def answers(self) -> Floats:
        """For each candidate, the sum of its query's labels."""
        return np.add.reduceat(self.labels, offsets_of(self.sizes)[:-1]).repeat(self.sizes)

    def sampled(self, random: np.random.Generator) -> "TrainingSet":
        keep, correction = sample_candidates(self.labels, self.sizes, random)
        sizes = np.add.reduceat(keep, offsets_of(self.sizes)[:-1], dtype=np.int64)
        return self._replace(correction=correction)._take(np.flatnonzero(keep), sizes)

    def _take(self, cells: NDArray[np.int64], sizes: NDArray[np.int64]) -> "TrainingSet":
        features = self.features.take(cells, axis=1)
        return TrainingSet(features, self.labels[cells], self.correction[cells], sizes)

    def examples(self, baseline: Floats) -> Examples:
        groups = np.arange(len(self.sizes)).repeat(self.sizes)
        return Examples(self.features.T, self.labels, groups, baseline + self.correction)

    def reciprocal_rank(self, scores: NDArray[np.floating]) -> float:
        """The mean over the queries of the sum of label / rank, under some scores."""
        query = np.arange(len(self.sizes)).repeat(self.sizes)
        ordered = Rows.sized(self.sizes, query, self.labels[np.lexsort((-scores, query))])
        return float((ordered.weight / (ordered.places() + 1)).sum() / len(self.sizes))


def sample_candidates(
    labels: Floats, sizes: NDArray[np.int64], random: np.random.Generator
) -> tuple[Mask, Floats]:
    """Keep the answers and some wrong candidates, mostly leading ones, since those teach the most.

    Returns:
        Which are kept, and the logQ correction, without which a high rank would look like a fault.
    """
    place = runs(np.zeros_like(sizes), sizes)
    chance = np.minimum(_LEADING / (place + 3), 1).astype(np.float32)
    return (labels > 0) | (random.random(len(labels)) < chance), -np.log(chance)
