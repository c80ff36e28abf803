"""Files and DataFrames as logs and tables of attributes."""

from graphrec.loaders.attributes import read_attributes
from graphrec.loaders.births import read_births
from graphrec.loaders.book_crossing import read_book_crossing
from graphrec.loaders.columns import Column
from graphrec.loaders.logs import as_log, read_log
from graphrec.loaders.nameling import read_nameling, read_nameling_held_out
from graphrec.loaders.table import Table, read_table
from graphrec.loaders.times import parse_times

__all__ = [
    "Column",
    "Table",
    "as_log",
    "parse_times",
    "read_attributes",
    "read_births",
    "read_book_crossing",
    "read_log",
    "read_nameling",
    "read_nameling_held_out",
    "read_table",
]
