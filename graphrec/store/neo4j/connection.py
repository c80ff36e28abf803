"""The one place that talks to Neo4j's driver, and that turns its errors into advice."""

import logging
import os
import socket
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any, Protocol, Self, TypeVar

import neo4j
from neo4j import exceptions

from graphrec.cypher import statement
from graphrec.errors import StoreError, StoreUnavailableError, UsageError
from graphrec.store.base import Auth
from graphrec.store.neo4j.credentials import credentials

T = TypeVar("T")

_PATIENCE_SECONDS = 2
_DISCONNECTED = (exceptions.ServiceUnavailable, exceptions.SessionExpired)

# The driver would also print every failure that is raised here with a better message.
logging.getLogger("neo4j").addHandler(logging.NullHandler())


class Run(Protocol):
    """Runs the statement of that name in `cypher/store`."""

    def __call__(self, name: str, /, **parameters: Any) -> list[neo4j.Record]: ...


class Database:
    """A pool of connections, which threads may share and which outlives the server's restarts."""

    def __init__(self, uri: str, auth: Auth = None) -> None:
        if "@" in uri:
            raise UsageError(
                "A Neo4j URI cannot hold a user name or password. Set NEO4J_USERNAME and "
                "NEO4J_PASSWORD, or pass auth=(name, password)."
            )
        self.uri = uri
        self._auth = credentials(uri, auth)
        self._name = os.environ.get("NEO4J_DATABASE") or None
        self._driver = self._connect()
        # On a cluster, bookmarks make a read wait for this client's own writes.
        self._bookmarks = neo4j.GraphDatabase.bookmark_manager()

    def read(self, name: str, /, **parameters: Any) -> list[neo4j.Record]:
        """A store statement's records, in one round trip."""
        return self.query(statement(f"store/{name}"), parameters)[1]

    def query(
        self, text: str, parameters: Mapping[str, Any] | None = None
    ) -> tuple[list[str], list[neo4j.Record]]:
        """The columns and records of any query. The server refuses one that would write."""
        # A pooled connection may date from before a restart, and a reader can meet a relationship
        # that a writer is just deleting.
        with suppress(StoreUnavailableError), self._explained():
            return self._query(text, parameters)
        with self._explained():
            return self._query(text, parameters)

    def write(self, work: Callable[[Run], T], patience: float = _PATIENCE_SECONDS) -> T:
        """Do some work in one transaction, and all of it again if it fails for a few seconds."""

        def attempt(transaction: neo4j.ManagedTransaction) -> T:
            def run(name: str, /, **parameters: Any) -> list[neo4j.Record]:
                return list(transaction.run(statement(f"store/{name}"), parameters))

            return work(run)

        with self._explained(), self._session(neo4j.WRITE_ACCESS, patience) as session:
            return session.execute_write(attempt)

    def define(self, name: str) -> None:
        """Run a file of schema commands in one transaction."""

        def attempt(transaction: neo4j.ManagedTransaction) -> None:
            for command in statement(f"store/{name}").split(";"):
                transaction.run(command).consume()

        with self._explained(), self._session(neo4j.WRITE_ACCESS) as session:
            session.execute_write(attempt)

    def close(self) -> None:
        self._driver.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _connect(self) -> neo4j.Driver:
        advice = f"{self.uri} is not a Neo4j URI such as neo4j://localhost:7687."
        if not self.uri.lower().startswith(("neo4j", "bolt")):
            raise UsageError(advice)
        try:
            return neo4j.GraphDatabase.driver(
                self.uri,
                auth=self._auth,
                connection_timeout=_PATIENCE_SECONDS,
                connection_acquisition_timeout=5 * _PATIENCE_SECONDS,
                initial_retry_delay=0.1,
                notifications_min_severity="OFF",
                telemetry_disabled=True,
            )
        except (exceptions.ConfigurationError, ValueError) as error:
            raise UsageError(f"{advice} {error}") from error

    def _session(self, mode: str, patience: float = _PATIENCE_SECONDS) -> neo4j.Session:
        return self._driver.session(
            database=self._name,
            default_access_mode=mode,
            bookmark_manager=self._bookmarks,
            fetch_size=-1,
            max_transaction_retry_time=patience,
        )

    def _query(
        self, text: str, parameters: Mapping[str, Any] | None
    ) -> tuple[list[str], list[neo4j.Record]]:
        with self._session(neo4j.READ_ACCESS) as session:
            result = session.run(text, dict(parameters or {}))
            records = list(result)
            # Asking which database is the default would cost every session a round trip.
            self._name = self._name or result.consume().database
            return list(result.keys()), records

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except exceptions.AuthError as error:
            problem = "refused the user name or password" if self._auth else "needs a password"
            raise StoreError(
                f"Neo4j at {self.uri} {problem}. Set NEO4J_USERNAME and NEO4J_PASSWORD, or pass "
                "auth=(name, password). A server from `graphrec db start` needs neither."
            ) from error
        except exceptions.IncompleteCommit as error:
            raise StoreUnavailableError(
                f"Neo4j at {self.uri} went away before it confirmed the change. Send it again "
                "when the server is back: an event with an id counts once."
            ) from error
        except (*_DISCONNECTED, exceptions.ConnectionAcquisitionTimeoutError) as error:
            # A server that comes back from a backup would wait for these bookmarks for ever.
            self._bookmarks = neo4j.GraphDatabase.bookmark_manager()
            raise StoreUnavailableError(
                f"Cannot reach Neo4j at {self.uri}. Check the address, or start a server with "
                "`graphrec db start` or `docker compose up`."
            ) from error
        except exceptions.Neo4jError as error:
            raise self._refusal(error) from error
        except exceptions.DriverError as error:
            raise StoreError(f"Cannot use Neo4j at {self.uri}: {error}") from error
        except ValueError as error:
            if not isinstance(error.__cause__, socket.gaierror):
                raise
            raise StoreUnavailableError(f"Cannot find {self.uri}. Check the host name.") from error

    def _refusal(self, error: exceptions.Neo4jError) -> StoreError:
        code, said = error.code or "", f"Neo4j at {self.uri} says: {error.message}"
        if code.endswith("DatabaseNotFound"):
            return StoreError(f"{said} Check NEO4J_DATABASE.")
        if code.endswith("AccessMode"):
            return StoreError("This query would write to the database. Give one that only reads.")
        if "OutOfMemory" in code:
            return StoreError(f"{said} Stop it, and start it with a larger --heap, such as 8g.")
        if isinstance(error, exceptions.TransientError) or code.endswith("EntityNotFound"):
            return StoreUnavailableError(f"{said} Try again.")
        return StoreError(said)
