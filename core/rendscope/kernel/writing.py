"""Shapes as STEP files."""

import io
import re
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from OCP.BRepBuilderAPI import BRepBuilderAPI_Transform
from OCP.IFSelect import IFSelect_RetDone
from OCP.Interface import Interface_Static
from OCP.Quantity import Quantity_Color, Quantity_TOC_sRGB
from OCP.STEPCAFControl import STEPCAFControl_Writer
from OCP.TCollection import TCollection_ExtendedString
from OCP.TDataStd import TDataStd_Name
from OCP.TDocStd import TDocStd_Document
from OCP.TopAbs import TopAbs_COMPOUND
from OCP.TopLoc import TopLoc_Location
from OCP.TopoDS import TopoDS_Iterator, TopoDS_Shape
from OCP.XCAFDoc import XCAFDoc_ColorSurf, XCAFDoc_DocumentTool

from rendscope.errors import RendscopeError
from rendscope.kernel.loading import load
from rendscope.kernel.topology import compound, faces_of

Mark = tuple[str, str]  # a face's name, and its colour as "#rrggbb"


def marked_copy(path: Path, form: str, marks: Mapping[int, Mark]) -> bytes:
    return as_step(compound(_placed_copies(load(path, form, Counter()))), path.stem, marks)


def _placed_copies(shape: TopoDS_Shape) -> list[TopoDS_Shape]:
    """Each use of a body gets faces of its own, so that colouring one leaves the others."""
    if shape.ShapeType() != TopAbs_COMPOUND:
        move = shape.Location().Transformation()
        return [BRepBuilderAPI_Transform(shape.Located(TopLoc_Location()), move, True).Shape()]
    copies, members = [], TopoDS_Iterator(shape)
    while members.More():
        copies += _placed_copies(members.Value())
        members.Next()
    return copies


def as_step(shape: TopoDS_Shape, name: str, marks: Mapping[int, Mark]) -> bytes:
    """In millimetres."""
    document, writer = TDocStd_Document(TCollection_ExtendedString("XmlXCAF")), STEPCAFControl_Writer()
    shapes = XCAFDoc_DocumentTool.ShapeTool_s(document.Main())
    colours = XCAFDoc_DocumentTool.ColorTool_s(document.Main())
    whole, faces = shapes.AddShape(shape, False), faces_of(shape)
    TDataStd_Name.Set_s(whole, _text(name))
    for number, (caption, colour) in marks.items():
        face = shapes.AddSubShape(whole, faces[number])
        red, green, blue = (value / 255 for value in bytes.fromhex(colour[1:]))
        colours.SetColor(face, Quantity_Color(red, green, blue, Quantity_TOC_sRGB), XCAFDoc_ColorSurf)
        TDataStd_Name.Set_s(face, _text(caption))
    Interface_Static.SetIVal_s("write.stepcaf.subshapes.name", 1)
    stream = io.BytesIO()
    if not writer.Transfer(document) or writer.WriteStream(stream) != IFSelect_RetDone:
        raise RendscopeError("OpenCASCADE could not write the part as STEP")
    return stream.getvalue()


def _text(text: str) -> TCollection_ExtendedString:
    """In STEP's own escapes, which the kernel does not write. It does double an apostrophe."""

    def escaped(found: re.Match[str]) -> str:
        return f"\\X2\\{found[0].encode('utf-16-be', 'replace').hex().upper()}\\X0\\"

    return TCollection_ExtendedString(re.sub(r"[^ -\[\]-~]+", escaped, text), True)
