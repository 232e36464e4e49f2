"""A sheet as it was read, and the size and the views that it gives."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy import ndarray

from rendscope.exact.views import Role, View
from rendscope.geometry.curves import Curves
from rendscope.geometry.plane import similarity
from rendscope.multiview.poses import Pose
from rendscope.multiview.sheets.arrows import Arrows
from rendscope.multiview.sheets.callouts import callouts
from rendscope.multiview.sheets.digits import drawn_numbers
from rendscope.multiview.sheets.dimensions import Leader, leaders, measures, numbers_in
from rendscope.multiview.sheets.layout import Candidate, Layout
from rendscope.multiview.sheets.lettering import Label
from rendscope.multiview.sheets.scale import Paper, Scale, declared_scale, measured_scale, owners
from rendscope.multiview.sheets.sections import cutting_plane, hatch_lines
from rendscope.multiview.sheets.strokes import StrokeRole, Strokes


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
    paper: Paper
    third_angle_odds: float  # by its writing, as for `find_layouts`
    traced: bool = False  # its views were traced from pixels
    scanned: bool = False  # and so was all else on it

    @cached_property
    def leaders(self) -> list[Leader]:
        return list(leaders(self.strokes, self.arrows, self.roles <= StrokeRole.THIN))

    def scale(self, used: Collection[int]) -> Scale | None:
        """From the dimensions of these figures, as a detail's are to another scale, or else from what is declared."""
        if scale := self._measured(used, self.labels, np.unique([self.figures[n].size for n in used])):
            return scale
        if len(self.arrows.tip):
            drawn = ~self.arrows.drawn & (self.roles != StrokeRole.FRAME)
            for n in used:
                drawn[self.figures[n].figure.rows] = False
            numbers = drawn_numbers(self.strokes, drawn, self.strokes.ends[self.arrows.shaft])
            scale = self._measured(used, [*self.labels, *numbers], None)
        return scale or declared_scale(self.paper)

    def _measured(
        self, used: Collection[int], labels: Sequence[Label], sides: ndarray | None
    ) -> Scale | None:
        numbers, slack = numbers_in(labels), self.strokes.tolerance
        found = list(measures(self.strokes, self.arrows, self.leaders, numbers))
        owner = owners(found, np.array([each.figure.box for each in self.figures]), 4 * slack)
        own = [
            each._replace(length=each.length / self.figures[n].zoom)
            for each, n in zip(found, owner)
            if n in used
        ]
        return measured_scale(numbers, own, sides, labels, self.paper, slack / 2, self.scanned)

    def views(self, poses: Mapping[int, Pose], scale: float) -> list[View]:
        """With the object's box centred, and `scale` millimetres to a unit of the page."""
        notes, views = list(callouts(self.leaders, self.labels, scale)), []
        for n, pose in poses.items():
            each = self.figures[n]
            (curves, roles), factor, centre = self._curves(n), scale / each.zoom, each.figure.centre
            own = [
                ((tip - centre) * factor, note) for tip, note in notes if each.figure.covers(np.array(tip))
            ]
            placed = tuple(replace(note, at=(at.real, at.imag)) for at, note in own)
            plane = cutting_plane(self.figures, poses, n) if each.section else None
            curves = curves.transformed(similarity(factor, -factor * centre))
            views.append(View(pose.frame, curves, roles, each.section, plane and plane * scale, placed))
        return views

    def _curves(self, figure: int) -> tuple[Curves, ndarray]:
        strokes, members = self.strokes, self.members[figure]
        members = members[self.roles[members] <= StrokeRole.THIN]
        is_area = (self.roles[members] == StrokeRole.HATCH) & strokes.filled[members]
        rows = np.flatnonzero(np.isin(strokes.of_curve, members[~is_area]))
        hatch = hatch_lines(strokes, members[is_area])
        roles = np.append(self.roles[strokes.of_curve[rows]], np.full(len(hatch), Role.HATCH))
        return Curves.join([strokes.curves[rows], hatch]), roles
