"""A DXF file as an ezdxf document."""

import io
import logging
import os
import re
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import product
from pathlib import Path, PurePosixPath
from typing import Any

from ezdxf import recover
from ezdxf.document import Drawing as Document
from ezdxf.filemanagement import readfile
from ezdxf.layouts.layout import Layout
from ezdxf.lldxf.const import DXFError
from ezdxf.lldxf.tagger import binary_tags_loader
from ezdxf.lldxf.types import DXFTag, tag_type
from ezdxf.lldxf.validator import binary_dxf_info, is_binary_dxf_file, is_dxf_file

from rendscope.dependencies import depend_on, folded
from rendscope.errors import FormatError
from rendscope.progress import Progress
from rendscope.readers.dxf_header import MARKED_UTF8, encoding_of
from rendscope.readers.dxf_plain import UNSUITED, ShortCut
from rendscope.readers.dxf_text import readable
from rendscope.readers.files import first_bytes, inside, lines_of

# ezdxf remarks on every oddity in a file. What matters to a person is in the reader's own report.
logging.getLogger("ezdxf").addHandler(logging.NullHandler())

_TAIL_BYTES = 4096


def open_document(path: Path, skipped: Counter[str]) -> Document:
    encoding = encoding_of(path)
    try:
        if is_binary_dxf_file(str(path)):
            return Document.load(_binary_tags(path.read_bytes(), encoding))
        if encoding != MARKED_UTF8:
            return readfile(path, encoding)
        with path.open(encoding=encoding, errors="surrogateescape") as text:
            return Document.read(text)
    except MemoryError:
        raise
    except Exception as first:  # a damaged file makes ezdxf fail in many ways
        with path.open("rb") as file:
            head = file.read(_TAIL_BYTES)
            file.seek(max(0, path.stat().st_size - _TAIL_BYTES))
            tail = file.read()
        if b"SECTION" not in head.upper():
            utf16 = b"SECTION" in head.replace(b"\0", b"")
            raise FormatError(
                "saved as UTF-16, which DXF does not allow" if utf16 else "not a DXF file"
            ) from first
        # Recovery would give the part that is there as if it were the drawing.
        if b"EOF" not in tail and not tail.rstrip().endswith(b"ENDSEC"):
            raise FormatError("the file is cut short: it ends before its EOF mark") from first
        try:
            document, auditor = recover.read(io.BytesIO(_tidied(_escaped(path.read_bytes(), encoding))))
        except Exception as second:
            raise FormatError(f"the DXF is damaged: {second or first}") from second
    skipped["damaged item"] += len(auditor.errors)
    return document


def _binary_tags(data: bytes, encoding: str) -> Iterator[DXFTag]:
    """ezdxf takes any code page that it does not know for Windows' Western one, so its text is decoded again."""
    taken = "utf-8" if encoding == "utf-8" else binary_dxf_info(data).encoding
    for tag in binary_tags_loader(data):
        if isinstance(tag.value, str) and not tag.value.isascii():
            tag = DXFTag(tag.code, tag.value.encode(taken, "surrogateescape").decode(encoding, "replace"))
        yield tag


def _escaped(data: bytes, encoding: str) -> bytes:
    """The data with DXF's own escapes for the letters past ASCII, which mean the same in every code page."""
    text = re.sub("[\x80-\uffff]", lambda found: f"\\U+{ord(found[0]):04X}", data.decode(encoding, "replace"))
    return text.encode()


def _tidied(data: bytes) -> bytes:
    """Recovery loses a section with spaces after its name, and digits after a comma. It fails on the handle 0."""
    lines = lines_of(data.lstrip())
    for at in range(1, len(lines), 2):
        if b"," in lines[at] and tag_type(int(lines[at - 1])) is float:
            lines[at] = lines[at].replace(b",", b".")
        elif lines[at] == b"0" and int(lines[at - 1]) == 5:
            lines[at - 1] = b"999"  # a comment
    return b"\n".join(lines)


def open_quickly(path: Path, skipped: Counter[str], progress: Progress) -> tuple[Document, ShortCut]:
    """A document that is good only for reading, as most of its plain entities are in the short cut."""
    short_cut, size = ShortCut(), path.stat().st_size
    tags: deque[DXFTag] = deque()
    with suppress(DXFError, StopIteration, *UNSUITED):
        if (encoding := encoding_of(path)) == MARKED_UTF8 or is_dxf_file(str(path)):
            with path.open("rb") as raw, io.TextIOWrapper(raw, encoding, "surrogateescape") as text:
                tags = deque(short_cut.tags(text, lambda: progress("Reading", raw.tell() / size)))
    with suppress(Exception):  # `open_document` says what is wrong
        return Document.load(tags.popleft() for _ in range(len(tags))), short_cut
    return open_document(path, skipped), ShortCut()


def drawn_spaces(document: Document) -> list[Layout]:
    """The model or, if that is empty, the sheets that are not. The first of them is the drawing."""
    if not all(space.dxf_layout.is_alive for space in document.layouts):
        raise FormatError("the DXF is damaged: its list of sheets names one that is gone")
    spaces = sorted(document.layouts, key=lambda space: (not space.is_modelspace, space.dxf.taborder))
    if not spaces or not spaces[0].is_modelspace:
        raise FormatError("the DXF is damaged: it has no model space")
    drawn = [s for s in spaces if any(e.dxftype() not in ("POINT", "VIEWPORT") for e in s)]
    return drawn if drawn and not drawn[0].is_modelspace else spaces[:1]


def find_external(link: str, hosts: Sequence[Path]) -> Path:
    """An external reference, if it lies in or under the folder of the first of the drawings that lead to it."""
    # A link names the DWG on its author's machine, in any case of letters. A DXF of that name will do as well.
    given = PurePosixPath(link.replace("\\", "/").replace("\0", ""))
    top, here = hosts[0].parent, hosts[-1].parent.absolute()
    relative = [] if given.is_absolute() or ":" in link else [here / given.parent]
    folders = [inside(top, str(folder)) for folder in (*relative, here, top.absolute())]
    for folder, suffix in product(filter(None, folders), (".dxf", ".dwg")):
        depend_on(folder / (given.stem + suffix))
    files = [
        file for folder in folders if folder and os.path.isdir(folder) for file in sorted(folder.iterdir())
    ]
    named = {
        file.suffix.lower(): file
        for file in reversed(files)
        if folded(file.stem) == folded(given.stem) and file.is_file() and inside(top, str(file))
    }
    # A set of drawings that is there in both forms is read in the form that was opened.
    if not (path := named.get(hosts[0].suffix.lower()) or named.get(".dxf") or named.get(".dwg")):
        raise FormatError("not in the drawing's folder")
    if any(map(path.samefile, hosts)):
        raise FormatError("it refers back to itself")
    first_bytes(path)
    return path


def block_name(document: Document, name: str) -> str:
    """The name that a person knows. A dynamic block whose grips were moved is stored as a nameless copy."""
    layout = document.blocks.get(name)
    record: Any = layout.block_record if layout is not None else None
    if record and name.startswith("*") and record.has_xdata("AcDbBlockRepBTag"):
        original = document.entitydb.get(record.get_xdata("AcDbBlockRepBTag").get_first_value(1005, ""))
        record = original if original and original.dxftype() == "BLOCK_RECORD" else record
    return readable(record.dxf.name if record else name)
