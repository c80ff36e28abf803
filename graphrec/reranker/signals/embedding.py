"""A graph embedding: vectors under which a history points at the item that came next."""

import numpy as np

from graphrec.graph.compiled import vector_kernel
from graphrec.graph.graph import Graph
from graphrec.graph.rows import Indices, Offsets
from graphrec.parts import Parts
from graphrec.reranker.scene import Scene, Sheet
from graphrec.reranker.signals.base import Signal
from graphrec.reranker.signals.vectors import affinities
from graphrec.reranker.trails import Floats

_WIDTH = 64
_PASSES = 6
_MOST_STEPS = 20_000_000
_RIVALS = 24
_RATE = 0.08
_DECAY = 0.05
_CONTEXT = (np.arange(1, 9) ** -0.8).astype(np.float32)  # The weights of the items before.


class Embedding(Signal):
    name = "embedding"
    phrase = "overall taste"

    @classmethod
    def fit(cls, graph: Graph) -> Parts:
        used = np.flatnonzero(graph.catalogue.popularity).astype(np.int32)
        sequences = graph.items_of.pack()
        places = sequences.places()
        targets = np.flatnonzero(places)
        random = np.random.default_rng(0)
        # The spare last row, of zeros, stands for items recorded after the fit.
        context, target = np.zeros((2, len(graph.catalogue) + 1, _WIDTH), np.float32)
        for vectors in (context, target):
            vectors[used] = random.standard_normal((len(used), _WIDTH), np.float32) * 0.05
        for done in range(_PASSES):
            order = random.permutation(targets)[: _MOST_STEPS // _PASSES]
            rate = _RATE * (1 - done / _PASSES)
            _train(sequences.column, order, places[order], used, context, target, rate, done)
        context += target
        return {"context": context, "target": target}

    def describe(self, scene: Scene, sheet: Sheet) -> None:
        context, target = self.parts["context"], self.parts["target"]
        sheet["taste"], sheet["taste, as a cosine"] = affinities(
            scene.seeds.lasting, context, sheet.candidates, target
        )
        _, sheet["near last"] = affinities(scene.seeds.last, context, sheet.candidates, target)
        _, sheet["near all"] = affinities(scene.seeds.even, context, sheet.candidates, target)


@vector_kernel
def _train(
    sequence: Indices,
    order: Offsets,
    places: Offsets,
    used: Indices,
    context: Floats,
    target: Floats,
    rate: float,
    seed: int,
) -> None:
    """One pass of stochastic descent on a softmax over the next item and some random rivals.

    An item's vector in a history is `context + target`. Sharing the second part is what lets an
    item with a handful of events learn anything.
    """
    np.random.seed(seed)
    query, pull = np.empty(_WIDTH, np.float32), np.empty(_WIDTH, np.float32)
    items, chances = np.empty(_RIVALS + 1, np.int32), np.empty(_RIVALS + 1, np.float32)
    rivals = used[np.random.randint(0, max(len(used), 1), 2**20 * (len(order) > 0))]
    step, decay = np.float32(rate), np.float32(rate * _DECAY)
    for example, cell in enumerate(order):
        before = min(places[example], len(_CONTEXT))
        scale = np.float32(1) / np.sqrt(np.sum(_CONTEXT[:before] ** 2))
        query[:], pull[:] = 0, 0
        for age in range(before):
            item, weight = sequence[cell - 1 - age], _CONTEXT[age] * scale
            for axis in range(_WIDTH):
                query[axis] += weight * (context[item, axis] + target[item, axis])

        first = np.random.randint(0, len(rivals) - _RIVALS)
        for at in range(_RIVALS + 1):
            item = items[at] = rivals[first + at] if at else sequence[cell]
            score = np.float32(0)
            for axis in range(_WIDTH):
                score += query[axis] * target[item, axis]
            chances[at] = np.exp(min(score, np.float32(60)))
        chances /= chances.sum() + np.float32(1e-30)

        for at, item in enumerate(items):
            if at and chances[at] < 0.01:
                continue
            error, shrink = step * (np.float32(at == 0) - chances[at]), decay * np.float32(at == 0)
            for axis in range(_WIDTH):
                pull[axis] += error * target[item, axis]
                target[item, axis] += error * query[axis] - shrink * target[item, axis]
        for age in range(before):
            item, weight = sequence[cell - 1 - age], _CONTEXT[age] * scale
            for axis in range(_WIDTH):
                context[item, axis] += weight * (pull[axis] - decay * context[item, axis])
                target[item, axis] += weight * pull[axis] * np.float32(0.5)
