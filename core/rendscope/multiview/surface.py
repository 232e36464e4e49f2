"""The closed mesh of a visual hull, or of what carving leaves of it."""

from functools import reduce

import numpy as np
from manifold3d import Manifold, Mesh64
from numpy import ndarray
from scipy.ndimage import map_coordinates
from skimage.measure import marching_cubes

from rendscope.errors import ViewsError
from rendscope.multiview.carving.field import Field, odds_at
from rendscope.multiview.morphology import signed_distances
from rendscope.multiview.rig import Rig, View

# Along the longest side. A slanted view has to be looked up at every node, and an axis view only at one layer.
_CELLS, _CELLS_IF_CALIBRATED, _LEAST_CELLS = 240, 128, 24
# In cells. With this much added all round, a part that is drawn as one line still holds a layer of nodes.
_THICKENING = 0.25
_TOLERANCE = 0.15  # in cells: how far merging triangles may move the surface


def closed_surface(rig: Rig, field: Field | None = None) -> tuple[ndarray, ndarray]:
    """Vertices (V, 3) and triangles (F, 3) that face outward. Every edge is shared by two of them."""
    sides = np.ptp(rig.bounds, axis=0)
    cell = sides.max() / (_CELLS_IF_CALIBRATED if rig.calibrated else _CELLS)
    counts = np.maximum(_LEAST_CELLS, np.round(sides / cell)).astype(int)
    spacing = sides / counts
    # Nodes stand at the cells' middles, with one more layer outside the bounds to close the mesh.
    first = rig.bounds[0] - spacing / 2
    axes = [(first[n] + spacing[n] * np.arange(counts[n] + 2)).astype(np.float32) for n in range(3)]
    nodes = np.ix_(*axes)
    limits = [np.minimum(at - low, high - at).astype(np.float32) for at, low, high in zip(nodes, *rig.bounds)]
    within = (_depth_within(view, nodes, rig) + np.float32(_THICKENING * cell) for view in rig.views)
    depth = reduce(np.minimum, within, reduce(np.minimum, limits))
    if field:
        for x, layer in zip(axes[0], depth):
            y, z = np.nonzero(layer > 0)
            odds = odds_at(field, np.column_stack([np.full(len(y), x), axes[1][y], axes[2][z]]))
            layer[y, z] = np.minimum(layer[y, z], odds * cell)
    if depth.max() <= 0:
        raise ViewsError("the views leave no solid to make a mesh of")
    # No vertex may fall on a node, where a file's single precision would merge it with its neighbours.
    np.copysign(abs(depth).clip(0.01 * spacing.min(), 2 * cell), depth, depth)
    vertices, triangles, *_ = marching_cubes(depth, 0, spacing=tuple(spacing), gradient_direction="ascent")
    fine = Mesh64(np.ascontiguousarray(vertices + first), np.ascontiguousarray(triangles, np.uint64))
    mesh = Manifold(fine).simplify(_TOLERANCE * spacing.min()).to_mesh64()
    return np.array(mesh.vert_properties), np.array(mesh.tri_verts, int)


def _depth_within(view: View, nodes: tuple[ndarray, ...], rig: Rig) -> ndarray:
    """How far inside a view's silhouette each node projects, in the world's units; negative outside."""
    mask = np.pad(view.silhouette, 2, constant_values=view.cut_off)
    x, y, w = (sum((a * at for a, at in zip(row, nodes) if a), row[3]) for row in view.camera.tolist())
    places = np.broadcast_arrays(y / w + 1.5, x / w + 1.5)
    pixels = map_coordinates(signed_distances(mask), places, order=1, mode="nearest")
    middle = rig.bounds.mean(0)
    step = 0.01 * np.ptp(rig.bounds, axis=0).max()
    across = view.project(middle + step * np.eye(3)) - view.project(middle)
    return pixels * np.float32(step / np.linalg.norm(across, 2))
