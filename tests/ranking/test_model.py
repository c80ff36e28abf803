"""The trained reranker. The contract tests' logs are so small that they get its fusion."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pytest

import graphrec
from graphrec import Recommender
from graphrec.errors import UsageError
from graphrec.evaluation import splits
from graphrec.loaders import read_log
from graphrec.ranking import Reranker, Signal, Source, training
from graphrec.ranking.boosting import Booster
from graphrec.sparse.rows import Rows
from tests.logs import NAMES, items, random_events, real_data

USERS = list(range(0, 900, 45))


def test_it_learns_and_beats_the_simple_models(log_and_items, model, trained):
    assert "trees, learned from" in trained.notes[0]
    table = graphrec.evaluate(log_and_items[0], [model, "fusion", "paper", "popular"], "last")
    assert table["ndcg"].idxmax() == 0


def test_a_small_log_gets_the_fusion_and_is_told_so():
    events = random_events(0)
    small = Recommender().fit(events)
    assert "too small" in small.notes[0]
    pd.testing.assert_frame_equal(
        small.recommend_all(), Recommender("fusion").fit(events).recommend_all()
    )


def test_a_ranker_that_shows_no_gain_is_not_served(log_and_items, model, monkeypatch):
    monkeypatch.setattr(training.Ranker, "score", lambda self, features: -features[0])
    fitted = Recommender(model).fit(log_and_items[0])
    assert all("no gain" in note for note in fitted.notes)
    assert fitted.explain(NAMES[7], [NAMES[0]]).shares == {}


def test_past_the_head_the_fused_order_goes_on(log_and_items, trained):
    log, table = log_and_items
    fusion = Recommender("fusion").fit(log, items=table)
    for user in USERS:
        whole, fused = trained.recommend(user=user, k=1000), fusion.recommend(user=user, k=1000)
        assert len(whole) == 245 - log.events.query("user == @user")["item"].nunique()
        assert items(whole)[40:] == items(fused)[40:]
        assert set(items(whole)[:40]) == set(items(fused)[:40])
        assert whole["score"].is_monotonic_decreasing
        for k in (1, 10, 40, 41):
            pd.testing.assert_frame_equal(trained.recommend(user=user, k=k), whole.head(k))


def test_singly_and_in_a_batch_agree(trained):
    together = trained.recommend_all(k=50)
    for user in USERS:
        own = together[together["user"] == user].drop(columns="user").reset_index(drop=True)
        pd.testing.assert_frame_equal(own, trained.recommend(user=user, k=50), check_exact=True)


def test_a_filter_keeps_the_order_of_what_it_allows(trained):
    head = items(trained.recommend(user=3, k=40))
    assert items(trained.recommend(user=3, k=40, allow=head[::3])) == head[::3]
    assert trained.recommend(user=3, allow=[]).empty


def test_a_fit_is_repeatable_and_a_crawler_changes_nothing(log_and_items, model):
    log = log_and_items[0]
    events = log.events.astype({"user": int, "item": str, "activity": str})
    crawl = pd.DataFrame({"user": -1, "item": NAMES[:2100], "time": 5, "activity": "view"})
    clean, crawled = (
        Recommender(model).fit(read_log(table, names=True), users=log.users).recommend_all(USERS)
        for table in (events, pd.concat([crawl, events]))
    )
    pd.testing.assert_frame_equal(clean, crawled)


def test_an_anonymous_request_can_pass_its_attributes_and_time(log_and_items, trained):
    events = log_and_items[0].events
    for region, name in enumerate("NSW"):
        local = events[events["user"].astype(int) % 3 == region]["item"].value_counts()
        found = trained.recommend([], k=30, attributes={"region": name.lower()}, time=500)
        assert (local.reindex(found["item"]) > 3).mean() > 0.8
    early, late = (items(trained.recommend([NAMES[7]], k=40, time=time)) for time in (100, 900))
    assert early != late


@pytest.mark.parametrize("place", ["file", "neo4j"])
def test_every_store_serves_the_same_lists_before_and_after_events(
    log_and_items, trained, place, tmp_path, request
):
    trained.save(tmp_path / "reference")
    zebulon = log_and_items[1].iloc[[3]].assign(item="Zebulon")
    where, auth = tmp_path / "model", None
    if place == "neo4j":
        server = request.getfixturevalue("neo4j")
        where, auth = server.uri, server.auth
    with graphrec.load(tmp_path / "reference", auth) as reference:
        reference.save(where)
        with graphrec.load(where, auth) as stored:
            pd.testing.assert_frame_equal(stored.recommend_all(USERS), trained.recommend_all(USERS))
            for recommender in (reference, stored):
                for fan in range(1000, 1030):
                    recommender.record(
                        [{"user": fan, "item": name} for name in (NAMES[7], "Zebulon")]
                    )
                recommender.update_items(zebulon)
                recommender.forget(USERS[1])
            for user in [*USERS, 1000]:
                expected = reference.recommend(user=user, k=60)
                pd.testing.assert_frame_equal(stored.recommend(user=user, k=60), expected)
            assert "Zebulon" in items(stored.recommend([NAMES[7]]))


def test_an_explanation_shares_out_the_score(trained):
    best = items(trained.recommend(user=3))[0]
    shares = trained.explain(best, user=3).shares
    assert sum(map(abs, shares.values())) == pytest.approx(1)
    assert sum(shares.values()) > 0
    assert {"what people chose next", "what people like you chose"} <= set(shares)


def test_yetirank_is_available(log_and_items, model):
    fitted = Recommender(replace(model, loss="YetiRank", trees=5)).fit(log_and_items[0])
    assert "trees, learned from" in fitted.notes[0]


@pytest.mark.parametrize(
    "settings",
    [
        {"loss": "RMSE"},
        {"without": ["stars"]},
        {"trees": -1},
        {"candidates": 1},
        {"depth": 17},
        {"learning_rate": 0},
        {"learning_rate": "fast"},
        {"signals": ["trends"]},
        {"signals": [Reranker().signals[0]] * 2},
    ],
)
def test_settings_that_make_no_sense_are_refused(settings):
    with pytest.raises(UsageError):
        Reranker(**settings)


def test_deskdrop_reaches_its_floor():
    split = splits.challenge(read_log(real_data("deskdrop.csv.gz")))
    assert graphrec.evaluate(split, ["default"])["map"][0] >= 0.17


@dataclass(frozen=True)
class Featured(Signal):
    """A user's own signal: it retrieves one item for everybody."""

    item: str = ""

    def fit(self, context):
        index = (
            context.graph.catalogue.items.take(context.graph.all_items).tolist().index(self.item)
        )
        return Rows.sized([1], [index], np.ones(1, np.float32)).to_parts()

    def sources(self, state, context):
        everyone = context.each._replace(column=np.zeros_like(context.each.column))
        return {"featured": Source(everyone, Rows.from_parts(state), weight=100)}

    def sentence(self, item, features):
        return f"{item} is featured" if features["featured"] else ""


