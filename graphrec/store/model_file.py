"""The model file: one SQLite database that holds a graph, a bundle and a journal of changes."""

import json
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from uuid import uuid4

from graphrec.errors import StoreError, StoreUnavailableError
from graphrec.graph.changes import Change, NewEvent, Record, Retract
from graphrec.parts import Parts, pack, unpack
from graphrec.store.base import FORMAT, check_format

_APPLICATION = int.from_bytes(b"GREC")
_PIECE = 2**26  # SQLite refuses a value of over a gigabyte.
_TABLES = (
    "CREATE TABLE piece (name TEXT, number INTEGER, stamp TEXT, data BLOB,"
    " PRIMARY KEY (name, number))",
    "CREATE TABLE journal (number INTEGER PRIMARY KEY, change BLOB, checksum INTEGER)",
    f"PRAGMA application_id = {_APPLICATION}",
    f"PRAGMA user_version = {FORMAT}",
)
_DAMAGE = {sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR}


class ModelFile:
    """A connection to a model file. All else is done inside `reading` or `writing`."""

    def __init__(self, path: Path, *, create: bool = False) -> None:
        self.path = path
        if not create and not path.is_file():
            raise StoreError(f"There is no model file {path}. Make one with `graphrec fit`.")
        with self._explained():
            self._db = sqlite3.connect(
                path, timeout=30, isolation_level=None, check_same_thread=False
            )
            # The default rollback journal, unlike WAL, leaves the model one file.
            self._db.execute("PRAGMA synchronous = EXTRA")
            self._db.execute("PRAGMA secure_delete = ON")
            self._db.execute("PRAGMA trusted_schema = OFF")
            if create:
                self._db.executescript(";".join(("BEGIN", *_TABLES, "COMMIT")))
            if self._number("PRAGMA application_id") != _APPLICATION:
                raise self._damaged("it has no graphrec header")
            check_format(self._number("PRAGMA user_version"), path)

    def close(self) -> None:
        self._db.close()

    @contextmanager
    def reading(self) -> Iterator[None]:
        with self._explained(), self._db:
            self._db.execute("BEGIN")
            yield

    @contextmanager
    def writing(self) -> Iterator[None]:
        with self._explained(), self._db:
            self._db.execute("BEGIN IMMEDIATE")
            yield

    def version(self) -> int:
        """A number that changes whenever another connection has written."""
        with self._explained():
            return self._number("PRAGMA data_version")

    def stamp(self, name: str) -> str:
        """A text that changes whenever the named parts are replaced."""
        row = self._db.execute("SELECT stamp FROM piece WHERE name = ?", [name]).fetchone()
        if row is None:
            raise self._damaged(f"its {name} is missing")
        return str(row[0])

    def read(self, name: str) -> Parts:
        pieces = self._db.execute("SELECT data FROM piece WHERE name = ? ORDER BY number", [name])
        return unpack(b"".join(data for (data,) in pieces))

    def write(self, name: str, parts: Parts) -> str:
        data, stamp = memoryview(pack(parts)), uuid4().hex
        self._db.execute("DELETE FROM piece WHERE name = ?", [name])
        self._db.executemany(
            "INSERT INTO piece VALUES (?, ?, ?, ?)",
            ((name, at, stamp, data[at : at + _PIECE]) for at in range(0, len(data), _PIECE)),
        )
        return stamp

    def changes_after(self, number: int) -> Iterator[tuple[int, Change]]:
        query = "SELECT number, change, checksum FROM journal WHERE number > ? ORDER BY number"
        for later, text, checksum in self._db.execute(query, [number]):
            if zlib.crc32(text) != checksum:
                raise self._damaged("a recorded event fails its checksum")
            fields = json.loads(text)
            if "events" in fields:
                yield later, Record([NewEvent(*event) for event in fields["events"]])
            else:
                yield later, Retract(**fields)

    def append(self, change: Record | Retract) -> int:
        text = json.dumps(asdict(change)).encode()
        insert = "INSERT INTO journal (change, checksum) VALUES (?, ?)"
        return self._db.execute(insert, [text, zlib.crc32(text)]).lastrowid or 0

    def clear_journal(self) -> None:
        self._db.execute("DELETE FROM journal")

    def _number(self, query: str) -> int:
        return int(self._db.execute(query).fetchone()[0])

    def _damaged(self, cause: object) -> StoreError:
        return StoreError(
            f"{self.path} is not a graphrec model, or is damaged or cut off ({cause}). "
            "Restore a copy, or fit again with --replace (replace=True)."
        )

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            if getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF in _DAMAGE:
                raise self._damaged(error) from error
            raise StoreUnavailableError(
                f"Cannot use {self.path}: {error}. Nothing was stored. Check that the file and "
                "its folder exist and may be written, and that the disk has room."
            ) from error
