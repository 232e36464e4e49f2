"""Spatial indexes: segments that come near each other, and nearest points."""

import numba
import numpy as np
from numpy import ndarray
from scipy.spatial import KDTree

from rendscope import limits


def near_pairs(start: ndarray, end: ndarray, pad: ndarray) -> ndarray:
    """Pairs (M, 2) of complex segments, each once, among them all that come within both of their pads."""
    if len(start) < 2:
        return np.zeros((0, 2), np.int64)
    middle = (start + end) / 2
    # A k-d tree's order keeps neighbours together, which is all that the box tree needs.
    order = KDTree(np.column_stack([middle.real, middle.imag]), leafsize=4, compact_nodes=False).indices
    pairs = _search_box_tree(start[order], end[order], pad[order], limits.CONTACTS)
    limits.check(len(pairs), limits.CONTACTS, "places where strokes meet")
    return order[pairs]


@numba.njit(cache=True, nogil=True)
def _search_box_tree(start: ndarray, end: ndarray, pad: ndarray, limit: int) -> ndarray:
    """Node k has children 2k and 2k + 1, and halves its range of segments as the k-d tree did."""
    count = len(start)
    size = 2
    while size < 2 * count:
        size *= 2
    first, last = np.zeros(size, np.int64), np.zeros(size, np.int64)
    last[1] = count
    for k in range(1, size // 2):
        if last[k] - first[k] > 1:
            first[2 * k], last[2 * k + 1] = first[k], last[k]
            last[2 * k] = first[2 * k + 1] = (first[k] + last[k]) // 2
    box = np.zeros((size, 4))
    for k in range(size - 1, 0, -1):
        if last[k] - first[k] == 1:
            a, b = start[first[k]], end[first[k]]
            box[k, 0], box[k, 1] = min(a.real, b.real), min(a.imag, b.imag)
            box[k, 2], box[k, 3] = max(a.real, b.real), max(a.imag, b.imag)
        elif last[k] > first[k]:
            for axis in range(2):
                box[k, axis] = min(box[2 * k, axis], box[2 * k + 1, axis])
                box[k, axis + 2] = max(box[2 * k, axis + 2], box[2 * k + 1, axis + 2])

    found = []
    stack = np.zeros(128, np.int64)
    for i in range(count):
        middle, half = (start[i] + end[i]) / 2, (end[i] - start[i]) / 2
        stack[0], depth = 1, 1
        while depth:
            depth -= 1
            k = stack[depth]
            if last[k] <= i + 1:
                continue
            x, y = (box[k, 0] + box[k, 2]) / 2 - middle.real, (box[k, 1] + box[k, 3]) / 2 - middle.imag
            w, h = (box[k, 2] - box[k, 0]) / 2 + pad[i], (box[k, 3] - box[k, 1]) / 2 + pad[i]
            if abs(x) > w + abs(half.real) or abs(y) > h + abs(half.imag):
                continue
            # The segment's own normal separates too, or a long diagonal would meet everything.
            if abs(x * half.imag - y * half.real) > w * abs(half.imag) + h * abs(half.real):
                continue
            if last[k] - first[k] == 1:
                found.append(i)
                found.append(first[k])
            else:
                stack[depth], stack[depth + 1] = 2 * k, 2 * k + 1
                depth += 2
        if len(found) > 2 * limit:
            break
    return np.array(found, np.int64).reshape(-1, 2)


def nearest(points: ndarray, queries: ndarray, k: int) -> tuple[ndarray, ndarray]:
    """Distances and indexes (Q, k) of the nearest points. If there are too few, the farthest repeats."""
    ranks = np.minimum(np.arange(1, k + 1), len(points))
    tree = KDTree(points, compact_nodes=False, balanced_tree=False)  # quicker to build, and as quick to ask
    return tree.query(queries, ranks, workers=-1 if len(queries) > 20_000 else 1)
