"""A part's orthographic views and sections, by hidden-line removal."""

from collections import Counter
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy import ndarray
from OCP.BRepAdaptor import BRepAdaptor_Curve
from OCP.BRepAlgoAPI import BRepAlgoAPI_Common, BRepAlgoAPI_Cut
from OCP.BRepBuilderAPI import BRepBuilderAPI_MakeFace
from OCP.BRepPrimAPI import BRepPrimAPI_MakePrism
from OCP.GCPnts import GCPnts_TangentialDeflection
from OCP.GeomAbs import GeomAbs_CurveType
from OCP.gp import gp_Ax2, gp_Dir, gp_Pln, gp_Pnt, gp_Vec
from OCP.HLRAlgo import HLRAlgo_Projector
from OCP.HLRBRep import HLRBRep_Algo, HLRBRep_HLRToShape
from OCP.ShapeUpgrade import ShapeUpgrade_UnifySameDomain
from OCP.TopAbs import TopAbs_EDGE
from OCP.TopoDS import TopoDS, TopoDS_Shape

from rendscope.geometry.curves import CurveBuilder, Curves
from rendscope.kernel.deadline import deadline
from rendscope.kernel.loading import load
from rendscope.kernel.meshing import diagonal_of, to_part
from rendscope.kernel.topology import explore

_SECONDS = 60
_SAG = 2e-5  # of the part's diagonal, for curves that are neither lines nor circles


class Projected(NamedTuple):
    visible: Curves
    hidden: Curves
    tangent: Curves  # the visible edges across which the surface is smooth
    cut: ndarray  # (T, 3, 2) triangles that cover a section's face


def project(path: Path, form: str, views: list[tuple[ndarray, float | None]]) -> list[Projected]:
    """Each view is its right, up and toward-the-viewer (3, 3), and for a section the plane's place along the last."""
    with deadline(_SECONDS):
        # Exporters split cylinders in two, and a drawing shows no line there.
        merging = ShapeUpgrade_UnifySameDomain(load(path, form, Counter()))
        merging.Build()
        return [_projected(merging.Shape(), frame, plane) for frame, plane in views]


def _projected(shape: TopoDS_Shape, frame: ndarray, plane: float | None) -> Projected:
    size, cut = diagonal_of(shape), np.zeros((0, 3, 2))
    if plane is not None:
        reach = 100 * size
        knife = BRepBuilderAPI_MakeFace(
            gp_Pln(gp_Pnt(*frame[2] * plane), gp_Dir(*frame[2])), -reach, reach, -reach, reach
        ).Face()
        face = to_part(BRepAlgoAPI_Common(shape, knife).Shape(), Counter())
        cut = face.vertices[face.triangles] @ frame[:2].T
        shape = BRepAlgoAPI_Cut(shape, BRepPrimAPI_MakePrism(knife, gp_Vec(*frame[2] * size)).Shape()).Shape()
    removal = HLRBRep_Algo()
    removal.Add(shape)
    removal.Projector(HLRAlgo_Projector(gp_Ax2(gp_Pnt(), gp_Dir(*frame[2]), gp_Dir(*frame[0]))))
    removal.Update()
    removal.Hide()
    found = HLRBRep_HLRToShape(removal)
    return Projected(
        _curves([found.VCompound(), found.OutLineVCompound()], size),
        _curves([found.HCompound(), found.OutLineHCompound()], size),
        _curves([found.Rg1LineVCompound()], size),
        cut,
    )


def _curves(shapes: list[TopoDS_Shape], size: float) -> Curves:
    builder = CurveBuilder()
    for edge in (edge for shape in shapes if not shape.IsNull() for edge in explore(shape, TopAbs_EDGE)):
        curve = BRepAdaptor_Curve(TopoDS.Edge(edge))
        if curve.GetType() == GeomAbs_CurveType.GeomAbs_Circle:
            circle = curve.Circle()
            u, v = (
                np.array(axis.Direction().Coord()[:2]) * circle.Radius()
                for axis in (circle.XAxis(), circle.YAxis())
            )
            builder.conic(
                circle.Location().Coord()[:2],
                u.tolist(),
                v.tolist(),
                curve.FirstParameter(),
                curve.LastParameter(),
            )
        else:
            steps = GCPnts_TangentialDeflection(curve, 0.15, _SAG * size)
            points = [steps.Value(number + 1).Coord()[:2] for number in range(steps.NbPoints())]
            for start, end in zip(points, points[1:], strict=False):
                builder.line(start, end)
    return builder.build()
