"""The pose in which a sheet is laid on the grid.

Each choice is a mode or a rounding, not a mean, so that an edit in one room seldom moves the grid under the others.
"""

from collections.abc import Callable

import numpy as np
from numpy import ndarray
from scipy.spatial import KDTree

from rendscope.geometry.plane import as_complex
from rendscope.hypergraph.layout import Pose
from rendscope.hypergraph.sheet import Sheet

_SCALE_STEP = 0.15  # of the logarithm
_PARALLEL = np.radians(1)
_CROWD, _SURROUNDINGS = 16, 256  # corners
_TIED, _MOST_TIED = 1.02, 2000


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


def _anchor(sheet: Sheet) -> tuple[complex, ndarray]:
    """The most crowded corner, and the offsets from it of the corners around it, the nearest first."""
    # Nodes on curves would not do: where they fall on a circle depends on the whole drawing.
    edges, nodes = sheet.graph.edges, sheet.graph.nodes
    corners = np.delete(nodes, edges.nodes[edges.curved].ravel(), 0)
    corners = corners if len(corners) > _CROWD else nodes
    tree = KDTree(corners)
    near, around = (np.arange(min(count, len(corners))) + 1 for count in (_CROWD, _SURROUNDINGS))
    spread = tree.query(corners, near)[0].mean(1)
    # Copies of one symbol are equally crowded, and differ in what stands around them.
    tied = corners[spread <= spread.min() * _TIED][:_MOST_TIED]
    distances, neighbours = tree.query(tied, around)
    spread = np.sqrt(distances).mean(1)
    best = np.argmax(spread <= spread.min() * (1 + 1e-6))
    return complex(*tied[best]), as_complex(corners[neighbours[best]] - tied[best])


def poses_of(sheet: Sheet) -> Callable[[float], Pose]:
    """The pose for the logarithm of a scale. The grid is pinned to one corner, and turned to the strokes around it."""
    origin, offsets = _anchor(sheet)
    own = float(abs(offsets[:_CROWD]).mean()) + 1e-300
    lean = (offsets / own / (abs(offsets) / own + 1) ** 3).sum()
    axis = main_direction(sheet)
    axis *= 1j ** round(np.angle(lean / axis) / (np.pi / 2))

    def at(log_metres: float) -> Pose:
        metres = np.exp(_SCALE_STEP * round((log_metres + np.log(own)) / _SCALE_STEP)) / own
        return Pose(origin, axis.conjugate(), bool((lean / axis).imag < 0), float(metres))

    return at
