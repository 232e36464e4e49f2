"""All that is painted on a PDF page, copied out of PDFium. Coordinates are those of the displayed page."""

import ctypes
import io
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pypdfium2
import pypdfium2.raw as pdfium
import shapely
from numpy import ndarray

from rendscope import limits
from rendscope.errors import RendscopeError
from rendscope.geometry.curves import CurveBuilder, Curves
from rendscope.geometry.drawing import Picture, Reference, Text
from rendscope.progress import Progress, watched
from rendscope.ragged import offsets
from rendscope.readers.ink import pen_weight
from rendscope.readers.pdf_objects import (
    PageObject,
    Walker,
    add_segments,
    box_of,
    displayed,
    mapped_box,
    own_matrix,
    paint_of,
)
from rendscope.readers.pdf_probes import Probe
from rendscope.readers.pdf_text import annotations, text_lines
from rendscope.readers.pdfium import opened_pdf

NO_PAINT, WHITE = -1, 0xFFFFFF
# The colour that PDFium gives for a pattern, which may be a hatch that hides nothing.
_PATTERN = 0xBFBFBF
_PICTURE_SIDE = 8000


class Paths(NamedTuple):
    """A row for each path, in the order of painting."""

    stroke: ndarray  # a colour, or `NO_PAINT`
    fill: ndarray
    even_odd: ndarray
    opaque: ndarray  # its fill hides what is under it
    width: ndarray  # in points
    solidity: ndarray  # its pen's weight, as a share of its width
    layer: ndarray
    clip: ndarray
    markup: ndarray  # it is part of an annotation


@dataclass
class Content:
    size: tuple[float, float]
    pages: int
    regions: list[shapely.Geometry]  # the clips; the first is the page
    curves: Curves = field(init=False)
    starts: ndarray = field(init=False)  # (paths + 1,) into `curves`
    opens: ndarray = field(init=False)  # the first curve of each subpath
    paths: Paths = field(init=False)
    sources: list[str] = field(default_factory=list)  # of the paths
    layers: dict[str, int] = field(default_factory=dict)
    texts: list[Text] = field(default_factory=list)
    # Text that is only noted, each with the box in which paths may spell it.
    noted: list[tuple[Text, ndarray]] = field(default_factory=list)
    pictures: list[Picture] = field(default_factory=list)
    references: list[Reference] = field(default_factory=list)
    skipped: Counter[str] = field(default_factory=Counter)

    def layer(self, name: str) -> int:
        return self.layers.setdefault(name, len(self.layers))


def page_content(path: Path, number: int, progress: Progress) -> Content:
    """`number` counts from 1."""
    with opened_pdf(path) as document:
        if not 1 <= number <= len(document):
            raise RendscopeError(f"there is no page {number}: the PDF has {len(document)}")
        page = document[number - 1]
        (matrix, size), own = displayed(page), pdfium.FPDFPage_CountObjects(page)
        notes, has_markups = annotations(page, matrix)
        # Flattening adds the markups to the end of the page, in memory only.
        if has_markups and pdfium.FPDFPage_Flatten(page, pdfium.FLAT_NORMALDISPLAY) == pdfium.FLATTEN_SUCCESS:
            page.close()
            page = document[number - 1]
        walker = Walker(matrix, size)
        content, items = Content(size, len(document), walker.regions), list[PageObject]()
        for item in walker.objects(page):
            if len(items) % 10_000 == 0:
                progress("Reading", 0)
            items.append(item)
        lines = text_lines(page, matrix, items)
        probe = Probe(page, items, content.regions)
        off = probe.switched_off()
        content.skipped["object on a hidden layer"] += len(off)
        shown = [item for item in items if item.source not in off]
        paths = _add_paths(content, shown, own, progress)
        _check_paints(content.paths, paths, probe)
        for item in shown:
            if item.kind == pdfium.FPDF_PAGEOBJ_IMAGE:
                _add_picture(content, page, item)
        hidden = np.array([box_of(item) for item in items if notes and item.source in off]).reshape(-1, 4)
    centres = (hidden[:, :2] + hidden[:, 2:]) / 2
    for text, box, holder in lines + notes:
        if holder is None:
            within = ((centres > box[:2]) & (centres < box[2:])).all(1).sum()
            content.noted += [(text, box)] if within < len(text.text.replace(" ", "")) else []
        elif holder.source not in off and shapely.dwithin(
            content.regions[holder.clip], shapely.box(*box), abs(text.baseline)
        ):
            text = text._replace(layer=content.layer(holder.layer))
            if text.drawn:
                content.noted.append((text, box))
            else:
                content.texts.append(text)
    return content


