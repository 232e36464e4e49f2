"""Walking over a shape."""

from collections.abc import Iterable, Iterator

from OCP.BRep import BRep_Builder
from OCP.BRepBuilderAPI import BRepBuilderAPI_Transform
from OCP.collections import IndexedMap_TopoDS_Shape_TopTools_ShapeMapHasher as ShapeIndex
from OCP.TopAbs import TopAbs_COMPOUND, TopAbs_FACE, TopAbs_SHAPE, TopAbs_ShapeEnum
from OCP.TopExp import TopExp_Explorer
from OCP.TopLoc import TopLoc_Location
from OCP.TopoDS import TopoDS, TopoDS_Compound, TopoDS_Face, TopoDS_Iterator, TopoDS_Shape

__all__ = ["ShapeIndex", "compound", "explore", "faces_of", "placed_copies"]


def explore(
    shape: TopoDS_Shape, kind: TopAbs_ShapeEnum, outside: TopAbs_ShapeEnum = TopAbs_SHAPE
) -> Iterator[TopoDS_Shape]:
    """Each use of a sub-shape of this kind, but for those within one of the kind `outside`."""
    explorer = TopExp_Explorer(shape, kind, outside)
    while explorer.More():
        yield explorer.Current()
        explorer.Next()


def faces_of(shape: TopoDS_Shape) -> list[TopoDS_Face]:
    return [TopoDS.Face(face) for face in explore(shape, TopAbs_FACE)]


def compound(shapes: Iterable[TopoDS_Shape]) -> TopoDS_Compound:
    whole, builder = TopoDS_Compound(), BRep_Builder()
    builder.MakeCompound(whole)
    for shape in shapes:
        builder.Add(whole, shape)
    return whole


def placed_copies(shape: TopoDS_Shape) -> list[TopoDS_Shape]:
    """Each use of a body, with geometry of its own that lies where the use puts it."""
    if shape.ShapeType() != TopAbs_COMPOUND:
        move = shape.Location().Transformation()
        return [BRepBuilderAPI_Transform(shape.Located(TopLoc_Location()), move, True, True).Shape()]
    copies, members = [], TopoDS_Iterator(shape)
    while members.More():
        copies += placed_copies(members.Value())
        members.Next()
    return copies
