"""Finding the figures on a page, and their silhouettes, from the ink alone."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy import ndarray

from rendscope.multiview import drafting
from rendscope.multiview.dashes import bridged, centre_line_stubs
from rendscope.multiview.morphology import (
    Box,
    box_of,
    filled,
    grown,
    only,
    opened,
    pieces,
    resampled,
    shrunk,
    window,
)
from rendscope.readers.pages import Page

_INK_LEVEL = 90
# The widest gap in a dashed outline: in line widths, but within these shares of the page's longer side.
_GAP_WIDTHS, _GAP_SHARES = 6, (0.012, 0.03)
# A figure is at least this share of the page's largest.
_SMALLEST = 0.04
MARGIN = 0.04


@dataclass(frozen=True, eq=False)
class Figure:
    page: Page
    box: Box  # of the arrays below, on the page: the silhouette with a margin
    silhouette: ndarray  # bool, out to the middle of the outline
    lines: ndarray  # bool: the outlines and edges, with dashes joined
    line_width: float
    upright: int = 0  # clockwise quarter turns that make the page's captions upright
    drafted: bool = False  # on an engineering sheet, among much that is no view

    @property
    def darkness(self) -> ndarray:
        return self.page.ink[window(self.box)]

    @cached_property
    def extent(self) -> ndarray:
        """The silhouette's own box on the page."""
        return np.add(box_of(self.silhouette), self.box[:2] * 2)

    @property
    def size(self) -> ndarray:
        """Width and height."""
        return self.extent[2:] - self.extent[:2]


def find_figures(page: Page, only_page: bool = False, one_figure: bool = False) -> list[Figure]:
    """In reading order. `one_figure` says that all that is not lettering is one view, even if in pieces."""
    ink = page.ink > _INK_LEVEL
    if not ink.any():
        return []
    width, side = drafting.line_width(ink), max(ink.shape)
    if _is_solid(ink):
        return _gather(page, ink, ink, ink, 0, one_figure)

    arrows = drafting.find_arrows(ink, width)
    frame = drafting.find_frame(ink) if arrows or only_page or one_figure else None
    # A rectangle around the page is the view itself, unless it holds dimensions, or is all there is to go on.
    framed = frame is not None and (bool(arrows) or (only_page and (ink & ~frame).any()))
    drafted = bool(arrows) or framed or page.weighted
    if drafted:
        heavy = drafting.heavy_lines(page.ink, ink, width)
        if heavy is not None:
            ink, width = heavy, drafting.line_width(heavy)
        else:
            ink = drafting.without_dimensions(ink, arrows, width)
        frame = drafting.find_frame(ink) if framed else None
        if frame is not None:
            ink = ink & ~frame & filled(frame)

    gap = float(np.clip(_GAP_WIDTHS * width, *np.multiply(_GAP_SHARES, side)))
    # On an engineering sheet dashes are never outlines, and a gap is always meant.
    lines = ink if drafted else bridged(ink | shrunk(grown(ink, 1.5), 1.5), gap)
    area = filled(lines) if drafted else _enclosed(lines, gap)
    body = _broad(area, width)
    if not (drafted or only_page):
        # A lone line is a thin part seen edge-on, such as a wing, unless it is a centre line.
        labels, boxes, _ = pieces(ink | body)
        attached = (
            only(labels, np.bincount(labels[body], minlength=len(boxes) + 1)[1:] > 0) if body.any() else ink
        )
        spurs = attached & ~grown(body, width)
        body = attached & ~grown(centre_line_stubs(spurs, ink, width), width) | body
    figures = _gather(page, body, ink, lines, width, one_figure)
    # The letters of a frame's zones and the symbols in a title block are small closed shapes too.
    least = 0.1 * drafted * max((figure.size.max() for figure in figures), default=0)
    return [replace(figure, drafted=drafted) for figure in figures if figure.size.max() >= least]


