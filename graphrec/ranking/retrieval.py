"""Candidate generation and feature extraction, for requests and for training alike."""

from collections.abc import Iterable
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from graphrec.models.popular import continued
from graphrec.parts import Parts, within
from graphrec.ranking.context import FeatureContext, FeatureMatrix
from graphrec.ranking.signals import Signal
from graphrec.ranking.sources import Floats, look_up, retrieve, score_candidates
from graphrec.sparse.compiled import scratch
from graphrec.sparse.rows import Rows

# Each signal with its state.
FittedSignals: TypeAlias = list[tuple[Signal[Any], Any]]
_NOTHING = [np.empty(0, kind) for kind in (np.int64, np.int32, np.float32, np.float32)]


class Extracted(NamedTuple):
    """Features by candidates, with each feature's name and signal. The first is of no signal."""

    features: Floats
    names: list[str]
    signals: list[Signal[Any] | None]


def load_signals(signals: Iterable[Signal[Any]], parts: Parts) -> FittedSignals:
    return [(signal, signal.load(within(signal.name, parts))) for signal in signals]


class Retrieval:
    """What the signals' sources retrieve for one batch of requests."""

    def __init__(self, signals: FittedSignals, context: FeatureContext) -> None:
        self._context = context
        self._sources = [(*fitted, fitted[0].sources(fitted[1], context)) for fitted in signals]
        self._retrieving = [
            (signal, source)
            for signal, _, sources in self._sources
            for source in sources.values()
            if source.weight
        ]
        blocked, buffers = context.requests.blocked, scratch(context.width)
        found = [retrieve(s.seeds, s.rows, s.depth, blocked, buffers) for _, s in self._retrieving]
        lengths, items, self._scores, shares = map(
            np.concatenate, zip(_NOTHING, *found, strict=True)
        )
        self._retrieved = Rows.sized(lengths, items, shares)
        self._weights = Rows.across(len(context.requests), [s.weight for _, s in self._retrieving])

    def candidates(self, k: int) -> Rows:
        """The best `k` by retrieval score, the sources' weighted sum, and then by popularity."""
        model = self._context.model
        retrieved = model.best(self._weights, self._retrieved, k)
        return continued(retrieved, model, model.catalogue.most_popular, k)

    def scores_by_signal(self, item: int) -> list[tuple[Signal[Any], float]]:
        """For a batch of one: the terms of an item's retrieval score, whatever the filters."""
        cells = np.flatnonzero(self._retrieved.column == item)
        sources = self._retrieved.owners()[cells]
        terms = self._weights.weight[sources] * self._retrieved.weight[cells]
        return [(self._retrieving[at][0], term) for at, term in zip(sources, terms, strict=True)]

    def extract_first(self, item: int, k: int) -> Extracted:
        """For a batch of one: the features of an item, whatever the filters, and the best `k`."""
        others, score = self.candidates(k), sum(term for _, term in self.scores_by_signal(item))
        kept = others.column != item  # Features take each item once.
        scores = np.append(np.float32(score), others.weight[kept])
        return self.extract(Rows.sized([len(scores)], np.append(item, others.column[kept]), scores))

    def extract(self, candidates: Rows) -> Extracted:
        """Every feature of every candidate. None depends on which other candidates there are."""
        features = FeatureMatrix(self._context, candidates)
        features["retrieval score"] = candidates.weight
        signals: list[Signal[Any] | None] = [None]
        blocked, buffers = self._context.requests.blocked, scratch(self._context.width)
        retrieved = iter(look_up(self._retrieved, self._scores, candidates, buffers.mark))
        for signal, state, sources in self._sources:
            for name, (seeds, rows, weight, depth, is_feature) in sources.items():
                if weight:
                    values = next(retrieved)
                elif is_feature:
                    values = score_candidates(seeds, rows, depth, blocked, candidates, buffers)
                if is_feature:
                    features[name], features[f"{name} of best"] = values[0], values[1]
            signal.add_features(state, self._context, features)
            signals += [signal] * (len(features) - len(signals))
        return Extracted(np.array(list(features.values()), np.float32), list(features), signals)
