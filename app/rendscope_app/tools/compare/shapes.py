"""Which fragment each pixel shows.

Colouring is then a look-up, panes of one file share the work, picking is exact, and a figure can have any size.
No OpenGL is needed.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from numpy import ndarray
from scipy.spatial import KDTree

from rendscope.features.subject import DrawingSubject, PartSubject, Subject
from rendscope.multiview.compiling import compiled
from rendscope.multiview.rendering import rasterize
from rendscope.ragged import spread
from rendscope_app.tools.compare.camera import Camera
from rendscope_app.ui.segments import as_dots

_FILL = 0.9  # of a pane, at a zoom of 1
_LAMP = np.array([-0.36, -0.66, 0.66])  # in the screen's axes


class Frame(NamedTuple):
    fragment: ndarray  # (H, W) or -1
    light: ndarray  # (H, W) bytes

    def coloured(self, colours: ndarray, paper: ndarray) -> ndarray:
        """(H, W) as 0xFFRRGGBB."""
        return _look_up(self.fragment, self.light, np.vstack([colours, paper]))


class Shape:
    """What a canvas shows. It is centred, and has one point for each fragment."""

    turns = False

    def __init__(self, points: ndarray, extent: ndarray) -> None:
        self.points, self._extent = points, extent + 1e-9 * extent.max() + 1e-30

    def placed(self, points: ndarray, camera: Camera, size: tuple[float, float]) -> ndarray:
        """The points in pixels: right, down and, for a part, toward the eye."""
        shift = complex(*size) / 2 + camera.pan * min(size)
        pixels = (points @ camera.axes.T if self.turns else points) * self.zoom(camera, size)
        pixels[..., :2] += shift.real, shift.imag
        return pixels

    def zoom(self, camera: Camera, size: tuple[float, float]) -> float:
        return camera.zoom * _FILL * float((size / self._extent).min())

    def frame(self, camera: Camera, size: tuple[int, int], fineness: float) -> Frame:
        """`fineness` is the number of pixels to one of an ordinary screen."""
        raise NotImplementedError

    def hides(self, fragment: int, shown: int) -> bool:
        """Is a fragment behind the one that its pixel shows?"""
        return False


class Flat(Shape):
    """Segments (S, 2, 2) with y down, each of one fragment. Those of no length are dots."""

    def __init__(self, points: ndarray, segments: ndarray, fragment: ndarray, bounds: ndarray) -> None:
        super().__init__(points - bounds.mean(0), np.ptp(bounds, axis=0))
        self.segments, self.fragment = segments - bounds.mean(0), fragment
        self._length = float(np.linalg.norm(segments[:, 1] - segments[:, 0], axis=1).sum())

    @staticmethod
    def of_drawing(subject: DrawingSubject) -> Flat:
        edges, cloud = subject.sheet.graph.edges, subject.cloud
        steps, counts = np.diff(edges.path_starts) - 1, np.diff(cloud.starts)
        each = -(-steps // counts)  # pieces for each fragment, so that a curve stays smooth
        edge, piece = spread(each * counts)
        along = (piece[:, None] + [0, 1]) * (steps / (each * counts))[edge, None]
        along += edges.path_starts[edge, None]
        rows, flip = np.arange(len(edges.path)), [1, 1 if subject.drawing.y_down else -1]
        segments = np.stack([np.interp(along, rows, axis) for axis in edges.path.T], -1) * flip
        bounds = np.array([segments.min((0, 1)), segments.max((0, 1))])
        return Flat(cloud.points * flip, segments, cloud.starts[edge] + piece // each[edge], bounds)

    @staticmethod
    def of_points(points: ndarray) -> Flat:
        """A scatter plot, with y up."""
        points = points.astype(float) * [1, -1]
        some = points[:: 1 + len(points) // 5000]
        bounds = np.quantile(some, [0.001, 0.999], axis=0) + np.array([[-0.05], [0.05]])
        return Flat(points, as_dots(points), np.arange(len(points)), bounds)

    def pen(self, camera: Camera, size: tuple[float, float]) -> float:
        """The pen's width in ordinary pixels. It is thinner where strokes or dots would crowd each other out."""
        if not self._length:
            return float(np.clip(0.9 * camera.zoom * min(size) / len(self.points) ** 0.5, 1.5, 5))
        zoom = self.zoom(camera, size)
        return float(
            np.clip(0.22 * zoom * self._extent.prod() / self._length, 1, 2.4 + np.log2(1 + camera.zoom) / 2)
        )

    def frame(self, camera: Camera, size: tuple[int, int], fineness: float) -> Frame:
        fragment = np.full(size[::-1], -1, np.int32)
        radius = self.pen(camera, (size[0] / fineness, size[1] / fineness)) * fineness / 2
        _stroke(fragment, self.placed(self.segments, camera, size), self.fragment, max(radius, 0.62))
        return Frame(fragment, np.full(fragment.shape, 255, np.uint8))


