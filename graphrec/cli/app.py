"""The commands, in the order of `graphrec --help`."""

import typer

from graphrec.cli import asking, db, demo, evaluate, fit

app = typer.Typer(
    name="graphrec",
    help="Recommend given names, and any other items, from a graph.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)

for command in (
    demo.demo,
    fit.fit,
    asking.recommend,
    asking.related,
    evaluate.evaluate,
    fit.refresh,
):
    app.command()(command)
app.add_typer(db.app, name="db")
