"""What a signal is given: a graph when it is fitted, and a batch of requests when it is asked."""

from functools import cached_property
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from graphrec.graph import attributes
from graphrec.graph.graph import Graph
from graphrec.graph.relations import CO_OCCURS, FOLLOWED_BY, Relation
from graphrec.graph.stream import Stream
from graphrec.models.base import ModelContext
from graphrec.models.item_knn import cosine_neighbours
from graphrec.models.requests import RECENCY
from graphrec.parts import Parts
from graphrec.ranking.encoders import Kind, kind_of
from graphrec.ranking.sources import Floats, as_shares, damped
from graphrec.sparse.compiled import kernel
from graphrec.sparse.rows import Indices, Offsets, Rows
from graphrec.sparse.spread import spread

# What a ranker predicts: the new item that follows a history, whenever that may be; the new item
# that a user takes at the time of the request; or the next item, whether new or seen.
Task: TypeAlias = Literal["next", "live", "repeat"]
Times: TypeAlias = NDArray[np.float64]

# Work is bounded: a request reads the strongest edges of its latest items only.
EDGES = 150
SEEDS = 30
SIMILAR = 100  # How many similar items each kind of evidence offers.
_AGES = np.arange(SEEDS)

# By weighting, then by the history's length, then by age.
_WEIGHTS = np.tril(
    np.array([_AGES == 0, RECENCY**_AGES * (_AGES < 12), 1 / (1 + _AGES), _AGES >= 0])[:, None]
    * np.ones((SEEDS, 1))
)
_WEIGHTS /= _WEIGHTS.sum(axis=2, keepdims=True)


class FitContext:
    """A graph to fit on, with what several signals need worked out once.

    Attributes:
        graph: the whole log, or the part of it that one training fold may see.
        clock: whether the log's times are a clock, and not positions.
        prepared: what each signal's `prepare` gave, by the signal's name.
    """

    def __init__(self, graph: Graph, clock: bool, prepared: dict[str, Parts]) -> None:
        self.graph, self.clock, self.prepared = graph, clock, prepared
        # Not `cached_property`, whose one lock on Python 3.11 would make folds take turns.
        self._nearest: Rows | None = None
        self._followers: Rows | None = None

    @cached_property
    def item_kinds(self) -> dict[str, Kind]:
        """Whether each attribute of the items is a number, a category or a text."""
        table = attributes.to_table(self.graph.catalogue.attributes, self.graph.all_items)
        return {str(name): kind_of(cells) for name, cells in table.items()}

    @property
    def nearest(self) -> Rows:
        """Each item's neighbours by a cosine in which long histories count less."""
        if self._nearest is None:
            self._nearest = cosine_neighbours(self.graph, EDGES, by_length=True)
        return self._nearest

    @property
    def followers(self) -> Rows:
        """Each item's strongest `FOLLOWED_BY` edges."""
        if self._followers is None:
            counts = self.graph.counts.count(FOLLOWED_BY, self.graph.all_items, EDGES)
            self._followers = damped(counts)
        return self._followers


class Seeds(NamedTuple):
    """Each history's latest items under four weightings, each of which sums to about 1.

    Under the last two, an item weighs more if the user rated it above their others.

    Attributes:
        last: the last item alone.
        recent: weights that fall by 0.6 with each item.
        lasting: weights of 1, 1/2, 1/3 and so on.
        even: equal weights.
    """

    last: Rows
    recent: Rows
    lasting: Rows
    even: Rows

    def over(self, column: Indices) -> "Seeds":
        """The same weights on other rows, one for each seed."""
        return Seeds(*(Rows(seeds.start, seeds.stop, column, seeds.weight) for seeds in self))


