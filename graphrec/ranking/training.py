"""Fitting the signals, and training a ranker for each task on queries with known answers."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any, TypeAlias

import numpy as np

from graphrec.graph import attributes
from graphrec.graph.graph import Graph
from graphrec.graph.logs import crawlers
from graphrec.graph.stream import Stream
from graphrec.models.base import ModelContext, Reads
from graphrec.models.baselines import has_clock
from graphrec.models.requests import Requests, RequestTime
from graphrec.parts import Parts, nest
from graphrec.progress import step
from graphrec.ranking.context import FeatureContext, FitContext, Task
from graphrec.ranking.examples import TrainingSet, sample_candidates
from graphrec.ranking.folds import Fold, Queries, make_folds
from graphrec.ranking.ranker import Ranker
from graphrec.ranking.retrieval import FittedSignals, Retrieval, load_signals
from graphrec.ranking.signals import Signal
from graphrec.ranking.sources import score_candidates
from graphrec.sparse.compiled import chunks, in_parallel, scratch
from graphrec.sparse.rows import WHOLE, Mask, Rows
from graphrec.sparse.spread import NO_ROWS
from graphrec.store.base import Bundle, UserBatch
from graphrec.store.memory import MemoryStore

# Pieces of a training set, by task and by whether their users are held out.
Examples: TypeAlias = dict[tuple[Task, bool], list[TrainingSet]]

_ANONYMOUS = 0.15  # Some queries lose their attributes, as anonymous requests have none.
_UNUSED, _UNFITTED = 0.04, 0.02  # Shares of the items.
_USUALLY_NEW = 0.15
_BATCH = 256
_HELD_OUT = 0.1
_FEWEST_HELD_OUT = 30
_MOST_EVENTS_SIDE_BY_SIDE = 10_000_000  # Past this, two folds at once would take too much memory.
_TITLES: dict[Task, str] = {
    "next": "The ranker",
    "live": "The ranker of live requests",
    "repeat": "The ranker of repeats",
}


class _FoldStore(MemoryStore):
    """A fold's graph. In a replay the stream goes on past it, as it does in service."""

    def __init__(self, graph: Graph, streamed: Graph, allowed: Mask) -> None:
        super().__init__(graph, Bundle({}))
        self._streamed, self.allowed = streamed, allowed

    def stream(self) -> Stream:
        return self._streamed.stream()