def test_a_users_own_signal_is_saved_and_loaded_with_its_settings(log_and_items, tmp_path):
    model = Reranker(trees=0, signals=[*Reranker().signals, Featured(NAMES[700])])
    Recommender(model, tmp_path / "model").fit(log_and_items[0]).close()
    with graphrec.load(tmp_path / "model") as loaded:
        assert loaded.model == model
        assert items(loaded.recommend([NAMES[7]]))[0] == NAMES[700]
        assert loaded.explain(NAMES[700], [NAMES[7]]).sentences[0] == f"{NAMES[700]} is featured"


def test_a_model_of_signals_that_retrieve_nothing_lists_the_popular(log_and_items):
    bare, popular = (
        Recommender(model).fit(log_and_items[0]).recommend([NAMES[7]])
        for model in (Reranker(trees=0, signals=[]), "popular")
    )
    assert items(bare) == items(popular)


def test_depth_and_learning_rate_reach_the_trees(log_and_items, model, monkeypatch):
    given, train = [], Booster.train
    monkeypatch.setattr(Booster, "train", lambda *a, **own: given.append(own) or train(*a, **own))
    Recommender(replace(model, trees=2, depth=3, learning_rate=0.07)).fit(log_and_items[0])
    assert {(own["depth"], own["learning_rate"]) for own in given} == {(3, 0.07)}
