"""Excel and OpenDocument workbooks as grids of text."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from graphrec.errors import DataError
from graphrec.loaders.columns import HEADER_LINES, Column, choose_header

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

SPREADSHEETS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
# How many digits of a number a spreadsheet keeps.
SPREADSHEET_DIGITS = 15


def read_spreadsheet(path: Path, columns: Sequence[Column]) -> pd.DataFrame:
    """The first sheet that has the header, as text, indexed by row."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with CalamineWorkbook.from_path(path) as book:
            merges = path.suffix.lower() != ".ods"  # Calamine cannot read them from that format.
            sheets = [
                _rows(book.get_sheet_by_name(name, load_merged_cells=merges), merges)
                for name in book.sheet_names
            ]
    except (CalamineError, OSError) as error:
        raise DataError(f"{path.name} cannot be read as a spreadsheet: {error}") from error
    places = [(rows, at) for rows in sheets for at in range(min(len(rows), HEADER_LINES))]
    candidates = [[_cell_text(cell) for cell in rows[at]] for rows, at in places]
    chosen = choose_header(candidates, columns, path.name)
    rows, at = places[chosen]
    return pd.DataFrame(
        [[_cell_text(cell) for cell in row] for row in rows[at + 1 :]],
        index=pd.RangeIndex(at + 2, len(rows) + 1),
        columns=candidates[chosen],
        dtype="str",
    )


def _rows(sheet: "CalamineSheet", merges: bool) -> list[list[Any]]:
    """A sheet's cells. One that is merged down several rows counts in each of them."""
    rows = sheet.to_python(skip_empty_area=False)
    for (top, left), (bottom, _) in sheet.merged_cell_ranges if merges else ():
        for row in rows[top + 1 : bottom + 1]:
            row[left : left + 1] = rows[top][left : left + 1]
    return rows


def _cell_text(cell: object) -> str:
    if not isinstance(cell, float) or not cell.is_integer():
        return str(cell)
    # An exponent marks a number whose last digits are lost, so that it is refused as an id.
    return str(int(cell)) if abs(cell) < 10**SPREADSHEET_DIGITS else f"{cell:.16e}"
