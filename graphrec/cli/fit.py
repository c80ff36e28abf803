"""`graphrec fit` and `graphrec refresh`."""

from typing import TYPE_CHECKING, Annotated

import typer

from graphrec.cli.output import tell
from graphrec.cli.reading import log_from
from graphrec.cli.sharing import Stored, options_of
from graphrec.progress import show_progress

if TYPE_CHECKING:
    from graphrec.log import Log


@options_of(log_from, "log")
def fit(
    log: "Log",
    to: Annotated[str, typer.Option(metavar="FILE|URI", help="A model file, or a Neo4j URI.")],
    model: Annotated[str, typer.Option(help="default, paper, item-knn, ratings...")] = "default",
    replace: Annotated[
        bool, typer.Option("--replace", help="Give up another graph, or recorded events, there.")
    ] = False,
    max_edges: Annotated[
        int | None, typer.Option(help="The most edges to load into Neo4j.", show_default=False)
    ] = None,
) -> None:
    """Fit a model on a log, and store it in a file or in Neo4j."""
    from graphrec import Recommender

    with show_progress(), Recommender(model, to) as recommender:
        notes = recommender.fit(log, replace=replace, max_edges=max_edges).notes
    tell("\n".join([*notes, f"Stored the {recommender.model} model in {to}."]))


def refresh(stored: Stored) -> None:
    """Fit a stored model again on its events, recorded ones included, while it goes on serving."""
    from graphrec import load

    with show_progress(), load(stored) as recommender:
        notes = recommender.refresh().notes
    tell("\n".join([*notes, f"Refreshed {stored}."]))
