"""Builds a solid from extrusions and revolutions."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from manifold3d import Manifold, OpType
from numpy import ndarray
from OCP.BRep import BRep_Builder
from OCP.BRepAlgoAPI import BRepAlgoAPI_Cut, BRepAlgoAPI_Fuse
from OCP.BRepBuilderAPI import (
    BRepBuilderAPI_MakeEdge,
    BRepBuilderAPI_MakeFace,
    BRepBuilderAPI_MakeVertex,
)
from OCP.BRepCheck import BRepCheck_Analyzer
from OCP.BRepGProp import BRepGProp
from OCP.BRepPrimAPI import BRepPrimAPI_MakePrism, BRepPrimAPI_MakeRevol
from OCP.collections import List_TopoDS_Shape
from OCP.gp import gp_Ax1, gp_Ax2, gp_Circ, gp_Dir, gp_Pln, gp_Pnt, gp_Vec
from OCP.GProp import GProp_GProps
from OCP.ShapeUpgrade import ShapeUpgrade_UnifySameDomain
from OCP.TopAbs import TopAbs_SOLID
from OCP.TopoDS import TopoDS_Shape, TopoDS_Wire

from rendscope.geometry import sweeps
from rendscope.geometry.booleans import as_mesh, combined_mesh
from rendscope.geometry.sweeps import CENTRE, END, RADIUS, START, Sweep, other_axes
from rendscope.kernel.deadline import deadline
from rendscope.kernel.meshing import to_part
from rendscope.kernel.topology import compound, explore
from rendscope.kernel.writing import as_step

# How near two faces must lie to be taken for one, in tolerances. Each is tried in turn.
_FUZZ = (0.1, 1.0, 0.001, 0.4)
_NEGLIGIBLE = 0.005  # the share of the volume that may be lost to sweeps which the kernel fails on


def build(
    parts: Sequence[Sweep], tolerance: float, seconds: float
) -> tuple[ndarray, ndarray, bytes, bool] | None:
    """The largest body that the sweeps make, or None if the kernel cannot make it.

    Returns its mesh's vertices and triangles, its STEP file, and whether every sweep went into it.
    """
    with deadline(seconds):
        first, *added = (part for part in parts if not part.cut)
        if (shape := _swept(first)) is None:
            return None
        builder = _Builder(shape, as_mesh(first, tolerance / 8), tolerance)
        builder.apply(added)
        builder.apply([part for part in parts if part.cut])
        body = _merged(max(explore(builder.shape, TopAbs_SOLID), key=volume))
        expected = combined_mesh(parts, tolerance)
        if (
            abs(volume(body) - expected.volume())
            > _NEGLIGIBLE * volume(body) + tolerance * expected.surface_area()
        ):
            return None
        part = to_part(body, Counter())
        _, firsts, which = np.unique((part.vertices / tolerance * 1e3).round(), True, True, axis=0)
        triangles = which[part.triangles]
        triangles = triangles[(triangles != np.roll(triangles, 1, 1)).all(1)]
        return part.vertices[firsts], triangles, as_step(body, "solid", {}), builder.whole


def volume(shape: TopoDS_Shape) -> float:
    sums = GProp_GProps()
    BRepGProp.VolumeProperties_s(shape, sums)
    return float(sums.Mass())


@dataclass
class _Builder:
    """The kernel can return a valid shape that is not the answer, so each boolean is checked against meshes."""

    shape: TopoDS_Shape
    mesh: Manifold
    tolerance: float
    whole: bool = True

    def apply(self, parts: list[Sweep]) -> None:
        """All at once, or else half at a time. A sweep that fails alone is left out."""
        if not parts:
            return
        tools, cut = [tool for part in parts if (tool := _swept(part)) is not None], parts[0].cut
        meshes = [as_mesh(part, self.tolerance / 8) for part in parts]
        mesh = Manifold.batch_boolean([self.mesh, *meshes], OpType.Subtract if cut else OpType.Add)
        for fuzz in _FUZZ[: len(_FUZZ) if len(parts) == 1 else 1] if len(tools) == len(parts) else ():
            result = _boolean(self.shape, tools, cut, fuzz * self.tolerance)
            near = (
                result is not None
                and abs(volume(result) - mesh.volume()) < self.tolerance / 3 * mesh.surface_area()
            )
            if near and BRepCheck_Analyzer(result).IsValid():
                self.shape, self.mesh = result, mesh
                return
        if len(parts) == 1:
            self.whole = False
        else:
            self.apply(parts[: len(parts) // 2])
            self.apply(parts[len(parts) // 2 :])


def _boolean(shape: TopoDS_Shape, tools: list[TopoDS_Shape], cut: bool, fuzz: float) -> TopoDS_Shape | None:
    operation = BRepAlgoAPI_Cut() if cut else BRepAlgoAPI_Fuse()
    arguments, others = List_TopoDS_Shape(), List_TopoDS_Shape()
    arguments.Append(shape)
    for tool in tools:
        others.Append(tool)
    operation.SetArguments(arguments)
    operation.SetTools(others)
    operation.SetFuzzyValue(fuzz)
    operation.SetNonDestructive(True)
    operation.Build()
    return compound(explore(operation.Shape(), TopAbs_SOLID)) if operation.IsDone() else None


def _merged(shape: TopoDS_Shape) -> TopoDS_Shape:
    """With neighbouring faces of one surface made one face."""
    merging = ShapeUpgrade_UnifySameDomain(shape)
    merging.Build()
    result = merging.Shape()
    same = abs(volume(result) - volume(shape)) < 1e-4 * volume(shape)
    return result if same and BRepCheck_Analyzer(result).IsValid() else shape


def _swept(part: Sweep) -> TopoDS_Shape | None:
    axes, origin = np.eye(3)[[*other_axes(part.axis), part.axis]], np.zeros(3)
    if part.centre is None:
        origin[part.axis], plane = part.span[0], axes[:2]
    else:
        origin[other_axes(part.axis)], plane = part.centre, axes[[2, 0]]
    wires = [_wire(loop, origin, plane) for loop in part.oriented_loops]
    if None in wires:
        return None
    face = BRepBuilderAPI_MakeFace(gp_Pln(gp_Pnt(*origin), gp_Dir(*np.cross(*plane))), wires[0], False)
    for hole in wires[1:]:
        face.Add(hole)
    if part.centre is None:
        making = BRepPrimAPI_MakePrism(face.Face(), gp_Vec(*axes[2] * (part.span[1] - part.span[0])))
    else:
        making = BRepPrimAPI_MakeRevol(face.Face(), gp_Ax1(gp_Pnt(*origin), gp_Dir(*axes[2])))
    return making.Shape() if making.IsDone() else None


def _wire(loop: ndarray, origin: ndarray, plane: ndarray) -> TopoDS_Wire | None:
    """An arc keeps its true circle, and the vertices at its ends are made wide enough to reach it."""
    onward = (loop[:, RADIUS] != 0) & (loop[:, 4:] == np.roll(loop[:, 4:], 1, 0)).all(1)
    if onward.all():
        loop = sweeps.circle(loop[0, CENTRE], abs(loop[0, RADIUS]))[:1] * [
            1,
            1,
            1,
            1,
            1,
            1,
            np.sign(loop[0, RADIUS]),
        ]
    else:
        loop = loop[~onward]
    loop[:, END] = np.roll(loop[:, START], -1, 0)
    starts, ends = (abs(sweeps.offsets_from(loop, loop[:, end])[0]) for end in (START, END))
    builder, wire, vertices = BRep_Builder(), TopoDS_Wire(), []
    for corner, gap in zip(
        origin + loop[:, START] @ plane, np.maximum(starts, np.roll(ends, 1)), strict=True
    ):
        vertices.append(BRepBuilderAPI_MakeVertex(gp_Pnt(*corner)).Vertex())
        builder.UpdateVertex(vertices[-1], 1.1 * gap + 1e-7)
    builder.MakeWire(wire)
    for edge, first, last in zip(loop, vertices, [*vertices[1:], vertices[0]], strict=True):
        if radius := edge[RADIUS]:
            place = gp_Ax2(
                gp_Pnt(*origin + edge[CENTRE] @ plane), gp_Dir(*np.cross(*plane) * radius), gp_Dir(*plane[0])
            )
            making = BRepBuilderAPI_MakeEdge(gp_Circ(place, abs(radius)), first, last)
        else:
            making = BRepBuilderAPI_MakeEdge(first, last)
        if not making.IsDone():
            return None
        builder.Add(wire, making.Edge())
    wire.Closed(True)
    return wire
