"""The views laid out on a board, whose y runs up."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import cv2
import numpy as np
from numpy import ndarray

from rendscope.multiview.fitting import Solution
from rendscope.multiview.morphology import as_bytes
from rendscope.multiview.poses import Pose
from rendscope.multiview.sheets.painting import to_pixels
from rendscope.multiview.sheets.sheet import Sheet

SHADES = 4, 64  # levels of the silhouette's cover, and of ink
_PICTURE_SIDE = 1100
_MOST_UNUSED = 18
_BOARD_ASPECT = 0.85


@dataclass(frozen=True)
class Tile:
    title: str
    view: int | None  # in the rig
    figure: int | None
    pose: Pose
    shape: tuple[int, ...]  # of the upright picture at full size
    shades: ndarray  # (h, w) uint8, reduced for showing: each pixel's flat index into `SHADES`
    outlines: list[ndarray]  # of the silhouette, each (N, 2) in full-size pixels
    corner: ndarray  # (2,) where the picture's top left lies on the board
    steps: ndarray  # (2, 2) on the board: a pixel to the right, and a pixel down

    def to_board(self, pixels: ndarray) -> ndarray:
        return self.corner + pixels @ self.steps

    def to_pixels(self, points: ndarray) -> ndarray:
        return (points - self.corner) @ np.linalg.inv(self.steps)

    @property
    def box(self) -> ndarray:
        """(2, 2): the low and the high corner on the board."""
        return np.sort(self.to_board(np.array([[0, 0], self.shape[::-1]])), axis=0)


def lay_out(solution: Solution, sheet: Sheet | None) -> list[Tile]:
    """The rig's views at one scale, then the figures that are not in use."""
    rows: list[tuple[str, int | None, int | None, Pose, ndarray, ndarray | None, float]] = []
    posed = list(solution.poses.items())
    for number, view in enumerate(solution.rig.views if solution.rig else ()):
        figure, pose = posed[number] if number < len(posed) else (None, Pose("front"))
        scale = 1 / (view.scale if view.orthographic else max(view.silhouette.shape))
        title = f"{view.name} (implied)" if view.implied else view.name
        title += ", section" if sheet and figure is not None and sheet.figures[figure].section else ""
        rows.append((title, number, figure, pose, view.silhouette, view.darkness, scale))
    rest = [n for n in range(len(solution.figures)) if solution.rig is None or n not in solution.poses]
    for n in rest[:_MOST_UNUSED]:
        found = solution.figures[n]
        pose = solution.poses.get(n, Pose("front", found.upright))
        mask, darkness = pose.upright(found.silhouette), pose.upright(found.darkness)
        title = pose.view if n in solution.poses else "unused"
        rows.append((title, None, n, pose, mask, darkness, 0.8 / max(mask.shape)))
    if not rows:
        return []

    sizes = np.array([np.multiply(row[4].shape[::-1], row[6]) for row in rows])
    gap = 0.1 * sizes.max()
    grids = (_shelved(sizes, gap, columns) for columns in range(1, len(rows) + 1))
    corners = min(grids, key=lambda grid: _room_needed(grid, sizes))
    return [
        Tile(
            title, view, figure, pose, mask.shape, *_reduced(mask, darkness), corner, np.diag([scale, -scale])
        )
        for (title, view, figure, pose, mask, darkness, scale), corner in zip(rows, corners)
    ]


def on_sheet(tiles: Sequence[Tile], solution: Solution, sheet: Sheet) -> list[Tile]:
    """Each figure's tile where the figure stands, on a board that measures in shares of the sheet's longer side."""
    corners = complex(*sheet.strokes.bounds[:2]) + sheet.strokes.size * np.array([0, 1 + 1j])
    (origin, far), placed = to_pixels(sheet, corners), []
    for tile in tiles:
        if tile.figure is not None:
            pixels = tile.pose.to_page(np.eye(3, 2, -1), tile.shape) + solution.figures[tile.figure].box[:2]
            corner, *ends = (pixels - origin) / (far - origin)
            placed.append(replace(tile, corner=corner, steps=np.array(ends) - corner))
    return placed


def _shelved(sizes: ndarray, gap: float, columns: int) -> ndarray:
    """Top left corners in a grid, each tile centred in its cell."""
    row, column = np.divmod(np.arange(len(sizes)), columns)
    widths = np.array([max(2.5 * gap, sizes[column == n, 0].max()) + gap for n in range(column.max() + 1)])
    heights = np.array([sizes[row == n, 1].max() + gap for n in range(row.max() + 1)])
    x, y = (np.cumsum(widths) - widths / 2)[column], (np.cumsum(heights) - heights / 2)[row]
    return np.column_stack([x - sizes[:, 0] / 2, sizes[:, 1] / 2 - y])


def _room_needed(corners: ndarray, sizes: ndarray) -> float:
    return max((corners[:, 0] + sizes[:, 0]).max() / _BOARD_ASPECT, (sizes[:, 1] - corners[:, 1]).max())


def _reduced(mask: ndarray, darkness: ndarray | None) -> tuple[ndarray, list[ndarray]]:
    factor = min(1, _PICTURE_SIDE / max(mask.shape))
    size = np.maximum(1, np.multiply(mask.shape[::-1], factor).astype(int))
    reduce = partial(cv2.resize, dsize=size.tolist(), interpolation=cv2.INTER_AREA)
    cover = reduce(as_bytes(mask) * 255)
    ink = np.zeros_like(cover) if darkness is None else reduce(np.ascontiguousarray(darkness))
    contours = cv2.findContours(as_bytes(cover > 100), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]
    outlines = [
        (cv2.approxPolyDP(contour, 1, True)[:, 0] + 0.5) * mask.shape[::-1] / size for contour in contours
    ]
    return cover // (256 // SHADES[0]) * SHADES[1] + ink // (256 // SHADES[1]), outlines
