"""`graphrec db`: a Neo4j server on this machine, without Docker."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from graphrec.cli.output import Format, FormatOption, show, tell
from graphrec.progress import show_progress

if TYPE_CHECKING:
    from graphrec.db import Server

app = typer.Typer(help="Run a Neo4j server on this machine, without Docker.", no_args_is_help=True)

Directory = Annotated[
    Path | None,
    typer.Option("--dir", help="Where the server keeps its data.", show_default="your data folder"),
]
Port = Annotated[int | None, typer.Option(min=1, max=65535, help="Bolt port.", show_default="7687")]
HttpPort = Annotated[
    int | None, typer.Option(min=1, max=65535, help="Browser's port.", show_default="7474")
]


@app.command()
def start(
    directory: Directory = None,
    port: Port = None,
    http_port: HttpPort = None,
    gds: Annotated[bool, typer.Option(help="Load Graph Data Science.")] = True,
    heap: Annotated[
        str | None, typer.Option(help="Java's heap, such as 4g.", show_default="1/4 of memory")
    ] = None,
    format: FormatOption = Format.TABLE,
) -> None:
    """Start Neo4j in the background. The first start fetches it, and needs Java and Maven."""
    from graphrec import db

    with show_progress():
        server = db.start(directory, port=port, http_port=http_port, gds=gds, heap=heap)
    _describe(server, format)


@app.command()
def stop(directory: Directory = None, port: Port = None, http_port: HttpPort = None) -> None:
    """Stop the server. Its data stays."""
    from graphrec import db

    if server := _find(directory, port, http_port):
        with show_progress():
            db.stop(server)
        typer.echo(f"Neo4j has stopped. Its data stays in {server.directory}.")


@app.command()
def status(
    directory: Directory = None,
    port: Port = None,
    http_port: HttpPort = None,
    format: FormatOption = Format.TABLE,
) -> None:
    """Say where the server is and how to log in. Exits with 1 if it is not running."""
    if server := _find(directory, port, http_port):
        return _describe(server, format)
    if format == Format.JSON:
        typer.echo(json.dumps({"running": False}))
    raise typer.Exit(1)


def _find(directory: Path | None, port: int | None, http_port: int | None) -> "Server | None":
    """The server that fits every option given; with none, the one in the default directory."""
    from graphrec import db

    home = directory.expanduser().resolve() if directory else None
    if not (home or port or http_port):
        home = db.default_directory()
    servers = db.running_servers()
    for server in servers:
        if (
            home in (None, server.directory)
            and port in (None, server.port)
            and http_port in (None, server.http_port)
        ):
            return server
    tell("That server is not running. `graphrec db start` starts it.")
    for server in servers:
        tell(f"Another runs at {server.uri}, with --dir {server.directory}")
    return None


def _describe(server: "Server", format: Format) -> None:
    from graphrec.db.discovery import USERNAME

    facts = {
        "uri": server.uri,
        "browser": server.browser,
        "username": USERNAME,
        "password_file": str(server.password_file),
        "directory": str(server.directory),
    }
    if format == Format.JSON:
        typer.echo(json.dumps({"running": True, **facts}, indent=2))
    elif format == Format.CSV:
        import pandas as pd

        show(pd.DataFrame([facts]), format)
    else:
        typer.echo("Neo4j is running." if server.is_listening() else "Neo4j is starting.")
        for name, value in facts.items():
            typer.echo(f"  {name.replace('_', ' '):<15}{value}")
