"""How sure a carving is that there is material at each place, and what that leaves of a ray."""

import math
from typing import NamedTuple

import numpy as np
from numpy import ndarray
from scipy.special import expit

from rendscope.multiview.compiling import compiled, inlined
from rendscope.multiview.scoring import TOLERANCE

CELLS = 64  # along each side of the grid
# Rays are looked at this many times across it.
_STEPS = 2 * CELLS
SURE = 20.0
# The log odds of material below which it is taken away. It is under zero, so that a doubt keeps the hull.
LEAST_ODDS = -0.05


class Field(NamedTuple):
    """Log odds of material, less `LEAST_ODDS`, so that they are positive where it stays."""

    cells: ndarray  # (N, N, N)
    planes: ndarray  # (3, P, P), of anything at all along each axis
    painted: ndarray  # (3, P, P) bool, where a person has said that the hull stays
    extents: ndarray  # (3,) of the grid, which is centred on the origin


NO_FIELD = Field(np.zeros((0, 0, 0), "f4"), np.zeros((0, 0, 0), "f4"), np.zeros((0, 0, 0), bool), np.ones(3))


@inlined
def _place(share: float, side: int) -> tuple[int, float]:
    """The cell whose middle is next below, and how far it is on to the one after."""
    at = min(max(share * side - 0.5, 0.0), side - 1.001)
    return int(at), at - int(at)


@inlined
def _between(grids: ndarray, n: int, u: float, v: float) -> float:
    (i, a), (j, b) = _place(u, grids.shape[1]), _place(v, grids.shape[2])
    return (1 - a) * ((1 - b) * grids[n, i, j] + b * grids[n, i, j + 1]) + a * (
        (1 - b) * grids[n, i + 1, j] + b * grids[n, i + 1, j + 1]
    )


@inlined
def _odds(cells: ndarray, planes: ndarray, painted: ndarray, x: float, y: float, z: float) -> float:
    """At a place that is given in shares of the grid."""
    side = painted.shape[1]
    i, j, k = _place(x, side)[0], _place(y, side)[0], _place(z, side)[0]
    if painted[0, j, k] or painted[1, i, k] or painted[2, i, j]:
        return SURE
    layer, on = _place(x, len(cells))
    odds = (1 - on) * _between(cells, layer, y, z) + on * _between(cells, layer + 1, y, z)
    return min(odds, _between(planes, 0, y, z), _between(planes, 1, x, z), _between(planes, 2, x, y))


@compiled
def odds_at(field: Field, points: ndarray) -> ndarray:
    """(N, 3) -> (N,), positive where the material stays."""
    cells, planes, painted, (wide, high, deep) = field
    result = np.empty(len(points), np.float32)
    for n in range(len(points)):
        x, y, z = points[n, 0] / wide + 0.5, points[n, 1] / high + 0.5, points[n, 2] / deep + 0.5
        result[n] = _odds(cells, planes, painted, x, y, z)
    return result


@compiled
def carve_ray(field: Field, ray: ndarray, ends: ndarray, count: int, left: ndarray) -> int:
    """Of the stretches between the first `count` ends, put what stays in `left`. Returns how many ends that has."""
    cells, planes, painted, (wide, high, deep) = field
    x, y, z = ray[0] / wide + 0.5, ray[1] / high + 0.5, ray[2] / deep + 0.5
    dx, dy, dz = ray[3] / wide, ray[4] / high, ray[5] / deep
    found = 0
    for first in range(0, count, 2):
        length = ends[first + 1] - ends[first]
        steps, before = math.ceil(length * max(abs(dx), abs(dy), abs(dz)) * _STEPS), 0.0
        for step in range(steps + 1):
            t = ends[first] + length * step / steps
            odds = _odds(cells, planes, painted, x + t * dx, y + t * dy, z + t * dz)
            if (odds > 0) != (found % 2 == 1) and found + 2 - found % 2 <= len(left):
                left[found] = t - length / steps * odds / (odds - before) if step else t
                found += 1
            before = odds
        if found % 2:
            left[found] = ends[first + 1]
            found += 1
    return found


def confidence(field: Field, points: ndarray) -> ndarray:
    """(N,) from 0 to 1: how likely the surface is to pass within the F-score's tolerance of each point.

    That is how much the chance of material changes within that distance.
    """
    moves = TOLERANCE * np.vstack([np.zeros(3), np.eye(3), -np.eye(3)])
    return np.ptp(expit([odds_at(field, points + move) + LEAST_ODDS for move in moves]), axis=0)
