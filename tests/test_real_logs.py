"""Public logs, read as they are. The tests skip unless GRAPHREC_DATA names their folder."""

import pytest

import graphrec
from graphrec.loaders import read_log
from tests.logs import real_data

SIBLINGS = {"user": "family_id", "time": "year"}


@pytest.mark.parametrize(
    ("name", "columns", "events", "users"),
    [
        ("siblings.tsv", SIBLINGS, 62_057, 40_219),
        ("deskdrop.csv.gz", {}, 72_312, 1_895),
        ("beauty.csv.gz", {}, 198_502, 22_363),
    ],
)
def test_it_fits_and_recommends(name, columns, events, users):
    rec = graphrec.Recommender("paper").fit(read_log(real_data(name), **columns))
    stored = rec.events()
    assert (len(stored), stored["user"].nunique()) == (events, users)
    lists = rec.recommend_all(stored["user"].unique()[:200])
    assert len(lists) == 2000
    assert lists["item"].isin(stored["item"]).all()
    assert lists.merge(stored, on=["user", "item"]).empty


def test_the_papers_ensemble_on_siblings():
    log = read_log(real_data("siblings.tsv"), **SIBLINGS)
    popular, paper = graphrec.evaluate(log, ["popular", "paper"])["map"]
    assert popular == pytest.approx(0.122, abs=0.001)
    assert paper >= 0.14
