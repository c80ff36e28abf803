"""Opening and writing a store by its address: a path or a Neo4j URI."""

import re
from os import PathLike
from pathlib import Path
from typing import TypeAlias

from graphrec.graph.graph import Graph
from graphrec.parts import Parts
from graphrec.store import file
from graphrec.store.base import Auth, Store

Place: TypeAlias = str | PathLike[str]


def is_uri(place: Place) -> bool:
    return isinstance(place, str) and re.match(r"[\w+]{2,}://", place) is not None


def open_store(place: Place, auth: Auth) -> Store:
    if is_uri(place):
        from graphrec.store import neo4j

        return neo4j.Neo4jStore(str(place), auth)
    return file.FileStore(Path(place).expanduser())


def check_writable(
    place: Place, auth: Auth, graph: Graph, *, replace: bool, max_edges: int | None
) -> None:
    """Refuse now what `write_store` would refuse after a long fit."""
    if is_uri(place):
        from graphrec.store import neo4j

        neo4j.check(str(place), auth, graph, replace=replace, max_edges=max_edges)
    else:
        file.check(Path(place).expanduser(), graph, replace=replace)


def write_store(
    place: Place, auth: Auth, graph: Graph, parts: Parts, *, replace: bool, max_edges: int | None
) -> None:
    if is_uri(place):
        from graphrec.store import neo4j

        neo4j.save(str(place), auth, graph, parts, replace=replace, max_edges=max_edges)
    else:
        file.save(Path(place).expanduser(), graph, parts, replace=replace)
