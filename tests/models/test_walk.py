"""Algorithm 1 as a seeded walk."""

import pytest

from graphrec import Recommender
from graphrec.models import NameToName
from tests.logs import events_of, items, names_log, random_events, scores
from tests.oracle import NAME_TO_NAME, Oracle, browsed


def drawn(table):
    return {item: m for item, m in scores(table).items() if m}


@pytest.mark.parametrize("name", NAME_TO_NAME)
@pytest.mark.parametrize("seed", range(3))
def test_each_name_is_kept_with_the_weight_of_an_edge_that_reaches_it(name, seed):
    events, settings = random_events(seed), NAME_TO_NAME[name]
    oracle, rec = Oracle(events), Recommender(f"{name}-walk").fit(names_log(events))
    bags = oracle.bags(settings.get("counted", browsed), settings.get("without_top", 0))
    for user in oracle.users[:15]:
        kept, own = drawn(rec.recommend(user=user, k=100)), oracle.liked(user)
        assert list(kept) == oracle.ordered(kept)
        assert not kept.keys() & (own.keys() | oracle.refused(user))
        for j, m in kept.items():
            assert any(bags[i].get(j) == m for i in [*own, *kept])
        likely = {j for j, p in oracle.name_to_name(user, **settings).items() if p > 0.005}
        assert likely <= kept.keys()


def test_the_papers_example_finds_its_five_names():
    histories = {1: [4, 1, 4], 2: [1, 4, 3], 3: [4, 5, 1, 4, 3], 4: [3, 6, 7, 4], 5: [1, 5, 2]}
    kept = drawn(Recommender("n2n-freq-walk").fit(events_of(histories)).recommend(user=1))
    assert next(iter(kept)) == 3
    assert kept.keys() == {3, 5, 2, 6, 7}


def test_it_walks_on_from_its_results_and_ends_on_a_small_component():
    rec = Recommender("n2n-freq-walk").fit(events_of({1: [1, 2], 2: [2, 3], 3: [8, 9]}))
    assert scores(rec.recommend([1])) == {2: 1, 3: 1, 8: 0, 9: 0}


def test_it_draws_a_thousand_and_favours_heavy_edges():
    heavy = {user: [0, *range(1, 101)] for user in range(20)}
    events = events_of(heavy | {20: [0, *range(101, 1900)]})
    lists = [
        drawn(Recommender(NameToName(walk=True, seed=seed)).fit(events).recommend([0], k=2000))
        for seed in (0, 0, 1)
    ]
    assert lists[0] == lists[1] != lists[2]
    assert len(lists[0]) == 1000
    assert list(lists[0])[:100] == list(range(1, 101))


def test_seeds_are_drawn_in_proportion_to_their_events():
    events = events_of({1: [-1, *range(1900)], 2: [-2, *range(2000, 3900)]})
    found = items(Recommender("n2n-freq-walk").fit(events).recommend([-1] * 9 + [-2], k=1000))
    assert 800 < sum(item < 2000 for item in found) < 930
