"""A sheet with a person's edits: figures that were boxed, split or merged, and strokes that were given a role."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import shapely
from numpy import ndarray
from scipy.spatial import KDTree

from rendscope.errors import RendscopeError, ViewsError
from rendscope.geometry.plane import as_complex, as_points
from rendscope.multiview.corrections import corrected_on_pixels
from rendscope.multiview.edits import Edit
from rendscope.multiview.sheets.figures import SheetFigure, figure_of
from rendscope.multiview.sheets.layout import Candidate, find_layouts, widened
from rendscope.multiview.sheets.reading import candidate, sheet_without_figures
from rendscope.multiview.sheets.roles import UNKNOWN, outline_choices, roles_in
from rendscope.multiview.sheets.sections import cutting_lines
from rendscope.multiview.sheets.sheet import Sheet
from rendscope.multiview.sheets.strokes import NO_GAPS, StrokeRole, Strokes
from rendscope.omissions import collect_omissions
from rendscope.progress import silent
from rendscope.readers import kinds, read
from rendscope.readers.pages import Page

_SAME_PLACE = 5e-6  # as a share of the sheet's longer side: an edit's points are rounded to six decimals


def to_shares(strokes: Strokes, points: ndarray) -> ndarray:
    """(...) complex on the sheet -> (..., 2) as an `Edit` has them."""
    return (as_points(points) - strokes.bounds[:2]) / strokes.size


def places_of(strokes: Strokes) -> ndarray:
    """(N, 2, 2) each stroke's start and middle, by which an `Edit` names it."""
    chord = (strokes.first[:-1] + strokes.first[1:]) // 2
    middle = (strokes.start[chord] + strokes.end[chord]) / 2
    return to_shares(strokes, np.column_stack([strokes.ends[:, 0], middle]))


def unread_sheet(page: Page) -> Sheet | None:
    """The strokes of a vector page on which no views were found, for a person to box its figures."""
    if page.path.suffix.lower() in kinds.PLANS and page.as_strokes and not corrected_on_pixels(page):
        with collect_omissions(), suppress(RendscopeError):
            return sheet_without_figures(read(page.path, silent, page.number + 1))
    return None


def edited(sheet: Sheet, steps: Sequence[Edit]) -> Sheet:
    """With its views laid out afresh. Raises `ViewsError` for a step that does not fit it."""
    editor = _Editor(sheet)
    for step in steps:
        points = as_complex(np.array(step.points) * sheet.strokes.size + sheet.strokes.bounds[:2])
        if step.tool == "role":
            editor.set_role(_strokes_at(sheet.strokes, step), StrokeRole[step.role.upper()])
        else:
            {"box": editor.box, "split": editor.split, "merge": editor.merge}[step.tool](points)
        if not editor.groups:
            raise ViewsError("the sheet would have no figure; box one first")
    return editor.sheet()


def _strokes_at(strokes: Strokes, step: Edit) -> ndarray:
    tree = KDTree(places_of(strokes).reshape(-1, 4))
    found = tree.query_ball_point(np.reshape(step.points, (-1, 4)), _SAME_PLACE)
    if not all(found):
        raise ViewsError("a stroke that was given a role is not on the sheet")
    return np.unique(np.concatenate(found))


@dataclass(eq=False)
class _Group:
    """A figure with its strokes."""

    figure: SheetFigure
    members: ndarray
    zoom: float
    as_read: Candidate | None = None  # until it is edited


