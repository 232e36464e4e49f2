"""Arcs in a form that is the same for every arc of one circle or ellipse, however each was written."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, fields
from math import tau

import numpy as np
from numpy import ndarray

from rendscope.geometry.curves import CurveBuilder, Curves
from rendscope.geometry.plane import as_complex, unit

# A Bézier that turns less says too little about its circle.
_LEAST_SWEEP = np.radians(1)


@dataclass(frozen=True)
class Conics:
    """Each runs along centre + radius e^(ia) + stretch e^(-ia), as `a` goes from `first` to `first + sweep`."""

    centre: ndarray  # complex
    radius: ndarray  # the mean of the two half axes
    stretch: ndarray  # complex, and 0 for a circle
    first: ndarray  # from 0 to 2 pi
    sweep: ndarray  # positive

    @staticmethod
    def of(curves: Curves) -> Conics:
        """A Bézier gives the circle through its ends and its middle, or NaN if it is nearly straight."""
        rows, conic = np.arange(len(curves)), curves.conic
        start, middle, end = (as_complex(curves.at(rows, np.full(len(rows), t))) for t in (0, 0.5, 1))
        own, u, v, _ = as_complex(curves.control).T
        u, v, p, q = u - own, v - own, middle - start, end - start
        with np.errstate(all="ignore"):
            bend = 2 * np.angle((end - middle) / p)
            centre = start + (abs(p) ** 2 * q - abs(q) ** 2 * p) / (2j * (p.conj() * q).imag)
            centre = np.where(
                conic, own, np.where(np.isfinite(centre) & (abs(bend) > _LEAST_SWEEP), centre, np.nan)
            )
            ahead, back = np.where(conic, (u - 1j * v) / 2, start - centre), conic * (u + 1j * v) / 2
            angles = np.where(conic[:, None], curves.angles, np.column_stack([0 * bend, bend]))
            clockwise = abs(back) > abs(ahead)
            ahead, back = np.where(clockwise, back, ahead), np.where(clockwise, ahead, back)
            angles = np.where(clockwise[:, None], -angles, angles) + np.angle(ahead)[:, None]
            return Conics(centre, abs(ahead), back * unit(ahead), angles.min(1) % tau, np.ptp(angles, axis=1))

    def __getitem__(self, rows: ndarray) -> Conics:
        return Conics(*(getattr(self, field.name)[rows] for field in fields(self)))

    def _on_unit_circle(self, points: ndarray) -> ndarray:
        """Points (N, K), after the map that takes each conic to the unit circle."""
        offset, radius, stretch = points - self.centre[:, None], self.radius[:, None], self.stretch[:, None]
        with np.errstate(all="ignore"):
            return (radius * offset - stretch * offset.conj()) / (radius**2 - abs(stretch) ** 2)

    def distance(self, points: ndarray) -> ndarray:
        """(N,): at least that of the farthest of the points (N, K) from the whole conic."""
        return abs(abs(self._on_unit_circle(points)) - 1).max(1) * (self.radius + abs(self.stretch))

    def between(self, ends: ndarray) -> ndarray:
        """How much of each arc's length lies between two points (N, 2) on its conic, the short way round."""
        a, b = self._on_unit_circle(ends).T
        step = np.angle(b * a.conj())
        low, width = (np.angle(a) + np.minimum(step, 0) - self.first) % tau, abs(step)
        shared = sum(
            (np.minimum(at + width, self.sweep) - np.maximum(at, 0)).clip(0) for at in (low, low - tau)
        )
        chord = abs(ends[:, 1] - ends[:, 0])
        return shared * chord / np.maximum(2 * np.sin(width / 2), 1e-300)

    def depth(self) -> int:
        """The most arcs that cover one angle."""
        starts = np.concatenate([self.first - tau, self.first])
        ends = np.sort(starts + np.tile(self.sweep.clip(max=tau), 2))
        return int((np.arange(1, len(ends) + 1) - np.searchsorted(ends, np.sort(starts), "right")).max())

    def runs(self) -> Iterator[tuple[ndarray, float, float]]:
        """The rows of each set of arcs that overlap, and the angles between which they run."""
        order = np.argsort(self.first, kind="stable")
        last = self.first + self.sweep
        reach = np.maximum.accumulate(np.append(last.max() - tau, last[order]))[:-1]
        if not len(gaps := np.flatnonzero(self.first[order] > reach)):
            yield order, 0, tau
            return
        for run in np.split(np.roll(order, -gaps[0]), gaps[1:] - gaps[0]):
            first = self.first[run[0]]
            yield run, first, first + ((self.first[run] - first) % tau + self.sweep[run]).max()

    def arc(self, row: int, first: float, last: float) -> Curves:
        radius, stretch, curves = self.radius[row], self.stretch[row], CurveBuilder()
        centre, u, v = (
            (z.real, z.imag) for z in (self.centre[row], radius + stretch, 1j * (radius - stretch))
        )
        curves.conic(centre, u, v, first, last)
        return curves.build()
