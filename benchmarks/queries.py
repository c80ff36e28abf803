"""The exploration queries, on the most popular names, which have the most edges."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import graphrec
from benchmarks.measuring import seconds


def query_times(uri: str) -> Iterator[tuple[str, float, float]]:
    """Each query's name, and the seconds of its first run and of later ones."""
    from graphrec.explore import library
    from graphrec.store.neo4j.connection import Database

    with graphrec.load(uri) as rec:
        names, events = rec.complete("", 4), rec.events()
    lengths = events.groupby("user")["item"].nunique()
    holders = lengths[events["user"][events["item"] == names[0]].unique()]
    values: dict[str, Any] = {"name": names[0], "other": names[1], "names": names[:2]}
    values |= {"others": names[2:], "user": (holders - 10).abs().idxmin()}
    with Database(uri) as database:
        for name, query in library().items():
            given = query.parameters({key: values[key] for key in values.keys() & query.examples})
            ask = partial(database.query, query.body, given)
            yield name, seconds(ask), seconds(ask, 9)
