"""Reading a drawing, from the cache if it was read before."""

from os import PathLike
from pathlib import Path

from rendscope import readers
from rendscope.geometry.drawing import Drawing
from rendscope.omissions import collect_omissions, omissions_of_drawing, report_omissions
from rendscope.progress import Progress, silent
from rendscope.readers.kinds import page_of
from rendscope.runtime.cache import cached_for


def read(path: str | PathLike[str], progress: Progress = silent, page: int | None = None) -> Drawing:
    """Read an SVG, DXF or DWG drawing, or a page of a PDF. Pages count from 1, and the default is the first.

    Raises `OSError` or a `RendscopeError` that gives the cause.
    """
    with collect_omissions():  # they are reported below, whether or not the cache had the drawing
        drawing = cached_for(
            Path(path),
            ["drawing", page_of(path, page)],
            lambda: readers.read(path, progress, page),
            _stands_alone,
        )
    report_omissions(omissions_of_drawing(path, drawing))
    return drawing


def _stands_alone(drawing: Drawing) -> bool:
    """What other files add to a drawing, or would if they were there, is not in its own content."""
    if drawing.page:  # a PDF holds its pictures
        return True
    return not (drawing.externals or drawing.pictures or any("picture" in what for what in drawing.skipped))
