"""From a `Drawing` to the views of the object that it shows."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import compress, permutations

import numpy as np
import shapely
from numpy import ndarray

from rendscope.geometry.drawing import Drawing
from rendscope.geometry.plane import as_points
from rendscope.multiview.sheets.arrows import find_arrows
from rendscope.multiview.sheets.border import find_border, title_turn
from rendscope.multiview.sheets.figures import SheetFigure, find_figures
from rendscope.multiview.sheets.layout import Candidate, find_layouts, merit, widened
from rendscope.multiview.sheets.lettering import Label, labels_of
from rendscope.multiview.sheets.roles import UNKNOWN, outline_choices, roles_in, stated_roles
from rendscope.multiview.sheets.scale import Paper, stated_scales
from rendscope.multiview.sheets.sections import cutting_lines
from rendscope.multiview.sheets.sheet import Sheet
from rendscope.multiview.sheets.strokes import StrokeRole, Strokes

_MOST_FIGURES = 14
_MOST_CURVES = 150_000  # more is a plan or a map
# The largest view is at least this share of the sheet's longer side, and of the largest figure that could be one.
_SMALLEST_VIEW, _SMALLEST_AMONG = 0.035, 0.25
# A later choice of outlines, which mixes more pens, must give views that are this much better.
_BETTER = 1.15
_CAPTION_REACH = 8  # in heights of its letters
_BEND_NOTE = re.compile(r"(UP|DOWN|OBEN|UNTEN|HAUT|BAS|向上|向下)\s*[\d.,]+\s*°")
# What speaks for third angle, in the units of a layout's cost. A template's word is often not what the views do.
_ANGLE_SIGNS = {
    r"(third|3rd).angle|第三视?角": 0.4,
    r"(first|1st).angle|第一视?角|projektionsmethode 1": -0.4,
    r"比例|maßstab|масштаб|échelle|2768": -0.15,
    r"\binch|y14\.5": 0.1,
}


def read_sheet(drawing: Drawing, touch: float | None = None) -> Sheet | None:
    """None if no figures on it are views along two axes. `touch` is as for `Strokes`."""
    if not 0 < len(drawing.ink) <= _MOST_CURVES - len(drawing.annotation):
        return None
    best, best_merit = None, 0.0
    for sheet in _Reader(drawing, touch).readings():
        if (own := merit(sheet.figures, sheet.layouts[0])) > _BETTER * best_merit:
            best, best_merit = sheet, own
    return best


def sheet_without_figures(drawing: Drawing) -> Sheet | None:
    """Only with the roles that the file states, for a person to box its figures."""
    fits = 0 < len(drawing.ink) <= _MOST_CURVES - len(drawing.annotation)
    return _Reader(drawing, None).without_figures() if fits else None


class _Reader:
    """Holds what is known before the outlines are."""

    def __init__(self, drawing: Drawing, touch: float | None) -> None:
        self._strokes = strokes = Strokes(drawing, touch)
        self._labels, self._arrows = labels_of(drawing), find_arrows(strokes)
        border, self._area = find_border(strokes, self._labels)
        self._known = known = stated_roles(strokes, drawing.layers, is_cad=not drawing.y_down)
        known[self._arrows.drawn & (known != StrokeRole.CENTRE)] = StrokeRole.DIMENSION
        known[border] = StrokeRole.FRAME
        self._turn = (
            _upright_turn(self._labels) if self._labels else title_turn(self._area) if border.any() else 0
        )
        text = " ".join(label.text for label in self._labels).lower()
        self._odds = 0.01 + sum(odds for words, odds in _ANGLE_SIGNS.items() if re.search(words, text))
        is_model = not drawing.y_down and not border.any()
        self._paper = Paper(
            25.4 / 72 if drawing.page else drawing.mm_per_unit, stated_scales(self._labels), is_model
        )

    def readings(self) -> Iterator[Sheet]:
        """One for each choice of outlines that gives views."""
        strokes, known, shafts = self._strokes, self._known, self._arrows.shaft
        spare = ~strokes.aside & ~np.isin(known, (StrokeRole.DIMENSION, StrokeRole.FRAME, StrokeRole.HATCH))
        for pen in outline_choices(strokes, (known == UNKNOWN) & ~strokes.aside, known == StrokeRole.THIN):
            is_shared = 2 * np.isin(strokes.pen[shafts], strokes.pen[pen]).sum() > len(shafts)
            tried = None
            for mend in (False, True) if is_shared else (True, False):
                figures = list(
                    filter(
                        self._may_be_view, find_figures(strokes, pen, self._labels, spare if mend else None)
                    )
                )[:_MOST_FIGURES]
                boxes = [each.box.tolist() for each in figures]
                if boxes != tried and (sheet := self._laid_out(figures, pen, is_shared)):
                    yield sheet
                tried = boxes

    def _may_be_view(self, figure: SheetFigure) -> bool:
        """Not in the title block, and not sheet metal before it is bent, which has a note on each bend."""
        return shapely.contains_xy(self._area, figure.centre.real, figure.centre.imag) and not any(
            _BEND_NOTE.search(label.text) and figure.covers(np.array(label.centre)) for label in self._labels
        )

    def _laid_out(self, figures: Sequence[SheetFigure], pen: ndarray, is_shared: bool) -> Sheet | None:
        strokes, known = self._strokes, self._known
        if len(figures) < 2 or figures[0].size.max() < _SMALLEST_VIEW * strokes.size:
            return None
        roles, members, candidates = np.where(known == UNKNOWN, StrokeRole.OTHER, known), [], []
        for figure, zoom in zip(figures, self._zooms(figures)):
            rows, own = roles_in(strokes, figure, known, pen, is_shared)
            roles[rows] = own
            members.append(rows)
            candidates.append(candidate(strokes, figure, rows, own, zoom))
        candidates = [widened(each, candidates) for each in candidates]
        if any(each.section for each in candidates):
            candidates = [
                replace(each, cuts=cutting_lines(strokes, self._arrows, each)) for each in candidates
            ]
        if not (layouts := find_layouts(candidates, self._turn, self._odds)):
            return None
        largest = max(each.figure.size.max() for each in candidates if each.obliqueness < 1)
        reach = max(figures[n].size.max() for n in layouts[0].poses)
        if reach < max(_SMALLEST_VIEW * strokes.size, _SMALLEST_AMONG * largest):
            return None
        return replace(
            self.without_figures(), roles=roles, figures=candidates, members=members, layouts=layouts
        )

    def without_figures(self) -> Sheet:
        roles = np.where(self._known == UNKNOWN, StrokeRole.OTHER, self._known)
        return Sheet(
            self._strokes, self._labels, self._arrows, roles, (), (), (), self._turn, self._paper, self._odds
        )

    def _zooms(self, figures: Sequence[SheetFigure]) -> list[float]:
        """Each figure's scale by its caption, over the scale in the title block."""
        zooms, boxes = [1.0] * len(figures), np.array([each.box for each in figures])
        stated = [(label, scales[0]) for label in self._labels if (scales := stated_scales([label]))]
        is_caption = [
            shapely.contains_xy(self._area, label.centre.real, label.centre.imag) for label, _ in stated
        ]
        own = next((scale for (_, scale), caption in zip(stated, is_caption) if not caption), None)
        for label, scale in compress(stated, is_caption) if own else ():
            place = as_points(np.array(label.centre))
            apart = np.linalg.norm(place - place.clip(boxes[:, :2], boxes[:, 2:]), axis=1)
            apart[
                abs(place - (boxes[:, :2] + boxes[:, 2:]) / 2).min(1)
                > 3 * abs(label.baseline) + label.half_length
            ] = np.inf
            if own and apart.min() < _CAPTION_REACH * abs(label.baseline):
                zooms[apart.argmin()] = scale / own
        # Two figures that stand in line have one scale, whatever a caption between them is meant for.
        for n, k in permutations(range(len(figures)), 2):
            if (
                zooms[k] == 1
                and (abs(boxes[n] - boxes[k]).reshape(2, 2) < 3 * self._strokes.tolerance).all(0).any()
            ):
                zooms[n] = 1
        return zooms


def candidate(strokes: Strokes, figure: SheetFigure, rows: ndarray, roles: ndarray, zoom: float) -> Candidate:
    visible = rows[np.isin(roles, (StrokeRole.OUTLINE, StrokeRole.THIN))]
    arcs = float(strokes.length[visible] @ (strokes.circles[1][visible] > 0)) / zoom
    hidden, is_section = (
        strokes.chords(rows[roles == StrokeRole.HIDDEN]),
        bool((roles == StrokeRole.HATCH).any()),
    )
    return Candidate(figure, strokes.chords(visible), hidden, arcs, is_section, strokes.tolerance, zoom)


def _upright_turn(labels: Sequence[Label]) -> int:
    """The clockwise quarter turns that make most of the writing upright."""
    turns = np.round(np.angle([label.baseline for label in labels]) / (np.pi / 2)).astype(int) % 4
    return int(np.bincount(turns, [sum(map(str.isalpha, label.text)) for label in labels], 4).argmax())
