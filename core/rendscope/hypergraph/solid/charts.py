"""Parameter space (Eq. 4): each surface laid flat, true to length as far as it can be, and seen from outside.

The coordinates come from the exact surface and not from the file, so they do not depend on its seams.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy import ndarray

from rendscope.geometry.part import CONE, CYLINDER, FREE_FORM, PLANE, SPHERE, TORUS
from rendscope.geometry.space import across, dot, frame, norm, unit
from rendscope.hypergraph.solid.surfaces import Surfaces
from rendscope.ragged import max_by, min_by


def wrap(step: ndarray, period: ndarray) -> ndarray:
    """The shortest way round, where there is a period."""
    return step - period * np.round(step / np.where(period > 0, period, 1))


@dataclass
class Charts:
    """`period` (S,) is how far the first coordinate goes before it repeats, or zero."""

    _surfaces: Surfaces
    _poles: ndarray  # (S, 3) out of each surface's longest loop, toward the surface's side

    def __post_init__(self) -> None:
        surfaces, poles = self._surfaces, self._poles
        shapes, count = surfaces.shapes, len(surfaces)
        kind, owner = shapes.kind, surfaces.of_vertex
        round_ = (kind == SPHERE) & poles.any(1)
        self._axis = np.where(round_[:, None], unit(poles) * shapes.outward[:, None], shapes.axis)
        self._x, self._y = frame(self._axis)
        offset, axis = surfaces.part.vertices - shapes.origin[owner], self._axis[owner]
        reach, vertices = norm(across(offset, axis)), np.bincount(owner, minlength=count)
        self._girth = np.where(kind == CYLINDER, shapes.radius, np.bincount(owner, reach, count) / vertices)
        self._pointed = (kind == CONE) & (min_by(owner, reach, count) < 1e-3 * max_by(owner, reach, count))

        tube = np.arctan2(dot(offset, axis), reach - shapes.ring[owner])[surfaces.part.triangles]
        weighted = (
            np.exp(1j * tube).mean(1)
            * surfaces.part.triangle_areas
            / (reach[surfaces.part.triangles].mean(1) + 1e-300)
        )
        mean = np.zeros(count, complex)
        np.add.at(mean, surfaces.of_triangle, weighted)
        self._tube_middle = np.angle(mean)
        # A pipe bend closes round its tube and not round its axis.
        self._bend = (kind == TORUS) & (
            abs(mean) < 0.1 * np.bincount(surfaces.of_triangle, abs(weighted), count)
        )
        middle = surfaces.centre - shapes.origin
        self._ring_middle = np.arctan2(dot(middle, self._y), dot(middle, self._x))
        unrolled = np.isin(kind, (CYLINDER, CONE, TORUS)) & ~self._pointed
        self.period = 2 * np.pi * np.where(self._bend, shapes.radius, self._girth) * unrolled
        self._matrix = np.zeros((count, 2, 2))
        for surface in np.flatnonzero(kind == FREE_FORM).tolist():
            self._fit_free_form(surface)

    def _fit_free_form(self, surface: int) -> None:
        surfaces, part = self._surfaces, self._surfaces.part
        face = int(np.argmax(surfaces.of_face == surface))
        triangles = part.triangles[slice(*np.searchsorted(part.triangle_face, [face, face + 1]))]
        steps = part.uv[triangles] - part.uv[np.roll(triangles, 1, 1)]
        lengths = norm(part.vertices[triangles] - part.vertices[np.roll(triangles, 1, 1)]).ravel()
        squares = np.linalg.lstsq(steps.reshape(-1, 2) ** 2, lengths**2)[0]
        matrix = np.diag(np.sqrt(abs(squares)))
        rows = np.arange(*np.searchsorted(part.borders.face, [face, face + 1]))
        seams = rows[(surfaces.twin[rows] >= 0) & (part.borders.face[surfaces.twin[rows]] == face)]
        if len(seams):
            ends = [part.borders.starts[seams[0]], part.borders.starts[surfaces.twin[seams[0]] + 1] - 1]
            jump = abs(np.subtract(*part.uv[part.borders.vertices[ends]]) @ matrix)
            matrix, self.period[surface] = matrix[:, ::-1] if jump[1] > jump[0] else matrix, jump.max()
        if np.linalg.det(steps[:, :2]).sum() * np.linalg.det(matrix) < 0:
            matrix[:, 0] *= -1
        self._matrix[surface] = matrix

    def flatten(self, surface: ndarray, points: ndarray, uv: ndarray | None = None) -> ndarray:
        """(P, 2) for one point on each of these surfaces. `uv` is the file's own, where it is known."""
        surfaces, shapes = self._surfaces, self._surfaces.shapes[surface]
        kind, radius, offset = shapes.kind, shapes.radius, points - shapes.origin
        x, y, z = (dot(offset, axis[surface]) for axis in (self._x, self._y, self._axis))
        angle, reach = np.arctan2(y, x), np.hypot(x, y)
        tube = (
            wrap(np.arctan2(z, reach - shapes.ring) - self._tube_middle[surface], np.array(2 * np.pi))
            * radius
        )
        around = wrap(angle - self._ring_middle[surface], np.array(2 * np.pi))
        stereographic = 2 * radius / np.maximum(norm(offset) + z, 1e-3 * radius + 1e-300)
        flat = (kind == PLANE) | self._pointed[surface]
        cases = [flat, kind == SPHERE, self._bend[surface], kind == TORUS, kind == CONE]
        girth = self._girth[surface]
        u = np.select(cases[:3], [np.where(kind == CONE, -x, x), x * stereographic, -tube], angle * girth)
        v = np.select(cases, [y, y * stereographic, around * girth, tube, norm(offset)], z)
        flattened = np.column_stack([u * shapes.outward, v])
        if (free := kind == FREE_FORM).any():
            matrix = self._matrix[surface[free]]
            if uv is not None:
                flattened[free] = np.einsum("pi,pij->pj", uv[free], matrix)
            else:
                vertices, weights = surfaces.free_form_vertices(surface[free], points[free])
                near, far = np.einsum("pki,pij->kpj", surfaces.part.uv[vertices], matrix)
                period = self.period[surface[free], None] * [1, 0]
                flattened[free] = near + weights[:, 1:] * wrap(far - near, period)
        return flattened
