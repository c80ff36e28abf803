"""The one reader of tables, which every loader uses."""

from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from os import PathLike
from typing import Self, TypeAlias

import numpy as np
import pandas as pd

from graphrec.errors import DataError, UsageError
from graphrec.loaders import files
from graphrec.loaders.cells import CellError, Cells, Mask
from graphrec.loaders.columns import Column, choose_header, locate
from graphrec.loaders.files import Dialect
from graphrec.loaders.identifiers import parse_ids
from graphrec.loaders.spreadsheets import SPREADSHEETS, read_spreadsheet
from graphrec.progress import step

Source: TypeAlias = str | PathLike[str] | pd.DataFrame


@dataclass(frozen=True, eq=False)
class Table:
    """The rows under a header. `table[role]` is a column, and `role in table` asks for one.

    Attributes:
        frame: every column under its own header, indexed by line or row number.
        source: the file's name, for messages.
        positions: where in `frame` each role's column is.
        typed: whether the source has types (a DataFrame, Parquet). If not, every cell is text.
        separator: what separates the cells of a text file.
        left_out: how many rows `without` has removed, by reason.
        first_left_out: the line or row where each reason first applied.
    """

    frame: pd.DataFrame
    source: str
    positions: dict[str, int]
    typed: bool = False
    separator: str | None = None
    left_out: dict[str, int] = field(default_factory=dict)
    first_left_out: dict[str, Hashable] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.frame)

    def __contains__(self, role: str) -> bool:
        return role in self.positions

    def __getitem__(self, role: str) -> Cells:
        return self.frame.iloc[:, self.positions[role]]

    def header(self, role: str) -> str:
        """A column's header as the table spells it."""
        return str(self.frame.columns[self.positions[role]]).strip()

    def without(self, rows: Mask, reason: str) -> Self:
        """The table with some rows left out, and counted."""
        if not rows.any():
            return self
        count = self.left_out.get(reason, 0) + int(rows.sum())
        return replace(
            self,
            frame=self.frame[~rows],
            left_out={**self.left_out, reason: count},
            first_left_out={reason: self.frame.index[int(rows.argmax())], **self.first_left_out},
        )

    def identified(self, *roles: str) -> tuple[Self, dict[str, pd.Categorical]]:
        """The rows that have an id in each of these columns, and those ids."""
        ids = {}
        for role in roles:
            with self.reading(role) as cells:
                ids[role] = parse_ids(cells, typed=self.typed)
            if (missing := ids[role].codes < 0).any():
                # Read afresh, since a footer such as "Total" must not make a column text.
                return self.without(missing, f"no {role}").identified(*roles)
        return self, ids

    def error(self, position: int, cause: str) -> DataError:
        """An error that names the file and line of the row at a position."""
        if self.separator:
            return DataError(f"{self.source}, line {files.line_of(self.frame, position)}: {cause}")
        return DataError(f"{self.source}, row {self.frame.index[position]}: {cause}")

    @contextmanager
    def reading(self, role: str) -> Iterator[Cells]:
        """A column, in a block whose `CellError`s get their file, line and header."""
        try:
            yield self[role]
        except CellError as error:
            cause = f"in column {self.header(role)!r}, {error}"
            raise self.error(error.position, cause) from None
        except UnicodeError as error:
            raise DataError(
                f"{self.source}: column {self.header(role)!r} is not valid text ({error})."
            ) from error


def read_table(
    source: Source,
    columns: Sequence[Column],
    *,
    encoding: str | None = None,
    dialect: Dialect | None = None,
) -> Table:
    """Read a DataFrame or a local file: delimited text, compressed or not, Parquet or Excel.

    The header is the first of the top twenty lines that has the required `columns`, and that
    line also gives the separator. Empty rows and repeats of the header are left out.
    """
    if isinstance(source, pd.DataFrame):
        return _typed_table(source, "table", columns)
    if not isinstance(source, str | PathLike):
        raise UsageError(f"Expected a file's path or a DataFrame, not {type(source).__name__}.")
    path = files.local_path(source)
    with step(f"Reading {path.name}"):
        if path.suffix.lower() in files.PARQUET:
            return _typed_table(files.read_parquet(path), path.name, columns)
        if path.suffix.lower() in SPREADSHEETS:
            frame, separator = read_spreadsheet(path, columns), None
        else:
            frame, separator = files.read_delimited(path, columns, encoding, dialect or Dialect())
        positions = _positions(list(frame.columns), columns, path.name)
        table = Table(frame, path.name, positions, separator=separator)
        table = table.without(_rows_of(table.frame, [""] * frame.shape[1]), "empty")
        return table.without(_rows_of(table.frame, list(frame.columns)), "a repeat of the header")


def _typed_table(frame: pd.DataFrame, source: str, columns: Sequence[Column]) -> Table:
    if levels := [name for name in frame.index.names if name and name not in frame.columns]:
        frame = frame.reset_index(levels)
    header = list(frame.columns)
    choose_header([header], columns, source)
    return Table(frame, source, _positions(header, columns, source), typed=True)


def _positions(
    header: Sequence[Hashable], columns: Sequence[Column], source: str
) -> dict[str, int]:
    positions = locate(header, columns)
    for at in positions.values():
        if header.count(header[at]) > 1:
            raise DataError(f"{source} has two columns headed {header[at]!r}. Rename one.")
    return positions


def _rows_of(frame: pd.DataFrame, texts: Sequence[str]) -> Mask:
    """Which rows hold just these texts."""
    rows = np.ones(len(frame), dtype=bool)
    for at, text in enumerate(texts):
        cells = frame.iloc[:, at] if at == 0 else frame.iloc[:, at][rows]
        rows[rows] = cells.str.strip().str.lstrip("\ufeff") == text.strip()
    return rows
