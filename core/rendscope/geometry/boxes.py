"""Overlaps of boxes, each [x0, y0, x1, y1]."""

import numpy as np
from numpy import ndarray


def paired_iou(a: ndarray, b: ndarray) -> ndarray:
    """Intersection over union of boxes (..., 4) that broadcast against each other."""
    sides = (np.minimum(a[..., 2:], b[..., 2:]) - np.maximum(a[..., :2], b[..., :2])).clip(0)
    shared = sides[..., 0] * sides[..., 1]
    first, second = ((x[..., 2] - x[..., 0]) * (x[..., 3] - x[..., 1]) for x in (a, b))
    return shared / (first + second - shared + 1e-300)


def box_iou(a: ndarray, b: ndarray) -> ndarray:
    """(A, B) for boxes (A, 4) and (B, 4)."""
    return paired_iou(a[:, None], b[None])
