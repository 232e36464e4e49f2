"""The pose in which a sheet is laid on the grid.

Each choice is a mode or a rounding, not a mean, so that an edit in one room seldom moves the grid under the others.
"""

import numpy as np
from numpy import ndarray
from scipy.spatial import KDTree

from rendscope.geometry.plane import as_complex, unit
from rendscope.hypergraph.layout import Pose
from rendscope.hypergraph.sheet import Sheet

_SCALE_STEP = 0.15  # of the logarithm
_PARALLEL = np.radians(1)
_SURE_SHARE = 0.25
_CROWD = 48  # nodes, which is more than most symbols have, so that copies of one differ


def densest(values: ndarray, weights: ndarray, reach: float) -> float:
    """The weighted median of the heaviest run of values that lie within `reach` of one."""
    order = np.argsort(values, kind="stable")
    values, totals = values[order], np.r_[0, np.cumsum(weights[order])]
    low, high = (totals[np.searchsorted(values, values + side * reach)] for side in (-1, 1))
    best = (high - low).argmax()
    return float(values[(np.searchsorted(totals, (low[best] + high[best]) / 2) - 1).clip(0)])


def main_direction(sheet: Sheet) -> complex:
    """The direction that most straight strokes run along or across."""
    edges = sheet.graph.edges
    weights = np.minimum(edges.length, np.quantile(edges.length, 0.95)) * np.where(edges.curved, 0.01, 1)
    angles = np.angle(as_complex(edges.directions[:, 0]) ** 4) / 4
    around = np.r_[angles, angles + np.pi / 2]
    return complex(np.exp(1j * densest(around, np.tile(weights, 2), _PARALLEL)))


def _anchor(nodes: ndarray, doubts: ndarray) -> int:
    """The most crowded of the nodes that are sure of the scale, as those of symbols are and those of lettering are not.

    The doubts alone would not do. Many are nearly equal, and a frame around the plan is enough to reorder them.
    """
    sure = np.flatnonzero(doubts <= np.quantile(doubts, _SURE_SHARE))
    spread = KDTree(nodes).query(nodes[sure], np.arange(min(_CROWD, len(nodes))) + 1)[0].mean(1)
    return int(sure[np.argmax(spread <= spread.min() * (1 + 1e-4))])


def pose_of(sheet: Sheet, doubts: ndarray, log_metres: float) -> Pose:
    """The grid is pinned to one node, and turned to the strokes around it."""
    nodes, fragments = as_complex(sheet.graph.nodes), sheet.fragments
    anchor = _anchor(sheet.graph.nodes, doubts)
    offsets = as_complex(fragments.points[fragments.neighbours[anchor]]) - nodes[anchor]
    # Where the node's surroundings are symmetrical, the first and last nodes settle the tie.
    lean = offsets.sum() + 0.01 * fragments.scale[anchor] * unit(nodes[-1] - nodes[0])
    axis = main_direction(sheet)
    axis *= 1j ** round(np.angle(lean / axis) / (np.pi / 2))
    own = np.log(fragments.scale[anchor])
    metres = np.exp(_SCALE_STEP * round((log_metres + own) / _SCALE_STEP) - own)
    return Pose(complex(nodes[anchor]), axis.conjugate(), bool((lean / axis).imag < 0), float(metres))
