"""A page as a sheet: from its file's vectors, or else traced from its ink."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from rendscope.errors import RendscopeError
from rendscope.geometry.drawing import Drawing
from rendscope.multiview.corrections import corrected_on_pixels
from rendscope.multiview.frames import tidied
from rendscope.multiview.sheets.reading import read_sheet
from rendscope.multiview.sheets.sheet import Sheet
from rendscope.multiview.sheets.strokes import StrokeRole
from rendscope.omissions import collect_omissions
from rendscope.progress import Progress
from rendscope.readers import kinds, read
from rendscope.readers.pages import INK_LEVEL, Page

# A scan is traced if it has this many pixels along its longer side, and no more than this share of them are ink.
_LEAST_SIDE, _MOST_INK = 1500, 0.2
_LARGEST_VIEW = 0.5  # of the area that a page's strokes span: a larger picture is a scan
_LEAST_ARROWS = 4  # on an engineering sheet that has no border


def sheet_on(page: Page, progress: Progress) -> Sheet | None:
    """None if it shows no views that are in line, or is no engineering sheet, such as a patent's page."""
    if not page.as_strokes or corrected_on_pixels(page):
        return None
    drawing = None
    if page.path.suffix.lower() in kinds.PLANS:
        # What a drawing leaves out, such as a logo, is no loss to its views. Its pixels remain if it cannot be read.
        with collect_omissions(), suppress(RendscopeError):
            drawing = read(page.path, progress, page.number + 1)
    if drawing and ((sheet := read_sheet(drawing)) or not (drawing.page and drawing.pictures)):
        return sheet
    if drawing and len(drawing.ink) and (sheet := _in_pictures(drawing)):
        return sheet
    if max(page.ink.shape) < _LEAST_SIDE or not 0 < (page.ink > INK_LEVEL).mean() < _MOST_INK:
        return None
    progress("Tracing", 0)
    return _traced(page)


def _in_pictures(drawing: Drawing) -> Sheet | None:
    from rendscope.multiview.sheets.tracing import traced_pictures

    drawn = np.prod(drawing.bounds[2:] - drawing.bounds[:2])
    views = [
        each for each in drawing.pictures if abs(np.linalg.det(each.matrix[:, :2])) < _LARGEST_VIEW * drawn
    ]
    sheet = read_sheet(*traced_pictures(replace(drawing, pictures=views))) if views else None
    return replace(sheet, traced=True) if sheet and sheet.layouts[0].in_line else None


def _traced(page: Page) -> Sheet | None:
    from rendscope.multiview.sheets.tracing import TOUCH, traced

    sheet = read_sheet(replace(traced(tidied(page).ink), mm_per_unit=page.mm_per_pixel), TOUCH)
    is_drafted = sheet and ((sheet.roles == StrokeRole.FRAME).any() or len(sheet.arrows.tip) >= _LEAST_ARROWS)
    return (
        replace(sheet, traced=True, scanned=True)
        if sheet and is_drafted and sheet.layouts[0].in_line
        else None
    )
