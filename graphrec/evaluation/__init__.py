"""Splits, metrics and the comparison of models. The first two work on any library's lists."""

from graphrec.evaluation import splits
from graphrec.evaluation.chart import draw
from graphrec.evaluation.compare import TABLE_1, evaluate
from graphrec.evaluation.metrics import interval, score_lists, score_ratings, user_metrics
from graphrec.evaluation.splits import PROTOCOLS, Split

__all__ = [
    "PROTOCOLS",
    "TABLE_1",
    "Split",
    "draw",
    "evaluate",
    "interval",
    "score_lists",
    "score_ratings",
    "splits",
    "user_metrics",
]
