"""What PDFium knows of a page's objects, but tells only by what it paints. Call only within `opened_pdf`."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
import pypdfium2
import pypdfium2.raw as pdfium
import shapely
from numpy import ndarray

from rendscope.readers.pdf_objects import PageObject, box_of, is_unpainted_text

_TRIES, _PIXELS, _PAGE_PIXELS = 6, 24, 1000
_OFF_WHITE = 250


class Probe:
    """Paints objects on their own. This leaves the page unfit to be painted as a whole."""

    def __init__(
        self, page: pypdfium2.PdfPage, items: Sequence[PageObject], regions: Sequence[shapely.Geometry]
    ) -> None:
        self._page, self._items, self._regions = page, items, regions
        self._is_cleared = False

    def switched_off(self) -> set[str]:
        """The sources of the objects on layers that are off, judged by a few of each layer and each form."""
        alike: dict[object, list[PageObject]] = defaultdict(list)
        for item in self._items:
            if item.kind != pdfium.FPDF_PAGEOBJ_FORM and (item.groups or item.form):
                alike[item.groups, item.form and item.form.source].append(item)
        off = set[str]()
        for members in alike.values():
            samples = list(islice(self._samples(members), _TRIES))
            if samples and not any(self._painted([item], box)[..., 3].any() for item, box in samples):
                off.update(item.source for item in members)
        return off

    def cover(self, fills: Sequence[PageObject]) -> bool:
        """Whether a form's light fills hide what is under it. A form that blends looks like any other group."""
        for item, box in islice(self._samples(fills), _TRIES):
            on_black, on_white = (self._painted([item], box, ground=ground) for ground in (0, 255))
            if ((on_black == on_white).all(2) & on_black[..., :3].any(2)).any():
                return True
        return False

    def gradients(self, white: Sequence[PageObject]) -> set[str]:
        """The sources of those among the paths that are not white: PDFium gives that colour for a gradient too."""

        def is_tinted(items: Sequence[PageObject], box: ndarray, side: int) -> bool:
            return bool((self._painted(items, box, side, 255)[..., :3] < _OFF_WHITE).any())

        if not white or not is_tinted(white, np.array([0, 0, *self._page.get_size()]), _PAGE_PIXELS):
            return set()
        return {item.source for item, box in self._samples(white) if is_tinted([item], box, _PIXELS)}

    def _samples(self, members: Sequence[PageObject]) -> Iterator[tuple[PageObject, ndarray]]:
        """Objects that ought to show, the first few from all through the list, each with its box."""
        stride = max(1, len(members) // _TRIES)
        for item in (item for first in range(stride) for item in members[first::stride]):
            if not is_unpainted_text(item) and np.isfinite(box := box_of(item)).all():
                seen = shapely.box(*box + np.array([-1, -1, 1, 1]) / 10) & self._regions[item.clip]
                if not seen.is_empty:
                    yield item, np.array(seen.bounds)

    def _painted(
        self, items: Sequence[PageObject], box: ndarray, side: int = _PIXELS, ground: int | None = None
    ) -> ndarray:
        """(side, side, 4): the box with only these objects, on a grey level or else on nothing."""
        if not self._is_cleared:
            _set_active(self._items, False)
            self._is_cleared = True
        needed = [each for item in items for each in item.with_forms()]
        bitmap = pypdfium2.PdfBitmap.new_native(side, side, pdfium.FPDFBitmap_BGRA)
        bitmap.to_numpy()[:] = 0 if ground is None else (ground, ground, ground, 255)
        across, down = side / np.maximum(box[2:] - box[:2], 1)
        matrix = pdfium.FS_MATRIX(across, 0, 0, down, -across * box[0], -down * box[1])
        _set_active(needed, True)
        pdfium.FPDF_RenderPageBitmapWithMatrix(
            bitmap, self._page, matrix, pdfium.FS_RECTF(0, 0, side, side), 0
        )
        _set_active(needed, False)
        pixels = bitmap.to_numpy().copy()
        bitmap.close()
        return pixels


def _set_active(items: Sequence[PageObject], active: bool) -> None:
    for item in items:
        pdfium.FPDFPageObj_SetIsActive(item.handle, active)
