"""Which of a PDF page's objects are on layers that are switched off. Call only within `opened_pdf`.

PDFium knows, but tells only by what it paints. So a few objects of each layer and each form are painted alone.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
import pypdfium2
import pypdfium2.raw as pdfium
import shapely
from numpy import ndarray

from rendscope.readers.pdf_objects import PageObject, box_of

_TRIES, _PIXELS = 6, 24


def switched_off(
    page: pypdfium2.PdfPage, items: Sequence[PageObject], regions: Sequence[shapely.Geometry]
) -> set[str]:
    """The sources of those objects. This leaves the page unfit to be painted as a whole."""
    alike: dict[object, list[PageObject]] = defaultdict(list)
    for item in items:
        if item.kind != pdfium.FPDF_PAGEOBJ_FORM and (item.groups or item.form):
            alike[item.groups, item.form and item.form.source].append(item)
    for item in items if alike else ():
        pdfium.FPDFPageObj_SetIsActive(item.handle, False)
    bitmap, off = pypdfium2.PdfBitmap.new_native(_PIXELS, _PIXELS, pdfium.FPDFBitmap_BGRA), set[str]()
    for members in alike.values():
        samples = list(islice(_samples(members, regions), _TRIES))
        if samples and not any(_paints(page, bitmap, *sample) for sample in samples):
            off.update(item.source for item in members)
    bitmap.close()
    return off


def _samples(
    members: list[PageObject], regions: Sequence[shapely.Geometry]
) -> Iterator[tuple[PageObject, ndarray]]:
    """Objects that ought to show, from all through the list, each with its box."""
    stride = max(1, len(members) // _TRIES)
    for item in (item for first in range(stride) for item in members[first::stride]):
        is_text = item.kind == pdfium.FPDF_PAGEOBJ_TEXT
        if (
            is_text
            and pdfium.FPDFTextObj_GetTextRenderMode(item.handle) == pdfium.FPDF_TEXTRENDERMODE_INVISIBLE
        ):
            continue
        if np.isfinite(box := box_of(item)).all():
            seen = shapely.box(*box + np.array([-1, -1, 1, 1]) / 10) & regions[item.clip]
            if not seen.is_empty:
                yield item, np.array(seen.bounds)


def _paints(page: pypdfium2.PdfPage, bitmap: pypdfium2.PdfBitmap, item: PageObject, box: ndarray) -> bool:
    chain = [item]
    while chain[-1].form:
        chain.append(chain[-1].form)
    for each in chain:
        pdfium.FPDFPageObj_SetIsActive(each.handle, True)
    across, down = _PIXELS / np.maximum(box[2:] - box[:2], 1)
    matrix = pdfium.FS_MATRIX(across, 0, 0, down, -across * box[0], -down * box[1])
    pixels = bitmap.to_numpy()
    pixels[:] = 0
    pdfium.FPDF_RenderPageBitmapWithMatrix(bitmap, page, matrix, pdfium.FS_RECTF(0, 0, _PIXELS, _PIXELS), 0)
    for each in chain:
        pdfium.FPDFPageObj_SetIsActive(each.handle, False)
    return bool(pixels[..., 3].any())
