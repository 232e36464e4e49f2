"""Distances and areas, and the points that a pointer snaps to."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy import ndarray

from rendscope.geometry.curves import Curves, Kind
from rendscope.geometry.plane import as_complex

UNITS = {"mm": 1.0, "cm": 10.0, "m": 1000.0, "in": 25.4, "ft": 304.8}  # in millimetres
_FINE = np.radians(0.25)
_MOST_NEAR = 60


class Measure(NamedTuple):
    """A path, or the outline of an area.

    Attributes:
        points: The corners, in the file's coordinates.
        closed: Whether it is an area, whose last point joins the first.
    """

    points: tuple[tuple[float, float], ...]
    closed: bool = False

    def title(self, place: int) -> str:
        """Its name in a list, such as "Area 2".

        Args:
            place: Its position in the list, from 0.
        """
        return f"{'Area' if self.closed else 'Distance'} {place + 1}"

    @property
    def segments(self) -> ndarray:
        """(S, 2, 2) the two ends of each side."""
        points = np.array(self.points + self.points[: self.closed]).reshape(-1, 2)
        return np.stack([points[:-1], points[1:]], 1)

    @property
    def length(self) -> float:
        """The length of the path or the perimeter of the area, in the file's units."""
        return float(np.linalg.norm(np.diff(self.segments, axis=1), axis=2).sum())

    @property
    def area(self) -> float:
        """In the file's units squared, and 0 for a path. An outline that crosses itself encloses all of its loops."""
        if not self.closed or len(self.points) < 3:
            return 0.0
        import shapely  # the window imports this file before its first picture

        return shapely.make_valid(shapely.Polygon(np.subtract(self.points, self.points[0]))).area


def quantity(value: float, mm_per_unit: float | None, unit: str, power: int = 1) -> str:
    """A length or, with a `power` of 2, an area in the file's units, as text in `unit` if the scale is known."""
    value *= (mm_per_unit / UNITS[unit]) ** power if mm_per_unit else 1
    digits = int(np.clip(3 - np.floor(np.log10(value)), 0, 12)) if value > 0 else 0
    return f"{value:,.{digits}f} {unit if mm_per_unit else 'units'}{'²' if power == 2 else ''}"


def feet(start: ndarray, end: ndarray) -> ndarray:
    """The point of each segment that is nearest to the origin. Points are complex numbers."""
    step = end - start
    return start + step * (-(start * step.conj()).real / (abs(step) ** 2 + 1e-300)).clip(0, 1)


class Snap(NamedTuple):
    point: tuple[float, float]
    kind: str  # end, crossing, middle, centre, curve, or nothing


def snap(curves: Curves, point: Sequence[float], radius: float) -> Snap:
    """The nearest end, centre, middle or crossing, or else the nearest point on a curve, or else the point itself.

    Args:
        curves: What to snap to, such as `Drawing.curves`.
        point: (x, y), in the file's coordinates.
        radius: How far to look, in the file's units.

    Returns:
        The `point` and its `kind`: "end", "centre", "middle", "crossing", "curve", or "" if nothing was near.
    """
    at, (x0, y0, x1, y1) = complex(*point), curves.boxes().T
    rows = np.flatnonzero(
        (x0 <= at.real + radius)
        & (x1 >= at.real - radius)
        & (y0 <= at.imag + radius)
        & (y1 >= at.imag - radius)
    )
    # The smallest, as the boxes of long curves hold a great deal that is nowhere near them.
    near = curves[rows[np.argsort((x1 - x0 + y1 - y0)[rows])[: 10 * _MOST_NEAR]]]
    segments, owner = near.segments(_FINE)
    start, end = (as_complex(segments) - at).T
    step, nearest = end - start, feet(start, end)
    close = np.flatnonzero(abs(nearest) <= radius)
    a, b = (
        close[np.array(np.triu_indices(len(close), 1))] if len(close) <= 20 * _MOST_NEAR else (close[:0],) * 2
    )
    cross = (step[a].conj() * step[b]).imag
    with np.errstate(all="ignore"):
        s, t = (((start[b] - start[a]).conj() * step[side]).imag / cross for side in (b, a))
    meet = (owner[a] != owner[b]) & (s >= 0) & (s <= 1) & (t >= 0) & (t <= 1)

    def along(rows: ndarray, t: float) -> ndarray:
        return as_complex(near.at(rows, np.full(len(rows), t))) - at

    open_ = np.flatnonzero(~near.conic | (abs(np.diff(near.angles)[:, 0]) < 2 * np.pi - 1e-9))
    notable = {
        "end": np.append(along(open_, 0), along(open_, 1)),
        "centre": as_complex(near.control[near.conic, 0]) - at,
        "middle": along(open_[near.kind[open_] <= Kind.ARC], 0.5),
        "crossing": start[a[meet]] + s[meet] * step[a[meet]],
    }
    for candidates in (notable, {"curve": nearest}):
        best = [(z[abs(z).argmin()], kind) for kind, z in candidates.items() if len(z)]
        # Where two are one point, the first keeps its name.
        if best and abs((found := min(best, key=lambda each: round(abs(each[0]) / radius, 3)))[0]) <= radius:
            return Snap((float((at + found[0]).real), float((at + found[0]).imag)), found[1])
    return Snap((at.real, at.imag), "")
