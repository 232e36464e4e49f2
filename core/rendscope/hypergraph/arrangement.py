"""The planar arrangement of strokes: cut where they meet, with near misses closed and doubles merged."""

from dataclasses import dataclass

import numba
import numpy as np
from numpy import ndarray
from scipy.sparse import csr_array

from rendscope import limits
from rendscope.hypergraph.chains import components, overlaps
from rendscope.hypergraph.spatial import near_pairs
from rendscope.hypergraph.strokes import Strokes
from rendscope.hypergraph.tolerances import REACH, TOUCH
from rendscope.ragged import max_by, sum_by

_SAME_PLACE = 1e-6  # of a segment


@dataclass(frozen=True)
class Arrangement:
    points: ndarray  # (V,) complex
    corner: ndarray  # (V,) some stroke ends here
    segments: ndarray  # (S, 2) into `points`; no two cross or coincide
    curved: ndarray  # (S,)
    cover: csr_array  # (S, curves): how much of each curve's length a segment stands for


def arrange(strokes: Strokes) -> Arrangement:
    points, size = strokes.points, strokes.size
    first = np.flatnonzero(~strokes.last & (points != np.roll(points, -1)))
    pairs = first[near_pairs(points[first], points[first + 1], 2 * REACH * size[first])]
    loose = strokes.last | np.roll(strokes.last, 1)
    contacts = _contacts(points, size, loose, pairs, limits.CROSSINGS)
    limits.check(contacts[:, 2].max(initial=0) + 1 - len(points), limits.CROSSINGS, "crossings")

    # A cut is a place on a segment: its two ends, and one for each contact.
    ends = len(first)
    host = np.concatenate([first, first, contacts[:, 0].astype(np.int64)])
    t = np.concatenate([np.zeros(ends), np.ones(ends), contacts[:, 1]])
    vertex = np.concatenate([first, first + 1, contacts[:, 2].astype(np.int64)])
    radius = np.concatenate([np.zeros(2 * ends), contacts[:, 3]])
    # Contacts decide where a joint lies, so that an end moves to the wall and the wall stays straight.
    weight = size[host] * np.where(radius > 0, 1, 1e-3) + 1e-300
    order = np.lexsort((t, host))
    host, t, vertex, radius, weight = (a[order] for a in (host, t, vertex, radius, weight))
    place = points[host] + t * (points[host + 1] - points[host])

    # Cuts at one place come in an order that rounding decides, so they share the largest radius.
    spot = np.cumsum((np.diff(host, prepend=-1) != 0) | (np.diff(t, prepend=0) > _SAME_PLACE))
    radius = max_by(spot, radius, spot[-1] + 1)[spot]
    piece = np.flatnonzero(np.diff(host) == 0)
    tiny = piece[abs(place[piece + 1] - place[piece]) <= np.maximum(radius[piece], radius[piece + 1])]
    joint_of = components(max(len(points), vertex.max() + 1), vertex[tiny], vertex[tiny + 1])
    joint, joints = joint_of[vertex], joint_of.max() + 1
    merged = sum_by(joint, place * weight, joints) / np.maximum(sum_by(joint, weight, joints), 1e-300)
    corner = np.zeros(joints, bool)
    corner[joint_of[: len(points)][strokes.corner]] = True

    piece = piece[joint[piece] != joint[piece + 1]]
    a, b = joint[piece], joint[piece + 1]
    keys, segment = np.unique(np.minimum(a, b) * joints + np.maximum(a, b), return_inverse=True)
    curved = sum_by(segment, strokes.curved[host[piece]] - 0.5, len(keys)) > 0

    station = strokes.station[host] + t * (strokes.station[host + 1] - strokes.station[host])
    cover = overlaps(station[piece], station[piece + 1], strokes.curve_stations).tocoo()
    cover = csr_array(
        (cover.data, (segment[cover.row], strokes.curve_order[cover.col])),
        shape=(len(keys), len(strokes.curve_order)),
    )
    return Arrangement(merged, corner, np.column_stack(np.divmod(keys, joints)), curved, cover)


@numba.njit(cache=True, nogil=True)
def _foot(point: complex, start: complex, end: complex) -> tuple[float, float]:
    """The nearest place on a segment: its parameter and its distance."""
    step = end - start
    t = ((point - start) * step.conjugate()).real / (step.real**2 + step.imag**2)
    t = min(1.0, max(0.0, t))
    miss = start + t * step - point
    return t, np.sqrt(miss.real**2 + miss.imag**2)


@numba.njit(cache=True, nogil=True)
def _contacts(points: ndarray, size: ndarray, loose: ndarray, pairs: ndarray, limit: int) -> ndarray:
    """Rows of (segment, parameter, vertex, radius within which other cuts are the same joint).

    A segment is named by its first point. A crossing gets a new vertex number, and one past `limit` ends the search.
    """
    gap = np.full(len(points), np.inf)
    found = []
    vertices = len(points)
    # The first sweep finds how far each loose end is from anything, so that it reaches no farther than needed.
    for sweep in range(2):
        for row in range(len(pairs)):
            i, j = pairs[row, 0], pairs[row, 1]
            if abs(i - j) == 1:
                continue
            small = min(size[i], size[j])
            touch, reach = TOUCH * small, REACH * min(2 * small, np.sqrt(size[i] * size[j]))
            for case in range(4):
                own, host = (i, j) if case < 2 else (j, i)
                vertex, inward = own + case % 2, own + 1 - case % 2
                if sweep == 0 and not loose[vertex]:
                    continue
                t, distance = _foot(points[vertex], points[host], points[host + 1])
                reaches = loose[vertex] and distance <= reach
                if reaches:
                    behind = points[vertex] + 0.2 * (points[inward] - points[vertex])
                    apart = _foot(behind, points[host], points[host + 1])[1]
                    # Neither a stroke that runs alongside, nor a double that ends at the same place,
                    # is what the end was meant to meet.
                    alongside = distance > touch and abs(apart - distance) < 0.02 * distance
                    reaches = not alongside and (1e-3 < t < 1 - 1e-3 or apart > touch)
                if sweep == 0:
                    if reaches:
                        gap[vertex] = min(gap[vertex], distance)
                elif distance <= touch or (reaches and distance <= 1.5 * gap[vertex]):
                    found.extend([float(host), t, float(vertex), max(touch, 1.5 * distance)])
            u, v, w = points[i + 1] - points[i], points[j + 1] - points[j], points[j] - points[i]
            cross = (u.conjugate() * v).imag
            if sweep == 1 and abs(cross) > 1e-6 * abs(u) * abs(v):
                s, t = (w.conjugate() * v).imag / cross, (w.conjugate() * u).imag / cross
                if 0 < s < 1 and 0 < t < 1:
                    found.extend([float(i), s, float(vertices), touch, float(j), t, float(vertices), touch])
                    vertices += 1
                    if vertices - len(points) > limit:
                        break
    return np.array(found, np.float64).reshape(-1, 4)
