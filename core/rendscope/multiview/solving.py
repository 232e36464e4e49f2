"""From figures to a rig, with how sure that is."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import cv2
import numpy as np
from numpy import ndarray

from rendscope.multiview import agreement, clues
from rendscope.multiview.agreement import Shape
from rendscope.multiview.assignment import MOST_MISSED, Assignment, assign
from rendscope.multiview.corrections import Correction, Corrections, corrected
from rendscope.multiview.figures import Figure
from rendscope.multiview.morphology import box_of, filled, resampled, shrunk, window
from rendscope.multiview.poses import AXES, VIEWS, Pose
from rendscope.multiview.rig import Rig, View, axis_view

_MOST_FIGURES = 16
_MOST_STRETCH = 0.1
_FINE_GRID = 400
_ADVICE = "name the files front, right, top and so on, or assign the views in the window"


@dataclass(frozen=True)
class Solution:
    figures: Sequence[Figure] = ()  # with their corrections applied
    poses: dict[int, Pose] = field(default_factory=dict)  # by figure, in the order of the rig's views
    rig: Rig | None = None
    problem: str | None = None  # why there is no cloud to trust, and what to do
    source: str = ""  # what told the views apart
    confidence: float = 0  # from 0 to 1: a ranking of results, not a probability
    notes: Sequence[str] = ()
    errors: Sequence[float] = ()  # for each drawn view, in pixels: from its outline to the hull's projection

    def as_corrections(self) -> Corrections:
        return {n: Correction(self.poses.get(n)) for n in range(len(self.figures))}


def solve(found: Sequence[Figure], names: dict[Path, str], corrections: Corrections) -> Solution:
    figures = [
        corrected(figure, corrections[n].strokes) if n in corrections else figure
        for n, figure in enumerate(found)
    ]
    if not figures:
        return Solution(
            problem="no figure was found: the page is blank, or holds only text; give pages that show the object"
        )
    if corrections:
        poses = {n: each.pose for n, each in corrections.items() if each.pose and figures[n].silhouette.any()}
        return _fit(
            figures, Assignment(poses, "the corrections", 0), {n: Shape(figures[n]) for n in poses}, []
        )

    # The search takes the first figures of a useful size; later ones are details and other embodiments.
    sizes = np.array([figure.size.max() for figure in figures])
    rows = sorted(sorted(range(len(figures)), key=lambda n: sizes[n] < 0.2 * sizes.max())[:_MOST_FIGURES])
    usable, shapes = [figures[n] for n in rows], [Shape(figures[n]) for n in rows]
    named = [n for n in rows if names.get(figures[n].page.path) in VIEWS]
    if named:
        readings = [clues.from_names(usable, names)]
    elif len({figure.page for figure in usable}) == 1 or any(figure.drafted for figure in usable):
        readings = clues.from_layout(usable) or [clues.from_order(usable)]
    else:
        readings = [replace(clues.from_names(usable, names), source="how the silhouettes agree")]
    best = assign(shapes, readings, free_scale=len(named) > 1)
    # Two small figures that happen to fit, such as a projection symbol, are not the object.
    if best and not named and max(sizes[rows[n]] for n in best.poses) < 0.4 * sizes.max():
        best = None
    poses = {rows[n]: pose for n, pose in best.poses.items()} if best else {}
    by_row = dict(zip(rows, shapes))

    if named and (
        best is None or (set(named) - set(poses) and len({pose.axis for pose in poses.values()}) < 3)
    ):
        # No pose helps, so show them as they were named, with what is wrong.
        as_named = {n: Pose(names[figures[n].page.path], figures[n].upright) for n in named}
        result = _fit(figures, Assignment(as_named, "the file names", 0), by_row, [])
        return replace(
            result,
            problem=result.problem or f"the views cannot agree, or two have one name; {_ADVICE}",
            confidence=0,
        )
    if best is None:
        if len(figures) == 1:
            return _fit(figures, Assignment({0: Pose("front")}, "", 0), by_row, [])
        return Solution(
            figures,
            problem=f"the views cannot agree: no two of the {len(figures)} figures fit one object; {_ADVICE}",
        )
    if not named and _may_be_opposite(poses, by_row) and "layout" not in best.source:
        return Solution(
            figures,
            problem=f"the figures may all be seen along one axis; add a view from another side, or {_ADVICE}",
        )

    notes = ["Another reading, such as the mirror image, fits about as well."] * best.close_call
    for n, figure in enumerate(figures):
        name, pose = names.get(figure.page.path), poses.get(n)
        if pose is None and name != "pictorial" and not figure.drafted and sizes[n] > 0.25 * sizes.max():
            notes.append(
                f"A figure on {figure.page.name} was left out: it is a perspective, or it does not agree with the rest."
            )
        elif pose and name in VIEWS and (pose.view, pose.turn) != (name, figure.upright):
            notes.append(f"{figure.page.name} fits only as the {pose.view} view, turned {90 * pose.turn}°.")
    return _fit(figures, replace(best, poses=poses), by_row, notes)


def _may_be_opposite(poses: dict[int, Pose], shapes: dict[int, Shape]) -> bool:
    """Two axes whose silhouettes are the same could as well be the front and the rear."""
    seen = list({pose.axis: shapes[n] for n, pose in poses.items()}.values())
    if len(seen) > 2 or abs(np.log(seen[0].size / seen[1].size)).max() > 0.03:
        return False
    return (
        min(agreement.mismatch((seen[0], Pose("front")), (seen[1], Pose("rear", turn))) for turn in (0, 2))
        < 0.02
    )


def _fit(
    figures: Sequence[Figure], assignment: Assignment, shapes: dict[int, Shape], notes: list[str]
) -> Solution:
    poses = dict(sorted(assignment.poses.items(), key=lambda item: VIEWS.index(item[1].view)))
    unseen = {0, 1, 2} - {pose.axis for pose in poses.values()}
    if len(unseen) > 1:
        what = (
            "there is only one view"
            if len(poses) == 1
            else "the views all look along one axis"
            if poses
            else "no figure is in use"
        )
        return Solution(
            figures,
            poses,
            problem=f"{what}, and depth needs two at right angles; add a view from the side or the top",
        )

    posed = [(shapes[n], pose) for n, pose in poses.items()]
    sides, stretch = agreement.proportions(posed), np.array(agreement.stretches(posed))
    views = [
        axis_view(p.view, p.upright(s.figure.silhouette), sides, p.upright(s.figure.darkness))
        for s, p in posed
    ]
    outlines = _hull_outlines(posed)
    errors = [_outline_error(shape.figure, pose, outlines[pose.axis]) for shape, pose in posed]
    # A hole that was opened in one view is rightly missing from the opposite one.
    solid = (
        [(Shape(replace(s.figure, silhouette=filled(s.figure.silhouette))), p) for s, p in posed]
        if assignment.source == "the corrections"
        else posed
    )
    missed = np.array(agreement.missed(solid))
    for axis in unseen:
        name = next(view for view in ("front", "right", "top") if AXES[view][2] == axis)
        notes.append(
            f"No view looks from the {name} or opposite it, so that outline is as full as the others allow."
        )
        if outlines[axis].any():
            views.append(
                _implied_view(name, outlines[axis], sides, float(abs(views[0].camera[:2, :3]).max()))
            )

    problem = None
    if stretch.sum() > _MOST_STRETCH:
        problem = "the views cannot agree: their widths and heights do not make one box"
    elif missed.max() > MOST_MISSED:
        problem = f"the views cannot agree: the others rule out {missed.max():.0%} of the {posed[missed.argmax()][1].view} view"
    advice = "; check that they show one object, and turn, flip or reassign them in the window"
    confidence = (
        np.exp(-8 * stretch.sum() - 6 * missed.max()) * 0.8 ** len(notes) * 0.7**assignment.close_call
    )
    rig = Rig(tuple(views), np.array([-sides / 2, sides / 2]))
    return Solution(
        figures,
        poses,
        rig,
        problem and problem + advice,
        assignment.source,
        0 if problem else float(confidence),
        notes,
        errors,
    )


def _on_fine_grid(figure: Figure, pose: Pose) -> ndarray:
    return pose.on_plane(
        resampled(figure.silhouette[window(box_of(figure.silhouette))], _FINE_GRID, _FINE_GRID)
    )


def _hull_outlines(posed: agreement.Posed) -> list[ndarray]:
    """The hull's projection along each axis."""
    planes = [np.ones((_FINE_GRID, _FINE_GRID), bool) for _ in range(3)]
    for shape, pose in posed:
        planes[pose.axis] &= _on_fine_grid(shape.figure, pose) > 0
    return agreement.projections(planes)


def _outline_error(figure: Figure, pose: Pose, projection: ndarray) -> float:
    mask = filled(_on_fine_grid(figure, pose) > 0)
    if not projection.any():
        return float(figure.size.max())
    distance = cv2.distanceTransform((~projection).view(np.uint8), cv2.DIST_L2, 5)
    return float(distance[mask & ~shrunk(mask, 1)].mean() * np.sqrt(figure.size.prod()) / _FINE_GRID)


def _implied_view(name: str, outline: ndarray, sides: ndarray, scale: float) -> View:
    """Rays from it reach the faces that are edge-on to every drawn view, such as the ends of a bar."""
    index = np.arange(outline.size).reshape(outline.shape)
    picture = np.empty(outline.size, bool)
    picture[Pose(name).on_plane(index)] = outline
    # As many pixels to a unit of area as the drawn views have, so that its faces get their share of points.
    width, height = np.maximum(1, np.round(sides[list(AXES[name][:2])] * scale)).astype(int)
    return replace(
        axis_view(name, resampled(picture.reshape(outline.shape), width, height) > 0, sides), implied=True
    )
