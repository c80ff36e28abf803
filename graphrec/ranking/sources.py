"""Candidate sources, which score items for a request, and the kernels that read them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphrec.graph.relations import FOLLOWED_BY
from graphrec.sparse.compiled import Scratch, kernel, vector_kernel
from graphrec.sparse.rows import WHOLE, Indices, Offsets, Rows
from graphrec.sparse.spread import room_for, scatter

Floats = NDArray[np.float32]


class Source(NamedTuple):
    """`seeds @ rows`: for each request, a score for each item that it reaches.

    Attributes:
        seeds: float64 weights, with one row a request.
        rows: float32 weights.
        weight: its weight in the retrieval score; 0 makes it a feature only.
        depth: how many cells to read from the head of each row.
        features: whether its score, and that as a share of the request's best, are features.
    """

    seeds: Rows
    rows: Rows
    weight: float = 0.0
    depth: int = WHOLE
    features: bool = True


def as_shares(rows: Rows) -> Rows:
    """Packed rows, each divided by its sum."""
    owners = rows.owners()
    sums = np.bincount(owners, rows.weight, rows.height)
    return rows.weighted((rows.weight / sums[owners]).astype(np.float32))


def damped(rows: Rows) -> Rows:
    """Sequence weights with diminishing returns, in units of one direct succession."""
    return rows.weighted(np.log1p(rows.weight.astype(np.float32) / FOLLOWED_BY.window[0]))


@kernel
def score_candidates(
    seeds: Rows, rows: Rows, depth: int, blocked: Rows, candidates: Rows, buffers: Scratch
) -> Floats:
    """Each candidate's score, and below it that score as a share of the request's best."""
    values = np.empty((2, len(candidates.column)), np.float32)
    total = buffers.total
    for request in range(len(candidates.start)):
        if candidates.start[request] == candidates.stop[request]:
            continue
        touched, scale = _score(seeds, request, rows, depth, blocked, buffers)
        for cell in range(
            np.uint64(candidates.start[request]), np.uint64(candidates.stop[request])
        ):
            score = total[np.uint32(candidates.column[cell])]
            values[0, cell], values[1, cell] = score, score * scale
        for item in buffers.touched[:touched]:
            total[item] = 0.0
    return values


@kernel
def retrieve(
    seeds: Rows, rows: Rows, depth: int, blocked: Rows, buffers: Scratch
) -> tuple[Offsets, Indices, Floats, Floats]:
    """Every item that each request reaches, in no order.

    Returns:
        How many each reaches, the items, their scores, and those as shares of the request's best.
    """
    count, total = len(seeds.start), buffers.total
    room = room_for(seeds.start, seeds.stop, seeds.column, rows.start, rows.stop, depth, len(total))
    lengths, column = np.empty(count, np.int64), np.empty(room, np.int32)
    score, share = np.empty(room, np.float32), np.empty(room, np.float32)
    size = np.uint64(0)
    for request in range(count):
        lengths[request], scale = _score(seeds, request, rows, depth, blocked, buffers)
        for item in buffers.touched[: lengths[request]]:
            column[size], score[size], share[size] = item, total[item], total[item] * scale
            total[item] = 0.0
            size += np.uint64(1)
    return lengths, column[:size], score[:size], share[:size]


@kernel
def look_up(retrieved: Rows, scores: Floats, candidates: Rows, cell_of: Indices) -> Floats:
    """What `score_candidates` gives, for each of some sources whose rows are already stacked."""
    count = len(candidates.start)
    # Items that are no candidate go to a spare first cell, which saves a branch.
    values = np.zeros(
        (len(retrieved.start) // max(count, 1), 2, len(candidates.column) + 1), np.float32
    )
    for request in range(count):
        cells = range(candidates.start[request], candidates.stop[request])
        for cell in cells:
            cell_of[candidates.column[cell]] = cell + 1
        for source in range(len(values) if len(cells) else 0):
            row, score, share = source * count + request, values[source, 0], values[source, 1]
            for at in range(np.uint64(retrieved.start[row]), np.uint64(retrieved.stop[row])):
                place = np.uint32(cell_of[np.uint32(retrieved.column[at])])
                score[place], share[place] = scores[at], retrieved.weight[at]
        for cell in cells:
            cell_of[candidates.column[cell]] = 0
    return values[:, :, 1:]


@kernel
def _score(
    seeds: Rows, request: int, rows: Rows, depth: int, blocked: Rows, buffers: Scratch
) -> tuple[int, float]:
    """Fill the buffer for one request: how many cells it touched, and one over the best."""
    touched = scatter(seeds, request, rows, depth, buffers)
    if len(blocked.start):
        for item in blocked.column[blocked.start[request] : blocked.stop[request]]:
            buffers.total[item] = 0.0
    best = 0.0
    for cell in buffers.touched[:touched]:
        best = max(best, buffers.total[cell])
    return touched, 1.0 / best if best else 0.0


@vector_kernel
def cosines(seeds: Rows, of_seeds: Floats, candidates: Rows, of_candidates: Floats) -> Floats:
    """The cosine of each candidate's unit vector and its history's mean vector.

    The last vector stands for every item past the end.
    """
    values = np.empty(len(candidates.column), np.float32)
    new_item, width = len(of_seeds) - 1, of_seeds.shape[1]
    mean = np.empty(width, np.float32)
    for request in range(len(candidates.start)):
        mean[:] = 0
        for cell in range(seeds.start[request], seeds.stop[request]):
            item, weight = min(seeds.column[cell], new_item), np.float32(seeds.weight[cell])
            for axis in range(width):
                mean[axis] += weight * of_seeds[item, axis]
        size = np.float32(1e-12)
        for axis in range(width):
            size += mean[axis] * mean[axis]
        mean /= np.sqrt(size)
        for cell in range(candidates.start[request], candidates.stop[request]):
            vector = of_candidates[min(candidates.column[cell], new_item)]
            dot = np.float32(0)
            for axis in range(width):
                dot += mean[axis] * vector[axis]
            values[cell] = dot
    return values
