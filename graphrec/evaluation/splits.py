"""Protocols: which events a model may see, and which it must find."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from graphrec.errors import DataError, UsageError
from graphrec.evaluation.metrics import score_lists, score_ratings
from graphrec.loaders import as_log
from graphrec.log import OPINIONS, Log
from graphrec.ratings.table import latest_ratings, shuffled_tenths, with_a_preference

Moment: TypeAlias = datetime | str | float

CHALLENGE_DEPTH = 1000
USUAL_DEPTH = 10


@dataclass(frozen=True, eq=False)
class Split:
    """A log in two parts. `Split(log, hidden)` makes one from a held-out table of your own.

    Attributes:
        train: what a model may see.
        hidden: what it must find: `user`, `item`, and the events' other columns.
        protocol: the protocol whose metrics apply.
        cut: under `time`, the moment at which training ends and requests are made.
        validation: under `ratings`, the users that decide when training stops.
    """

    train: Log
    hidden: pd.DataFrame
    protocol: str = "challenge"
    cut: Any = None
    validation: Log | None = None

    @property
    def users(self) -> list[Any]:
        """The test users' ids."""
        return self.hidden["user"].drop_duplicates().tolist()

    @property
    def depth(self) -> int:
        """How long a list the protocol asks for."""
        return CHALLENGE_DEPTH if self.protocol == "challenge" else USUAL_DEPTH

    def score(self, lists: pd.DataFrame, k: int | None = None, seed: int = 0) -> dict[str, float]:
        """The protocol's metrics for any library's `user, item, rank` table.

        Under `ratings` the table is `user, item, score`, and `k` cuts nothing by default.
        """
        if self.protocol == "ratings":
            return score_ratings(lists, self.hidden, k, names=self.train.names, seed=seed)
        return score_lists(
            lists,
            self.hidden,
            self.depth if k is None else k,
            challenge=self.protocol == "challenge",
            catalogue=self.train.events["item"],
            names=self.train.names,
            seed=seed,
        )

    def __repr__(self) -> str:
        return (
            f"{self.protocol} split: {len(self.train):,} training events, "
            f"{len(self.hidden):,} hidden, {len(self.users):,} test users"
        )


def challenge(data: Log | pd.DataFrame) -> Split:
    """Hide the last two names that each user with five distinct names typed for the first time.

    This is the rule of the ECML PKDD 2013 Discovery Challenge. Names favourited before they were
    typed are skipped, and a test user's events end where the first hidden name begins.
    """
    log = as_log(data)
    timeline = _timeline(log)
    choices = timeline[~timeline["opinion"]]
    typed = _firsts(_of_activity(log, choices, log.target) if log.target else choices)
    if log.favourite and log.favourite != log.target:
        favoured = _firsts(_of_activity(log, choices, log.favourite)).set_index("pair")["turn"]
        typed = typed[~(typed["pair"].map(favoured) < typed["turn"])]
    typed = typed[(_distinct(typed, choices) >= 5) & (_distinct(typed, typed) >= 2)]
    if typed.empty:
        raise _no_test_users("challenge", "five distinct items, two of them of the target activity")
    return _cut_short(log, timeline, typed.groupby("user").tail(2), "challenge")


def last(data: Log | pd.DataFrame) -> Split:
    """Hide the last distinct item of each user who has three, and whatever they did after it."""
    log = as_log(data)
    timeline = _timeline(log)
    firsts = _firsts(timeline[~timeline["opinion"]])
    firsts = firsts[_distinct(firsts, firsts) >= 3]
    if firsts.empty:
        raise _no_test_users("last", "three distinct items")
    return _cut_short(log, timeline, firsts.groupby("user").tail(1), "last")


def time(data: Log | pd.DataFrame, cut: Moment | None = None, count: int = USUAL_DEPTH) -> Split:
    """Train before one moment, and hide each earlier user's next `count` new items from it on.

    By default the cut leaves a fifth of the events in the future.
    """
    log = as_log(data)
    if "time" not in log.events:
        raise DataError("The time protocol needs a time column. Name one, or use protocol last.")
    times = log.events["time"]
    moment = times.quantile(0.8, interpolation="higher") if cut is None else _moment(cut, times)
    past = (times < moment).to_numpy()
    timeline = _timeline(log)
    firsts = _firsts(timeline[~timeline["opinion"]])
    old = past[firsts.index]
    hidden = firsts[~old & firsts["user"].isin(firsts["user"][old])].groupby("user").head(count)
    if hidden.empty:
        raise _no_test_users("time", f"an event before {moment} and a new item after it")
    return Split(_part(log, past), _events(log, hidden), "time", cut=moment)


