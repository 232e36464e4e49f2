"""One reader a format. Each returns geometry, and counts what it skipped."""

from os import PathLike
from pathlib import Path

from rendscope import limits
from rendscope.errors import FormatError
from rendscope.geometry.drawing import Drawing
from rendscope.progress import Progress, silent
from rendscope.readers.files import foreign_content

SUFFIXES = (".svg", ".svgz", ".dxf")


def read(path: str | PathLike[str], progress: Progress = silent) -> Drawing:
    """Read an SVG or DXF drawing. Raises `OSError` or a `RendscopeError` that gives the cause."""
    path = Path(path)
    if path.is_dir():
        raise FormatError("this is a folder, not a drawing")
    limits.check(path.stat().st_size, limits.FILE_BYTES, "bytes in a file")
    with path.open("rb") as file:
        head = file.read(2048)
    if not head.strip():
        raise FormatError("the file is empty")
    suffix = path.suffix.lower()
    if cause := foreign_content(head, suffix):
        raise FormatError(cause)
    # Each reader's library is slow to import, so only the one in use is loaded.
    if suffix == ".dxf":
        from rendscope.readers.dxf import read_dxf

        return read_dxf(path, progress)
    if suffix in SUFFIXES:
        from rendscope.readers.svg import read_svg

        return read_svg(path, progress)
    raise FormatError(f"not a type that Rendscope opens ({', '.join(SUFFIXES)})")
