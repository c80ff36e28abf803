"""The store whose graph is in Neo4j."""

from collections.abc import Collection, Sequence
from functools import partial
from typing import Any

import numpy as np

from graphrec.graph.changes import Change
from graphrec.graph.graph import Graph
from graphrec.graph.relations import Relation
from graphrec.graph.rows import WHOLE, Indices, Rows
from graphrec.graph.similarity import Measure, Neighbours
from graphrec.ids import Id
from graphrec.store.base import Auth, People, Refit, Turn, fitted_anew
from graphrec.store.neo4j.connection import Database, Run
from graphrec.store.neo4j.layout import Header, ready_header_in, switch_bundle
from graphrec.store.neo4j.mirror import Mirror
from graphrec.store.neo4j.recording import write_change
from graphrec.store.neo4j.snapshot import read_graph
from graphrec.store.neo4j.standing import Standing
from graphrec.store.neo4j.traversals import read_neighbours, read_rows


class Neo4jStore:
    """See `Store` for what each method promises. A read is at most one round trip."""

    def __init__(self, uri: str, auth: Auth = None) -> None:
        self.database = Database(uri, auth)
        self.mirror = Mirror(uri)
        self._snapshot: tuple[object, Graph] | None = None
        try:
            self.people([])
        except BaseException:
            self.close()
            raise

    def people(self, users: Sequence[Id]) -> People:
        people = self.mirror.people(self.database.read, users)
        self.catalogue, self.bundle = self.mirror.catalogue, self.mirror.bundle
        return people

    def rows(
        self, relations: Collection[Relation], items: Indices, depth: int
    ) -> dict[Relation, Rows]:
        # A traversal visits a whole row whatever the depth, so rows are kept whole.
        stored = {relation: relation.within(self.catalogue.schema) for relation in relations}
        caches = {relation: self.mirror.caches[relation] for relation in stored.values()}
        missing = items[:0]
        for cache in caches.values():
            missing = np.union1d(missing, cache.missing(items, WHOLE))
        fetch = partial(read_rows, self.database.read, self.mirror)
        fetched = fetch(caches, missing) if len(missing) else {}

        def block(relation: Relation, some: Indices, _depth: int) -> Rows:
            if not np.isin(some, missing).all():  # A full cache has emptied itself.
                return fetch([relation], some)[relation]
            return fetched[relation].pick(missing.searchsorted(some)).pack()

        held = {
            relation: cache.read(items, WHOLE, partial(block, relation))
            for relation, cache in caches.items()
        }
        return {relation: held[stored[relation]] for relation in relations}

    def neighbours(
        self, measures: Collection[Measure], liked: Rows, asker: Indices
    ) -> dict[Measure, Neighbours]:
        if not measures:
            return {}
        return read_neighbours(self.database.read, self.mirror, measures, liked, asker)

    def apply(self, change: Change) -> int:
        return self.database.write(lambda run: write_change(run, self.mirror, change)).committed()

    def snapshot(self) -> Graph:
        header = self.mirror.header
        version = header["load"], header["version"], self.mirror.seen
        if self._snapshot is None or self._snapshot[0] != version:
            self._snapshot = None  # Two at once may not fit in memory.
            self._snapshot = version, read_graph(self.database.read, self.mirror)
        return self._snapshot[1]

    def refresh(self, refit: Refit, turn: Turn) -> None:
        """Works as another client would, and so needs no turn."""
        database, mirror = self.database, Mirror(self.database.uri)
        mirror.people(database.read, [])
        graph = read_graph(database.read, mirror)
        parts, standing = refit(graph, mirror.bundle), Standing.of(database, graph)

        def lock(run: Run) -> Header:
            header = ready_header_in(run("lock"), database.uri)
            if header["load"] != mirror.header["load"]:
                raise fitted_anew(database.uri)
            return header

        def update(block: dict[str, Any], run: Run) -> None:
            lock(run)
            run("set_standing", **block)
            run("replace_strongest", **block)

        for block in standing.blocks():  # Short transactions, so that writers carry on.
            database.write(partial(update, block))
        database.write(lambda run: switch_bundle(run, lock(run), standing.put_in(parts)))

    def close(self) -> None:
        self.database.close()
