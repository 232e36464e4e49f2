"""Making the network's odds agree with the drawings. All odds here are positive where the material stays."""

import numpy as np
from numpy import ndarray
from scipy.ndimage import distance_transform_edt

from rendscope.multiview.carving.evidence import PIXELS, Evidence, hull_of, reduced
from rendscope.multiview.carving.field import CELLS, SURE
from rendscope.multiview.morphology import resampled, shrunk
from rendscope.multiview.pieces import Pieces

# What the likeliest cell is raised to, on a ray that must meet something.
_KEPT = 0.25
_MOST_SAY = 4.0  # of one pixel's odds in its region's
# A hole is closed if this share of it would take away what another view shows.
_MOST_DENIED = 0.2


def consistent(cells: ndarray, planes: ndarray, evidence: Evidence) -> tuple[ndarray, ndarray]:
    inks = evidence.lines[::2] | evidence.lines[1::2]
    planes = np.array(list(map(_by_region, planes, inks, evidence.outlines)))
    planes = _without_denied_holes(planes, evidence)
    left = hull_of(reduced((planes > 0) & evidence.outlines, CELLS))
    return _without_cavities(_covering(cells, left, _met(planes, evidence)), left), planes


def _by_region(odds: ndarray, ink: ndarray, outline: ndarray) -> ndarray:
    """A through hole is a whole region between lines, so a region has its mean odds, out to the lines' middles."""
    blank = outline & ~ink
    # A solid picture shows its own holes, and a view that is missing shows none.
    if not ink.any() or not blank.any():
        return np.full_like(odds, SURE)
    regions = Pieces(blank)
    labels = regions.labels
    means = np.bincount(labels[blank] - 1, odds[blank].clip(-_MOST_SAY, _MOST_SAY)) / regions.areas
    nearest = distance_transform_edt(~blank, return_distances=False, return_indices=True)
    result = means[labels[*nearest] - 1].astype(np.float32)
    # A line between two holes may be a wire, and the outline itself is always something.
    rim = ~shrunk(outline, 1)
    result = np.where(rim, _MOST_SAY, np.where(blank, result, np.maximum(result, odds)))
    # Ink that floats in a hole is a centre mark or a number.
    kept = Pieces(result > 0)
    return np.where(kept.only(kept.overlaps(blank | rim) == 0), -_MOST_SAY, result)


def _met(planes: ndarray, evidence: Evidence) -> list[ndarray]:
    """For each axis, the rays of cells that a view shows to meet the object."""
    shown = (planes > 0) & evidence.outlines & evidence.seen[:, None, None]
    return [resampled(plane, CELLS, CELLS) > 0.3 for plane in shown]


def _without_denied_holes(planes: ndarray, evidence: Evidence) -> ndarray:
    holes, hull = (planes <= 0) & evidence.outlines, hull_of(reduced(evidence.outlines, CELLS))
    left, lost = hull_of(~reduced(holes, CELLS)) & hull, []
    for axis, met in enumerate(_met(planes, evidence)):
        lost.append(hull & np.expand_dims(met & ~reduced(holes, CELLS)[axis] & ~left.any(axis), axis))
    planes = planes.copy()
    for axis, plane in enumerate(planes):
        denied = resampled((lost[axis - 1] | lost[axis - 2]).any(axis), PIXELS, PIXELS) > 0.5
        each = Pieces(holes[axis])
        plane[each.only(each.overlaps(denied) / each.areas > _MOST_DENIED)] = _MOST_SAY
    return planes


def _covering(cells: ndarray, left: ndarray, met: list[ndarray]) -> ndarray:
    """With something on every ray that meets the object, so that no part is carved away whole."""
    within, raised = np.where(left, cells, -np.inf), cells
    for axis in range(3):
        best = within.max(axis)
        lack = np.where(met[axis] & np.isfinite(best), _KEPT - best, 0)
        raised = np.maximum(raised, cells + np.expand_dims(lack, axis))
    return raised


def _without_cavities(cells: ndarray, left: ndarray) -> ndarray:
    """No line can show a hollow that none of the six viewers sees into."""
    within, clearest = np.where(left, cells, -SURE), np.full_like(cells, SURE)
    for axis in range(3):
        rays, result = np.moveaxis(within, axis, 0), np.moveaxis(clearest, axis, 0)
        for way in (1, -1):
            np.minimum(result, np.maximum.accumulate(rays[::way])[::way], out=result)
    return np.maximum(cells, clearest)
