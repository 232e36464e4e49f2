"""Remakes the sample sheet. Run as `python -m scripts.make_sheet`, and then `make_samples` for its preview."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from OCP.BRepAlgoAPI import BRepAlgoAPI_Fuse
from OCP.TopoDS import TopoDS_Shape

from rendscope.exact.views import View
from rendscope.kernel.writing import as_step
from rendscope.training.parts.outlines import centred, circle, obround, rounded
from rendscope.training.parts.volumes import Frame, Volume
from rendscope.training.sheets.drafting import Page
from rendscope.training.sheets.generator import views_of
from scripts.make_parts import SAMPLES, machined, turned

FRONT, TOP, RIGHT = np.array([[90.0, 50], [90, 158], [205, 50]])  # where each view has the part's origin


def bracket() -> TopoDS_Shape:
    """A bearing bracket: a foot with two counterbored holes and a pocket, and an upright with a stepped bore."""
    foot, back = Frame.of((0, 0, 0), (1, 0, 0), (0, 1, 0)), Frame.of((0, 0, -25), (1, 0, 0), (0, 0, 1))
    upright = np.array([(-22, 0, 0), (22, 0, 0), (22, 38, 1), (-22, 38, 0)], float)
    stock = BRepAlgoAPI_Fuse(
        Volume(foot, rounded(centred(100, 50), 8), 0, 12).shape(), Volume(back, upright, 0, 16).shape()
    ).Shape()
    counterbore = (7.5, 13), (7.5, 7), (4.5, 7), (4.5, -1)
    cuts = [
        *(turned(foot.at(x, -10), *counterbore) for x in (-36, 36)),
        Volume(foot.at(0, -10), obround(34, 12), 8, 13),
        Volume(back.at(0, 38), circle(10), -1, 17),
        Volume(back.at(0, 38), circle(14), 9, 17),
    ]
    return machined(stock, cuts)


def sheet(views: list[View]) -> Page:
    page = Page("BEARING BRACKET", "SCALE 1:1    DIMENSIONS IN MM    THIRD ANGLE PROJECTION")
    for view, origin in zip(views, (FRONT, TOP, RIGHT), strict=True):
        page.view(view, origin)
    for origin, a, b, column, line in [
        (FRONT, (-50, 0), (50, 0), 0, -10),
        (FRONT, (-50, 0), (-50, 12), 1, -58),
        (FRONT, (-50, 0), (0, 60), 1, -68),
        (TOP, (-36, -10), (36, -10), 0, -34),
        (TOP, (-42, -25), (-42, 25), 1, -60),
        (TOP, (-22, 25), (22, 25), 0, 33),
        (RIGHT, (9, 60), (25, 60), 0, 68),
        (RIGHT, (25, 0), (25, 38), 1, 37),
    ]:
        page.dimension(origin + a, origin + b, column, origin[1 - column] + line)
    bore, holes = FRONT + np.array([0, 38]), TOP + np.array([(-36, -10), (36, -10)])
    for centre, reach in [(bore, 25), *((hole, 10) for hole in holes)]:
        page.centre_lines(centre, reach)
    page.note("Ø20 THRU, Ø28 7 DEEP", bore, 14, 32)
    page.note("2X Ø9 THRU, CBORE Ø15 5 DEEP", holes[1], 7.5, 26)
    return page


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        (part := Path(folder) / "bracket.step").write_bytes(as_step(bracket(), "bracket", {}))
        (SAMPLES / "bracket.pdf").write_bytes(sheet(views_of(part)).as_pdf())
