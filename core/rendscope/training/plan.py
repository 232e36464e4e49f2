"""A labelled plan, and the tools to put one together."""

from __future__ import annotations

import cmath
import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import shapely
from numpy import ndarray
from numpy.random import Generator

from rendscope.geometry.curves import CurveBuilder, Curves, enclosing
from rendscope.geometry.plane import similarity


@dataclass(frozen=True)
class Plan:
    curves: Curves
    symbol: ndarray  # (N,) the symbol that each curve belongs to, or -1
    labels: list[str]  # one for each symbol

    def boxes(self) -> ndarray:
        """(symbols, 4)."""
        boxes = self.curves.boxes()
        return np.array([enclosing(boxes[self.symbol == n]) for n in range(len(self.labels))]).reshape(-1, 4)


@dataclass
class Scene:
    """Things with a name each. Those whose name is one of a model's classes are its symbols."""

    things: list[tuple[str, Curves]] = field(default_factory=list)

    def add(self, name: str, curves: Curves) -> None:
        if len(curves):
            self.things.append((name, curves))

    def plan(self, classes: Sequence[str]) -> Plan:
        labelled = np.array([name in classes for name, _ in self.things])
        symbol = np.where(labelled, np.cumsum(labelled) - 1, -1).repeat(
            [len(curves) for _, curves in self.things]
        )
        labels = [name for name, _ in self.things if name in classes]
        return Plan(Curves.join([curves for _, curves in self.things]), symbol, labels)


class Pen:
    """Draws shapes at complex points, with a generator at hand for their variety."""

    def __init__(self, rng: Generator) -> None:
        self.rng = rng
        self._curves = CurveBuilder()
        self._parts: list[Curves] = []

    def between(self, low: float, high: float) -> float:
        return low + (high - low) * self.rng.random()

    def chance(self, share: float) -> bool:
        return self.rng.random() < share

    def count(self, low: int, high: int) -> int:
        """From `low` to `high`, both included."""
        return int(self.between(low, high + 1))

    def pick(self, *options: str) -> str:
        return options[self.count(0, len(options) - 1)]

    def curves(self) -> Curves:
        return Curves.join([self._curves.build(), *self._parts])

    def stamp(self, curves: Curves, at: complex = 0, factor: complex = 1, mirror: bool = False) -> None:
        self._parts.append(curves.transformed(similarity(factor, at, mirror)))

    def line(self, *points: complex) -> None:
        for a, b in zip(points, points[1:]):
            if a != b:
                self._curves.line((a.real, a.imag), (b.real, b.imag))

    def polygon(self, *points: complex) -> None:
        self.line(*points, points[0])

    def arc(
        self, centre: complex, radius: float, first: float = 0, last: float = 360, tall: float | None = None
    ) -> None:
        """Angles in degrees. With `tall`, an ellipse with that radius along y."""
        v = 0, radius if tall is None else tall
        self._curves.conic(
            (centre.real, centre.imag), (radius, 0), v, math.radians(first), math.radians(last)
        )

    def bezier(self, *points: complex) -> None:
        a, b, c, d = ((z.real, z.imag) for z in points)
        self._curves.cubic(a, b, c, d)

    def bow(self, start: complex, end: complex, height: float) -> None:
        """An arc whose middle lies `height` to the left of its chord."""
        sweep = 4 * math.atan(2 * height / abs(end - start))
        if abs(sweep) < 1e-3:
            self.line(start, end)
            return
        centre = (start + end) / 2 - 0.5j * (end - start) / math.tan(sweep / 2)
        first = math.degrees(cmath.phase(start - centre))
        self.arc(centre, abs(start - centre), first, first - math.degrees(sweep))

    def box(
        self, x0: float, y0: float, x1: float, y1: float, radius: float = 0, top: float | None = None
    ) -> None:
        """A rectangle with corners of `radius`; those at `y1` have the radius `top` if it is given."""
        most = min(x1 - x0, y1 - y0) / 2
        low, high = (max(0, min(r, most)) for r in (radius, radius if top is None else top))
        self.line(complex(x0 + low, y0), complex(x1 - low, y0))
        self.line(complex(x0 + high, y1), complex(x1 - high, y1))
        for x in (x0, x1):
            self.line(complex(x, y0 + low), complex(x, y1 - high))
        corners = [
            (x1 - high, y1 - high, high),
            (x0 + high, y1 - high, high),
            (x0 + low, y0 + low, low),
            (x1 - low, y0 + low, low),
        ]
        for quarter, (x, y, r) in enumerate(corners):
            if r:
                self.arc(complex(x, y), r, 90 * quarter, 90 * quarter + 90)

    def cross(self, x0: float, y0: float, x1: float, y1: float) -> None:
        self.line(complex(x0, y0), complex(x1, y1))
        self.line(complex(x0, y1), complex(x1, y0))

    def trace(self, shape: shapely.Geometry) -> None:
        """The lines of a shapely line or boundary."""
        points, line = shapely.get_coordinates(shapely.get_parts(shape), return_index=True)
        same = np.flatnonzero(np.diff(line) == 0)
        self._parts.append(Curves.lines(points[same], points[same + 1]))


def footprint(curves: Curves) -> shapely.Geometry:
    """The convex hull."""
    return shapely.linestrings(curves.flatten(0.5)[0]).convex_hull
