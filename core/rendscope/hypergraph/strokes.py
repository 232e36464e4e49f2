"""Strokes as a person sees them, whatever pieces the file holds.

Curves are flattened and chained where they go on smoothly. Then the shape alone decides what is straight
and what is curved, so that an arc, its Béziers and its 30 chords all come out alike.
"""

from dataclasses import dataclass

import numba
import numpy as np
from numpy import ndarray

from rendscope.geometry.curves import FLAT_STEP, Curves
from rendscope.geometry.plane import as_complex, turn
from rendscope.hypergraph import tolerances
from rendscope.hypergraph.chains import match, walk
from rendscope.hypergraph.spatial import near_pairs
from rendscope.ragged import spread, sum_by, take_rows


@dataclass(frozen=True)
class Strokes:
    """Polylines in one array. A segment runs from each point that is not `last` to the next point."""

    points: ndarray  # (P,) complex
    last: ndarray  # (P,) the point ends a polyline
    curved: ndarray  # (P,) the segment from this point is a chord of a curve
    corner: ndarray  # (P,) a stroke ends here
    size: ndarray  # (P,) the length that the segment's tolerances are shares of
    station: ndarray  # (P,) distance along all the curves laid end to end
    curve_order: ndarray  # (N,) the curves in that order
    curve_stations: ndarray  # (N + 1,) where each of them starts


def trace(curves: Curves) -> Strokes:
    """Find the strokes among curves that all have some length."""
    flat, starts = curves.flatten()
    points = as_complex(flat)
    entry, chain = _chain_curves(points, starts)
    order = entry // 2

    owner, index = take_rows(starts, order)
    index = np.where(entry[owner] & 1, (starts[order] + starts[order + 1] - 1)[owner] - index, index)
    points = points[index]
    opens, closes = np.diff(owner, prepend=-1) != 0, np.diff(owner, append=-1) != 0
    last = np.diff(chain[owner], append=-1) != 0
    station = np.concatenate([[0], np.cumsum(abs(np.diff(points)) * ~closes[:-1])])
    curve_stations = np.append(station[opens], station[-1])
    # Where two curves join, one point halfway stands for both ends.
    joint = np.flatnonzero(closes & ~last)
    points[joint + 1] = (points[joint] + points[joint + 1]) / 2
    keep = ~closes | last
    exact = np.diff(starts)[order][owner] > 2
    points, last, station, exact, inner = (a[keep] for a in (points, last, station, exact, ~opens & ~closes))

    keep = _telling_points(points, last, exact)
    points, last, station, exact, inner = (a[keep] for a in (points, last, station, exact, inner))
    curved, corner = _classify(points, last, exact, inner)
    size = _sizes(points, last, curved, corner)

    row, t, points = _round_chords(points, last, curved, corner, exact)
    station = station[row] + t * np.diff(station, append=station[-1])[row]
    return Strokes(
        points, last[row], curved[row], corner[row] & (t == 0), size[row], station, order, curve_stations
    )


def _chain_curves(points: ndarray, starts: ndarray) -> tuple[ndarray, ndarray]:
    """Pair each curve end with the end that continues it best."""
    tips = np.column_stack([starts[:-1], starts[1:] - 1]).ravel()
    tip = points[tips]
    outward = tip - points[tips + np.tile([1, -1], len(starts) - 1)]
    length = abs(outward) + 1e-300
    # Chords are tiny beside lines, so the median is weighted by length to be the same however arcs arrive.
    # The weights are bounded, or a frame would decide it.
    weights = np.minimum(length, tolerances.LONGEST * np.quantile(length, 0.95))
    typical = np.quantile(length, 0.3, weights=weights, method="inverted_cdf")
    reach = tolerances.REACH * np.minimum(length, typical)
    pairs = near_pairs(tip, tip, reach)
    a, b = pairs.T
    gap = abs(tip[a] - tip[b]) / np.minimum(reach[a], reach[b])
    bend = abs(turn(outward[a], -outward[b]))
    uneven = abs(np.log(length[a] / length[b]))
    good = np.flatnonzero((gap <= 1) & (bend < tolerances.CORNER))
    cost = (bend + 0.2 * gap + 0.01 * uneven).round(3)  # so that order, not noise, chooses between doubles
    partner = match(pairs[good[np.argsort(cost[good], kind="stable")]], len(tip))
    # A loop is opened where it is least like the middle of a stroke.
    return walk(partner, abs(turn(outward, -outward[partner])) * (1 + abs(np.log(length / length[partner]))))


