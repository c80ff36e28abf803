"""The smallest and oddest logs, for every model."""

import pandas as pd
import pytest

from graphrec import Recommender, load
from graphrec.errors import DataError
from tests.contract.cases import LIST_MODELS
from tests.logs import events_of, items, names_log

PAIRS = events_of({1: ["Ann", "Bo"], 2: ["Bo", "Cy"]})
# Each log, with all that user 1 and a stranger may be shown.
LOGS = {
    "empty": (names_log(PAIRS).with_events(names_log(PAIRS).events[:0]), [], []),
    "one event": (names_log(PAIRS[:1]), [], ["Ann"]),
    "one user": (names_log(PAIRS[:2]), [], ["Ann", "Bo"]),
    "one name": (names_log(PAIRS.assign(item="Ann")), [], ["Ann"]),
    "no pairs": (names_log(PAIRS[::3]), ["Cy"], ["Ann", "Cy"]),
    "equal times": (names_log(PAIRS.assign(time="2020-01-01")), ["Cy"], ["Ann", "Bo", "Cy"]),
    "repeated rows": (names_log(pd.concat([PAIRS] * 3)), ["Cy"], ["Ann", "Bo", "Cy"]),
    "only opinions": (names_log(PAIRS.assign(activity=["ban", "dislike"] * 2)), [], []),
}


@pytest.mark.parametrize("model", LIST_MODELS)
@pytest.mark.parametrize(("log", "for_user", "for_stranger"), LOGS.values(), ids=LOGS)
def test_it_fits_recommends_and_grows(model, log, for_user, for_stranger):
    rec = Recommender(model).fit(log)
    assert items(rec.recommend(user=1)) == for_user
    assert sorted(items(rec.recommend())) == for_stranger
    everyone = rec.recommend_all()
    assert items(everyone[everyone["user"] == 1]) == for_user
    assert everyone["score"].notna().all()

    rec.record([{"user": 3, "item": "Di"}, {"user": 3, "item": "Ed"}])
    assert sorted(items(rec.recommend(["di"]))) == [*for_stranger, "Ed"]


@pytest.mark.parametrize("kind", ["empty", "no pairs", "only opinions"])
def test_every_store_holds_it(place, kind):
    log, for_user, for_stranger = LOGS[kind]
    with Recommender("paper", *place).fit(log) as rec:
        assert len(rec.events()) == len(log)
        assert list(rec.related()) == ["source", "item", "score", "rank"]
        assert items(rec.refresh().recommend(user=1)) == for_user
        assert sorted(items(rec.recommend())) == for_stranger


def test_a_table_without_rows_is_refused():
    with pytest.raises(DataError, match="no events"):
        Recommender().fit(PAIRS[:0])


def test_equal_times_keep_the_order_of_the_rows():
    rec = Recommender("popular").fit(events_of({1: [3, 1, 2]}).assign(time=2020))
    assert items(rec.related(3, relation="followed_by")) == [1, 2]


def test_a_graph_whose_every_user_was_forgotten_starts_again(tmp_path):
    with Recommender("paper", tmp_path / "model").fit(PAIRS) as rec:
        assert rec.forget(1) + rec.forget(2) == 4
    with load(tmp_path / "model") as rec:
        assert rec.refresh().recommend().empty
        rec.record(5, "Bo")
        assert rec.events()["user"].tolist() == [5]
        assert items(rec.recommend()) == ["Bo"]


def test_a_listed_item_needs_no_events(place):
    with Recommender("paper", *place).fit(PAIRS, items=pd.DataFrame({"item": ["Di"]})) as rec:
        assert items(rec.recommend(user=1)) == ["Cy", "Di"]
