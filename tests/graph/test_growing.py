import numpy as np
import pytest

from graphrec.graph.catalogue import Catalogue
from graphrec.graph.schema import Schema
from graphrec.graph.vocabulary import Vocabulary


@pytest.mark.parametrize("new", [0, 1, 30, 200])
def test_new_items_come_last_by_popularity_in_the_order_of_their_arrival(new):
    catalogue = Catalogue(Schema(), Vocabulary(["a", "b", "c"]))
    catalogue.set_popularity(np.array([1, 0, 2], np.int32))
    assert catalogue.most_popular.tolist() == [2, 0, 1]
    for number in range(new):
        catalogue.items.add(number)
    catalogue.grow()
    assert catalogue.most_popular.tolist() == [2, 0, 1, *range(3, 3 + new)]
    assert catalogue.eligible.tolist() == [True, False, True] + [False] * new
    assert catalogue.listed.tolist() == [False] * (3 + new)
