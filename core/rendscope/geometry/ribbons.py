"""The centre lines of strips, such as a wide line that was drawn as a filled outline."""

import numpy as np
import shapely
from numpy import ndarray

from rendscope.geometry.curves import Curves

# In widths. A side this short is a strip's end, and a branch this short only leads into a corner or a cap.
_END, _SPUR = 1.6, 1.5


def lines_along(geometry: shapely.Geometry) -> Curves:
    """The segments of lines or rings."""
    points, part = shapely.get_coordinates(shapely.get_parts(geometry), return_index=True)
    joined = np.diff(part) == 0
    return Curves.lines(points[:-1][joined], points[1:][joined])


def centre_lines(region: shapely.Geometry, width: float) -> Curves:
    """The chordal axis: it joins the middles of the inner sides of the region's triangles."""
    triangles = shapely.get_coordinates(shapely.constrained_delaunay_triangles(region)).reshape(-1, 4, 2)
    middles, lengths = (
        (triangles[:, :3] + triangles[:, 1:]) / 2,
        np.linalg.norm(np.diff(triangles, axis=1), axis=2),
    )
    _, side, count = np.unique(middles.reshape(-1, 2), axis=0, return_inverse=True, return_counts=True)
    links: list[ndarray] = []
    for middle, length, inner in zip(middles, lengths, count[side].reshape(-1, 3) > 1):
        if inner.sum() == 2:
            links.append(middle[inner])
        elif inner.all():
            links += [
                np.array([middle[length.argmin()], each]) for each in np.delete(middle, length.argmin(), 0)
            ]
        elif inner.any() and length[~inner].min() < _END * width:
            links.append(np.array([middle[inner][0], middle[~inner][length[~inner].argmin()]]))
    branches = shapely.get_parts(shapely.line_merge(shapely.multilinestrings(np.reshape(links, (-1, 2, 2)))))
    tips = shapely.get_coordinates(shapely.get_point(branches[:, None], [0, -1]))
    _, tip, count = np.unique(tips, axis=0, return_inverse=True, return_counts=True)
    spur = (count[tip].reshape(-1, 2).min(1) == 1) & (shapely.length(branches) < _SPUR * width)
    return lines_along(shapely.line_merge(shapely.multilinestrings(branches[~spur])).simplify(width / 8))
