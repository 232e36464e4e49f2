"""Joining pieces end to end. Piece i has the ends 2i and 2i + 1."""

import numba
import numpy as np
from numpy import ndarray
from scipy.sparse import coo_array, csr_array
from scipy.sparse.csgraph import connected_components

from rendscope.ragged import spread


@numba.njit(cache=True, nogil=True)
def match(pairs: ndarray, ends: int) -> ndarray:
    """Each end's partner, or -1, taking the pairs (M, 2) in order while both ends are free."""
    partner = np.full(ends, -1)
    for row in range(len(pairs)):
        a, b = pairs[row, 0], pairs[row, 1]
        if partner[a] < 0 and partner[b] < 0:
            partner[a], partner[b] = b, a
    return partner


def walk(partner: ndarray, priority: ndarray) -> tuple[ndarray, ndarray]:
    """The pieces in chain order, each as the end that it is entered by, and the chain of each.

    A closed chain is opened at its end of highest priority.
    """
    return _walk(partner, np.argsort(np.where(partner < 0, -np.inf, -priority), kind="stable"))


@numba.njit(cache=True, nogil=True)
def _walk(partner: ndarray, beginnings: ndarray) -> tuple[ndarray, ndarray]:
    entry, chain = np.zeros(len(partner) // 2, np.int64), np.zeros(len(partner) // 2, np.int64)
    seen = np.zeros(len(entry), np.int64)
    done, chains = 0, 0
    for beginning in beginnings:
        if seen[beginning // 2]:
            continue
        end = beginning
        while end >= 0 and not seen[end // 2]:
            seen[end // 2] = 1
            entry[done], chain[done] = end, chains
            done += 1
            end = partner[end ^ 1]
        chains += 1
    return entry, chain


def components(count: int, a: ndarray, b: ndarray) -> ndarray:
    """A number for each of `count` items, shared by those that the pairs (a, b) connect."""
    graph = coo_array((np.ones(len(a), bool), (a, b)), shape=(count, count))
    return connected_components(graph, directed=False)[1].astype(np.int64)


def overlaps(start: ndarray, end: ndarray, borders: ndarray) -> csr_array:
    """(intervals, bins): the length of each interval that lies between each two neighbouring borders."""
    bins = len(borders) - 1
    first = (np.searchsorted(borders, start, "right") - 1).clip(0, bins - 1)
    last = (np.searchsorted(borders, end, "left") - 1).clip(first, bins - 1)
    row, place = spread(last - first + 1)
    column = first[row] + place
    length = np.minimum(end[row], borders[column + 1]) - np.maximum(start[row], borders[column])
    return csr_array((length.clip(0), (row, column)), shape=(len(start), bins))
