"""Finding the figures on a page, and their silhouettes, from the ink alone."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy import ndarray

from rendscope.multiview import drafting, lettering
from rendscope.multiview.dashes import bridged, centre_line_stubs, enclosed, without_webs
from rendscope.multiview.frames import Frame, within_frame
from rendscope.multiview.morphology import Box, box_of, broad, filled, grown, opened, shrunk, window
from rendscope.multiview.pieces import Pieces
from rendscope.readers.pages import INK_LEVEL, Page

# The widest gap in a dashed outline: in line widths, but within these shares of the page's longer side.
_GAP_WIDTHS, _GAP_SHARES = 6, (0.012, 0.03)
# A figure is at least this share of the page's largest. On an engineering sheet, zone letters, arrowheads
# and the symbols of the title block are closed shapes too.
_SMALLEST, _SMALLEST_DRAFTED = 0.04, 0.1
_MARGIN = 0.04


@dataclass(frozen=True, eq=False)
class Figure:
    page: Page
    box: Box  # of the arrays below, on the page: the silhouette with a margin
    silhouette: ndarray  # bool, out to the middle of the outline
    lines: ndarray  # bool: the outlines and edges, with dashes joined
    line_width: float
    upright: int = 0  # clockwise quarter turns that make the page's captions upright
    drafted: bool = False  # on an engineering sheet, among much that is no view
    painted: ndarray | None = None  # bool: where a person has said that there is material
    traced: bool = False  # from the sheet's vectors, on a page that was drawn afresh from them

    @property
    def darkness(self) -> ndarray:
        return self.page.ink[window(self.box)]

    @property
    def inked_lines(self) -> ndarray:
        """The lines as they were drawn, with the gaps between their dashes."""
        return self.lines & (self.darkness > INK_LEVEL)

    @cached_property
    def extent(self) -> ndarray:
        """The silhouette's own box on the page."""
        return np.add(box_of(self.silhouette), self.box[:2] * 2)

    @property
    def size(self) -> ndarray:
        """Width and height."""
        return self.extent[2:] - self.extent[:2]


def find_figures(
    page: Page, alone: bool = False, one_figure: bool = False, frame: Frame | None = None
) -> list[Figure]:
    """In reading order.

    `alone` says that the object has no other page, and `one_figure` that this page is one view.
    """
    page = within_frame(page, frame) if frame else page
    ink = page.ink > INK_LEVEL
    if not ink.any():
        return []
    if _is_solid(ink):
        return _gather(page, ink, ink, ink, 0, one_figure, _SMALLEST)

    width = drafting.line_width(ink)
    gap = float(np.clip(_GAP_WIDTHS * width, *np.multiply(_GAP_SHARES, max(ink.shape))))
    # Pages that have no name, no frame and no sheet to themselves are a patent's, where every line counts.
    outlines = (
        _drafted_outlines(page, ink, width, alone, frame is not None)
        if alone or one_figure or frame
        else None
    )
    drafted = outlines is not None
    if outlines is not None:
        # On an engineering sheet dashes are never outlines, and a gap is always meant.
        ink = lines = outlines
        width, area = drafting.line_width(lines), filled(lines)
    else:
        strokes = ink & ~lettering.sure_words(ink)
        lines = ink | bridged(strokes | shrunk(grown(strokes, 1.5), 1.5), gap)
        area = enclosed(lines, gap)
        if alone or one_figure:
            area = without_webs(area, lines, ink, width, gap)
    body = broad(area, width)
    if not (drafted or alone) or not body.any():
        body |= _thin_parts(ink, body, width)
    figures = _gather(page, body, ink, lines, width, one_figure, _SMALLEST_DRAFTED if drafted else _SMALLEST)
    return [replace(figure, drafted=drafted) for figure in figures]


def whole_figures(pages: Sequence[Page]) -> list[Figure]:
    """One for each page, of all its ink."""
    inks = [page.ink > INK_LEVEL for page in pages]
    solid = all(map(_is_solid, inks))
    # Crowded lines run together and seem wider than the pen.
    width, figures = 0 if solid else min(map(drafting.line_width, inks)), []
    for page, ink in zip(pages, inks):
        low, high = np.reshape(box_of(ink), (2, 2))
        box = with_margin(low, high, page)
        lines = ink[window(box)]
        figures.append(
            Figure(page, box, to_centre_line(lines if solid else filled(lines), width), lines, width)
        )
    return figures


