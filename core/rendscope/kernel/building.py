"""Builds a solid from extrusions and revolutions."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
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
from rendscope.geometry.sweeps import CENTRE, END, RADIUS, START, Sweep, other_axes
from rendscope.kernel.deadline import deadline
from rendscope.kernel.meshing import to_part
from rendscope.kernel.topology import compound, explore
from rendscope.kernel.writing import as_step

# How near two faces must lie to be taken for one, in tolerances. Each is tried in turn.
_FUZZ = (0.01, 0.3, 1.0, 0.0)


def build(
    parts: Sequence[Sweep], tolerance: float, seconds: float
) -> tuple[ndarray, ndarray, bytes, bool] | None:
    """A mesh's vertices and triangles, a STEP file, and whether every sweep went into one valid solid."""
    with deadline(seconds):
        shape, whole = combined(parts, tolerance)
        if shape is None:
            return None
        part = to_part(shape, Counter())
        _, first, which = np.unique((part.vertices / tolerance * 1e3).round(), True, True, axis=0)
        triangles = which[part.triangles]
        triangles = triangles[(triangles != np.roll(triangles, 1, 1)).all(1)]
        return part.vertices[first], triangles, as_step(shape, "solid", {}), whole


def combined(parts: Sequence[Sweep], tolerance: float) -> tuple[TopoDS_Shape | None, bool]:
    """The largest body, and whether it is all that the sweeps describe."""
    made = [(part.cut, shape) for part in parts if (shape := _swept(part)) is not None]
    added, cuts = ([shape for cut, shape in made if cut == wanted] for wanted in (False, True))
    if not added:
        return None, False
    shape, fused = _applied(added[0], added[1:], False, tolerance)
    shape, cut = _applied(_merged(shape), cuts, True, tolerance)
    bodies = sorted(explore(shape, TopAbs_SOLID), key=volume)
    lost = sum(map(volume, bodies[:-1])) > 1e-3 * volume(bodies[-1])
    return _merged(bodies[-1]), len(made) == len(parts) and fused and cut and not lost


def volume(shape: TopoDS_Shape) -> float:
    sums = GProp_GProps()
    BRepGProp.VolumeProperties_s(shape, sums)
    return float(sums.Mass())


def _applied(
    shape: TopoDS_Shape, tools: list[TopoDS_Shape], cut: bool, tolerance: float
) -> tuple[TopoDS_Shape, bool]:
    """Applies all the tools at once, or else half at a time. A tool that fails alone is left out."""
    if not tools:
        return shape, True
    for fuzz in _FUZZ if len(tools) == 1 else _FUZZ[:1]:
        if (result := _boolean(shape, tools, cut, fuzz * tolerance)) is not None:
            return result, True
    if len(tools) == 1:
        return shape, False
    shape, first = _applied(shape, tools[: len(tools) // 2], cut, tolerance)
    shape, second = _applied(shape, tools[len(tools) // 2 :], cut, tolerance)
    return shape, first and second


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
    if not operation.IsDone():
        return None
    result = compound(explore(operation.Shape(), TopAbs_SOLID))
    before, after = volume(shape), volume(result)
    # The kernel can return a valid shape that is plainly not the answer.
    change = (before - after if cut else after - before) / before
    sound = after > 0 and -1e-4 < change < sum(map(volume, tools)) / before + 1e-4
    return result if sound and BRepCheck_Analyzer(result).IsValid() else None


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
    wires = [
        _wire(
            loop if (sweeps.area(loop) > 0) == (number == 0) else sweeps.backwards(loop)[::-1], origin, plane
        )
        for number, loop in enumerate(part.loops)
    ]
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
