"""The commands, in the order of `graphrec --help`."""

import typer

from graphrec.cli import asking, db, demo, evaluate, explore, fit, names, remove, serve

app = typer.Typer(
    name="graphrec",
    help="Recommend given names, and any other items, from a graph.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)

for command in (
    names.names,
    names.describe,
    demo.demo,
    fit.fit,
    asking.recommend,
    asking.explain,
    asking.rank,
    asking.related,
    evaluate.evaluate,
    fit.importance,
    fit.refresh,
    serve.serve,
    explore.browser,
    explore.export,
    remove.remove,
):
    app.command()(command)
app.command(context_settings=explore.OWN_OPTIONS)(explore.cypher)
app.add_typer(db.app, name="db")
