"""From a `Drawing` to the views of the object that it shows."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import shapely
from numpy import ndarray

from rendscope.exact.views import View
from rendscope.geometry.drawing import Drawing
from rendscope.geometry.plane import similarity, unit
from rendscope.multiview.poses import Pose
from rendscope.multiview.sheets.arrows import Arrows, find_arrows
from rendscope.multiview.sheets.border import find_border
from rendscope.multiview.sheets.callouts import callouts
from rendscope.multiview.sheets.digits import drawn_numbers
from rendscope.multiview.sheets.dimensions import Leader, leaders, measures, numbers_in
from rendscope.multiview.sheets.figures import SheetFigure, find_figures
from rendscope.multiview.sheets.layout import Candidate, Layout, find_layouts, merit, widened
from rendscope.multiview.sheets.lettering import Label, labels_of
from rendscope.multiview.sheets.roles import UNKNOWN, outline_choices, roles_in, stated_roles
from rendscope.multiview.sheets.scale import DIMENSIONS, Scale, find_scale, owners
from rendscope.multiview.sheets.sections import cutting_lines, cutting_plane
from rendscope.multiview.sheets.strokes import StrokeRole, Strokes

_MOST_FIGURES = 14
_VOTES_IF_DRAWN = 1.5  # for a scale, from numbers that may be misread
_SMALLEST_VIEW = 0.035  # the largest view is at least this share of the sheet's longer side
_BEND_NOTE = re.compile(r"(UP|DOWN|OBEN|UNTEN|HAUT|BAS|向上|向下)\s*[\d.,]+\s*°")
# A later choice of outlines, which mixes more pens, must give views that are this much better.
_BETTER = 1.15
_FIRST_ANGLE = re.compile(r"(first|1st).angle|第一(视)?角|projektionsmethode 1")
_THIRD_ANGLE = re.compile(r"(third|3rd).angle|第三(视)?角")


@dataclass(frozen=True)
class Sheet:
    strokes: Strokes
    labels: Sequence[Label]
    arrows: Arrows
    roles: ndarray  # each stroke's `StrokeRole`
    figures: Sequence[Candidate]
    members: Sequence[ndarray]  # each figure's strokes
    layouts: Sequence[Layout]  # the best first
    turn: int  # the clockwise quarter turns that stand its writing upright
    paper: float | None  # the millimetres to a unit that the file declares
    is_model: bool  # it is drawn full size, as in a CAD file's model space

    @cached_property
    def leaders(self) -> list[Leader]:
        return list(leaders(self.strokes, self.arrows, self.roles <= StrokeRole.THIN))

    def scale(self, used: Collection[int]) -> Scale | None:
        """From the dimensions of these figures. A detail's are to another scale."""
        scale = self._scale(used, self.labels)
        if (scale is None or scale.source != DIMENSIONS) and len(self.arrows.tip):
            drawn = ~self.arrows.drawn & (self.roles != StrokeRole.FRAME)
            for n in used:
                drawn[self.figures[n].figure.rows] = False
            numbers = drawn_numbers(self.strokes, drawn, self.strokes.ends[self.arrows.shaft])
            scale = self._scale(used, [*self.labels, *numbers], least_votes=_VOTES_IF_DRAWN) or scale
        return scale

    def _scale(self, used: Collection[int], labels: Sequence[Label], least_votes: float = 1) -> Scale | None:
        numbers, slack = numbers_in(labels), self.strokes.tolerance
        found = list(measures(self.strokes, self.arrows, self.leaders, numbers))
        owner = owners(found, np.array([each.figure.box for each in self.figures]), 4 * slack)
        own = [
            each._replace(length=each.length / self.figures[n].zoom)
            for each, n in zip(found, owner)
            if n in used
        ]
        sides = np.unique([self.figures[n].size for n in used])
        return find_scale(numbers, own, sides, labels, self.paper, self.is_model, slack / 2, least_votes)

    def views(self, poses: Mapping[int, Pose], scale: float) -> list[View]:
        """With the object's box centred, and `scale` millimetres to a unit of the page."""
        notes = list(callouts(self.leaders, self.labels, scale))
        views, of_curve = [], self.strokes.of_curve
        for n, pose in poses.items():
            each = self.figures[n]
            rows = np.flatnonzero(
                np.isin(of_curve, self.members[n]) & (self.roles[of_curve] <= StrokeRole.THIN)
            )
            factor, centre = scale / each.zoom, each.figure.centre
            curves = self.strokes.curves[rows].transformed(similarity(factor, -factor * centre))
            own = [
                ((tip - centre) * factor, note) for tip, note in notes if each.figure.covers(np.array(tip))
            ]
            plane = cutting_plane(self.figures, poses, n) if each.section else None
            views.append(
                View(
                    pose.frame,
                    curves,
                    self.roles[of_curve[rows]],
                    each.section,
                    plane and plane * scale,
                    tuple(replace(note, at=(at.real, at.imag)) for at, note in own),
                )
            )
        return views


