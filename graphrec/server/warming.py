"""Doing once, before the first request, all that is slow only the first time."""

import pandas as pd

from graphrec import explore
from graphrec.recommender import Recommender


def warm_up(recommender: Recommender) -> None:
    """Load the kernels, and build the indexes. Nothing is written to the store."""
    _rehearse_writing()
    popular = recommender.recommend(user="nobody", k=3)["item"].tolist()
    if not popular:
        return
    first, *others = popular
    recommender.recommend(popular)
    recommender.complete("a")
    recommender.describe(first)
    recommender.explain(first, others)
    explore.neighbourhood(recommender, first)
    if recommender.given_names:
        for sex in None, "girl", "boy":
            recommender.recommend([first, "Misspelltt"], sex=sex, partner=others, varied=True)


def _rehearse_writing() -> None:
    log = pd.DataFrame({"user": [1, 1, 2], "item": ["a", "b", "a"]})
    with Recommender("n2n-time").fit(log) as scratch:
        scratch.recommend(["a", "b"])
        scratch.retract(scratch.record(2, "b"))
        scratch.recommend(user=2)
