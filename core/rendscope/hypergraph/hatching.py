"""Slanted hatching that arrives as strokes. It is set aside, or it would cut up whatever stands on it.

Lines that run square to their boundary stay: only the network can tell floorboards and tiles from stairs.
"""

import numpy as np
from numpy import ndarray
from scipy.spatial import KDTree

from rendscope.geometry.curves import Curves, Kind
from rendscope.geometry.plane import as_complex, as_points, unit
from rendscope.hypergraph.chains import components
from rendscope.hypergraph.tolerances import HATCH_EVEN, HATCH_LINES, HATCH_SLANTS, HATCH_SLENDER

_DIRECTIONS = 120
# Enough to reach the next line but one on either side, for patterns of paired lines.
_NEIGHBOURS = 4


def hatch_lines(curves: Curves) -> ndarray:
    """(N,) which curves are lines of a hatch. Along a straight boundary, the ends of such lines are evenly spaced."""
    lines, hatched = np.flatnonzero(curves.kind == Kind.LINE), np.zeros(len(curves), bool)
    if len(lines) < HATCH_LINES:
        return hatched
    tips = as_complex(curves.control[lines][:, [0, 3]])
    ends, inward = tips.ravel(), (tips[:, ::-1] - tips).ravel()
    end, neighbour = _even_steps(ends, inward)
    step = (ends[neighbour] - ends[end]) / unit(inward[end])
    hatch = components(len(lines), end // 2, neighbour // 2)
    count, of_step = np.bincount(hatch), hatch[end // 2]

    def mean(values: ndarray) -> ndarray:
        return np.bincount(of_step, values, len(count)) / np.bincount(of_step, minlength=len(count)).clip(1)

    # A hatch within a symbol or a wall is part of its look, and has fewer or shorter lines than one over a room.
    large = (count >= HATCH_LINES) & (mean(abs(inward[end])) > HATCH_SLENDER * mean(abs(step.imag)))
    # Treads that a break line cuts are slanted at one end only.
    slanted_ends = np.bincount(hatch[np.union1d(end, neighbour) // 2], minlength=len(count))
    hatched[lines] = (large & (slanted_ends > 1.3 * count))[hatch]
    return hatched


def _even_steps(ends: ndarray, inward: ndarray) -> tuple[ndarray, ndarray]:
    """Pairs of an end and its neighbour, where it has as near a one on its other side and all three are on a slant."""
    # At a corner the line goes on, as round nested steps or frames. A hatch's line stops.
    _, place, sharers = np.unique(ends, return_inverse=True, return_counts=True)
    loose = np.flatnonzero(sharers[place] == 1)
    if len(loose) <= _NEIGHBOURS:
        return loose[:0], loose[:0]
    direction = np.rint(np.angle(inward[loose]) / (2 * np.pi) * _DIRECTIONS) % _DIRECTIONS
    points = np.column_stack([as_points(ends[loose]), direction * 4 * abs(ends).max()])
    near = KDTree(points).query(points, _NEIGHBOURS + 1)[1][:, 1:]
    steps = (ends[loose[near]] - ends[loose, None]) / unit(inward[loose, None])
    slant = np.arctan2(abs(steps.imag), abs(steps.real))
    usable = (direction[near] == direction[:, None]) & (slant > HATCH_SLANTS[0]) & (slant < HATCH_SLANTS[1])
    opposed = abs(steps[:, :, None] + steps[:, None]) < HATCH_EVEN * abs(steps[:, :, None])
    row, column = np.nonzero(usable & (opposed & usable[:, None]).any(2))
    return loose[row], loose[near[row, column]]
