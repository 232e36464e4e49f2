"""STEP, IGES and BREP files as shapes, in millimetres."""

import io
from collections import Counter
from itertools import islice
from pathlib import Path

from OCP.BinTools import BinTools
from OCP.BRep import BRep_Builder
from OCP.BRepTools import BRepTools
from OCP.IFSelect import IFSelect_RetDone
from OCP.IGESControl import IGESControl_Reader
from OCP.TopAbs import TopAbs_EDGE, TopAbs_FACE
from OCP.TopoDS import TopoDS_Shape

from rendscope import limits
from rendscope.errors import FormatError
from rendscope.kernel.step import load_step
from rendscope.kernel.topology import explore
from rendscope.readers.files import as_plain_text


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
    return shape


def _load_iges(path: Path, skipped: Counter[str]) -> TopoDS_Shape:
    reader = IGESControl_Reader()
    if reader.ReadFile(str(path)) != IFSelect_RetDone:
        raise FormatError("the IGES file is damaged")
    if failed := reader.NbRootsForTransfer() - reader.TransferRoots():
        skipped["entity that gave no shape"] += failed
    return reader.OneShape()


def _load_brep(path: Path, skipped: Counter[str]) -> TopoDS_Shape:
    shape, data = TopoDS_Shape(), path.read_bytes()
    if data.lstrip().startswith(b"Open CASCADE Topology"):
        BinTools.Read_s(shape, io.BytesIO(data))
    else:
        text = b"\n".join(line.rstrip() for line in as_plain_text(data).splitlines()) + b"\n"
        BRepTools.Read_s(shape, io.BytesIO(text), BRep_Builder())
    if shape.IsNull():
        raise FormatError("the BREP file is damaged or cut short")
    # A mesh that came with the file may be of any quality.
    BRepTools.Clean_s(shape)
    return shape
