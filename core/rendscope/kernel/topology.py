"""Walking over a shape."""

from collections.abc import Iterable, Iterator

from OCP.BRep import BRep_Builder
from OCP.collections import IndexedMap_TopoDS_Shape_TopTools_ShapeMapHasher as ShapeIndex
from OCP.TopAbs import TopAbs_FACE, TopAbs_SHAPE, TopAbs_ShapeEnum
from OCP.TopExp import TopExp_Explorer
from OCP.TopoDS import TopoDS, TopoDS_Compound, TopoDS_Face, TopoDS_Shape

__all__ = ["ShapeIndex", "compound", "explore", "faces_of"]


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
