"""A sheet's posed figures as a rig of its true size, and as the exact solid where one is found."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from rendscope.exact.views import Role, Solid, View
from rendscope.multiview import UNKNOWN_SIDE, clues
from rendscope.multiview.agreement import Shape
from rendscope.multiview.assignment import Assignment
from rendscope.multiview.corrections import Corrections
from rendscope.multiview.figures import Figure
from rendscope.multiview.fitting import UNIT_IN_DOUBT, Solution, fit
from rendscope.multiview.sheets.confidence import chance
from rendscope.multiview.sheets.layout import Layout, sides_of
from rendscope.multiview.sheets.sheet import Sheet
from rendscope.multiview.solving import solve

# The other angle of projection is tried too if its layout costs less than this much more, and is taken if its solid
# fits this much better.
_CLOSE_CALL, _BETTER = 0.3, 0.01
# A solid stands only if it fits the lines this well, and spans the views to within this share of the longest side.
_LEAST_FIT, _SAME_BOX = 0.5, 0.03
_ROUNDING = 0.4  # how far a coordinate may be off, as a share of the gap at which strokes still touch
_CARVED = "No solid of planes, cylinders and cones explains the views, so this one is carved."

Run = Callable[[Callable[..., Solid | None]], Solid | None]


def solve_sheet(sheet: Sheet, figures: Sequence[Figure], corrections: Corrections) -> Solution:
    poses = {n: each.pose for n, each in corrections.items() if each.pose}
    layout = next((each for each in sheet.layouts if not corrections or each.poses == poses), None)
    if layout and not any(each.strokes for each in corrections.values() if each.pose):
        solution = _as_laid_out(sheet, figures, layout)
        return replace(solution, source=clues.CORRECTIONS) if corrections else solution
    return _finished(sheet, solve(figures, {}, corrections), layout)


def _as_laid_out(sheet: Sheet, figures: Sequence[Figure], layout: Layout) -> Solution:
    angle = "third" if layout.third_angle else "first"
    source = f"the sheet's {angle}-angle layout" if layout.in_line else clues.AGREEMENT
    # Of a view and a section from one side, the carving is shown the last.
    poses = dict(sorted(layout.poses.items(), key=lambda item: not sheet.figures[item[0]].section))
    shapes = [Shape(figure) for figure in figures]
    return _finished(
        sheet, fit(shapes, Assignment(poses, source, 0), sides=layout.sides / layout.sides.max()), layout
    )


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
    if any(each.strokes for each in corrections.values() if each.pose):
        return replace(solution, notes=[*solution.notes, "A silhouette was edited, so the solid is carved."])
    best, fitness = _searched(sheet, solution, run)
    first, *others = sheet.layouts
    for other in others if not corrections and not (best.solid and best.solid.exact) else ():
        if other.cost < first.cost + _CLOSE_CALL and other.poses != first.poses:
            rival, own = _searched(
                sheet, _as_laid_out(sheet, solution.figures, other).with_longest(longest), run
            )
            best = rival if own > fitness + _BETTER + (other.cost - first.cost) / 10 else best
    return best


def _searched(sheet: Sheet, solution: Solution, run: Run) -> tuple[Solution, float]:
    from rendscope.exact.search import find_solid

    carved = replace(solution, notes=[*solution.notes, _CARVED])
    if solution.problem or solution.rig is None or (sides := sides_of(sheet.figures, solution.poses)) is None:
        return carved, 0
    scale = (solution.rig.longest_mm or UNKNOWN_SIDE) / sides.max()
    views = sheet.views(solution.poses, scale)
    solid = run(partial(find_solid, views, _ROUNDING * sheet.strokes.tolerance * scale))
    if solid is None or abs(np.ptp(solid.vertices, axis=0) / scale - sides).max() > _SAME_BOX * sides.max():
        return carved, 0
    if (fitness := _fit(solid, views)) < _LEAST_FIT:
        return carved, 0
    notes = (
        []
        if solid.exact
        else [
            f"The solid is not exact: it accounts for {np.floor(100 * solid.explained):.0f}% of the views' lines."
        ]
    )
    confidence = chance(sheet, solution.poses, fitness)
    return replace(solution, solid=solid, notes=[*solution.notes, *notes], confidence=confidence), fitness


def _fit(solid: Solid, views: Sequence[View]) -> float:
    """The share of the lines that it explains, less as much as it shows that is not drawn."""
    drawn = sum(view.curves.lengths() @ (view.roles <= Role.HIDDEN) for view in views)
    return float(solid.explained - sum(each.lengths().sum() for each in solid.undrawn) / drawn)
