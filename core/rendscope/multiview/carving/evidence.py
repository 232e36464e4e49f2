"""What the carving network is shown: the views' lines and outlines, on one grid around the object's box.

Every picture is indexed by its two world axes in order, each rising. The six sides come in the order
-X, +X, -Y, +Y, -Z, +Z of their viewers.
"""

from typing import NamedTuple

import cv2
import numpy as np
from numpy import ndarray

from rendscope.multiview.morphology import as_bytes, box_of, resampled, window
from rendscope.multiview.pieces import Pieces
from rendscope.multiview.poses import FRAMES, Pose
from rendscope.multiview.rig import Rig, View

PIXELS, MAP_PIXELS, MAPS = 256, 64, 5
# The two axes that span the picture seen along each axis.
PLANE_AXES = ((1, 2), (0, 2), (0, 1))
_MARGIN = 4
# Each side of the box is stretched to fill the grid, but by no more than this.
_MOST_STRETCH = 3
# A pixel counts as inked from this share, which a hairline on a large scan still reaches.
_LEAST_COVER = 0.04


class Evidence(NamedTuple):
    lines: ndarray  # (6, PIXELS, PIXELS) bool, empty for a side that has no line drawing
    outlines: ndarray  # (3, PIXELS, PIXELS) bool, the box's own along an axis that no view looks along
    maps: ndarray  # (6, MAPS, MAP_PIXELS, MAP_PIXELS) uint8
    seen: ndarray  # (3,) bool, whether a view looks along each axis
    extents: ndarray  # (3,) the grid's sides, if the object's longest is 1


class Grid:
    """Centred on a box with these sides, whose faces fall between its pixels."""

    def __init__(self, sides: ndarray) -> None:
        shares = np.minimum(1, _MOST_STRETCH * sides)
        self.spanned = 2 * np.ceil((PIXELS / 2 - _MARGIN) * shares).astype(int)
        self.extents = sides * PIXELS / self.spanned

    def plane(self, picture: ndarray, axis: int, least_cover: float = _LEAST_COVER) -> ndarray:
        """A picture that just spans the box, as seen along an axis, on the grid."""
        height, width = self.spanned[list(PLANE_AXES[axis])].tolist()
        inked = resampled(picture, width, height) > least_cover
        return np.pad(inked, [[(PIXELS - height) // 2], [(PIXELS - width) // 2]])

    def plane_of(self, picture: ndarray, view: View, least_cover: float = _LEAST_COVER) -> ndarray:
        """A picture that lies over one of the six views, on the grid."""
        pose = Pose(view.name)
        return self.plane(pose.on_plane(picture[window(box_of(view.silhouette))]), pose.axis, least_cover)

    def evidence(self, lines: dict[int, ndarray], outlines: dict[int, ndarray]) -> Evidence:
        """From the planes of the sides that are drawn."""
        all_lines = np.zeros((6, PIXELS, PIXELS), bool)
        for side, plane in lines.items():
            all_lines[side] = plane & outlines[side]
        common = np.array([self.plane(np.ones((1, 1), bool), axis) for axis in range(3)])
        for side, plane in outlines.items():
            common[side // 2] &= plane
        seen = np.isin(range(3), [side // 2 for side in outlines])
        return Evidence(all_lines, common, _maps(all_lines, common), seen, self.extents.astype(np.float32))


def _maps(lines: ndarray, outlines: ndarray) -> ndarray:
    """For each side, what a small network would need many layers to work out. The hull's depth is first."""
    hull, maps = hull_of(reduced(outlines, MAP_PIXELS)), []
    for side, ink in enumerate(lines):
        rays, outline = np.moveaxis(hull, side // 2, 0)[:: -1 if side % 2 else 1], outlines[side // 2]
        depth = np.where(rays.any(0), rays.argmax(0) / MAP_PIXELS, 0.5)
        maps.append([depth, _distances(~ink), _distances(outline), *_regions(ink, outline)])
    return np.round(255 * np.array(maps)).astype(np.uint8)


def _distances(mask: ndarray) -> ndarray:
    """To the nearest pixel outside, from 0 to 1 on a scale that is finer near it."""
    distances = cv2.distanceTransform(as_bytes(mask), cv2.DIST_L2, 3).clip(0, PIXELS / 2) / (PIXELS / 2)
    return resampled(distances, MAP_PIXELS, MAP_PIXELS) ** 0.5


def _regions(ink: ndarray, outline: ndarray) -> list[ndarray]:
    """Of the region between lines that each pixel is in: how clear of the outline it is, and how compact."""
    regions, inside = Pieces(outline & ~ink), cv2.distanceTransform(as_bytes(outline), cv2.DIST_C, 3)
    clear = np.mean([regions.overlaps(inside <= reach) == 0 for reach in (5, 12)], 0)
    compact = regions.areas / regions.sizes.prod(1) * ink.any()
    return [
        resampled(np.append(0, each)[regions.labels], MAP_PIXELS, MAP_PIXELS) for each in (clear, compact)
    ]


def reduced(planes: ndarray, side: int) -> ndarray:
    """(K, N, N) -> (K, side, side), set wherever any of a pixel's area is."""
    return np.array([resampled(plane, side, side) > 0 for plane in planes])


def evidence_of(rig: Rig, grid: Grid) -> Evidence:
    drawn = {
        2 * Pose(view.name).axis + int(FRAMES[view.name][2].sum() > 0): view
        for view in rig.views
        if not view.implied
    }
    return grid.evidence(
        {side: grid.plane_of(view.lines, view) for side, view in drawn.items() if view.lines is not None},
        {side: grid.plane_of(view.silhouette, view) for side, view in drawn.items()},
    )


def hull_of(planes: ndarray) -> ndarray:
    """The cells that lie behind all three planes."""
    return planes[0][None] & planes[1][:, None] & planes[2][:, :, None]
