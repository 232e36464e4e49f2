"""Pairs of surfaces that may belong to one feature."""

from dataclasses import dataclass

import numpy as np
from numpy import ndarray

from rendscope.geometry.part import FREE_FORM, PLANE
from rendscope.geometry.space import SKEW, across, dot, sum_rows
from rendscope.hypergraph.solid.graph import SMOOTH, SolidGraph
from rendscope.hypergraph.solid.surfaces import coincide
from rendscope.hypergraph.spatial import nearest

_NEAREST, _ALIKE = 10, 4


@dataclass(frozen=True)
class Links:
    pairs: ndarray  # (L, 2) each once, the lower number first
    shared: ndarray  # (L, 4) the length of their common border: all of it, ridges, valleys, and smooth
    dihedral: ndarray  # (L,) its mean


def find_surface_links(graph: SolidGraph) -> Links:
    """Those that touch, those that are near, and pieces of one surface that another cut has parted."""
    surfaces, shapes, count = graph.surfaces, graph.surfaces.shapes, len(graph.surfaces)
    inner = np.flatnonzero((graph.sides >= 0).all(1))
    size = surfaces.size[:, None]
    placed = np.column_stack([surfaces.centre, 4 * size.max() * surfaces.body])
    flat = shapes.kind == PLANE
    axis = shapes.axis * np.where(flat | (shapes.axis @ SKEW > 0), 1, -1)[:, None]
    origin = shapes.origin - surfaces.centre.mean(0)
    foot = np.where(flat[:, None], dot(origin, axis)[:, None] * axis, across(origin, axis))
    # Far apart unless they are one surface, and then as far apart as their centres.
    likeness = np.column_stack(
        [placed, 1e3 * np.column_stack([foot, size * axis, shapes.radius, size[:, 0] * shapes.kind])]
    )
    near = np.column_stack(
        [np.arange(count).repeat(_NEAREST + 1), nearest(placed, placed, _NEAREST + 1)[1].ravel()]
    )
    rows = np.flatnonzero(shapes.kind != FREE_FORM)
    alike = np.zeros((0, 2), int)
    if len(rows):
        alike = np.column_stack(
            [rows.repeat(_ALIKE + 1), rows[nearest(likeness[rows], likeness[rows], _ALIKE + 1)[1]].ravel()]
        )
        alike = alike[coincide(shapes[alike[:, 0]], shapes[alike[:, 1]], size[alike[:, 0], 0])]
    others = np.vstack([near, alike])
    others = others[(others[:, 0] != others[:, 1]) & np.equal(*surfaces.body[others.T])]
    keys, link = np.unique(
        np.sort(np.vstack([graph.sides[inner], others]), 1) @ [count, 1], return_inverse=True
    )
    angle = graph.dihedral[inner]
    shares = np.column_stack(
        [np.ones(len(inner)), angle > SMOOTH, angle < -SMOOTH, abs(angle) <= SMOOTH, angle]
    )
    sums = sum_rows(link[: len(inner)], shares * graph.edges.length[inner, None], len(keys))
    return Links(np.column_stack(np.divmod(keys, count)), sums[:, :4], sums[:, 4] / (sums[:, 0] + 1e-300))
