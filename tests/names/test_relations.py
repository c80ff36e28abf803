import numpy as np
import pytest

from graphrec.names import NameCatalogue
from graphrec.names.relations import NEIGHBOURS, SAME_ERA, SOUNDS_LIKE


@pytest.fixture(scope="module")
def common(catalogue):
    return NameCatalogue(catalogue.names[:3000])


@pytest.fixture(scope="module")
def relations(common):
    return common.relations()


def row(edges, name):
    touching = (edges.a == name) | (edges.b == name)
    return dict(zip((edges.a + edges.b - name)[touching], edges.weight[touching], strict=True))


@pytest.mark.parametrize("relation", [SOUNDS_LIKE, SAME_ERA])
def test_edges_are_few_and_once_a_pair(common, relations, relation):
    a, b, weight = relations[relation]
    assert (a < b).all()
    assert len(common) < len(set(zip(a, b, strict=True))) == len(a) <= NEIGHBOURS * len(common)
    assert ((weight >= 0.5) & (weight <= 1)).all()


@pytest.mark.parametrize("relation", [SOUNDS_LIKE, SAME_ERA])
def test_edges_hold_most_of_what_comparing_all_pairs_finds(common, relations, relation):
    found = []
    for name in range(0, len(common), 40):
        edges = row(relations[relation], name)
        others, weights = common.neighbours(common.names[name], relation, 3)
        for place, (other, weight) in enumerate(zip(others, weights, strict=True)):
            # Many neighbours tie, and any of them will do.
            found.append(sum(w >= weight - 0.002 for w in edges.values()) > place)
            assert edges.get(other, weight) == pytest.approx(weight, abs=0.002)
    assert np.mean(found) > 0.9


def test_known_neighbours():
    catalogue = NameCatalogue(["Mildred", "Gladys", "Madison", "Addison", "Harold"])
    relations = catalogue.relations()
    assert list(row(relations[SAME_ERA], 0)) == [1]
    assert list(row(relations[SOUNDS_LIKE], 2)) == [3]
    assert catalogue.neighbours("Thelma", SAME_ERA)[0].tolist() in ([0, 1], [1, 0])
    assert catalogue.neighbours("Zmadisson", SOUNDS_LIKE, k=2)[0].tolist() == [2, 3]
    assert not len(catalogue.neighbours("Zmadisson", SAME_ERA)[0])
