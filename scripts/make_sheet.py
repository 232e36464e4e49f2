"""Remakes the sample sheet. Run as `python -m scripts.make_sheet`, and then `make_samples` for its preview."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import shapely
from numpy import ndarray
from OCP.BRepAlgoAPI import BRepAlgoAPI_Fuse
from OCP.TopoDS import TopoDS_Shape

from rendscope.exact.views import Role, View
from rendscope.kernel.writing import as_step
from rendscope.training.parts.outlines import centred, circle, obround, polygon, rounded
from rendscope.training.parts.volumes import Frame, Volume
from rendscope.training.sheets.generator import views_of
from scripts.make_parts import SAMPLES, machined, turned

# Each pen's width and dashes, in millimetres on the page.
PENS = {
    Role.OUTLINE: "0.5 w [] 0 d",
    Role.HIDDEN: "0.25 w [2 1] 0 d",
    Role.CENTRE: "0.18 w [7 1 1 1] 0 d",
    Role.THIN: "0.18 w [] 0 d",
}
FRONT, TOP, RIGHT = np.array([[90.0, 50], [90, 158], [205, 50]])  # where each view has the part's origin
LETTERS = 3.5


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


class Page:
    """An A4 sheet of PDF, in millimetres from its lower left corner."""

    def __init__(self) -> None:
        self.content = [f"{72 / 25.4:.6f} 0 0 {72 / 25.4:.6f} 0 0 cm 1 j"]

    def path(self, points: ndarray | list, pen: Role = Role.THIN, paint: str = "S") -> None:
        first, *others = (f"{x:.3f} {y:.3f}" for x, y in points)
        self.content.append(f"{PENS[pen]} {first} m {' l '.join(others)} l {paint}")

    def text(self, words: str, at: ndarray | tuple, way: ndarray | tuple = (1, 0), size: float = LETTERS) -> None:
        (x, y), (cos, sin) = at, way
        self.content.append(f"BT /F {size} Tf {cos:.0f} {sin:.0f} {-sin:.0f} {cos:.0f} {x:.2f} {y:.2f} Tm ({words}) Tj ET")

    def view(self, view: View, origin: ndarray) -> None:
        """Draws each line once, and leaves out tangent edges."""
        drawn = shapely.Polygon()
        for role in (Role.OUTLINE, Role.HIDDEN):
            points, starts = view.curves[view.roles == role].flatten(np.radians(3))
            for run in sorted(map(shapely.LineString, np.split(points, starts[1:-1])), key=lambda run: -run.length):
                for piece in shapely.get_parts(run - drawn if role == Role.HIDDEN else run):
                    if (piece - drawn).length > 0.01:
                        self.path(shapely.get_coordinates(piece) + origin, role)
                drawn |= run.buffer(0.002)

    def arrow(self, tip: ndarray, way: ndarray) -> None:
        side = way[::-1] * [-0.45, 0.45]
        self.path([tip, tip - 2.8 * way + side, tip - 2.8 * way - side], paint="f")

    def dimension(self, a: ndarray, b: ndarray, column: int, line: float) -> None:
        """Measures along one axis of the page, with its line at this place on the other."""
        way, ends = np.eye(2)[column], np.array([a, b])
        ends[:, 1 - column] = line
        for point, end, sign in zip((a, b), ends, (-1, 1), strict=True):
            out = np.sign(end - point)
            self.path([point + out, end + 2 * out])
            self.arrow(end, sign * way)
        self.path(ends)
        words = f"{(b - a)[column]:g}"
        self.text(words, ends.mean(0) - way * len(words) * 0.278 * LETTERS + way[::-1] * [-1, 1], way)

    def note(self, words: str, centre: ndarray, radius: float, reach: float) -> None:
        way = np.array([0.8, 0.6])
        knee = centre + reach * way
        self.path([centre + radius * way, knee, knee + np.array([len(words) * 0.56 * LETTERS + 2, 0])])
        self.arrow(centre + radius * way, -way)
        self.text(words, knee + 1)

    def centre_lines(self, centre: ndarray, reach: float) -> None:
        for way in np.eye(2) * reach:
            self.path([centre - way, centre + way], Role.CENTRE)

    def as_pdf(self) -> bytes:
        stream = "\n".join(self.content)
        font = "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>"
        objects = [
            "<</Type/Catalog/Pages 2 0 R>>",
            "<</Type/Pages/Kids[3 0 R]/Count 1>>",
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 841.89 595.28]/Contents 4 0 R/Resources<</Font<</F {font}>>>>>>",
            f"<</Length {len(stream)}>>\nstream\n{stream}\nendstream",
        ]
        text, table = "%PDF-1.4\n%\xe2\xe3\n", "0000000000 65535 f \n"
        for number, body in enumerate(objects, 1):
            table += f"{len(text):010} 00000 n \n"
            text += f"{number} 0 obj\n{body}\nendobj\n"
        return f"{text}xref\n0 5\n{table}trailer\n<</Size 5/Root 1 0 R>>\nstartxref\n{len(text)}\n%%EOF\n".encode("latin-1")


def sheet(views: list[View]) -> Page:
    page = Page()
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
    bore, holes = FRONT + (0, 38), TOP + np.array([(-36, -10), (36, -10)])
    for centre, reach in [(bore, 25), *((hole, 10) for hole in holes)]:
        page.centre_lines(centre, reach)
    page.note("Ø20 THRU, Ø28 7 DEEP", bore, 14, 32)
    page.note("2X Ø9 THRU, CBORE Ø15 5 DEEP", holes[1], 7.5, 26)
    page.path(polygon([(10, 10), (287, 10), (287, 200), (10, 200)])[:, :2], Role.OUTLINE, "s")
    page.path([(177, 10), (177, 32), (287, 32)], Role.OUTLINE)
    page.path([(177, 20), (287, 20)])
    page.text("BEARING BRACKET", (181, 24), size=5)
    page.text("SCALE 1:1    DIMENSIONS IN MM    THIRD ANGLE PROJECTION", (181, 14), size=3)
    return page


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        (part := Path(folder) / "bracket.step").write_bytes(as_step(bracket(), "bracket", {}))
        (SAMPLES / "bracket.pdf").write_bytes(sheet(views_of(part)).as_pdf())
