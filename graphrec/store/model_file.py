"""The model file: one SQLite database that holds a graph, a bundle and a journal of changes."""

import json
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

from graphrec.errors import StoreError, StoreUnavailableError
from graphrec.graph.changes import Change, NewEvent, Record, Retract
from graphrec.parts import Parts, pack, unpack
from graphrec.store.base import FORMAT, check_format

_APPLICATION = int.from_bytes(b"GREC")
_PIECE = 2**26  # SQLite refuses a value of over a gigabyte.
_TABLES = (
    "CREATE TABLE piece (name TEXT, number INTEGER, stamp BLOB, checksum INTEGER, data BLOB,"
    " PRIMARY KEY (name, number))",
    "CREATE TABLE journal (number INTEGER PRIMARY KEY, change BLOB, checksum INTEGER)",
    # SQLite keeps no checksums, so without a count, damage could lose the latest changes unseen.
    "CREATE TABLE tally (changes INTEGER)",
    "INSERT INTO tally VALUES (0)",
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
        try:
            self._prepare(create)
        except StoreError:
            self.close()
            raise

    def _prepare(self, create: bool) -> None:
        with self._explained():
            # The default rollback journal, unlike WAL, leaves the model one file.
            self._db.execute("PRAGMA synchronous = EXTRA")
            self._db.execute("PRAGMA secure_delete = ON")
            self._db.execute("PRAGMA trusted_schema = OFF")
            if create:
                self._db.executescript(";".join(("BEGIN", *_TABLES, "COMMIT")))
            if self._number("PRAGMA application_id") != _APPLICATION:
                raise self._damaged("it has no graphrec header")
            check_format(self._number("PRAGMA user_version"), self.path)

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

    def stamp(self, name: str) -> bytes:
        """A value that changes whenever the named parts are replaced."""
        row = self._db.execute("SELECT stamp FROM piece WHERE name = ?", [name]).fetchone()
        if row is None or not isinstance(row[0], bytes):
            raise self._damaged(f"its {name} is missing")
        return row[0]

    def read(self, name: str) -> Parts:
        query = "SELECT number, data, checksum FROM piece WHERE name = ? ORDER BY number"
        pieces = self._db.execute(query, [name])
        return unpack(b"".join(self._checked(name, *piece) for piece in pieces))

    def write(self, name: str, parts: Parts) -> bytes:
        data, stamp = memoryview(pack(parts)), uuid4().bytes
        self._db.execute("DELETE FROM piece WHERE name = ?", [name])
        for number, at in enumerate(range(0, len(data), _PIECE)):
            piece = data[at : at + _PIECE]
            row = [name, number, stamp, _checksum(name, number, piece), piece]
            self._db.execute("INSERT INTO piece VALUES (?, ?, ?, ?, ?)", row)
        return stamp

    def changes_after(self, number: int) -> Iterator[tuple[int, Change]]:
        query = "SELECT change, checksum FROM journal WHERE number > ? ORDER BY number"
        for text, checksum in self._db.execute(query, [number]):
            number += 1
            fields = json.loads(self._checked("journal", number, text, checksum))
            if "events" in fields:
                yield number, Record([NewEvent(*event) for event in fields["events"]])
            else:
                yield number, Retract(**fields)
        if number != self._number("SELECT changes FROM tally"):
            raise self._damaged("recorded events are missing")

    def append(self, change: Record | Retract) -> int:
        text = json.dumps(vars(change)).encode()
        number = self._number("SELECT changes FROM tally") + 1
        row = [number, text, _checksum("journal", number, text)]
        self._db.execute("INSERT INTO journal VALUES (?, ?, ?)", row)
        self._db.execute("UPDATE tally SET changes = ?", [number])
        return number

    def clear_journal(self) -> None:
        self._db.execute("DELETE FROM journal")
        self._db.execute("UPDATE tally SET changes = 0")

    def _checked(self, name: str, number: object, data: object, checksum: object) -> bytes:
        if not isinstance(data, bytes) or _checksum(name, number, data) != checksum:
            raise self._damaged(f"its {name} fails a checksum")
        return data

    def _number(self, query: str) -> int:
        row = self._db.execute(query).fetchone()
        if row is None or not isinstance(row[0], int):
            raise self._damaged("a count is missing")
        return row[0]

    def _damaged(self, cause: object) -> StoreError:
        return StoreError(
            f"{self.path} is not a graphrec model, or is damaged or cut off ({cause}). "
            "It was left as it is: restore a copy of the model, or fit to another file."
        )

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, UnicodeDecodeError) as error:  # SQLite may quote damaged bytes.
            if getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF in _DAMAGE:
                raise self._damaged(error) from error
            raise StoreUnavailableError(
                f"Cannot use {self.path}: {error}. Nothing was stored. Check that the file and "
                "its folder exist and may be written, and that the disk has room."
            ) from error


def _checksum(name: str, number: object, data: bytes | memoryview) -> int:
    """Of some bytes and of their place, so that sound bytes in the wrong place also fail."""
    return zlib.crc32(data, zlib.crc32(f"{name} {number}".encode()))
