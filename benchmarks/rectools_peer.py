"""RecTools' two stages, in an environment of their own, since RecTools pins NumPy 1.

Reads a CSV file of user, item and time, and prints its times as JSON.
"""

import json
import sys
from statistics import median
from time import perf_counter

import pandas as pd
from catboost import CatBoostRanker
from implicit.als import AlternatingLeastSquares
from implicit.nearest_neighbours import ItemItemRecommender, TFIDFRecommender
from rectools import models
from rectools.dataset import Dataset
from rectools.model_selection import LastNSplitter
from rectools.models import ranking


def two_stages() -> ranking.CandidateRankingModel:
    first_stage = [
        models.PopularModel(),
        models.ImplicitItemKNNWrapperModel(TFIDFRecommender(K=200)),
        models.ImplicitItemKNNWrapperModel(ItemItemRecommender(K=200)),
        models.ImplicitALSWrapperModel(AlternatingLeastSquares(factors=64, random_state=0)),
    ]
    trees = CatBoostRanker(iterations=200, verbose=False, allow_writing_files=False)
    return ranking.CandidateRankingModel(
        [ranking.CandidateGenerator(model, 100, True, True, 0, 101) for model in first_stage],
        LastNSplitter(1),
        ranking.CatBoostReranker(trees),
        ranking.PerUserNegativeSampler(30, random_state=0),
    )


def main(path: str, with_all_users: bool) -> None:
    events = pd.read_csv(
        path, names=["user_id", "item_id", "datetime"], parse_dates=["datetime"], na_filter=False
    )
    users = events["user_id"].drop_duplicates()
    start = perf_counter()
    dataset = Dataset.construct(events.assign(weight=1.0))
    model = two_stages().fit(dataset)
    times = {"fit": perf_counter() - start}

    def recommend(some: list[object]) -> float:
        start = perf_counter()
        model.recommend(some, dataset, k=10, filter_viewed=True)
        return perf_counter() - start

    if with_all_users:
        times["all"] = recommend(users.tolist())
    times["one"] = median(recommend([user]) for user in users.sample(100, random_state=0))
    print(json.dumps(times))


if __name__ == "__main__":
    main(sys.argv[1], "--all-users" in sys.argv)
