"""Whether a PDF or a vector sheet is a plan, or an object's views."""

import re
from os import PathLike, fspath
from pathlib import Path
from typing import Literal

import numpy as np
from scipy.spatial import KDTree

from rendscope.errors import RendscopeError
from rendscope.geometry.curves import Curves
from rendscope.geometry.drawing import Drawing
from rendscope.geometry.plane import as_complex, as_points, unit
from rendscope.multiview.excerpts import Excerpt
from rendscope.multiview.objects import read_contents
from rendscope.omissions import collect_omissions
from rendscope.progress import Progress, silent
from rendscope.readers import drawings_in
from rendscope.readers.kinds import Input, page_of
from rendscope.recognition.copies.index import Index
from rendscope.runtime.reading import read

_PLAN_WORDS = re.compile(
    r"\b(floor ?plan|ground floor|first floor|bed ?room|bath|kitchen|living|dining|toilet|wc|corridor|lobby|office"
    r"|stair|balcon|garage|closet|laundry|grundriss|küche|wohnen|schlafen|zimmer|flur|chambre|cuisine|séjour|étage"
    r"|planta|dormit[oó]rio|cocina|baño|cozinha|quarto|banheiro|sala|cucina|bagno|pianta|mutfak|yatak"
    r"|кухня|спальня|этаж)|(平面图|卧室|客厅|厨房|卫生间|办公)"
)
_PART_WORDS = re.compile(
    r"\b(toleran|toléran|deburr|sharp edges|finish|material|matière|werkstoff|weight|gewicht|mass\b|thru\b|part n"
    r"|angle projection|2768|y14\.5|unless otherwise)|(公差|材料|技术要求|倒角)"
)
_LEAST_WORDS, _LEAST_DOORS = 2, 2
_MOST_PAGES = 3  # a set of plans often starts with a cover and notes
_MOST_VIEWS, _LEAST_CONFIDENCE = 6, 0.5
# No sheet of one object's views has this many curves.
_MOST_CURVES = 100_000
# The length of a quarter of a circle over its chord, and how far from that a door's swing may be.
_QUARTER, _SWING_SLACK = np.pi / 2 / 2**0.5, 0.04
_SAME_SIDES, _SURE = 0.03, 0.7
_HINGE_SLACK = 0.12  # of the radius


def shows(path: str | PathLike[str], progress: Progress = silent) -> Literal["drawing", "views"]:
    """Whether a file is a plan, "drawing", or a sheet of an object's "views".

    Doors and the names of rooms tell a plan. Views are told by a part's title block, or by fitting one object.

    Args:
        path: A PDF, a `PdfPage`, or an SVG, DXF or DWG file.
        progress: Is told each step's name and finished share, and may raise to cancel.
    """
    pages, part_words = drawings_in(fspath(path), page_of(path)), 0
    with collect_omissions():  # whichever way the file is then opened reports its own
        for page in pages[:_MOST_PAGES]:
            drawing = read(page, progress)
            if len(drawing.ink) > _MOST_CURVES:
                return "drawing"
            rooms, parts = _count(_PLAN_WORDS, drawing), _count(_PART_WORDS, drawing)
            if rooms >= max(_LEAST_WORDS, parts) or _door_swings(drawing.curves) >= _LEAST_DOORS + 2 * parts:
                return "drawing"
            part_words = max(part_words, parts)
        is_views = part_words >= _LEAST_WORDS or _looks_like_views(pages, drawing, progress)
    return "views" if is_views else "drawing"


def _looks_like_views(pages: list[Input], drawing: Drawing, progress: Progress) -> bool:
    try:
        path, numbers = Path(pages[0]), tuple(filter(None, map(page_of, pages[:_MOST_VIEWS])))
        first = Excerpt(path, numbers) if len(numbers) < drawing.pages and numbers else path
        contents = read_contents(first, progress)
        solution = (contents.objects[0].drawings if contents.objects else contents.whole).solve()
    except RendscopeError:
        return False
    views, figures = len(solution.poses), len(solution.figures)
    fits = not solution.problem and solution.confidence >= _LEAST_CONFIDENCE and figures <= 3 * views
    if not drawing.page:  # two floors side by side fit as two views do, and most SVG and CAD files are plans
        sides = np.sort([solution.figures[n].size for n in solution.poses] or [np.zeros(2)])
        are_copies = np.ptp(sides, axis=0).max() <= _SAME_SIDES * sides.max()  # of one symbol, in a row
        return fits and views > 2 and solution.confidence >= _SURE and not are_copies
    # Strokes that hold no door speak against a plan, as a scan's pixels cannot.
    return fits or (figures > 1 and len(drawing.ink) > 0 and bool(solution.problem))


def _count(words: re.Pattern[str], drawing: Drawing) -> int:
    return len(set(words.findall("\n".join(text.text for text in drawing.texts).lower())))


def _door_swings(curves: Curves) -> int:
    """Quarter circles with a leaf from the centre to one end. A fillet has no leaf."""
    if (index := Index.of(curves)) is None:
        return 0
    strokes = index.anchors
    arcs = strokes.take(~strokes.ring & (abs(strokes.bulge - _QUARTER) < _SWING_SLACK))
    lines = strokes.take(~strokes.ring & (strokes.bulge < 1.002))
    if not len(arcs.axis) or not len(lines.axis):
        return 0
    on_arc = as_complex(curves.at(arcs.curve, np.full(len(arcs.curve), 0.5))) - index.centre
    hinge = arcs.origin - 1j * arcs.axis * np.sign(((on_arc - arcs.origin) / arcs.axis).imag)
    tree, leaves = KDTree(as_points(lines.origin)), np.zeros((2, len(hinge)), bool)
    for side, tip in enumerate((arcs.origin - arcs.axis, arcs.origin + arcs.axis)):
        half = (tip - hinge) / 2
        for arc, near in enumerate(
            tree.query_ball_point(as_points(hinge + half), 2 * _HINGE_SLACK * abs(half))
        ):
            ratio = lines.axis[near] / half[arc]
            leaves[side, arc] = (
                (abs(abs(ratio) - 1) < _HINGE_SLACK) & (abs(unit(ratio).imag) < _HINGE_SLACK)
            ).any()
    return int(leaves.any(0).sum())
