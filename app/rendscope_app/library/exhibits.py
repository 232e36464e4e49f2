"""A document made ready to be shown beside another. Nothing here knows of Qt."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy import ndarray
from scipy.spatial import KDTree

from rendscope.errors import ViewsError
from rendscope.multiview import DEFAULT_METHOD
from rendscope.multiview.documents import Drawings
from rendscope.multiview.poses import axis_rotations
from rendscope.multiview.rendering import face_normals
from rendscope.multiview.sampler import Sampler
from rendscope.progress import Progress
from rendscope.readers.meshes import Mesh
from rendscope.retrieval.documents import kind_of, of_drawings, read_document
from rendscope.retrieval.exporting import short_name
from rendscope.retrieval.pictures import of_mesh
from rendscope_app.solids.simplifying import shown_triangles

_POINTS, _SAMPLES, _TRIANGLES = 40_000, 400, 100_000
# The canvas has Z up, as parts do. Meshes and drawings have Y up.
_Y_UP = np.array([[1.0, 0, 0], [0, 0, -1], [0, 1, 0]])


@dataclass(frozen=True)
class Exhibit:
    name: str
    pictures: ndarray  # (N, SIDE, SIDE) what the embedder saw
    samples: ndarray  # (K, 3) of its surface; none if its figures make no solid
    triangles: ndarray  # (F, 3, 3), of a mesh or a part
    normals: ndarray  # (F, 3)
    points: ndarray  # (P, 3), of drawings


def exhibit_of(paths: Sequence[Path], beside: Exhibit | None, progress: Progress) -> Exhibit:
    """It is turned by quarter turns to lie most like the one that it stands `beside`."""
    progress("Opening", 0)
    read, triangles, points = read_document(paths, progress), np.zeros((0, 3, 3)), np.zeros((0, 3))
    if isinstance(read, Mesh):
        pictures, triangles, samples = of_mesh(read), shown_triangles(read, _TRIANGLES), read.sample(_SAMPLES)
    else:
        pictures, points = of_drawings(read), _cloud(read)
        samples = points[:_SAMPLES]
    turn = np.eye(3) if kind_of(paths[0]) == "part" else _Y_UP
    if beside and len(beside.samples) and len(samples):
        tree = KDTree(beside.samples)

        def apart(rotation: ndarray) -> float:
            turned = samples @ rotation.T
            return tree.query(turned)[0].mean() + KDTree(turned).query(beside.samples)[0].mean()

        turn = min(axis_rotations(), key=apart)
    triangles = triangles @ turn.T
    name = short_name(str(paths[0])) + f" and {len(paths) - 1} more" * (len(paths) > 1)
    return Exhibit(
        name, pictures.darkness, samples @ turn.T, triangles, face_normals(triangles), points @ turn.T
    )


def _cloud(drawings: Drawings) -> ndarray:
    solution = drawings.solve()
    if solution.problem or not solution.rig:
        return np.zeros((0, 3))
    try:
        points = Sampler(solution.rig, DEFAULT_METHOD).cloud(_POINTS, "cpu").points
    except ViewsError:
        return np.zeros((0, 3))
    return (points - (points.min(0) + points.max(0)) / 2) / np.ptp(points, axis=0).max()
