"""The objects on a PDF page, each with its place, its clip and its layer. Call only within `opened_pdf`."""

from __future__ import annotations

import ctypes
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
import pypdfium2
import pypdfium2.raw as pdfium
import shapely
from numpy import ndarray

from rendscope import limits
from rendscope.geometry.clipping import enclosed, rings_of
from rendscope.geometry.curves import CurveBuilder
from rendscope.readers.ink import mapped_region

# In points. PDFium's coordinates are single precision, and a stroke along a clip's border is visible.
_CLIP_SLACK = 0.002
_CLIP_STEP = np.radians(1)
_MOST_NAME_BYTES = 2048


class PageObject(NamedTuple):
    handle: Any
    kind: int
    source: str  # its place on the page from 0, and then in each form that it is in
    matrix: ndarray  # (3, 3), from the space of the page or form that holds it to the displayed page
    clip: int  # into `Walker.regions`
    layer: str
    groups: tuple[str | int, ...]  # of optional content, by name or else by address
    form: PageObject | None

    def with_forms(self) -> list[PageObject]:
        """It, and the forms that it is in."""
        return [self, *self.form.with_forms()] if self.form else [self]


def address(handle: Any) -> int:
    return ctypes.addressof(handle.contents) if handle else 0


def wide_text(fetch: Callable[[Any, int], int]) -> str:
    """The text from a function of PDFium that fills a buffer with UTF-16, and gives the size that it needs."""
    size = fetch(None, 0)
    buffer = (ctypes.c_ushort * (size // 2 + 1))()
    fetch(buffer, size)
    return bytes(buffer).decode("utf-16-le", "replace").rstrip("\0")


def own_matrix(handle: Any) -> ndarray:
    m = pdfium.FS_MATRIX(1, 0, 0, 1, 0, 0)
    pdfium.FPDFPageObj_GetMatrix(handle, m)
    return np.array([[m.a, m.c, m.e], [m.b, m.d, m.f], [0, 0, 1]])


def paint_of(handle: Any, getter: Callable[..., int]) -> int | None:
    """0xRRGGBB, or None if it is wholly transparent."""
    red, green, blue, alpha = (ctypes.c_uint() for _ in range(4))
    if not getter(handle, red, green, blue, alpha):
        return 0
    return red.value << 16 | green.value << 8 | blue.value if alpha.value else None


def is_unpainted_text(item: PageObject) -> bool:
    return (
        item.kind == pdfium.FPDF_PAGEOBJ_TEXT
        and pdfium.FPDFTextObj_GetTextRenderMode(item.handle) == pdfium.FPDF_TEXTRENDERMODE_INVISIBLE
    )


def box_of(item: PageObject) -> ndarray:
    """Its bounds on the displayed page, with the width of its pen."""
    sides = [ctypes.c_float() for _ in range(4)]
    pdfium.FPDFPageObj_GetBounds(item.handle, *sides)
    return mapped_box([side.value for side in sides], item.matrix)


def mapped_box(box: Iterable[float], matrix: ndarray) -> ndarray:
    x0, y0, x1, y1 = box
    corners = matrix[:2] @ [[x0, x0, x1, x1], [y0, y1, y0, y1], [1, 1, 1, 1]]
    return np.concatenate([corners.min(1), corners.max(1)])


def add_segments(curves: CurveBuilder, segments: Iterable[Any], opens: list[int], close: bool) -> None:
    """Adds a path's curves, and to `opens` the first of each subpath. `close` ends each where it began."""
    x, y = ctypes.c_float(), ctypes.c_float()
    start = at = (0.0, 0.0)
    controls: list[tuple[float, float]] = []
    fresh = True
    for segment in segments:
        pdfium.FPDFPathSegment_GetPoint(segment, x, y)
        kind, point = pdfium.FPDFPathSegment_GetType(segment), (x.value, y.value)
        if kind == pdfium.FPDF_SEGMENT_MOVETO:
            if close and at != start:
                curves.line(at, start)
            start, at, fresh = point, point, True
            continue
        if kind == pdfium.FPDF_SEGMENT_BEZIERTO and len(controls) < 2:
            controls.append(point)
            continue
        if fresh and (controls or point != at):
            opens.append(len(curves))
            fresh = False
        if controls:
            curves.cubic(at, controls[0], controls[-1], point)
        elif point != at:
            curves.line(at, point)
        at, controls = point, []
        if pdfium.FPDFPathSegment_GetClose(segment):
            if at != start:
                curves.line(at, start)
            at, fresh = start, True
    if close and at != start:
        curves.line(at, start)


def displayed(page: pypdfium2.PdfPage) -> tuple[ndarray, tuple[float, float]]:
    """The map (3, 3) to points from the top left of the page as it is displayed, and that page's size."""
    left, bottom, right, top = page.get_bbox()
    rows = {
        0: [[1, 0, -left], [0, -1, top]],
        90: [[0, 1, -bottom], [1, 0, -left]],
        180: [[-1, 0, right], [0, 1, -bottom]],
        270: [[0, -1, top], [-1, 0, right]],
    }
    return np.array([*rows[page.get_rotation()], [0, 0, 1]], float), page.get_size()


class Walker:
    def __init__(self, matrix: ndarray, size: tuple[float, float]) -> None:
        self._matrix = matrix
        self.regions: list[shapely.Geometry] = [
            shapely.box(0, 0, *size).buffer(_CLIP_SLACK, join_style="mitre")
        ]
        self._clips: dict[tuple[int, int, str], int] = {}
        self._group_names: dict[int, str | None] = {}
        self._count = 0

    def objects(self, page: pypdfium2.PdfPage) -> Iterator[PageObject]:
        """The page's objects in the order of painting. A form comes before what is in it."""
        count = pdfium.FPDFPage_CountObjects(page)
        return self._within((pdfium.FPDFPage_GetObject(page, n) for n in range(count)), self._matrix, None)

    def _within(
        self, handles: Iterable[Any], matrix: ndarray, form: PageObject | None
    ) -> Iterator[PageObject]:
        for place, handle in enumerate(handles):
            self._count += 1
            limits.check(self._count, limits.CURVES, "objects on a page")
            groups = self._groups(handle)
            layer = next(
                (name for name in reversed(groups) if isinstance(name, str)), form.layer if form else "0"
            )
            source = f"{form.source}/{place}" if form else str(place)
            kind, clip = pdfium.FPDFPageObj_GetType(handle), self._clip(handle, matrix, form)
            yield (item := PageObject(handle, kind, source, matrix, clip, layer, groups, form))
            if kind == pdfium.FPDF_PAGEOBJ_FORM:
                inner = [
                    pdfium.FPDFFormObj_GetObject(handle, n)
                    for n in range(pdfium.FPDFFormObj_CountObjects(handle))
                ]
                yield from self._within(inner, matrix @ own_matrix(handle), item)

    def _groups(self, handle: Any) -> tuple[str | int, ...]:
        groups: list[str | int] = []
        for number in range(pdfium.FPDFPageObj_CountMarks(handle)):
            mark = pdfium.FPDFPageObj_GetMark(handle, number)
            if (key := address(mark)) not in self._group_names:
                self._group_names[key] = _group_name(mark)
            if (name := self._group_names[key]) is not None:
                groups.append(name or key)
        return tuple(groups)

    def _clip(self, handle: Any, matrix: ndarray, form: PageObject | None) -> int:
        clip, region = pdfium.FPDFPageObj_GetClipPath(handle), form.clip if form else 0
        for path in range(pdfium.FPDFClipPath_CountPaths(clip)):
            # Objects under one clip share its points.
            key = (
                region,
                address(pdfium.FPDFClipPath_GetPathSegment(clip, path, 0)),
                form.source if form else "",
            )
            if key not in self._clips:
                own = mapped_region(_clip_region(clip, path), matrix[:2]).buffer(
                    _CLIP_SLACK, join_style="mitre"
                )
                self._clips[key] = len(self.regions)
                self.regions.append(own & self.regions[region])
            region = self._clips[key]
        return region


def _group_name(mark: Any) -> str | None:
    """None if the mark is not that of optional content. Content that depends on several groups has no name."""
    buffer, size = (ctypes.c_ushort * (_MOST_NAME_BYTES // 2))(), ctypes.c_ulong()

    def fetched(found: bool) -> str:
        return bytes(buffer)[: size.value].decode("utf-16-le", "replace").rstrip("\0") if found else ""

    if fetched(pdfium.FPDFPageObjMark_GetName(mark, buffer, _MOST_NAME_BYTES, size)) != "OC":
        return None
    # As a string, PDFium would take the name for UTF-8, which it seldom is.
    blob = ctypes.cast(buffer, ctypes.POINTER(ctypes.c_ubyte))
    if not pdfium.FPDFPageObjMark_GetParamBlobValue(mark, b"Name", blob, _MOST_NAME_BYTES, size):
        return ""
    name = bytes(buffer)[: size.value]
    encodings = {b"\xfe\xff": "utf-16", b"\xff\xfe": "utf-16", b"\xef\xbb": "utf-8-sig"}
    return name.decode(encodings.get(name[:2], "latin-1"), "replace").rstrip("\0")


def _clip_region(clip: Any, path: int) -> shapely.Geometry:
    curves, opens, count = CurveBuilder(), list[int](), pdfium.FPDFClipPath_CountPathSegments(clip, path)
    add_segments(
        curves, (pdfium.FPDFClipPath_GetPathSegment(clip, path, n) for n in range(count)), opens, True
    )
    rings = [ring for ring in rings_of(curves.build(), np.array(opens, int), _CLIP_STEP) if len(ring) > 3]
    # PDFium does not tell a clip's rule. A ring within another is meant as a hole, and rings that overlap add up.
    shapes = shapely.make_valid([shapely.Polygon(ring) for ring in rings]) if len(rings) > 1 else []
    return enclosed(
        rings, even_odd=not (len(shapes) and shapely.STRtree(shapes).query(shapes, "overlaps").size)
    )
