"""How like the history an item is by its text, or by its tags and categories."""

from abc import ABC, abstractmethod
from itertools import chain
from typing import ClassVar

import numpy as np
import pandas as pd

from graphrec.graph import attributes
from graphrec.graph.attributes import Attributes
from graphrec.graph.catalogue import Catalogue
from graphrec.ids import category_key
from graphrec.parts import Parts, json_part, nest, read_json, within
from graphrec.ranking.context import SEEDS, SIMILAR, FeatureContext, FeatureMatrix, FitContext
from graphrec.ranking.encoders import Kind
from graphrec.ranking.live import FollowsCatalogue
from graphrec.ranking.signals.base import Signal
from graphrec.ranking.sources import Floats, Source
from graphrec.ranking.tfidf import MOST_TERMS, Tfidf, count_tags, count_words, postings
from graphrec.sparse.compiled import kernel, scratch
from graphrec.sparse.live_rows import LiveRows
from graphrec.sparse.rows import WHOLE, Indices, Rows
from graphrec.sparse.spread import spread

_QUERY_TERMS = 32
_POSTINGS = 50
_WEIGHT = 0.6  # In retrieval.
_POPULARITY = 0.1
_COSINES = ("last", "recent", "recent, squared", "all, squared", "nearest")


class _Index(FollowsCatalogue):
    """Items that nobody had at the fit, or that have changed since, have postings of their own."""

    def __init__(self, signal: "_Terms", parts: Parts) -> None:
        super().__init__(parts)
        self._signal, self._columns = signal, read_json(parts["columns"])
        self._tfidf = Tfidf(**within("tfidf", parts))
        self._vectors = LiveRows(Rows.from_parts(within("vectors", parts)))
        self.terms, self.postings = len(self._tfidf.idf), Rows.from_parts(within("postings", parts))
        self._index_new(parts["new"])

    @property
    def vectors(self) -> Rows:
        return self._vectors.rows

    def encode(self, catalogue: Catalogue, items: Indices) -> None:
        fresh = self._tfidf.vectors(self._signal.count(_cells(catalogue, self._columns, items)))
        self._vectors.reserve(len(catalogue))
        # A change of stock or price leaves the terms as they were.
        differs = np.array(
            [
                not np.array_equal(fresh.row(at)[0], self.vectors.row(item)[0])
                for at, item in enumerate(items)
            ]
        )
        if differs.any():
            self._vectors.put(items[differs], fresh.pick(differs).pack())
            self._index_new(np.union1d(self._new, items[differs]))

    def _index_new(self, items: Indices) -> None:
        self._new = items
        self.new_postings = postings(
            self.vectors, items, np.ones(len(items)), self.terms, _POSTINGS
        )


class _Terms(Signal[_Index], ABC):
    """TF-IDF over the attributes of one kind. An id is never read, since it may encode a label."""

    kind: ClassVar[Kind]

    @abstractmethod
    def count(self, cells: Attributes) -> list[Rows]:
        """The counts of each kind of term in some items' attributes."""

    def applies(self, context: FitContext) -> bool:
        return self.kind in context.item_kinds.values()

    def prepare(self, context: FitContext) -> Parts:
        catalogue = context.graph.catalogue
        columns = [name for name, kind in context.item_kinds.items() if kind == self.kind]
        counts = self.count(_cells(catalogue, columns, context.graph.all_items))
        tfidf = Tfidf.fit(counts)
        return (
            {"columns": json_part(columns)}
            | nest("tfidf", tfidf.to_parts())
            | nest("vectors", tfidf.vectors(counts).to_parts())
            | FollowsCatalogue.parts_of(catalogue)
        )

    def fit(self, context: FitContext) -> Parts:
        prepared, users = context.prepared[self.name], context.graph.catalogue.popularity
        vectors, terms = Rows.from_parts(within("vectors", prepared)), len(prepared["tfidf/idf"])
        used, new = (np.flatnonzero(some).astype(np.int32) for some in (users, users == 0))
        # Among items that match alike, the popular ones are likelier answers.
        rows = postings(vectors, used, users[used] ** _POPULARITY, terms, _POSTINGS)
        return nest("postings", rows.to_parts()) | {"new": new}

    def load(self, parts: Parts) -> _Index:
        return _Index(self, parts)

    def sources(self, state: _Index, context: FeatureContext) -> dict[str, Source]:
        index = state.current(context.catalogue)
        query = spread(context.seeds.lasting, index.vectors, index.terms, _QUERY_TERMS)
        query = query.weighted(query.weight.astype(np.float64))
        sources = {f"by {self.name}": Source(query, index.postings, _WEIGHT, features=False)}
        if len(index.new_postings.column):
            sources[f"new by {self.name}"] = Source(
                query, index.new_postings, _WEIGHT, features=False
            )
        return sources

    def add_features(self, state: _Index, context: FeatureContext, features: FeatureMatrix) -> None:
        seeds, slots = context.seeds, scratch(state.terms).mark
        cosines = _cosines(seeds.lasting, features.candidates, state.vectors, slots)
        features.update(zip((f"{self.name} like {to}" for to in _COSINES), cosines, strict=True))
        # An item without events has no edges, but may read like the items that the edges reach.
        like_reached = _cosines(context.reached, features.candidates, state.vectors, slots)
        features[f"{self.name} like the neighbours"] = like_reached[1]
        features[f"{self.name} like the neighbours, squared"] = like_reached[3]
        # The network can then weigh content afresh where nothing else is known.
        unused = features["unused"] = context.catalogue.popularity[features.item] == 0
        for like in ("recent", "recent, squared", "the neighbours"):
            name = f"{self.name} like {like}"
            features[f"{name}, if unused"] = features[name] * unused

    def similar(self, state: _Index, context: FeatureContext) -> Rows:
        sources = self.sources(state, context).values()
        each = [context.model.best(s.seeds, s.rows, SIMILAR) for s in sources]
        both = Rows.across(len(context.requests), [1.0] * len(each))
        found = spread(both, Rows.stack(each), context.width, WHOLE)
        slots = scratch(state.terms).mark
        return found.weighted(_cosines(context.seeds.last, found, state.vectors, slots)[0])


