"""Lays a part's views out on a dimensioned sheet of PDF."""

from collections.abc import Sequence

import numpy as np
import shapely
from numpy import ndarray

from rendscope.exact.views import Role, View
from rendscope.geometry.curves import enclosing

# Each pen's width and dashes, in millimetres on the page.
_PENS = {
    Role.OUTLINE: "0.5 w [] 0 d",
    Role.HIDDEN: "0.25 w [2 1] 0 d",
    Role.CENTRE: "0.18 w [7 1 1 1] 0 d",
    Role.THIN: "0.18 w [] 0 d",
}
_LETTERS, _DIGIT_WIDTH = 3.5, 0.556  # the font's size, and a digit's share of it
_SCALES = np.outer(10.0 ** np.arange(2, -4, -1), [5, 2, 1]).ravel()
# Where the views may stand: the lower left corner of that area, its sides, and the gap between two views.
_CORNER, _ROOM, _GAP = np.array([40, 48]), np.array([210, 125]), 20


class Page:
    """An A4 sheet, in millimetres from its lower left corner."""

    def __init__(self, title: str, small_print: str) -> None:
        self._content = [f"{72 / 25.4:.6f} 0 0 {72 / 25.4:.6f} 0 0 cm 1 j"]
        self.path([(10, 10), (287, 10), (287, 200), (10, 200)], Role.OUTLINE, "s")
        self.path([(177, 10), (177, 32), (287, 32)], Role.OUTLINE)
        self.path([(177, 20), (287, 20)])
        self.text(title, (181, 24), size=5)
        self.text(small_print, (181, 14), size=3)

    def path(self, points: ndarray | list, pen: Role = Role.THIN, paint: str = "S") -> None:
        first, *others = (f"{x:.3f} {y:.3f}" for x, y in points)
        self._content.append(f"{_PENS[pen]} {first} m {' l '.join(others)} l {paint}")

    def text(
        self, words: str, at: ndarray | tuple, way: ndarray | tuple = (1, 0), size: float = _LETTERS
    ) -> None:
        (x, y), (cos, sin) = at, way
        self._content.append(
            f"BT /F {size} Tf {cos:.0f} {sin:.0f} {-sin:.0f} {cos:.0f} {x:.2f} {y:.2f} Tm ({words}) Tj ET"
        )

    def view(self, view: View, origin: ndarray, scale: float = 1) -> None:
        """Draws each line once, and leaves out tangent edges."""
        drawn = shapely.Polygon()
        for role in (Role.OUTLINE, Role.HIDDEN, Role.HATCH):
            if not len(curves := view.curves[view.roles == role]):
                continue
            points, starts = curves.flatten(np.radians(3))
            runs = shapely.linestrings(
                points * scale + origin, indices=np.arange(len(curves)).repeat(np.diff(starts))
            )
            # The chords of a curve that is no arc come one by one.
            for run in (
                shapely.get_parts(shapely.line_merge(shapely.multilinestrings(runs)))
                if role == Role.HIDDEN
                else runs
            ):
                for piece in shapely.get_parts(run - drawn if role == Role.HIDDEN else run):
                    if piece.length > 0.005:
                        self.path(shapely.get_coordinates(piece), Role.THIN if role == Role.HATCH else role)
            if role == Role.OUTLINE:
                drawn = shapely.multilinestrings(runs).buffer(0.002, quad_segs=1)

    def _arrow(self, tip: ndarray, way: ndarray) -> None:
        side = way[::-1] * [-0.45, 0.45]
        self.path([tip, tip - 2.8 * way + side, tip - 2.8 * way - side], paint="f")

    def dimension(self, a: ndarray, b: ndarray, column: int, line: float, scale: float = 1) -> None:
        """Measures along one axis of the page, with its line at this place on the other."""
        way, ends = np.eye(2)[column], np.array([a, b])
        ends[:, 1 - column] = line
        for point, end, sign in zip((a, b), ends, (-1, 1), strict=True):
            out = np.sign(end - point)
            self.path([point + out, end + 2 * out])
            self._arrow(end, sign * way)
        self.path(ends)
        words = f"{round((b - a)[column] / scale, 2):g}"
        self.text(
            words, ends.mean(0) - way * len(words) * _DIGIT_WIDTH * _LETTERS / 2 + way[::-1] * [-1, 1], way
        )

    def note(self, words: str, centre: ndarray, radius: float, reach: float) -> None:
        way = np.array([0.8, 0.6])
        knee = centre + reach * way
        self.path(
            [centre + radius * way, knee, knee + np.array([len(words) * _DIGIT_WIDTH * _LETTERS + 2, 0])]
        )
        self._arrow(centre + radius * way, -way)
        self.text(words, knee + 1)

    def centre_lines(self, centre: ndarray, reach: float) -> None:
        for way in np.eye(2) * reach:
            self.path([centre - way, centre + way], Role.CENTRE)

    def as_pdf(self) -> bytes:
        stream = "\n".join(self._content)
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
        return f"{text}xref\n0 5\n{table}trailer\n<</Size 5/Root 1 0 R>>\nstartxref\n{len(text)}\n%%EOF\n".encode(
            "latin-1"
        )


def sheet_of(views: Sequence[View], third_angle: bool) -> bytes:
    """The front, top and right views at the largest usual scale that fits, with the overall dimensions.

    The sheet does not say which angle of projection it is in.
    """
    boxes = np.array([enclosing(view.curves.boxes()) for view in views]).reshape(3, 2, 2)
    front, top, right = sides = boxes[:, 1] - boxes[:, 0]
    scale = next(each for each in _SCALES if (each * (front + np.array([right[0], top[1]])) <= _ROOM).all())
    front, top, right = sides = sides * scale
    places = np.array([[0, 0], [0, front[1] + _GAP], [front[0] + _GAP, 0]])
    if not third_angle:
        places = np.array([[0, 0], [0, -top[1] - _GAP], [-right[0] - _GAP, 0]])
    places = places - places.min(0) + _CORNER
    page = Page("PART", f"SCALE {max(scale, 1):g}:{max(1 / scale, 1):g}")
    for view, box, place in zip(views, boxes, places, strict=True):
        page.view(view, place - box[0] * scale, scale)
    for number, column in ((0, 0), (0, 1), (2, 0)):
        low = places[number]
        page.dimension(low, low + sides[number] * np.eye(2)[column], column, low[1 - column] - 10, scale)
    return page.as_pdf()
