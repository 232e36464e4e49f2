"""From posed figures to a rig, with how well they fit."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import cv2
import numpy as np
from numpy import ndarray

from rendscope.exact.views import Solid
from rendscope.multiview import agreement, clues
from rendscope.multiview.agreement import FINE_GRID, Shape
from rendscope.multiview.assignment import MOST_MISSED, Assignment
from rendscope.multiview.corrections import Correction, Corrections
from rendscope.multiview.figures import Figure
from rendscope.multiview.morphology import filled, resampled, shrunk
from rendscope.multiview.poses import AXES, VIEWS, Pose
from rendscope.multiview.rig import Rig, View, axis_view
from rendscope.readers.pages import FAINT_LEVEL

NOTABLE_STRETCH, NOTABLE_MISS = 0.02, 0.03
NOTE_COST = 0.8  # each note leaves this share of the confidence
UNIT_IN_DOUBT = "Millimetres and inches both fit the dimensions; check the size, or give the longest side."
_MOST_STRETCH = 0.1
_ADVICE = "check that they show one object, and turn, flip or reassign them in the window"


@dataclass(frozen=True)
class Solution:
    figures: Sequence[Figure] = ()  # with their corrections applied
    poses: dict[int, Pose] = field(default_factory=dict)  # by figure, in the order of the rig's views
    rig: Rig | None = None
    problem: str | None = None  # why there is no cloud to trust, and what to do
    source: str = ""  # what told the views apart
    confidence: float = (
        0  # from 0 to 1: for a vector sheet the chance that the shape is right, else a ranking
    )
    notes: Sequence[str] = ()
    errors: Sequence[float] = ()  # for each drawn view, in pixels: from its outline to the hull's projection
    agreement: float = 1  # the part of the confidence that comes from how the silhouettes fit
    solid: Solid | None = None  # of planes, cylinders and cones, if one explains a sheet's lines

    def with_longest(self, longest: float | None) -> Solution:
        """At the size that a person gives, in millimetres, if they give one."""
        if not longest or self.rig is None:
            return self
        notes, read = [note for note in self.notes if note != UNIT_IN_DOUBT], self.rig.longest_mm
        if read and abs(read / longest - 1) > 0.01:
            notes.append(
                f"The longest side is the {longest:g} mm that was given; the sheet says {read:.4g} mm."
            )
        return replace(self, rig=replace(self.rig, longest_mm=longest), notes=notes)

    def as_corrections(self) -> Corrections:
        return {n: Correction(self.poses.get(n)) for n in range(len(self.figures))}


def fit(
    shapes: Sequence[Shape], assignment: Assignment, notes: Sequence[str] = (), sides: ndarray | None = None
) -> Solution:
    """`sides` are the box's, with a longest of 1, if they are known better than the pixels tell."""
    figures = [shape.figure for shape in shapes]
    poses = dict(sorted(assignment.poses.items(), key=lambda item: VIEWS.index(item[1].view)))
    unseen = {0, 1, 2} - {pose.axis for pose in poses.values()}
    if len(unseen) > 1:
        what = ("no figure is in use", "there is only one view", "the views all look along one axis")
        need = "and depth needs two at right angles; add a view from the side or the top"
        return Solution(figures, poses, problem=f"{what[min(2, len(poses))]}, {need}")

    posed = [(shapes[n], pose) for n, pose in poses.items()]
    stretch = sum(agreement.stretches(posed)) if sides is None else 0
    sides, notes = agreement.proportions(posed) if sides is None else sides, list(notes)
    outlines = agreement.projections(agreement.planes_of(posed, lambda shape: shape.fine))
    one_sheet = len({shape.figure.page for shape, _ in posed}) == 1
    views = [
        _drawn_view(shape.figure, pose, sides, one_sheet or shape.figure.drafted) for shape, pose in posed
    ]
    errors = [_outline_error(shape, pose, outlines[pose.axis], sides) for shape, pose in posed]
    scales = [view.scale for view in views]
    if unseen and max(scales) > 1.05 * min(scales):
        notes.append("The views were brought to one scale, and no third view can show that this is right.")
    for axis in unseen:
        name = next(view for view in ("front", "right", "top") if AXES[view][2] == axis)
        notes.append(
            f"No {name} view or its opposite is drawn, so that outline is as full as the others allow."
        )
        if outlines[axis].any():
            views.append(_implied_view(name, outlines[axis], sides, scales[0]))

    # A hole that was opened in one view is rightly missing from the opposite one.
    whole = [(shape.whole, pose) for shape, pose in posed]
    missed = np.array(agreement.missed(whole))
    faults = [
        (
            stretch > NOTABLE_STRETCH,
            stretch > _MOST_STRETCH,
            f"their proportions differ by {stretch:.0%} or more",
        ),
        (
            missed.max() > NOTABLE_MISS,
            missed.max() > MOST_MISSED,
            f"the others rule out {missed.max():.0%} of the {posed[missed.argmax()][1].view} view",
        ),
    ]
    notes += [
        f"The views do not quite agree: {fault}." for notable, fatal, fault in faults if notable and not fatal
    ]
    problem = next(
        (f"the views cannot agree: {fault}; {_ADVICE}" for _, fatal, fault in faults if fatal), None
    )
    agreed = 0 if problem else float(np.exp(-8 * stretch - 6 * missed.max()))
    doubt = (
        NOTE_COST ** len(notes)
        * 0.7**assignment.close_call
        * (0.9 if assignment.source == clues.AGREEMENT else 1)
    )
    rig = Rig(tuple(views), np.array([-sides / 2, sides / 2]))
    return Solution(figures, poses, rig, problem, assignment.source, agreed * doubt, notes, errors, agreed)


def _drawn_view(figure: Figure, pose: Pose, sides: ndarray, on_sheet: bool) -> View:
    return replace(
        axis_view(pose.view, pose.upright(figure.silhouette), sides, pose.upright(figure.darkness)),
        lines=np.ascontiguousarray(pose.upright(figure.inked_lines)) if figure.line_width else None,
        marks=pose.upright(figure.darkness) > FAINT_LEVEL / 2 if on_sheet and figure.line_width else None,
        painted=None if figure.painted is None else pose.upright(figure.painted),
    )


def _outline_error(shape: Shape, pose: Pose, projection: ndarray, sides: ndarray) -> float:
    """The mean distance from the outline to the projection, plus how far fitting the box has moved it."""
    mask = filled(pose.on_plane(shape.fine))
    if not projection.any():
        return float(shape.size.max())
    distance = cv2.distanceTransform((~projection).view(np.uint8), cv2.DIST_L2, 5)
    stretch = abs(np.log(np.divide(*shape.size) / np.divide(*sides[list(pose.page_axes)])))
    return float(
        (distance[mask & ~shrunk(mask, 1)].mean() / FINE_GRID + stretch / 4) * np.sqrt(shape.size.prod())
    )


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
