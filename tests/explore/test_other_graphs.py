"""The library on graphs other than a whole one of given names."""

import pandas as pd
import pytest
from neo4j import GraphDatabase

from graphrec import Recommender
from graphrec.errors import StoreError, UnknownItemError
from graphrec.explore import ask, library
from graphrec.graph.events import MAX_NAMES
from graphrec.loaders import read_log
from graphrec.store.neo4j.connection import Database
from tests.logs import events_of


def fit(server, events, **options):
    recommender = Recommender("n2n-time", store=server.uri, auth=server.auth)
    return recommender.fit(read_log(events, **options))


def test_opaque_ids_keep_their_case_and_type_and_dates_are_dates(plain_neo4j):
    events = events_of({-7: ["aB", "ab"], 8: ["ab", "AB"]})
    events["time"] = pd.date_range("2020-01-01 12:00", periods=4, tz="UTC")
    with fit(plain_neo4j, events, names=False), Database(plain_neo4j.uri, plain_neo4j.auth) as db:
        assert ask(db, "neighbours", name="aB")["name"].tolist() == ["ab"]
        assert ask(db, "pagerank", names=["AB"])["name"].tolist() == ["ab", "aB"]
        assert ask(db, "similar-users", user="8")["user"].tolist() == [-7]
        assert ask(db, "history", user=-7)["time"].tolist() == events["time"][:2].tolist()
        with pytest.raises(UnknownItemError):
            ask(db, "neighbours", name="Ab")


def test_an_empty_database_says_what_to_do(neo4j):
    with Database(neo4j.uri, neo4j.auth) as db, pytest.raises(StoreError, match="graphrec fit"):
        ask(db, "central")


def test_no_query_answers_from_half_a_graph(neo4j, events):
    fit(neo4j, events, names=True).close()
    with GraphDatabase.driver(neo4j.uri, auth=neo4j.auth) as driver:
        driver.execute_query("MATCH (graph:Graphrec) SET graph.state = 'loading'")
        for query in library().values():
            assert driver.execute_query(query.body, query.examples).records == [], query.name


def test_a_crawler_makes_no_name_rise(plain_neo4j):
    people = [(1, "old", 1), (2, "old", 2), (3, "new", 10)]
    crawled = [(4, f"page{at}", 10) for at in range(MAX_NAMES + 1)]
    events = pd.DataFrame(people + crawled, columns=["user", "item", "time"])
    with fit(plain_neo4j, events, names=False), Database(plain_neo4j.uri, plain_neo4j.auth) as db:
        assert ask(db, "rising")["name"].tolist() == ["new"]