def read_sheet(drawing: Drawing) -> Sheet | None:
    """None if no figures on it are views along two axes."""
    if not len(drawing.ink):
        return None
    strokes, labels = Strokes(drawing), labels_of(drawing)
    border, area = find_border(strokes, labels)
    arrows, known = find_arrows(strokes), stated_roles(strokes, drawing.layers)
    known[arrows.drawn & (known != StrokeRole.CENTRE)] = StrokeRole.DIMENSION
    known[border] = StrokeRole.FRAME
    usable = (known == UNKNOWN) & ~strokes.aside
    turn, odds = _upright_turn(labels), _third_angle_odds(labels)

    paper = 25.4 / 72 if drawing.page else drawing.mm_per_unit
    is_model = not drawing.y_down and not border.any()
    best, best_merit = None, 0.0
    for pen in outline_choices(strokes, usable, known == StrokeRole.THIN):
        is_shared = (
            len(arrows.shaft) > 0 and np.isin(strokes.pen[arrows.shaft], strokes.pen[pen]).mean() > 0.5
        )
        for mend in (False,) if is_shared else (True, False):
            figures = find_figures(strokes, pen, labels, mend)
            figures = [
                each for each in figures if shapely.contains_xy(area, each.centre.real, each.centre.imag)
            ]
            figures = [each for each in figures if not _is_flat_pattern(each, labels)][:_MOST_FIGURES]
            if len(figures) < 2 or figures[0].size.max() < _SMALLEST_VIEW * strokes.size:
                continue
            roles, members, candidates = np.where(known == UNKNOWN, StrokeRole.OTHER, known), [], []
            for figure in figures:
                rows, own = roles_in(strokes, figure, known, pen, is_shared)
                roles[rows] = own
                members.append(rows)
                candidates.append(_candidate(strokes, figure, rows, own))
            candidates = [widened(each, candidates) for each in candidates]
            if any(each.section for each in candidates):
                candidates = [replace(each, cuts=cutting_lines(strokes, arrows, each)) for each in candidates]
            layouts = find_layouts(candidates, turn, odds)
            if layouts and (own_merit := merit(candidates, layouts[0])) > _BETTER * best_merit:
                best, best_merit = (
                    Sheet(
                        strokes, labels, arrows, roles, candidates, members, layouts, turn, paper, is_model
                    ),
                    own_merit,
                )
    if (
        best
        and max(best.figures[n].figure.size.max() for n in best.layouts[0].poses)
        < _SMALLEST_VIEW * strokes.size
    ):
        return None
    return best


def _is_flat_pattern(figure: SheetFigure, labels: Sequence[Label]) -> bool:
    """Sheet metal before it is bent, which has a note on each bend."""
    return any(_BEND_NOTE.search(label.text) and figure.covers(np.array(label.centre)) for label in labels)


def _candidate(strokes: Strokes, figure: SheetFigure, rows: ndarray, roles: ndarray) -> Candidate:
    visible, hidden = (
        rows[np.isin(roles, (StrokeRole.OUTLINE, StrokeRole.THIN))],
        rows[roles == StrokeRole.HIDDEN],
    )
    arcs = float(strokes.length[visible] @ (strokes.circles[1][visible] > 0))
    is_section = bool((roles == StrokeRole.HATCH).any())
    return Candidate(
        figure, strokes.chords(visible), strokes.chords(hidden), arcs, is_section, strokes.tolerance
    )


def _upright_turn(labels: Sequence[Label]) -> int:
    """The clockwise quarter turns that make most of the writing upright."""
    turns = (
        np.round(np.angle([unit(np.array(label.baseline)) for label in labels]) / (np.pi / 2)).astype(int) % 4
    )
    words = [sum(map(str.isalpha, label.text)) for label in labels]
    return int(np.bincount(turns, words, 4).argmax())


def _third_angle_odds(labels: Sequence[Label]) -> float:
    text = " ".join(label.text for label in labels).lower()
    return 0.4 * (bool(_THIRD_ANGLE.search(text)) - bool(_FIRST_ANGLE.search(text))) + 0.01
