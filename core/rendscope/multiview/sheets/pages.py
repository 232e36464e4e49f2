"""A page as a sheet: from its file's vectors, or else traced from its ink."""

from contextlib import suppress
from dataclasses import replace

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
    if max(page.ink.shape) < _LEAST_SIDE or not 0 < (page.ink > INK_LEVEL).mean() < _MOST_INK:
        return None
    progress("Tracing", 0)
    return _traced(page, drawing)


def _traced(page: Page, drawing: Drawing | None) -> Sheet | None:
    from rendscope.multiview.sheets.tracing import TOUCH, traced

    strokes = replace(traced(tidied(page).ink), mm_per_unit=page.mm_per_pixel)
    if (
        drawing and len(drawing.ink) and page.mm_per_pixel
    ):  # its views are pictures, and its text is still text
        factor = 25.4 / 72 / page.mm_per_pixel
        texts = [
            text._replace(anchor=factor * text.anchor, baseline=factor * text.baseline)
            for text in drawing.texts
        ]
        strokes = replace(strokes, texts=texts)
    sheet = read_sheet(strokes, TOUCH)
    is_drafted = sheet and ((sheet.roles == StrokeRole.FRAME).any() or len(sheet.arrows.tip) >= _LEAST_ARROWS)
    return replace(sheet, scanned=True) if sheet and is_drafted and sheet.layouts[0].in_line else None
