"""Cameras and what they see (4.4.1).

Pixel (row, column) covers x from column to column + 1, and y from row to row + 1.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy import ndarray

from rendscope.multiview.morphology import box_of
from rendscope.multiview.poses import FRAMES


@dataclass(frozen=True, eq=False)
class View:
    name: str
    camera: ndarray  # (3, 4) from the world to pixels; its last row is (0, 0, 0, 1) if it is orthographic
    silhouette: ndarray  # (H, W) bool
    darkness: ndarray | None = None  # (H, W) uint8, the picture to show
    cut_off: bool = False  # the object leaves the picture, so nothing is known outside it
    implied: bool = False  # not drawn: the hull's own outline, along an axis that no view looks along
    lines: ndarray | None = None  # (H, W) bool, the object's own ink, if this is a line drawing
    marks: ndarray | None = (
        None  # (H, W) bool, its faint ink too, if it is on a sheet that may have hidden lines
    )
    painted: ndarray | None = None  # (H, W) bool, where a person has said that there is material
    file: Path | None = None  # the image of a calibrated view

    @property
    def orthographic(self) -> bool:
        return not self.camera[2, :3].any()

    @property
    def scale(self) -> float:
        """Pixels to a unit of length, if it is one of the six views."""
        return float(abs(self.camera[:2, :3]).max())

    @cached_property
    def forward(self) -> ndarray:
        way = np.cross(*self.camera[:2, :3]) if self.orthographic else self.camera[2, :3]
        return way / np.linalg.norm(way)

    @cached_property
    def rays(self) -> ndarray:
        """(2, 3, 3): the matrices that take a pixel (x, y, 1) to its ray's origin and to its direction."""
        block, shift, last = self.camera[:, :3], self.camera[:, 3], [0, 0, 1]
        if self.orthographic:
            inverse = np.linalg.pinv(block[:2])
            return np.array([np.column_stack([inverse, -inverse @ shift[:2]]), np.outer(self.forward, last)])
        inverse = np.linalg.inv(block)
        return np.array([np.outer(-inverse @ shift, last), inverse])

    def project(self, points: ndarray) -> ndarray:
        """(..., 3) -> pixels (..., 2)."""
        mapped = points @ self.camera[:, :3].T + self.camera[:, 3]
        return mapped[..., :2] / mapped[..., 2:]

    def contains(self, points: ndarray) -> ndarray:
        """Whether each point projects into the silhouette."""
        return self.covers(self.project(points))

    def covers(self, pixels: ndarray) -> ndarray:
        x, y = np.floor(pixels).astype(int).T
        within = (x >= 0) & (x < self.silhouette.shape[1]) & (y >= 0) & (y < len(self.silhouette))
        return np.where(within, self.silhouette[y * within, x * within], self.cut_off)


@dataclass(frozen=True, eq=False)
class Rig:
    views: tuple[View, ...]
    bounds: ndarray  # (2, 3) planes that limit the object, the floor among them
    calibrated: bool = False  # the world is the cameras' own, and is not to be moved or rescaled
    longest_mm: float | None = None  # the true length of the longest side


def axis_view(name: str, silhouette: ndarray, sides: ndarray, darkness: ndarray | None = None) -> View:
    """One of the six views, whose silhouette just spans a centred box with these sides."""
    (x0, y0, x1, y1), (right, up, _) = box_of(silhouette), FRAMES[name]
    camera = [
        [*right / sides * (x1 - x0), (x0 + x1) / 2],
        [*-up / sides * (y1 - y0), (y0 + y1) / 2],
        [0, 0, 0, 1],
    ]
    return View(name, np.array(camera), np.ascontiguousarray(silhouette), darkness)


def six_cameras(size: int, span: float) -> dict[str, ndarray]:
    """Orthographic cameras on a cube around the origin, whose pictures are `span` across."""
    scale = size / span
    return {
        name: np.array([[*right * scale, size / 2], [*-up * scale, size / 2], [0, 0, 0, 1]])
        for name, (right, up, _) in FRAMES.items()
    }


def ring_cameras(size: int, radius: float, count: int = 12, elevation: float = 30) -> dict[str, ndarray]:
    """Perspective cameras on a raised ring, as in MVCNN, that each take in a ball of `radius` at the origin."""
    distance, tilt, cameras = 4 * radius, np.radians(elevation), {}
    focal = size / 2 * np.sqrt(distance**2 - radius**2) / radius
    for number, angle in enumerate(np.arange(count) * 2 * np.pi / count):
        toward = np.array([np.sin(angle) * np.cos(tilt), np.sin(tilt), np.cos(angle) * np.cos(tilt)])
        right = np.array([np.cos(angle), 0, -np.sin(angle)])
        pose = np.column_stack([np.array([right, np.cross(right, toward), -toward]), [0, 0, distance]])
        cameras[f"view{number:02}"] = np.array([[focal, 0, size / 2], [0, focal, size / 2], [0, 0, 1]]) @ pose
    return cameras
