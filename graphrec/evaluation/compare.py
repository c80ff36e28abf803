"""Several models side by side on one split: the paper's Table 1, for any log."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from graphrec.errors import UsageError, no_such
from graphrec.evaluation import splits
from graphrec.evaluation.metrics import checked_depth
from graphrec.evaluation.splits import PROTOCOLS, Moment, Split
from graphrec.log import Log
from graphrec.progress import step

TABLE_1 = (
    "n2n-freq",
    "n2n-freq-es",
    "n2n-time",
    "n2n-time-es",
    "n2n-time-notop5",
    "n2n-time-notop10",
    "ub-tanimoto",
    "ub-loglikelihood",
    "pagerank",
    "paper",
    "popular",
)
RATING_MODELS = ("ratings", "popular", "random")


def evaluate(
    log: Log | pd.DataFrame | Split,
    models: Iterable[Any] | str | None = None,
    protocol: str | None = None,
    k: int | None = None,
    *,
    cut: Moment | None = None,
    seed: int = 0,
) -> pd.DataFrame:
    """Fit each model on the training part of a log, and score it on the hidden part.

    Args:
        log: a log to split, or a ready `Split`.
        models: names or model objects; by default the rows of the paper's Table 1.
        protocol: `challenge` (the default), `last`, `time` or `ratings`.
        k: the length of the lists; by default 1,000 under `challenge`, otherwise 10.
        cut: under `time`, where training ends.
        seed: of the bootstrap.

    Returns:
        One row a model: `model`, each metric with its `_low` and `_high`, `coverage`, `users`
        and `k`. `attrs` names the `protocol` and its headline `metric`.
    """
    if k is not None:
        checked_depth(k)
    split = _split(log, protocol, cut)
    rated = split.protocol == "ratings"
    if models is None:
        models = RATING_MODELS if rated else TABLE_1
    chosen = (
        list(models) if isinstance(models, Iterable) and not isinstance(models, str) else [models]
    )
    if not chosen:
        raise UsageError("There is no model to evaluate. Name one, such as popular.")
    # Made first, so that a mistyped name is refused before any fit.
    pending = [(str(model), _rater(model) if rated else _recommender(model)) for model in chosen]
    rows = []
    with step("Comparing models", len(pending)) as advance:
        while pending:
            label, model = pending.pop(0)  # Each fitted model is freed before the next.
            with step(f"Evaluating {label}"):
                lists = _scores(model, split) if rated else _lists(model, split, k or split.depth)
                rows.append({"model": label, **split.score(lists, k, seed)})
            advance(1)
    table = pd.DataFrame(rows)
    table.attrs = {
        "protocol": split.protocol,
        "metric": "map" if split.protocol == "challenge" else "ndcg",
    }
    return table


def _split(log: Log | pd.DataFrame | Split, protocol: str | None, cut: Moment | None) -> Split:
    name = (protocol or (log.protocol if isinstance(log, Split) else "challenge")).lower()
    if name not in PROTOCOLS:
        raise no_such("protocol", name, PROTOCOLS)
    if isinstance(log, Split):
        if name != log.protocol or cut is not None:
            raise UsageError(f"This is a ready {log.protocol} split: give no protocol or cut.")
        return log
    if name == "time":
        return splits.time(log, cut)
    if cut is not None:
        raise UsageError(f"Only the time protocol takes a cut, not {name}.")
    return PROTOCOLS[name](log)


def _recommender(model: Any) -> Any:
    from graphrec.recommender import Recommender

    return Recommender(model=model)


def _lists(recommender: Any, split: Split, k: int) -> pd.DataFrame:
    request = {} if split.cut is None else {"time": split.cut}
    lists: pd.DataFrame = recommender.fit(split.train).recommend_all(
        users=split.users, k=k, **request
    )
    return lists


def _rater(model: Any) -> Any:
    from graphrec.ratings.ranker import RatingsRanker

    name = model.lower() if isinstance(model, str) else None
    if name not in RATING_MODELS and not isinstance(model, RatingsRanker):
        raise UsageError(
            f"The ratings protocol cannot score {model}. Choose from {', '.join(RATING_MODELS)}."
        )
    return RatingsRanker() if name == "ratings" else name or model


def _scores(rater: Any, split: Split) -> pd.DataFrame:
    pairs = split.hidden[["user", "item"]]
    if rater == "random":
        # Ties share their places, so equal scores give the mean over every random order.
        return pairs.assign(score=0.0)
    if rater == "popular":
        counts = split.train.events["item"].astype(object).value_counts()
        return pairs.assign(score=pairs["item"].astype(object).map(counts).fillna(0))
    return pairs.assign(score=rater.fit(split.train, split.validation).score_pairs(pairs))
