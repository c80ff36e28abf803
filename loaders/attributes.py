"""Tables that describe users or items."""

from contextlib import suppress
from dataclasses import replace
from typing import Literal

import pandas as pd

from graphrec.errors import DataError, UsageError
from graphrec.loaders import roles
from graphrec.loaders.cells import Cells, as_text, distinct, matches
from graphrec.loaders.numerals import NotANumberError, parse_numbers
from graphrec.loaders.table import Source, Table, read_table


def read_attributes(
    source: Source,
    kind: Literal["user", "item"],
    *,
    column: str | None = None,
    encoding: str | None = None,
) -> pd.DataFrame:
    """Read a table of users or items: one row each, with the ids in a `user` or `item` column.

    Ids are read as in a log. Another column becomes numbers if all its cells are numbers, and
    otherwise stays text; a DataFrame's and a Parquet file's columns keep their types.

    Args:
        source: a DataFrame, or the path of a table in any format that `read_log` takes.
        kind: what the rows describe.
        column: the header of the ids, if it is not a usual one.
        encoding: the encoding of a text file, if it is not UTF-8.
    """
    if kind not in ("user", "item"):
        raise UsageError(f'kind must be "user" or "item", not {kind!r}.')
    ids = roles.USER if kind == "user" else roles.ITEM
    # In a table of things, "id" is the thing's id, and "name" or "title" only describes it.
    split = ids.usual.index("name") if kind == "item" else len(ids.usual)
    ids = replace(
        ids,
        usual=(*ids.usual[:split], "id", *ids.usual[split:]),
        remedy=f"column= (--{kind}s-id)",
    )
    table = read_table(source, [ids.called(column)], encoding=encoding)
    table, found = table.identified(kind)
    others = {
        str(header).strip(): at
        for at, header in enumerate(table.frame.columns)
        if at != table.positions[kind] and str(header).strip()
    }
    if len(others) < sum(bool(str(header).strip()) for header in table.frame.columns) - 1:
        raise DataError(f"{table.source} has two columns with the same header. Rename one.")
    if kind in others:
        raise DataError(f"{table.source} has a column {kind!r} besides its ids. Rename it.")
    if not len(table) and not table.typed:
        raise DataError(f"{table.source} has a header but no {kind}s.")
    table = replace(table, positions={**others, **table.positions})
    frame = pd.DataFrame({kind: found[kind].categories})
    for header in others:
        frame[header] = _one_each(table, kind, found[kind], header)
    return frame


def attribute_values(table: Table, role: str) -> Cells:
    """A column as numbers if all its cells are numbers, else as text, indexed by position."""
    with table.reading(role) as column:
        cells = column.reset_index(drop=True)
        if table.typed:
            return cells
        # Postcodes and ISBNs are codes, though they are written in digits.
        if not matches(as_text(distinct(cells)[1]), r"0[0-9]+").any():
            with suppress(NotANumberError):
                return parse_numbers(cells, separator=table.separator)
    text = cells.str.strip().str.replace("\xa0", " ").str.normalize("NFC")
    return text.mask(text.isin(["", "NULL", "#N/A", "N/A", "\\N"]))


def _one_each(table: Table, kind: str, ids: pd.Categorical, header: str) -> Cells:
    cells = attribute_values(table, header)
    if len(ids) == len(ids.categories):
        return cells
    known = pd.DataFrame({"id": ids.codes, "value": cells}).dropna().drop_duplicates()
    if (again := known["id"].duplicated()).any():
        position = int(known.index[again][0])
        earlier = known["value"][known["id"] == ids.codes[position]].iloc[0]
        raise table.error(
            position,
            f"{kind} {ids[position]} has {header} '{cells[position]}' here and '{earlier}' "
            f"above. Give each {kind} one row.",
        )
    return known.set_index("id")["value"].reindex(range(len(ids.categories)))
