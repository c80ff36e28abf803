from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from graphrec.errors import DataError, UsageError
from graphrec.evaluation import splits
from graphrec.loaders import as_log, read_log
from tests.logs import real_data


def one_user(story, **roles):
    """A log from words such as "E:anna", an activity and an item, oldest first."""
    events = pd.DataFrame([word.split(":") for word in story.split()], columns=["activity", "item"])
    return replace(as_log(events.assign(user=1)), **roles)


def random_events(seed=0, rows=600):
    random = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "user": random.integers(0, 60, rows),
            "item": random.integers(0, 25, rows),
            "time": random.integers(1900, 1930, rows),
            "activity": random.choice(["E", "L", "F", "Ban"], rows, p=[0.5, 0.3, 0.1, 0.1]),
        }
    )


def rows_of(events, *columns):
    return sorted(events[["user", "item", *columns]].itertuples(index=False, name=None))


def test_the_organisers_example():
    # Their alromano is not a known name, so the loader has already left it out.
    story = (
        "F:max E:carsten E:jan E:carsten E:stephan E:andreas "
        "L:carsten E:andreas E:robert E:max L:oscar N:oscar"
    )
    split = splits.challenge(one_user(story, target="E", favourite="F"))
    assert split.hidden["item"].tolist() == ["andreas", "robert"]
    assert split.train.events["item"].tolist() == ["max", "carsten", "jan", "carsten", "stephan"]


def test_challenge_equals_a_slow_reading_of_the_rule():
    events = random_events()
    train, hidden = [], []
    for _, rows in events.sort_values("time", kind="stable").groupby("user"):
        story = list(rows.itertuples(index=False, name=None))
        typed, passed = [], set()
        for turn, (_, item, _, activity) in enumerate(story):
            if activity == "E" and item not in passed:
                typed.append(turn)
            if activity in "EF":
                passed.add(item)
        tested = rows[rows["activity"] != "Ban"]["item"].nunique() >= 5 and len(typed) >= 2
        train += story[: typed[-2]] if tested else story
        hidden += [story[turn] for turn in typed[-2:] if tested]
    split = splits.challenge(replace(as_log(events), target="E", favourite="F"))
    assert rows_of(split.hidden, "time") == sorted(row[:3] for row in hidden)
    assert rows_of(split.train.events, "time") == sorted(row[:3] for row in train)


def test_last_hides_the_last_new_item_and_all_that_follows():
    split = splits.last(one_user("E:a dislike:x E:b L:c E:a E:c BAN:d"))
    assert split.hidden["item"].tolist() == ["c"]
    assert split.train.events["item"].tolist() == ["a", "x", "b"]
    assert set(split.train.events["item"].cat.categories) == {"a", "x", "b"}


def test_time_trains_on_the_past_and_hides_the_next_new_items():
    events = random_events()
    split = splits.time(events, cut=1920, count=2)
    assert rows_of(split.train.events, "time") == rows_of(events[events["time"] < 1920], "time")
    expected = []
    choices = events[events["activity"] != "Ban"].sort_values("time", kind="stable")
    for user, rows in choices.groupby("user"):
        seen = set(rows[rows["time"] < 1920]["item"])
        new = [item for item in dict.fromkeys(rows["item"]) if item not in seen]
        expected += [(user, item) for item in new[:2] if seen]
    assert rows_of(split.hidden) == sorted(expected)


def test_a_cut_is_read_like_the_logs_times():
    events = random_events()
    dated = events.assign(time=pd.to_datetime(events["time"].astype(str), utc=True))
    expected = rows_of(splits.time(events, "1920").hidden)
    assert rows_of(splits.time(dated, "1920-01-01").hidden) == expected
    assert rows_of(splits.time(dated, 1920).hidden) == expected
    assert len(splits.time(dated).train) == pytest.approx(0.8 * len(events), rel=0.05)
    with pytest.raises(UsageError, match="a date such as"):
        splits.time(dated, "03.04.1920")
    with pytest.raises(UsageError, match="a number"):
        splits.time(events, "1920-01-01")


@pytest.mark.parametrize("spell", [lambda n: n, lambda n: n * 10, lambda n: f"u{n}"])
def test_ratings_divides_users_70_10_20_whatever_their_ids(spell):
    rows = [(spell(user), item, 1 + item) for user in range(100) for item in range(3)]
    split = splits.ratings(pd.DataFrame(rows, columns=["user", "item", "rating"]))
    parts = [set(p["user"]) for p in (split.train.events, split.validation.events, split.hidden)]
    assert [len(part) for part in parts] == [70, 10, 20]
    assert len(set().union(*parts)) == 100


def test_ratings_tests_users_ending_in_8_or_9_who_have_a_preference():
    rows = [(user, item, 5 if user == 8 else item + 1) for user in range(20) for item in range(2)]
    assert splits.ratings(pd.DataFrame(rows, columns=["user", "item", "rating"])).users == [
        9,
        18,
        19,
    ]


@pytest.mark.parametrize("protocol", splits.PROTOCOLS)
def test_a_log_with_nothing_to_test_is_refused(protocol):
    with pytest.raises(DataError):
        splits.PROTOCOLS[protocol](one_user("E:a E:b"))


@pytest.mark.parametrize(
    ("file", "columns", "protocol", "users", "metric", "expected"),
    [
        ("siblings.tsv", {"user": "family_id", "time": "year"}, "challenge", 1345, "map", 0.1220),
        ("deskdrop.csv.gz", {}, "challenge", 1140, "map", 0.0219),
        ("beauty.csv.gz", {"time": "position"}, "last", 22363, "ndcg", 0.0061),
    ],
)
def test_most_popular_on_real_logs(file, columns, protocol, users, metric, expected):
    split = splits.PROTOCOLS[protocol](read_log(real_data(file), **columns))
    seen = split.train.events[["user", "item"]].drop_duplicates()
    popular = seen["item"].value_counts().index[: 2 * split.depth + 100]
    lists = split.hidden[["user"]].drop_duplicates().merge(popular.to_frame(), how="cross")
    lists = lists[~pd.MultiIndex.from_frame(lists).isin(pd.MultiIndex.from_frame(seen))]
    scores = split.score(lists.assign(rank=lists.groupby("user").cumcount() + 1))
    assert scores["users"] == users
    assert scores[metric] == pytest.approx(expected, abs=1e-4)
