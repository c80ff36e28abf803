"""The paper's user-based models, m6 and m7."""

from dataclasses import dataclass
from functools import cached_property
from typing import get_args

from graphrec.graph.rows import Rows
from graphrec.graph.similarity import UNIT, Measure
from graphrec.models.base import Model, Reading, Reads


@dataclass(frozen=True)
class UserBased(Model):
    """An item scores the sum of the similarities of the 100 nearest users who have it."""

    measure: Measure = "tanimoto"

    def __post_init__(self) -> None:
        self._check_choice("measure", get_args(Measure))

    @cached_property
    def reads(self) -> Reads:
        return Reads(measures=frozenset({self.measure}))

    def rank(self, reading: Reading, k: int) -> Rows:
        similar, items_of = reading.neighbours[self.measure]
        return reading.best(similar.weighted(similar.weight / UNIT), items_of, k)
