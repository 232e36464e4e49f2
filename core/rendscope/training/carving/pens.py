"""A shape's line drawings in three hands: as `draw` makes them, as on a patent, and as on a machining sheet.

Shapes come in the canvas's pixels, so each axis has a scale of its own.
"""

from __future__ import annotations

from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np
from numpy import ndarray
from numpy.random import Generator

from rendscope.multiview.carving.evidence import PIXELS, PLANE_AXES
from rendscope.multiview.morphology import as_bytes, filled
from rendscope.multiview.rendering import CREASE, face_normals, find_edges, rasterize

CANVAS = 2 * PIXELS


class Sight(NamedTuple):
    """What one side's viewer sees. `rasterize` describes the first three."""

    face: ndarray
    near: ndarray
    slopes: ndarray
    normals: ndarray  # (F, 3) turned toward the viewer
    axis: int
    jump: float  # the least step in depth that is drawn

    def edges(self, crease: float = CREASE, tangents: bool = False) -> ndarray:
        """With `tangents`, also where a face that is square to the viewer runs into a round."""
        square = tangents & (abs(self.normals[:, self.axis, None]) > 0.99999)
        normals = np.where(square, -self.normals, self.normals)
        return find_edges(self.face, self.near, self.slopes, normals, self.jump, crease)


