"""`graphrec remove`."""

from typing import Annotated

import typer

from graphrec.cli.output import tell
from graphrec.errors import UsageError
from graphrec.progress import show_progress


def remove(
    uri: Annotated[str, typer.Argument(metavar="URI", help="A Neo4j URI.")],
    yes: Annotated[
        bool, typer.Option("--yes", help="Give up the graph, recorded events included.")
    ] = False,
) -> None:
    """Delete graphrec's graph and model from Neo4j. Other data there stays."""
    if not yes:
        raise UsageError(
            "This would delete the graph, its model and every recorded event. Add --yes to do so."
        )
    from graphrec.store import neo4j

    with show_progress():
        removed = neo4j.remove(uri)
    tell(f"Removed the graph from {uri}." if removed else f"{uri} holds no graph.")
