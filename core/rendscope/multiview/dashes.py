"""Dashed lines: closing those that are outlines, and telling those that are centre lines."""

import cv2
import numpy as np
from numpy import ndarray

from rendscope.multiview.morphology import as_bytes, filled, grown, only, opened, pieces, resampled, shrunk
from rendscope.ragged import best_by


def bridged(ink: ndarray, widest: float) -> ndarray:
    """With a hairline across each gap between separate pieces of ink.

    Unlike a morphological closing, this leaves the slots and inner corners of an unbroken outline alone.
    """
    labels, boxes, _ = pieces(ink)
    if len(boxes) < 2:
        return ink
    distance, nearest = cv2.distanceTransformWithLabels(
        as_bytes(~ink), cv2.DIST_L2, 5, labelType=cv2.DIST_LABEL_PIXEL
    )
    # Label k stands for the kth ink pixel in reading order.
    pixels = np.flatnonzero(ink)
    near = np.flatnonzero(distance[:-1, :-1] <= widest / 2)
    near += near // (ink.shape[1] - 1)
    here, there = np.tile(near, 2), np.concatenate([near + 1, near + ink.shape[1]])
    a, b = (pixels[nearest.ravel()[side].astype(int) - 1] for side in (here, there))
    first, second = labels.ravel()[a].astype(np.int64), labels.ravel()[b].astype(np.int64)
    apart = first != second
    here, ends = here[apart], np.stack(np.divmod(np.column_stack([a, b])[apart], ink.shape[1])[::-1], -1)
    # One bridge for each place where two pieces come close: a dash can meet the same line at both ends.
    ridges = np.zeros(ink.size, bool)
    ridges[here] = True
    place = pieces(ridges.reshape(ink.shape))[0].ravel()[here]
    pair = np.minimum(first, second)[apart] * (len(boxes) + 1) + np.maximum(first, second)[apart]
    shortest = best_by(
        pair * (place.max(initial=0) + 1) + place, -np.linalg.norm(ends[:, 0] - ends[:, 1], axis=1)
    )
    result = as_bytes(ink).copy()
    cv2.polylines(result, list(ends[shortest].astype(np.int32)), False, 1)
    return result.view(bool)


def centre_line_stubs(spurs: ndarray, ink: ndarray, width: float) -> ndarray:
    """Those of the lines that stick out of a figure which go on through it as a chain of dashes."""
    labels, boxes, _ = pieces(spurs)
    stubs = np.zeros(len(boxes) + 1, bool)
    for n, (x0, y0, x1, y1) in enumerate(boxes):
        if min(x1 - x0, y1 - y0) > 2 * width + 2:
            continue
        line = ink[y0:y1].any(0) if x1 - x0 > y1 - y0 else ink[:, x0:x1].any(1)
        runs = np.diff(np.flatnonzero(np.diff(line, prepend=False, append=False)))
        dashes, gaps = runs[::2], runs[1::2]
        stubs[n + 1] = (dashes > 2.5 * width).sum() >= 3 and (gaps < 0.05 * line.size).sum() >= 4
    return stubs[labels]


def enclosed(lines: ndarray, gap: float) -> ndarray:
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