class FeatureContext:
    """A batch of requests, with what several signals need worked out once.

    Attributes:
        catalogue: the items, with their live popularity and attributes.
        history: each request's latest 30 distinct items, newest first, with their event counts.
        seeds: those items under several weightings.
        each: seeds that give every request the row with its own number.
        task: what the ranker predicts.
        clock: whether the log's times are a clock.
    """

    def __init__(self, model: ModelContext, task: Task, clock: bool) -> None:
        self.model, self.task, self.clock = model, task, clock
        self.requests, self.catalogue = model.requests, model.catalogue
        self.width = len(self.catalogue)
        history = self.history = self.requests.liked.pack(SEEDS)
        self._owners = history.owners()
        weights = _WEIGHTS[:, history.lengths[self._owners] - 1, history.places()]
        weights[2:] *= _by_rating(history.weighted(self.of_history("rating")))
        self.seeds = Seeds(*map(history.weighted, np.ascontiguousarray(weights)))
        self.each = Rows.singles(np.arange(len(self.requests), dtype=np.int32))

    def live(self, relation: Relation) -> tuple[Seeds, Rows]:
        """The seeds, and a packed copy of their rows of a live relation, to reweigh at will."""
        items, seeds = self._distinct
        return seeds, self.model.rows[relation].pick(items).pack(EDGES)

    @cached_property
    def shares(self) -> tuple[Seeds, Rows]:
        """The seeds, and their `CO_OCCURS` rows as Name-to-Name reads them."""
        seeds, counts = self.live(CO_OCCURS)
        return seeds, as_shares(counts)

    @cached_property
    def reached(self) -> Rows:
        """Seeds of another kind: the 30 items that Name-to-Name scores highest for each request."""
        seeds, shares = self.shares
        best = spread(seeds.lasting, shares, self.width, SEEDS, blocked=self.requests.blocked)
        return best.weighted(best.weight.astype(np.float64))

    @cached_property
    def _distinct(self) -> tuple[Indices, Seeds]:
        if len(self.requests) == 1:
            items = self.history.column
            return items, self.seeds.over(np.arange(len(items), dtype=np.int32))
        items, place = np.unique(self.history.column, return_inverse=True)
        return items, self.seeds.over(place.astype(np.int32))

    def of_history(self, field: str) -> NDArray[Any]:
        """For each cell of `history`, a field of the user's latest event on that item."""
        return self.requests.users.histories.events[field][self._history_events]

    @cached_property
    def _history_events(self) -> Offsets:
        return self.requests.liked.weighted(self.requests.liked_event).pack(SEEDS).weight

    @cached_property
    def last_time(self) -> Times:
        """The time of each history's last event; now, for an empty one."""
        history = self.history
        times = np.append(self.of_history("time"), self.catalogue.schema.latest)
        return times[np.where(history.stop > history.start, history.start, -1)]

    @cached_property
    def time(self) -> Times:
        """When each request is made. Without a clock, that is always at its last event."""
        given = self.requests.time
        if isinstance(given, str) or not self.clock:
            return self.last_time
        now = self.catalogue.schema.latest if given is None else given
        return np.full(len(self.requests), now, np.float64)

    @cached_property
    def stream(self) -> Stream:
        """All users' interactions in order of time. Read it only up to `position`."""
        return self.model.store.stream()

    @cached_property
    def position(self) -> Offsets:
        """For each request, how many of the stream's interactions it may know of."""
        at_last = isinstance(self.requests.time, str)
        return self.stream.time.searchsorted(self.time, side="left" if at_last else "right")

    def mean(self, values: NDArray[Any], seeds: Rows) -> NDArray[np.float64]:
        """The weighted mean, over each history, of a value for each of its cells."""
        sums = np.bincount(self._owners, values * seeds.weight, seeds.height)
        return sums.astype(np.float64, copy=False)


class FeatureMatrix(dict[str, NDArray[Any]]):
    """The features of some candidates by name, each an array with one value a candidate.

    Attributes:
        candidates: each request's candidates.
        item: the item of each candidate.
        popularity: how many users have each candidate, and at least 1.
    """

    def __init__(self, context: FeatureContext, candidates: Rows) -> None:
        self.candidates, self.item = candidates, candidates.column
        self.popularity = np.maximum(context.catalogue.popularity[self.item], 1).astype(np.float32)
        self._lengths = candidates.lengths

    def for_each(self, by_request: NDArray[Any]) -> Floats:
        """A value of each request, repeated for its candidates."""
        return by_request.astype(np.float32).repeat(self._lengths)


@kernel
def _by_rating(ratings: Rows) -> NDArray[np.float64]:
    """A factor for each cell, from its rating in standard deviations of its row's ratings."""
    factors = np.ones(len(ratings.weight))
    for row in range(len(ratings.start)):
        own = ratings.weight[ratings.start[row] : ratings.stop[row]]
        rated = np.flatnonzero(~np.isnan(own))
        if len(rated) and own[rated].min() < own[rated].max():
            above = (own[rated] - own[rated].mean()) / own[rated].std()
            factors[ratings.start[row] + rated] = np.exp(above / 2)
    return factors


def of_items(fitted: NDArray[Any], items: Indices) -> NDArray[Any]:
    """Fitted values by item. Their last entry stands for every item added since the fit."""
    return fitted.take(items, axis=0, mode="clip")


def by_item(values: NDArray[Any], new_item: float = 0) -> NDArray[Any]:
    """Values as `of_items` reads them: with one more, for the items that are added later."""
    extended = np.concatenate([values, np.full((1, *values.shape[1:]), new_item, values.dtype)])
    return extended.astype(np.float32 if values.dtype.kind == "f" else np.int32)
