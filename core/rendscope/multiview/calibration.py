"""Views whose cameras are known, from a `cameras.json`. docs/views.md gives the format.

In the file, as is usual in calibration, whole coordinates are the middles of pixels.
"""

import json
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy import ndarray

from rendscope import limits
from rendscope.errors import FormatError, RendscopeError, ViewsError, cause_of
from rendscope.multiview.figures import find_figures
from rendscope.multiview.fitting import Solution
from rendscope.multiview.morphology import box_of, filled, shrunk, window
from rendscope.multiview.rig import Rig, View
from rendscope.multiview.sampler import Sampler
from rendscope.progress import Progress
from rendscope.readers.files import first_bytes, inside
from rendscope.readers.images import read_frame
from rendscope.readers.pages import Page, as_ink, grey_levels, working_grey

FILE_NAME = "cameras.json"
_HALF_PIXEL = np.array([[1, 0, 0.5], [0, 1, 0.5], [0, 0, 1]])
_LEAST_HITS = 0.3


def describe(cameras: Mapping[str, ndarray], floor: float) -> bytes:
    """The file for these images' cameras."""
    rows = [
        {"image": name, "P": np.linalg.solve(_HALF_PIXEL, camera).tolist()}
        for name, camera in cameras.items()
    ]
    return json.dumps({"floor": floor, "cameras": rows}, indent=1).encode()


def read_calibrated(path: Path, progress: Progress) -> Solution:
    first_bytes(path)
    try:
        data = json.loads(path.read_bytes())
        limits.check(len(data["cameras"]), limits.PAGES, "cameras")
        views = []
        for number, row in enumerate(data["cameras"]):
            progress("Reading", number / len(data["cameras"]))
            views.append(_view(row, path.parent))
        given = np.array(data.get("bounding_box", [[-np.inf] * 3, [np.inf] * 3]), float).reshape(2, 3)
        given[0, 1] = max(given[0, 1], float(data.get("floor", -np.inf)))
    except KeyError as error:
        raise FormatError(f"{path.name} lacks {error}") from error
    except (ValueError, TypeError, AttributeError, ArithmeticError, IndexError, RecursionError) as error:
        raise FormatError(f"{path.name} is damaged: {error}") from error
    if len(views) < 2:
        raise ViewsError(f"there is only one view, and depth needs two; add another camera to {path.name}")

    eyes = np.array([view.forward if view.orthographic else view.rays[0, :, 2] for view in views])
    if np.allclose(abs(eyes), abs(eyes[0])) and (views[0].orthographic or np.allclose(eyes, eyes[0])):
        raise ViewsError(
            "the cameras all look from one place, and depth needs two; add a view from another side"
        )
    views = _facing_the_object(views)
    rig = Rig(tuple(views), _bounds(views, given), calibrated=True)
    cloud = Sampler(rig).cloud(30_000, "cpu")
    hits = len(cloud.points) / (cloud.samples[-1] + 1)
    problem = f"the views cannot agree: only {hits:.0%} of their rays meet the other silhouettes"
    errors = [_outline_error(view, cloud.points) for view in views]
    return Solution(
        rig=rig,
        problem=f"{problem}; check the cameras" if hits < _LEAST_HITS else None,
        source=path.name,
        confidence=hits,
        errors=errors,
    )


