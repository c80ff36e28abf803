"""`graphrec recommend` and `graphrec related`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from graphrec.cli.output import Format, FormatOption, show, stream, tell, write
from graphrec.cli.sharing import Length, Stored, options_of, pairs
from graphrec.errors import UsageError
from graphrec.progress import show_progress

if TYPE_CHECKING:
    import pandas as pd

History = Annotated[
    list[str] | None, typer.Argument(metavar="[NAME]...", help="Names liked, oldest first.")
]
User = Annotated[str | None, typer.Option(help="A stored user, whose history comes first.")]


def request_options(
    allow: Annotated[list[str] | None, typer.Option(help="Only this one. Repeatable.")] = None,
    exclude: Annotated[list[str] | None, typer.Option(help="Never this one. Repeatable.")] = None,
    repeat: Annotated[bool, typer.Option("--repeat", help="Let seen items come up again.")] = False,
    time: Annotated[str | None, typer.Option(help="When the request is made.")] = None,
    attribute: Annotated[
        list[str] | None, typer.Option(metavar="NAME=VALUE", help="Describes who is asking.")
    ] = None,
) -> dict[str, Any]:
    attributes = dict(pairs(attribute, "--attribute"))
    given = {"allow": allow, "exclude": exclude, "repeat": repeat, "time": time}
    return {name: value for name, value in (given | {"attributes": attributes}).items() if value}


@options_of(request_options, "options")
def recommend(
    stored: Stored,
    history: History = None,
    *,
    user: User = None,
    all_users: Annotated[bool, typer.Option("--all-users", help="A list for every user.")] = False,
    k: Length = 10,
    model: Annotated[str | None, typer.Option(help="Another model on the same graph.")] = None,
    format: FormatOption = Format.TABLE,
    output: Annotated[Path | None, typer.Option(help="A .csv, .json or .parquet file.")] = None,
    options: dict[str, Any],
) -> None:
    """Recommend for some names, for a stored user, or for every user."""
    from graphrec import load

    if all_users and (history or user):
        raise UsageError("Give either --all-users, or names and a --user.")
    with show_progress(), load(stored, model=model) as recommender:
        if all_users:
            tables = recommender.recommend_in_parts(None, k, **options)
            return write(tables, output) if output else stream(tables, format)
        table = recommender.recommend(history, k, user=user, **options)
    tell_doubts(table)
    return write([table], output) if output else show(table, format)


def related(
    stored: Stored,
    name: Annotated[str | None, typer.Argument(help="Leave it out for every name.")] = None,
    k: Length = 10,
    relation: Annotated[
        str, typer.Option(help="co_occurs, followed_by, sounds_like or same_era.")
    ] = "co_occurs",
    format: FormatOption = Format.TABLE,
    draw: Annotated[
        Path | None, typer.Option(help="Also draw the neighbourhood, to an .html or .png file.")
    ] = None,
) -> None:
    """List a name's strongest edges."""
    from graphrec import load

    if draw and name is None:
        raise UsageError("--draw needs the name whose neighbourhood to draw.")
    with show_progress(), load(stored) as recommender:
        table = recommender.related(name, k, relation)
        if draw and name is not None:
            from graphrec import explore

            explore.draw(recommender, name, draw)
    show(table, format)


def tell_doubts(table: "pd.DataFrame") -> None:
    """Say what a request left out, and whether its list is personal."""
    for item in table.attrs["unknown"]:
        tell(f"Left out {item!r}, which is not in the catalogue.")
    if table.attrs["fallback"]:
        tell("There is no history to go by, so this list is not personal.")
