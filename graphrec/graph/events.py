"""Events as records, and users' histories as runs of them."""

from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from graphrec.sparse.compiled import interpreted_if_small, kernel, scratch
from graphrec.sparse.live_rows import padded
from graphrec.sparse.rows import Indices, Offsets, Rows, offsets_of, runs

EVENT = np.dtype(
    [
        ("time", "<f8"),
        ("rating", "<f8"),  # NaN for none.
        ("order", "<i4"),  # The place in the whole log, which breaks ties in time.
        ("item", "<i4"),
        ("basket", "<i4"),  # A number that no other basket has, whoever's; 0 for none.
        ("activity", "<i2"),
        ("scope", "<i2"),
    ]
)
Events: TypeAlias = NDArray[Any]
_BYTES = np.dtype((np.void, EVENT.itemsize))

# An event's scope says which relations count it. An opinion's scope is 0.
ANY = 1
BROWSED = 2  # Not a favourite.
TYPED = 4  # The target activity.

# Someone with more distinct names is taken for a crawler: they add no pairs and no popularity,
# and are nobody's neighbour. The longest user in the Nameling log has 1,670.
MAX_NAMES = 2000

_FEW = 4096  # Up to this many users are picked one by one, without merging the overlay.


class Histories(NamedTuple):
    """Several users' events, each user's in order of time."""

    offsets: Offsets
    events: Events

    @classmethod
    def of(cls, histories: Sequence[Events]) -> "Histories":
        offsets = offsets_of([len(history) for history in histories])
        if len(histories) == 1:
            return cls(offsets, histories[0])
        return cls(offsets, concatenated(histories))

    @property
    def height(self) -> int:
        return len(self.offsets) - 1

    def owners(self) -> Indices:
        """The user of each event."""
        return np.repeat(np.arange(self.height, dtype=np.int32), np.diff(self.offsets))

    def history(self, user: int) -> Events:
        return self.events[self.offsets[user] : self.offsets[user + 1]]

    def pick(self, users: Indices, lengths: Offsets | None = None) -> "Histories":
        """Some users' histories, whole or only their first `lengths` events."""
        starts = self.offsets[users]
        if lengths is None:
            lengths = self.offsets[users + 1] - starts
        return Histories(offsets_of(lengths), self.events.take(runs(starts, lengths)))

    def distinct(self, width: int, scope: int = ANY) -> Rows:
        """Each user's distinct items in a scope, in the order first met; none for a crawler."""
        find = interpreted_if_small(_distinct, self.height + len(self.events))
        offsets, items, _ = find(*self, scope, scratch(width).mark, False)
        return Rows.packed(offsets, items, np.ones(len(items), np.int32))

    def firsts(self, width: int) -> Offsets:
        """The places of the events that `distinct` takes its items from."""
        return _distinct(*self, ANY, scratch(width).mark, True)[2]


