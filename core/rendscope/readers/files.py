"""What readers need to know about files: their true type, and which linked ones may be opened."""

import codecs
import io
import re
from collections import Counter
from pathlib import Path

from rendscope import limits
from rendscope.errors import FormatError

IMAGE_FORMATS = ["PNG", "JPEG", "TIFF", "BMP", "GIF", "WEBP"]
_FOREIGN = [
    (
        rb"AC10\d\d|AC[12]\.\d",
        "this is a DWG file; save it as DXF from a CAD program, or use ODA File Converter",
    ),
    (rb"%PDF", "this is a PDF file, not {expected}"),
    (
        rb"\x89PNG|\xff\xd8\xff|GIF8|II\*\x00|MM\x00\*",
        "this is a picture made of pixels, not a vector {kind}",
    ),
    (rb"PK\x03\x04", "this is a ZIP archive; unpack it first"),
    (rb"ISO-10303-21", "this is a STEP part, not a {kind}"),
    (
        rb"(?is)\W*(\?xml[^>]*>\s*<)?(!doctype html|html)",
        "this is a web page, not a {kind}; download the file itself",
    ),
    (rb"version https://git-lfs", "this is a Git LFS pointer, not the {kind}; run git lfs pull"),
]
_EXPECTED = {"drawing": "an SVG or DXF drawing", "part": "a STEP, IGES or BREP part"}
_MISNAMED = {
    ".dxf": (rb"(?s)\W*(\?xml.*<)?svg", "this is an SVG file; rename it to end in .svg"),
    ".svg": (rb"AutoCAD Binary DXF|\s*(999\s|0\s+SECTION)", "this is a DXF file; rename it to end in .dxf"),
}


def first_bytes(path: Path) -> bytes:
    """The start of a file, once it is known to be there, not empty and not too large."""
    if path.is_dir():
        raise FormatError("this is a folder, not a file")
    limits.check(path.stat().st_size, limits.FILE_BYTES, "bytes in a file")
    with path.open("rb") as file:
        head = file.read(2048)
    if not head.strip():
        raise FormatError("the file is empty")
    return head


def foreign_content(head: bytes, suffix: str, kind: str = "drawing") -> str | None:
    """Why a file that starts with `head` is not what its name says, if its first bytes tell."""
    signatures = [*_FOREIGN, _MISNAMED[suffix]] if suffix in _MISNAMED else _FOREIGN
    cause = next((cause for pattern, cause in signatures if re.match(pattern, head)), None)
    return cause and cause.format(kind=kind, expected=_EXPECTED[kind])


def as_plain_text(data: bytes) -> bytes:
    """Without the byte order mark that a Windows editor adds, which the kernel's parsers stop at."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16", "replace").encode()
    return data.removeprefix(codecs.BOM_UTF8)


def inside(folder: Path, name: str) -> Path | None:
    """Where a name given by a file leads, unless that is out of the folder."""
    path = (folder / name).resolve()
    return path if path.is_relative_to(folder.resolve()) else None


def linked_bytes(folder: Path, link: str, skipped: Counter[str]) -> bytes | None:
    """A linked picture, if it lies in or under the drawing's folder. Nothing is ever fetched."""
    link = link.replace("\\", "/")
    # Links often hold a whole path from the author's machine, with the picture now beside the drawing.
    if not re.match(r"(?i)(?!file:)[a-z]{2,}://", link):
        relative = [] if link.startswith("/") or ":" in link else [link]
        for name in [*relative, link.rpartition("/")[2]]:
            path = inside(folder, name)
            if path and path.is_file():
                limits.check(path.stat().st_size, limits.UNPACKED_BYTES, "bytes in a linked picture")
                return path.read_bytes()
    skipped["picture that is not in the drawing's folder"] += 1
    return None


def picture_size(data: bytes, skipped: Counter[str]) -> tuple[int, int] | None:
    from PIL import Image

    try:
        return Image.open(io.BytesIO(data), formats=IMAGE_FORMATS).size
    except (OSError, Image.DecompressionBombError):
        skipped["unreadable picture"] += 1
        return None
