"""A BRep part as arrays, in millimetres."""

from __future__ import annotations

from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy import ndarray

from rendscope.geometry.space import across, cross, dot, norm, unit

PLANE, CYLINDER, CONE, SPHERE, TORUS, FREE_FORM = range(6)
SURFACE_NAMES = ("plane", "cylinder", "cone", "sphere", "torus", "free-form")
LINE, CIRCLE, OTHER_CURVE = range(3)


@dataclass(frozen=True)
class Shapes:
    """The exact surfaces that faces lie on. A spline that is really one of the named kinds has that kind."""

    kind: ndarray  # (F,)
    origin: ndarray  # (F, 3) on a plane, on the axis of a cylinder, a cone's apex, or the centre
    axis: ndarray  # (F, 3) a plane's outward normal, or the axis; a cone opens along it
    radius: ndarray  # (F,) of a cylinder, a sphere or a torus's tube; a cone's half angle
    ring: ndarray  # (F,) the radius of a torus's centre line
    outward: ndarray  # (F,) 1, or -1 where a round surface is hollow

    def __len__(self) -> int:
        return len(self.kind)

    def __getitem__(self, rows: ndarray) -> Shapes:
        return Shapes(*(getattr(self, column.name)[rows] for column in fields(self)))

    def touch(self, points: ndarray) -> tuple[ndarray, ndarray]:
        """For one point a row: the nearest point of the surface, and the outward normal there."""
        kind, axis, radius = self.kind[:, None], self.axis, self.radius[:, None]
        offset = points - self.origin
        radial = unit(across(offset, axis))
        centre = np.select(
            [kind == CYLINDER, kind == TORUS],
            [dot(offset, axis)[:, None] * axis, self.ring[:, None] * radial],
        )
        away = np.select(
            [kind == PLANE, kind == CONE],
            [axis, np.cos(radius) * radial - np.sin(radius) * axis],
            unit(offset - centre),
        )
        gap = dot(offset - centre, away)[:, None] - radius * (kind != CONE)
        return points - gap * away * (kind != FREE_FORM), away * self.outward[:, None]


@dataclass(frozen=True)
class Borders:
    """Each use of an edge by a face, as a run of mesh vertices with the face on its left."""

    face: ndarray  # (B,)
    edge: ndarray  # (B,) shared by the faces that meet there
    corners: ndarray  # (B, 2) the part's own vertices at its start and end
    kind: ndarray  # (B,)
    circle: ndarray  # (B, 7) centre, axis and radius
    vertices: ndarray  # (points,)
    starts: ndarray  # (B + 1,)


@dataclass(frozen=True)
class Part:
    """A part's exact surfaces and their mesh, in millimetres.

    Faces count from 0 in the order of the file. Each has its own mesh vertices, which lie exactly on it.

    Attributes:
        shapes: The kind and the parameters of each face's surface.
        body: (F,) the solid or shell that each face belongs to.
        borders: The curves that bound the faces.
        vertices: (V, 3).
        normals: (V, 3), pointing outward.
        uv: (V, 2) surface coordinates, on free-form faces.
        vertex_face: (V,) each vertex's face, sorted.
        triangles: (T, 3) rows of `vertices`, anticlockwise from outside, sorted by face.
        skipped: How many things of each kind were not read.
        path: The file that it was read from, if any.
    """

    shapes: Shapes
    body: ndarray
    borders: Borders
    vertices: ndarray
    normals: ndarray
    uv: ndarray
    vertex_face: ndarray
    triangles: ndarray
    skipped: dict[str, int] = field(default_factory=dict)
    path: Path | None = None

    @property
    def faces(self) -> int:
        """How many faces it has."""
        return len(self.shapes)

    @cached_property
    def triangle_face(self) -> ndarray:
        """(T,) each triangle's face."""
        return self.vertex_face[self.triangles[:, 0]]

    @cached_property
    def triangle_normals(self) -> ndarray:
        """(T, 3) as long as the triangle's area."""
        a, b, c = self.vertices[self.triangles.T]
        return cross(b - a, c - a) / 2

    @cached_property
    def triangle_areas(self) -> ndarray:
        """(T,) in square millimetres."""
        return norm(self.triangle_normals)

    def moved(self, turn: ndarray, scale: float = 1, shift: ndarray | float = 0) -> Part:
        """A copy that is turned, then scaled, then shifted.

        Args:
            turn: (3, 3) a rotation matrix.
            scale: The factor for all lengths.
            shift: (3,) in millimetres.
        """
        shapes, circle = self.shapes, self.borders.circle

        def place(points: ndarray) -> ndarray:
            return points @ turn.T * scale + shift

        return replace(
            self,
            shapes=replace(
                shapes,
                origin=place(shapes.origin),
                axis=shapes.axis @ turn.T,
                radius=shapes.radius * np.where(shapes.kind == CONE, 1, scale),
                ring=shapes.ring * np.where(shapes.kind == TORUS, scale, 1),
            ),
            borders=replace(
                self.borders,
                circle=np.hstack([place(circle[:, :3]), circle[:, 3:6] @ turn.T, circle[:, 6:] * scale]),
            ),
            vertices=place(self.vertices),
            normals=self.normals @ turn.T,
        )