def _is_solid(ink: ndarray) -> bool:
    """A filled silhouette or a shaded picture, whose holes are true holes."""
    ink = ink[window(box_of(ink))]
    holes = filled(ink) & ~ink
    return (
        opened(ink, max(7, max(ink.shape) // 60)).sum() > 0.7 * ink.sum()
        and len(pieces(holes)[2]) < 100
        and ink.sum() > 1.5 * holes.sum()
    ) or opened(ink, 9).sum() > 0.97 * ink.sum() > holes.sum() / 10


def _enclosed(lines: ndarray, gap: float) -> ndarray:
    """What the lines enclose, and any large area that leaks only through a small break in them."""
    area, cell = filled(lines), max(1, int(gap / 6))
    height, width = (side // cell + 1 for side in lines.shape)
    coarse = np.pad(resampled(area, width, height) > 0, 4)
    sealed = shrunk(filled(grown(coarse, 3)), 4)
    labels, _, sizes = pieces(opened(sealed & ~coarse, 7))
    leaked = only(labels, sizes > 0.25 * coarse.sum())
    if not leaked.any():
        return area
    inner = sealed & grown(leaked, 8)
    return filled(area | (resampled(inner[4:-4, 4:-4], *lines.shape[::-1]) > 0))


def _gather(
    page: Page, body: ndarray, ink: ndarray, lines: ndarray, width: float, one_figure: bool
) -> list[Figure]:
    labels, boxes, areas = pieces(body)
    if not len(boxes):
        return []
    sides = boxes[:, 2:] - boxes[:, :2]
    longest = sides.max(1)
    candidates = np.flatnonzero(longest > max(_SMALLEST * longest.max(), 4 * width, 5))
    lettering, upright = _lettering(ink, labels, boxes, candidates)
    chosen = candidates[~lettering]
    # A piece that lies within a larger one's box is part of it, come loose where a line is broken.
    low, high = boxes[chosen, :2], boxes[chosen, 2:]
    within = (np.minimum(high[:, None], high) - np.maximum(low[:, None], low)).clip(0).prod(2) >= 0.9 * sides[
        chosen
    ].prod(1)[:, None]
    host = np.where(within | one_figure, areas[chosen], 0).argmax(1) if len(chosen) else chosen
    hosts = np.unique(host)
    groups = [chosen[host == n] for n in hosts[_reading_order(boxes[chosen[hosts]], upright)]]
    figures = []
    for group in groups:
        low, high = boxes[group, :2].min(0), boxes[group, 2:].max(0)
        margin = int(MARGIN * (high - low).max()) + 2
        x0, y0, x1, y1 = np.concatenate(
            [(low - margin).clip(0), np.minimum(high + margin, ink.shape[::-1])]
        ).tolist()
        box = x0, y0, x1, y1
        shape = np.isin(labels[window(box)], group + 1)
        figures.append(
            Figure(page, box, _to_centre_line(shape, width), lines[window(box)] & shape, width, upright)
        )
    return figures


def _lettering(ink: ndarray, labels: ndarray, boxes: ndarray, candidates: ndarray) -> tuple[ndarray, int]:
    """Which candidates are captions, and the turn that the captions call for."""
    sides = boxes[:, 2:] - boxes[:, :2]
    largest = sides.max()
    glyphs, marks, mark_areas = pieces(ink & (labels != sides.max(1).argmax() + 1))
    size = marks[:, 2:] - marks[:, :2]
    # A letter is small, no dash and no dot, and has a neighbour of its own height on the same baseline.
    large = sides[candidates].max(1) > 0.3 * largest
    outside = (
        np.bincount(
            glyphs[only(labels, np.isin(np.arange(len(boxes)), candidates[large]))], minlength=len(marks) + 1
        )[1:]
        == 0
    )
    letters = np.flatnonzero(
        outside & (size.max(1) < 0.2 * largest) & (size.max(1) > 0.008 * max(ink.shape))
    )[:2000]
    written, votes = np.zeros(len(marks), bool), []
    for along, up in ((0, 1), (1, 0)):
        a, height = marks[letters], size[letters, up]
        level = (abs(a[:, None, up] - a[:, up]) < 0.3 * height) & (
            abs(a[:, None, up + 2] - a[:, up + 2]) < 0.3 * height
        )
        gap = a[:, None, along] - a[:, along + 2]
        close = level & (gap > -0.4 * height) & (gap < 1.3 * height) & (height > 0.6 * size[letters, along])
        np.fill_diagonal(close, False)
        in_word = letters[close.any(0) | close.any(1)]
        written[in_word] = True
        votes.append(mark_areas[in_word].sum())
    words = only(glyphs, written)
    is_caption = []
    for n in candidates:
        shape = labels[window(boxes[n])] == n + 1
        own = ink[window(boxes[n])] & shape
        small = sides[n].max() < 0.3 * largest
        is_caption.append(
            small and (words[window(boxes[n])][own].mean() > 0.3 or own.sum() > 0.75 * shape.sum())
        )
    return np.array(is_caption, bool), int(votes[1] > votes[0])


def _reading_order(boxes: ndarray, upright: int) -> ndarray:
    if upright:
        boxes = np.column_stack([-boxes[:, 3], boxes[:, 0], -boxes[:, 1], boxes[:, 2]])
    # A figure is in the row of the highest one whose height holds its middle.
    middle = (boxes[:, 1] + boxes[:, 3]) / 2
    beside = (boxes[:, 1] <= middle[:, None]) & (middle[:, None] <= boxes[:, 3])
    return np.lexsort((boxes[:, 0], np.where(beside, boxes[:, 1], np.inf).min(1, initial=np.inf)))


def _broad(area: ndarray, width: float) -> ndarray:
    """Without the parts that are no more than one line."""
    return opened(area, int(1.6 * width + 1.5))


def _to_centre_line(shape: ndarray, width: float) -> ndarray:
    """Take half a line off all round, but leave a lone line whole."""
    if width < 2:
        return shape
    broad = _broad(shape, width)
    return shrunk(broad, width / 2 - 0.25) | (shape & grown(shape & ~grown(broad, width / 2), width + 1))
