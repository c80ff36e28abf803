"""One request."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from graphrec.asking.options import Options, allowed_items, as_time
from graphrec.asking.tables import ranked_table
from graphrec.errors import UsageError
from graphrec.graph.catalogue import Catalogue
from graphrec.graph.events import EVENT, Histories
from graphrec.graph.rows import Indices
from graphrec.graph.schema import NO_ACTIVITY, Schema
from graphrec.graph.vocabulary import UNKNOWN
from graphrec.ids import Id
from graphrec.models.engine import Engine
from graphrec.models.requests import Requests
from graphrec.store.base import People


def recommend(
    engine: Engine, stored: People, history: list[Id], k: int, options: Options
) -> pd.DataFrame:
    """One list, for a stored user (if `stored` holds one) and any further history."""
    catalogue = engine.store.catalogue
    items = catalogue.items.indices(history)
    requests = request_for(catalogue, stored, items[items >= 0], options)
    table = ranked_table(catalogue, engine.rank(requests, k))
    table.attrs["fallback"] = not len(requests.liked.column)
    table.attrs["unknown"] = [item for item, at in zip(history, items, strict=True) if at < 0]
    return table


def request_for(catalogue: Catalogue, stored: People, items: Indices, options: Options) -> Requests:
    """A batch of one: the stored user or a stranger, who has also just chosen `items`."""
    return Requests.of(
        _person(stored, items, options.get("attributes") or {}, catalogue.schema),
        allowed_items(catalogue, options),
        repeat=bool(options.get("repeat")),
        time=as_time(options.get("time"), catalogue.schema),
    )


def _person(stored: People, items: Indices, given: Mapping[str, Any], schema: Schema) -> People:
    past = stored.histories.events
    events = past
    if len(items):
        events = np.empty(len(past) + len(items), EVENT)
        events[: len(past)] = past
        now = past["time"].max(initial=schema.latest)
        events[len(past) :] = (now, np.nan, 0, 0, NO_ACTIVITY, schema.scope_of(NO_ACTIVITY))
        events["item"][len(past) :] = items

    if strange := given.keys() - stored.attributes.keys():
        known = ", ".join(stored.attributes) or "none"
        raise UsageError(f"Users have no attribute {min(strange)!r}. Their attributes: {known}.")
    attributes = {
        name: np.array([given.get(name, values[0] if len(values) else None)], object)
        for name, values in stored.attributes.items()
    }
    index = stored.index if len(stored.index) else np.array([UNKNOWN], np.int32)
    return People(index, Histories.of([events]), attributes)
