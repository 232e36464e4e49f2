"""What readers need to know about files: their true type, and which linked ones may be opened."""

from __future__ import annotations

import codecs
import io
import os
import re
import warnings
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from rendscope import limits
from rendscope.dependencies import depend_on
from rendscope.errors import FormatError, LimitError

if TYPE_CHECKING:
    from PIL.Image import Image

IMAGE_FORMATS = ["PNG", "JPEG", "TIFF", "BMP", "GIF", "WEBP", "PPM"]
HEAD_BYTES = 2048
_SIGNATURES = {".dwg": rb"AC10\d\d|AC[12]\.\d", ".pdf": rb"%PDF"}
_FOREIGN = [
    (_SIGNATURES[".dwg"], "this is a DWG file; rename it to end in .dwg, or save it as DXF"),
    (_SIGNATURES[".pdf"], "this is a PDF file, not {expected}"),
    (
        rb"\x89PNG|\xff\xd8\xff|GIF8|II\*\x00|MM\x00\*",
        "this is a picture made of pixels, not a vector {kind}",
    ),
    (rb"PK\x03\x04", "this is a ZIP archive; unpack it first"),
    (rb"ISO-10303-21", "this is a STEP part, not a {kind}"),
    (
        rb"(?is)[^<\w]*(<\?xml[^>]*>\s*|<!--.*?-->\s*){0,4}<(!doctype html|html|head|body)\b",
        "this is a web page, not a {kind}; download the file itself",
    ),
    (rb"version https://git-lfs", "this is a Git LFS pointer, not the {kind}; run git lfs pull"),
]
_EXPECTED = {"drawing": "an SVG or DXF drawing", "part": "a STEP, IGES or BREP part"}
_DXF = rb"AutoCAD Binary DXF|\s*(999\s|0\s+SECTION)", "this is a DXF file; rename it to end in .dxf"
_MISNAMED = {
    ".dxf": (rb"(?s)\W*(\?xml.*<)?svg", "this is an SVG file; rename it to end in .svg"),
    ".svg": _DXF,
    ".dwg": _DXF,
}


def first_bytes(path: Path) -> bytes:
    """The start of a file, once it is known to be there, not empty and not too large."""
    depend_on(path)
    if path.is_dir():
        raise FormatError("this is a folder, not a file")
    limits.check(path.stat().st_size, limits.FILE_BYTES, "bytes in a file")
    if not path.is_file():
        raise FormatError("this is a pipe or a device, not a file")
    with path.open("rb") as file:
        head = file.read(HEAD_BYTES)
    if len(head) < HEAD_BYTES and not as_plain_text(head).strip():
        raise FormatError("the file is empty")
    return head


def foreign_content(head: bytes, suffix: str, kind: str = "drawing") -> str | None:
    """Why a file that starts with `head` is not what its name says, if its first bytes tell."""
    if suffix in _SIGNATURES and kind == "drawing" and re.match(_SIGNATURES[suffix], head):
        return None
    signatures = [*_FOREIGN, _MISNAMED[suffix]] if suffix in _MISNAMED else _FOREIGN
    cause = next((cause for pattern, cause in signatures if re.match(pattern, head)), None)
    return cause and cause.format(kind=kind, expected=_EXPECTED.get(kind, f"a {kind}"))


def as_plain_text(data: bytes) -> bytes:
    """The data without the byte order mark that a Windows editor adds, which the kernel's parsers stop at."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16", "replace").encode()
    return data.removeprefix(codecs.BOM_UTF8)


def lines_of(data: bytes) -> list[bytes]:
    """The lines without spaces at their ends, whichever system or editor ended them."""
    return [line.rstrip() for line in data.replace(b"\r\r\n", b"\n").splitlines()]


def inside(folder: Path, name: str) -> Path | None:
    """Where a name given by a file leads, unless that is out of the folder."""
    top, named = Path(os.path.realpath(folder)), Path(os.path.abspath(folder / name))
    # Even asking about a path elsewhere can call the machine that it names.
    if "\0" in name or not (named.is_relative_to(top) or named.is_relative_to(os.path.abspath(folder))):
        return None
    try:
        path = Path(os.path.realpath(named))
    except UnicodeError:  # no file can have this name
        return None
    if not path.is_relative_to(top):
        return None
    depend_on(named)
    return path


def linked_bytes(folder: Path, link: str, skipped: Counter[str]) -> bytes | None:
    """A linked picture, if it lies in or under the drawing's folder. Nothing is ever fetched."""
    link = link.replace("\\", "/")
    # Links often hold a whole path from the author's machine, with the picture now beside the drawing.
    if not re.match(r"(?i)(?!file:)[a-z]{2,}://", link):
        relative = [] if link.startswith("/") or ":" in link else [link]
        for name in [*relative, link.rpartition("/")[2]]:
            path = inside(folder, name)
            if path and os.path.isfile(path):
                limits.check(path.stat().st_size, limits.UNPACKED_BYTES, "bytes in a linked picture")
                return path.read_bytes()
    skipped["picture that is not in the drawing's folder"] += 1
    return None


def picture_size(data: bytes, skipped: Counter[str]) -> tuple[int, int] | None:
    try:
        return open_image(io.BytesIO(data)).size
    except (OSError, ValueError, LimitError):
        skipped["unreadable picture"] += 1
        return None


def open_image(source: Path | BinaryIO) -> Image:
    """Opens an image and checks its size, before any pixel is decoded."""
    from PIL import Image

    # It remarks on odd metadata, and on sizes that are within the limit here.
    warnings.filterwarnings("ignore", module="PIL")
    try:
        image = Image.open(source, formats=IMAGE_FORMATS)
    except Image.DecompressionBombError as error:
        raise LimitError(f"more than the limit of {limits.PIXELS:,} pixels on a page") from error
    limits.check(image.width * image.height, limits.PIXELS, "pixels on a page")
    return image
