"""What surrounds the drawing on a page: a scanner's dark edge, a skew, and a ruled frame."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy import ndarray

from rendscope.multiview.morphology import box_of, filled, grown, opened
from rendscope.multiview.pieces import Pieces
from rendscope.readers.pages import INK_LEVEL, Page

_SKEWS = np.radians(np.arange(-5, 5.01, 0.1))
_LEAST_SKEW = np.radians(0.35)
# Upright, a title block lies along the bottom, at the right. By whether it reaches the left, the top, the right and the
# bottom, and is wider than high: the clockwise quarter turns that bring it there.
TITLE_TURNS: dict[tuple[int, ...], int] = {(0, 1, 1, 0, 0): 1, (1, 1, 0, 0, 1): 2, (1, 0, 0, 1, 0): 3}


def tidied(page: Page) -> Page:
    """As if it had been scanned straight and with the lid down."""
    ink, darkness = page.ink > INK_LEVEL, page.ink
    if (edge := _dark_edge(ink)) is not None:
        ink, darkness = ink & ~edge, darkness * ~edge
    # A square page is a rendering, whose slant is the object's own.
    if ink.any() and len(ink) != ink.shape[1] and (angle := _skew(ink)):
        darkness = np.pad(darkness, int(abs(angle) * max(ink.shape) / 2) + 2)
        turn = cv2.getRotationMatrix2D((darkness.shape[1] / 2, len(darkness) / 2), np.degrees(angle), 1)
        darkness = cv2.warpAffine(darkness, turn, darkness.shape[::-1], flags=cv2.INTER_CUBIC)
    return replace(page, ink=darkness)


def _dark_edge(ink: ndarray) -> ndarray | None:
    """Broad dark bands along the page's sides, if there is a drawing besides them."""
    if max(side.mean() for side in (ink[0], ink[-1], ink[:, 0], ink[:, -1])) < 0.3:
        return None
    dark, size = Pieces(opened(ink, 7)), np.array(ink.shape[::-1])
    at_side = (dark.boxes[:, :2] == 0).any(1) | (dark.boxes[:, 2:] == size).any(1)
    band = at_side & (dark.sizes > 0.3 * size).any(1) & (dark.areas < 0.3 * ink.size)
    edge = grown(dark.only(band), 7)
    return edge if band.any() and (Pieces(ink & ~edge).sizes > 0.05 * size).all(1).any() else None


def _skew(ink: ndarray) -> float:
    """The angle at which both the rows and the columns of ink line up clearly better than they do now."""
    at = np.flatnonzero(ink)
    y, x = np.divmod(at[np.random.default_rng(0).integers(len(at), size=6000)], ink.shape[1])
    slopes, found = np.tan(_SKEWS)[:, None], []
    for places in (y - slopes * x, x + slopes * y):
        sharpness = np.array(
            [np.square(np.bincount((row - row.min()).astype(int) // 2)).sum() for row in places]
        )
        found.append(_SKEWS[sharpness.argmax()] * (sharpness.max() > 1.2 * sharpness[len(_SKEWS) // 2]))
    agree = abs(found[0] - found[1]) < _LEAST_SKEW and min(map(abs, found)) > _LEAST_SKEW
    return float(np.mean(found)) if agree else 0


@dataclass(frozen=True)
class Frame:
    """Rectangles that run around all else on a page. They may be a frame, or the outline of a plate."""

    lines: ndarray  # with whatever hangs on them, such as a title block
    inside: ndarray
    size: ndarray
    content: ndarray  # the width and height of the largest thing within, as shares of the frame's
    plain_content: bool  # that thing is itself a rectangle


def find_frame(ink: ndarray) -> Frame | None:
    marks = Pieces(ink)
    if len(marks) < 2:
        return None
    boxes, sides = marks.boxes, marks.sizes

    def is_rectangle(n: int) -> bool:
        return bool(filled(marks.cut_out(n)).mean() > 0.9)

    outer = int(sides.prod(1).argmax())
    within = (boxes[:, :2] >= boxes[outer, :2]).all(1) & (boxes[:, 2:] <= boxes[outer, 2:]).all(1)
    # Beside a plate stand its other views, which may be thin, but are as long as it is and enclose something.
    beside = np.flatnonzero(~within & (sides > 0.8 * sides[outer]).any(1)).tolist()
    if (
        (sides[~within] > 0.2 * sides[outer]).all(1).any()
        or any(filled(marks.cut_out(n)).sum() > 1.5 * marks.areas[n] for n in beside)
        or not is_rectangle(outer)
    ):
        return None
    rules = (sides > 0.85 * sides[outer]).all(1)
    rules[rules] = [is_rectangle(n) for n in np.flatnonzero(rules).tolist()]
    if not (within & ~rules).any():
        return None
    largest, lines = int((sides.prod(1) * (within & ~rules)).argmax()), marks.only(rules)
    return Frame(lines, filled(lines), sides[outer], sides[largest] / sides[outer], is_rectangle(largest))


def within_frame(page: Page, frame: Frame) -> Page:
    """Without the frame, its tables and what is outside it, and turned so that the title block is upright."""
    paper = Pieces(frame.inside & ~grown(frame.lines, 1))
    ends = paper.runs[paper.of_run == paper.areas.argmax()][:, [1, 0, 2, 0]].reshape(-1, 2)
    middle, size, angle = cv2.minAreaRect(cv2.convexHull(ends.astype(np.int32)))
    clearance = 0.002 * frame.size.max()
    corners = cv2.boxPoints((middle, np.subtract(size, 2 * clearance).tolist(), angle))
    field = cv2.fillConvexPoly(np.zeros(page.ink.shape, np.uint8), corners.round().astype(np.int32), 1).view(
        bool
    )
    # A table stands in a corner or runs from side to side. A view can reach one side, by a dimension or a leader.
    hanging = Pieces(frame.lines & field)
    reaches = abs(hanging.boxes - box_of(field)) < 6 * clearance
    tables = reaches.sum(1) > 1
    views = hanging.only(~tables & (hanging.sizes > 16 * clearance).all(1))
    kept = views | (frame.inside & ~frame.lines)
    turn = 0
    # Where the title block is a strip, it is outside the field, and the tables within say nothing.
    if tables.any() and not reaches[:, 2:].all(1).any() and np.prod(size) > 0.85 * frame.size.prod():
        block = (hanging.sizes.prod(1) * tables).argmax()
        turn = TITLE_TURNS.get((*reaches[block].tolist(), bool(np.greater(*hanging.sizes[block]))), 0)
    return replace(page, ink=np.ascontiguousarray(np.rot90(page.ink * kept, -turn)))


def are_frames(frames: Sequence[Frame | None]) -> bool:
    """Whether the rectangles on an object's pages are frames: they are on every page, and are no box's sides."""
    found = [frame for frame in frames if frame]
    if len(found) < len(frames) or not found:
        return False
    sizes, content = (
        np.sort([frame.size for frame in found]),
        np.array([frame.content.max() for frame in found]),
    )
    if len(found) == 1:
        return bool(content[0] > 0.08)
    one_paper = np.ptp(sizes, axis=0).max() < 0.02 * sizes.max() and sizes[0, 1] > 1.15 * sizes[0, 0]
    filled_out = content.min() > 0.5 and not all(frame.plain_content for frame in found)
    return bool(filled_out or (one_paper and (len(found) > 2 or content.max() > 0.2)))