def _add_paths(content: Content, items: list[PageObject], own: int, progress: Progress) -> list[PageObject]:
    """Returns those that paint something. The objects from number `own` on are markups."""
    curves, opens, counts, matrices, rows = CurveBuilder(), list[int](), [], [], []
    rule, stroked, width = ctypes.c_int(), ctypes.c_int(), ctypes.c_float()
    added = []
    for item in watched(
        [item for item in items if item.kind == pdfium.FPDF_PAGEOBJ_PATH], "Reading", progress
    ):
        handle, before = item.handle, len(curves)
        pdfium.FPDFPath_GetDrawMode(handle, rule, stroked)
        stroke = paint_of(handle, pdfium.FPDFPageObj_GetStrokeColor) if stroked.value else None
        fill = paint_of(handle, pdfium.FPDFPageObj_GetFillColor) if rule.value else None
        if stroke is None and fill is None:
            continue
        segments = (
            pdfium.FPDFPath_GetPathSegment(handle, n) for n in range(pdfium.FPDFPath_CountSegments(handle))
        )
        add_segments(curves, segments, opens, close=stroke is None)
        limits.check(len(curves), limits.CURVES, "curves")
        if len(curves) == before:
            continue
        pdfium.FPDFPageObj_GetStrokeWidth(handle, width)
        counts.append(len(curves) - before)
        matrices.append(item.matrix @ own_matrix(handle))
        added.append(item)
        rows.append(
            (
                NO_PAINT if stroke is None else stroke,
                NO_PAINT if fill is None else fill,
                rule.value == pdfium.FPDF_FILLMODE_ALTERNATE,
                not (fill in (None, _PATTERN) or pdfium.FPDFPageObj_HasTransparency(handle)),
                width.value,
                pen_weight(1, _dashes(item)),
                content.layer(item.layer),
                item.clip,
                int(item.source.partition("/")[0]) >= own,
            )
        )
    local, maps = curves.build(), np.array(matrices).reshape(-1, 3, 3)
    content.starts, content.opens = offsets(np.array(counts, int)), np.array(opens, int)
    content.curves = local.transformed(maps[:, :2].repeat(np.array(counts, int), axis=0))
    types = int, int, bool, bool, float, float, int, int, bool
    paths = Paths(
        *(column.astype(kind) for column, kind in zip(np.array(rows, float).reshape(-1, 9).T, types))
    )
    content.paths = paths._replace(width=abs(paths.width) * abs(np.linalg.det(maps)) ** 0.5)
    content.sources = [item.source for item in added]
    content.references = _references(content, local)
    return added


def _check_paints(paths: Paths, items: list[PageObject], probe: Probe) -> None:
    """Makes gradients grey, and the fills of forms that blend see-through."""
    white = np.flatnonzero(np.isin([paths.stroke, paths.fill], (WHITE, NO_PAINT)).all(0))
    gradients = probe.gradients([items[row] for row in white])
    rows = [row for row in white if items[row].source in gradients]
    for paint in (paths.stroke, paths.fill):
        paint[rows] = np.where(paint[rows] == WHITE, _PATTERN, NO_PAINT)
    paths.opaque[rows] = False
    grouped = defaultdict(list)
    for row in np.flatnonzero(paths.opaque):
        forms = items[row].with_forms()[1:]
        if any(pdfium.FPDFPageObj_HasTransparency(form.handle) for form in forms):
            grouped[forms[0].source].append(row)
    for rows in grouped.values():
        lightest = paths.fill[rows].max()
        paths.opaque[rows] = probe.cover([items[row] for row in rows if paths.fill[row] == lightest])


def _dashes(item: PageObject) -> list[float]:
    if (count := pdfium.FPDFPageObj_GetDashCount(item.handle)) <= 0:
        return []
    pattern = (ctypes.c_float * count)()
    pdfium.FPDFPageObj_GetDashArray(item.handle, pattern, count)
    return list(pattern)


def _references(content: Content, local: Curves) -> list[Reference]:
    """PDFium does not give a form's name, so forms are numbered, and those with the same paths share a number."""
    spans: dict[str, list[int]] = {}
    for row, source in enumerate(content.sources):
        while source := source.rpartition("/")[0]:
            spans.setdefault(source, [content.starts[row], 0])[1] = content.starts[row + 1]
    numbers: dict[bytes, int] = {}
    return [
        Reference(
            f"form {numbers.setdefault(local.control[first:last].tobytes(), len(numbers) + 1)}", source, 1
        )
        for source, (first, last) in spans.items()
    ]


def _add_picture(content: Content, page: pypdfium2.PdfPage, item: PageObject) -> None:
    # PDF has a picture's origin at its bottom left corner.
    matrix = item.matrix @ own_matrix(item.handle) @ [[1, 0, 0], [0, -1, 1], [0, 0, 1]]
    if content.regions[item.clip].is_empty or not 0 < abs(np.linalg.det(matrix)) < np.inf:
        return
    seen = mapped_box(content.regions[item.clip].bounds, np.linalg.inv(matrix)).clip(0, 1)
    if (seen[2:] <= seen[:2]).any():
        return
    picture = pypdfium2.PdfObject(item.handle, page=page, pdf=page.pdf)
    try:
        size = np.array(picture.get_px_size())
        limits.check(int(size[0]) * int(size[1]), limits.PIXELS, "pixels on a page")
        size = np.ceil(size * min(1, _PICTURE_SIDE / size.max(initial=1)))
        # Rendering applies its masks and its colour space, and gives as many pixels as it is large.
        picture.set_matrix(pypdfium2.PdfMatrix(size[0], 0, 0, size[1], 0, 0))
        image = picture.get_bitmap(render=True, scale_to_original=False).to_pil()
    except pypdfium2.PdfiumError:
        content.skipped["unreadable picture"] += 1
        return
    window = np.concatenate([np.floor(seen[:2] * image.size), np.ceil(seen[2:] * image.size)])
    x0, y0, x1, y1 = window / (image.size * 2)
    image, data = image.crop(window.astype(int).tolist()), io.BytesIO()
    if image.getextrema()[3][0] == 255:
        image = image.convert("RGB")
    image.save(data, "PNG", compress_level=1)
    placed = matrix[:2] @ [[x1 - x0, 0, x0], [0, y1 - y0, y0], [0, 0, 1]]
    content.pictures.append(Picture(data.getvalue(), placed, content.layer(item.layer)))
