"""Faces joined into surfaces, so that it makes no difference where an exporter split them."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy import ndarray
from scipy.spatial import KDTree

from rendscope.geometry.part import CONE, CYLINDER, FREE_FORM, PLANE, SPHERE, Part, Shapes
from rendscope.geometry.space import across, cross, dot, norm, sum_rows
from rendscope.hypergraph.chains import components
from rendscope.ragged import best_by, max_by, offsets, take_rows

# Wide enough for surfaces that were fitted to splines: in radians, and as a share of a radius.
PARALLEL = 2e-3
# Lengths that differ by less than this share of their body's size are equal.
SAME_PLACE = 2e-5


def coaxial(a: Shapes, b: Shapes, gap: ndarray) -> ndarray:
    """Row by row: do the two axes lie on one line, to within `gap`?"""
    offset = a.origin - b.origin
    return (norm(cross(a.axis, b.axis)) < PARALLEL) & (
        norm(across(offset, a.axis)) <= gap + 1e-5 * norm(offset)
    )


def coincide(a: Shapes, b: Shapes, size: ndarray) -> ndarray:
    """Row by row: are these one surface, with the material on the same side?"""
    offset, kind = a.origin - b.origin, a.kind
    gap = SAME_PLACE * size + PARALLEL * a.radius * (kind != CONE)
    on_axis, centred = coaxial(a, b, gap), norm(offset) <= gap + 10 * SAME_PLACE * size
    same_way = dot(a.axis, b.axis) > np.cos(PARALLEL)
    placed = np.select(
        [kind == PLANE, kind == CYLINDER, kind == CONE, kind == SPHERE, kind == FREE_FORM],
        [same_way & (abs(dot(offset, a.axis)) <= gap), on_axis, same_way & centred, centred, False],
        on_axis & centred & (abs(a.ring - b.ring) <= gap),
    )
    return (
        placed
        & (kind == b.kind)
        & (a.outward == b.outward)
        & (abs(a.radius - b.radius) <= PARALLEL * a.radius)
    )


@dataclass(frozen=True)
class Surfaces:
    part: Part
    of_face: ndarray  # (F,) or -1 for a face with no mesh
    twin: ndarray  # (B,) the border on the other side of each one's edge, or -1
    shapes: Shapes
    body: ndarray  # (S,)
    size: ndarray  # (S,) the diameter of the ball around its body
    area: ndarray  # (S,)
    centre: ndarray  # (S, 3)
    facing: ndarray  # (S, 3) the mean normal, which is zero for a whole cylinder

    def __len__(self) -> int:
        return len(self.body)

    @cached_property
    def of_vertex(self) -> ndarray:
        return self.of_face[self.part.vertex_face]

    @cached_property
    def of_triangle(self) -> ndarray:
        return self.of_face[self.part.triangle_face]

    def points_of(self, members: ndarray) -> tuple[ndarray, ndarray]:
        """For each mesh vertex of these surfaces: its surface's place in `members`, and where it is."""
        order, starts = self._vertex_rows
        owner, rows = take_rows(starts, members)
        return owner, self.part.vertices[order[rows]]

    @cached_property
    def _vertex_rows(self) -> tuple[ndarray, ndarray]:
        return np.argsort(self.of_vertex, kind="stable"), offsets(np.bincount(self.of_vertex))

    def normals(self, surface: ndarray, points: ndarray) -> ndarray:
        """Outward, at one point on each of these surfaces."""
        normals = self.shapes[surface].touch(points)[1]
        if (free := self.shapes.kind[surface] == FREE_FORM).any():
            vertices, weights = self.free_form_vertices(surface[free], points[free])
            normals[free] = np.einsum("pk,pkd->pd", weights, self.part.normals[vertices])
        return normals

    def free_form_vertices(self, surface: ndarray, points: ndarray) -> tuple[ndarray, ndarray]:
        """The two nearest mesh vertices of that surface, and their weights."""
        tree, rows = self._free_form_tree
        distance, found = tree.query(np.column_stack([points, surface * 4 * self.size.max()]), 2)
        return rows[found], (distance[:, ::-1] + 1e-12) / (distance.sum(1, keepdims=True) + 2e-12)

    @cached_property
    def _free_form_tree(self) -> tuple[KDTree, ndarray]:
        rows = np.flatnonzero(
            (self.part.shapes.kind[self.part.vertex_face] == FREE_FORM) & (self.of_vertex >= 0)
        )
        return KDTree(
            np.column_stack([self.part.vertices[rows], self.of_vertex[rows] * 4 * self.size.max()])
        ), rows


def find_surfaces(part: Part) -> Surfaces:
    borders, face, areas = part.borders, part.triangle_face, part.triangle_areas
    moments = part.vertices[part.triangles].mean(1) * areas[:, None]
    sums = sum_rows(face, np.column_stack([areas, moments, part.triangle_normals]), part.faces)
    bodies, vertex_body = part.body.max() + 1, part.body[part.vertex_face]
    whole = sum_rows(part.body, sums[:, :4], bodies)
    middle = whole[:, 1:] / (whole[:, :1] + 1e-300)
    size = 2 * max_by(vertex_body, norm(part.vertices - middle[vertex_body]), bodies)[part.body]

    key = borders.edge * bodies + part.body[borders.face]
    order = np.argsort(key, kind="stable")
    place = np.arange(len(key)) - np.searchsorted(key[order], key[order])
    a, b = order[np.flatnonzero(place % 2) - 1], order[place % 2 == 1]
    twin = np.full(len(key), -1)
    twin[a], twin[b] = b, a

    a, b = borders.face[a], borders.face[b]
    same = coincide(part.shapes[a], part.shapes[b], size[a])
    meshed, of_face = np.flatnonzero(np.bincount(face, minlength=part.faces)), np.full(part.faces, -1)
    of_face[meshed] = np.unique(components(part.faces, a[same], b[same])[meshed], return_inverse=True)[1]
    largest = meshed[best_by(of_face[meshed], sums[meshed, 0])]
    sums = sum_rows(of_face[meshed], sums[meshed], len(largest))
    area = np.maximum(sums[:, 0], 1e-14 * size[largest] ** 2)
    centre, facing = sums[:, 1:4] / area[:, None], sums[:, 4:] / area[:, None]
    shapes = part.shapes[largest]
    # A plane's own origin may be far away, where the slightest tilt is a large gap.
    flat = shapes.kind == PLANE
    shapes.origin[flat] = shapes.touch(centre)[0][flat]
    return Surfaces(part, of_face, twin, shapes, part.body[largest], size[largest], area, centre, facing)
