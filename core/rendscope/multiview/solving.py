"""Deciding each figure's pose from the corrections, the names or a search, and refusing what is unsound."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from rendscope.multiview import agreement, clues
from rendscope.multiview.agreement import Shape
from rendscope.multiview.assignment import Assignment, assign
from rendscope.multiview.corrections import Corrections, corrected
from rendscope.multiview.figures import Figure
from rendscope.multiview.fitting import NOTABLE_MISS, NOTABLE_STRETCH, Solution, fit
from rendscope.multiview.poses import Pose
from rendscope.multiview.sheet_signs import fits_closely

SECOND_OBJECT = "Other views on {} show a second object, which was left out."
_MOST_FIGURES = 16
_ADVICE = "name the files front, right, top and so on, or assign the views in the window"
_BLANK = "no figure was found, so the page is blank or holds only text; give pages that show the object"


def solve(found: Sequence[Figure], names: dict[Path, str], corrections: Corrections) -> Solution:
    figures = [
        corrected(each, corrections[n].strokes) if n in corrections else each for n, each in enumerate(found)
    ]
    if not figures:
        return Solution(problem=_BLANK)
    shapes = [Shape(figure) for figure in figures]
    # For each figure whose file has a view's name, the poses that the name allows.
    named = {
        n: [Pose(view, figure.upright) for view in clues.MEANINGS[name]]
        for n, figure in enumerate(figures)
        if (name := names.get(figure.page.path, "")) in clues.MEANINGS
    }
    if corrections:
        return _as_corrected(shapes, named, corrections)
    if len(figures) == 1:
        return fit(shapes, Assignment({0: named.get(0, [Pose("front")])[0]}, "", 0))

    best = _search(shapes, names, bool(named))
    if named and not (best and _honours_names(shapes, best.poses, named)):
        # No pose helps, so they are shown as they were named, with what is wrong.
        result = fit(shapes, Assignment({n: poses[0] for n, poses in named.items()}, "the file names", 0))
        problem = result.problem or f"the views cannot agree, or two have one name; {_ADVICE}"
        return replace(result, problem=problem, confidence=0)
    if best is None:
        problem = f"the views cannot agree: no two of the {len(figures)} figures fit one object; {_ADVICE}"
        return Solution(figures, problem=problem)
    if not named and _may_be_opposite(shapes, best.poses):
        problem = f"the figures may all be seen along one axis; add a view from another side, or {_ADVICE}"
        return Solution(figures, problem=problem)

    main = max(range(len(shapes)), key=lambda n: shapes[n].size.prod())
    if (
        figures[main].drafted
        and main not in best.poses
        and len(best.poses) == 2
        and best.source == clues.AGREEMENT
    ):
        problem = "the largest figure fits no other, and no two that fit stand in line; assign the views in the window"
        return Solution(figures, problem=problem)

    notes = ["Another reading, such as the mirror image, fits about as well."] * best.close_call
    largest = max(figure.size.max() for figure in figures)
    for n, figure in enumerate(figures):
        pose, page = best.poses.get(n), figure.page
        expected = n in named or not (
            figure.drafted or page.path in names or figure.size.max() < 0.15 * largest
        )
        if pose is None and expected:
            notes.append(
                f"A figure on {page.name} was left out: it is a perspective, or does not fit the rest."
            )
        elif pose and pose not in named.get(n, [pose]):
            notes.append(f"{page.name} fits only as the {pose.view} view, turned {90 * pose.turn}°.")
    # On an engineering sheet, details and sections are left out without a note. Another part's views are not.
    others = [
        shape
        for n, shape in enumerate(shapes)
        if n not in best.poses and shape.figure.page is figures[min(best.poses)].page
    ]
    second = _search(others, {}, False) if len(others) > 2 and others[0].figure.drafted else None
    if second and second.source != clues.AGREEMENT and fits_closely(fit(others, second)):
        notes.append(SECOND_OBJECT.format(others[0].figure.page.name))
    return fit(shapes, best, notes)


def _as_corrected(
    shapes: Sequence[Shape], named: dict[int, list[Pose]], corrections: Corrections
) -> Solution:
    """A page that came after the corrections takes the view of its name, if that is free."""
    poses = {n: each.pose for n, each in corrections.items() if each.pose and shapes[n].size.all()}
    notes = []
    for n in sorted(set(range(len(shapes))) - set(corrections)):
        free = [
            pose for pose in named.get(n, []) if pose.view not in {taken.view for taken in poses.values()}
        ]
        if free:
            poses[n] = free[0]
        else:
            notes.append(
                f"A figure on {shapes[n].figure.page.name} is newer than the corrections, and was left out."
            )
    return fit(shapes, Assignment(poses, clues.CORRECTIONS, 0), notes)


def _search(shapes: Sequence[Shape], names: dict[Path, str], by_name: bool) -> Assignment | None:
    # The search takes the first figures of a useful size; later ones are details and other embodiments.
    sizes = np.array([shape.size.max() for shape in shapes])
    rows = sorted(np.argsort(sizes < 0.2 * sizes.max(), kind="stable")[:_MOST_FIGURES].tolist())
    usable = [shapes[n].figure for n in rows]
    if by_name:
        readings = [clues.from_names(usable, names)]
    elif len({figure.page for figure in usable}) == 1 or any(figure.drafted for figure in usable):
        readings = clues.from_layout(usable) or [clues.from_order(usable)]
    else:
        readings = [replace(clues.from_names(usable, names), source=clues.AGREEMENT, in_order=True)]
    best = assign([shapes[n] for n in rows], readings, free_scale=by_name)
    # Two small figures that happen to fit, such as a projection symbol, are not the object.
    if best is None or (not by_name and max(sizes[rows[n]] for n in best.poses) < 0.4 * sizes.max()):
        return None
    return replace(best, poses={rows[n]: pose for n, pose in best.poses.items()})


def _honours_names(shapes: Sequence[Shape], poses: dict[int, Pose], named: dict[int, list[Pose]]) -> bool:
    """A named view may be left out only if three axes remain, and turned only if the views then fit closely."""
    if set(named) - set(poses) and len({pose.axis for pose in poses.values()}) < 3:
        return False
    if all(poses[n] in allowed for n, allowed in named.items() if n in poses):
        return True
    posed = [(shapes[n], pose) for n, pose in poses.items()]
    return (
        sum(agreement.stretches(posed)) <= NOTABLE_STRETCH / 4
        and max(agreement.missed(posed)) <= NOTABLE_MISS
    )


def _may_be_opposite(shapes: Sequence[Shape], poses: dict[int, Pose]) -> bool:
    """Two axes with one silhouette could as well be the front and the rear, or two holes in a plate."""
    first, second, *third = {pose.axis: shapes[n] for n, pose in poses.items()}.values()
    if third or abs(np.log(first.size / second.size)).max() > 0.03:
        return False
    return (
        min(agreement.mismatch((first, Pose("front")), (second, Pose("rear", turn))) for turn in (0, 2))
        < 0.02
    )
