"""Where a section's plane lies."""

import numpy as np

from rendscope.exact.evidence import Evidence, Projection
from rendscope.geometry import sweeps
from rendscope.geometry.sweeps import RADIUS, other_axes

_MOST_PLANES = 6
_SAID, _BY_EYE = (
    3,
    0.03,
)  # the votes for the plane that a sheet gives, and the share of the size that it may be off


def planes_of(evidence: Evidence, section: Projection) -> list[float]:
    """The likeliest first. A plane passes through the middle, through a circle's centre, or between two levels.

    Where it crosses another view's line, the section has a corner of its hatching.
    """
    axis, tolerance = section.axis, evidence.tolerance
    hatched = [loop for region in section.hatching[0] for loop in region]
    outline = np.vstack(hatched) if hatched else section.drawn.edges
    others = evidence.beside(axis)
    centres = np.hstack([one.circles[:, other_axes(one.axis).index(axis)] for one in others])
    levels = np.unique(np.hstack([one.along(axis)[:, 0] for one in others]))
    between = ((levels[1:] + levels[:-1]) / 2)[np.argsort(-np.diff(levels))[:8]]
    planes = np.hstack([evidence.box[:, axis].mean(), np.unique(centres), between])
    votes = np.hstack([0.6, np.full(len(np.unique(centres)), 0.5), np.zeros(len(between))])
    if section.view.plane is not None:
        # A section line is often drawn by eye, a little beside the centre that it means.
        said = section.view.plane * section.side
        near = abs(planes - said) < _BY_EYE * evidence.size
        planes, votes = np.append(planes, said), np.append(votes + _SAID * near * (votes > 0), _SAID + 0.3)
    inside = (planes > evidence.box[0, axis]) & (planes < evidence.box[1, axis])
    planes, votes = planes[inside], votes[inside]
    for other in others:
        shared = 3 - axis - other.axis
        corners = np.unique(section.along(shared, outline)[:, 0])
        edges = other.along(axis)
        for number, plane in enumerate(planes):
            met = edges[(edges[:, 0] <= plane) != (edges[:, 2] <= plane)]
            share = (plane - met[:, 0]) / (met[:, 2] - met[:, 0])
            reach = np.sqrt((met[:, RADIUS] ** 2 - (plane - met[:, 4]) ** 2).clip(0))
            on_arc = met[:, 5] + reach * np.sign(met[:, 1] + met[:, 3] - 2 * met[:, 5])
            crossings = np.where(met[:, RADIUS], on_arc, sweeps.points_on(met, share)[:, 1])
            near = abs(crossings[:, None] - corners) < 2 * tolerance
            votes[number] += near.any(0).sum() - (~near.any(1)).sum() / 2
    best: list[float] = []
    for plane in planes[np.argsort(-votes, kind="stable")]:
        if all(abs(plane - other) > tolerance for other in best):
            best.append(float(plane))
    return best[:_MOST_PLANES]