class _Editor:
    def __init__(self, sheet: Sheet) -> None:
        self._sheet, self._strokes, self._roles = sheet, sheet.strokes, sheet.roles.copy()
        self._given = np.zeros(len(sheet.strokes), bool)  # whether a person chose each stroke's role
        self.groups = [
            _Group(each.figure, members, each.zoom, each)
            for each, members in zip(sheet.figures, sheet.members)
        ]

    def _add(self, rows: ndarray, members: ndarray, zoom: float) -> _Group | None:
        """A new figure that `rows` close, unless they have no outline or no area."""
        if not (self._roles[rows] == StrokeRole.OUTLINE).any():
            return None
        figure = figure_of(self._strokes, np.unique(rows))
        if figure.size.min() <= self._strokes.tolerance:
            return None
        self.groups.append(_Group(figure, np.union1d(members, rows), zoom))
        return self.groups[-1]

    def _add_part(self, group: _Group, chosen: ndarray) -> _Group | None:
        """A new figure of those strokes of a group for which `chosen` is true."""
        rows = np.union1d(group.figure.rows, group.members[self._roles[group.members] == StrokeRole.OUTLINE])
        return self._add(rows[chosen[rows]], group.members[chosen[group.members]], group.zoom)

    def box(self, corners: ndarray) -> None:
        """All in the box becomes one figure. A figure that reaches out of it keeps the rest."""
        strokes, roles = self._strokes, self._roles
        low, high = np.sort(as_points(corners), axis=0)
        inside = ((strokes.boxes[:, :2] >= low) & (strokes.boxes[:, 2:] <= high)).all(1)
        met = [group for group in self.groups if inside[group.figure.rows].any()]
        settled = self._given.copy()
        for group in self.groups:
            settled[group.members] = True
        pen = self._outline_pen(inside)
        shafts = self._sheet.arrows.shaft
        is_shared = 2 * pen[shafts].sum() > len(shafts)
        closing = inside & (roles == StrokeRole.OUTLINE)
        for group in met:
            closing[group.figure.rows] = inside[group.figure.rows]
        fresh = inside & pen & ~settled & (roles == StrokeRole.OTHER)
        if is_shared:  # extension lines are then told from outlines only by their free ends
            fresh &= strokes.without_loose(closing | fresh, NO_GAPS, len(strokes))
        rows = np.flatnonzero(closing | fresh)
        if not len(rows) or (figure := figure_of(strokes, rows)).size.min() <= strokes.tolerance:
            raise ViewsError("the box holds no outline; select the figure's strokes, and give them that role")

        known = np.where(roles == StrokeRole.OTHER, UNKNOWN, roles)
        on_it, own = roles_in(strokes, figure, known, pen, is_shared)
        roles[fresh] = StrokeRole.OUTLINE
        roles[on_it[~settled[on_it]]] = own[~settled[on_it]]
        for group in met:
            self.groups.remove(group)
            self._add_part(group, ~inside)
        members = np.concatenate([on_it[~settled[on_it]], np.flatnonzero(inside & settled)])
        self._add(rows, members, met[0].zoom if met else 1)

    def _outline_pen(self, inside: ndarray) -> ndarray:
        """The strokes in the outlines' pens or, if the box holds none, in the pen that closes most there."""
        strokes = self._strokes
        pen = np.isin(strokes.pen, strokes.pen[(self._roles == StrokeRole.OUTLINE) & ~self._given])
        if (pen & inside).any() or (inside & self._given & (self._roles == StrokeRole.OUTLINE)).any():
            return pen
        usable = inside & (self._roles == StrokeRole.OTHER) & ~strokes.aside
        first = next(outline_choices(strokes, usable, np.zeros_like(usable)), usable)
        return np.isin(strokes.pen, strokes.pen[first])

    def split(self, ends: ndarray) -> None:
        """Each figure that the line meets becomes two. A stroke that crosses the line belongs to neither."""
        strokes, line = self._strokes, shapely.LineString(as_points(ends))
        sides = ((np.array([strokes.start, strokes.end]) - ends[0]) * np.conj(ends[1] - ends[0])).imag
        left, right = (
            np.logical_and.reduceat(side.all(0), strokes.first[:-1]) for side in (sides > 0, sides < 0)
        )
        count = len(self.groups)
        for group in [each for each in self.groups if line.intersects(shapely.box(*each.figure.box))]:
            halves = [self._add_part(group, side) for side in (left, right)]
            for gone in [group] if all(halves) else filter(None, halves):
                self.groups.remove(gone)
        if len(self.groups) == count:
            raise ViewsError("the line has no figure's outlines on both its sides")

    def merge(self, middles: ndarray) -> None:
        centres = np.array([group.figure.centre for group in self.groups])
        distances = abs(middles[:, None] - centres)
        chosen = [self.groups[n] for n in np.unique(distances.argmin(1))] if len(centres) else []
        if len(chosen) < 2 or distances.min(1).max() > 10 * self._strokes.tolerance:
            raise ViewsError("the figures that were merged are not on the sheet")
        self.groups = [group for group in self.groups if group not in chosen]
        rows, members = (np.concatenate(each) for each in zip(*((g.figure.rows, g.members) for g in chosen)))
        self._add(rows, members, chosen[0].zoom)

    def set_role(self, rows: ndarray, role: StrokeRole) -> None:
        """An outline that is added may widen its figure, and one that is taken away may narrow it."""
        self._roles[rows], self._given[rows] = role, True
        loose = np.setdiff1d(rows, np.concatenate([rows[:0], *(group.members for group in self.groups)]))
        # The smallest figure has the first claim, as it may lie within the box of a larger one.
        for group in sorted(self.groups, key=lambda group: group.figure.size.prod()):
            joining = self._touching(group, loose) if role <= StrokeRole.THIN else loose[:0]
            loose, members = np.setdiff1d(loose, joining), np.union1d(group.members, joining)
            if not len(own := np.intersect1d(rows, members)):
                continue
            group.members, group.as_read = members, None
            closing = (np.union1d if role == StrokeRole.OUTLINE else np.setdiff1d)(group.figure.rows, own)
            if len(closing) != len(group.figure.rows):
                self.groups.remove(group)
                self._add(closing, members, group.zoom)

    def _touching(self, group: _Group, rows: ndarray) -> ndarray:
        """Those of `rows` whose boxes meet the figure's, or meet those that do."""
        boxes = self._strokes.boxes[rows] + self._strokes.tolerance * np.array([-1, -1, 1, 1])
        found, reached = np.zeros(len(rows), bool), group.figure.box[None]
        while len(reached):
            meets = (boxes[:, None, :2] <= reached[:, 2:]) & (boxes[:, None, 2:] >= reached[:, :2])
            new = meets.all(2).any(1) & ~found
            found, reached = found | new, boxes[new]
        return rows[found]

    def sheet(self) -> Sheet:
        sheet, strokes, roles = self._sheet, self._strokes, self._roles
        groups = sorted(self.groups, key=lambda group: -group.figure.size.sum())
        used = self._given.copy()
        used[np.concatenate([group.members for group in groups])] = True
        roles[~used & (roles == StrokeRole.OUTLINE)] = StrokeRole.OTHER
        figures = [
            each.as_read or candidate(strokes, each.figure, each.members, roles[each.members], each.zoom)
            for each in groups
        ]
        figures = [each if group.as_read else widened(each, figures) for each, group in zip(figures, groups)]
        if any(each.section for each in figures):
            figures = [replace(each, cuts=cutting_lines(strokes, sheet.arrows, each)) for each in figures]
        layouts = find_layouts(figures, sheet.turn, sheet.third_angle_odds)
        members = [group.members for group in groups]
        return replace(sheet, roles=roles, figures=figures, members=members, layouts=layouts)
