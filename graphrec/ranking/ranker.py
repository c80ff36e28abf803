"""The ranker: a small neural network, and CatBoost's trees on top of it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from graphrec.parts import Parts, nest, within
from graphrec.ranking.boosting import Booster
from graphrec.ranking.examples import TrainingSet
from graphrec.ranking.network import Network
from graphrec.ranking.sources import Floats
from graphrec.ranking.trees import Trees
from graphrec.sparse.compiled import THREADS

_BOOSTING: dict[str, Any] = {
    "l2_leaf_reg": 50,
    "rsm": 0.3,
    "border_count": 32,
    "bootstrap_type": "No",
    "random_strength": 0,
    # With CatBoost's default of 100 gradient steps a leaf, QuerySoftMax takes minutes.
    "leaf_estimation_method": "Newton",
    "leaf_estimation_iterations": 1,
    "patience": 30,
    "thread_count": THREADS,
}


@dataclass(frozen=True)
class Ranker:
    """The sum of two scores.

    Attributes:
        network: the score that the trees start from.
        trees: what they add to it.
        booster: the same trees in CatBoost's own format, which only explanations load.
    """

    network: Network
    trees: Trees
    booster: Parts

    @classmethod
    def train(
        cls, training: TrainingSet, held_out: TrainingSet, seed: int, **boosting: Any
    ) -> Self:
        """Stops early once the held-out users no longer gain."""
        random = np.random.default_rng(seed)
        network = Network.fit(training, random)
        sides = training, held_out.sampled(random)
        taught, tested = (own.examples(network.score(own.features)) for own in sides)
        booster = Booster.train(taught, tested, seed=seed, **boosting, **_BOOSTING)
        return cls(network, Trees.from_json(booster.to_json()), booster.to_parts())

    def score(self, features: Floats) -> NDArray[np.float64]:
        return self.trees.score(features) + self.network.score(features)

    def contributions(self, pair: Floats) -> NDArray[np.float64]:
        """Each feature's SHAP share in the gap between two candidates' scores."""
        first, second = self._catboost.shap(pair.T, thread_count=1)[:, :-1]
        return np.asarray(first - second + self.network.contributions(pair))

    @cached_property
    def _catboost(self) -> Booster:
        return Booster.from_parts(self.booster)

    def to_parts(self) -> Parts:
        network = nest("network", self.network.to_parts())
        trees = nest("trees", self.trees._asdict())
        return network | trees | nest("booster", self.booster)

    @classmethod
    def from_parts(cls, parts: Parts) -> Self:
        network, trees = Network(**within("network", parts)), Trees(**within("trees", parts))
        return cls(network, trees, within("booster", parts))
