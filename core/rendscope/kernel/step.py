"""STEP files, and assemblies whose parts are in other files."""

import io
import re
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from OCP.collections import Sequence_TDF_Label
from OCP.IFSelect import IFSelect_RetDone
from OCP.STEPCAFControl import STEPCAFControl_Reader
from OCP.STEPConstruct import STEPConstruct_ExternRefs
from OCP.STEPControl import STEPControl_Reader
from OCP.TCollection import TCollection_ExtendedString
from OCP.TDocStd import TDocStd_Document
from OCP.TopoDS import TopoDS_Shape
from OCP.XCAFDoc import XCAFDoc_DocumentTool

from rendscope import limits
from rendscope.errors import FormatError
from rendscope.kernel.topology import compound
from rendscope.readers.files import as_plain_text, inside


def load_step(path: Path, skipped: Counter[str]) -> TopoDS_Shape:
    data = _contents(path)
    reader = _parse(data)
    if _linked_names(data, reader):
        return _load_assembly(path, skipped)
    reader.TransferRoots()
    broken = reader.WS().TransferReader().TransientProcess().CheckList(True)
    broken.Start()
    while broken.More():
        skipped["entity that could not be converted"] += 1
        broken.Next()
    return reader.OneShape()


def _contents(path: Path) -> bytes:
    limits.check(path.stat().st_size, limits.FILE_BYTES, "bytes in a file")
    data = as_plain_text(path.read_bytes())
    if b"END-ISO-10303-21" not in data:
        raise FormatError(f"the STEP file {path.name} is cut short")
    return data


def _parse(data: bytes) -> STEPControl_Reader:
    reader = STEPControl_Reader()
    if reader.ReadStream("part", io.BytesIO(data)) != IFSelect_RetDone:
        raise FormatError("the STEP file is damaged")
    return reader


def _linked_names(data: bytes, reader: STEPControl_Reader) -> set[str]:
    if b"DOCUMENT" not in data:
        return set()
    links = STEPConstruct_ExternRefs(reader.WS())
    links.LoadExternRefs()
    names = (links.FileName(number + 1) for number in range(links.NbExternRefs()))
    # Parts also link to their drawings and data sheets.
    return {name for name in names if name and re.search(r"(?i)\.(ste?p|p21)$", name.strip())}


def _sibling(folder: Path, root: Path, name: str) -> Path | None:
    """Links often hold the author's whole path, or other letter case. None leads out of the root's folder."""
    name = name.strip().replace("\\", "/")
    last = name.rpartition("/")[2].casefold()
    options = [folder / name, *(path for path in sorted(folder.iterdir()) if path.name.casefold() == last)]
    return next((path for option in options if (path := inside(root, str(option))) and path.is_file()), None)


def _load_assembly(path: Path, skipped: Counter[str]) -> TopoDS_Shape:
    """The kernel opens whatever a link names, so it gets copies whose links name only each other."""
    with TemporaryDirectory() as scratch:
        copies: dict[Path, str] = {}

        def stage(source: Path, above: tuple[Path, ...]) -> str:
            if source in above:
                raise FormatError(f"the assembly {source.name} contains itself")
            limits.check(len(above), limits.NESTING, "levels of nesting")
            if source not in copies:
                data = _contents(source)
                copies[source] = f"{len(copies)}.stp"
                # Line breaks mean nothing in STEP, and may fall within a name.
                data = re.sub(rb"[\r\n]", b"", data)
                data = re.sub(rb"EXTERNAL_SOURCE\s*\([^;]*;", b"EXTERNAL_SOURCE(IDENTIFIER(''));", data)
                renamed = {}
                for name in sorted(_linked_names(data, _parse(data))):
                    if target := _sibling(source.parent, path.parent, name):
                        copy = stage(target, (*above, source))
                    else:
                        skipped[f"{name} is not in the assembly's folder"], copy = 1, "missing.stp"
                    renamed[name.replace("'", "''").encode()] = copy.encode()
                data = _with_links(data, renamed)
                Path(scratch, copies[source]).write_bytes(data)
            return copies[source]

        reader, document = STEPCAFControl_Reader(), TDocStd_Document(TCollection_ExtendedString("XmlXCAF"))
        if not reader.Perform(str(Path(scratch, stage(path.resolve(), ()))), document):
            raise FormatError("the STEP assembly is damaged")
    shapes, roots = XCAFDoc_DocumentTool.ShapeTool_s(document.Main()), Sequence_TDF_Label()
    shapes.GetFreeShapes(roots)
    return compound(shapes.GetShape_s(root) for root in roots)


def _with_links(data: bytes, renamed: dict[bytes, bytes]) -> bytes:
    """Every other text that could be taken for a path loses its separators."""

    def rename(text: re.Match[bytes]) -> bytes:
        return b"'%s'" % renamed.get(text[1], re.sub(rb"[/\\:]", b"_", text[1]))

    return re.sub(rb"'((?:[^']|'')*)'", rename, data)
