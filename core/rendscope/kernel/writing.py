"""Shapes as STEP files."""

import io
import re
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from OCP.BRep import BRep_Tool
from OCP.IFSelect import IFSelect_RetDone
from OCP.Interface import Interface_Static
from OCP.Quantity import Quantity_Color, Quantity_TOC_sRGB
from OCP.STEPCAFControl import STEPCAFControl_Controller, STEPCAFControl_Writer
from OCP.TCollection import TCollection_ExtendedString
from OCP.TDataStd import TDataStd_Name
from OCP.TDocStd import TDocStd_Document
from OCP.TopoDS import TopoDS_Shape
from OCP.XCAFDoc import XCAFDoc_ColorSurf, XCAFDoc_DocumentTool

from rendscope.errors import RendscopeError
from rendscope.kernel.loading import load
from rendscope.kernel.topology import compound, faces_of, placed_copies

Mark = tuple[str, str]  # a face's name, and its colour as "#rrggbb"


def marked_copy(path: Path, form: str, marks: Mapping[int, Mark]) -> bytes:
    # Each use of a body gets faces of its own, so that colouring one leaves the others.
    return as_step(compound(placed_copies(load(path, form, Counter()))), path.stem, marks)


def as_step(shape: TopoDS_Shape, name: str, marks: Mapping[int, Mark]) -> bytes:
    """The shape as a STEP file, in millimetres."""
    document = TDocStd_Document(TCollection_ExtendedString("XmlXCAF"))
    STEPCAFControl_Controller.Init_s()  # it defines the settings below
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
    # Only AP242 can hold a face that is nothing but triangles.
    exact = all(map(BRep_Tool.IsGeometric_s, faces))
    Interface_Static.SetCVal_s("write.step.schema", "AP214IS" if exact else "AP242DIS")
    writer, stream = STEPCAFControl_Writer(), io.BytesIO()
    if not writer.Transfer(document) or writer.WriteStream(stream) != IFSelect_RetDone:
        raise RendscopeError("OpenCASCADE could not write the part as STEP")
    return stream.getvalue()


def _text(text: str) -> TCollection_ExtendedString:
    """The text with STEP's escapes. The kernel writes none of them, except that it doubles an apostrophe."""

    def escaped(found: re.Match[str]) -> str:
        return f"\\X2\\{found[0].encode('utf-16-be', 'replace').hex().upper()}\\X0\\"

    return TCollection_ExtendedString(re.sub(r"[^ -\[\]-~]+", escaped, text), True)
