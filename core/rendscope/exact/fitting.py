"""Finds the lines and circular arcs among curves that a file stored as Béziers or as polylines."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy import ndarray

from rendscope.geometry.curves import Curves, Kind

# A polyline stands for an arc if it has this many chords, and none spans more than this angle.
_FEWEST_CHORDS, _WIDEST_CHORD = 3, np.radians(24)
_STRAIGHT = np.radians(0.3)


@dataclass
class Stroke:
    points: ndarray  # (N, 2) on it, in order
    circle: ndarray | None  # centre and radius; None for a line


def strokes_of(curves: Curves, tolerance: float) -> list[Stroke]:
    points, starts = curves.flatten()
    strokes: list[Stroke] = []
    chain: list[ndarray] = []
    for kind, control, (first, last) in zip(curves.kind, curves.control, pairwise(starts), strict=True):
        run = points[first:last]
        if kind == Kind.ARC:
            strokes.append(Stroke(run, np.array([*control[0], np.hypot(*(control[1] - control[0]))])))
            continue
        if len(chain) == 1 and min(_apart(chain[0][0], run[0]), _apart(chain[0][0], run[-1])) < tolerance / 8:
            chain[0] = chain[0][::-1]
        if chain and _apart(chain[-1][-1], run[-1]) < _apart(chain[-1][-1], run[0]):
            run = run[::-1]
        if chain and not _continues(chain[-1], run, tolerance):
            strokes += _fitted(chain, tolerance)
            chain = []
        chain += (
            [run]
            if len(run) == 2 or _fit([run], tolerance)
            else [run[i : i + 2] for i in range(len(run) - 1)]
        )
    return strokes + list(_fitted(chain, tolerance))


def undashed(curves: Curves, loose: ndarray, gap: float) -> Curves:
    """With a line across each gap between one curve and the next that carries straight on from it.

    `loose` (N, 2) says which starts and ends touch nothing, as the ends of a true edge always do.
    """
    rows = np.arange(len(curves))
    ends, ways = (
        [curves.at(rows, np.full(len(rows), t), slope) for t in (0.0, 1.0)] for slope in (False, True)
    )
    across = ends[0][1:] - ends[1][:-1]
    apart = np.hypot(*across.T)
    joined = (loose[:-1, 1] | loose[1:, 0]) & (apart > 0) & (apart < gap)
    for way in (ways[1][:-1], ways[0][1:]):
        # A scrap at the end of a dash has no direction to speak of.
        length = np.hypot(*way.T)
        joined &= ((way * across).sum(1) > np.cos(_WIDEST_CHORD) * apart * length) | (length < apart / 4)
    before = np.flatnonzero(joined)
    both = Curves.join([curves, Curves.lines(ends[1][before], ends[0][before + 1])])
    return both[np.argsort(np.append(rows, before + 0.5))]


def fit_circle(points: ndarray) -> ndarray:
    middle = points.mean(0)
    offsets = points - middle
    centre = np.linalg.lstsq(2 * offsets, (offsets**2).sum(1) - (offsets**2).sum(1).mean())[0]
    return np.array([*(middle + centre), np.hypot(*(offsets - centre).T).mean()])


def _apart(a: ndarray, b: ndarray) -> float:
    return abs(complex(a[0] - b[0], a[1] - b[1]))


def _continues(before: ndarray, after: ndarray, tolerance: float) -> bool:
    if _apart(before[-1], after[0]) > tolerance / 2:
        return False
    a, b = complex(*(before[-1] - before[-2])), complex(*(after[1] - after[0]))
    # Rounding swings a short chord about.
    return bool(
        abs(np.angle(b * a.conjugate())) < _WIDEST_CHORD + tolerance / max(min(abs(a), abs(b)), 1e-12)
    )


def _straightened(chain: list[ndarray], tolerance: float) -> list[ndarray]:
    """With lines that carry straight on from each other made one, so that they cannot pass for an arc's chords."""
    merged = chain[:1]
    for run in chain[1:]:
        if len(run) == len(merged[-1]) == 2:
            a, b = complex(*(merged[-1][1] - merged[-1][0])), complex(*(run[1] - run[0]))
            if abs(np.angle(b * a.conjugate())) < _STRAIGHT and abs(
                (b * a.conjugate()).imag
            ) < tolerance / 4 * abs(a + b):
                merged[-1] = np.array([merged[-1][0], run[1]])
                continue
        merged.append(run)
    return merged


def _fitted(chain: list[ndarray], tolerance: float) -> Iterator[Stroke]:
    """Takes the longest run of the chain's pieces that fits, again and again."""
    chain, first = _straightened(chain, tolerance), 0
    while first < len(chain):
        best, good, bad = Stroke(chain[first], None), 0, len(chain) - first + 1
        count = 1
        while good + 1 < bad:
            if stroke := _fit(chain[first : first + count], tolerance):
                best, good = stroke, count
            elif count >= _FEWEST_CHORDS or len(chain[first]) > 2 or count == bad - 1:
                bad = count
            else:
                count += 1
                continue
            count = min(2 * good, bad - 1) if bad > len(chain) - first else (good + bad) // 2
        yield best
        first += max(good, 1)


def _fit(runs: list[ndarray], tolerance: float) -> Stroke | None:
    points = np.vstack([runs[0][:1], *(run[1:] for run in runs)])
    if len(points) == 2:
        return Stroke(points, None)
    (x, y), offsets = points[-1] - points[0], points - points[0]
    if abs(offsets @ [-y, x]).max() < 0.75 * tolerance * np.hypot(x, y):
        return Stroke(points, None)
    if len(points) <= _FEWEST_CHORDS and len(runs) > 1:
        return None
    circle = fit_circle(points)
    steps = np.hypot(*np.diff(points, axis=0).T)
    if abs(np.hypot(*(points - circle[:2]).T) - circle[2]).max() > tolerance:
        return None
    # A chord may cut inside its arc, but a line that is much longer than the other chords is a line.
    deep = steps.max() ** 2 / (8 * circle[2]) > tolerance / 2
    if deep and (steps.max() > _WIDEST_CHORD * circle[2] or steps.max() > 2.2 * np.median(steps)):
        return None
    return Stroke(points, circle)
