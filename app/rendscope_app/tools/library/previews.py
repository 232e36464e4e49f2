"""A document made ready to be shown beside another. Nothing here knows of Qt."""

import numpy as np
from numpy import ndarray
from scipy.spatial import KDTree

from rendscope.errors import ViewsError
from rendscope.multiview import DEFAULT_METHOD
from rendscope.multiview.documents import Drawings
from rendscope.multiview.excerpts import Paths, as_suffix, files_of, pages_of
from rendscope.multiview.poses import axis_rotations
from rendscope.multiview.rendering import face_normals
from rendscope.multiview.sampler import Sampler
from rendscope.progress import Progress
from rendscope.readers.meshes import Mesh
from rendscope.retrieval.catalogue import short_name
from rendscope.retrieval.contents import kind_of
from rendscope.retrieval.documents import of_drawings, read_document
from rendscope.retrieval.pictures import of_mesh
from rendscope_app.model.selection import and_more
from rendscope_app.tools.library.records import Preview
from rendscope_app.ui.marks import light_on, z_up
from rendscope_app.ui.simplifying import shown_triangles

_POINTS, _SAMPLES, _TRIANGLES = 40_000, 400, 100_000


def preview_of(document: Paths, beside: ndarray | None, progress: Progress) -> Preview:
    """The shape is turned in quarter turns to match `beside`, the `samples` of the preview next to it."""
    paths = files_of(document)
    read, triangles, points = read_document(document, progress), np.zeros((0, 3, 3)), np.zeros((0, 3))
    if isinstance(read, Mesh):
        pictures, triangles, samples = of_mesh(read), shown_triangles(read, _TRIANGLES), read.sample(_SAMPLES)
    else:
        pictures, points = of_drawings(read), _cloud(read)
        samples = points[:_SAMPLES]
    turn = np.eye(3) if kind_of(paths[0]) == "part" else z_up(np.eye(3)).T
    if beside is not None and len(beside) and len(samples):
        tree = KDTree(beside)

        def distance(rotation: ndarray) -> float:
            turned = samples @ rotation.T
            return tree.query(turned)[0].mean() + KDTree(turned).query(beside)[0].mean()

        turn = min(axis_rotations(), key=distance)
    triangles = triangles @ turn.T
    name = and_more(short_name(paths[0]), len(paths)) + as_suffix(pages_of(document))
    shape = (
        each.astype(np.float32) for each in (triangles, light_on(face_normals(triangles)), points @ turn.T)
    )
    return Preview(name, pictures.darkness, samples @ turn.T, *shape)


def _cloud(drawings: Drawings) -> ndarray:
    solution = drawings.solve()
    if solution.problem or not solution.rig:
        return np.zeros((0, 3))
    try:
        points = Sampler(solution.rig, DEFAULT_METHOD).cloud(_POINTS, "cpu").points
    except ViewsError:
        return np.zeros((0, 3))
    return (points - (points.min(0) + points.max(0)) / 2) / np.ptp(points, axis=0).max()
