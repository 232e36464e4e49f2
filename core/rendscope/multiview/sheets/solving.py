"""A sheet's posed figures as a rig of its true size, and as the exact solid where one is found."""

from collections.abc import Sequence
from dataclasses import replace

from rendscope.multiview import clues
from rendscope.multiview.agreement import Shape
from rendscope.multiview.assignment import Assignment
from rendscope.multiview.corrections import Corrections
from rendscope.multiview.figures import Figure
from rendscope.multiview.fitting import UNIT_IN_DOUBT, Solution, fit
from rendscope.multiview.sheets.layout import Layout
from rendscope.multiview.sheets.reading import Sheet
from rendscope.multiview.solving import solve


def solve_sheet(sheet: Sheet, figures: Sequence[Figure], corrections: Corrections) -> Solution:
    if corrections:
        return sized(sheet, solve(figures, {}, corrections))
    return _as_laid_out(sheet, figures, sheet.layouts[0])


def _as_laid_out(sheet: Sheet, figures: Sequence[Figure], layout: Layout) -> Solution:
    angle = "third" if layout.third_angle else "first"
    source = f"the sheet's {angle}-angle layout" if layout.in_line else clues.AGREEMENT
    # Of a view and a section from one side, the carving is shown the last.
    poses = dict(sorted(layout.poses.items(), key=lambda item: not sheet.figures[item[0]].section))
    shapes = [Shape(figure) for figure in figures]
    return sized(sheet, fit(shapes, Assignment(poses, source, 0), sides=layout.sides / layout.sides.max()))


def sized(sheet: Sheet, solution: Solution) -> Solution:
    if solution.rig is None or not (scale := sheet.scale(solution.poses)):
        return solution
    longest = scale.mm_per_unit * max(sheet.figures[n].size.max() for n in solution.poses)
    notes = [*solution.notes, UNIT_IN_DOUBT] if scale.unit_in_doubt else solution.notes
    return replace(solution, rig=replace(solution.rig, longest_mm=float(longest)), notes=notes)
