"""What kind of log a graph holds: its items, its clock and the roles of its activities."""

from dataclasses import dataclass, field
from typing import Literal

from graphrec.graph.events import ANY, BROWSED, TYPED
from graphrec.ids import name_key
from graphrec.log import OPINIONS

# Every graph numbers these activities alike; `None` is an event that names no activity.
_RESERVED = (None, *OPINIONS)
NO_ACTIVITY, BANNED, DISLIKED, LIFTED = range(len(_RESERVED))


@dataclass
class Schema:
    """Attributes:
    given_names: whether items are given names rather than opaque ids.
    clock: "date" for POSIX seconds, "number" for years or positions, `None` for row order.
    latest: the time of the fitted log's last event.
    target, favourite: the activities that play ENTER_SEARCH and ADD_FAVORITE.
    activities: every activity met so far; an event holds its place in this list.
    """

    given_names: bool = False
    clock: Literal["date", "number"] | None = None
    latest: float = 0.0
    target: str | None = None
    favourite: str | None = None
    activities: list[str | None] = field(default_factory=lambda: list(_RESERVED))

    def activity_code(self, activity: str | None) -> int:
        """The number of an activity in any letter case, which is appended if it is new."""
        if activity in self.activities:
            return self.activities.index(activity)
        for code, known in enumerate(self.activities):
            if _same(known, activity):
                return code
        self.activities.append(activity and activity.strip())
        return len(self.activities) - 1

    def scope_of(self, code: int) -> int:
        """Which relations count an activity. An event without one counts as typed."""
        activity = self.activities[code]
        if activity in OPINIONS:
            return 0
        browsed = activity is None or not _same(activity, self.favourite)
        typed = activity is None or self.target is None or _same(activity, self.target)
        return ANY | BROWSED * browsed | TYPED * typed

    def narrows(self, scope: int) -> bool:
        """Whether a scope can leave out any event that `ANY` counts."""
        return {BROWSED: self.favourite, TYPED: self.target}.get(scope) is not None


def _same(activity: str | None, other: str | None) -> bool:
    """By the rule that merges the spellings in a log, so that "Ban " is a ban here too."""
    return activity is not None and other is not None and name_key(activity) == name_key(other)
