"""An item's strongest edges."""

import numpy as np
import pandas as pd

from graphrec.asking.tables import ranked_table
from graphrec.errors import UnknownItemError, UsageError
from graphrec.graph.catalogue import Catalogue
from graphrec.graph.relations import CO_OCCURS, FOLLOWED_BY
from graphrec.ids import Id
from graphrec.store.base import Store

RELATIONS = {"co_occurs": CO_OCCURS, "followed_by": FOLLOWED_BY}


def related(store: Store, item: Id | None, k: int, relation: str) -> pd.DataFrame:
    if (counted := RELATIONS.get(relation.lower())) is None:
        raise UsageError(f"There is no relation {relation!r}. Relations: {', '.join(RELATIONS)}.")
    k = min(k, len(store.catalogue))
    if item is None:
        graph = store.snapshot()
        rows = graph.counts.count(counted, graph.all_items, k)
        sources = graph.catalogue.items.take(graph.all_items)
        return ranked_table(graph.catalogue, rows, source=sources)
    index = np.array([index_of(store.catalogue, item)], np.int32)
    rows = store.rows([counted], index, k)[counted]
    return ranked_table(store.catalogue, rows.pick(index).pack(k))


def index_of(catalogue: Catalogue, item: Id) -> int:
    """The index of an item that must be in the catalogue."""
    index = catalogue.items.index(item)
    if index < 0 or not catalogue.eligible[index]:
        raise UnknownItemError(f"{item!r} is not in the catalogue.")
    return index
