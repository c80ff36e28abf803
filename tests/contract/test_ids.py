"""Callers get their own ids back, with their own types, from every store."""

import pytest

from graphrec import Recommender
from graphrec.errors import UnknownItemError, UsageError
from graphrec.loaders import read_log
from tests.logs import events_of, items, names_log

IDS = {
    "64-bit": [2**63 - 1, -(2**63), 2**53 + 1, 2**53],
    "leading zeros": ["007", "07", "7", "0"],
    "missing values' look-alikes": ["Nan", "Na", "True", "None"],
    "letter case": ["ab", "aB", "Ab", "AB"],
    "code": ["O'Neil", '"}) DETACH DELETE n //', "`$x`\\", "<script>"],
}


@pytest.mark.parametrize("ids", IDS.values(), ids=IDS)
def test_ids_survive_fitting_and_recording(place, ids):
    a, b, c, new = ids
    events = events_of({a: [a, b], b: [b, c], c: [c]})
    with Recommender("paper", *place).fit(read_log(events, names=False)) as rec:
        assert rec.events().equals(events)
        assert items(rec.recommend(user=a)) == [c]
        assert items(rec.related(a)) == [b]
        rec.record([{"user": new, "item": c}, {"user": str(new), "item": str(new)}])
        assert rec.events().iloc[-1][["user", "item"]].tolist() == [new, new]
        table = rec.recommend_all()
        assert table["user"].dtype == table["item"].dtype == events["item"].dtype
        assert set(table["user"]) == set(table["item"]) == set(ids)


def test_a_name_is_one_name_in_any_case_form_or_apostrophe(place):
    events = events_of({1: ["Zoë", "D'Arcy", "Nan"], 2: ["Na", "True"]})
    with Recommender("n2n-freq", *place).fit(names_log(events)) as rec:
        rec.record(2, " d’ARCY ")
        assert items(rec.recommend(["ZOE\u0308", "nan"])) == ["D'Arcy", "Na", "True"]
        assert set(items(rec.related("d'arcy"))) == {"Zoë", "Nan", "Na", "True"}
        with pytest.raises(UnknownItemError, match="Xqzv"):
            rec.related("Xqzv")


@pytest.mark.parametrize(
    "request_",
    [
        {"k": 0},
        {"k": 2.5},
        {"k": True},
        {"user": ""},
        {"user": 1.5},
        {"history": [None]},
        {"history": ["a\x00"]},
        {"exclued": [1]},
        {"attributes": {"region": "north"}},
    ],
    ids=str,
)
def test_senseless_requests_are_refused(request_):
    with pytest.raises(UsageError):
        Recommender("popular").fit(events_of({1: [1, 2]})).recommend(**request_)
