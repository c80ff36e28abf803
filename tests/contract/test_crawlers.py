"""The limit of 2,000 distinct names a user."""

import time

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from graphrec import Recommender
from graphrec.graph.events import MAX_NAMES
from tests.contract.cases import LIST_MODELS
from tests.logs import events_of, items, names_log, random_events, scores
from tests.oracle import Oracle
from tests.relations import expected_edges, stored_edges, stored_popularity

CRAWLER = 1
PEOPLE = random_events(0)
USERS = PEOPLE["user"].unique().tolist()
PAIRS = events_of({2: [0, 1], 3: [1, 2]})
QUICK = 15  # Seconds: many times what linear work takes, and far less than quadratic work does.


def crawl(count):
    """It meets the real names first and in another order, which must not decide their ties."""
    real = sorted(PEOPLE["item"].unique())
    names = real + [f"Page{number}" for number in range(count - len(real))]
    return events_of({CRAWLER: names}).assign(time=1910, activity="LINK_SEARCH")


@pytest.mark.parametrize("model", LIST_MODELS)
def test_a_crawler_changes_nobodys_list(model):
    crawled = Recommender(model).fit(names_log(pd.concat([crawl(MAX_NAMES + 1), PEOPLE])))
    expected = Recommender(model).fit(names_log(PEOPLE)).recommend_all(USERS, k=50)
    assert_frame_equal(crawled.recommend_all(USERS, k=50), expected)
    assert any("crawlers" in note for note in crawled.notes)


def test_a_crawler_does_not_change_what_a_dislike_does():
    people = random_events(0, opinions=["dislike"])
    crawled = Recommender("popular").fit(names_log(pd.concat([crawl(MAX_NAMES + 1), people])))
    expected = Recommender("popular").fit(names_log(people)).recommend_all(USERS)
    assert_frame_equal(crawled.recommend_all(USERS), expected)


@pytest.mark.parametrize("live", [False, True])
def test_a_hundred_thousand_names_are_quick(live):
    rec, events = Recommender("paper").fit(names_log(PEOPLE)), crawl(100_000)
    expected = rec.recommend_all(USERS)
    started = time.process_time()
    if live:
        rec.record(events.drop(columns="time"))
    else:
        rec.fit(names_log(pd.concat([events, PEOPLE])))
    assert_frame_equal(rec.recommend_all(USERS), expected)
    assert len(rec.recommend(user=CRAWLER, repeat=True)) == 10
    assert rec.forget(CRAWLER) == 100_000
    assert time.process_time() - started < QUICK


def test_the_longest_user_of_nameling_stays_whole():
    rec = Recommender("paper").fit(events_of({1: range(1670)}))
    assert len(rec.related(0, k=5000)) == 1669
    assert not rec.notes


def test_a_batch_that_crosses_the_limit_takes_the_users_share_away(place):
    with Recommender("n2n-freq", *place).fit(PAIRS) as rec:
        rec.record([{"user": CRAWLER, "item": item} for item in range(3)])
        assert scores(rec.related(0)) == {1: 2, 2: 1}
        rec.record([{"user": CRAWLER, "item": item} for item in range(3, MAX_NAMES + 1)])
        assert stored_edges(rec._fitted) == expected_edges(Oracle(PAIRS))
        assert stored_popularity(rec._fitted) == Oracle(PAIRS).popularity
        assert rec.forget(CRAWLER) == MAX_NAMES + 1
        assert stored_edges(rec._fitted) == expected_edges(Oracle(PAIRS))


@pytest.mark.parametrize("place", ["memory", "file"], indirect=True)
def test_one_event_crosses_the_limit_and_taking_it_back_returns(place):
    def counts():
        edges = [rec.related(1, 5000, relation) for relation in ("co_occurs", "followed_by")]
        return [*map(scores, edges), stored_popularity(rec._fitted)]

    longest = events_of({CRAWLER: range(MAX_NAMES)})
    with Recommender("n2n-freq", *place).fit(pd.concat([PAIRS, longest])) as rec:
        rec.recommend(user=CRAWLER)  # Caches all two thousand rows.
        whole, started = counts(), time.process_time()
        assert len(whole[0]) == MAX_NAMES - 1
        rec.record(CRAWLER, 7)
        rec.record(CRAWLER, -2, "ban")
        assert counts() == whole
        one_too_many = rec.record(CRAWLER, -1)
        assert counts() == [{0: 1, 2: 1}, {2: 1024}, {0: 1, 1: 2, 2: 1}]
        assert items(rec.recommend([0])) == [1, 2]
        rec.retract(one_too_many)
        assert counts() == whole
        assert time.process_time() - started < QUICK
