"""The default model: candidate generation by signals, then a learned ranker."""

import json
import zlib
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from math import isfinite
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphrec.errors import UsageError
from graphrec.graph.graph import Graph
from graphrec.graph.relations import CO_OCCURS, FOLLOWED_BY, PRECEDED_BY
from graphrec.graph.titles import titles_at
from graphrec.models.base import Model, ModelContext, Reads
from graphrec.models.component import to_settings
from graphrec.models.item_knn import basket_neighbours
from graphrec.parts import Parts, add_note, json_part, nest, read_json, within
from graphrec.progress import step
from graphrec.ranking.context import EDGES, SEEDS, SIMILAR, FeatureContext, Task
from graphrec.ranking.network import softmax
from graphrec.ranking.ranker import Ranker
from graphrec.ranking.retrieval import Extracted, FittedSignals, Retrieval, load_signals
from graphrec.ranking.signals import SIGNALS, Signal
from graphrec.ranking.signals.embedding import Embedding
from graphrec.ranking.training import Training
from graphrec.sparse.rows import Rows, runs
from graphrec.sparse.spread import strongest_first

_LEAST_CHANCE = 1e-30  # Keeps every score above zero as a float32.
_CONTENT = 0.3  # What a cosine of content counts in `similar`, beside one of users.
_ALL_SIGNALS = "all signals together"


class _Fitted(NamedTuple):
    signals: FittedSignals
    rankers: dict[Task, Ranker]
    clock: bool
    baskets: Rows | None


@dataclass(frozen=True)
class Reranker(Model):
    """The default model. Signals retrieve candidates, and a learned ranker orders the leading ones.

    Args:
        candidates: how many are reranked. Past them a list goes on by retrieval score.
        trees: the most trees to grow; 0 ranks by retrieval score alone.
        loss: CatBoost's ranking loss, "QuerySoftMax" or "YetiRank".
        without: the names of signals to leave out, such as `("trends", "peers")`.
        seed: of the training folds and the ranker.
        signals: the signals to use, by default all the built-in ones.
        depth: of each tree.
        learning_rate: of the boosting.

    Raises:
        UsageError: a setting is out of its range, or names no signal.

    Examples:
        >>> Reranker(trees=50, without=["names"]).without
        ('names',)
    """

    batch = 128
    cold_start = True

    candidates: int = 200
    trees: int = 100
    loss: str = "QuerySoftMax"
    without: tuple[str, ...] = ()
    seed: int = 0
    signals: tuple[Signal[Any], ...] = field(default=SIGNALS, repr=False)
    depth: int = 6
    learning_rate: float = 0.2

    def __post_init__(self) -> None:
        for setting, least in (("candidates", 2), ("trees", 0), ("seed", 0), ("depth", 1)):
            self._check_count(setting, least)
        self._check_choice("loss", ("QuerySoftMax", "YetiRank"))
        rate = self.learning_rate
        if self.depth > 16 or not (
            isinstance(rate, int | float) and isfinite(rate) and 0 < rate <= 1
        ):
            raise UsageError("depth is at most 16, and learning_rate is above 0 and at most 1.")
        for setting in ("without", "signals"):
            object.__setattr__(self, setting, tuple(getattr(self, setting)))
        names = [signal.name for signal in self.signals if isinstance(signal, Signal)]
        if len(set(names)) < len(self.signals):
            raise UsageError("`signals` takes instances of Signal, each with a name of its own.")
        if not set(self.without) <= set(names):
            raise UsageError(f"`without` takes some of {', '.join(names)}, not {self.without}.")

    @cached_property
    def reads(self) -> Reads:
        return Reads(frozenset({CO_OCCURS, FOLLOWED_BY, PRECEDED_BY}), EDGES, latest=SEEDS)

    @cached_property
    def _name(self) -> str:
        """Of this model's parts, so that a fusion may hold several."""
        settings = to_settings(self) | {"label": None}
        for signal, own in zip(self.signals, settings["signals"], strict=True):
            own["class"] = signal.name  # A user's class may move to another module.
        return f"reranker-{zlib.crc32(json.dumps(settings).encode()):08x}"

    def fit(self, graph: Graph, parts: Parts) -> None:
        signals = [signal for signal in self.signals if signal.name not in self.without]
        training = Training(graph, signals, self.reads, self.candidates, self.seed)
        rankers: dict[Task, Ranker] = {}
        if self.trees:
            rankers, notes = training.train_rankers(
                loss=self.loss, trees=self.trees, depth=self.depth, learning_rate=self.learning_rate
            )
            for note in notes:
                add_note(parts, note)
        with step("Fitting the signals"):
            own = nest("signals", training.fit_signals(training.graph))
        for task, ranker in rankers.items():
            own |= nest(task, ranker.to_parts())
        if graph.catalogue.schema.baskets:
            own |= nest("baskets", basket_neighbours(training.graph, SIMILAR).to_parts())
        names = [signal.name for signal in training.signals]
        own["contents"] = json_part([names, list(rankers), training.clock])
        parts |= nest(self._name, own)

    def rank(self, context: ModelContext, k: int) -> Rows:
        retrieval, ranker = self._retrieve(context)
        if ranker is None:
            return retrieval.candidates(k)
        retrieved = retrieval.candidates(max(k, self.candidates))
        head = retrieved.pack(self.candidates) if k > self.candidates else retrieved
        chances = softmax(ranker.score(retrieval.extract(head).features), head.lengths)
        scored = head.weighted(np.maximum(chances, _LEAST_CHANCE).astype(np.float32))
        reranked = strongest_first(scored, len(context.catalogue), k)
        return reranked if k <= self.candidates else _with_head(retrieved, reranked)

    def similar(self, context: ModelContext, k: int, together: bool) -> Rows:
        """A shrunk cosine of the items' users, plus the cosines of their text and their tags."""
        if together:
            rows = context.bundle.restored(self._name, self._load).baskets
            if rows is None:
                raise UsageError("This log has no baskets. Name their column, and fit it again.")
            return context.best(context.requests.evenly(), rows, k)
        if not (content := self._like_content(context)):
            return super().similar(context, k, together)
        return _weighted(context, content, k, super().similar(context, SIMILAR, together))

    def similar_by_content(self, context: ModelContext, k: int) -> Rows:
        content = self._like_content(context)
        return _weighted(context, content, k) if content else super().similar_by_content(context, k)

    def embeddings(self, context: ModelContext) -> NDArray[np.float32]:
        """The `embedding` signal's unit vectors; zeros for an item that nobody had at the fit."""
        for signal, state in context.bundle.restored(self._name, self._load).signals:
            if isinstance(signal, Embedding):
                return np.asarray(state["target"][:-1])
        raise UsageError(
            "This model was fitted without the embedding signal, so it has no vectors."
        )

    def explain(self, context: ModelContext, item: int) -> dict[str, float]:
        """Each signal's SHAP share in what sets one item apart from the median candidate."""
        retrieval, ranker = self._retrieve(context)
        if ranker is None:
            return {}
        sums = _by_signal(_shap(retrieval.extract_first(item, self.candidates), ranker))
        size = sum(map(abs, sums.values())) or 1.0
        return {s.reason if s else _ALL_SIGNALS: value / size for s, value in sums.items()}

    def reasons(self, context: ModelContext, item: int) -> list[str]:
        """The sentence of the signal that counts most for an item, if it has one."""
        retrieval, ranker = self._retrieve(context)
        extracted = retrieval.extract_first(item, self.candidates)
        own = dict(zip(extracted.names, extracted.features[:, 0].tolist(), strict=True))
        shown = titles_at(context.catalogue, [item])[0] or context.catalogue.ids([item])[0]
        said = {signal: signal.sentence(shown, own) for signal in set(extracted.signals) if signal}
        if not any(said.values()):
            return []
        sums = _by_signal(_shap(extracted, ranker) if ranker else retrieval.scores_by_signal(item))
        strongest = max(said, key=lambda signal: (sums[signal], signal.name))
        return [said[strongest]] if said[strongest] and sums[strongest] > 0 else []

    def _like_content(self, context: ModelContext) -> list[Rows]:
        fitted = context.bundle.restored(self._name, self._load)
        own = FeatureContext(context, "next", fitted.clock)
        found = (signal.similar(state, own) for signal, state in fitted.signals)
        return [rows for rows in found if rows is not None]

    def _retrieve(self, context: ModelContext) -> tuple[Retrieval, Ranker | None]:
        signals, rankers, clock, _ = context.bundle.restored(self._name, self._load)
        requests = context.requests
        tasks: list[Task] = ["next"]
        if clock and not isinstance(requests.time, str):
            tasks.insert(0, "live")
        if requests.repeat:
            tasks.insert(0, "repeat")
        # Where the log could not teach a task, the nearest that it could stands in.
        task = next((task for task in tasks if task in rankers), tasks[0])
        return Retrieval(signals, FeatureContext(context, task, clock)), rankers.get(task)

    def _load(self, parts: Parts) -> _Fitted:
        names, tasks, clock = read_json(parts["contents"])
        signals = [signal for signal in self.signals if signal.name in names]
        rankers = {task: Ranker.from_parts(within(task, parts)) for task in tasks}
        baskets = Rows.from_parts(own) if (own := within("baskets", parts)) else None
        return _Fitted(load_signals(signals, within("signals", parts)), rankers, clock, baskets)


