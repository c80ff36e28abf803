"""Every deterministic model against the slow reference, on seeded logs."""

from functools import partial

import pytest

from graphrec import Recommender, fuse
from graphrec.models import ItemKnn
from tests.logs import events_of, items, names_log, random_events, scores
from tests.oracle import NAME_TO_NAME, Oracle, loglikelihood, tanimoto

REFERENCES = {
    **{name: partial(Oracle.name_to_name, **own) for name, own in NAME_TO_NAME.items()},
    "ub-tanimoto": partial(Oracle.user_based, measure=tanimoto),
    "ub-loglikelihood": partial(Oracle.user_based, measure=loglikelihood),
    "popular": Oracle.popular,
    "pagerank": Oracle.pagerank,
    "paper": Oracle.paper,
}


def lists(model, events, users):
    table = Recommender(model).fit(names_log(events)).recommend_all(users, k=1000)
    return {user: table[table["user"] == user] for user in users}


def assert_equals_reference(model, reference, events):
    oracle = Oracle(events)
    for user, table in lists(model, events, oracle.users[:10]).items():
        expected = oracle.filled(reference(oracle, user), oracle.popular(user))
        assert items(table) == list(expected)
        assert scores(table) == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize("name", REFERENCES)
@pytest.mark.parametrize(("seed", "users"), [(0, 12), (1, 40), (2, 40), (3, 200)])
def test_order_and_scores(name, seed, users):
    assert_equals_reference(name, REFERENCES[name], random_events(seed, users))


def test_a_nested_fusion_with_own_weights():
    def reference(oracle, user):
        inner = oracle.fused(user, [oracle.user_based(user, tanimoto), oracle.popular(user)])
        return oracle.fused(user, [oracle.name_to_name(user), inner], [3, 0.5])

    model = fuse({"n2n-freq": 3, fuse(["ub-tanimoto", "popular"]): 0.5})
    assert_equals_reference(model, reference, random_events(4))


def test_a_fusion_reads_a_thousand_of_each_list():
    rec = Recommender(fuse(["popular"])).fit(events_of({1: range(1200)}))
    expected = [1 / rank for rank in range(1, 1001)] + [0] * 200
    assert rec.recommend(k=1200)["score"].tolist() == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("name", "reference"), [("item-knn", Oracle.item_knn), ("namerank", Oracle.namerank)]
)
def test_scores_where_rounding_decides_ties(name, reference, seed):
    events = random_events(seed)
    oracle = Oracle(events)
    for user, table in lists(name, events, [*filter(oracle.liked, oracle.users[:10])]).items():
        expected = oracle.filled(reference(oracle, user), oracle.popular(user))
        assert scores(table) == pytest.approx(expected, abs=1e-6)
        assert table["score"].is_monotonic_decreasing


def test_item_knn_keeps_each_items_nearest():
    events = random_events(5, opinions=())
    rec = Recommender(ItemKnn(neighbours=3)).fit(names_log(events))
    for item, cosines in Oracle(events).cosines().items():
        found = {other: score for other, score in scores(rec.recommend([item])).items() if score}
        assert found == pytest.approx({other: cosines[other] for other in found})
        assert list(found.values()) == pytest.approx(sorted(cosines.values())[::-1][:3])


def test_pagerank_with_names_that_have_no_edges():
    events = events_of({1: ["Ann", "Bo"], 2: ["Bo", "Cy", "Ann"], 3: ["Di"], 4: ["Ed", "Flo"]})
    found = scores(Recommender("pagerank").fit(events).recommend())
    assert found == pytest.approx(Oracle(events).ranks(), rel=1e-5)


def test_one_draws_chances_in_the_papers_example():
    histories = {1: [4, 1, 4], 2: [1, 4, 3], 3: [4, 5, 1, 4, 3], 4: [3, 6, 7, 4], 5: [1, 5, 2]}
    found = scores(Recommender("n2n-freq").fit(events_of(histories)).recommend(user=1))
    by_i4, by_i1 = 2 / 3 / 9, 1 / 3 / 8
    assert found == pytest.approx(
        {3: 3 * by_i4 + 2 * by_i1, 5: by_i4 + 2 * by_i1, 6: by_i4, 7: by_i4, 2: by_i1}
    )
