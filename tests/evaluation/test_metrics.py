import numpy as np
import pandas as pd
import pytest
import pytrec_eval
from scipy.stats import bootstrap
from sklearn.metrics import ndcg_score

from graphrec.errors import DataError, UsageError
from graphrec.evaluation import interval, score_lists, score_ratings, user_metrics

USERS, ITEMS = 60, 40


def table(rows, *more):
    return pd.DataFrame(rows, columns=["user", "item", *more])


@pytest.fixture(scope="module")
def case():
    random = np.random.default_rng(0)
    lists = [
        (user, item, rank)
        for user in range(USERS)
        for rank, item in enumerate(random.permutation(ITEMS), 1)
    ]
    hidden = [
        (user, item)
        for user in range(USERS)
        for item in random.choice(ITEMS, random.integers(1, 9), replace=False)
    ]
    return table(lists, "rank").sample(frac=1, random_state=0), table(hidden)


@pytest.mark.parametrize("k", [1, 5, 20])
def test_metrics_equal_trec_eval(case, k):
    lists, hidden = case
    truth = {str(u): {str(i): 1 for i in rows["item"]} for u, rows in hidden.groupby("user")}
    run = {
        str(user): {str(row.item): -float(row.rank) for row in rows.itertuples() if row.rank <= k}
        for user, rows in lists.groupby("user")
    }
    measures = {
        "map": f"map_cut_{k}",
        "ndcg": f"ndcg_cut_{k}",
        "hit_rate": f"success_{k}",
        "recall": f"recall_{k}",
        "mrr": "recip_rank",
    }
    theirs = pytrec_eval.RelevanceEvaluator(truth, set(measures.values())).evaluate(run)
    for user, ours in user_metrics(lists, hidden, k).iterrows():
        expected = {name: theirs[str(user)][measure] for name, measure in measures.items()}
        assert ours.to_dict() == pytest.approx(expected)


def test_ndcg_equals_scikit_learn(case):
    lists, hidden = case
    relevant = np.zeros((USERS, ITEMS))
    relevant[hidden["user"], hidden["item"]] = 1
    scores = -lists.pivot_table(index="user", columns="item", values="rank")
    assert score_lists(lists, hidden)["ndcg"] == pytest.approx(ndcg_score(relevant, scores, k=10))


@pytest.mark.parametrize("k", [None, 3])
def test_graded_ndcg_with_ties_equals_scikit_learn(k):
    random = np.random.default_rng(1)
    rows = [(u, i, *random.integers(1, 6, 2)) for u in range(30) for i in range(2 + u % 7)]
    rated = table(rows, "rating", "score")
    each = [ndcg_score([g["rating"]], [g["score"]], k=k) for _, g in rated.groupby("user")]
    assert score_ratings(rated[::-1], rated, k)["ndcg"] == pytest.approx(np.mean(each))


def test_an_item_without_a_score_comes_last():
    hidden = table([(1, "a", 9), (1, "b", 2)], "rating")
    ours = score_ratings(table([(1, "b", -5.0)], "score"), hidden)["ndcg"]
    assert ours == pytest.approx(ndcg_score([[9, 2]], [[0, 1]]))


@pytest.mark.parametrize(
    ("ranks", "expected"),
    [
        ({}, 0.0014975),
        ({"a": 1, "b": 2}, 1),
        ({"a": 10, "b": 4}, (1 / 4 + 2 / 10) / 2),
        ({"b": 5}, (1 / 5 + 2 / 1001) / 2),
        ({"a": 5, "b": 1200}, (1 / 5 + 2 / 1001) / 2),
    ],
)
def test_the_challenge_counts_misses_at_1001_and_1002(ranks, expected):
    lists = table([(1, item, rank) for item, rank in ranks.items()], "rank")
    scores = score_lists(lists, table([(1, "a"), (1, "b")]), 1000, challenge=True)
    assert scores["map"] == pytest.approx(expected, abs=1e-7)


def test_a_user_without_a_list_misses_and_other_users_do_not_count():
    lists = table([(1, "a", 1), (1, "b", 2), (1, "c", 3), (1, "z", 4), (3, "d", 1)], "rank")
    scores = score_lists(lists, table([(1, "a"), (2, "a")]), 2, catalogue=list("abcde"))
    assert (scores["hit_rate"], scores["users"], scores["coverage"]) == (0.5, 2, 0.4)


def test_repeats_count_once():
    lists = table([(1, "a", 1), (1, "a", 2)], "rank")
    assert score_lists(lists, table([(1, "a"), (1, "a"), (1, "b")]))["map"] == 0.5


def test_ids_match_as_text_and_only_names_match_in_any_case():
    hidden = table([(23, "Anna")])
    assert score_lists(table([("23", "Anna", 1)], "rank"), hidden)["mrr"] == 1
    assert score_lists(table([(23.0, "Anna", 1)], "rank"), hidden)["mrr"] == 1
    assert score_lists(table([(23, "anna", 1)], "rank"), hidden)["mrr"] == 0
    assert score_lists(table([(23, "anna", 1)], "rank"), hidden, names=True)["mrr"] == 1


@pytest.mark.parametrize(
    ("lists", "message"),
    [
        (table([(1, "a", 0)], "rank"), "start at 1"),
        (table([(1, "a", 1), (1, "b", 1)], "rank"), "share a rank"),
        (table([(1, "a", 1.5), (1, "b", 1.5)], "rank"), "share a rank"),
        (table([(1, "a", "first")], "rank"), "numbers"),
        (table([(1, None, 1)], "rank"), "empty item"),
        (table([(1, "a")]), "needs a column rank"),
    ],
)
def test_lists_that_cannot_be_scored_are_refused(lists, message):
    with pytest.raises(DataError, match=message):
        score_lists(lists, table([(1, "a")]))


@pytest.mark.parametrize("k", [0, -1, 2.5])
def test_k_is_a_positive_whole_number(case, k):
    with pytest.raises(UsageError):
        score_lists(*case, k)


def test_the_interval_is_seeded_and_agrees_with_scipy():
    values = np.random.default_rng(0).exponential(size=500).round(1)
    theirs = bootstrap((values,), np.mean, method="percentile", random_state=0)
    assert interval(values) == pytest.approx(tuple(theirs.confidence_interval), abs=0.012)
    assert interval(values) == interval(values[::-1]) != interval(values, seed=1)
