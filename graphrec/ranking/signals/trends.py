"""What people were choosing just before a request, read from the live stream of interactions.

Spans are counted in interactions and not in seconds. One set of defaults then fits a log of hours
or of centuries, and a pause in the log, of a night or of a year, leaves the trends as they were.
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from graphrec.graph.stream import by_item
from graphrec.ids import Id
from graphrec.parts import Parts
from graphrec.ranking.context import SEEDS, FeatureContext, FeatureMatrix, FitContext, Times
from graphrec.ranking.signals.base import Signal
from graphrec.ranking.sources import Floats, Source
from graphrec.sparse.compiled import kernel, scratch
from graphrec.sparse.rows import Indices, Offsets, Rows

# Half-lives in interactions, each with its weight in retrieval.
_HALF_LIVES = {3: 0.0, 12: 0.3, 60: 0.3, 300: 0.4, 2400: 0.2}
_MOST_EMPHASIS = 12
_LATELY, _SAMPLE = 300, 20_000  # In interactions.
_WINDOW = 5  # In half-lives.
_MOST_READ = 1500  # Of the stream, for one source. A longer window is sampled.
_USERS_AN_ITEM = 60  # How many of each seed's latest users count as similar.
_RATES = (1, 2, 4, 16, 64, 256)  # An item's rate is taken over this many of its latest users.
_STATISTICS = (
    "users so far",
    "age",
    "users since the last visit",
    "time since its first user",
    "time since its latest user",
    *(f"rate of the latest {count}" for count in _RATES),
)
_TRENDING = 0.2  # The share of the leading item's trend from which an item is said to trend.
_PACE = 5  # A user's pace is taken over this many items.


class Trends(Signal[Parts]):
    reason = "what is trending"

    def applies(self, context: FitContext) -> bool:
        return context.clock

    def prepare(self, context: FitContext) -> Parts:
        """How far choices come in bursts, from 0 to 1. Where they do, trends retrieve more."""
        latest = context.graph.stream().item[-_SAMPLE:]
        seen, by_chance = map(_recurrence, (latest, np.random.default_rng(0).permutation(latest)))
        return {"burstiness": np.array([max(seen - by_chance, 0) / (1.05 - by_chance)])}

    def sources(self, state: Parts, context: FeatureContext) -> dict[str, Source]:
        stream, position, each = context.stream, context.position, context.each
        items = stream.item
        # Requests that are made at one time share their rows.
        shared = len(position) > 1 and position.min() == position.max()
        ends, then = (
            (position[:1], each._replace(column=each.column * 0)) if shared else (position, each)
        )
        scale = 1 + _MOST_EMPHASIS * state["burstiness"][0] ** 2 * (context.task == "live")
        sources = {
            f"trend {life}": Source(then, _decayed(items, ends, *_decay(life)), weight * scale)
            for life, weight in _HALF_LIVES.items()
        }
        seen = stream.positions_by(by_item), stream.user, items, scratch(stream.users).total
        for name, seeds, life, weight in (
            ("similar users' trend", context.seeds.even, 60, 0.0),
            ("similar users' long trend", context.seeds.even, 400, 0.2),
            ("trend among the recent items' users", context.seeds.recent, 150, 0.2),
        ):
            sources[name] = Source(each, _among_similar(seeds, position, life, *seen), weight)
        return sources

    def add_features(self, state: Parts, context: FeatureContext, features: FeatureMatrix) -> None:
        stream, position, history = context.stream, context.position, context.history
        holders, visit = stream.positions_by(by_item), stream.time.searchsorted(context.last_time)
        values = _statistics(
            features.candidates, position, visit, context.time, holders, stream.time
        )
        features.update(zip(_STATISTICS, values, strict=True))
        users, age, since = values[:3]
        known = features["seen so far"] = users > 0
        features["freshness"] = known / (1 + age)
        features["momentum"] = (features["trend 12"] + 0.001) / (features["trend 300"] + 0.03)
        features["trend against users"] = features["trend 60"] / (users + 1)
        features["share since the last visit"] = since / (users + 1)

        # Does this user go for new items, and how soon are they likely to be back?
        taken = stream.time.searchsorted(context.of_history("time"))
        ages, log_age = np.log1p(_ages(history.column, taken, holders)), np.log1p(age)
        for name, seeds in (("last", context.seeds.last), ("usual", context.seeds.lasting)):
            own = features[f"{name} age"] = features.for_each(context.mean(ages, seeds))
            features[f"age against the {name}"] = known * (log_age - own)
        absence = features["absence"] = features.for_each(np.maximum(position - visit, 0))
        features["time away"] = features.for_each(np.maximum(context.time - context.last_time, 0))
        features["newer than the last visit"] = known & (age < absence)
        steps = np.minimum(history.lengths - 1, _PACE)
        spent = (visit - np.append(taken, 0)[history.start + steps]) * (steps > 0)
        pace = features["pace"] = features.for_each(spent / np.maximum(steps, 1))
        features["age against pace"] = age / (pace + 10)
        if context.task == "next":  # The fitted signals know more than a past request did.
            features["log still to come"] = features.for_each(1 - position / max(len(stream), 1))

    def sentence(self, item: Id, features: dict[str, float]) -> str:
        leading = features["trend 60"] > 1 and features["trend 60 of best"] >= _TRENDING
        return f"{item} is trending" if leading else ""


def _recurrence(items: Indices) -> float:
    """The share of some interactions whose item was also chosen shortly before."""
    order = np.argsort(items, kind="stable")
    recurs = (np.diff(items[order]) == 0) & (np.diff(order) <= _LATELY)
    return float(recurs.sum() / max(len(items), 1))


@cache
def _decay(half_life: int) -> tuple[int, Floats]:
    """The stride at which a window is read, and weights that halve every `half_life`."""
    stride = (_WINDOW * half_life - 1) // _MOST_READ + 1
    weights = 0.5 ** (np.arange(0, _WINDOW * half_life, stride) / half_life) * stride
    return stride, weights.astype(np.float32)


@kernel
def _decayed(item: Indices, ends: Offsets, stride: int, weights: Floats) -> Rows:
    """For each position the items before it, at a stride, with the given weights."""
    offsets = np.zeros(len(ends) + 1, np.int64)
    column = np.empty(len(ends) * len(weights), np.int32)
    weight = np.empty(len(column), np.float32)
    for row, end in enumerate(ends):
        size, at = min(len(weights), (end + stride - 1) // stride), offsets[row]
        for back in range(size):
            column[at + back], weight[at + back] = item[end - 1 - back * stride], weights[back]
        offsets[row + 1] = at + size
    return Rows(offsets[:-1], offsets[1:], column, weight)


@kernel
def _before(holders: Rows, item: int, position: int) -> Indices:
    """An item's positions before one."""
    if item >= len(holders.start):
        return holders.column[:0]
    own = holders.column[holders.start[item] : holders.stop[item]]
    return own if not len(own) or own[-1] < position else own[: np.searchsorted(own, position)]