class Solid(Shape):
    """The part's own mesh, on which each pixel takes the nearest fragment of its surface."""

    turns = True

    def __init__(self, subject: PartSubject) -> None:
        part, cloud, surfaces = subject.part, subject.cloud, subject.prepared.graph.surfaces
        centre = (part.vertices.min(0) + part.vertices.max(0)) / 2
        self._vertices, self._normals, self._triangles = part.vertices - centre, part.normals, part.triangles
        # As it is first seen, but with room to turn a long part on its side.
        extent = 2 * abs(self._vertices @ Camera().axes[:2].T).max(0)
        super().__init__(cloud.points - centre, extent.clip(0.7 * extent.max()))
        self._of_triangle, self._surface = surfaces.of_triangle, cloud.surface
        self._spacing = np.sqrt(surfaces.area / np.bincount(cloud.surface).clip(1))[cloud.surface]
        self._surface_gap = 4 * extent.max()
        self._tree = KDTree(
            np.column_stack([self.points[: len(cloud.surface)], self._surface_gap * cloud.surface])
        )

    def frame(self, camera: Camera, size: tuple[int, int], fineness: float) -> Frame:
        (width, height), zoom = size, self.zoom(camera, size)
        corners = self.placed(self._vertices, camera, size)[self._triangles]
        x, y = corners[..., 0], corners[..., 1]
        kept = np.flatnonzero((x.max(1) >= 0) & (x.min(1) <= width) & (y.max(1) >= 0) & (y.min(1) <= height))
        triangle, near = (each[:height, :width] for each in rasterize(corners[kept], max(size))[:2])
        surface = np.append(self._of_triangle[kept], -1).astype(np.int32)[triangle]
        fragment = _nearest(
            surface, near, self.placed(self.points, camera, size), self._surface, self._spacing * zoom
        )
        # On a long sliver, fragments lie farther apart than its area suggests.
        rows, columns = np.nonzero((fragment < 0) & (surface >= 0) & (near > -np.inf))
        shift = self.placed(np.zeros(3), camera, size)
        places = (np.column_stack([columns, rows, near[rows, columns]]) - shift) / zoom @ camera.axes
        found = self._tree.query(np.column_stack([places, self._surface_gap * surface[rows, columns]]))[1]
        fragment[rows, columns] = found
        normals = self._normals @ camera.axes.T
        lights = 0.74 + 0.2 * abs(normals @ _LAMP) + 0.1 * abs(normals[:, 2])
        lit = _light(
            triangle, surface, corners[kept], lights[self._triangles[kept]], max(1, round(fineness / 2))
        )
        return Frame(fragment, lit)

    def hides(self, fragment: int, shown: int) -> bool:
        return shown >= 0 and math.dist(self.points[fragment], self.points[shown]) > 4 * self._spacing[shown]


def shape_of(subject: Subject) -> Shape:
    return Solid(subject) if isinstance(subject, PartSubject) else Flat.of_drawing(subject)