def _joints(points: ndarray, last: ndarray) -> tuple[ndarray, ndarray]:
    """At each point, the signed turn and the ratio of the longer segment to the shorter. Ends turn by pi."""
    after = np.roll(points, -1) - points
    before = np.roll(after, 1)
    ratio = (abs(after) + 1e-150) / (abs(before) + 1e-150)
    return np.where(last | np.roll(last, 1), np.pi, turn(before, after)), np.maximum(ratio, 1 / ratio)


def _telling_points(points: ndarray, last: ndarray, exact: ndarray) -> ndarray:
    """Leave out the points within a straight run, and most points of a very finely flattened curve."""
    bend, ratio = _joints(points, last)
    # A line that runs into tiny chords bends very little there, but the lengths jump.
    jump = (ratio > 4) & (abs(bend) > tolerances.STRAIGHT / 20)
    return _douglas_peucker(points, (abs(bend) > tolerances.STRAIGHT) | jump | exact | np.roll(exact, 1))


@numba.njit(cache=True, nogil=True)
def _douglas_peucker(points: ndarray, keep: ndarray) -> ndarray:
    """Between kept points, keep more until each chord's height is a small share of its own length."""
    a = 0
    while a < len(points) - 1:
        b = a + 1
        while not keep[b]:
            b += 1
        chord = points[b] - points[a]
        worst, height = -1, FLAT_STEP / 8 * abs(chord)
        along = chord.conjugate() / abs(chord) if chord != 0 else 1j
        for i in range(a + 1, b):
            away = abs(((points[i] - points[a]) * along).imag)
            if away > height:
                worst, height = i, away
        if worst < 0:
            a = b
        else:
            keep[worst] = True
    return keep


def _classify(points: ndarray, last: ndarray, exact: ndarray, inner: ndarray) -> tuple[ndarray, ndarray]:
    """Which segments are chords of a curve, and which points end a stroke."""
    bend, ratio = _joints(points, last)
    bend = abs(bend)
    gentle = np.where(bend < tolerances.CORNER, bend, 0)
    # A bend far sharper than those beside it is a kink between two curves.
    kink = bend > 1.7 * np.maximum(np.roll(gentle, 1), np.roll(gentle, -1)) + tolerances.SMOOTH / 2
    smooth = np.where(inner, bend < np.pi / 2, (bend < tolerances.CORNER) & ~kink)
    run = np.cumsum(~(smooth & (ratio < tolerances.CHORD_RATIO)))
    curved = (exact | (np.bincount(run)[run] >= 3)) & ~last
    return curved, ~(smooth & curved & np.roll(curved, 1))


def _sizes(points: ndarray, last: ndarray, curved: ndarray, corner: ndarray) -> ndarray:
    step = (np.roll(points, -1) - points) * ~last
    stroke = np.cumsum(corner) - 1
    length = sum_by(stroke, abs(step), stroke[-1] + 1)
    # A curve that winds on is only as large as its turns: a circle is about as large as its diameter.
    turning = sum_by(stroke, abs(_joints(points, last)[0]) * ~corner, len(length))
    size = length / np.maximum(1, turning / 2)
    return np.minimum(size, tolerances.LONGEST * np.median(size[size > 0]))[stroke]


def _round_chords(
    points: ndarray, last: ndarray, curved: ndarray, corner: ndarray, exact: ndarray
) -> tuple[ndarray, ndarray, ndarray]:
    """Put back the arc that each coarse chord stood for: (old point, share of its segment, new points)."""
    step = np.roll(points, -1) - points
    span = abs(np.roll(points, -1) - np.roll(points, 1))
    # The curvature of the circle through each point and its two neighbours.
    curvature = np.where(corner, 0, 2 * np.sin(_joints(points, last)[0]) / (span + 1e-300))
    known = np.maximum(1, 2 - corner.astype(int) - np.roll(corner, -1))
    sine = (curvature + np.roll(curvature, -1)) / known * abs(step) / 2
    sweep = np.where(curved & ~exact, 2 * np.arcsin(sine.clip(-0.32, 0.32)), 0)
    pieces = np.ceil(abs(sweep) / FLAT_STEP - 0.2).astype(int).clip(1)
    row, place = spread(pieces)
    t, sweep = place / pieces[row], sweep[row]
    along = t * np.sinc(t * sweep / (2 * np.pi)) / np.sinc(sweep / (2 * np.pi))
    return row, t, points[row] + step[row] * along * np.exp(0.5j * sweep * (t - 1))
