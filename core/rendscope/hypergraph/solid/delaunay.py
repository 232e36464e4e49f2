"""Constrained Delaunay triangles in parameter space, and the one that holds each fragment (3.4).

Triangles grow inward from a surface's borders, so none crosses a hole. Where the first coordinate repeats,
each point is taken at its nearest repeat, so none stops at a seam.
"""

from contextlib import suppress

import numba
import numpy as np
import shapely
from numpy import ndarray
from scipy.spatial import Delaunay, QhullError

from rendscope.geometry.plane import as_points
from rendscope.hypergraph.solid.charts import wrap
from rendscope.ragged import max_by, spread

# Searching all of a surface's points at every step is quickest up to this many. Past it, libraries give hints.
_FEW = 200


@numba.njit(cache=True, inline="always")
def _near(point: complex, to: complex, period: float) -> complex:
    return point - period * round((point.real - to.real) / period) if period > 0 else point


@numba.njit(cache=True, inline="always")
def _side(a: complex, b: complex, c: complex) -> float:
    """Twice the area of the triangle; positive if c is on the left of a to b."""
    return ((b - a).conjugate() * (c - a)).imag


def triangulate(points: ndarray, following: ndarray, starts: ndarray, periods: ndarray) -> ndarray:
    """Triangles (T, 3) of members, sorted by surface.

    `points` are complex. A border runs from each member to the one `following` it, with the surface on its left.
    """
    surface, place = spread(np.diff(starts))
    # Rectangles and circles put four points on one circle. A nudge too small to see settles which way to cut.
    points = points - points[starts[surface]]
    points = points + 1e-7 * max_by(surface, abs(points), len(periods))[surface] * np.exp(2.4j * place**2)
    hints = [np.zeros((0, 3), np.int64)]
    for large in np.flatnonzero(np.diff(starts) > _FEW):
        own = points[starts[large] : starts[large + 1]]
        repeated = (own + periods[large] * np.array([[0], [1], [-1]] if periods[large] else [[0]])).ravel()
        with suppress(QhullError):
            corners = Delaunay(as_points(repeated)).simplices
            hints.append(corners[corners.min(1) < len(own)] % len(own) + starts[large])
    return _grow(points, following, starts, periods, np.vstack(hints))


@numba.njit(cache=True, nogil=True)
def _grow(points: ndarray, following: ndarray, starts: ndarray, periods: ndarray, hints: ndarray) -> ndarray:
    """`hints` are anticlockwise triangles that would be right if there were no borders."""
    across = {(-1, -1): -1}
    for a, b, c in hints:
        across[a, b], across[b, c], across[c, a] = c, a, b
    found = np.zeros((3 * len(points), 3), np.int64)
    done = 0
    for surface in range(len(periods)):
        first, last = starts[surface], starts[surface + 1]
        period, most = periods[surface], done + 3 * (last - first)
        after = following[first:last] - first
        local, bordered = points[first:last], np.flatnonzero(after >= 0)
        # Only a border that is no side of a hint can cross one.
        crossing = bordered[
            np.array([(first + a, first + after[a]) not in across for a in bordered], np.bool_)
        ]
        front = [(int(a), int(after[a])) for a in bordered]
        borders, covered = set(front), {(-1, -1)}
        while len(front) and done < most:
            a, b = front.pop()
            if (a, b) in covered:
                continue
            c = across.get((first + a, first + b), -1) - first
            if c < 0 or _is_hidden(local, after, crossing, a, b, c, period):
                c = _apex(local, after, bordered, a, b, period)
            if c < 0 or (b, c) in covered or (c, a) in covered:
                continue
            found[done, 0], found[done, 1], found[done, 2] = first + a, first + b, first + c
            done += 1
            for side in ((a, b), (b, c), (c, a)):
                covered.add(side)
                if side not in borders:
                    front.append((side[1], side[0]))
    return found[:done]


@numba.njit(cache=True, nogil=True)
def _apex(points: ndarray, after: ndarray, borders: ndarray, i: int, j: int, period: float) -> int:
    """Of the points on the left of a side that both its ends can see, the one that sees it widest."""
    a = points[i]
    b = _near(points[j], a, period)
    cotangents = np.full(len(points), np.inf)
    for k in range(len(points)):
        c = _near(points[k], (a + b) / 2, period)
        angle = (b - c) * (a - c).conjugate()
        if k != i and k != j and angle.imag > 1e-5 * abs(angle.real):
            cotangents[k] = angle.real / angle.imag
    for _ in range(min(len(points), 64)):
        k = int(cotangents.argmin())
        if cotangents[k] == np.inf:
            break
        if not _is_hidden(points, after, borders, i, j, k, period):
            return k
        cotangents[k] = np.inf
    return -1


