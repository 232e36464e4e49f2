"""One pose, size and order for a drawing, whichever it came in.

Drawings are full of ties: two points equally near, a line that is there twice. Left to the order of the file and to
rounding, they would fall differently for a turned copy, and so would some detections.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy import ndarray

from rendscope.geometry.curves import Curves
from rendscope.geometry.plane import as_complex, as_points, unit

# A direction that no drawing favours, to settle ties by.
_SLANT = np.exp(0.61j)
_NUDGE = 5e-4
# In median curves: far coarser than the noise of arithmetic, and far finer than any tolerance.
_GRID = 2.0**-27
_ANGLE_GRID = 2.0**-40
# What lies beyond this share of the strokes, in length or in distance, may be a frame or a stray, and has little say.
_MOST = 0.95
# Among more than a few curves, one this many times as long as most is left out: it would swamp their precision.
_FEW, _STRAY = 20, 1e6


@dataclass(frozen=True)
class Frame:
    """Where the canonical drawing lies in the file."""

    centre: complex
    turn: complex
    scale: float
    mirrored: bool

    def directions(self, canonical: ndarray) -> ndarray:
        """(..., 2) in the file."""
        z = as_complex(canonical)
        return as_points((z.conj() if self.mirrored else z) * self.turn)

    def points(self, canonical: ndarray) -> ndarray:
        return self.directions(canonical) * self.scale + [self.centre.real, self.centre.imag]


def canonical(curves: Curves) -> tuple[Curves, ndarray, Frame]:
    """The curves that have some length, with the row that each came from."""
    lengths = curves.lengths()
    # Anything shorter is a dot, or lost in the rounding of its own coordinates.
    real = lengths > 1e-13 * abs(curves.control).max((1, 2))
    if real.sum() > _FEW:
        real &= lengths < _STRAY * np.quantile(lengths[real], _MOST)
    rows = np.flatnonzero(real & (lengths > 1e-10 * lengths[real].sum()))
    if not len(rows):
        return curves[rows], rows, Frame(0, 1, 1, False)
    curves, frame = curves[rows], _frame_of(curves[rows], lengths[rows])
    control = (as_complex(curves.control) - frame.centre) / (frame.turn * frame.scale)
    control = control.conj() if frame.mirrored else control
    conic, angles = curves.conic, np.zeros_like(curves.angles)
    backward = ~conic & (_along(control[:, 3] - control[:, 0]) < 0)
    control[backward] = control[backward, ::-1]
    control[conic], angles[conic, 1] = _from_their_starts(control[conic], *curves.angles[conic].T)
    control, angles = np.rint(control / _GRID) * _GRID, np.rint(angles / _ANGLE_GRID) * _ANGLE_GRID
    order = np.lexsort((angles[:, 1], _along(control[:, 2]), _along(control[:, 1]), _along(control[:, 0])))
    order = order[lengths[rows[order]] > 100 * _GRID * frame.scale]
    return Curves(curves.kind, as_points(control), angles)[order], rows[order], frame


def nudged(points: ndarray, size: ndarray) -> ndarray:
    """Points (P, 2) to search from, moved by more than a file's rounding, so that no two others are equally near."""
    return points + as_points(_NUDGE * size * _SLANT)


def _along(z: ndarray) -> ndarray:
    return (z / _SLANT).real


def _frame_of(curves: Curves, lengths: ndarray) -> Frame:
    """Most strokes run along its axes, and the ink trails off into its first octant."""
    ends = as_complex(curves.segments()[0])
    steps, middles = ends[:, 1] - ends[:, 0], ends.mean(1)
    long = np.quantile(lengths, _MOST)
    weights = abs(steps) / (1 + (abs(steps) / long) ** 4)
    weights /= weights.sum()
    centre = middles[0] + weights @ (middles - middles[0])
    for _ in range(3):
        near = weights * (abs(middles - centre) <= 2 * np.quantile(abs(middles - centre), _MOST))
        centre += near @ (middles - centre) / near.sum()
    lean = unit(near @ ((middles - centre) * abs(middles - centre)))
    turn = np.exp(1j * np.angle(weights @ unit(steps) ** 4 + 1e-4 * lean**4) / 4)
    turn *= 1j ** round(np.angle(lean / turn) / (np.pi / 2))
    return Frame(complex(centre), complex(turn), float(np.median(lengths)), bool((lean / turn).imag < 0))


def _from_their_starts(control: ndarray, first: ndarray, last: ndarray) -> tuple[ndarray, ndarray]:
    """The same conics, running anticlockwise from the angle 0, and their sweeps."""
    centre, u, v = control[:, 0], control[:, 1] - control[:, 0], control[:, 2] - control[:, 0]
    sweep, sense = abs(last - first), np.where((v * u.conj()).imag < 0, -1, 1)
    start = np.where(sense * (last - first) < 0, last, first)
    start = np.where(sweep > 2 * np.pi - 1e-9, np.arctan2(_along(v), _along(u)), start)
    u, v = u * np.cos(start) + v * np.sin(start), sense * (v * np.cos(start) - u * np.sin(start))
    return np.column_stack([centre, centre + u, centre + v, centre]), sweep
