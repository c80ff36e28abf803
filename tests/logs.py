"""Small seeded logs for the tests."""

import os
import random
from itertools import product
from pathlib import Path

import pandas as pd
import pytest

from graphrec.loaders import read_log

ACTIVITIES = ["ENTER_SEARCH"] * 4 + ["LINK_SEARCH", "NAME_DETAILS", "ADD_FAVORITE"]
OPINIONS = ["ban", "dislike", "unban"]
BANS = ("ban", "ban", "unban")  # A disliked name also demotes its like, which no model defines.
_SYLLABLES = ["la", "mi", "no", "ra", "se", "ti", "vo", "ka", "du", "be", "fa", "jo", "pe", "zu"]
NAMES = ["".join(parts).title() for parts in product(_SYLLABLES, repeat=3)]


def random_events(seed, users=60, names=30, longest=9, opinions=BANS):
    """Unsorted events with popular and rare names, repeats, equal times and every activity."""
    rng = random.Random(seed)
    pool = rng.sample(NAMES, names)
    popularity = [1 / rank for rank in range(1, names + 1)]
    activities = [*ACTIVITIES * 4, *opinions]
    rows = [
        (user, name, rng.randrange(1900, 1920), rng.choice(activities))
        for user in range(100, 100 + users)
        for name in rng.choices(pool, popularity, k=rng.randint(1, longest))
    ]
    rng.shuffle(rows)
    return pd.DataFrame(rows, columns=["user", "item", "time", "activity"])


def names_log(events):
    return read_log(events, names=True)


def events_of(histories):
    """Events from each user's items, oldest first."""
    rows = [(user, item) for user, items in histories.items() for item in items]
    return pd.DataFrame(rows, columns=["user", "item"])


def items(table):
    return table["item"].tolist()


def scores(table):
    return dict(zip(table["item"], table["score"], strict=True))


def real_data(name):
    """The path of a public data set, or a skip where it is not at hand."""
    folder = os.environ.get("GRAPHREC_DATA")
    if not folder or not (Path(folder) / name).exists():
        pytest.skip(f"Set GRAPHREC_DATA to a folder that holds {name}.")
    return Path(folder) / name
