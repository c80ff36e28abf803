"""Comparing candidates with a history, where items are vectors."""

import numpy as np

from graphrec.graph.compiled import vector_kernel
from graphrec.graph.rows import Rows
from graphrec.reranker.trails import Floats


@vector_kernel
def affinities(seeds: Rows, of_seeds: Floats, candidates: Rows, of_candidates: Floats) -> Floats:
    """Each candidate's dot product with its history's mean vector, and below it their cosine.

    The last vector stands for every item past the end.
    """
    values = np.empty((2, len(candidates.column)), np.float32)
    newcomer, width = len(of_seeds) - 1, of_seeds.shape[1]
    mean = np.empty(width, np.float32)
    for request in range(len(candidates.start)):
        mean[:] = 0
        for cell in range(seeds.start[request], seeds.stop[request]):
            item, weight = min(seeds.column[cell], newcomer), np.float32(seeds.weight[cell])
            for axis in range(width):
                mean[axis] += weight * of_seeds[item, axis]
        size = np.float32(0)
        for axis in range(width):
            size += mean[axis] * mean[axis]
        for cell in range(candidates.start[request], candidates.stop[request]):
            item = np.uint32(min(candidates.column[cell], newcomer))
            dot = own_size = np.float32(0)
            for axis in range(width):
                dot += mean[axis] * of_candidates[item, axis]
                own_size += of_candidates[item, axis] * of_candidates[item, axis]
            values[0, cell] = dot
            values[1, cell] = dot / np.sqrt(size * own_size + np.float32(1e-12))
    return values
