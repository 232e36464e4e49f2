"""STEP, IGES and BREP files as shapes, in millimetres."""

import io
import re
from collections import Counter
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from OCP.BinTools import BinTools
from OCP.BRep import BRep_Builder, BRep_Tool
from OCP.BRepTools import BRepTools
from OCP.IFSelect import IFSelect_RetDone
from OCP.IGESControl import IGESControl_Reader
from OCP.Interface import Interface_Static
from OCP.TopAbs import TopAbs_EDGE, TopAbs_FACE
from OCP.TopoDS import TopoDS_Shape

from rendscope import limits
from rendscope.errors import FormatError
from rendscope.kernel.deadline import parsing
from rendscope.kernel.hidden import HIDDEN, blanked_in_iges
from rendscope.kernel.meshing import diagonal_of
from rendscope.kernel.step import load_step
from rendscope.kernel.topology import compound, explore, faces_of, placed_copies
from rendscope.readers.files import as_plain_text, lines_of
from rendscope.readers.unpacking import unpacked

_BREP_END = rb"\*\s+[-+ie]\d+ \d+\s"  # after the last shape's list, the shape that the file is
_FARTHEST = 1e50  # the kernel's infinity is 1e100


def load(path: Path, form: str, skipped: Counter[str]) -> TopoDS_Shape:
    """A shape with at least one face."""
    shape = {"STEP": load_step, "IGES": _load_iges, "BREP": _load_brep}[form](path, skipped)
    faces = sum(1 for _ in islice(explore(shape, TopAbs_FACE), limits.FACES + 1))
    limits.check(faces, limits.FACES, "faces")
    if curves := sum(1 for _ in islice(explore(shape, TopAbs_EDGE, TopAbs_FACE), limits.CURVES)):
        skipped["curve on no face"] += curves
    if not faces:
        others = [what for what in skipped if what != "curve on no face"]
        raise FormatError(
            "the file holds only curves, and no faces"
            if curves and not others
            else "the file holds no faces" + (f": {', '.join(others)}" if others else "")
        )
    # A mesh that came with exact faces may be of any quality.
    BRepTools.Clean_s(shape)
    if any(face.Location().Transformation().ScaleFactor() != 1 for face in explore(shape, TopAbs_FACE)):
        shape = compound(placed_copies(shape))  # a placement that mirrors a solid turns it inside out
    if inexact := sum(not BRep_Tool.IsGeometric_s(face) for face in faces_of(shape)):
        skipped["face with only triangles and no exact surface, where no feature is sought"] += inexact
    if not diagonal_of(compound(explore(shape, TopAbs_FACE))) < _FARTHEST:
        raise FormatError("a face has no border, so the file is damaged")
    return shape


def _load_iges(path: Path, skipped: Counter[str]) -> TopoDS_Shape:
    text = _tidy_text(unpacked(path))
    if not re.search(rb"T[ 0]{6}1", text[-200:]):
        raise FormatError("the IGES file is cut short")
    blanked = blanked_in_iges(text)
    shape, failed = _converted_iges(text, only_visible=True)
    # A file that hides all its faces has nothing else to mean.
    if blanked and not any(True for _ in explore(shape, TopAbs_FACE)):
        (shape, failed), blanked = _converted_iges(text, only_visible=False), 0
    skipped += Counter({HIDDEN: blanked, "entity that gave no shape": failed})
    return shape


def _converted_iges(text: bytes, only_visible: bool) -> tuple[TopoDS_Shape, int]:
    """The shape, and how many entities gave none."""
    reader = IGESControl_Reader()
    reader.SetReadVisible(only_visible)
    Interface_Static.SetIVal_s("read.iges.onlyvisible", int(only_visible))  # for the members of groups
    with TemporaryDirectory() as scratch, parsing(text):  # this reader takes no stream
        (copy := Path(scratch, "part.igs")).write_bytes(text)
        if reader.ReadFile(str(copy)) != IFSelect_RetDone:
            raise FormatError("the IGES file is damaged")
    failed = reader.NbRootsForTransfer() - reader.TransferRoots()
    return reader.OneShape(), failed


def _load_brep(path: Path, skipped: Counter[str]) -> TopoDS_Shape:
    shape, data = TopoDS_Shape(), unpacked(path)
    with parsing(data):
        if data.lstrip().startswith(b"Open CASCADE Topology"):
            BinTools.Read_s(shape, io.BytesIO(data))
        elif re.search(_BREP_END, text := _tidy_text(data)):
            BRepTools.Read_s(shape, io.BytesIO(text), BRep_Builder())
    if shape.IsNull():
        raise FormatError("the BREP file is damaged or cut short")
    return shape


def _tidy_text(data: bytes) -> bytes:
    return b"\n".join(lines_of(as_plain_text(data).rstrip(b"\0\x1a \r\n"))) + b"\n"
