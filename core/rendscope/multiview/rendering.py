"""Line drawings (4.1), silhouettes and shaded views of a mesh, with no display."""

from os import PathLike
from pathlib import Path

import cv2
import numpy as np
from numpy import ndarray

from rendscope import limits
from rendscope.errors import RendscopeError
from rendscope.multiview import calibration
from rendscope.multiview.compiling import compiled
from rendscope.multiview.morphology import grown
from rendscope.multiview.rig import View, ring_cameras, six_cameras
from rendscope.progress import Progress, silent
from rendscope.readers.meshes import Mesh, read_mesh
from rendscope.runtime.own_files import check_own, write_own

RIGS, STYLES = ("six", "ring"), ("lines", "silhouette", "shaded")
DEFAULT_SIZE = 1024
# The paper's Freestyle setting: faces that meet at less than 2.44 radians make a crease.
CREASE = np.cos(np.pi - 2.44)
_MARGIN = 1.1


def draw(
    model: str | PathLike[str] | Mesh,
    folder: str | PathLike[str],
    rig: str = "six",
    style: str = "lines",
    size: int = DEFAULT_SIZE,
    progress: Progress = silent,
) -> list[Path]:
    """Write the views of a mesh or a part as a folder that `reconstruct` reads.

    Args:
        model: A mesh's or a part's file, or a mesh that was read.
        folder: Where to write.
        rig: "six" for orthographic views along the axes, or "ring" for twelve perspectives with a `cameras.json`.
        style: "lines", "silhouette" or "shaded".
        size: The side of each picture, in pixels.
        progress: Is told each step's name and finished share, and may raise to cancel.

    Returns:
        The files that were written.

    Raises:
        ForeignFileError: A view would replace a file that Rendscope did not write.
    """
    mesh, folder = model if isinstance(model, Mesh) else read_mesh(Path(model)), Path(folder)
    other = folder / ("front.png" if rig == "ring" else calibration.FILE_NAME)
    if other.exists():
        raise RendscopeError(f"{folder} holds the views of another rig; choose another folder")
    views = draw_views(mesh, rig, style, size, progress)
    files = {
        f"{name}.png": cv2.imencode(".png", picture)[1].tobytes() for name, (picture, _) in views.items()
    }
    if rig == "ring":
        cameras = {f"{name}.png": camera for name, (_, camera) in views.items()}
        files[calibration.FILE_NAME] = calibration.describe(cameras, floor=float(mesh.vertices[:, 1].min()))
    for name, data in files.items():  # all or none, as the views of two objects make no sense together
        check_own(folder / name, data)
    for name, data in files.items():
        write_own(folder / name, data)
    return [folder / name for name in files]


def draw_views(
    mesh: Mesh, rig: str = "six", style: str = "lines", size: int = DEFAULT_SIZE, progress: Progress = silent
) -> dict[str, tuple[ndarray, ndarray]]:
    """Each view's grey picture, on white, and its camera."""
    if rig not in RIGS or style not in STYLES or size < 32:
        raise RendscopeError(f"the rig is one of {RIGS}, the style one of {STYLES}, and the size at least 32")
    limits.check(size * size, limits.PIXELS, "pixels on a page")
    radius = float(np.linalg.norm(mesh.vertices, axis=1).max())
    cameras = six_cameras(size, _MARGIN) if rig == "six" else ring_cameras(size, _MARGIN * radius)
    normals = face_normals(mesh.vertices[mesh.faces])
    # Drawn larger and then reduced, which smooths the lines.
    fine = size * (2 if size <= 2048 else 1)
    views = {}
    for number, (name, camera) in enumerate(cameras.items()):
        progress("Drawing", number / len(cameras))
        view = View(name, np.diag([fine / size, fine / size, 1]) @ camera, np.zeros((0, 0), bool))
        views[name] = (
            cv2.resize(
                _picture(mesh, normals, view, style, fine), (size, size), interpolation=cv2.INTER_AREA
            ),
            camera,
        )
    return views


def face_normals(corners: ndarray) -> ndarray:
    """Of triangles (F, 3, 3), one unit long, or zero for a triangle with no area."""
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    return normals / (np.linalg.norm(normals, axis=1, keepdims=True) + 1e-300)


