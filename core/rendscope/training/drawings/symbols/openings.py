"""Doors and windows. An opening runs from x = 0 to `width`, in a wall from y = -`wall` to 0."""

import cmath
import math

import numpy as np
from numpy import ndarray

from rendscope.training.drawings.exporters import dashed, flattened
from rendscope.training.drawings.plan import Pen, drawn


def _jambs(pen: Pen, width: float, wall: float) -> float:
    """Returns how much of the opening each takes."""
    jamb = pen.between(0.02, 0.08) * pen.chance(0.42)
    if not jamb:
        return 0
    proud, style = (
        pen.between(0.005, 0.025) * pen.chance(0.4),
        pen.pick("full", "full", "rebate", "post", "trim"),
    )
    deep = pen.between(0.04, 0.1) if style == "post" else max(wall, 0.05)
    for edge, inward in ((0, jamb), (width, -jamb)):
        top, bottom, step = 1j * proud, -1j * (deep + proud), -0.4j * deep
        inner = (
            [top + 0.6 * inward, step + 0.6 * inward, step + inward] if style == "rebate" else [top + inward]
        )
        pen.polygon(*(edge + z for z in (top, *inner, bottom + inward, bottom)))
        for y in (0, -deep - 0.018) if style == "trim" else ():
            x0, x1 = sorted((edge + 0.6 * inward, edge - math.copysign(0.05, inward)))
            pen.box(x0, y, x1, y + 0.018)
    return jamb


def _swing(pen: Pen, size: float, thick: float, opened: float, styles: tuple[str, str, bool, bool]) -> None:
    """One leaf, hinged at the origin, and the path of its edge."""
    path, leaf_style, outside, handle = styles
    leaf, arc, way = Pen(pen.rng), Pen(pen.rng), cmath.rect(1, math.radians(opened))
    low = 0 if outside else -thick
    leaf.box(0, low, size, low + thick) if thick else leaf.line(0, size)
    if thick and leaf_style == "glazed":
        leaf.line(complex(0.1, low + thick / 2), complex(size - 0.1, low + thick / 2))
    for y in (low - 0.045, low + thick + 0.025) if handle else ():
        leaf.box(size - 0.17, y, size - 0.05, y + 0.02)
        leaf.line(complex(size - 0.06, y - 0.025), complex(size - 0.06, y + 0.045))
    pen.stamp(leaf.curves(), 0, way)
    if leaf_style == "shut":  # drawn both open and closed
        pen.box(0, -thick, size, 0) if thick else pen.line(0, size)
    tip = (size + 1j * low * (leaf_style != "through")) * way
    if path == "chord":
        arc.line(size, tip)
    elif path == "bow":
        arc.bow(size, tip, -size * pen.between(0.12, 0.32) * (opened / 90) ** 2)
    elif path != "none":
        first = {"short": pen.between(3, 20), "over": -pen.between(1, 6)}.get(path, 0)
        arc.arc(0, size, first, math.degrees(cmath.phase(tip)) % 360)
        if path == "double":
            arc.arc(0, size - 0.02, first, opened)
    curves = arc.curves()
    if path == "dashed":
        curves = dashed(curves, size / pen.between(3, 12), pen.between(0.5, 0.8))[0]
    elif path == "facets":
        curves = flattened(curves, np.array([pen.count(2, 6)]))[0]
    pen.stamp(curves)


def _hinged(pen: Pen, start: float, end: float, wall: float) -> None:
    clear, thick = end - start, pen.between(0.018, 0.065) * pen.chance(0.65)
    opened = pen.pick(
        *[90.0] * 14, 45, 45, 30, pen.between(15, 88), pen.between(60, 100), pen.between(80, 135)
    )
    path = pen.pick(
        *["arc"] * 20,
        "bow",
        "bow",
        "bow",
        "chord",
        "dashed",
        "dashed",
        "facets",
        "facets",
        "short",
        "over",
        "double",
    )
    path = "none" if thick and 25 < opened < 65 and pen.chance(0.15) else path
    styles = (
        path,
        pen.pick("plain", "plain", "plain", "through", "through", "glazed", "shut"),
        pen.chance(0.3),
        pen.chance(0.06),
    )
    leaves = [(start, clear, False)]
    if clear > 1.12:
        first = clear / 2 if pen.chance(0.8) else clear * pen.between(0.6, 0.75)
        leaves = [(start, first, False), (end, clear - first, True)]
    sunk, both_ways = -1j * wall * pen.pick(0, 0, 0, 0, 0.5, 0.5, 1, pen.between(0, 1)), pen.chance(0.035)
    if pen.chance(0.04):  # a fixed light beside the leaf
        leaves = [(start, 0.7 * clear, False)]
        pen.box(start + 0.7 * clear, sunk.imag - 0.04, end, sunk.imag)
    for hinge, size, mirror in leaves:
        leaf = drawn(pen.rng, _swing, size, thick, opened, styles)
        pen.stamp(leaf, hinge + sunk, -1 if mirror else 1, mirror)
        if both_ways:
            pen.stamp(leaf, hinge + sunk, -1 if mirror else 1, not mirror)


