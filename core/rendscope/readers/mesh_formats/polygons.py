"""Polygons and strips as triangles."""

import numpy as np
from manifold3d import triangulate
from numpy import ndarray

from rendscope import limits
from rendscope.errors import FormatError
from rendscope.geometry.space import frame
from rendscope.ragged import offsets, spread

NOT_FACES = "line or point on no face"


def as_indices(values: ndarray, count: int) -> ndarray:
    if not ((values >= 0) & (values < count) & (values % 1 == 0)).all():
        raise FormatError("a face names a vertex that is not there, so the file is damaged or cut short")
    return values.astype(np.int64)


def triangulated(vertices: ndarray, corners: ndarray, counts: ndarray) -> ndarray:
    """(T, 3), from the corners of all polygons in a row and the number that each has. They may be concave."""
    corners, starts, shares = as_indices(corners, len(vertices)), offsets(counts), (counts - 2).clip(0)
    limits.check(shares.sum(), limits.TRIANGLES, "triangles")
    polygon, place = spread(shares)
    first = starts[polygon]
    triangles = corners[np.column_stack([first, first + place + 1, first + place + 2])]

    # A fan from the first corner is right unless one of its triangles faces the other way.
    rows = np.flatnonzero(shares[polygon] > 1)
    a, b, c = vertices[triangles[rows].T]
    own, normals = np.cross(b - a, c - a), np.zeros((len(counts), 3))
    np.add.at(normals, polygon[rows], own)
    normal = normals[polygon[rows]]
    folded = (own * normal).sum(1) < -1e-12 * (normal * normal).sum(1)
    places = offsets(shares)
    for number in np.unique(polygon[rows[folded]]):
        ring = corners[starts[number] : starts[number + 1]]
        u, v = frame(normals[number] / np.linalg.norm(normals[number]))
        flat = (vertices[ring] - vertices[ring[0]]) @ np.array([u, v]).T
        triangles[places[number] : places[number + 1]] = ring[triangulate([flat])]
    return triangles


def strip(corners: ndarray) -> ndarray:
    """(T, 3), all facing one way, without the empty triangles that join one strip to the next."""
    triangles = np.column_stack([corners[:-2], corners[1:-1], corners[2:]])
    triangles[1::2] = triangles[1::2, ::-1]
    return triangles[(triangles != np.roll(triangles, 1, 1)).all(1)]


def is_closed(vertices: ndarray, triangles: ndarray) -> bool:
    """Whether every edge has an even number of triangles, with equal vertices taken as one."""
    ends = np.unique(vertices, axis=0, return_inverse=True)[1].ravel()[triangles]
    ends = ends[(ends != np.roll(ends, 1, 1)).all(1)]
    low, high = np.sort([ends, np.roll(ends, 1, 1)], axis=0)
    return len(ends) > 0 and not (np.unique(low * len(vertices) + high, return_counts=True)[1] % 2).any()
