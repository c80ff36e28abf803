"""`graphrec demo`."""

from typing import Annotated

import typer

from graphrec.cli.evaluate import show_comparison
from graphrec.cli.output import show, tell
from graphrec.progress import show_progress

_MODELS = ["popular", "item-knn", "ub-loglikelihood", "n2n-time", "paper", "default"]
_TASTES = (["Emma", "Clara"], ["Mildred", "Gladys"], ["Liam", "Noah"])


def demo(
    events: Annotated[int, typer.Option(min=2000, help="The simulated log's size.")] = 40_000,
    seed: Annotated[int, typer.Option(min=0, help="Another seed gives another log.")] = 0,
) -> None:
    """Recommend and compare models on a simulated log. It needs no data and no server."""
    import pandas as pd

    from graphrec import Recommender, evaluate
    from graphrec.names.simulate import simulate

    log = simulate(events, seed=seed)
    tell(log)
    with show_progress():
        recommender = Recommender().fit(log)
        lists = {" + ".join(liked): recommender.recommend(liked)["item"] for liked in _TASTES}
    show(pd.DataFrame(lists), title="For someone who likes")
    with show_progress():
        table = evaluate(log, _MODELS)
    show_comparison(table)
    typer.echo("The log is simulated: these figures say nothing about accuracy on real people.")
