"""One reader a format. Each returns geometry, and counts what it skipped."""

from os import PathLike
from pathlib import Path

import numpy as np

from rendscope import limits
from rendscope.errors import FormatError, LimitError
from rendscope.geometry.drawing import Drawing
from rendscope.omissions import omissions_of_drawing, report_omissions
from rendscope.progress import Progress, silent
from rendscope.readers.files import first_bytes, foreign_content
from rendscope.readers.kinds import DRAWINGS


def read(path: str | PathLike[str], progress: Progress = silent) -> Drawing:
    """Read an SVG or DXF drawing. Raises `OSError` or a `RendscopeError` that gives the cause."""
    path = Path(path)
    head = first_bytes(path)
    suffix = path.suffix.lower()
    if cause := foreign_content(head, suffix):
        raise FormatError(cause)
    # Each reader's library is slow to import, so only the one in use is loaded.
    if suffix == ".dxf":
        from rendscope.readers.dxf import read_dxf as reader
    elif suffix in DRAWINGS:
        from rendscope.readers.svg import read_svg as reader
    else:
        raise FormatError(f"not a type of drawing that Rendscope opens ({', '.join(DRAWINGS)})")
    try:
        with np.errstate(all="ignore"):  # impossible coordinates are counted among what was skipped
            drawing = reader(path, progress)
    except RecursionError as error:
        raise LimitError(f"more than the limit of {limits.NESTING} levels of nesting") from error
    report_omissions(omissions_of_drawing(path, drawing))
    return drawing
