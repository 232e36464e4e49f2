"""Vectors in space, one row each."""

import numpy as np
from numpy import ndarray

# No axis or diagonal of anything that people model lies along these, so they break ties.
SKEW = np.array([0.5377, 0.3188, 0.7805])
_OTHER_SKEW = np.array([-0.4336, 0.8622, 0.2618])


def dot(a: ndarray, b: ndarray) -> ndarray:
    return np.einsum("...i,...i->...", a, b)


def norm(a: ndarray) -> ndarray:
    return np.sqrt(dot(a, a))


def unit(a: ndarray) -> ndarray:
    """A zero vector stays zero."""
    return a / (norm(a)[..., None] + 1e-300)


def cross(a: ndarray, b: ndarray) -> ndarray:
    """Several times as quick as numpy's on short arrays."""
    return a[..., [1, 2, 0]] * b[..., [2, 0, 1]] - a[..., [2, 0, 1]] * b[..., [1, 2, 0]]


def across(a: ndarray, axis: ndarray) -> ndarray:
    """What is left of `a` without its part along a unit axis."""
    return a - dot(a, axis)[..., None] * axis


def frame(axis: ndarray) -> tuple[ndarray, ndarray]:
    """The x and y that go with a unit z. Opposite axes get the same x."""
    x = unit(across(np.where(abs(dot(axis, SKEW))[..., None] < 0.99, SKEW, _OTHER_SKEW), axis))
    return x, cross(axis, x)


def sum_rows(row: ndarray, values: ndarray, rows: int) -> ndarray:
    """(M, W) -> (rows, W)."""
    return np.column_stack([np.bincount(row, column, rows) for column in values.T]).astype(float, copy=False)
