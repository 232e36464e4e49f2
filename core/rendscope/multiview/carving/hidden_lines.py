"""Holes and pockets on an engineering sheet: a loop in one view, and hidden lines from its sides in the others."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np
from numpy import ndarray
from scipy.ndimage import binary_closing, binary_erosion

from rendscope.multiview.carving.evidence import PIXELS, Grid
from rendscope.multiview.carving.field import CELLS, SURE
from rendscope.multiview.drafting import line_width
from rendscope.multiview.morphology import (
    as_bytes,
    broad,
    filled,
    grown,
    resampled,
    shrunk,
    signed_distances,
    window,
)
from rendscope.multiview.pieces import Pieces
from rendscope.multiview.poses import Pose
from rendscope.multiview.rig import Rig, View

# As shares of the longest side: the step along a ray, how far off a line may be, and the longest gap between dashes.
_STEP, _SLACK, _GAP = 0.001, 0.003, 0.03
_THINNEST_FLOOR = 0.012  # so that the line of the face behind it is not taken for its own
_MOST_LOOPS = 200


def open_hidden_holes(cells: ndarray, planes: ndarray, rig: Rig, grid: Grid) -> None:
    """Takes them out of these odds. Hidden lines are light or dashed, and the network is not shown the light ones."""
    drawn = [view for view in rig.views if view.marks is not None]
    if not drawn:
        return
    # Cuts come last, so that no pocket's floor fills another hole again.
    pockets, holes = np.full_like(cells, SURE), np.full_like(planes, SURE)
    for view in drawn:
        assert view.lines is not None
        axis = Pose(view.name).axis
        beside = [other for other in drawn if Pose(other.name).axis != axis]
        along = np.arange(-0.5, 0.5, _STEP)[:, None] * view.forward
        opened: list[tuple[ndarray, int]] = []
        for box, shape in _loops(view.lines) if beside else ():
            corners = np.column_stack([np.reshape(box, (2, 2)), [1, 1]]) @ view.rays[0].T
            solid = np.all([other.contains(corners.mean(0) + along) for other in beside], 0)
            # A bore starts at the floor of its counterbore.
            for around, floor in opened:
                solid[:floor] &= not ((around[:2] <= box[:2]) & (box[2:] <= around[2:])).all()
            if not (floor := _floor(corners, along, solid, beside)):
                continue
            opened.append((box, floor))
            outside = signed_distances(~_on_grid(shape, box, view, grid)).clip(-4, SURE)
            if not solid[floor:].any():
                np.minimum(holes[axis], outside, out=holes[axis])
                continue
            # The network may take a pocket for a through hole. It has a floor, but for the loops within it.
            inner = filled(shrunk(shape, 2 * _SLACK * view.scale) & view.lines[window(box)])
            floored = _on_grid(shape & ~inner, box, view, grid)
            planes[axis][grown(floored, 1)] = SURE
            places = ((np.arange(CELLS) + 0.5) / CELLS - 0.5) * grid.extents[axis]
            below = (places - along[floor, axis]) * view.forward[axis] * PIXELS / grid.extents[axis]
            under = (below > -4)[:, None, None] & (resampled(floored, CELLS, CELLS) > 0)
            np.moveaxis(cells, axis, 0)[under] = SURE
            pocket = np.maximum(resampled(outside, CELLS, CELLS), below[:, None, None])
            np.minimum(pockets, np.moveaxis(pocket, 0, axis), out=pockets)
    np.minimum(cells, pockets, out=cells)
    np.minimum(planes, holes, out=planes)


def _on_grid(shape: ndarray, box: ndarray, view: View, grid: Grid) -> ndarray:
    mask = np.zeros_like(view.silhouette)
    mask[window(box)] = shape
    return grid.plane_of(mask, view, least_cover=0.5)


def _loops(lines: ndarray) -> Iterator[tuple[ndarray, ndarray]]:
    """The box and the area, out to the middle of the line, of each closed line but the outline. Large ones first."""
    marks, width = Pieces(lines), line_width(lines)
    for n in np.argsort(-marks.sizes.prod(1))[1:_MOST_LOOPS]:
        if marks.sizes[n].min() > 4 * width:
            # A centre mark may stick out of it.
            areas = Pieces(shrunk(broad(filled(marks.cut_out(n)), 2 * width), width / 2))
            for k in range(len(areas)):
                yield areas.boxes[k] + np.tile(marks.boxes[n, :2], 2), areas.cut_out(k)


def _floor(corners: ndarray, along: ndarray, solid: ndarray, beside: Sequence[View]) -> int:
    """How many steps the lines from a loop's corners (2, 3) run in all these views; 0 unless they are hidden."""
    if not solid.any():
        return 0
    found = np.array(
        [
            [_ink_along(corner + along, view, np.cross(view.forward, along[0])) for corner in corners]
            for view in beside
        ]
    )
    inked, heavy = found[:, :, 0], found[:, :, 1]
    # The faces at each end are ink, and a line's first dash may stand back from them.
    joined = binary_closing(inked | ~solid, np.ones((1, 1, int(_GAP / _STEP))), border_value=1).all((0, 1))
    floor = len(solid) if joined.all() else int(joined.argmin())
    # A thin floor passes for a gap between dashes, but has a hidden line of its own where those of the sides end.
    ends = np.flatnonzero(inked.all((0, 1)) & binary_erosion(solid, iterations=int(_THINNEST_FLOOR / _STEP)))
    if joined.all() and len(ends) and not inked[..., ends[-1] + 1].all():
        across = np.linspace(corners[0], corners[1], 40)[4:-4] + along[ends[-1]]
        if min(_ink_along(across, view, along[1] - along[0])[0].mean() for view in beside) > 0.6:
            floor = int(ends[-1])
    within = np.flatnonzero(solid[:floor])
    if len(within) * _STEP < (0 if floor == len(solid) else 2 * _GAP) or not len(within):
        return 0
    is_hidden = (heavy[..., within].mean(2) < 0.92).all(1).any()
    return floor * bool(is_hidden and inked[..., within].mean(2).min() > 0.5)


def _ink_along(points: ndarray, view: View, aside: ndarray) -> ndarray:
    """Whether there is any ink at each point of a line or just beside it, and whether there is an outline's."""
    sideways = aside / np.linalg.norm(aside) * np.linspace(-_SLACK, _SLACK, 9)[:, None, None]
    x, y = np.moveaxis(view.project(points + sideways).astype(np.float32) - 0.5, -1, 0)
    pictures = [as_bytes(picture) for picture in (view.marks, view.lines) if picture is not None]
    return np.any([cv2.remap(picture, x, y, cv2.INTER_NEAREST) for picture in pictures], 1)