def _view(row: dict[str, Any], folder: Path) -> View:
    def picture(name: str) -> Any:
        path = inside(folder, name.replace("\\", "/"))
        if not path:
            raise FormatError(f"{name} is outside the folder of {FILE_NAME}")
        try:
            first_bytes(path)
            return read_frame(path, 0)
        except (RendscopeError, OSError) as error:
            raise FormatError(f"{name}: {cause_of(error)}") from error

    camera = np.array(
        row["P"] if "P" in row else np.array(row["K"]) @ np.column_stack([row["R"], np.ravel(row["t"])]),
        float,
    )
    camera = _HALF_PIXEL @ camera.reshape(3, 4)
    perspective = camera[2, :3].any()
    if (
        not np.isfinite(camera).all()
        or np.linalg.matrix_rank(camera[:, :3]) < 2 + perspective
        or not camera[2].any()
    ):
        raise ValueError("a camera's matrix is not of full rank")
    camera /= np.sign(np.linalg.det(camera[:, :3])) if perspective else camera[2, 3]
    name = row.get("image") or row["mask"]
    image = picture(name)
    if "mask" in row:
        darkness = 255 - grey_levels(image)
        levels = grey_levels(picture(row["mask"]))
        silhouette = levels > levels.max() / 2
    else:
        page = Page(folder / name, 0, as_ink(working_grey(image)))
        silhouette = np.zeros(page.ink.shape, bool)
        for figure in find_figures(page, one_figure=True):
            silhouette[window(figure.box)] = figure.silhouette
        darkness, camera = page.ink, np.diag([*np.divide(page.ink.shape[::-1], image.size), 1]) @ camera
    if not silhouette.any():
        raise ViewsError(f"{name} is blank; replace it, or take its camera out of {FILE_NAME}")
    cut_off = bool(silhouette[[0, -1]].any() or silhouette[:, [0, -1]].any())
    shown, file = darkness if darkness.shape == silhouette.shape else None, folder / name.replace("\\", "/")
    return View(file.stem, camera, silhouette, shown, cut_off, file=file)


def _facing_the_object(views: list[View]) -> list[View]:
    """A matrix and its negative are one camera, and the sampler wants depth to be positive in front of it.

    The determinant's sign tells which only in a right-handed world. The place where the views' rays meet always does.
    """
    rays = [view.rays @ [*np.reshape(box_of(view.silhouette), (2, 2)).mean(0), 1] for view in views]
    across = [np.eye(3) - np.outer(way, way) / (way @ way) for _, way in rays]
    middle = np.linalg.lstsq(sum(across), sum(each @ ray[0] for each, ray in zip(across, rays)))[0]
    behind = [view.camera[2] @ [*middle, 1] < 0 for view in views if not view.orthographic]
    # The world has one hand, so the cameras decide together.
    if 2 * sum(behind) <= len(behind):
        return views
    return [view if view.orthographic else replace(view, camera=-view.camera) for view in views]


def _bounds(views: list[View], given: ndarray) -> ndarray:
    """The given limits, and where there are none, the box around the space that every view allows."""
    if np.isfinite(given).all():
        return given
    from scipy.optimize import linprog

    planes = []
    for view in views:
        (x0, y0, x1, y1), (u, v, w), (height, width) = (
            box_of(view.silhouette),
            view.camera,
            view.silhouette.shape,
        )
        sides = (
            (x0 * w - u, x0 > 0),
            (y0 * w - v, y0 > 0),
            (u - x1 * w, x1 < width),
            (v - y1 * w, y1 < height),
        )
        planes += [plane / np.linalg.norm(plane[:3]) for plane, closed in sides if closed]
    rows, bounds = np.array(planes).reshape(-1, 4), given.copy()
    for side, axis in np.ndindex(2, 3):
        result = linprog((1 - 2 * side) * np.eye(3)[axis], rows[:, :3], -rows[:, 3], bounds=given.T)
        if not result.success:
            cause = (
                "do not close the object in; add a bounding_box or a view from another side"
                if result.status == 3
                else "cannot agree; check the cameras"
            )
            raise ViewsError(f"the views {cause}")
        bounds[side, axis] = result.x[axis]
    return bounds


def _outline_error(view: View, points: ndarray) -> float:
    """From the silhouette's outline to the cloud's projection, with the gaps between its points closed."""
    hit = np.zeros(view.silhouette.shape, np.uint8)
    x, y = view.project(points).astype(int).clip(0, np.array(hit.shape[::-1]) - 1).T
    hit[y, x] = 1
    spacing = np.sqrt(view.silhouette.sum() / len(points))
    whole = filled(view.silhouette)
    return float(
        (cv2.distanceTransform(1 - hit, cv2.DIST_L2, 5)[whole & ~shrunk(whole, 1)] - spacing).clip(0).mean()
    )