class LiveHistories:
    """Everyone's histories: immutable arrays, and an overlay of the users who have changed."""

    def __init__(self, base: Histories) -> None:
        self._base = base
        self._changed: dict[int, Events] = {}
        self._last_times: NDArray[np.float64] | None = None

    def __getitem__(self, user: int) -> Events:
        if user in self._changed:
            return self._changed[user]
        return self._base.history(user) if 0 <= user < self._base.height else self._base.events[:0]

    def __setitem__(self, user: int, history: Events) -> None:
        times = self._last_times = padded(self._times_by_user(), user + 1, -np.inf)
        times[user] = history["time"][-1] if len(history) else -np.inf
        self._changed[user] = history

    def latest(self) -> float:
        """The time of the latest event, or 0 if there is none."""
        latest = self._times_by_user().max(initial=-np.inf)
        return float(latest) if latest > -np.inf else 0.0

    def _times_by_user(self) -> NDArray[np.float64]:
        """Each user's last time. Only a graph that changes keeps them."""
        if self._last_times is not None:
            return self._last_times
        offsets, events = self._base
        times, active = np.full(self._base.height, -np.inf), np.diff(offsets) > 0
        times[active] = events["time"][offsets[1:][active] - 1]
        return times

    def pick(self, users: Indices) -> Histories:
        """Some users' histories; an empty one for an unknown user."""
        if len(users) <= (_FEW if self._changed else 1):
            return Histories.of([self[user] for user in users.tolist()])
        base = self.all()
        known = np.maximum(users, 0)
        return base.pick(known, (base.offsets[users + 1] - base.offsets[known]) * (users >= 0))

    def all(self) -> Histories:
        """Everyone's histories, which later changes leave as they are."""
        if self._changed:
            (offsets, events), height = self._base, self._base.height
            offsets = np.pad(offsets, (0, max(max(self._changed) + 1 - height, 0)), mode="edge")
            lengths, stretches, at = np.diff(offsets), list[Events](), 0
            for user, history in sorted(self._changed.items()):
                stretches += events[at : offsets[user]], history
                lengths[user], at = len(history), offsets[user + 1]
            self._base = Histories(offsets_of(lengths), concatenated([*stretches, events[at:]]))
            self._changed = {}
        return self._base


def concatenated(parts: Sequence[Events]) -> Events:
    """As plain bytes, since NumPy would compare each part's fields and copy them one by one."""
    return np.concatenate([np.empty(0, _BYTES), *(part.view(_BYTES) for part in parts)]).view(EVENT)


def distinct_items(history: Events, width: int, scope: int = ANY) -> Indices:
    """What `Histories.distinct` gives for one user."""
    offsets = np.array([0, len(history)], np.int64)
    return _distinct(offsets, history, scope, scratch(width).mark, False)[1]


def group_by_user(user: Indices, events: Events, users: int) -> Histories:
    """Histories from events in the order of their log."""
    offsets = offsets_of(np.bincount(user, minlength=users))
    grouped = np.empty(len(events), EVENT)
    unsorted = np.flatnonzero(_group(user, events, offsets, grouped))
    if len(unsorted):
        lengths = offsets[unsorted + 1] - offsets[unsorted]
        cells = runs(offsets[unsorted], lengths)
        order = np.lexsort((grouped["time"][cells], np.repeat(unsorted, lengths)))
        grouped[cells] = grouped.take(cells[order])
    return Histories(offsets, grouped)


@kernel
def _group(user: Indices, events: Events, offsets: Offsets, grouped: Events) -> NDArray[np.bool_]:
    """A stable counting sort by user. It says whose events are not yet in order of time."""
    free = offsets[:-1].copy()
    unsorted = np.zeros(len(free), np.bool_)
    for at in range(len(events)):
        grouped[free[user[at]]] = events[at]
        free[user[at]] += 1
    for owner in range(len(free)):
        for at in range(offsets[owner] + 1, offsets[owner + 1]):
            unsorted[owner] |= grouped[at]["time"] < grouped[at - 1]["time"]
    return unsorted


@kernel
def _distinct(
    offsets: Offsets, events: Events, scope: int, mark: Indices, with_places: bool
) -> tuple[Offsets, Indices, Offsets]:
    ends = np.zeros(len(offsets), np.int64)
    items = np.empty(len(events) + 1, np.int32)
    places = np.empty(len(items) if with_places else 1, np.int64)
    for user in range(len(offsets) - 1):
        size, names = ends[user], 0
        for at in range(offsets[user], offsets[user + 1]):
            item = events[at]["item"]
            new_scopes = events[at]["scope"] & ~mark[item]
            mark[item] |= new_scopes
            names += new_scopes & ANY
            items[size], places[size * with_places] = item, at
            size += (new_scopes & scope) != 0
        for at in range(offsets[user], offsets[user + 1]):
            mark[events[at]["item"]] = 0
        ends[user + 1] = size if names <= MAX_NAMES else ends[user]
    return ends, items[: ends[-1]], places[: ends[-1]]
