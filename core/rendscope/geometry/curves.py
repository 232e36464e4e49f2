"""Exact curves in any dimension, one array row each."""

from __future__ import annotations

from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy import ndarray

from rendscope.ragged import offsets, spread

# Chords of 6 degrees stay within 0.14% of the radius.
FLAT_STEP = np.radians(6)


class Kind(IntEnum):
    LINE = 0
    ARC = 1
    ELLIPSE = 2
    BEZIER = 3
    SPLINE = 4


@dataclass(frozen=True)
class Curves:
    """Cubic Béziers and conic arcs. An affine map of `control` is exact for both.

    Lines, Béziers and spline pieces hold four Bézier control points. Arcs and ellipses hold the centre c,
    c + u, c + v and c again, and run along c + u cos(a) + v sin(a) between the two `angles`.
    """

    kind: ndarray  # (N,)
    control: ndarray  # (N, 4, D)
    angles: ndarray  # (N, 2), radians

    def __len__(self) -> int:
        return len(self.kind)

    def __getitem__(self, rows: ndarray | slice) -> Curves:
        return Curves(self.kind[rows], self.control[rows], self.angles[rows])

    @staticmethod
    def join(parts: Sequence[Curves]) -> Curves:
        return Curves(
            np.concatenate([part.kind for part in parts]),
            np.concatenate([part.control for part in parts]),
            np.concatenate([part.angles for part in parts]),
        )

    @staticmethod
    def lines(start: ndarray, end: ndarray) -> Curves:
        control = np.stack([start, start + (end - start) / 3, end - (end - start) / 3, end], 1)
        return Curves(np.full(len(start), Kind.LINE, np.int8), control, np.zeros((len(start), 2)))

    @property
    def conic(self) -> ndarray:
        return (self.kind == Kind.ARC) | (self.kind == Kind.ELLIPSE)

    def transformed(self, matrix: ndarray) -> Curves:
        """Apply an affine map (D', D + 1), or one for each curve (N, D', D + 1)."""
        control = self.control @ matrix[..., :-1].swapaxes(-1, -2) + matrix[..., None, :, -1]
        kind, conic = self.kind.copy(), self.conic
        if conic.any():
            u, v = (control[conic, axis] - control[conic, 0] for axis in (1, 2))
            uu, vv, uv = (u * u).sum(1), (v * v).sum(1), (u * v).sum(1)
            kind[conic] = np.where(abs(uu - vv) + abs(uv) <= 1e-6 * uu, Kind.ARC, Kind.ELLIPSE)
        return Curves(kind, control, self.angles)

    def at(self, rows: ndarray, t: ndarray, derivative: bool = False) -> ndarray:
        """Points (M, D) of curves `rows` (M,) at parameters `t` (M,) from 0 to 1."""
        s = 1.0 - t
        if derivative:
            weights = np.stack([3 * s * (s - 2 * t), 3 * t * (2 * s - t), 3 * t * t], 1)
        else:
            weights = np.stack([3 * s * s * t, 3 * s * t * t, t * t * t], 1)
        conic = self.conic[rows]
        first, last = self.angles[rows[conic]].T
        angle = first + (last - first) * t[conic] + derivative * np.pi / 2
        rate = last - first if derivative else 1
        weights[conic, 0], weights[conic, 1] = rate * np.cos(angle), rate * np.sin(angle)
        # Offsets from the first control point keep their digits at survey coordinates.
        control = self.control[rows]
        offset = (weights[:, None] @ (control[:, 1:] - control[:, :1]))[:, 0]
        return offset if derivative else control[:, 0] + offset

    def trimmed(self, rows: ndarray, start: ndarray, end: ndarray) -> Curves:
        """The exact parts of curves `rows` between two parameters."""
        a, b, third = self.at(rows, start), self.at(rows, end), (end - start)[:, None] / 3
        cubic = np.stack(
            [a, a + third * self.at(rows, start, True), b - third * self.at(rows, end, True), b], 1
        )
        first, last = self.angles[rows].T
        return Curves(
            self.kind[rows],
            np.where(self.conic[rows, None, None], self.control[rows], cubic),
            first[:, None] + (last - first)[:, None] * np.stack([start, end], 1),
        )

    def lengths(self) -> ndarray:
        lengths = np.linalg.norm(self.control[:, 3] - self.control[:, 0], axis=1)
        arcs = self.kind == Kind.ARC
        radius = np.linalg.norm(self.control[arcs, 1] - self.control[arcs, 0], axis=1)
        lengths[arcs] = radius * abs(self.angles[arcs, 1] - self.angles[arcs, 0])
        rest = np.flatnonzero(self.kind > Kind.ARC)
        if len(rest):
            nodes, weights = np.polynomial.legendre.leggauss(48)
            for rows in np.array_split(rest, len(rest) // 4096 + 1):
                speed = self.at(rows.repeat(48), np.tile((nodes + 1) / 2, len(rows)), derivative=True)
                lengths[rows] = np.linalg.norm(speed, axis=1).reshape(-1, 48) @ weights / 2
        return lengths

    def boxes(self) -> ndarray:
        """Exact bounds (N, 2 D): the lowest corner, then the highest."""
        low = np.minimum(self.control[:, 0], self.control[:, 3])
        high = np.maximum(self.control[:, 0], self.control[:, 3])
        rows = np.flatnonzero(self.kind != Kind.LINE)
        if len(rows):
            points = np.stack([self.at(rows, t) for t in self[rows]._extreme_parameters()])
            low[rows], high[rows] = points.min(0), points.max(0)
        return np.hstack([low, high])

    def _extreme_parameters(self) -> ndarray:
        """(2 D + 2, N): the ends, and where a coordinate's derivative is zero."""
        p0, p1, p2, p3 = self.control.transpose(1, 2, 0)
        first, sweep = self.angles[:, 0], self.angles[:, 1] - self.angles[:, 0]
        with np.errstate(all="ignore"):
            a, b, c = p3 - p0 + 3 * (p1 - p2), 2 * (p0 - 2 * p1 + p2), p1 - p0
            q = -(b + np.copysign(np.sqrt(b * b - 4 * a * c), b)) / 2
            peak = np.arctan2(p2 - p0, p1 - p0)
            turns = (np.vstack([peak, peak + np.pi]) - first) * np.sign(sweep) % (2 * np.pi) / abs(sweep)
            t = np.where(self.conic, turns, np.vstack([q / a, c / q]))
        return np.vstack([np.nan_to_num(t).clip(0, 1), np.zeros(len(self)), np.ones(len(self))])

    def flatten(self, step: float = FLAT_STEP) -> tuple[ndarray, ndarray]:
        """Polylines whose chords turn by about `step`: points (P, D) and row offsets (N + 1,)."""
        turning = abs(self.angles[:, 1] - self.angles[:, 0]) * np.where(self.kind == Kind.ELLIPSE, 1.5, 1)
        cubic = self.kind >= Kind.BEZIER
        if cubic.any():
            legs = np.diff(self.control[cubic], axis=1)
            size = np.linalg.norm(legs, axis=2)
            # A control point that lies on its neighbour gives no direction; the chord does.
            legs = np.where(
                (size > 1e-9 * size.sum(1, keepdims=True))[..., None], legs, legs.sum(1, keepdims=True)
            )
            legs /= np.linalg.norm(legs, axis=2, keepdims=True) + 1e-300
            turning[cubic] = np.arccos((legs[:, 1:] * legs[:, :-1]).sum(2).clip(-1, 1)).sum(1)
        chords = np.ceil(turning / step - 0.01).astype(np.int64).clip(1, 720)
        rows, place = spread(chords + 1)
        return self.at(rows, place / chords[rows]), offsets(chords + 1)

    def segments(self, step: float = FLAT_STEP) -> tuple[ndarray, ndarray]:
        """The chords of `flatten` (S, 2, D), and the curve of each (S,)."""
        return polyline_segments(*self.flatten(step))


def polyline_segments(points: ndarray, starts: ndarray) -> tuple[ndarray, ndarray]:
    """Ragged polylines as segments (S, 2, D), and the polyline of each (S,)."""
    rows, place = spread(np.diff(starts) - 1)
    first = starts[rows] + place
    return np.stack([points[first], points[first + 1]], 1), rows


def enclosing(boxes: ndarray) -> ndarray:
    """The box around boxes (N, 2 D)."""
    half = boxes.shape[1] // 2
    return np.concatenate([boxes[:, :half].min(0), boxes[:, half:].max(0)])


Point = Sequence[float]


class CurveBuilder:
    """Collects curves one at a time, for a reader, and hands them over as arrays."""

    def __init__(self, dimensions: int = 2) -> None:
        self._dimensions = dimensions
        self._kinds, self._rows = array("b"), array("d")

    def __len__(self) -> int:
        return len(self._kinds)

    def line(self, start: Point, end: Point) -> None:
        self._kinds.append(0)
        self._rows.fromlist([*start, *start, *end, *end, 0.0, 0.0])

    def conic(self, centre: Point, u: Point, v: Point, first: float, last: float) -> None:
        """An arc or ellipse; `u` and `v` are vectors from the centre."""
        self._kinds.append(Kind.ARC)
        self._rows.fromlist([*centre, *u, *v, *centre, first, last])

    def cubic(self, p0: Point, p1: Point, p2: Point, p3: Point, kind: Kind = Kind.BEZIER) -> None:
        self._kinds.append(kind)
        self._rows.fromlist([*p0, *p1, *p2, *p3, 0.0, 0.0])

    def build(self) -> Curves:
        size = self._dimensions
        rows = np.array(self._rows, float).reshape(-1, 4 * size + 2)
        kind, control = np.array(self._kinds, np.int8), rows[:, :-2].reshape(-1, 4, size)
        lines = kind == Kind.LINE
        control[lines] = Curves.lines(control[lines, 0], control[lines, 3]).control
        control[kind == Kind.ARC, 1:3] += control[kind == Kind.ARC, :1]
        # The identity map tells arcs from ellipses.
        return Curves(kind, control, rows[:, -2:]).transformed(np.eye(size, size + 1))
