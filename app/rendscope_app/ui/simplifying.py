"""A mesh with few enough triangles to turn smoothly on the screen."""

import numpy as np
from numpy import ndarray

from rendscope.readers.meshes import Mesh

MOST_TRIANGLES = 300_000


def shown_triangles(mesh: Mesh, most: int = MOST_TRIANGLES) -> ndarray:
    """(F, 3, 3) of the whole shape. Vertices that share a cell are merged, which suits a soup as well as a solid."""
    vertices, faces, cells = mesh.vertices, mesh.faces, int(most**0.5)
    while len(faces) > most:
        keys = np.round((vertices + 0.5) * cells).astype(np.int64) @ (cells + 1) ** np.arange(3)
        _, merged, counts = np.unique(keys, return_inverse=True, return_counts=True)
        vertices = np.column_stack([np.bincount(merged, axis) / counts for axis in vertices.T])
        faces = np.sort(merged[faces], 1)
        faces = faces[(faces[:, 1:] != faces[:, :-1]).all(1)]
        faces = faces[np.unique(faces @ len(vertices) ** np.arange(3), return_index=True)[1]]
        cells = int(cells * min(0.9, (most / max(1, len(faces))) ** 0.5))
    return vertices[faces]
