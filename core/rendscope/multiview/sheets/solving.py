"""A sheet's posed figures as a rig of its true size, and as the exact solid where one is found."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from rendscope.exact.views import Solid
from rendscope.multiview import UNKNOWN_SIDE, clues
from rendscope.multiview.agreement import Shape
from rendscope.multiview.assignment import Assignment
from rendscope.multiview.corrections import Corrections
from rendscope.multiview.figures import Figure
from rendscope.multiview.fitting import UNIT_IN_DOUBT, Solution, fit
from rendscope.multiview.sheets.confidence import chance
from rendscope.multiview.sheets.layout import Layout, find_layouts, sides_of
from rendscope.multiview.sheets.sheet import Sheet
from rendscope.multiview.solving import SECOND_OBJECT, solve

# The other angle of projection is searched too if its layout costs less than this much more. It is taken if its solid
# costs less by more than a tie, and by this many times what its layout costs more.
_CLOSE_CALL, _TIE, _LAYOUT_SAY = 0.6, 0.3, 1.5
_ALL = 0.995
# A solid stands only if it fits the lines this well, and spans the views to within this share of the longest side.
_LEAST_FIT, _SAME_BOX = 0.5, 0.03
_ROUNDING = 0.68  # how far a coordinate may be off, as a share of the gap at which strokes still touch
_MISFIT = "One figure stands like a view but does not agree with the others, and is left out."
_CARVED = "No solid of planes, cylinders and cones explains the views, so this one is carved."

Found = tuple[int, Solid | None]
Run = Callable[[Callable[..., Found]], Found]


def solve_sheet(sheet: Sheet, figures: Sequence[Figure], corrections: Corrections) -> Solution:
    poses = {n: each.pose for n, each in corrections.items() if each.pose}
    layout = next((each for each in sheet.layouts if not corrections or each.poses == poses), None)
    if layout and not any(each.strokes for each in corrections.values() if each.pose):
        solution = _as_laid_out(sheet, figures, layout)
        if corrections:
            return replace(solution, source=clues.CORRECTIONS)
        if solution.problem:
            return _without_a_misfit(sheet, figures, layout) or solution
        return solution
    return _finished(sheet, solve(figures, {}, corrections), layout)


def _without_a_misfit(sheet: Sheet, figures: Sequence[Figure], layout: Layout) -> Solution | None:
    """One figure that was misread should not cost the object that the others agree on."""
    for doubted in sorted(layout.gains, key=layout.gains.__getitem__):
        poses = {n: pose for n, pose in layout.poses.items() if n != doubted}
        if not (solution := _as_laid_out(sheet, figures, layout._replace(poses=poses))).problem:
            return replace(solution, notes=[*solution.notes, _MISFIT])
    return None


def _as_laid_out(sheet: Sheet, figures: Sequence[Figure], layout: Layout) -> Solution:
    angle = "third" if layout.third_angle else "first"
    source = f"the sheet's {angle}-angle layout" if layout.in_line else clues.AGREEMENT
    # Of a view and a section from one side, the carving is shown the last.
    poses = dict(sorted(layout.poses.items(), key=lambda item: not sheet.figures[item[0]].section))
    shapes = [Shape(figure) for figure in figures]
    return _finished(
        sheet,
        fit(
            shapes,
            Assignment(poses, source, 0),
            _second_object(sheet, figures, layout),
            sides=layout.sides / layout.sides.max(),
        ),
        layout,
    )


def _second_object(sheet: Sheet, figures: Sequence[Figure], layout: Layout) -> list[str]:
    """Details and isometrics are left out without a note. Another part's views are not."""
    reach = max(sheet.figures[n].size.max() for n in layout.poses)
    rest = [
        each for n, each in enumerate(sheet.figures) if n not in layout.poses and each.size.max() > reach / 5
    ]
    found = find_layouts(rest, sheet.turn, 0)
    if found and found[0].in_line and len({pose.axis for pose in found[0].poses.values()}) == 3:
        return [SECOND_OBJECT.format(figures[0].page.name)]
    return []


def _finished(sheet: Sheet, solution: Solution, layout: Layout | None) -> Solution:
    """With its size and its confidence."""
    if solution.rig is None or solution.problem:
        return solution
    solution = replace(
        solution, confidence=chance(sheet, solution.poses, None) * (1 if layout else solution.agreement)
    )
    if not (scale := sheet.scale(solution.poses)):
        return solution
    longest = scale.mm_per_unit * max(sheet.figures[n].size.max() for n in solution.poses)
    notes = [*solution.notes, UNIT_IN_DOUBT] if scale.unit_in_doubt else solution.notes
    return replace(
        solution, rig=solution.rig and replace(solution.rig, longest_mm=float(longest)), notes=notes
    )


def with_solid(
    sheet: Sheet, solution: Solution, corrections: Corrections, longest: float | None, run: Run
) -> Solution:
    """With the solid that explains the views best, or with a note that there is none. `run` calls each search.

    Where the lines leave the angle of projection open, the solid decides it.
    """
    from rendscope.exact.search import Reading, find_solid

    if any(each.strokes for each in corrections.values() if each.pose):
        return replace(solution, notes=[*solution.notes, "A silhouette was edited, so the solid is carved."])
    if sheet.scanned:  # stray strokes mislead the search far more than the carving
        return solution
    carved = replace(solution, notes=[*solution.notes, _CARVED])
    if solution.rig is None or (sides := sides_of(sheet.figures, solution.poses)) is None:
        return carved
    first, *others = sheet.layouts or [
        Layout({}, sides, False, 0, False, {})
    ]  # an edited sheet may have none
    rivals = [
        each
        for each in others
        if not corrections
        and each.cost < first.cost + _CLOSE_CALL
        and each.poses != first.poses
        and np.allclose(np.sort(each.sides), np.sort(sides), 0.01)
    ]
    scale = (solution.rig.longest_mm or UNKNOWN_SIDE) / sides.max()
    solutions = [
        solution,
        *(_as_laid_out(sheet, solution.figures, each).with_longest(longest) for each in rivals),
    ]
    handicaps = [0, *(_TIE + _LAYOUT_SAY * max(0, each.cost - first.cost) for each in rivals)]
    readings = [Reading(sheet.views(each.poses, scale), more) for each, more in zip(solutions, handicaps)]
    chosen, solid = run(partial(find_solid, readings, _ROUNDING * sheet.strokes.tolerance * scale))
    if chosen:
        solution, sides = solutions[chosen], rivals[chosen - 1].sides
    if (
        solid is None
        or solution.problem
        or abs(np.ptp(solid.vertices, axis=0) / scale - sides).max() > _SAME_BOX * sides.max()
    ):
        return carved
    if 1 - solid.misfit < _LEAST_FIT:
        return carved
    solid = replace(solid, exact=solid.exact and not sheet.traced)
    confidence = chance(sheet, solution.poses, solid.explained)
    return replace(solution, solid=solid, notes=[*solution.notes, *_shortfall(solid)], confidence=confidence)


def _shortfall(solid: Solid) -> list[str]:
    if solid.exact:
        return []
    if solid.explained < _ALL:
        return [
            f"The solid is not exact: it accounts for {np.floor(100 * solid.explained):.0f}% of the views' lines."
        ]
    return ["The solid accounts for the views' lines, but they do not settle all of it."]
