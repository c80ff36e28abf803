"""Rows that change: each can be replaced or adjusted without touching the others."""

import threading
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from graphrec.sparse.compiled import kernel
from graphrec.sparse.rows import WHOLE, Indices, Mask, Offsets, Rows

Counter: TypeAlias = Callable[[Indices, int], Rows]

_STRETCH = 256


def padded(array: NDArray[Any], size: int, fill: float = 0) -> NDArray[Any]:
    """The array itself if it is long enough, else a copy with room to spare at its end."""
    if len(array) >= size:
        return array
    longer = np.zeros(size + size // 4, array.dtype)
    if fill:  # Zeros that nobody has written take no memory.
        longer[:] = fill
    longer[: len(array)] = array
    return longer


class LiveRows:
    """Integer rows in one arena. A row that outgrows its room moves to the arena's end."""

    def __init__(self, rows: Rows | None = None) -> None:
        if rows is None:
            rows = Rows.sized(np.empty(0, np.int64), [], np.empty(0, np.int32))
        self.rows = Rows(rows.start.copy(), rows.stop.copy(), rows.column, rows.weight)
        self._room_end = rows.stop.copy()
        self.used = len(rows.column)

    def reserve(self, height: int, cells: int = 0) -> None:
        """Make sure of `height` rows, and of free space for `cells` more cells."""
        start, stop, column, weight = self.rows
        size = self.used + cells
        if len(start) < height or len(column) < size:
            self._room_end = padded(self._room_end, height)
            self.rows = Rows(
                padded(start, height),
                padded(stop, height),
                padded(column, size),
                padded(weight, size),
            )

    def put(self, indices: Indices, block: Rows) -> None:
        """Replace some rows by those of a packed block. Readers of other rows may carry on."""
        cells = len(block.column)
        self.reserve(int(indices.max(initial=-1)) + 1, cells)
        self.rows.column[self.used : self.used + cells] = block.column
        self.rows.weight[self.used : self.used + cells] = block.weight
        self.rows.start[indices] = block.start + self.used
        self.rows.stop[indices] = self._room_end[indices] = block.stop + self.used
        self.used += cells

    def add(self, row: Indices, column: Indices, delta: Indices) -> None:
        """Adjust cells. Rows sorted strongest first stay so, and a cell that reaches zero goes."""
        done = 0
        while done < len(row):
            done, self.used = _add(*self.rows, self._room_end, self.used, row, column, delta, done)
            if done < len(row):
                self.reserve(row[done] + 1)
                self._move(row[done], len(self.rows.row(row[done])[0]) + 1)

    def append(self, row: Indices, column: Indices) -> None:
        """Add a cell of weight 1 to the end of each of some rows, which may repeat."""
        self.reserve(int(row.max(initial=-1)) + 1)
        done = 0
        while (done := _append(self.rows, self._room_end, row, column, done)) < len(row):
            self._move(row[done], len(self.rows.row(row[done])[0]) + 1)

    def replace(self, row: int, columns: Indices | list[int]) -> None:
        """Make one row hold these columns, in this order, each with weight 1."""
        self.reserve(row + 1)
        if self.rows.start[row] + len(columns) > self._room_end[row]:
            self._move(row, len(columns))
        self.rows.stop[row] = self.rows.start[row] + len(columns)
        held, weights = self.rows.row(row)
        held[:], weights[:] = columns, 1

    def _move(self, row: int, needed: int) -> None:
        self.reserve(0, _room(needed))
        self.used = _move(*self.rows, self._room_end, self.used, int(row), needed)


class RowCache:
    """One relation's rows, strongest first, each fetched or counted when it is first read."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self.clear()

    @property
    def nbytes(self) -> int:
        """The memory that the rows take, with the room that they have to grow."""
        return self._live.rows.column.nbytes + self._live.rows.weight.nbytes

    def clear(self) -> None:
        """Let go of every row. Those that readers have in hand stay valid."""
        with self._lock:
            self._live = LiveRows()
            self._depth: Indices = np.zeros(0, np.int32)  # How deep each row is held; 0 for not.
            self._changing = np.zeros(0, np.bool_)

    def missing(self, items: Indices, depth: int) -> Indices:
        """The distinct items whose rows are not held to that depth."""
        self._cover(items)
        absent = items[self._depth[items] < depth]
        return np.unique(absent) if len(absent) else absent

    def read(self, items: Indices, depth: int, count: Counter) -> Rows:
        """Rows by item index, of which at least the items' are held to `depth`."""
        with self._lock:
            missing = self.missing(items, depth)
            if len(missing):
                # A cut row cannot be adjusted, so a row that has changed once is held whole.
                changing = self._changing[missing]
                for some, wanted in ((missing[changing], WHOLE), (missing[~changing], depth)):
                    if len(some):
                        self._hold(some, count(some, wanted), wanted)
            return self._live.rows

    def adjust(self, row: Indices, column: Indices, delta: Indices) -> None:
        """Apply changes of weight to the rows held whole, and drop the cut ones they touch."""
        self._live.add(row, column, _held_whole(row, delta, self._depth, self._changing))

    def drop(self, items: Indices) -> None:
        """Let go of some rows."""
        self._cover(items)
        self._depth[items] = 0

    def _cover(self, items: Indices) -> None:
        height = int(items.max(initial=-1)) + 1
        self._depth = padded(self._depth, height)
        self._changing = padded(self._changing, height)

    def _hold(self, items: Indices, block: Rows, depth: int) -> None:
        self._live.put(items, block)
        self._depth[items] = np.where(block.lengths < depth, WHOLE, depth)
        self._drop_garbage()

    def _drop_garbage(self) -> None:
        """Rows fetched again leave their old cells behind, which must not pile up."""
        rows = self._live.rows
        if self._live.used < len(rows.column) * 0.9:
            return
        if rows.lengths.sum() < self._live.used // 2:
            self._live = LiveRows(rows.pack())


@kernel
def _held_whole(row: Indices, delta: Indices, depth: Indices, changing: Mask) -> Indices:
    """The changes to the rows that are held whole, and 0 for any other row, which is dropped."""
    kept = np.zeros(len(row), np.int32)
    for at, index in enumerate(row):
        if index < len(depth):
            changing[index] = True
            kept[at] = delta[at] * (depth[index] == WHOLE)
            depth[index] *= depth[index] == WHOLE
    return kept


@kernel
def _room(needed: int) -> int:
    return needed + needed // 2 + 4


@kernel
def _move(
    starts: Offsets,
    stops: Offsets,
    columns: Indices,
    weights: Indices,
    room_end: Offsets,
    used: int,
    index: int,
    needed: int,
) -> int:
    """Move a row to the arena's free end, and give the new end."""
    start, length = starts[index], stops[index] - starts[index]
    for at in range(length):
        columns[used + at], weights[used + at] = columns[start + at], weights[start + at]
    end = used + _room(needed)
    starts[index], stops[index], room_end[index] = used, used + length, end
    return end


@kernel
def _add(
    starts: Offsets,
    stops: Offsets,
    columns: Indices,
    weights: Indices,
    room_end: Offsets,
    used: int,
    row: Indices,
    column: Indices,
    delta: Indices,
    first: int,
) -> tuple[int, int]:
    """Apply changes from `first` on, until the arena is too small. Gives where, and `used`."""
    for change in range(first, len(row)):
        index, target = np.int64(row[change]), column[change]
        if not delta[change]:
            continue
        if index >= len(starts):
            return change, used
        length = stops[index] - starts[index]
        place = _find(columns[starts[index] : stops[index]], target)
        if place == length and stops[index] == room_end[index]:
            if used + _room(length + 1) > len(columns):
                return change, used
            used = _move(starts, stops, columns, weights, room_end, used, int(index), length + 1)
        start, stop = starts[index], stops[index]
        at = start + place
        if at == stop:
            weights[at] = 0
            stop += 1
        weight = weights[at] + delta[change]
        while at > start and _outranks(weight, target, weights[at - 1], columns[at - 1]):
            columns[at], weights[at] = columns[at - 1], weights[at - 1]
            at -= 1
        while at + 1 < stop and _outranks(weights[at + 1], columns[at + 1], weight, target):
            columns[at], weights[at] = columns[at + 1], weights[at + 1]
            at += 1
        columns[at], weights[at] = target, weight
        stops[index] = stop - (weight == 0)
    return len(row), used


@kernel
def _append(rows: Rows, room_end: Offsets, row: Indices, column: Indices, first: int) -> int:
    """Append cells from `first` on, and stop at one whose row has no room."""
    for cell in range(first, len(row)):
        at = rows.stop[row[cell]]
        if at == room_end[row[cell]]:
            return cell
        rows.column[at], rows.weight[at] = column[cell], 1
        rows.stop[row[cell]] += 1
    return len(row)


@kernel
def _outranks(weight: int, column: int, other_weight: int, other_column: int) -> bool:
    return weight > other_weight or (weight == other_weight and column < other_column)


@kernel
def _find(columns: Indices, target: int) -> int:
    """A cell's place, or the row's length. Whole stretches are ruled out first, with SIMD."""
    low = 0
    while low + _STRETCH <= len(columns):
        stretch, found = columns[low : low + _STRETCH], 0
        for place in range(len(stretch)):
            found += stretch[place] == target
        if found:
            break
        low += _STRETCH
    for place in range(low, len(columns)):
        if columns[place] == target:
            return place
    return len(columns)