def _drafted_outlines(page: Page, ink: ndarray, width: float, alone: bool, framed: bool) -> ndarray | None:
    """The ink without what a drafter has added, or None if nothing says that this is an engineering sheet."""
    undimensioned = drafting.without_dimensions(ink, width)
    if undimensioned is None and not (alone or framed):
        return None
    heavy = drafting.heavy_lines(page.ink, ink, width)
    if undimensioned is not None or (alone and framed):
        return heavy if heavy is not None else ink if undimensioned is None else undimensioned
    return heavy if heavy is not None and drafting.are_ruled(ink, heavy, width) else None


def _thin_parts(ink: ndarray, body: ndarray, width: float) -> ndarray:
    """A lone line is a part seen edge-on, such as a wing, unless it is a centre line."""
    marks = Pieces(ink | body)
    attached = marks.only((marks.overlaps(body) > 0) | (marks.longest == marks.longest.max()))
    return attached & ~grown(centre_line_stubs(attached & ~grown(body, width), ink, width), width)


def _is_solid(ink: ndarray) -> bool:
    """A filled silhouette or a shaded picture, whose holes are true holes."""
    ink = ink[window(box_of(ink))]
    area, holes = np.count_nonzero(ink), filled(ink) & ~ink
    if area < 0.2 * np.count_nonzero(holes):
        return False
    # Where the holes outweigh the ink, only walls far broader than any pen make it a solid.
    side = max(ink.shape) // (60 if area > 1.5 * np.count_nonzero(holes) else 22)
    return bool(np.count_nonzero(opened(ink, max(7, side))) > 0.7 * area) and len(Pieces(holes)) < 100


def _gather(
    page: Page, body: ndarray, ink: ndarray, lines: ndarray, width: float, one_figure: bool, smallest: float
) -> list[Figure]:
    shapes = Pieces(body)
    boxes, longest = shapes.boxes, shapes.longest
    if longest.max(initial=0) < max(5, 0.008 * max(ink.shape)):
        return []
    candidates = np.flatnonzero(longest >= min(longest.max(), max(smallest * longest.max(), 4 * width, 5)))
    is_caption, upright = lettering.captions(ink, shapes, candidates)
    chosen = candidates[~is_caption]
    host = _hosts(boxes[chosen], shapes.areas[chosen], one_figure)
    hosts = np.unique(host[host >= 0])
    figures = []
    for group in (chosen[host == n] for n in hosts[_reading_order(boxes[chosen[hosts]], upright)]):
        box = with_margin(boxes[group, :2].min(0), boxes[group, 2:].max(0), page)
        shape = shapes.cut_out(group, box)
        figures.append(
            Figure(page, box, to_centre_line(shape, width), lines[window(box)] & shape, width, upright)
        )
    return figures


def with_margin(low: ndarray, high: ndarray, page: Page) -> Box:
    margin = int(_MARGIN * (high - low).max()) + 2
    x0, y0 = (low - margin).clip(0).tolist()
    x1, y1 = np.minimum(high + margin, page.ink.shape[::-1]).tolist()
    return x0, y0, x1, y1


def _hosts(boxes: ndarray, areas: ndarray, one_figure: bool) -> ndarray:
    """For each piece, the largest piece of its figure, or -1 if it belongs to none."""
    low, high = boxes[:, :2], boxes[:, 2:]
    shared = np.minimum(high[:, None], high) - np.maximum(low[:, None], low)
    if one_figure:
        # A view can be in pieces, but a small one far from the rest is a stamp or a logo.
        main, longest = areas.argmax(), (high - low).max(1)
        near = (shared[main] > -0.1 * longest[main]).all(1) | (areas > 0.4 * areas[main])
        return np.where(near, main, -1)
    # A piece that lies within a larger one's box is part of it, come loose where a line is broken.
    return np.where(shared.clip(0).prod(2) >= 0.9 * (high - low).prod(1)[:, None], areas, 0).argmax(1)


def _reading_order(boxes: ndarray, upright: int) -> ndarray:
    if upright:
        boxes = np.column_stack([-boxes[:, 3], boxes[:, 0], -boxes[:, 1], boxes[:, 2]])
    # A figure is in the row of the highest one whose height holds its middle.
    middle = (boxes[:, 1] + boxes[:, 3]) / 2
    beside = (boxes[:, 1] <= middle[:, None]) & (middle[:, None] <= boxes[:, 3])
    return np.lexsort((boxes[:, 0], np.where(beside, boxes[:, 1], np.inf).min(1, initial=np.inf)))


def to_centre_line(shape: ndarray, width: float) -> ndarray:
    """Take half a line off all round, but leave a lone line whole."""
    if width < 2:
        return shape
    body = broad(shape, width)
    return shrunk(body, width / 2 - 0.25) | (shape & grown(shape & ~grown(body, width / 2), width + 1))
