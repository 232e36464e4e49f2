"""The solids that blanks are made of and tools cut away."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy import ndarray
from OCP.BRepAdaptor import BRepAdaptor_Surface
from OCP.BRepBuilderAPI import (
    BRepBuilderAPI_GTransform,
    BRepBuilderAPI_MakeEdge,
    BRepBuilderAPI_MakeFace,
    BRepBuilderAPI_MakeWire,
    BRepBuilderAPI_Transform,
)
from OCP.BRepOffsetAPI import BRepOffsetAPI_DraftAngle
from OCP.BRepPrimAPI import BRepPrimAPI_MakePrism, BRepPrimAPI_MakeRevol
from OCP.GC import GC_MakeArcOfCircle
from OCP.GeomAbs import GeomAbs_Plane
from OCP.gp import gp_Ax1, gp_Ax2, gp_Circ, gp_Dir, gp_GTrsf, gp_Pln, gp_Pnt, gp_Trsf, gp_Vec
from OCP.TopoDS import TopoDS, TopoDS_Shape, TopoDS_Wire

from rendscope.geometry.space import cross
from rendscope.kernel.topology import faces_of
from rendscope.training.parts.outlines import encloses, points_of, sides_of


@dataclass(frozen=True)
class Frame:
    origin: ndarray
    axes: ndarray  # rows; z points out of the material

    @staticmethod
    def of(
        origin: Sequence[float] | ndarray, x: Sequence[float] | ndarray, z: Sequence[float] | ndarray
    ) -> Frame:
        right, up = np.array([x, z], float)
        return Frame(np.array(origin, float), np.array([right, cross(up, right), up]))

    def at(self, x: float = 0, y: float = 0, z: float = 0, turn: float = 0) -> Frame:
        right = np.cos(turn) * self.axes[0] + np.sin(turn) * self.axes[1]
        return Frame.of(self.origin + np.array([x, y, z]) @ self.axes, right, self.axes[2])

    def place(self, points: ndarray, z: ndarray | float) -> ndarray:
        """Complex points at heights, broadcast together, as (..., 3) in the world."""
        return np.stack(np.broadcast_arrays(points.real, points.imag, z), -1) @ self.axes + self.origin


WORLD = Frame(np.zeros(3), np.eye(3))


@dataclass(frozen=True)
class Volume:
    """An outline swept from `low` to `high` along z, or with neither, an outline in (r, z) turned about z."""

    frame: Frame
    outline: ndarray
    low: float = 0
    high: float = 0
    islands: tuple[ndarray, ...] = ()
    draft: float = 0  # radians by which it narrows upward
    stretch: float = 1  # along x, which makes free-form surfaces of round ones

    @property
    def turned(self) -> bool:
        return self.low == self.high

    def moved(self, frame: Frame) -> Volume:
        return replace(self, frame=frame)

    @cached_property
    def _rings(self) -> list[ndarray]:
        return [points_of(loop) for loop in (self.outline, *self.islands)]

    def contains(self, points: ndarray) -> ndarray:
        """Roughly: arcs count as four chords, and draft is left out."""
        x, y, z = self.frame.axes @ (points - self.frame.origin).T
        flat, ring = np.hypot(x, y) + 1j * z if self.turned else x / self.stretch + 1j * y, self._rings[0]
        inside = (
            (abs(flat.real) <= abs(ring.real).max())
            & (flat.imag <= ring.imag.max())
            & (flat.imag >= ring.imag.min())
        )
        inside &= self.turned | ((z > self.low) & (z < self.high))
        if inside.any():
            inside[inside] = sum(encloses(ring, flat[inside]) for ring in self._rings) == 1
        return inside

    def shape(self) -> TopoDS_Shape:
        face = BRepBuilderAPI_MakeFace(self._wire(self.outline), True)
        for island in self.islands:
            face.Add(TopoDS.Wire(self._wire(island).Reversed()))
        if self.turned:
            shape = BRepPrimAPI_MakeRevol(face.Face(), gp_Ax1()).Shape()
        else:
            shape = BRepPrimAPI_MakePrism(face.Face(), gp_Vec(0, 0, self.high - self.low)).Shape()
        if self.draft:
            shape = _drafted(shape, self.draft)
        if self.stretch != 1:
            stretch = gp_GTrsf()
            stretch.SetValue(1, 1, self.stretch)
            shape = BRepBuilderAPI_GTransform(shape, stretch).Shape()
        move = gp_Trsf()
        move.SetValues(*np.column_stack([self.frame.axes.T, self.frame.origin]).ravel())
        return BRepBuilderAPI_Transform(shape, move, True).Shape()

    def _wire(self, outline: ndarray) -> TopoDS_Wire:
        def point(p: complex) -> gp_Pnt:
            return gp_Pnt(p.real, 0, p.imag) if self.turned else gp_Pnt(p.real, p.imag, self.low)

        wire, (starts, middles, ends) = BRepBuilderAPI_MakeWire(), sides_of(outline)
        if len(outline) == 2 and (outline[:, 2] == 1).all():
            axes = gp_Ax2(point(starts.mean()), gp_Dir(0, 1, 0) if self.turned else gp_Dir(0, 0, 1))
            wire.Add(BRepBuilderAPI_MakeEdge(gp_Circ(axes, abs(starts[0] - ends[0]) / 2)).Edge())
            return wire.Wire()
        for start, middle, end, bulge in zip(starts, middles, ends, outline[:, 2]):
            if bulge:
                wire.Add(
                    BRepBuilderAPI_MakeEdge(
                        GC_MakeArcOfCircle(*map(point, (start, middle, end))).Value()
                    ).Edge()
                )
            elif abs(end - start) > 1e-9:
                wire.Add(BRepBuilderAPI_MakeEdge(point(start), point(end)).Edge())
        return wire.Wire()


def _drafted(shape: TopoDS_Shape, angle: float) -> TopoDS_Shape:
    draft = BRepOffsetAPI_DraftAngle(shape)
    for face in faces_of(shape):
        surface = BRepAdaptor_Surface(face)
        if surface.GetType() != GeomAbs_Plane or abs(surface.Plane().Axis().Direction().Z()) < 0.5:
            draft.Add(face, gp_Dir(0, 0, 1), angle, gp_Pln())
            if not draft.AddDone():
                return shape
    draft.Build()
    return draft.Shape() if draft.IsDone() else shape