def _weighted(context: ModelContext, content: list[Rows], k: int, *by_users: Rows) -> Rows:
    weights = [_CONTENT / len(content)] * len(content) + [1.0] * len(by_users)
    return context.best(
        Rows.across(len(context.requests), weights), Rows.stack([*content, *by_users]), k
    )


def _shap(extracted: Extracted, ranker: Ranker) -> Iterable[tuple[Signal[Any] | None, float]]:
    """Each feature's part in the gap between the first candidate's score and the median's."""
    features = extracted.features
    # Two rows cost a thirtieth of what all candidates would.
    pair = np.column_stack([features[:, 0], np.median(features, axis=1)])
    return zip(extracted.signals, ranker.contributions(pair), strict=True)


def _by_signal(
    terms: Iterable[tuple[Signal[Any] | None, float]],
) -> dict[Signal[Any] | None, float]:
    sums: dict[Signal[Any] | None, float] = defaultdict(float)
    for signal, term in terms:
        sums[signal] += float(term)
    return sums


def _with_head(retrieved: Rows, head: Rows) -> Rows:
    """The retrieved lists behind a reranked head, with their scores scaled to lie below its."""
    last = np.maximum(head.lengths - 1, 0)
    with_tail = retrieved.lengths > head.lengths
    scale = np.zeros(retrieved.height, np.float32)
    before = retrieved.weight[(retrieved.start + last)[with_tail]]
    after = head.weight[(head.start + last)[with_tail]]
    scale[with_tail] = after / np.where(before > 0, 2 * before, 1)
    column, score = retrieved.column.copy(), retrieved.weight * scale.repeat(retrieved.lengths)
    cells = runs(retrieved.start, head.lengths)
    column[cells], score[cells] = head.column, head.weight
    return Rows(retrieved.start, retrieved.stop, column, score)
