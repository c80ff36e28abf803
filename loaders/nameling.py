"""The files of the Nameling challenge (ECML PKDD Discovery Challenge 2013)."""

from os import PathLike

import numpy as np
import pandas as pd

from graphrec.errors import DataError
from graphrec.loaders import roles
from graphrec.loaders.cells import as_text, distinct
from graphrec.loaders.columns import Column
from graphrec.loaders.events import log_of
from graphrec.loaders.files import Dialect, local_path, open_text
from graphrec.loaders.given_names import name_keys
from graphrec.loaders.table import Source, read_table
from graphrec.log import Log

# The log holds whatever people typed into a search box, stray quotation marks included.
_LOG = Dialect(header=("userId", "activity", "name", "timestamp"), quoted=False)
_HELD_OUT = Dialect(header=("userId", "name_1", "name_2"), quoted=False)
_CATEGORY_SEARCH = "LINK_CATEGORY_SEARCH"


def read_nameling(
    log: Source, known_names: str | PathLike[str] | None = None, *, encoding: str | None = None
) -> Log:
    """Read Nameling's activity log, with or without its header, and clean it as the paper does.

    Args:
        log: the tab-separated log of user, activity, name and time. Category searches are left out.
        known_names: a file with one name a line. Events with any other name are left out.
        encoding: the encoding of both files, if it is not UTF-8.
    """
    columns = [roles.USER, roles.ITEM, roles.TIME, roles.ACTIVITY]
    table = read_table(log, columns, encoding=encoding, dialect=_LOG)
    if "activity" in table:
        categories = table["activity"].str.strip().str.upper() == _CATEGORY_SEARCH
        table = table.without(categories.to_numpy(), _CATEGORY_SEARCH)
    if known_names is not None:
        known = _read_known_names(known_names, encoding)
        codes, spellings = distinct(table["item"])
        unknown = ~name_keys(spellings).isin(name_keys(known))
        table = table.without(np.append(unknown, False)[codes], "not a known name")
    return log_of(table, names=True)


def read_nameling_held_out(path: Source, *, encoding: str | None = None) -> pd.DataFrame:
    """Read each test user's two hidden names, as rows of `user` and `item`."""
    hidden = [Column(role, (role,), required=True) for role in _HELD_OUT.header[1:]]
    table = read_table(path, [roles.USER, *hidden], encoding=encoding, dialect=_HELD_OUT)
    table, ids = table.identified("user")
    names = np.column_stack([table[column.role].fillna("") for column in hidden]).ravel()
    users = ids["user"].categories.take(ids["user"].codes.repeat(len(hidden)))
    pairs = pd.DataFrame({"user": users, "item": as_text(pd.Index(names))})
    pairs = pairs[pairs["item"] != ""].reset_index(drop=True)
    if pairs.empty:
        raise DataError(f"{table.source} has no names. Expected a user and two names on each line.")
    return pairs


def _read_known_names(source: str | PathLike[str], encoding: str | None) -> "pd.Index[str]":
    path = local_path(source)
    with open_text(path, encoding) as file:
        names = [name for line in file if (name := line.lstrip("\ufeff").strip())]
    if not names:
        raise DataError(f"{path.name} is empty. Expected one known name on each line.")
    return pd.Index(names)
