"""A labelled plan, and the tools to put one together."""

from __future__ import annotations

import cmath
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

import numpy as np
import shapely
from numpy import ndarray
from numpy.random import Generator
from scipy.sparse import csr_array, vstack

from rendscope.geometry.clipping import clip
from rendscope.geometry.curves import CurveBuilder, Curves, enclosing
from rendscope.geometry.plane import similarity
from rendscope.hypergraph.hints import Hints
from rendscope.ragged import max_by, min_by

_Option = TypeVar("_Option")


# What a curve that is in no symbol draws. The labels do not say what an unsure one is.
OTHER, WALL, UNSURE = -1, -2, -3


@dataclass(frozen=True)
class Plan:
    curves: Curves
    symbol: ndarray  # (N,) the symbol that each curve belongs to, or `OTHER`, `WALL` or `UNSURE`
    labels: list[str]  # one for each symbol
    hints: Hints | None = None
    metres: float = 1  # in one unit
    to_scale: bool = False  # `metres` is true, and not just a scale to lay the plan out at
    unlabelled: frozenset[str] = frozenset({"wall"})  # what may be in the plan without being marked
    # If not 1, it is laid out this many times too large, and only teaches what a wrong scale looks like.
    zoom: float = 1

    def remade(self, curves: Curves, origin: ndarray) -> Plan:
        """With other curves, each of which stands for the row `origin` of these."""
        return replace(
            self, curves=curves, symbol=self.symbol[origin], hints=self.hints and self.hints[origin]
        )

    def piece(self, rows: ndarray) -> Plan:
        """These curves, and the rest of every symbol that they belong to."""
        kept = np.unique(self.symbol[rows][self.symbol[rows] >= 0])
        rows = np.union1d(rows, np.flatnonzero(np.isin(self.symbol, kept)))
        piece = self.remade(self.curves[rows], rows)
        symbol = np.where(piece.symbol < 0, piece.symbol, np.searchsorted(kept, piece.symbol))
        return replace(piece, symbol=symbol, labels=[self.labels[number] for number in kept])

    def added(self, curves: Curves, label: str | None = None) -> Plan:
        """With one more symbol, or more strokes that are none, in no block and on a layer and a pen of their own."""
        symbol = np.full(len(curves), OTHER if label is None else len(self.labels))
        return replace(
            self,
            curves=Curves.join([self.curves, curves]),
            symbol=np.append(self.symbol, symbol),
            labels=self.labels + ([] if label is None else [label]),
            hints=self.hints and _extended(self.hints, len(curves)),
        )

    def boxes(self) -> ndarray:
        """(symbols, 4)."""
        rows = np.flatnonzero(self.symbol >= 0)
        boxes, symbol = self.curves[rows].boxes().T, self.symbol[rows]
        return np.column_stack(
            [by(symbol, side, len(self.labels)) for by, side in zip((min_by, min_by, max_by, max_by), boxes)]
        )


def _extended(hints: Hints, count: int) -> Hints:
    layer, pen = (np.append(style, np.full(count, style.max() + 1)) for style in (hints.layer, hints.pen))
    blocks = vstack([hints.blocks, csr_array((count, hints.blocks.shape[1]))], format="csr")
    return Hints(blocks, layer, pen, np.vstack([hints.names, np.zeros((count, 2), int)]))