@compiled
def _stroke(image: ndarray, segments: ndarray, fragment: ndarray, radius: float) -> None:
    height, width = image.shape
    for n in range(len(segments)):
        x0, y0 = segments[n, 0, 0], segments[n, 0, 1]
        dx, dy = segments[n, 1, 0] - x0, segments[n, 1, 1] - y0
        square = dx * dx + dy * dy + 1e-12
        top, bottom = max(0.0, y0 + min(0, dy) - radius), min(height, y0 + max(0, dy) + radius + 1)
        for y in range(int(min(top, height)), int(max(bottom, 0))):
            # The stretch of the segment that can reach this row.
            first, last = 0.0, 1.0
            if abs(dy) > 1e-6:
                first = min(1.0, max(0.0, (y + 0.5 - radius - y0) / dy))
                last = min(1.0, max(0.0, (y + 0.5 + radius - y0) / dy))
            left, right = x0 + min(first * dx, last * dx) - radius, x0 + max(first * dx, last * dx) + radius
            for x in range(int(min(max(left, 0), width)), int(max(min(right + 1, width), 0))):
                u, v = x + 0.5 - x0, y + 0.5 - y0
                t = min(1.0, max(0.0, (u * dx + v * dy) / square))
                if (u - t * dx) ** 2 + (v - t * dy) ** 2 <= radius * radius:
                    image[y, x] = fragment[n]


@compiled
def _nearest(surface: ndarray, near: ndarray, points: ndarray, owner: ndarray, spacing: ndarray) -> ndarray:
    height, width = surface.shape
    fragment, best = np.full((height, width), -1, np.int32), np.full((height, width), np.inf, np.float32)
    for n in range(len(owner)):
        px, py, pz, reach = points[n, 0], points[n, 1], points[n, 2], 1.5 * spacing[n] + 1
        for y in range(int(max(0, py - reach)), int(min(height, py + reach + 1))):
            for x in range(int(max(0, px - reach)), int(min(width, px + reach + 1))):
                if surface[y, x] == owner[n]:
                    square = (x + 0.5 - px) ** 2 + (y + 0.5 - py) ** 2 + (near[y, x] - pz) ** 2
                    # A mesh's chords run below a round surface, so there is leeway in depth.
                    if square < min(best[y, x], 4 * reach * reach):
                        fragment[y, x], best[y, x] = n, square
    return fragment


@compiled
def _light(triangle: ndarray, surface: ndarray, corners: ndarray, lights: ndarray, pen: int) -> ndarray:
    """Each pixel's light: blended from its triangle's corners, and darker where two surfaces meet."""
    height, width = triangle.shape
    image = np.full((height, width), 255, np.uint8)
    for y in range(height):
        for x in range(width):
            n = triangle[y, x]
            if n < 0:
                continue
            u, v = x + 0.5 - corners[n, 0, 0], y + 0.5 - corners[n, 0, 1]
            ax, ay = corners[n, 1, 0] - corners[n, 0, 0], corners[n, 1, 1] - corners[n, 0, 1]
            bx, by = corners[n, 2, 0] - corners[n, 0, 0], corners[n, 2, 1] - corners[n, 0, 1]
            area = ax * by - ay * bx + 1e-30
            a, b = min(1.0, max(0.0, (u * by - v * bx) / area)), min(1.0, max(0.0, (ax * v - ay * u) / area))
            light = lights[n, 0] + a * (lights[n, 1] - lights[n, 0]) + b * (lights[n, 2] - lights[n, 0])
            if surface[y, x] != surface[max(0, y - pen), x] or surface[y, x] != surface[y, max(0, x - pen)]:
                light *= 0.6
            image[y, x] = int(255 * min(1.0, max(0.0, light)))
    return image


@compiled
def _look_up(fragment: ndarray, light: ndarray, colours: ndarray) -> ndarray:
    pixels = np.empty(fragment.shape, np.uint32)
    for y in range(fragment.shape[0]):
        for x in range(fragment.shape[1]):
            n, pixel = fragment[y, x], 255
            for channel in range(3):
                pixel = pixel << 8 | colours[n, channel] * (1 + (light[y, x] if n >= 0 else 255)) >> 8
            pixels[y, x] = pixel
    return pixels