def ratings(data: Log | pd.DataFrame) -> Split:
    """Split the users 70/10/20, and hide the ratings of test users who gave two different ones."""
    log = as_log(data)
    log = log.with_events(latest_ratings(log))
    tenth = _tenths(log.events["user"])
    hidden = with_a_preference(log.events[tenth >= 8]).reset_index(drop=True)
    if hidden.empty:
        raise _no_test_users("ratings", "two different ratings among the fifth kept for testing")
    return Split(_part(log, tenth < 7), hidden, "ratings", validation=_part(log, tenth == 7))


PROTOCOLS: dict[str, Callable[[Log | pd.DataFrame], Split]] = {
    "challenge": challenge,
    "last": last,
    "time": time,
    "ratings": ratings,
}


def _timeline(log: Log) -> pd.DataFrame:
    """The events as integers, oldest first, indexed by their row in the log."""
    events = log.events
    user, item = (events[side].cat.codes.to_numpy(np.int64) for side in ("user", "item"))
    pair = user * len(events["item"].cat.categories) + item
    timeline = pd.DataFrame({"user": user, "pair": pair, "opinion": _is_any(log, *OPINIONS)})
    if "time" in events:
        timeline = timeline.iloc[events["time"].array.argsort(kind="stable")]
    return timeline.assign(turn=np.arange(len(timeline)))


def _is_any(log: Log, *activities: str) -> NDArray[np.bool_]:
    if "activity" not in log.events:
        return np.zeros(len(log), dtype=bool)
    column = log.events["activity"]
    wanted = {activity.casefold() for activity in activities}
    spellings = [name for name in column.cat.categories if name.casefold() in wanted]
    return column.isin(spellings).to_numpy()


def _of_activity(log: Log, rows: pd.DataFrame, activity: str) -> pd.DataFrame:
    return rows[_is_any(log, activity)[rows.index]]


def _firsts(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.drop_duplicates("pair")


def _distinct(rows: pd.DataFrame, among: pd.DataFrame) -> "pd.Series[int]":
    """For each row, how many distinct items its user has in `among`."""
    return rows["user"].map(_firsts(among)["user"].value_counts())


def _cut_short(log: Log, timeline: pd.DataFrame, hidden: pd.DataFrame, protocol: str) -> Split:
    end = timeline["user"].map(hidden.groupby("user")["turn"].min())
    kept = ~(timeline["turn"] >= end).sort_index().to_numpy()
    return Split(_part(log, kept), _events(log, hidden), protocol)


def _events(log: Log, rows: pd.DataFrame) -> pd.DataFrame:
    return log.events.iloc[rows.sort_values(["user", "turn"]).index].reset_index(drop=True)


def _part(log: Log, kept: NDArray[np.bool_]) -> Log:
    """Some of the events, with no trace of the ids that only the others have."""
    events = log.events[kept]
    ids = {side: events[side].cat.remove_unused_categories() for side in ("user", "item")}
    return log.with_events(events.assign(**ids))


def _moment(cut: Moment, times: "pd.Series[Any]") -> pd.Timestamp | float:
    dated = pd.api.types.is_datetime64_any_dtype(times)
    try:
        if dated:
            return pd.to_datetime(
                cut if isinstance(cut, datetime) else str(cut), format="ISO8601", utc=True
            )
        return float(str(cut))
    except ValueError as error:
        form = "a date such as 2020-03-31" if dated else "a number"
        raise UsageError(f"The cut must be {form}, like the log's times, not {cut!r}.") from error


def _tenths(users: "pd.Series[Any]") -> NDArray[np.int64]:
    """A digit for each row's user: a serial id's last, so that other tools can repeat the split."""
    ids = users.cat.categories
    if pd.api.types.is_integer_dtype(ids):
        digits = np.asarray(ids % 10, dtype=np.int64)
        if np.allclose(np.bincount(digits, minlength=10) / len(ids), 0.1, atol=0.02):
            return digits[users.cat.codes]
    return shuffled_tenths(users)


def _no_test_users(protocol: str, need: str) -> DataError:
    return DataError(
        f"The {protocol} protocol finds no test user: nobody has {need}. "
        "Use a longer log or another protocol."
    )
