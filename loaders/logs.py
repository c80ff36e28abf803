"""Any table of users and items as a `Log`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
import pandas as pd

from graphrec.errors import DataError, UsageError
from graphrec.loaders import roles
from graphrec.loaders.activities import activity_for, parse_activities
from graphrec.loaders.attributes import attributes_of
from graphrec.loaders.cells import Cells, as_text, matches
from graphrec.loaders.columns import Column
from graphrec.loaders.given_names import are_given_names, merge_spellings
from graphrec.loaders.identifiers import parse_ids
from graphrec.loaders.numerals import parse_numbers
from graphrec.loaders.table import Source, Table, read_table
from graphrec.loaders.times import parse_times
from graphrec.log import Log, Report

if TYPE_CHECKING:
    from scipy.sparse import sparray, spmatrix

LogSource: TypeAlias = "Source | sparray[Any, Any] | spmatrix[Any]"

_OWN_HEADERS = {"user", "item", "time", "activity", "rating", "id"}
_TIME_OF_DAY = r"\d\d?:\d\d(:\d\d([.,]\d+)?)? ?([AaPp][Mm])?"


def as_log(source: "Log | LogSource") -> Log:
    """A `Log` as it is, and anything else as `read_log` reads it."""
    return source if isinstance(source, Log) else read_log(source)


def read_log(
    source: LogSource,
    *,
    user: str | None = None,
    item: str | None = None,
    time: str | None = None,
    activity: str | None = None,
    rating: str | None = None,
    target: str | None = None,
    favourite: str | None = None,
    names: bool | None = None,
    user_attributes: Sequence[str] = (),
    dayfirst: bool | None = None,
    encoding: str | None = None,
) -> Log:
    """Read a table of events. Print the result to see what was read and what was left out.

    Args:
        source: a DataFrame, a SciPy sparse matrix of users by items, or the path of a CSV, TSV,
            Parquet or Excel file. Text files may be compressed.
        user, item, time, activity, rating: the headers of these columns, where they are not
            usual ones. "" ignores an optional column.
        target: the activity to predict; by default ENTER_SEARCH if the log has it, else all.
        favourite: the activity that marks a favourite; by default ADD_FAVORITE.
        names: whether items are given names, which are one name in any letter case, or opaque
            ids. By default the header and the values decide.
        user_attributes: columns that describe the user, to be moved to `Log.users`.
        dayfirst: whether 03/04/2020 is in April. Needed only if no date in the log settles it.
        encoding: the encoding of a text file, if it is not UTF-8.

    >>> len(read_log(pd.DataFrame({"User ID": [1, 1, 2], "Name": ["Ann", "Bo", "ANN"]})))
    3
    """
    if not isinstance(source, pd.DataFrame) and hasattr(source, "tocoo"):
        source = _matrix_entries(source)
    if isinstance(user_attributes, str):
        user_attributes = [user_attributes]
    lifted = [
        Column(f"attribute {header}", remedy="user_attributes= (--user-attribute)").called(header)
        for header in user_attributes
    ]
    # Elsewhere a column headed "id" could be anybody's, so only our own tables keep theirs.
    own = isinstance(source, pd.DataFrame) and set(source.columns) <= _OWN_HEADERS
    columns = [
        roles.USER.called(user),
        roles.ITEM.called(item),
        roles.TIME.called(time),
        roles.ACTIVITY.called(activity),
        roles.RATING.called(rating),
        replace(roles.EVENT_ID, usual=("id",)) if own else roles.EVENT_ID,
        roles.DATE,
        *lifted,
    ]
    table = read_table(source, columns, encoding=encoding)  # type: ignore[arg-type]
    return log_of(
        table,
        names=names,
        target=target,
        favourite=favourite,
        dayfirst=dayfirst,
        user_attributes=[column.role for column in lifted],
    )


def log_of(
    table: Table,
    *,
    names: bool | None,
    target: str | None = None,
    favourite: str | None = None,
    dayfirst: bool | None = None,
    user_attributes: Sequence[str] = (),
) -> Log:
    """The log in a table whose columns have the roles of `graphrec.loaders.roles`."""
    table, columns = _usable_rows(table, dayfirst)
    if not len(table):
        reasons = "".join(f" Left out {n:,} rows: {why}." for why, n in table.left_out.items())
        raise DataError(f"{table.source} has a header but no events.{reasons}")
    if names is None:
        names = are_given_names(columns["item"], table.header("item"))
    if names:
        columns["item"] = merge_spellings(columns["item"])
    if "activity" in table:
        with table.reading("activity") as cells:
            activities = parse_activities(cells)
        if len(activities.categories):
            columns["activity"] = activities
    if "rating" in table:
        with table.reading("rating") as cells:
            ratings = parse_numbers(cells, separator=table.separator).astype("float64")
        if ratings.notna().any():
            columns["rating"] = ratings.to_numpy()
    order = [
        role for role in ("user", "item", "time", "activity", "rating", "id") if role in columns
    ]
    events = pd.DataFrame({role: columns[role] for role in order})
    notes = (
        "columns: " + ", ".join(f"{role} = {table.header(role)}" for role in order),
        "items are given names, one in any letter case; names=False (--no-names) keeps them apart"
        if names
        else "items are opaque ids; names=True (--names) reads them as given names",
    )
    return Log(
        events,
        names=names,
        target=activity_for("target", target, events),
        favourite=activity_for("favourite", favourite, events),
        users=attributes_of(table, "user", columns["user"], user_attributes)
        if user_attributes
        else None,
        report=Report(
            table.source, len(table) + sum(table.left_out.values()), table.left_out, notes
        ),
    )


def _usable_rows(table: Table, dayfirst: bool | None) -> tuple[Table, dict[str, Any]]:
    """The rows that are events, with their users, items, times and ids."""
    table, ids = table.identified("user", "item")
    columns: dict[str, Any] = dict(ids)
    if "time" in table:
        with table.reading("time"):
            times = parse_times(_dated(table), dayfirst)
        missing = times.isna().to_numpy()
        if not missing.all():
            if missing.mean() > 0.5:
                raise table.error(
                    int(missing.argmax()),
                    f"{table.header('time')!r} is empty here and in most rows. Fill it in, or "
                    "use the order of the rows with time='' (--time-column '').",
                )
            if missing.any():
                return _usable_rows(table.without(missing, "no time"), dayfirst)
            columns["time"] = times.array
    if "id" in table:
        with table.reading("id") as cells:
            event_ids = parse_ids(cells, typed=True)
        codes = event_ids.codes
        if (repeated := pd.Index(codes).duplicated() & (codes >= 0)).any():
            _refuse_shared_ids(table, codes, ids["user"])
            return _usable_rows(table.without(repeated, "a repeated event id"), dayfirst)
        if len(event_ids.categories):
            columns["id"] = as_text(event_ids.categories).array.take(codes, allow_fill=True)
    return table, columns


def _refuse_shared_ids(table: Table, codes: Any, users: pd.Categorical) -> None:
    """An id that different users share is not an event's, and dropping its rows would lose them."""
    owners = pd.DataFrame({"id": codes, "user": users.codes})[codes >= 0].drop_duplicates()
    if (shared := owners["id"].duplicated()).any():
        raise table.error(
            int(shared.idxmax()),
            f"this {table.header('id')!r} also belongs to another user's event. "
            "Give each event its own, or rename the column.",
        )


def _dated(table: Table) -> Cells:
    """The time column, joined to the date column if it holds only the time of day."""
    times = table["time"]
    if "date" in table and matches(as_text(pd.Index(times.head(100))), _TIME_OF_DAY).any():
        days = table["date"].astype("str").str.removesuffix(" 00:00:00")
        return days + " " + times.astype("str").fillna("")
    return times


def _matrix_entries(matrix: Any) -> pd.DataFrame:
    """A matrix's non-zero cells, row by row. Values that are not all ones become ratings."""
    if matrix.ndim != 2:
        raise UsageError("A sparse matrix must have two dimensions: users by items.")
    cells = matrix.tocsr(copy=True)
    cells.sum_duplicates()
    cells.eliminate_zeros()
    cells = cells.tocoo()
    entries = pd.DataFrame({"user": cells.row, "item": cells.col}, dtype=np.int64)
    return entries if (cells.data == 1).all() else entries.assign(rating=cells.data)
