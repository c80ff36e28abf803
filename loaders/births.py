"""Official counts of births by name, sex and year."""

import re
import zipfile
import zlib
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from graphrec.errors import DataError, UsageError
from graphrec.loaders import files
from graphrec.loaders.cells import CellError, Mask, as_text, distinct, matches, refuse
from graphrec.loaders.columns import Column
from graphrec.loaders.given_names import GIVEN_NAME_HEADERS
from graphrec.loaders.numerals import parse_numbers
from graphrec.loaders.table import Source, Table, read_table

_NAME = Column("name", (*GIVEN_NAME_HEADERS, "name"), required=True)
_SEX = Column("sex", ("sex", "gender", "geschlecht", "sexe"), required=True)
_COUNT = Column("count", ("count", "births", "number", "n", "anzahl", "frequency"), required=True)
_YEAR = Column("year", ("year", "birth year", "year of birth", "jahr", "geburtsjahr"), True)
_STATE = Column("state", ("state", "region", "province", "district", "bundesland", "bezirk"))
_POSITION = Column("position", ("position",))

# 1 and 2 are the codes of ISO 5218.
_GIRL = "f|w|g|2|female|girls?|weiblich|mädchen"
_BOY = "m|b|1|male|boys?|männlich|jungen?"
_NEITHER = "d|x|u|divers|unknown"
_MOST_BIRTHS = 10**9
_SSA_NATIONAL = re.compile(r"yob(\d{4})\.txt", re.IGNORECASE)
_SSA_STATE = re.compile(r"[A-Z]{2}\.TXT")


def read_births(
    source: Source, *, year: int | None = None, encoding: str | None = None
) -> pd.DataFrame:
    """Read birth counts as `name`, `sex` ("f" or "m"), `count`, `year` and, if given, `state`.

    Where a `position` column tells first names from middle names, only first names count.

    Args:
        source: the US Social Security Administration's `names.zip` or `namesbystate.zip`, packed
            or not, or any table of name, sex, count and year that `read_table` reads.
        year: the year of a table that has no column for it.
        encoding: the encoding of a text file, if it is not UTF-8.
    """
    if not isinstance(source, pd.DataFrame):
        published = _read_ssa(files.local_path(source))
        source = source if published is None else published
    dated = Column("year", _YEAR.usual) if year is not None else _YEAR
    table = read_table(source, [_NAME, _SEX, _COUNT, dated, _STATE, _POSITION], encoding=encoding)
    if year is not None and "year" in table:
        raise UsageError(f"{table.source} has its own years. Leave out year=.")
    table = table.without(_are(table, "name", "") | _is_total(table), "no name")
    table = table.without(_are(table, "sex", _NEITHER), "neither girls nor boys")
    if "position" in table:
        table = _first_names(table)
    if not len(table):
        raise DataError(f"{table.source} has a header, but no births.")
    births = {
        "name": _text(table, "name"),
        "sex": _sexes(table),
        "count": _whole_numbers(table, "count", 0, _MOST_BIRTHS),
        "year": _whole_numbers(table, "year", 1000, 2999) if year is None else year,
    }
    if "state" in table:
        births["state"] = _text(table, "state").where(~_are(table, "state", ""))
    return pd.DataFrame(births)


def _read_ssa(path: Path) -> pd.DataFrame | None:
    """The SSA's files, which have no header, as one table; `None` for anything else."""
    try:
        with ExitStack() as stack:
            members: list[Path | zipfile.Path] = list(path.iterdir()) if path.is_dir() else [path]
            if path.suffix.lower() == ".zip":
                archive = stack.enter_context(zipfile.ZipFile(path))
                members = [zipfile.Path(archive, member) for member in archive.namelist()]
            tables = [
                _read_ssa_member(member)
                for member in sorted(members, key=lambda member: member.name)
                if _SSA_NATIONAL.fullmatch(member.name) or _SSA_STATE.fullmatch(member.name)
            ]
    except (OSError, ValueError, zipfile.BadZipFile, zlib.error) as error:
        raise DataError(f"{path.name} cannot be read as the SSA's counts: {error}") from error
    if len({"state" in table for table in tables}) > 1:
        raise DataError(
            f"{path.name} holds the SSA's national and state files, which count the same births. "
            "Give one kind."
        )
    return pd.concat(tables, ignore_index=True) if tables else None


def _read_ssa_member(member: Path | zipfile.Path) -> pd.DataFrame:
    with member.open("rb") as file:
        grid = pd.read_csv(file, header=None, na_filter=False)
    if national := _SSA_NATIONAL.fullmatch(member.name):
        return grid.set_axis(["name", "sex", "count"], axis=1).assign(year=int(national[1]))
    return grid.set_axis(["state", "sex", "year", "name", "count"], axis=1)


def _text(table: Table, role: str) -> "pd.Index[str]":
    codes, values = distinct(table[role])
    return as_text(values).append(pd.Index([""])).take(codes)


def _are(table: Table, role: str, pattern: str) -> Mask:
    """Which rows' cells match a pattern, in any letter case."""
    codes, values = distinct(table[role])
    return matches(as_text(values).append(pd.Index([""])).str.lower(), pattern)[codes]


def _is_total(table: Table) -> Mask:
    """A footer has a word in the name's column, but neither a sex nor a year."""
    return _are(table, "sex", "") & (_are(table, "year", "") if "year" in table else True)


def _first_names(table: Table) -> Table:
    # Elsewhere "position" is a rank, and then the names at 1 in a year and sex have one count.
    first, others = _are(table, "position", r"1(\.0)?"), ~_are(table, "position", r"(1(\.0)?)?")
    groups = [_text(table, role)[first] for role in ("year", "sex", "state") if role in table]
    counts = _whole_numbers(table.without(~first, "not at 1"), "count", 0, _MOST_BIRTHS)
    leaders = pd.MultiIndex.from_arrays([counts, *groups]).unique()
    is_rank = not leaders.droplevel(0).duplicated().any()
    return table if is_rank else table.without(others, "a middle name")


def _sexes(table: Table) -> "pd.Categorical[str]":
    with table.reading("sex") as cells:
        codes, values = distinct(cells.astype("str").fillna(""))
        text = as_text(values).str.lower()
        girl, boy = matches(text, _GIRL), matches(text, _BOY)
        refuse(~(girl | boy), codes, values, "is not a sex. Write f or m.")
    return pd.Categorical.from_codes(boy.astype(np.int8)[codes], pd.Index(["f", "m"]))


def _whole_numbers(table: Table, role: str, least: int, most: int) -> NDArray[np.int64]:
    with table.reading(role) as cells:
        if cells.dtype == "str" and _are(table, role, r"\d+").any():
            # Beside plain whole numbers, the mark in 1,234 or 1.234 can only group thousands.
            grouped = _are(table, role, r"[1-9]\d{0,2}([,.]\d{3})+")
            cells = cells.mask(grouped, cells[grouped].str.replace("[,.]", "", regex=True))
        numbers = parse_numbers(cells, separator=table.separator).to_numpy()
        wrong = ~((numbers >= least) & (numbers <= most) & (numbers == np.floor(numbers)))
        if wrong.any():
            at = int(wrong.argmax())
            cause = f"'{cells.iloc[at]}' is not a whole number from {least} to {most}."
            raise CellError(cause, at)
    return numbers.astype(np.int64)