class Text(_Terms):
    reason = "its text"
    kind = "text"

    def count(self, cells: Attributes) -> list[Rows]:
        texts = [
            " ".join(str(cell) for cell in own if cell) for own in zip(*cells.values(), strict=True)
        ]
        return [count_words(texts, pairs) for pairs in (False, True)]


class Tags(_Terms):
    reason = "its tags and categories"
    kind = "category"

    def count(self, cells: Attributes) -> list[Rows]:
        columns = []
        for name, values in cells.items():
            codes, distinct = pd.factorize(values)
            tags = [own if isinstance(own, tuple) else (own,) for own in distinct] + [()]
            terms = [[f"{name}={category_key(str(tag))}" for tag in own] for own in tags]
            columns.append([terms[code] for code in codes.tolist()])
        return [count_tags([list(chain(*own)) for own in zip(*columns, strict=True)])]


def _cells(catalogue: Catalogue, columns: list[str], items: Indices) -> Attributes:
    return attributes.pick({name: catalogue.attributes[name] for name in columns}, items)


@kernel
def _cosines(seeds: Rows, candidates: Rows, vectors: Rows, slot_of: Indices) -> Floats:
    """`_COSINES` of each candidate and its history, from its exact cosine to each seed."""
    values = np.zeros((len(_COSINES), len(candidates.column)), np.float32)
    table = np.empty((SEEDS * MOST_TERMS + 1, SEEDS), np.float32)
    dots = np.zeros(SEEDS, np.float32)
    for request in range(len(seeds.start)):
        history = seeds.column[seeds.start[request] : seeds.stop[request]]
        shares = seeds.weight[seeds.start[request] : seeds.stop[request]]
        _tabulate(history, vectors, slot_of, table)
        for cell in range(candidates.start[request], candidates.stop[request]):
            for at in _terms(vectors, candidates.column[cell]):
                slot = slot_of[vectors.column[at]]
                for age in range(len(history) if slot else 0):
                    dots[age] += table[slot, age] * vectors.weight[at]
            values[0, cell] = dots[0]
            for age in range(len(history)):
                values[1, cell] += shares[age] * dots[age]
                values[2, cell] += shares[age] * dots[age] ** 2
                values[3, cell] += dots[age] ** 2
                values[4, cell] = max(values[4, cell], dots[age])
                dots[age] = 0
        for seed in history:
            for at in _terms(vectors, seed):
                slot_of[vectors.column[at]] = 0
    return values


@kernel
def _tabulate(history: Indices, vectors: Rows, slot_of: Indices, table: Floats) -> None:
    """Give each of the history's terms a slot in the table, with its weight in every seed."""
    slots = 0
    for age, seed in enumerate(history):
        for at in _terms(vectors, seed):
            term = vectors.column[at]
            if slot_of[term] == 0:
                slots += 1
                slot_of[term] = slots
                table[slots, :] = 0
            table[slot_of[term], age] = vectors.weight[at]


@kernel
def _terms(vectors: Rows, item: int) -> range:
    """The cells of an item's vector. An item that only events brought in has none."""
    if item >= len(vectors.start):
        return range(0)
    return range(vectors.start[item], vectors.stop[item])
