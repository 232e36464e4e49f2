"""Remakes the sample parts. Run as `python -m scripts.make_parts`, and then `make_samples` for their previews."""

from pathlib import Path

import numpy as np
from OCP.BRepAlgoAPI import BRepAlgoAPI_Common, BRepAlgoAPI_Cut, BRepAlgoAPI_Fuse
from OCP.ShapeUpgrade import ShapeUpgrade_UnifySameDomain
from OCP.TopoDS import TopoDS_Shape

from rendscope.kernel.writing import as_step
from rendscope.training.parts.outlines import (
    QUARTER,
    centred,
    circle,
    obround,
    polygon,
    rectangle,
    regular,
    rounded,
)
from rendscope.training.parts.volumes import WORLD, Frame, Volume

SAMPLES = Path(__file__).parents[1] / "resources" / "rendscope_resources" / "samples"


def turned(frame: Frame, *profile: tuple[float, float]) -> Volume:
    return Volume(frame, polygon([(0, profile[0][1]), *profile, (0, profile[-1][1])]))


def machined(stock: TopoDS_Shape, cuts: list[Volume]) -> TopoDS_Shape:
    for cut in cuts:
        stock = BRepAlgoAPI_Cut(stock, cut.shape()).Shape()
    tidy = ShapeUpgrade_UnifySameDomain(stock)
    tidy.Build()
    return tidy.Shape()


def block() -> TopoDS_Shape:
    top, front = WORLD.at(z=30), Frame.of((0, -40, 15), (1, 0, 0), (0, -1, 0))
    right = Frame.of((60, 0, 13), (0, 1, 0), (1, 0, 0))
    counterbore = (5.5, 1), (5.5, -6.5), (3.3, -6.5), (3.3, -31)
    cuts = [
        *(turned(top.at(x, y), *counterbore) for x in (-48, 48) for y in (-28, 28)),
        Volume(top.at(-24, 0), circle(11), -31, 1),
        Volume(top.at(-24, 0), circle(18), -2.5, 1, (circle(15),)),
        Volume(top.at(18, 14), rounded(centred(34, 26), 4), -14, 1),
        Volume(top.at(18, -12), obround(34, 9), -8, 1),
        Volume(top.at(48, 0), regular(6, 7), -6, 1),
        Volume(front, rectangle(-16, -16, 16, -8), -81, 1),
        Volume(top, rectangle(-2, -41, 26, -27), -10, 1),
        Volume(right, polygon([(-41, 13), (-40, 14), (-37, 17), (-36, 18), (-41, 18)]), -121, 1),
        *(Volume(right.at(y), polygon([(0, 1), (2.5, 1), (2.5, -12), (0, -13.5)])) for y in (-16, 0, 16)),
    ]
    return machined(Volume(WORLD, rounded(centred(120, 80), [0, 0, 8, 8]), 0, 30).shape(), cuts)


def bolt() -> TopoDS_Shape:
    """An M12 hexagon bolt with a socket, a fillet under its head, and a hole for a split pin."""
    crown = turned(WORLD, (9, 0), (11, 1.1), (11, 6.4), (8.6, 7.5))
    head = BRepAlgoAPI_Common(Volume(WORLD, regular(6, 10.39), 0, 7.5).shape(), crown.shape()).Shape()
    shank = [(0, 0, 0), (0, -40, 0), (4.8, -40, 0), (6, -38.8, 0), (6, -1, -QUARTER), (7, 0, 0)]
    whole = BRepAlgoAPI_Fuse(head, Volume(WORLD, np.array(shank, float)).shape()).Shape()
    pin = Frame.of((0, 0, -34), (1, 0, 0), (0, -1, 0))
    return machined(whole, [Volume(WORLD, regular(6, 4.6), 3, 8), Volume(pin, circle(1.6), -7, 7)])


if __name__ == "__main__":
    for make in (block, bolt):
        path = SAMPLES / f"{make.__name__}.step"
        path.write_bytes(as_step(make(), path.stem, {}))
