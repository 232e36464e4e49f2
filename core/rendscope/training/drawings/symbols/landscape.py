"""Plants and cars."""

import cmath
import math

from rendscope.training.drawings.plan import Pen, rectangle


def plant(pen: Pen) -> None:
    """A pot plant or a shrub. Larger, it is a tree."""
    count, radius = pen.count(7, 36), pen.between(0.25, 0.6)
    kind = pen.pick("cloud", "spiky", "branches", "leaves", "rays", "fronds", "fronds")
    rim = [cmath.rect(radius * pen.between(0.75, 1), math.tau * k / count) for k in range(count)]
    if kind == "cloud":
        pen.outline(rim, bulges=list(pen.rng.uniform(0.1, 0.5, 5)))
    elif kind == "spiky":
        pen.polygon(*(z * share for z in rim for share in (1, 0.6 + 0.05j)))
    if kind == "cloud" or pen.chance(0.3):  # the trunk or the pot
        pen.arc(0, radius * pen.pick(0.1, 0.1, 0.5))
    for z in rim[:: 1 + count // 14 * (kind == "fronds")]:
        if kind == "branches":
            pen.line(z * pen.between(0, 0.3), z * complex(0.6, pen.between(-0.1, 0.1)), z)
            pen.line(0.6 * z, z * (0.9 + 0.15j))
        elif kind == "rays":
            pen.line(0.1 * z, z)
        elif kind == "fronds":
            for side in (1, -1):
                pen.bow(0.05 * z, z, side * radius * pen.between(0.05, 0.16))
        elif kind == "leaves":
            at, way = z * pen.between(0.2, 1), cmath.rect(radius / 3, pen.between(0, 7))
            pen.outline(
                [at, at + way * (0.5 - 0.3j), at + way, at + way * (0.5 + 0.3j)], [0, radius * (count % 2)]
            )


def car(pen: Pen) -> None:
    """Its tail is at y = 0."""
    body, long, half = Pen(pen.rng), pen.between(3.8, 5), pen.between(0.8, 0.95)
    tail, rear = pen.pick((0.12, 0.25), (0.15, 0.28), (0.03, 0.12))
    front, nose = pen.between(0.54, 0.62), pen.between(0.7, 0.78)
    body.outline(rectangle(0, -half, long, half), [pen.between(0.15, 0.6)], [0.015, pen.between(0.02, 0.14)])
    body.outline(rectangle(rear * long, -0.7 * half, front * long, 0.7 * half), [0.1], [0, 0.08])
    for x0, x1 in ((rear, tail), (front, nose)):
        body.bow(complex(x1 * long, -0.8 * half), complex(x1 * long, 0.8 * half), x0 - x1)
        for side in (-half, half):
            body.line(complex(x0 * long, 0.7 * side), complex(x1 * long, 0.8 * side))
    bonnet, lamps, pillar = pen.chance(0.6), pen.chance(0.5), pen.chance(0.5)
    for side in (-half, half):
        body.bow(complex(tail * long, 0.88 * side), complex(nose * long, 0.88 * side), 0.04 * side)
        body.arc(complex((nose - 0.06) * long, 1.09 * side), 0.05, tall=0.1)
        if bonnet:
            body.bow(complex(nose * long, 0.8 * side), complex(0.99 * long, 0.45 * side), 0.06 * side)
        if lamps:
            body.arc(complex(0.95 * long, 0.65 * side), 0.08, tall=0.14)
        if pillar:
            body.line(complex(0.42 * long, 0.7 * side), complex(0.42 * long, 0.92 * side))
    pen.stamp(body.curves(), 0, 1j)
