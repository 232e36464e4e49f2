"""STEP files, and assemblies whose parts are in other files."""

import io
import re
from collections import Counter
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from OCP.collections import DataMap_TCollection_AsciiString_TCollection_AsciiString as Settings
from OCP.collections import Sequence_TDF_Label
from OCP.IFSelect import IFSelect_RetDone
from OCP.STEPCAFControl import STEPCAFControl_Reader
from OCP.STEPConstruct import STEPConstruct_ExternRefs
from OCP.STEPControl import STEPControl_Reader
from OCP.TCollection import TCollection_AsciiString, TCollection_ExtendedString
from OCP.TDocStd import TDocStd_Document
from OCP.TopoDS import TopoDS_Shape
from OCP.XCAFDoc import XCAFDoc_DocumentTool

from rendscope import limits
from rendscope.dependencies import depend_on, folded
from rendscope.errors import FormatError
from rendscope.kernel.deadline import parsing
from rendscope.kernel.hidden import without_invisible
from rendscope.kernel.meshing import MANY_LOOPS
from rendscope.kernel.step_text import contents, may_link, without_paths
from rendscope.kernel.topology import compound
from rendscope.readers.files import inside
from rendscope.readers.kinds import STEP


def load_step(path: Path, skipped: Counter[str]) -> TopoDS_Shape:
    data = contents(path)
    if may_link(data) and len(copies := _copies(path, skipped)) > 1:
        return _assembled([without_invisible(copy, skipped) for copy in copies.values()])
    reader = _parse(without_invisible(data, skipped))
    if damaged := reader.Model().GlobalCheck(True).NbFails():
        skipped["damaged entity"] += damaged
    # Mending borders that cross takes time as the square of a face's holes: minutes, on a perforated sheet.
    if re.search(rb"FACE\s*\([^(;]*\((?:\s*#\d+\s*,){%d}" % MANY_LOOPS, data):
        settings = Settings()
        for mode in ("FixSelfIntersectionMode", "FixIntersectingWiresMode"):
            settings.Bind(TCollection_AsciiString(f"FixShape.{mode}"), TCollection_AsciiString("0"))
        reader.SetShapeFixParameters(settings)
    reader.TransferRoots()
    broken = reader.WS().TransferReader().TransientProcess().CheckList(True)
    broken.Start()
    while broken.More():
        skipped["entity that could not be converted"] += 1
        broken.Next()
    return reader.OneShape()


def members(path: Path) -> list[Path]:
    """An assembly's files, its own first."""
    return list(_copies(path, Counter()))


def _parse(data: bytes) -> STEPControl_Reader:
    reader = STEPControl_Reader()
    with parsing(data):
        if reader.ReadStream("part", io.BytesIO(data)) != IFSelect_RetDone:
            raise FormatError("the STEP file is damaged")
    return reader


def _linked(data: bytes) -> set[str]:
    if not may_link(data):
        return set()
    reader = _parse(data)
    links = STEPConstruct_ExternRefs(reader.WS())
    links.LoadExternRefs()
    return {links.FileName(number + 1) for number in range(links.NbExternRefs())}


def _sibling(folder: Path, root: Path, name: str) -> Path | None:
    """Links often hold the author's whole path, or other letter case. None leads out of the root's folder."""
    name = name.replace("\\", "/")
    last, files = PurePosixPath(folded(name.rpartition("/")[2])), sorted(folder.iterdir())
    # Files are often packed or unpacked one by one, which changes their suffixes but not the links to them.
    names = [last.name, *(last.stem + suffix for suffix in STEP)]
    for each in names:
        depend_on(folder / each)
    options = [folder / name, *(path for each in names for path in files if folded(path.name) == each)]
    return next((path for option in options if (path := inside(root, str(option))) and path.is_file()), None)


def _copies(path: Path, skipped: Counter[str]) -> dict[Path, bytes]:
    """The kernel opens whatever a link names, so it gets copies whose links name each other: 0.stp, 1.stp and so on."""
    copies: dict[Path, bytes] = {}
    root = path.resolve()

    def copy(source: Path, above: tuple[Path, ...]) -> str:
        if source in above:
            raise FormatError(f"the assembly {source.name} contains itself")
        limits.check(len(above), limits.NESTING, "levels of nesting")
        if source not in copies:
            copies[source], names = without_paths(contents(source))
            for stand_in in sorted(_linked(copies[source]) & names.keys()):
                if target := _sibling(source.parent, root.parent, names[stand_in]):
                    name = copy(target, (*above, source))
                    copies[source] = copies[source].replace(f"'{stand_in}'".encode(), f"'{name}'".encode())
                else:
                    skipped[f"{names[stand_in]} is not in the assembly's folder"] = 1
        return f"{list(copies).index(source)}.stp"

    copy(root, ())
    return copies


def _assembled(copies: list[bytes]) -> TopoDS_Shape:
    with TemporaryDirectory() as scratch:
        for number, data in enumerate(copies):
            Path(scratch, f"{number}.stp").write_bytes(data)
        reader, document = STEPCAFControl_Reader(), TDocStd_Document(TCollection_ExtendedString("XmlXCAF"))
        if not reader.Perform(str(Path(scratch, "0.stp")), document):
            raise FormatError("the STEP assembly is damaged")
    shapes, roots = XCAFDoc_DocumentTool.ShapeTool_s(document.Main()), Sequence_TDF_Label()
    shapes.GetFreeShapes(roots)
    return compound(shapes.GetShape_s(root) for root in roots)
