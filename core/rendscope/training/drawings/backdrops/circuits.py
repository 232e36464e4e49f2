"""Electrical and plumbing diagrams."""

from rendscope.training.drawings.plan import Pen, drawn


def device(pen: Pen) -> None:
    """An electrical or plumbing sign about one unit across, with leads along the x axis."""
    kind = pen.pick("lamp", "box", "plates", "diode", "valve", "coil", "switch", "socket", "gate")
    if kind == "lamp":
        pen.arc(0, 0.5)
        pen.cross(-0.35, -0.35, 0.35, 0.35) if pen.chance(0.6) else pen.line(-0.5, 0.5)
    elif kind == "box":
        pen.box(-0.5, -0.2, 0.5, 0.2)
        pen.line(-0.5 - 0.2j, 0.5 + 0.2j * pen.pick(1, -1))
    elif kind == "plates":
        for x in (-0.1, 0.1):
            pen.line(x - 0.4j, x + 0.4j)
            pen.line(x, 5 * x)
    elif kind in ("diode", "valve"):
        pen.polygon(-0.5 - 0.3j, 0.5 * (kind == "diode"), -0.5 + 0.3j)
        pen.polygon(0.5 - 0.3j, 0.5 * (kind == "diode"), 0.5 + 0.3j)
    elif kind == "coil":
        for x in (-0.375, -0.125, 0.125, 0.375):
            pen.arc(x, 0.125, 0, 180)
    elif kind == "switch":
        pen.arc(-0.4, 0.1)
        pen.line(-0.3, 0.4 + 0.4j)
    elif kind == "socket":
        pen.arc(0, 0.5, 90, 270)
        pen.line(-0.5 - 0.5j, -0.5 + 0.5j)
    else:
        pen.box(-0.5, -0.5, 0.5, 0.5, 0, 0.5 * pen.chance(0.6))
        pen.arc(0.6j, 0.1)


def circuit(pen: Pen) -> None:
    for _ in range(pen.count(1, 8)):
        at, way = 2 * complex(pen.count(0, 3), pen.count(0, 2)), pen.pick(1, 1j)
        pen.stamp(drawn(pen.rng, device), at + way, way * 0.8)
        pen.line(at, at + 0.6 * way)
        pen.line(at + 1.4 * way, at + 2 * way, at + 2 * way * pen.pick(1, 1 + 1j))
