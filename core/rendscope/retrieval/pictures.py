"""What an embedder sees: each view alone in a square, in one pen, whether it came from a mesh or a page."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
from numpy import ndarray

from rendscope.multiview.figures import Figure
from rendscope.multiview.morphology import as_bytes, box_of, filled, shrunk, window
from rendscope.multiview.poses import FRAMES
from rendscope.multiview.rendering import CREASE, face_normals, find_edges, rasterize
from rendscope.readers.meshes import Mesh
from rendscope.retrieval import SIDE

FILL = 64  # how dark a silhouette is, where paper is 0 and a line is 255
# Lines are one pixel wide on a grid twice as fine, of which a figure's longer side spans this much.
_GRID, SPAN = 2 * SIDE, 2 * SIDE - 24
SIX = np.array(list(FRAMES.values()))


class Pictures(NamedTuple):
    darkness: ndarray  # (N, SIDE, SIDE) uint8
    sizes: ndarray  # (N, 2) each figure's width and height, in any one unit

    @property
    def weights(self) -> ndarray:
        """A small figure has few pixels on the page, so it is trusted less."""
        longer = self.sizes.max(1)
        return (2 * longer / longer.max()).clip(0.01, 1).astype(np.float32)


def of_mesh(mesh: Mesh, frames: ndarray = SIX, distance: float = np.inf) -> Pictures:
    """`frames` (N, 3, 3) are each view's right, up and toward the viewer, who stands at `distance`."""
    normals, pictures, sizes = face_normals(mesh.vertices[mesh.faces]), [], []
    for frame in frames:
        places = frame @ mesh.vertices.T
        places /= 1 - places[2] / distance
        low, high = places.min(1), places.max(1)
        sizes.append((high - low)[:2])
        scale = SPAN / max(*sizes[-1], 1e-9)
        places = (places.T - (low + high) / 2) * [scale, -scale, 1] + [_GRID / 2, _GRID / 2, 0]
        face, near, slopes = rasterize(places.take(mesh.faces, 0), _GRID)
        facing = normals * np.copysign(1, normals @ frame[2])[:, None]
        lines = find_edges(face, near, slopes, facing, 0.003 * (high - low)[2] + 1e-12, CREASE)
        pictures.append(_inked(lines, filled(face >= 0)))
    return Pictures(np.array(pictures), np.array(sizes))


def of_figures(figures: Sequence[Figure]) -> Pictures:
    return Pictures(
        np.array([_of_figure(figure) for figure in figures]), np.array([each.size for each in figures])
    )


def _of_figure(figure: Figure) -> ndarray:
    box = window(box_of(figure.silhouette))
    scale = SPAN / figure.size.max()
    width, height = np.maximum(1, np.round(figure.size * scale)).astype(int)
    left, top = (_GRID - width) // 2, (_GRID - height) // 2

    def on_grid(picture: ndarray) -> ndarray:
        grid = np.zeros((_GRID, _GRID), np.uint8)
        method = cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR
        grid[top : top + height, left : left + width] = cv2.resize(
            picture[box], (width, height), interpolation=method
        )
        return grid

    body, pen = on_grid(as_bytes(figure.silhouette) * 255) > 80, figure.line_width * scale
    if pen:
        lines = on_grid(as_bytes(figure.lines) * 255) > 110 * min(1, pen)
    else:
        # A shaded picture has steps of tone in place of lines.
        lines = cv2.Canny(on_grid(figure.darkness), 40, 100) > 0
    if pen > 1.3:
        from skimage.morphology import skeletonize

        # The outline comes from the silhouette, which ends at the middle of the pen's stroke.
        lines = skeletonize(lines) & shrunk(body, min(pen / 2 + 0.5, 12))
    return _inked(lines | (body & ~shrunk(body, 1)), filled(body))


def _inked(lines: ndarray, body: ndarray) -> ndarray:
    strokes = cv2.dilate(as_bytes(lines), np.ones((2, 2), np.uint8))
    return cv2.resize(
        cv2.max(strokes * 255, as_bytes(body) * FILL), (SIDE, SIDE), interpolation=cv2.INTER_AREA
    )


def settled(picture: ndarray) -> ndarray:
    """The one of a picture's eight turns and mirror images that lies flat, with its weight low and to the left.

    Calling another side the front only reorders the views and turns them, so it changes nothing after this.
    """
    moments = cv2.moments(picture)
    right, down = (moments[name] / moments["m00"] - (SIDE - 1) / 2 for name in ("m10", "m01"))
    if moments["mu02"] > moments["mu20"]:
        picture, right, down = picture.T, down, right
    return picture[:: 1 if down >= 0 else -1, :: -1 if right > 0 else 1]
