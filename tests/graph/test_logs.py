import pandas as pd
import pytest

from graphrec import Recommender
from graphrec.errors import DataError
from tests.logs import events_of, items

EVENTS = events_of({1: ["Up 2", "Jaws 3"], 2: ["Up 2"]})


def test_a_table_that_joins_on_the_wrong_column_is_refused():
    films = pd.DataFrame({"id": [7, 8], "title": ["Up 2", "Jaws 3"]})
    with pytest.raises(DataError, match=r"column 'title'.*--items-id"):
        Recommender("popular").fit(EVENTS, items=films)


def test_a_table_may_describe_only_items_that_have_no_events_yet():
    films = pd.DataFrame({"item": ["Heat 4"], "genre": ["crime"]})
    assert items(Recommender("popular").fit(EVENTS, items=films).recommend(user=1)) == ["Heat 4"]
