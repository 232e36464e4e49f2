"""A part of any number of faces: one plate with a grid of holes, so that its two large faces grow too."""

from math import ceil, sqrt
from pathlib import Path

from OCP.BRepBuilderAPI import (
    BRepBuilderAPI_MakeEdge,
    BRepBuilderAPI_MakeFace,
    BRepBuilderAPI_MakePolygon,
    BRepBuilderAPI_MakeWire,
)
from OCP.BRepPrimAPI import BRepPrimAPI_MakePrism
from OCP.gp import gp_Ax2, gp_Circ, gp_Dir, gp_Pnt, gp_Vec
from OCP.STEPControl import STEPControl_AsIs, STEPControl_Writer
from OCP.TopoDS import TopoDS_Shape, TopoDS_Wire

_PITCH, _THICKNESS = 10, 5


def plate_file(folder: Path, faces: int) -> Path:
    path = folder / f"plate-{faces}.step"
    if not path.exists():
        writer = STEPControl_Writer()
        writer.Transfer(perforated_plate(faces), STEPControl_AsIs)
        writer.Write(str(path))
    return path


def perforated_plate(faces: int) -> TopoDS_Shape:
    """Every fourth opening is square, and the rest are round."""
    openings = (faces - 6) * 4 // 7
    side = ceil(sqrt(openings))
    middle = _PITCH * (side - 1) / 2
    face = BRepBuilderAPI_MakeFace(_square(middle, middle, middle + _PITCH, 1))
    for number in range(openings):
        x, y = (_PITCH * place for place in divmod(number, side))
        face.Add(_circle(x, y, 2 + number % 3 / 2) if number % 4 else _square(x, y, 3, -1))
    return BRepPrimAPI_MakePrism(face.Face(), gp_Vec(0, 0, _THICKNESS)).Shape()


def _square(x: float, y: float, half: float, turn: int) -> TopoDS_Wire:
    corners = [gp_Pnt(x + half * u, y + half * v * turn, 0) for u, v in ((-1, -1), (1, -1), (1, 1), (-1, 1))]
    return BRepBuilderAPI_MakePolygon(*corners, True).Wire()


def _circle(x: float, y: float, radius: float) -> TopoDS_Wire:
    circle = gp_Circ(gp_Ax2(gp_Pnt(x, y, 0), gp_Dir(0, 0, -1)), radius)
    return BRepBuilderAPI_MakeWire(BRepBuilderAPI_MakeEdge(circle).Edge()).Wire()
