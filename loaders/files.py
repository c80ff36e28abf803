"""Delimited text and Parquet as grids of cells."""

import csv
import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import IO

import pandas as pd
from pandas.io.common import get_handle  # type: ignore[import-not-found]

from graphrec.errors import DataError, GraphrecError, UsageError
from graphrec.loaders.columns import HEADER_LINES, Column, choose_header

SEPARATORS = ",\t;| "
PARQUET = (".parquet", ".pq")

_DAMAGE = (OSError, EOFError, ValueError)
_ARCHIVE_DAMAGE = (zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError, ImportError)


@dataclass(frozen=True)
class Dialect:
    """How a particular text format departs from ordinary CSV.

    Attributes:
        header: the columns of a tab-separated format whose header line is optional.
        quoted: if not, quotation marks between tabs are text, unless the file begins with one.
        escape: the character that makes the next one plain text.
    """

    header: Sequence[str] = ()
    quoted: bool = True
    escape: str | None = None


def local_path(source: str | PathLike[str]) -> Path:
    """An absolute path, which no library can take for a URL."""
    path = Path(source).expanduser()
    if not path.exists():
        hint = " Only local files are read: download it first." if "://" in str(source) else ""
        raise DataError(f"{source}: there is no such file.{hint}")
    return path.absolute()


@contextmanager
def open_text(path: Path, encoding: str | None) -> Iterator[IO[str]]:
    """A text file, decompressed as its suffix says, whose faults become `DataError`s."""
    try:
        with get_handle(path, "r", encoding=encoding or "utf-8-sig", compression="infer") as file:
            yield file.handle
    except GraphrecError:
        raise
    except UnicodeError as error:
        raise _not_text(path, encoding) from error
    except LookupError as error:
        raise UsageError(f"{error}. Check encoding= (--encoding).") from error
    except (*_DAMAGE, *_ARCHIVE_DAMAGE) as error:
        raise DataError(f"{path.name} cannot be read: {error}") from error


def read_delimited(
    path: Path, columns: Sequence[Column], encoding: str | None, dialect: Dialect
) -> tuple[pd.DataFrame, str]:
    """The cells under the header as text, indexed by line, and the separator."""
    with open_text(path, encoding) as file:
        top = [line.lstrip("\ufeff") for line in islice(file, HEADER_LINES)]
    # Most likely UTF-16 without its byte order mark, which is also valid UTF-8.
    if any(line.count("\0") > len(line) / 3 for line in top):
        raise _not_text(path, encoding)
    places = [(line, separator) for line in range(len(top)) for separator in SEPARATORS]
    # Any title splits at its spaces, so they separate cells only where nothing else does.
    places.sort(key=lambda place: place[1] == " ")
    candidates = [_first_row(top[line:], separator) for line, separator in places]
    try:
        chosen = choose_header(candidates, columns, path.name)
        (skipped, separator), header, has_header = places[chosen], candidates[chosen], True
    except DataError:
        if not dialect.header or not top:
            raise
        skipped, separator, header, has_header = 0, "\t", list(dialect.header), False
    quoted = dialect.quoted or separator != "\t" or top[skipped].startswith('"')

    with open_text(path, encoding) as file:
        for _ in range(skipped):
            file.readline()
        try:
            grid = pd.read_csv(
                file,
                sep=separator,
                # One spare column takes the separator with which some programs end each row.
                names=range(len(header) + 1),
                dtype="str",
                na_filter=False,
                skip_blank_lines=False,
                skipinitialspace=True,
                quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
                escapechar=dialect.escape,
            )
        except pd.errors.ParserError as error:
            raise _broken_row(path, str(error), skipped) from error
    if not isinstance(grid.index, pd.RangeIndex):
        raise _long_row(path, skipped + 1)
    grid.index += skipped + 1
    overflow = grid.iloc[:, -1].str.strip() != ""
    if overflow.any():
        raise _long_row(path, line_of(grid, int(overflow.argmax())))
    if separator == "\t":
        _refuse_swallowed_rows(path, grid)
    return grid.iloc[int(has_header) :, :-1].set_axis(header, axis="columns"), separator


def _first_row(lines: list[str], separator: str) -> list[str]:
    try:
        return next(csv.reader(lines, delimiter=separator, skipinitialspace=True))
    except csv.Error:  # A cell too long to be a header.
        return []


def _refuse_swallowed_rows(path: Path, grid: pd.DataFrame) -> None:
    """Many programs write tab-separated text unquoted, where two stray quotes enclose rows."""
    for _, cells in grid.items():
        swallowed = cells.str.contains("\n", regex=False)
        if swallowed.any() and (swallowed := cells.str.contains("\n.*\t")).any():
            raise _open_quote(path, line_of(grid, int(swallowed.argmax())))


def line_of(grid: pd.DataFrame, position: int) -> int:
    """The line on which a row starts, counting the line breaks inside the cells above it."""
    above = grid.iloc[:position]
    return int(grid.index[position] + sum(c.str.count("\n").sum() for _, c in above.items()))


def read_parquet(path: Path) -> pd.DataFrame:
    """A Parquet file or folder, in which integers beside empty cells stay integers."""
    from pyarrow import ArrowException

    try:
        return pd.read_parquet(path, dtype_backend="numpy_nullable")
    except (ArrowException, *_DAMAGE) as error:
        raise DataError(f"{path.name} cannot be read as Parquet: {error}") from error


def _not_text(path: Path, encoding: str | None) -> DataError:
    return DataError(
        f"{path.name} is not {encoding or 'UTF-8'} text. Name its encoding with encoding= "
        "(--encoding), such as cp1252 for Excel's CSV or utf-16 for its Unicode text."
    )


def _long_row(path: Path, line: int) -> DataError:
    return DataError(
        f"{path.name}, line {line}: the row has more cells than the header. "
        "Put a cell that holds the separator in quotation marks."
    )


def _open_quote(path: Path, line: int) -> DataError:
    return DataError(
        f"{path.name}, line {line}: a quotation mark is not closed. "
        "Remove it, or double it and put the cell in quotation marks."
    )


def _broken_row(path: Path, message: str, skipped: int) -> DataError:
    if long_row := re.search(r"fields in line (\d+)", message):
        return _long_row(path, skipped + int(long_row[1]))
    if open_quote := re.search(r"inside string starting at row (\d+)", message):
        return _open_quote(path, skipped + int(open_quote[1]) + 1)
    return DataError(f"{path.name} cannot be read: {message}")
