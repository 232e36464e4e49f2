"""Profiles of lines and circular arcs, and the solids that they sweep.

An edge is a row of seven numbers: its start, its end, its centre and its radius. The radius is 0 for a line and
negative for an arc that runs clockwise. No arc leaves its quadrant, so a line along an axis crosses an edge once.
A profile that looks along an axis has the two axes that follow it, in cyclic order, as its x and y.
"""

from dataclasses import dataclass

import numpy as np
from numpy import ndarray

from rendscope.geometry.curves import Curves, Kind
from rendscope.ragged import spread

START, END, CENTRE, RADIUS = slice(0, 2), slice(2, 4), slice(4, 6), 6


@dataclass(frozen=True, eq=False)
class Sweep:
    """An extrusion along one of the three axes, or a revolution about a line along it.

    Attributes:
        axis: 0, 1 or 2.
        loops: The profile's outer loop and then its holes, each (N, 7) edges in order. A revolution's x runs along
            the axis, and its y is the distance from it.
        span: Where an extrusion starts and ends.
        centre: Where a revolution's line crosses the other two axes; None for an extrusion.
        cut: Whether it removes material. Cuts apply after all that adds.
    """

    axis: int
    loops: tuple[ndarray, ...]
    span: tuple[float, float]
    centre: tuple[float, float] | None
    cut: bool

    @property
    def oriented_loops(self) -> list[ndarray]:
        """With the outer loop anticlockwise and the holes clockwise."""
        return [
            loop if (area(loop) > 0) == (row == 0) else backwards(loop)[::-1]
            for row, loop in enumerate(self.loops)
        ]


def other_axes(axis: int) -> list[int]:
    return [(axis + 1) % 3, (axis + 2) % 3]


def lines(start: ndarray, end: ndarray) -> ndarray:
    return np.hstack([start, end, np.zeros((len(start), 3))])


def polygon(corners: ndarray | list[tuple[float, float]]) -> ndarray:
    points = np.asarray(corners, float)
    edges = lines(points, np.roll(points, -1, 0))
    return edges[chords(edges) > 0]


def rectangle(low: ndarray, high: ndarray) -> ndarray:
    return polygon([(low[0], low[1]), (high[0], low[1]), (high[0], high[1]), (low[0], high[1])])


def circle(centre: ndarray, radius: float) -> ndarray:
    corners = centre + radius * np.array([[1, 0], [0, 1], [-1, 0], [0, -1]])
    return np.hstack([corners, np.roll(corners, -1, 0), np.tile([*centre, radius], (4, 1))])


def backwards(edges: ndarray) -> ndarray:
    """Each edge from its end to its start."""
    return edges[:, [2, 3, 0, 1, 4, 5, 6]] * [1, 1, 1, 1, 1, 1, -1]


def chords(edges: ndarray) -> ndarray:
    return np.hypot(edges[:, 2] - edges[:, 0], edges[:, 3] - edges[:, 1])


def turns(edges: ndarray) -> ndarray:
    """The angle that each edge turns through, positive if anticlockwise."""
    radius = edges[:, RADIUS]
    return 2 * np.arcsin((chords(edges) / (2 * np.where(radius, radius, np.inf))).clip(-1, 1))


def lengths(edges: ndarray) -> ndarray:
    return np.where(edges[:, RADIUS], turns(edges) * edges[:, RADIUS], chords(edges))


def area(loop: ndarray) -> float:
    """Positive if the loop runs anticlockwise."""
    turn = turns(loop)
    bulges = loop[:, RADIUS] ** 2 * (turn - np.sin(turn))
    return float((loop[:, 0] * loop[:, 3] - loop[:, 1] * loop[:, 2] + bulges).sum() / 2)


def bounds(edges: ndarray) -> ndarray:
    """(2, 2) the lowest corner and the highest."""
    ends = edges[:, :4].reshape(-1, 2)
    return np.array([ends.min(0), ends.max(0)])


def offsets_from(edges: ndarray, points: ndarray) -> tuple[ndarray, ndarray]:
    """How far each point lies to the left of its edge's whole line or circle, and the unit vector to the left."""
    along, radius = edges[:, END] - edges[:, START], edges[:, RADIUS]
    inward = edges[:, CENTRE] - points
    left = np.where(radius[:, None], inward * np.sign(radius)[:, None], along[:, ::-1] * [-1, 1])
    size = np.hypot(*left.T)
    left = left / np.maximum(size, 1e-300)[:, None]
    return np.where(radius, radius - size * np.sign(radius), ((points - edges[:, START]) * left).sum(1)), left


def points_on(edges: ndarray, share: ndarray | float) -> ndarray:
    """A point of each edge: that which is nearest to the point at this share of its chord."""
    points = edges[:, START] + (edges[:, END] - edges[:, START]) * np.reshape(share, (-1, 1))
    offset, left = offsets_from(edges, points)
    return points - offset[:, None] * left


def flattened(edges: ndarray, gap: float) -> tuple[ndarray, ndarray]:
    """Polylines that stay within `gap` of the edges: their points, and the edge of each point."""
    counts = np.ceil(abs(turns(edges)) * np.sqrt(abs(edges[:, RADIUS]) / (5 * gap))).astype(int).clip(1)
    rows, place = spread(counts + 1)
    return points_on(edges[rows], place / counts[rows]), rows


def as_curves(edges: ndarray) -> Curves:
    curves = Curves.lines(edges[:, START], edges[:, END])
    arcs = edges[:, RADIUS] != 0
    centre, radius = edges[arcs, CENTRE], abs(edges[arcs, RADIUS])
    first = np.arctan2(*(edges[arcs, START] - centre).T[::-1])
    curves.kind[arcs] = Kind.ARC
    curves.control[arcs] = centre[:, None] + radius[:, None, None] * np.array(
        [[0, 0], [1, 0], [0, 1], [0, 0]]
    )
    curves.angles[arcs] = np.column_stack([first, first + turns(edges[arcs])])
    return curves