def _picture(mesh: Mesh, normals: ndarray, view: View, style: str, size: int) -> ndarray:
    depth = mesh.vertices @ view.camera[2, :3] + view.camera[2, 3]
    # What varies linearly across a triangle's pixels, and is larger nearer the camera.
    nearness = -mesh.vertices @ view.forward if view.orthographic else 1 / depth
    corners = np.column_stack([view.project(mesh.vertices), nearness])[mesh.faces]
    face, near, slopes = rasterize(corners, size)
    if style == "silhouette":
        return (face < 0) * np.uint8(255)
    # A mesh's faces may be wound either way, so each normal is turned toward the camera.
    sight = view.forward if view.orthographic else mesh.vertices[mesh.faces[:, 0]] - view.rays[0, :, 2]
    normals = normals * np.where((normals * sight).sum(1) > 0, -1, 1)[:, None]
    if style == "shaded":
        right, down = view.rays[int(not view.orthographic), :, :2].T
        light = -view.forward - 0.4 * right / np.linalg.norm(right) - 0.6 * down / np.linalg.norm(down)
        greys = 25 + 150 * (normals @ light / np.linalg.norm(light)).clip(0)
        return np.append(greys, 255).astype(np.uint8)[face]
    edges = find_edges(face, near, slopes, normals, 3 * np.ptp(nearness) / size + 1e-12, CREASE)
    return ~grown(edges, max(1, size / 1000)) * np.uint8(255)


@compiled
def rasterize(corners: ndarray, size: int) -> tuple[ndarray, ndarray, ndarray]:
    """Triangles (F, 3, 3) of x, y and nearness: each pixel's face or -1, its nearness, and each face's slope."""
    face, near = np.full((size, size), -1, np.int32), np.full((size, size), -np.inf, np.float32)
    slopes = np.zeros((len(corners), 2))
    for n in range(len(corners)):
        ax, ay, az = corners[n, 0]
        ux, uy, uz = corners[n, 1, 0] - ax, corners[n, 1, 1] - ay, corners[n, 1, 2] - az
        vx, vy, vz = corners[n, 2, 0] - ax, corners[n, 2, 1] - ay, corners[n, 2, 2] - az
        area = ux * vy - uy * vx
        if abs(area) < 1e-9:
            continue
        slopes[n, 0], slopes[n, 1] = (uz * vy - vz * uy) / area, (vz * ux - uz * vx) / area
        for y in range(max(0, int(ay + min(0, uy, vy))), min(size, int(ay + max(0, uy, vy)) + 1)):
            left, right = np.inf, -np.inf
            for k in range(3):
                x0, y0, x1, y1 = (
                    corners[n, k, 0],
                    corners[n, k, 1],
                    corners[n, k - 1, 0],
                    corners[n, k - 1, 1],
                )
                if (y0 <= y + 0.5) != (y1 <= y + 0.5):
                    crossing = x0 + (y + 0.5 - y0) * (x1 - x0) / (y1 - y0)
                    left, right = min(left, crossing), max(right, crossing)
            if left <= right:
                for x in range(max(0, int(np.ceil(left - 0.5 - 1e-7))), min(size, int(right + 0.5 + 1e-7))):
                    z = az + slopes[n, 0] * (x + 0.5 - ax) + slopes[n, 1] * (y + 0.5 - ay)
                    if z > near[y, x]:
                        face[y, x], near[y, x] = n, z
    # A sheet seen edge-on, or a wire, covers no pixel's middle, and is still part of the outline.
    for n in range(len(corners)):
        for k in range(3):
            dx, dy = corners[n, k - 1, 0] - corners[n, k, 0], corners[n, k - 1, 1] - corners[n, k, 1]
            steps = int(max(abs(dx), abs(dy))) + 1
            for step in range(steps + 1):
                x, y = int(corners[n, k, 0] + dx * step / steps), int(corners[n, k, 1] + dy * step / steps)
                if 0 <= x < size and 0 <= y < size and face[y, x] < 0:
                    face[y, x] = n
    return face, near, slopes


@compiled
def find_edges(
    face: ndarray, near: ndarray, slopes: ndarray, normals: ndarray, jump: float, crease: float
) -> ndarray:
    """Pixels at an outline, a crease, or a step in depth that neither face's slope explains."""
    edges = np.zeros(face.shape, np.bool_)
    for y in range(len(face) - 1):
        for x in range(len(face) - 1):
            for axis in range(2):
                a, b = face[y, x], face[y + axis, x + 1 - axis]
                if a == b:
                    continue
                if a < 0 or b < 0:
                    edges[y + axis * (a < 0), x + (1 - axis) * (a < 0)] = True
                    continue
                step = near[y + axis, x + 1 - axis] - near[y, x]
                explained = (
                    min(slopes[a, axis], slopes[b, axis]) - jump
                    <= step
                    <= max(slopes[a, axis], slopes[b, axis]) + jump
                )
                if (
                    not explained
                    or normals[a, 0] * normals[b, 0]
                    + normals[a, 1] * normals[b, 1]
                    + normals[a, 2] * normals[b, 2]
                    < crease
                ):
                    edges[y, x] = True
    return edges
