"""Training queries: moments in the log at which a user's next choice is known, and hidden."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphrec.graph.events import TYPED, Histories
from graphrec.graph.graph import Graph
from graphrec.ranking.context import Task, Times
from graphrec.ranking.signals.ratings import rating_scale, standardised
from graphrec.sparse.rows import Indices, Mask, Offsets, Rows, offsets_of, runs

_QUERIES = 40_000
_REPLAYED = 24_000
_FEWEST_QUERIES = 1000
_FEWEST_REPEATS = 0.02  # As a share of all choices.
_MOST_HIDDEN = 12  # Of one user's choices.
_EVENTS_TO_SPEND = 600_000  # Each fold fits every signal again, so a longer log gets fewer.
_MOST_FOLDS = 10
_REPLAY_SPAN = 0.15  # The share of the log that one replay covers.
_MOST_STAGES, _EVENTS_FOR_STAGES = 12, 1_000_000
_SECOND_LABEL = 0.7
_LEAST_LABEL = 0.05


class Queries(NamedTuple):
    """Some users at moments when their next choice is known.

    Attributes:
        user, known: who asks, and how many of their events are the history.
        answers: what they chose next, with its label.
        time: when they ask; `None` for the history's last event.
    """

    user: Indices
    known: Offsets
    answers: Rows
    time: Times | None

    def pick(self, some: NDArray[np.intp]) -> "Queries":
        time = None if self.time is None else self.time[some]
        return Queries(self.user[some], self.known[some], self.answers.pick(some), time)


@dataclass(frozen=True)
class Fold:
    """The events that signals are fitted on, and the queries that they are then asked.

    Attributes:
        visible: for each user, how many of their events the signals are fitted on.
        replay: whether the queries walk on through the log, with the stream that each then met.
    """

    visible: Offsets
    queries: dict[Task, Queries]
    replay: bool = False

    def graph(self, whole: Graph, without: Mask) -> Graph:
        """The visible events, but for those on some items."""
        everyone = np.arange(len(self.visible), dtype=np.int32)
        offsets, events = whole.histories.all().pick(everyone, self.visible)
        if without.any():
            gone = np.flatnonzero(without[events["item"]])
            offsets, events = offsets - gone.searchsorted(offsets), np.delete(events, gone)
        return whole.with_histories(Histories(offsets, events))

    def stages(self, whole: Graph) -> Iterator["Fold"]:
        """A replay in consecutive parts, each of which sees the events before it.

        Edges are live in service, and counting them afresh for each part comes close to that.
        """
        histories = whole.histories.all()
        count = min(_MOST_STAGES, _EVENTS_FOR_STAGES // len(histories.events))
        asked = {task: own.time for task, own in self.queries.items() if own.time is not None}
        if count < 2 or not sum(map(len, asked.values())):
            yield self
            return
        times = np.concatenate(list(asked.values()))
        starts = np.unique(np.quantile(times, np.arange(count) / count, method="lower"))
        for start, end in pairwise([*starts, np.inf]):
            queries = {
                task: self.queries[task].pick(np.flatnonzero((start <= own) & (own < end)))
                for task, own in asked.items()
            }
            visible = _count_by_user(histories, histories.events["time"] <= start)
            yield Fold(visible, queries, replay=True)


def make_folds(graph: Graph, clock: bool, seed: int) -> list[Fold]:
    """Folds for every task that the log can teach; none if it is too small."""
    histories, random = graph.histories.all(), np.random.default_rng(seed)
    choices = _choices(graph)
    if not choices:
        return []
    count = min(max(_EVENTS_TO_SPEND // len(histories.events), 1), _MOST_FOLDS)
    folds = _leave_last_out(histories, choices, count, random)
    return folds + (_replays(histories, choices, min(count, 4), random) if clock else [])


class _Choices:
    """Users' choices in order. A choice is one event, or all the events of a basket.

    Attributes:
        start: the place of each choice's first event in the histories.
        counts, ends: how many choices each user has, and where they end.
    """

    def __init__(self, histories: Histories, counted: Mask, starts: Offsets | None) -> None:
        self._histories, self._baskets = histories, starts is not None
        self._scale = rating_scale(histories.events)
        self._events = np.flatnonzero(counted)
        self.start, self._firsts = self._events, None
        if starts is not None:
            self.start, firsts = np.unique(starts[self._events], return_index=True)
            self._firsts = np.append(firsts, len(self._events))
        bounds = self.start.searchsorted(histories.offsets)
        self.counts, self.ends = np.diff(bounds), bounds[1:]

    def queries(self, chosen: Offsets, *, timed: bool, second: bool = False) -> Queries:
        """With `second`, the choice after the next is an answer too, of a lower label."""
        offsets, events = self._histories
        start = self.start[chosen]
        user = (offsets.searchsorted(start, side="right") - 1).astype(np.int32)
        if self._firsts is None:
            first, lengths = chosen, 1 + (second & (chosen + 1 < self.ends[user]))
        else:
            first, lengths = self._firsts[chosen], np.diff(self._firsts)[chosen]
        cells = runs(first, lengths)
        labels = np.where(cells == first.repeat(lengths), 1, _SECOND_LABEL)
        if self._baskets:  # Or the largest baskets would teach nearly everything.
            labels = 1 / lengths.repeat(lengths)
        # A poorly rated choice is hardly one to recommend.
        ratings = standardised(events["rating"][self._events[cells]], self._scale)
        labels = labels * np.clip(1 + ratings / 2, _LEAST_LABEL, 1)
        answers = Rows.sized(lengths, events["item"][self._events[cells]], labels.astype("f4"))
        # Just before the choice, so that nothing of the same moment is known.
        time = np.nextafter(events["time"][start], -np.inf) if timed else None
        return Queries(user, start - offsets[user], answers, time)


def _choices(graph: Graph) -> dict[Task, _Choices]:
    """The choices of new items, and of any items, where there are enough to learn from."""
    histories = graph.histories.all()
    (offsets, events), firsts = histories, histories.firsts(len(graph.catalogue))
    starts = None
    if graph.catalogue.schema.baskets:
        opens = (np.diff(events["basket"], prepend=0) != 0) | (events["basket"] == 0)
        opens[offsets[:-1][np.diff(offsets) > 0]] = True
        starts = np.flatnonzero(opens)[np.cumsum(opens) - 1]
    # A choice is of the target activity, and follows the user's first item or basket.
    counted = events["scope"] & TYPED > 0
    bounds = firsts.searchsorted(offsets)
    openings = firsts[bounds[:-1][np.diff(bounds) > 0]]
    counted[openings if starts is None else np.isin(starts, starts[openings])] = False
    new = np.zeros_like(counted)
    new[firsts] = counted[firsts]
    masks: dict[Task, Mask] = {"next": new}
    if counted.sum() - new.sum() > _FEWEST_REPEATS * counted.sum():
        masks["repeat"] = counted
    found = {task: _Choices(histories, mask, starts) for task, mask in masks.items()}
    return {task: own for task, own in found.items() if len(own.start) >= _FEWEST_QUERIES}


def _leave_last_out(
    histories: Histories, choices: dict[Task, _Choices], count: int, random: np.random.Generator
) -> list[Fold]:
    """Each fold hides the last few choices of some users, and asks for each of them."""
    users = random.permutation(np.flatnonzero(sum(own.counts for own in choices.values())))
    # At least half of the users stay whole, so that a fold's graph resembles the real one.
    users = users[: min(len(users) * count // 2, _QUERIES // 2)]
    depths = {task: _depth(own.counts[users]) for task, own in choices.items()}
    folds = []
    for some in np.array_split(users, count):
        visible, queries = np.diff(histories.offsets), {}
        for task, own in choices.items():
            hidden = np.minimum(own.counts[some], depths[task])
            chosen = runs(own.ends[some] - hidden, hidden)
            queries[task] = asked = own.queries(chosen, timed=False, second=task == "next")
            np.minimum.at(visible, asked.user, asked.known)
        folds.append(Fold(visible, queries))
    return folds


def _depth(counts: Offsets) -> int:
    """How many choices to hide of each user, to have enough queries."""
    depths = range(1, _MOST_HIDDEN)
    return next((d for d in depths if np.minimum(counts, d).sum() >= 0.9 * _QUERIES), _MOST_HIDDEN)


def _replays(
    histories: Histories, choices: dict[Task, _Choices], count: int, random: np.random.Generator
) -> list[Fold]:
    """Each fold fits the signals at one time, and asks for later choices as they were made."""
    times = np.ascontiguousarray(histories.events["time"])
    shares = 1 - _REPLAY_SPAN * np.arange(count, 0, -1)
    cuts = np.unique(np.quantile(times, shares, method="lower"))
    folds = []
    for cut, end in zip(cuts, [*cuts[1:], np.inf], strict=True):
        queries: dict[Task, Queries] = {}
        for task, own in choices.items():
            when = times[own.start]
            later = np.flatnonzero((cut <= when) & (when < end))
            size = min(len(later), _REPLAYED // len(cuts) // (1 if task == "next" else 2))
            chosen = np.sort(random.choice(later, size, replace=False))
            queries["live" if task == "next" else task] = own.queries(chosen, timed=True)
        folds.append(Fold(_count_by_user(histories, times < cut), queries, replay=True))
    return folds


def _count_by_user(histories: Histories, events: Mask) -> Offsets:
    return np.diff(offsets_of(events)[histories.offsets])
