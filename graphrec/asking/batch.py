"""Lists for many users at once."""

from collections.abc import Iterator
from contextlib import AbstractContextManager
from typing import Any

import pandas as pd

from graphrec.asking.options import Filters, allowed_items, as_time
from graphrec.asking.tables import ranked_table
from graphrec.graph.compiled import THREADS, chunks, in_parallel
from graphrec.graph.rows import Rows
from graphrec.ids import Id
from graphrec.models.engine import Engine
from graphrec.models.requests import Requests
from graphrec.progress import step
from graphrec.store.memory import MemoryStore

_ROWS_A_TASK = 500_000
_TASKS_A_WAVE = 8 * THREADS


class ManyLists:
    """The lists of many users, as a few tables at a time, so that any number fits in memory."""

    def __init__(self, engine: Engine, users: list[Id] | None, k: int, filters: Filters) -> None:
        graph = engine.store.snapshot()
        self._store = MemoryStore(graph, engine.bundle)
        self._engine = Engine(self._store, engine.model, engine.bundle)
        self._k, self._filters = k, filters
        if users is None:
            self._index = graph.active_users()
            self._ids = graph.users.take(self._index)
        else:
            asked = list({graph.users.key(user): user for user in users}.values())
            self._index, self._ids = graph.users.indices(asked), pd.Index(asked).array
        self.fallback: list[Id] = []

    def tables(self, lock: AbstractContextManager[Any]) -> Iterator[pd.DataFrame]:
        """The lock is held for one wave of tasks at a time, so that events can be recorded."""
        size = max(min(self._engine.model.batch, _ROWS_A_TASK // self._k), 1)
        tasks = chunks(len(self._index), size)
        with step("Recommending", len(self._index)) as advance:
            for wave in chunks(len(tasks), _TASKS_A_WAVE):
                with lock:
                    tables = self._wave(tasks[wave])
                advance(tasks[wave][-1].stop - tasks[wave][0].start)
                yield from tables

    def _wave(self, tasks: list[slice]) -> list[pd.DataFrame]:
        catalogue, repeat = self._store.catalogue, bool(self._filters.get("repeat"))
        allowed = allowed_items(catalogue, self._filters)
        time = as_time(self._filters.get("time"), catalogue.schema)
        # Merge recent changes now, since that is not safe once the threads are reading.
        self._store.graph.timelines.all()
        catalogue.items.settle()

        def answer(task: slice) -> tuple[pd.DataFrame, Rows]:
            people = self._store.people_at(self._index[task])
            requests = Requests.of(people, allowed, repeat=repeat, time=time)
            ranked = self._engine.rank(requests, self._k)
            return ranked_table(catalogue, ranked, user=self._ids[task]), requests.liked

        answers = in_parallel(answer, tasks)
        for task, (_, liked) in zip(tasks, answers, strict=True):
            if not liked.lengths.all():
                self.fallback += self._ids[task][liked.lengths == 0].tolist()
        return [table for table, _ in answers]