class Subject:
    def __init__(self, vertices: ndarray, faces: ndarray, extents: ndarray) -> None:
        self.faces, self.normals = faces, face_normals(vertices[faces])
        self.scales = CANVAS / extents
        self.places = vertices * self.scales + CANVAS / 2
        self.corners = self.places[faces]

    def sight(self, side: int) -> Sight:
        axis, toward = side // 2, side % 2 * 2 - 1
        corners = self.corners[..., [*PLANE_AXES[axis][::-1], axis]] * [1, 1, toward]
        normals = self.normals * np.where(self.normals[:, axis, None] * toward < 0, -1, 1)
        return Sight(*rasterize(corners, CANVAS), normals, axis, 1.0)

    @cached_property
    def _joints(self) -> tuple[ndarray, ndarray]:
        """Each edge's ends (E, 2, 3), and the normals (E, 2, 3) of the faces that meet there."""
        ends = np.sort(np.stack([self.faces, np.roll(self.faces, 1, 1)], -1).reshape(-1, 2), 1)
        order = np.argsort(ends @ [len(self.places), 1])
        twin = np.flatnonzero((ends[order[1:]] == ends[order[:-1]]).all(1))
        return self.places[ends[order[twin]]], self.normals[order[np.column_stack([twin, twin + 1])] // 3]

    def all_edges(self, axis: int) -> ndarray:
        """Creases and contours, whether or not they are hidden."""
        ends, normals = self._joints
        crease = (normals[:, 0] * normals[:, 1]).sum(1) < CREASE
        drawn = ends[crease | (normals[..., axis].prod(1) < -1e-9)][..., PLANE_AXES[axis][::-1]]
        return _stroked(drawn)


def _stroked(paths: ndarray | list[ndarray]) -> ndarray:
    canvas = np.zeros((CANVAS, CANVAS), np.uint8)
    cv2.polylines(canvas, [np.asarray(path, np.int32) for path in paths], False, 1)
    return canvas.view(bool)


def _patches(rng: Generator, count: int, share: float) -> ndarray:
    """Blobs, about `count` across, that cover about this share of the canvas."""
    noise = rng.random((count + 1, count + 1), np.float32)
    return cv2.resize(noise, (CANVAS, CANVAS)) < np.quantile(noise, share) / 2 + share / 2


def _ruled(rng: Generator, period: float, width: float, angle: float) -> ndarray:
    steps = np.arange(CANVAS, dtype=np.float32) / np.float32(period)
    phase = steps[:, None] * float(np.cos(angle)) + (steps * float(np.sin(angle)) + rng.random())
    return phase - np.floor(phase) < width / period


def _dashed(rng: Generator, lines: ndarray) -> ndarray:
    period = rng.uniform(5, 16)
    gap = period * rng.uniform(0.2, 0.4)
    # Two sets of gaps, so that a line along one of them is not lost whole.
    return lines & ~np.where(
        _ruled(rng, 70, 35, 2.0), _ruled(rng, period, gap, np.pi / 4), _ruled(rng, period, gap, -np.pi / 4)
    )


def _doodles(rng: Generator, count: int, largest: float) -> ndarray:
    """Rings, boxes and scribbles that have no depth, such as ornament and lettering."""
    paths = []
    for _ in range(count):
        corners = int(rng.choice([4, 24, 24, 6]))
        angles = (np.arange(corners + 1) + 0.5) * 2 * np.pi / corners
        path = (
            rng.uniform(-1, 1, (6, 2)) if corners == 6 else np.column_stack([np.cos(angles), np.sin(angles)])
        )
        paths.append(rng.uniform(0, CANVAS, 2) + path * rng.uniform(4, largest, 2))
    return _stroked(paths)


def patent_lines(rng: Generator, sight: Sight, manner: ndarray) -> ndarray:
    """`manner` (8,) is from 0 to 1, and is the same for all the views of one object."""
    crease = np.cos(np.radians(15 + 45 * manner[0]))
    lines = sight.edges(crease, manner[1] < 0.6)
    if manner[2] < 0.3:
        lines = np.where(_patches(rng, 2, min(1, 5 * manner[2])), _dashed(rng, lines), lines)
    if manner[3] < 0.65:
        angle = rng.choice([0, np.pi / 2, np.pi / 4, rng.uniform(0, np.pi)])
        lines |= _ruled(rng, rng.uniform(3, 14), 1, angle) & _patches(
            rng, int(rng.integers(3, 16)), manner[3] / 2
        )
    if manner[4] < 0.5:
        # Strokes along the contours of equal depth, where the surface turns away.
        level = np.floor(sight.near.clip(-CANVAS) * np.float32(1 / rng.uniform(5, 30)))
        contours = (level != np.roll(level, 1, 0)) | (level != np.roll(level, 1, 1))
        steep = (abs(sight.normals[:, sight.axis]) < rng.uniform(0.5, 0.99))[sight.face]
        lines |= contours & steep & _patches(rng, int(rng.integers(4, 30)), rng.uniform(0.3, 0.9))
    if manner[5] < 0.5 and rng.random() < 0.7:
        ornament = _doodles(rng, int(rng.integers(1, 6)), 110)
        lines |= _dashed(rng, ornament) if rng.random() < 0.3 else ornament
    if manner[6] < 0.15:
        lines |= (rng.random(lines.shape, np.float32) < manner[6] / 2) & _patches(rng, 5, 0.5)
    return lines


def drafted_lines(rng: Generator, subject: Subject, sight: Sight, manner: ndarray) -> ndarray:
    """The lines with hidden lines, and what is left of centre lines, leaders and dimensions once a sheet is read."""
    lines = sight.edges(tangents=manner[1] < 0.7)
    if manner[2] < 0.25:
        lines |= _dashed(rng, subject.all_edges(sight.axis))
    if manner[3] < 0.4:
        across = np.array([[0, CANVAS / 2], [CANVAS, CANVAS / 2]])
        centre = _stroked([across, across[:, ::-1]][: rng.integers(1, 3)])
        lines |= centre & ~_ruled(rng, rng.uniform(15, 50), 4, np.pi / 4)
    if manner[3] < 0.7:
        starts = rng.uniform(0, CANVAS, (rng.integers(0, 8), 1, 2))
        ways = rng.normal(0, 200 if manner[3] < 0.25 else 15, starts.shape)
        ways *= np.array([[1, 0], [0, 1], [1, 1]])[rng.integers(3, size=(len(starts), 1))]
        lines |= _stroked(np.concatenate([starts, starts + ways], 1)) | _doodles(
            rng, int(rng.integers(0, 6)), 12
        )
    return lines


def section_lines(rng: Generator, half: Sight, plane: float) -> ndarray:
    """`half` sees a part whose near half is cut away, at a nearness of `plane`."""
    hatching = _ruled(rng, rng.uniform(6, 24), 1, rng.choice([-1, 1]) * rng.uniform(0.4, 1.1))
    return half.edges() | hatching & (abs(half.near - plane) < 0.5) & (rng.random() < 0.35)


def weighted(lines: ndarray, widths: ndarray) -> ndarray:
    """The lines redrawn with a pen that is this many pixels high and wide."""
    pen = np.ones(np.maximum(1, np.round(widths)).astype(int), np.uint8)
    return cv2.dilate(as_bytes(lines), pen).view(bool)


def silhouette(sight: Sight, with_holes: bool) -> ndarray:
    return sight.face >= 0 if with_holes else filled(sight.face >= 0)
