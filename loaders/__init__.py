"""Files and DataFrames as logs and tables of attributes."""

from graphrec.loaders.attributes import read_attributes
from graphrec.loaders.columns import Column
from graphrec.loaders.logs import as_log, read_log
from graphrec.loaders.table import Table, read_table
from graphrec.loaders.times import parse_times

__all__ = ["Column", "Table", "as_log", "parse_times", "read_attributes", "read_log", "read_table"]