def door(pen: Pen, width: float, wall: float) -> None:
    """Lines across the opening count as part of the wall."""
    jamb, style = _jambs(pen, width, wall), pen.pick(*["hinged"] * 20, "folding", "sliding", "sliding")
    start, end, thick, middle = jamb, width - jamb, pen.between(0.025, 0.045), -wall / 2
    if style == "hinged":
        _hinged(pen, start, end, wall)
    elif style == "folding":
        panel, way = Pen(pen.rng), cmath.rect(1, pen.between(0.3, 1.2))
        size = (end - start) / (4 if width > 1.1 else 2)
        panel.box(0, 0, size, thick) if pen.chance(0.7) else panel.line(0, size)
        for edge, sign in ((start, 1), (end, -1))[: 1 + (width > 1.1)]:
            pair = Pen(pen.rng)
            pair.stamp(panel.curves(), 0, way)
            pair.stamp(panel.curves(), size * way, way.conjugate())
            pen.stamp(pair.curves(), complex(edge, middle), sign, sign < 0)
    elif width > 1.1:
        middle = pen.pick(middle, middle, 0)
        pen.box(start, middle, width / 2 + pen.between(0.04, 0.2), middle + thick)
        slid = pen.between(0.1, 0.4) * pen.chance(0.7)
        pen.box(width / 2 - 0.04 - slid, middle - thick - 0.01 * pen.chance(0.5), end - slid, middle)
    else:
        slid = width * pen.between(0.3, 0.8)
        middle = pen.pick(middle, middle, thick)  # in a pocket, or on the wall's face
        pen.box(start - slid, middle - thick / 2, end - slid, middle + thick / 2)
    if style == "sliding" and pen.chance(0.25):
        tip = complex(0.3 * width, 0.15)
        pen.line(tip + 0.4, tip, tip + 0.1 + 0.04j)


def reveals(width: float, front: float, deep: float, lap: float, splay: float) -> ndarray:
    """The corners of a wall's recess for a frame whose face is at y = `front`, and of its splays up to y = 0."""
    side = np.array([-lap + 1j * (front - deep), -lap + 1j * front, 1j * front, -splay + 1e-6j])
    return np.r_[side, width - side.conj()[::-1]]


def window(pen: Pen, width: float, wall: float, boxed: bool = False) -> None:
    """With `boxed`, the faces of the wall are always drawn across the opening."""
    style = pen.pick("lines", "lines", "lines", "frame", "frame", "frame", "sliding", "lines", "sill")
    middle = -wall * (0.5 if pen.chance(0.6) else pen.between(0.25, 0.75))
    half = min(wall / 4, pen.between(0.008, 0.05))
    if boxed or style == "sill" or pen.chance(0.75):
        pen.box(0, -wall, width, 0)
    elif style == "lines" or pen.chance(0.5):
        pen.box(0, pen.pick(-wall, middle - 1.5 * half), width, middle + 1.5 * half)
    if style == "lines":
        pair = [middle - half, middle + half]
        even = list(np.linspace(-wall, 0, pen.pick(4, 4, 4, 5, 6))[1:-1])
        for y in pen.pick([middle], [middle], pair, pair, even, even, [*pair, middle]):
            pen.line(complex(0, y), complex(width, y))
        for x in np.linspace(0, width, pen.pick(2, 2, 2, 2, 3, 4))[1:-1]:
            pen.line(complex(x, middle - half), complex(x, middle + half))
    elif style == "frame":
        post, glass, sash = pen.between(0.03, 0.1), pen.count(0, 3), 0.04 * pen.chance(0.25)
        stops = np.linspace(0, width - post, pen.count(2, 2 + int(width / 0.7)))
        deep = wall / 2 if pen.chance(0.3) else min(wall / 2, half * pen.between(1, 3))
        middle = -deep if deep == wall / 2 else middle
        marked = pen.chance(0.15)  # as timber that is cut
        for x in stops:
            pen.box(x, middle - deep, x + post, middle + deep)
            if marked:
                pen.cross(x, middle - deep, x + post, middle + deep)
        for x0, x1 in zip(stops + post, stops[1:]):
            for x in (x0, x1 - sash) if sash else ():
                pen.box(x, middle - 0.7 * deep, x + sash, middle + 0.7 * deep)
            for y in ([0], [-half, half], [-deep, 0, deep], [-deep, -half / 3, half / 3, deep])[glass]:
                pen.line(complex(x0 + sash, middle + y), complex(x1 - sash, middle + y))
    elif style == "sliding":
        lap = pen.between(0.02, 0.1)
        pen.box(0, middle, width / 2 + lap, middle + 1.5 * half)
        pen.box(width / 2 - lap, middle - 1.5 * half, width, middle)
    for face, sign in ((-wall, -1), (0, 1)):
        if pen.chance(0.12 if sign > 0 else 1 if style == "sill" else 0.3):
            over, out = pen.between(-0.08, 0.08) * pen.chance(0.8), sign * pen.between(0.02, 0.08)
            corners = (-over, 0), (-over, out), (width + over, out), (width + over, 0)
            pen.line(*(complex(x, face + y) for x, y in corners))
    if style in ("lines", "frame") and width < 1.5 and pen.chance(0.07):  # casements, ajar
        styles = pen.pick("arc", "none", "dashed"), "plain", False, False
        leaf = drawn(pen.rng, _swing, width / 2, 0.03 * pen.chance(0.5), pen.between(15, 45), styles)
        pen.stamp(leaf, 1j * middle, 1, True)
        pen.stamp(leaf, complex(width, middle), -1)