@numba.njit(cache=True, nogil=True)
def _is_hidden(
    points: ndarray, after: ndarray, borders: ndarray, i: int, j: int, k: int, period: float
) -> bool:
    """Does one of these borders, named by where they start, lie between point k and an end of the side from i to j?"""
    a = points[i]
    b = _near(points[j], a, period)
    c = _near(points[k], (a + b) / 2, period)
    for m in borders:
        if m != k and after[m] != k:
            p = _near(points[m], (a + b + c) / 3, period)
            q = _near(points[after[m]], p, period)
            for end, number in ((a, i), (b, j)):
                parted = m != number and after[m] != number and _side(p, q, end) * _side(p, q, c) < 0
                if parted and _side(end, c, p) * _side(end, c, q) < 0:
                    return True
    return False


def locate(
    queries: ndarray, surface: ndarray, points: ndarray, starts: ndarray, triangles: ndarray, periods: ndarray
) -> tuple[ndarray, ndarray]:
    """Three members and their barycentric weights for each query.

    Between a curved border and its chord a query is in no triangle, and takes the nearest point of a side.
    """
    bounds = np.searchsorted(np.searchsorted(starts, triangles[:, 0], "right") - 1, np.arange(len(starts)))
    among = np.column_stack([bounds[surface], bounds[surface + 1]])
    for large in np.flatnonzero(np.diff(bounds) > _FEW):
        rows, period = np.flatnonzero(surface == large), periods[large]
        corners = points[triangles[bounds[large] : bounds[large + 1]]]
        corners -= np.real(corners - corners[:, :1]) - wrap(np.real(corners - corners[:, :1]), period)
        tree = shapely.STRtree(shapely.polygons(as_points(corners)))
        for shift in {-period, 0, period}:
            row, triangle = tree.query(shapely.points(as_points(queries[rows] + shift)), "intersects")
            among[rows[row]] = bounds[large] + triangle[:, None] + [0, 1]
    return _weigh(queries, surface, points, starts, triangles, periods, among)


@numba.njit(cache=True, nogil=True)
def _weigh(
    queries: ndarray,
    surface: ndarray,
    points: ndarray,
    starts: ndarray,
    triangles: ndarray,
    periods: ndarray,
    among: ndarray,
) -> tuple[ndarray, ndarray]:
    """`among` (Q, 2) is the range of triangles that each query may be in."""
    members, weights = np.zeros((len(queries), 3), np.int64), np.zeros((len(queries), 3))
    for row in range(len(queries)):
        p, s, least = queries[row], surface[row], np.inf
        for t in range(among[row, 0], among[row, 1]):
            a = _near(points[triangles[t, 0]], p, periods[s])
            b = _near(points[triangles[t, 1]], a, periods[s])
            c = _near(points[triangles[t, 2]], (a + b) / 2, periods[s])
            u, v, w = _side(b, c, p), _side(c, a, p), _side(a, b, p)
            if min(u, v, w) >= 0 and u + v + w > 0:
                members[row], least = triangles[t], 0.0
                weights[row, 0], weights[row, 1], weights[row, 2] = u, v, w
                break
            for k, start, end, inside in ((0, a, b, w), (1, b, c, u), (2, c, a, v)):
                if inside < 0:
                    step = end - start
                    along = ((p - start) * step.conjugate()).real / (step.real**2 + step.imag**2)
                    along = min(1.0, max(0.0, along))
                    miss = start + along * step - p
                    if miss.real**2 + miss.imag**2 < least:
                        members[row], weights[row], least = triangles[t], 0.0, miss.real**2 + miss.imag**2
                        weights[row, k], weights[row, (k + 1) % 3] = 1 - along, along
        if least == np.inf:  # a surface with no border, such as a whole sphere
            members[row] = starts[s] + np.abs(points[starts[s] : starts[s + 1]] - p).argmin()
            weights[row, 0] = 1
        weights[row] /= weights[row].sum()
    return members, weights
