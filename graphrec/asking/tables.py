"""Ranked rows as tidy tables of the caller's own ids."""

from typing import Any

import numpy as np
import pandas as pd

from graphrec.graph.catalogue import Catalogue
from graphrec.graph.rows import Rows


def ranked_table(catalogue: Catalogue, ranked: Rows, **owners: Any) -> pd.DataFrame:
    """Columns `item`, `score` and `rank`, after a column of each row's owner if one is named."""
    rank = ranked.places()
    rank += 1
    columns = {name: ids.take(ranked.owners()) for name, ids in owners.items()} | {
        "item": catalogue.items.take(ranked.column),
        "score": ranked.weight.astype(np.float64),
        "rank": rank,
    }
    return pd.DataFrame(columns, copy=False)