@kernel
def _among_similar(
    seeds: Rows,
    position: Offsets,
    half_life: int,
    holders: Rows,
    user: Indices,
    item: Indices,
    similarity: NDArray[np.float64],
) -> Rows:
    """The latest interactions, weighted by how much of the history their users share."""
    offsets = np.zeros(len(position) + 1, np.int64)
    column = np.empty(len(position) * _MOST_READ, np.int32)
    weight = np.empty(len(column), np.float32)
    similar = np.empty(SEEDS * _USERS_AN_ITEM, np.int32)
    size, decay = 0, 0.5 ** (1 / half_life)
    for request, end in enumerate(position):
        found = 0
        for cell in range(seeds.start[request], seeds.stop[request]):
            sharers = (
                _before(holders, seeds.column[cell], end) if seeds.weight[cell] else similar[:0]
            )
            share = seeds.weight[cell] / len(sharers) ** 0.5
            for at in sharers[-_USERS_AN_ITEM:]:
                similarity[user[at]] += share
                similar[found] = user[at]
                found += 1
        fading = 1.0
        for at in range(end - 1, max(end - min(_WINDOW * half_life, _MOST_READ), 0) - 1, -1):
            column[size], weight[size] = item[at], fading * similarity[user[at]]
            size += weight[size] > 0
            fading *= decay
        for other in similar[:found]:
            similarity[other] = 0.0
        offsets[request + 1] = size
    return Rows(offsets[:-1], offsets[1:], column, weight)


@kernel
def _statistics(
    candidates: Rows, position: Offsets, visit: Offsets, now: Times, holders: Rows, time: Times
) -> Floats:
    """`_STATISTICS` of each candidate as of its request; zeros for one that nobody had yet."""
    values = np.zeros((len(_STATISTICS), len(candidates.column)), np.float32)
    for request, end in enumerate(position):
        for cell in range(candidates.start[request], candidates.stop[request]):
            own = _before(holders, candidates.column[cell], end)
            if not len(own):
                continue
            values[0, cell], values[1, cell] = len(own), end - own[0]
            if own[-1] >= visit[request]:
                values[2, cell] = len(own) - np.searchsorted(own, visit[request])
            values[3, cell] = now[request] - time[own[0]]
            values[4, cell] = now[request] - time[own[-1]]
            for row, count in enumerate(_RATES):
                latest = min(count, len(own))
                # Each user that it lacks counts as a short wait, which damps a rate from few.
                values[5 + row, cell] = latest / (end - own[-latest] + 10 * (count - latest))
    return values


@kernel
def _ages(items: Indices, positions: Offsets, holders: Rows) -> Offsets:
    """How many interactions had passed, by each position, since the item's first."""
    ages = np.zeros(len(items), np.int64)
    for at, item in enumerate(items):
        if item < len(holders.start) and holders.start[item] < holders.stop[item]:
            ages[at] = max(positions[at] - holders.column[holders.start[item]], 0)
    return ages
