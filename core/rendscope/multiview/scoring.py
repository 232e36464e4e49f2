"""How close a cloud is to a true surface."""

import numpy as np
from numpy import ndarray
from scipy.spatial import KDTree

TOLERANCE = 0.02  # of the longest side


def f_score(points: ndarray, truth: ndarray, tolerance: float = TOLERANCE) -> float:
    """The harmonic mean of the shares of each cloud that lie within `tolerance` of the other."""
    precision, recall = (
        np.isfinite(KDTree(b).query(a, distance_upper_bound=tolerance)[0]).mean()
        for a, b in ((points, truth), (truth, points))
    )
    return float(2 * precision * recall / max(precision + recall, 1e-12))
