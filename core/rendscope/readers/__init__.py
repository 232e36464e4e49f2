"""One reader a format. Each returns geometry, and counts what it skipped."""

from contextlib import suppress
from os import PathLike
from pathlib import Path

import numpy as np

from rendscope import limits
from rendscope.errors import FormatError, LimitError, RendscopeError
from rendscope.geometry.drawing import Drawing
from rendscope.omissions import omissions_of_drawing, report_omissions
from rendscope.progress import Progress, silent
from rendscope.readers.files import first_bytes, foreign_content
from rendscope.readers.kinds import CAD_DRAWINGS, PLANS, Input, PdfPage, page_of


def read(path: str | PathLike[str], progress: Progress = silent, page: int | None = None) -> Drawing:
    """Read a drawing.

    Args:
        path: An SVG, DXF, DWG or PDF file, or a `PdfPage`.
        progress: Is told each step's name and finished share, and may raise to cancel.
        page: The page of a PDF, from 1. None is the first.

    Raises:
        OSError: The file cannot be opened.
        RendscopeError: It is damaged, of another type or past a limit, or it has no such page.
    """
    path, page = Path(path), page_of(path, page)
    suffix = _checked_suffix(path)
    if suffix != ".pdf" and page not in (None, 1):
        raise RendscopeError(f"there is no page {page}: only a PDF has pages")
    try:
        with np.errstate(all="ignore"):  # impossible coordinates are counted among what was skipped
            drawing = _read(path, suffix, progress, page)
    except RecursionError as error:
        raise LimitError(f"more than the limit of {limits.NESTING} levels of nesting") from error
    report_omissions(omissions_of_drawing(path, drawing))
    return drawing


def drawings_in(file: str, page: int | None = None) -> list[Input]:
    """A `PdfPage` for each page of a PDF. Any other file stands for itself, as does a PDF that cannot be opened.

    Args:
        file: A drawing's path.
        page: The only page to give, from 1.
    """
    if Path(file).suffix.lower() != ".pdf":
        return [file]
    if page is not None:
        return [PdfPage(file, page)]
    from rendscope.readers.pdfium import opened_pdf

    with suppress(OSError, RendscopeError):  # reading it gives the cause
        _checked_suffix(Path(file))
        with opened_pdf(Path(file)) as document:
            return [PdfPage(file, number + 1) for number in range(len(document))] or [file]
    return [file]


def _checked_suffix(path: Path) -> str:
    head, suffix = first_bytes(path), path.suffix.lower()
    if cause := foreign_content(head, suffix):
        raise FormatError(cause)
    if suffix not in PLANS:
        raise FormatError(f"not a type of drawing that Rendscope opens ({', '.join(PLANS)})")
    return suffix


def _read(path: Path, suffix: str, progress: Progress, page: int | None) -> Drawing:
    """Each reader's library is slow to import, so only the one in use is loaded."""
    if suffix == ".pdf":
        from rendscope.readers.pdf import read_pdf

        return read_pdf(path, progress, page)
    if suffix in CAD_DRAWINGS:
        from rendscope.readers.dxf import read_dxf

        return read_dxf(path, progress)
    from rendscope.readers.svg import read_svg

    return read_svg(path, progress)
