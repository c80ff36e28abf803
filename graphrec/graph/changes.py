"""The three ways in which a graph changes, and what each does to one user's events."""

from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np

from graphrec.graph.events import EVENT, Events
from graphrec.graph.schema import Schema
from graphrec.ids import Id


class NewEvent(NamedTuple):
    """An event to record. Without a time it follows the fitted log and the user's own events."""

    id: str
    user: Id
    item: Id
    activity: str | None = None
    time: float | None = None
    rating: float | None = None


@dataclass(frozen=True)
class Record:
    """Add events. One whose id was ever seen before, even if taken back since, is skipped."""

    events: list[NewEvent]


@dataclass(frozen=True)
class Retract:
    """Take back the event with an id, or else a user's latest one on an item."""

    id: str | None = None
    user: Id | None = None
    item: Id | None = None
    activity: str | None = None


@dataclass(frozen=True)
class Forget:
    """Remove a user, with their events and attributes."""

    user: Id


Change: TypeAlias = Record | Retract | Forget


def with_event(timeline: Events, new: NewEvent, item: int, order: int, schema: Schema) -> Events:
    """A user's events with one more, in its place by time."""
    times = timeline["time"]
    time = times.max(initial=schema.latest) if new.time is None else new.time
    at = times.searchsorted(time, side="right")
    code = schema.activity_code(new.activity)
    rating = np.nan if new.rating is None else new.rating
    longer = np.empty(len(timeline) + 1, EVENT)
    longer[:at], longer[at + 1 :] = timeline[:at], timeline[at:]
    longer[at] = (time, rating, order, item, code, schema.scope_of(code))
    return longer


def latest_on(timeline: Events, item: int, activity: str | None, schema: Schema) -> int | None:
    """The `order` of a user's latest event on an item, of one activity if that is given."""
    for event in timeline[timeline["item"] == item][::-1]:
        named = schema.activities[event["activity"]] or ""
        if activity is None or activity.casefold() == named.casefold():
            return int(event["order"])
    return None
