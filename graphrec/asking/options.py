"""What a request may ask for, beyond a history and a length."""

from collections.abc import Iterable, Mapping
from datetime import date
from numbers import Integral
from typing import Any, TypeAlias, TypedDict

import numpy as np
import pandas as pd

from graphrec.errors import UsageError
from graphrec.graph.catalogue import Catalogue
from graphrec.graph.logs import as_numbers
from graphrec.graph.rows import Indices, Mask
from graphrec.graph.schema import Schema
from graphrec.ids import Id, as_id
from graphrec.loaders import parse_times

Ids: TypeAlias = Iterable[Id] | Id
Time: TypeAlias = date | str | float


class Filters(TypedDict, total=False):
    """Options of `recommend` and `recommend_all`. All apply before a list is cut.

    Attributes:
        allow: recommend only these.
        exclude: never recommend these.
        repeat: let items that the user has already seen come up again.
        time: when the request is made; by default, at the user's last event.
    """

    allow: Ids | None
    exclude: Ids | None
    repeat: bool
    time: Time | None


class Options(Filters, total=False):
    """Options of one request.

    Attributes:
        attributes: what is known of the person who asks, such as `{"region": "north"}`.
    """

    attributes: Mapping[str, Any] | None


def check_options(given: Mapping[str, object], known: type, k: int) -> None:
    if isinstance(k, bool) or not isinstance(k, Integral) or k < 1:
        raise UsageError(f"k must be a whole number of 1 or more, not {k!r}.")
    if strange := given.keys() - known.__annotations__.keys():
        raise UsageError(
            f"Unknown option {min(strange)!r}. Options: {', '.join(known.__annotations__)}."
        )


def as_ids(values: Ids | None, role: str = "item") -> list[Id]:
    """Ids as a list. A lone name is a list of one, not of its letters."""
    if values is None:
        return []
    if isinstance(values, str) or not isinstance(values, Iterable):
        values = [values]
    return [as_id(value, role) for value in values]


def known_items(catalogue: Catalogue, values: Ids | None) -> Indices:
    indices = catalogue.items.indices(as_ids(values))
    known: Indices = indices[indices >= 0]
    return known


def allowed_items(catalogue: Catalogue, filters: Filters) -> Mask:
    """All the filters as one mask."""
    allowed = catalogue.eligible
    if filters.get("allow") is not None:
        listed = np.zeros_like(allowed)
        listed[known_items(catalogue, filters["allow"])] = True
        allowed = allowed & listed
    if filters.get("exclude") is not None:
        allowed = allowed.copy()
        allowed[known_items(catalogue, filters["exclude"])] = False
    return allowed


def as_time(value: Time | None, schema: Schema) -> float | None:
    """A caller's time on the graph's clock."""
    if value is None:
        return None
    parsed = parse_times(pd.Series([value]))
    if schema.clock is not None and (parsed.dtype.kind == "M") != (schema.clock == "date"):
        kind = "dates" if schema.clock == "date" else "plain numbers, such as years"
        raise UsageError(f"This log's times are {kind}, and {value!r} is not.")
    time = float(as_numbers(parsed)[0])
    if not np.isfinite(time):
        raise UsageError(f"{value!r} is not a time.")
    return time
