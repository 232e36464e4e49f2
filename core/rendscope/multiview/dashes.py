"""Dashed lines: closing those that are outlines, and telling those that are centre lines."""

import cv2
import numpy as np
from numpy import ndarray

from rendscope.multiview.compiling import compiled
from rendscope.multiview.morphology import as_bytes, broad, filled, grown, opened, resampled, shrunk
from rendscope.multiview.pieces import Pieces, runs_of
from rendscope.ragged import best_by


def bridged(ink: ndarray, widest: float) -> ndarray:
    """With a hairline across each gap between separate pieces of ink.

    Unlike a morphological closing, this leaves the slots and inner corners of an unbroken outline alone.
    """
    marks = Pieces(ink)
    if len(marks) < 2:
        return ink
    distance, nearest = cv2.distanceTransformWithLabels(
        as_bytes(~ink), cv2.DIST_L2, 5, labelType=cv2.DIST_LABEL_PIXEL
    )
    # Label k stands for the kth ink pixel in reading order.
    pixels, piece = np.flatnonzero(ink), marks.of_run.repeat(marks.runs[:, 2] - marks.runs[:, 1])
    here, sides = _ridges(distance, nearest, piece, widest / 2)
    ends, (first, second) = np.stack(np.divmod(pixels[sides], ink.shape[1])[::-1], -1), piece[sides.T]
    # One bridge for each place where two pieces come close: a dash can meet the same line at both ends.
    ridges = np.zeros(ink.size, bool)
    ridges[here] = True
    places = Pieces(ridges.reshape(ink.shape))
    place = places.of_run[(places.runs[:, :2] @ [ink.shape[1], 1]).searchsorted(here, "right") - 1]
    pair = np.minimum(first, second) * len(marks) + np.maximum(first, second)
    shortest = best_by(pair * len(places) + place, -np.hypot(*(ends[:, 0] - ends[:, 1]).T))
    result = as_bytes(ink).copy()
    cv2.polylines(result, list(ends[shortest].astype(np.int32)), False, 1)
    return result.view(bool)


@compiled
def _ridges(distance: ndarray, nearest: ndarray, piece: ndarray, reach: float) -> tuple[ndarray, ndarray]:
    """Pixels (N,) whose next one across or down is nearest to another piece, and those ink pixels (N, 2)."""
    (height, width), found = nearest.shape, [0][:0]
    for down in range(2):
        for y in range(height - 1):
            own, beside = nearest[y], nearest[y + down, 1 - down :]
            for x in range(width - 1):
                if distance[y, x] <= reach and piece[own[x] - 1] != piece[beside[x] - 1]:
                    found.extend((y * width + x, own[x] - 1, beside[x] - 1))
    rows = np.array(found, np.int64).reshape(-1, 3)
    return rows[:, 0], rows[:, 1:]


def centre_line_stubs(spurs: ndarray, ink: ndarray, width: float) -> ndarray:
    """Those of the lines that stick out of a figure which go on through it as a chain of dashes."""
    marks = Pieces(spurs)
    stubs = np.zeros(len(marks), bool)
    for n in np.flatnonzero(marks.sizes.min(1) <= 2 * width + 2):
        x0, y0, x1, y1 = marks.boxes[n]
        line = ink[y0:y1].any(0) if x1 - x0 > y1 - y0 else ink[:, x0:x1].any(1)
        _, starts, ends = runs_of(np.atleast_2d(line)).T
        dashes, gaps = ends - starts, starts[1:] - ends[:-1]
        stubs[n] = (dashes > 2.5 * width).sum() >= 3 and (gaps < 0.05 * line.size).sum() >= 4
    return marks.only(stubs)


def without_webs(area: ndarray, lines: ndarray, ink: ndarray, width: float, gap: float) -> ndarray:
    """Where most outlines are unbroken: without what bridges close off behind a centre line, or beside a mark."""
    closed = filled(ink)
    if not 0.7 * np.count_nonzero(area) < np.count_nonzero(closed) < np.count_nonzero(area):
        return area
    on_axis = np.zeros_like(ink)
    for x0, y0, x1, y1 in Pieces(
        centre_line_stubs(area & ~grown(broad(area, width), width), ink, width)
    ).boxes:
        on_axis[np.s_[y0:y1] if x1 - x0 > y1 - y0 else np.s_[:, x0:x1]] = True
    if on_axis.any():
        area = filled(closed | (lines & ~grown(on_axis, width)))
    added = Pieces(area & ~closed)
    return filled(closed | added.only(added.overlaps(opened(area & ~closed, int(gap + width))) > 0))


def enclosed(lines: ndarray, gap: float) -> ndarray:
    """What the lines enclose, and any large area that leaks only through a small break in them."""
    area, cell = filled(lines), max(1, int(gap / 6))
    height, width = (side // cell + 1 for side in lines.shape)
    coarse = np.pad(resampled(area, width, height) > 0, 4)
    sealed = shrunk(filled(grown(coarse, 3)), 4)
    added = Pieces(opened(sealed & ~coarse, 7))
    leaked = added.only(added.areas > 0.25 * coarse.sum())
    if not leaked.any():
        return area
    inner = sealed & grown(leaked, 8)
    return filled(area | (resampled(inner[4:-4, 4:-4], *lines.shape[::-1]) > 0))
