"""An example as the search sees it: centred, one unit across, and sampled into points with directions.

A pose (a, b, c) takes its point z to a z + b conj(z) + c. One of a and b is 0 unless the pose stretches.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import shapely
from numpy import ndarray

from rendscope.errors import RendscopeError
from rendscope.geometry.curves import Curves
from rendscope.geometry.plane import as_complex, as_points, similarity, unit
from rendscope.hypergraph.crowds import thinned
from rendscope.hypergraph.strokes import trace
from rendscope.ragged import sum_by
from rendscope.recognition.copies.index import Anchors, Index, stroke_segments
from rendscope.recognition.copies.tree import Tree

# Shares of the example's size. A stroke this near to its place is in its place.
_EXACT = 0.0025
# A stroke earns nothing when it is this much farther off, or nearer to a stroke beside it.
_FADE, _LEAST_FADE = 0.02, 0.005
# A curve may arrive as chords, which lie inside it by up to this share of its radius.
_SAG = 0.02
_STRAIGHT = 1.002
_GOLDEN = (5**0.5 - 1) / 2


def placed(poses: ndarray, z: ndarray, moved: bool = True) -> ndarray:
    """Points or, if not `moved`, directions (N,) under each pose (P, 3): (P, N)."""
    return poses[:, :1] * z + poses[:, 1:2] * z.conj() + moved * poses[:, 2:]


def scale_of(poses: ndarray) -> ndarray:
    return np.sqrt(abs(abs(poses[:, 0]) ** 2 - abs(poses[:, 1]) ** 2))


@dataclass(frozen=True)
class Pattern:
    centre: complex  # in the example's own coordinates
    size: float
    tree: Tree
    hull: ndarray  # the corners of the convex hull
    length: float
    anchors: Anchors
    chosen: list[int]  # the anchors that poses are proposed from
    points: ndarray  # (N,) each counts the same
    ways: ndarray
    stroke: ndarray  # the anchor that each point lies on
    exact: ndarray
    reach: ndarray

    @staticmethod
    def of(curves: Curves) -> Pattern:
        if Index.of(curves) is None:
            raise RendscopeError("the example has no strokes")
        outline = as_complex(curves.flatten(np.radians(2))[0])
        shape = shapely.multipoints(as_points(outline - outline[0])).convex_hull
        hull = as_complex(shapely.get_coordinates(shape))
        centre = complex(*shape.centroid.coords[0])
        size = 2 * float(abs(hull - centre).max())
        hull, centre = (hull - centre) / size, centre + outline[0]
        curves = curves.transformed(similarity(1 / size, -centre / size))
        curves = curves[curves.lengths() > 1e-7]

        traced = trace(thinned(curves).curves)
        first, stroke = stroke_segments(traced)
        start, end = traced.points[first], traced.points[first + 1]
        anchors, piece = Anchors.of(start, end, stroke, stroke), abs(end - start)
        # Small details tell symbols apart, so a stroke counts by the root of its length.
        weight = np.cumsum(piece / np.sqrt(anchors.length[stroke]))
        count = int(np.clip(5 * len(anchors.length), 32, 400))
        at = (np.arange(count) + 0.5) / count * weight[-1]
        row = np.searchsorted(weight, at)
        points = end[row] - (end - start)[row] * (weight[row] - at) / np.diff(weight, prepend=0)[row]
        ways = unit(end - start)[row]

        bend = abs(np.angle((end - start)[1:] * (end - start)[:-1].conj())) * (np.diff(stroke) == 0)
        turning = sum_by(stroke[1:], bend, len(anchors.length))
        radius = np.minimum(anchors.length / np.maximum(turning, 1e-9), 0.5) * (turning > 0.1)
        exact = _EXACT + _SAG * radius[stroke[row]]
        fade = np.clip(_gaps(points, ways, start, end) / 2, _LEAST_FADE, _FADE)
        # In this order, the first few points are already spread over the whole example.
        order = np.argsort(np.arange(count) * _GOLDEN % 1)
        return Pattern(
            centre,
            size,
            Tree.of(start, end, stroke),
            hull,
            float(piece.sum()),
            anchors,
            _choose(anchors),
            *(each[order] for each in (points, ways, stroke[row], exact, exact + fade)),
        )

    def closeness(self, distance: ndarray) -> ndarray:
        """From 1 to 0, for the points' distances (P, N) from the drawing, in the example's units."""
        return ((self.reach - distance) / (self.reach - self.exact)).clip(0, 1)

    @property
    def most_segments(self) -> int:
        """A place with more than this many is far too busy to be a copy."""
        return 5000 + 100 * len(self.tree.start)


def _gaps(points: ndarray, ways: ndarray, start: ndarray, end: ndarray) -> ndarray:
    """How far it is from each point to another stroke that runs beside it."""
    gaps = np.ones(len(points))
    for n, (point, way) in enumerate(zip(points, ways)):
        a, b = (start - point) / way, (end - point) / way
        beside = (a.real * b.real <= 0) & (abs((b - a).imag) < 0.3 * abs((b - a).real))
        a, b = a[beside], b[beside]
        across = abs(a.imag - a.real * (b - a).imag / (b - a).real)
        gaps[n] = across[across > _EXACT].min(initial=1)
    return gaps


def _choose(anchors: Anchors) -> list[int]:
    """A few long strokes of each sort, as any one of them may run on into a wall. Rare sorts come first."""
    straight = ~anchors.ring & (anchors.bulge < _STRAIGHT)
    chosen: list[int] = []
    for sort, most in ((~anchors.ring & ~straight, 4), (anchors.ring, 2), (straight, 4)):
        merit = abs(anchors.axis) * sort * (abs(anchors.axis) > 0.1 * abs(anchors.axis).max())
        for _ in range(min(most, int(np.count_nonzero(merit)))):
            chosen.append(best := int(merit.argmax()))
            merit[abs((unit(anchors.axis) / unit(anchors.axis[best])).imag) < 0.1] *= 0.5
            doubled = abs(anchors.origin - anchors.origin[best]) + abs(anchors.length - anchors.length[best])
            merit[doubled < _EXACT] = 0
    return chosen
