"""The mapping between callers' ids and the append-only indices that break ties."""

import re
from collections.abc import Iterable
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from graphrec.graph.rows import Indices
from graphrec.ids import Id, id_key, name_key

UNKNOWN = -1


class Vocabulary:
    """Ids in the order in which they were first seen. An erased id leaves `None` in its place."""

    def __init__(self, ids: "pd.Index[Any] | list[Id | None]", *, names: bool = False) -> None:
        self.key = name_key if names else id_key
        self._ids = _as_index(ids) if isinstance(ids, list) else ids
        self._added: list[Id | None] = []
        self._erased: set[int] = set()
        if self._ids.dtype == object:
            self._erased.update(np.flatnonzero(self._ids.isna()).tolist())

    def __len__(self) -> int:
        return len(self._ids) + len(self._added)

    @cached_property
    def _index_of(self) -> dict[str, int]:
        return {self.key(id_): at for at, id_ in enumerate(self.tolist()) if id_ is not None}

    def index(self, id_: Id) -> int:
        """The index of an id, or `UNKNOWN`."""
        return self._index_of.get(self.key(id_), UNKNOWN)

    def indices(self, ids: Iterable[Id]) -> Indices:
        return np.array([self.index(id_) for id_ in ids], np.int32)

    def add(self, id_: Id) -> int:
        """The index of an id, which is appended if it is new."""
        index = self._index_of.setdefault(self.key(id_), len(self))
        if index == len(self):
            self._added.append(self.conformed(id_))
        return index

    def conformed(self, id_: Id) -> Id:
        """An id with the type of the others, where its text allows: "24" among integers is 24."""
        if self.key is name_key:
            return str(id_).strip()
        if not len(self._ids) or self._ids.dtype == object:
            return id_
        if self._ids.dtype.kind not in "iu":
            return str(id_)
        return int(id_) if re.fullmatch(r"0|-?[1-9][0-9]{0,17}", str(id_)) else id_

    def erase(self, id_: Id) -> None:
        self._erased.add(self._index_of.pop(self.key(id_)))

    def take(self, indices: Any) -> Any:
        """The ids at some indices, as a pandas array of the caller's own type."""
        self.settle()
        ids = self._ids.array.take(indices)
        return pd.Index(ids).infer_objects().array if self._ids.dtype == object else ids

    def settle(self) -> None:
        """Merge the added ids into the array, after which threads may share `take`."""
        if self._added:
            added = _as_index(self._added)
            self._ids, self._added = self._ids.append(added) if len(self._ids) else added, []

    def tolist(self) -> list[Id | None]:
        ids: list[Id | None] = self._ids.tolist() + self._added
        for index in self._erased:
            ids[index] = None
        return ids


def _as_index(ids: list[Id | None]) -> "pd.Index[Any]":
    # Left to itself, pandas would turn integers beside a None into floats, and round them.
    return pd.Index(ids, dtype=object) if None in ids else pd.Index(ids)