@dataclass
class Scene:
    """Things with a name each. Those whose name is one of a model's classes are its symbols."""

    things: list[tuple[str, Curves]] = field(default_factory=list)

    def add(self, name: str, curves: Curves) -> None:
        if len(curves):
            self.things.append((name, curves))

    def plan(self, classes: Sequence[str]) -> Plan:
        labelled = np.array([name in classes for name, _ in self.things])
        unlabelled = [WALL if name == "wall" else OTHER for name, _ in self.things]
        symbol = np.where(labelled, np.cumsum(labelled) - 1, unlabelled).repeat(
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

    def pick(self, *options: _Option) -> _Option:
        return options[self.count(0, len(options) - 1)]

    def curves(self) -> Curves:
        return Curves.join([self._curves.build(), *self._parts])

    def stamp(self, curves: Curves, at: complex = 0, factor: complex = 1, mirror: bool = False) -> None:
        self._parts.append(curves.transformed(similarity(factor, at, mirror)))

    def lay(self, curves: Curves) -> None:
        """Put something on top, hiding what has been drawn beneath it."""
        beneath = self.curves()
        self._curves, self._parts = CurveBuilder(), [hidden_by(beneath, footprint(curves)), curves]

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

    def outline(
        self,
        corners: Sequence[complex],
        radii: Sequence[float] = (0,),
        bulges: Sequence[float] = (0,),
        fullness: float = 0.552,
        closed: bool = True,
    ) -> None:
        """An anticlockwise polygon with rounded corners, and sides that bow out by a share of their length.

        `radii` and `bulges` repeat. A `fullness` of 0.552 makes corners circular, and 0 chamfers them.
        """
        count, stops = len(corners), []
        for k, corner in enumerate(corners):
            back, ahead = corners[k - 1] - corner, corners[(k + 1) % count] - corner
            cut = min(radii[k % len(radii)], abs(back) / 2, abs(ahead) / 2) * (closed or 0 < k < count - 1)
            a, b = (corner + cut * cmath.rect(1, cmath.phase(way)) for way in (back, ahead))
            stops.append((a, b))
            if cut and fullness:
                self.bezier(a, a + fullness * (corner - a), b + fullness * (corner - b), b)
            elif cut:
                self.line(a, b)
        for k in range(count - (not closed)):
            start, end = stops[k][1], stops[(k + 1) % count][0]
            if abs(end - start) > 1e-9:
                self.bow(start, end, -bulges[k % len(bulges)] * abs(end - start))

    def pad(self, x0: float, y0: float, x1: float, y1: float, soft: float) -> None:
        """A rectangle as upholstery is drawn. `soft`, from 0 to 1, picks the style, so parts can match."""
        corners, short = rectangle(x0, y0, x1, y1), min(x1 - x0, y1 - y0)
        grain = soft * 997 % 1
        if soft < 0.3:
            self.polygon(*corners)
        elif soft < 0.7:
            self.box(x0, y0, x1, y1, min(0.02 + 0.1 * grain, short * (0.1 + 0.6 * grain)))
        elif soft < 0.76:
            self.outline(corners, [short * (0.08 + 0.2 * grain)], fullness=0)
        elif soft < 0.84:
            self.outline(corners, [short * (0.25 + 0.3 * grain)], fullness=0.6 + 0.35 * (soft * 97 % 1))
        else:
            bulges = [short * (0.03 + 0.07 * grain) / side for side in (x1 - x0, y1 - y0)]
            self.outline(corners, [short * 0.2 * (soft < 0.94)], bulges)

    def band(self, centre: complex, radius: float, thick: float, first: float, last: float) -> None:
        """A part of a ring, with square or round ends."""
        cap = thick / 2 * self.chance(0.5)
        for r in (radius, radius + thick):
            self.arc(centre, r, first, last)
        for angle, height in ((first, -cap), (last, cap)):
            way = cmath.rect(1, math.radians(angle))
            self.bow(centre + radius * way, centre + (radius + thick) * way, height)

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


def rectangle(x0: float, y0: float, x1: float, y1: float) -> list[complex]:
    """The corners, anticlockwise."""
    return [complex(x0, y0), complex(x1, y0), complex(x1, y1), complex(x0, y1)]


def drawn(rng: Generator, family: Callable[..., None], *settings: object) -> Curves:
    pen = Pen(rng)
    family(pen, *settings)
    return pen.curves()


def extent(curves: Curves) -> tuple[complex, complex]:
    """The lowest corner of the box, and its size."""
    x0, y0, x1, y1 = enclosing(curves.boxes())
    return complex(x0, y0), complex(x1 - x0, y1 - y0)


def placed(curves: Curves, place: complex, way: complex = 1) -> Curves:
    """With the middle of its back at `place`, facing `way` times +y."""
    low, size = extent(curves)
    return curves.transformed(similarity(way, place - way * (low + size.real / 2)))


def hidden_by(curves: Curves, cover: shapely.Geometry) -> Curves:
    """What shows around an opaque shape."""
    return clip(curves, shapely.box(-100, -100, 100, 100) - cover)[0]
