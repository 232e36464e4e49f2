"""Rows of uneven length, held as one flat array."""

import numpy as np
from numpy import ndarray


def offsets(counts: ndarray) -> ndarray:
    """Where each row starts, and last the total: (R,) -> (R + 1,)."""
    return np.concatenate([[0], np.cumsum(counts)]).astype(np.int64)


def spread(counts: ndarray) -> tuple[ndarray, ndarray]:
    """For each item of rows with these lengths: its row, and its place in the row."""
    row = np.repeat(np.arange(len(counts)), counts)
    return row, np.arange(len(row)) - offsets(counts)[row]


def take_rows(starts: ndarray, rows: ndarray) -> tuple[ndarray, ndarray]:
    """For each item of the chosen rows: its position in `rows`, and its index in the flat array."""
    owner, place = spread(starts[rows + 1] - starts[rows])
    return owner, starts[rows][owner] + place


def rows_by(group: ndarray) -> list[ndarray]:
    """The indexes of each group's items, in the order of the groups. Those of group -1 are left out."""
    rows = np.flatnonzero(group >= 0)
    rows = rows[np.argsort(group[rows], kind="stable")]
    return np.split(rows, np.flatnonzero(np.diff(group[rows])) + 1)


def sum_by(row: ndarray, values: ndarray, rows: int) -> ndarray:
    total = np.zeros(rows, np.result_type(values, float))
    np.add.at(total, row, values.astype(total.dtype, copy=False))
    return total


def max_by(row: ndarray, values: ndarray, rows: int) -> ndarray:
    largest = np.full(rows, -np.inf)
    np.maximum.at(largest, row, values.astype(float, copy=False))
    return largest


def min_by(row: ndarray, values: ndarray, rows: int) -> ndarray:
    return -max_by(row, -values, rows)


def best_by(row: ndarray, values: ndarray) -> ndarray:
    """The index of the largest value in each row that has any, in the order of the rows."""
    order = np.lexsort((-values, row))
    return order[np.diff(row[order], prepend=-1) != 0]
