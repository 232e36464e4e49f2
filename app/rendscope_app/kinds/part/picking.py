"""The face at a pixel of the 3D view."""

from collections.abc import Callable

import numpy as np
from numpy import ndarray

from rendscope.ragged import take_rows
from rendscope_app.kinds.part.view_model import PartViewModel


def face_under(
    model: PartViewModel, to_screen: Callable[[ndarray], ndarray], pixel: ndarray, eye: ndarray
) -> tuple[int, ndarray] | None:
    """The nearest face at a pixel that the plane has left, and the point on it. The view is orthographic."""
    if (body := model.body) is None:
        return None
    plane, origin = model.plane(), to_screen(np.zeros((1, 3)))
    reach = np.ptp(body.boxes, axis=1) / 2 @ abs(to_screen(np.eye(3)) - origin)
    faces = np.flatnonzero((abs(to_screen(body.boxes.mean(1)) - pixel) <= reach).all(1))
    rows = take_rows(body.triangle_starts, faces)[1]
    corners = body.vertices[body.part.triangles[rows]]
    flat = (to_screen(corners) - pixel) @ [1, 1j]
    weights = (np.roll(flat, -1, 1).conj() * np.roll(flat, -2, 1)).imag
    hits = np.flatnonzero(((weights >= 0).all(1) | (weights <= 0).all(1)) & weights.any(1))
    points = np.einsum("tk,tkd->td", weights[hits] / weights[hits].sum(1, keepdims=True), corners[hits])
    kept = np.flatnonzero(points @ plane[:3] + plane[3] <= 0)
    if not len(kept):
        return None
    best = kept[(points[kept] @ eye).argmax()]
    if model.capped and plane[:3] @ eye > 0 > body.part.triangle_normals[rows[hits[best]]] @ eye:
        return None  # it faces away, so the cap hides it
    return int(body.part.triangle_face[rows[hits[best]]]), points[best]
