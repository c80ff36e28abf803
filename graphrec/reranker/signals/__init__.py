"""The reranker's signals, one class for each group of evidence."""

from graphrec.reranker.signals.activities import Activities
from graphrec.reranker.signals.base import Signal
from graphrec.reranker.signals.content import ItemAttributes, Spelling
from graphrec.reranker.signals.edges import Sequence, Together, TwoSteps
from graphrec.reranker.signals.embedding import Embedding
from graphrec.reranker.signals.peers import Peers
from graphrec.reranker.signals.popularity import Popularity
from graphrec.reranker.signals.trends import Trends

SIGNALS: dict[str, type[Signal]] = {
    signal.name: signal
    for signal in (
        Sequence,
        Together,
        TwoSteps,
        Embedding,
        Popularity,
        Trends,
        Peers,
        Activities,
        ItemAttributes,
        Spelling,
    )
}

__all__ = ["SIGNALS", "Signal"]