@dataclass
class Training:
    """One fit of the default model. `signals` ends up holding those that apply to the log."""

    graph: Graph
    signals: Sequence[Signal[Any]]
    reads: Reads
    candidates: int
    seed: int

    def __post_init__(self) -> None:
        self.graph = _without_crawlers(self.graph)
        self.clock = bool(has_clock(self.graph))
        context = FitContext(self.graph, self.clock, {})
        self.signals = [signal for signal in self.signals if signal.applies(context)]
        with step("Describing the items"):
            self._prepared = {signal.name: signal.prepare(context) for signal in self.signals}

    def fit_signals(self, graph: Graph) -> Parts:
        context = FitContext(graph, self.clock, self._prepared)
        parts: Parts = {}
        for signal in self.signals:
            parts |= nest(signal.name, self._prepared[signal.name] | signal.fit(context))
        return parts

    def train_rankers(self, **boosting: Any) -> tuple[dict[Task, Ranker], list[str]]:
        """The rankers that beat the retrieval score on held-out users, and notes that say so."""
        examples = self._all_examples()
        rankers, notes = {}, []
        for task, title in _TITLES.items():
            if not examples[task, False] or not examples[task, True]:
                continue
            training, held_out = (
                TrainingSet.joined(examples.pop((task, side))) for side in (False, True)
            )
            if len(held_out.sizes) < _FEWEST_HELD_OUT or not np.ptp(training.labels):
                continue
            ranker = Ranker.train(training, held_out, seed=self.seed, **boosting)
            before = held_out.reciprocal_rank(held_out.features[0])
            gain = held_out.reciprocal_rank(ranker.score(held_out.features)) / before - 1
            if gain <= 0:
                notes.append(f"{title} showed no gain on held-out users, so it is not used.")
                continue
            rankers[task] = ranker
            notes.append(
                f"{title} has {len(ranker.trees.leaves)} trees, learned from "
                f"{len(training.sizes):,} choices. On held-out users it is {gain:.0%} more precise "
                "than the fusion."
            )
        too_small = "The log is too small to learn from, so the signals' fusion is served as it is."
        return rankers, notes or [too_small]

    def examples(self, fold: Fold, held_out: Mask) -> Examples:
        """A fold's queries as labelled candidates, by the code that serves requests."""
        unfitted, unused, allowed = self._new_items(fold)
        signals = load_signals(self.signals, self.fit_signals(fold.graph(self.graph, unfitted)))
        examples: Examples = defaultdict(list)
        for stage in fold.stages(self.graph):
            visible = stage.graph(self.graph, unused)
            store = _FoldStore(visible, self.graph if fold.replay else visible, allowed)
            for (task, queries), aside in product(stage.queries.items(), (False, True)):
                examples[task, aside] += self._label(store, signals, task, queries, held_out, aside)
        return examples

    def _new_items(self, fold: Fold) -> tuple[Mask, Mask, Mask]:
        """Items that the fold treats as new, so that the ranker meets such items in training.

        Returns:
            Those that came after the fit, those of them that have no events yet, and the items
            that may be candidates. A replay meets real items with no events, so it needs none.
        """
        catalogue = self.graph.catalogue
        used = catalogue.popularity > 0
        draw = np.random.default_rng([self.seed, int(fold.visible.sum())]).random(len(catalogue))
        described = bool(catalogue.attributes) and not fold.replay
        unused = draw < _UNUSED * described
        unfitted = draw < _UNUSED * described + _UNFITTED * (fold.replay or not self.clock)
        # Listed items that nobody has are never an answer. A few are taken to be new, and are left
        # out; many are mostly unwanted, and enough of them stay in for the ranker to learn that.
        excess = (catalogue.eligible & ~used).sum() / max(_USUALLY_NEW * used.sum(), 1) - 1
        kept = draw > 1 - excess * _UNUSED * used.sum() / max((catalogue.eligible & ~used).sum(), 1)
        return unfitted, unused, catalogue.eligible & (used | kept)

    def _all_examples(self) -> Examples:
        folds = make_folds(self.graph, self.clock, self.seed)
        active, random = self.graph.active_users(), np.random.default_rng(self.seed)
        held_out = np.zeros(len(self.graph.users), np.bool_)
        held_out[active] = random.random(len(active)) < _HELD_OUT
        together = len(self.graph.histories.all().events) <= _MOST_EVENTS_SIDE_BY_SIDE
        with step("Learning from hidden choices", len(folds)) as advance:

            def work(fold: Fold) -> Examples:
                examples = self.examples(fold, held_out)
                advance(1)
                return examples

            results = in_parallel(work, folds) if together else list(map(work, folds))
        joined: Examples = defaultdict(list)
        for examples in results:
            for key, pieces in examples.items():
                joined[key] += pieces
        return joined

    def _label(
        self,
        store: _FoldStore,
        signals: FittedSignals,
        task: Task,
        queries: Queries,
        held_out: Mask,
        aside: bool,
    ) -> Iterator[TrainingSet]:
        """Queries with an answer among their candidates. Only held-out ones keep all of those."""
        random = np.random.default_rng(self.seed)
        chosen = np.flatnonzero(held_out[queries.user] == aside)
        for batch in chunks(len(chosen), _BATCH) if len(chosen) else []:
            asked = queries.pick(chosen[batch])
            model = ModelContext(
                store, store.bundle, self._requests(asked, task, store.allowed, random), self.reads
            )
            context = FeatureContext(model, task, self.clock)
            retrieval = Retrieval(signals, context)
            candidates = retrieval.candidates(self.candidates)
            labels = score_candidates(
                context.each, asked.answers, WHOLE, NO_ROWS, candidates, scratch(context.width)
            )[0].clip(max=1)
            query = candidates.owners()
            keep = np.bincount(query, labels, candidates.height)[query] > 0
            correction = np.zeros_like(labels)
            if not aside:
                sampled, correction = sample_candidates(labels, candidates.lengths, random)
                keep &= sampled
            sizes = np.bincount(query[keep], minlength=candidates.height)
            kept = Rows.sized(sizes, candidates.column[keep], candidates.weight[keep])
            features = retrieval.extract(kept).features
            yield TrainingSet(features, labels[keep], correction[keep], sizes[sizes > 0])

    def _requests(
        self, asked: Queries, task: Task, allowed: Mask, random: np.random.Generator
    ) -> Requests:
        described = np.where(random.random(len(asked.user)) < _ANONYMOUS, -1, asked.user)
        users = UserBatch(
            asked.user,
            self.graph.histories.all().pick(asked.user, asked.known),
            attributes.pick(self.graph.user_attributes, described),
        )
        time: RequestTime = "last" if asked.time is None else asked.time
        return Requests.of(users, allowed, repeat=task == "repeat", time=time)


def _without_crawlers(graph: Graph) -> Graph:
    histories = graph.histories.all()
    if not len(ignored := crawlers(histories, len(graph.catalogue))):
        return graph
    lengths = np.diff(histories.offsets)
    lengths[ignored] = 0
    return graph.with_histories(histories.pick(np.arange(len(lengths), dtype=np.int32), lengths))
