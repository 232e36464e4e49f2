"""Changes that turn one drawing of a symbol into another drafter's."""

import itertools
import math

import numpy as np
import shapely
from numpy.random import Generator

from rendscope.geometry.curves import Curves, Kind
from rendscope.geometry.plane import as_complex, as_points, similarity
from rendscope.ragged import spread
from rendscope.training.drawings.clutter import hatching
from rendscope.training.drawings.exporters import flattened
from rendscope.training.drawings.plan import Pen, extent, footprint

# From a cubic's points at t = 0, 1/3, 2/3 and 1 to its control points.
_THROUGH = np.array([[6, 0, 0, 0], [-5, 18, -9, 2], [2, -9, 18, -5], [0, 0, 0, 6]]) / 6
# A symbol with fewer curves is too plain to lose one, or to take a detail and stay what it is.
_PLAIN = 9


def restyle(curves: Curves, rng: Generator, boldness: float) -> Curves:
    """`boldness` scales the chance of each change."""
    pen = Pen(rng)
    changes = [(_stretched, 0.4), (_warped, 0.12), (_faceted, 0.12)]
    if len(curves) >= _PLAIN:
        changes = [
            (_thinned, 0.15),
            (_detailed, 0.15),
            (_doubled, 0.07),
            (_textured, 0.06),
            *changes,
            (_traced, 0.04),
        ]
    for change, chance in changes:
        if pen.chance(chance * boldness):
            curves = change(curves, pen)
    return curves


def _stretched(curves: Curves, pen: Pen) -> Curves:
    x, y = np.exp(pen.rng.normal(0, 0.09, 2))
    return curves.transformed(np.array([[x, 0, 0], [0, y, 0]]))


def _warped(curves: Curves, pen: Pen) -> Curves:
    """Tapered, bellied and bent about the middle line."""
    pieces = np.where(curves.conic, np.ceil(abs(np.diff(curves.angles)[:, 0]) / 1.6), 1).astype(int).clip(1)
    row, place = spread(pieces)
    t = (place[:, None] + np.linspace(0, 1, 4)) / pieces[row, None]
    (low, size), z = extent(curves), as_complex(curves.at(row.repeat(4), t.ravel()))
    z = z - low - size / 2
    u, v = z.real / (size.real + 1e-9), z.imag / (size.imag + 1e-9)
    taper, belly, bend = pen.rng.normal(0, [0.15, 0.25, 0.2]) * (pen.rng.random(3) < 0.6)
    z = z + z.real * (taper * v - abs(belly) * v * v) + 1j * size.imag * bend * u * u
    control = _THROUGH @ as_points(z + low + size / 2).reshape(-1, 4, 2)
    return Curves(np.full(len(row), Kind.BEZIER, np.int8), control, np.zeros((len(row), 2)))


def _faceted(curves: Curves, pen: Pen) -> Curves:
    chords = np.diff(curves.flatten(math.radians(pen.pick(15, 22.5, 30, 36, 45, 60)))[1]) - 1
    return flattened(curves, chords)[0]


def _traced(curves: Curves, pen: Pen) -> Curves:
    """Short, slightly shaky lines, as from a tracing."""
    size = abs(extent(curves)[1])
    lines = flattened(
        curves, np.ceil(curves.lengths() / size * pen.between(5, 14)).astype(int) + curves.conic * 3
    )[0]
    ends = lines.control[:, [0, 3]]
    ends = ends + size * pen.between(0.001, 0.005) * np.sin(ends @ pen.rng.normal(0, 60 / size, (2, 2)))
    return Curves.lines(ends[:, 0], ends[:, 1])


def _thinned(curves: Curves, pen: Pen) -> Curves:
    lengths = curves.lengths()
    gone = (pen.rng.random(len(curves)) < pen.between(0.03, 0.2)) & (lengths < 0.1 * lengths.sum())
    return curves[~gone] if lengths[gone].sum() < 0.2 * lengths.sum() else curves


def _detailed(curves: Curves, pen: Pen) -> Curves:
    """Buttons, seams and small parts, mostly in mirrored pairs."""
    (low, size), marks = extent(curves), Pen(pen.rng)
    for _ in range(pen.count(1, 3)):
        mark, reach = Pen(pen.rng), min(size.real, size.imag) * pen.between(0.02, 0.08)
        at = complex(size.real * pen.between(0, 0.42) * pen.chance(0.7), size.imag * pen.between(0.05, 0.9))
        kind = pen.pick("disc", "pad", "seam", "seam")
        if kind == "disc":
            mark.arc(at, reach)
        elif kind == "pad":
            mark.pad(
                at.real - reach,
                at.imag,
                at.real + reach,
                at.imag + reach * pen.between(0.5, 3),
                pen.between(0, 1),
            )
        else:
            mark.bow(
                at,
                at + pen.pick(1j, -1, 0.7j - 0.7) * 4 * reach,
                reach * pen.between(-1, 1) * pen.chance(0.6),
            )
        for mirror in (False, True)[: 1 + pen.chance(0.8)]:
            marks.stamp(mark.curves(), low + size.real / 2, -1 if mirror else 1, mirror)
    return Curves.join([curves, marks.curves()])


def _doubled(curves: Curves, pen: Pen) -> Curves:
    """Every line twice, as when pen strokes are saved as outlines."""
    low, size = extent(curves)
    if len(curves) > 40:
        return curves
    if pen.chance(0.5):
        shrink = pen.between(0.93, 0.985)
        return Curves.join([curves, curves.transformed(similarity(shrink, (low + size / 2) * (1 - shrink)))])
    strokes = shapely.multilinestrings(shapely.linestrings(curves.segments(0.3)[0]))
    outlines = Pen(pen.rng)
    width = abs(size) * pen.between(0.003, 0.008)
    outlines.trace(shapely.line_merge(strokes).buffer(width, quad_segs=1).simplify(width / 3).boundary)
    return outlines.curves()


def _textured(curves: Curves, pen: Pen) -> Curves:
    size = extent(curves)[1]
    short = min(size.real, size.imag)
    area = footprint(curves).buffer(-short * pen.between(0.1, 0.3))
    if area.is_empty:
        return curves
    if pen.chance(0.3):  # buttons or perforations
        dots, pitch, (x0, y0, x1, y1) = Pen(pen.rng), abs(size) / pen.between(5, 10), area.bounds
        for x, y in itertools.product(np.arange(x0, x1, pitch), np.arange(y0, y1, pitch)):
            dots.arc(complex(x, y), pitch / 7)
        return Curves.join([curves, dots.curves()])
    angles = pen.pick([0.0], [math.pi / 2], [math.pi / 4], [math.pi / 4, -math.pi / 4])
    return Curves.join([curves, hatching(pen.rng, area, abs(size) / pen.between(7, 16), angles)])
