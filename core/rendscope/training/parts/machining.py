"""Carrying out a job in OpenCASCADE, while keeping track of which cut made each face."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from OCP.BRepAdaptor import BRepAdaptor_Curve, BRepAdaptor_Surface
from OCP.BRepAlgoAPI import BRepAlgoAPI_Cut, BRepAlgoAPI_Fuse
from OCP.BRepCheck import BRepCheck_Analyzer
from OCP.BRepFilletAPI import BRepFilletAPI_MakeChamfer, BRepFilletAPI_MakeFillet
from OCP.ChFi3d import ChFi3d
from OCP.ChFiDS import ChFiDS_Concave, ChFiDS_Convex
from OCP.collections import IndexedDataMap_TopoDS_Shape_List_TopoDS_Shape_TopTools_ShapeMapHasher as Ancestors
from OCP.collections import List_TopoDS_Shape
from OCP.GeomAbs import GeomAbs_Line, GeomAbs_Plane
from OCP.TopAbs import TopAbs_EDGE, TopAbs_FACE, TopAbs_SOLID
from OCP.TopExp import TopExp
from OCP.TopoDS import TopoDS, TopoDS_Edge, TopoDS_Face, TopoDS_Shape

from rendscope.kernel.meshing import diagonal_of
from rendscope.kernel.topology import ShapeIndex, explore, faces_of
from rendscope.training.parts.job import Job


@dataclass(eq=False)
class Tag:
    """The faces of one feature share one."""

    label: str
    faces: int = 0


class Workpiece:
    def __init__(self, job: Job) -> None:
        self._job, stock = job, Tag("stock")
        self.shape = job.blank[0].shape()
        self.faces = faces_of(self.shape)
        self.tags = [
            Tag("round")
            if job.round_corners and BRepAdaptor_Surface(face).GetType() != GeomAbs_Plane
            else stock
            for face in self.faces
        ]
        self._combine(BRepAlgoAPI_Fuse(), [(volume.shape(), stock) for volume in job.blank[1:]])

    def cut(self) -> None:
        tools: list[tuple[TopoDS_Shape, Tag]] = []
        for cut in self._job.cuts:
            tools.append(
                (cut.volume.shape(), tools[-1][1] if cut.label == "same" else Tag(cut.label, cut.faces))
            )
        self._combine(BRepAlgoAPI_Cut(), tools)
        left = Counter(self.tags)
        for tag in left:
            tag.label = tag.label if left[tag] >= tag.faces else ""

    @property
    def is_whole(self) -> bool:
        return len(list(explore(self.shape, TopAbs_SOLID))) == 1

    def _combine(self, operation: Any, tools: list[tuple[TopoDS_Shape, Tag]]) -> None:
        if not tools:
            return
        operation.SetArguments(_listed([self.shape]))
        operation.SetTools(_listed(shape for shape, _ in tools))
        operation.SetCheckInverted(False)
        operation.Build()
        self._follow(operation, [(face, tag) for shape, tag in tools for face in faces_of(shape)], Tag(""))

    def _follow(self, operation: Any, others: list[tuple[TopoDS_Face, Tag]], new: Tag) -> None:
        index, tags = ShapeIndex(), list[Tag]()
        for face, tag in [*zip(self.faces, self.tags), *others]:
            images = operation.Modified(face)
            for image in _unlisted(images) or [face]:
                if index.Add(image) > len(tags):
                    tags.append(tag)
        self.shape = operation.Shape()
        self.faces = faces_of(self.shape)
        self.tags = [[new, *tags][index.FindIndex(face)] for face in self.faces]

    def finish(self, largest: float, chamfer: bool, straight: bool = False) -> None:
        """Round or chamfer an edge, its face's like edges, or those parallel to it. It may come to nothing."""
        rng, around, index = self._job.rng, Ancestors(), ShapeIndex()
        TopExp.MapShapesAndUniqueAncestors_s(self.shape, TopAbs_EDGE, TopAbs_FACE, around)
        for face in self.faces:
            index.Add(face)

        def kind(edge: TopoDS_Edge) -> Tag | str | None:
            """What the new faces would belong to."""
            sides = around.FindFromKey(edge)
            if sides.Size() != 2 or (straight and not _direction(edge).any()):
                return None
            a, b = (self.tags[index.FindIndex(side) - 1] for side in (sides.First(), sides.Last()))
            meeting = ChFi3d.DefineConnectType_s(
                edge, TopoDS.Face(sides.First()), TopoDS.Face(sides.Last()), 1e-3, False
            )
            if meeting == ChFiDS_Concave and not chamfer and not straight:
                return a if a is b and a.label != "stock" else "valley"
            holes = [tag for tag in (a, b) if tag.label.endswith("hole") and not _direction(edge).any()]
            return None if meeting != ChFiDS_Convex else holes[0] if holes else "ridge"

        own = [TopoDS.Edge(edge) for edge in explore(self.faces[rng.integers(len(self.faces))], TopAbs_EDGE)]
        first = own[rng.integers(len(own))]
        if (belongs := kind(first)) is None:
            return
        every = [TopoDS.Edge(around.FindKey(number + 1)) for number in range(around.Extent())]
        match 0 if straight else rng.choice(4, p=[0.35, 0.35, 0.15, 0.15]):
            case 0:
                edges = [first]
            case 1:
                edges = own
            case 2:
                edges = [edge for edge in every if abs(_direction(edge) @ _direction(first)) > 0.999] or [
                    first
                ]
            case _:
                edges = every if len(every) < 40 or isinstance(belongs, Tag) else own
        edges = [edge for edge in edges if kind(edge) == belongs][:24]
        # No wider than the faces beside it, as far as their other edges tell.
        beside = [
            side
            for edge in edges
            for side in (around.FindFromKey(edge).First(), around.FindFromKey(edge).Last())
        ]
        lengths = [diagonal_of(edge) for side in beside for edge in explore(side, TopAbs_EDGE)]
        size = (
            min((length for length in lengths if length > 1e-4), default=1) * largest * rng.uniform(0.15, 1)
        )
        operation = (BRepFilletAPI_MakeChamfer if chamfer else BRepFilletAPI_MakeFillet)(self.shape)
        for edge in edges:
            operation.Add(size, edge)
        operation.Build()
        if operation.IsDone() and BRepCheck_Analyzer(operation.Shape(), False).IsValid():
            self._follow(
                operation, [], belongs if isinstance(belongs, Tag) else Tag("chamfer" if chamfer else "round")
            )


def _direction(edge: TopoDS_Edge) -> np.ndarray:
    """Zero for an edge that is not straight."""
    curve = BRepAdaptor_Curve(edge)
    return np.array(curve.Line().Direction().Coord() if curve.GetType() == GeomAbs_Line else (0.0, 0, 0))


def _listed(shapes: Iterable[TopoDS_Shape]) -> List_TopoDS_Shape:
    listed = List_TopoDS_Shape()
    for shape in shapes:
        listed.Append(shape)
    return listed


def _unlisted(listed: List_TopoDS_Shape) -> list[TopoDS_Shape]:
    """The binding's own iterator ends by throwing in C++, which takes a millisecond."""
    items = iter(listed)
    return [next(items) for _ in range(listed.Size())]
