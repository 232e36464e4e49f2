"""What a drafter adds around the views: dimension lines, and other lines of a lighter weight."""

import cv2
import numpy as np
from numpy import ndarray

from rendscope.multiview.morphology import as_bytes, filled, grown, opened, transposed
from rendscope.multiview.pieces import Pieces, runs_of

_STACKED_DIMENSIONS = 5


def line_width(ink: ndarray) -> float:
    """The mean width of the lines, from their area and the length of their two sides. Blots are left out."""

    def mean_width(mask: ndarray) -> float:
        sides = np.count_nonzero(mask[1:] != mask[:-1]) + np.count_nonzero(mask[:, 1:] != mask[:, :-1])
        return max(1.0, 2.2 * int(np.count_nonzero(mask)) / max(1, int(sides)))

    return mean_width(ink & ~opened(ink, int(2.5 * mean_width(ink) + 1)))


def _straight(ink: ndarray, length: float, axis: int) -> ndarray:
    """The ink in runs of at least this length, down the page (axis 0) or across it."""
    shape = np.roll([int(length) | 1, 1], axis)
    return cv2.morphologyEx(as_bytes(ink), cv2.MORPH_OPEN, np.ones(shape, np.uint8), borderValue=0).view(bool)


def _long_pieces(ink: ndarray) -> ndarray:
    marks = Pieces(ink)
    return marks.only(marks.longest > 0.04 * max(ink.shape))


def heavy_lines(darkness: ndarray, ink: ndarray, width: float) -> ndarray | None:
    """The heavier of two weights, which draws the outlines. None if there is only one weight."""
    # After a blur, a line's peak measures its weight to a fraction of a pixel, at any angle.
    blurred = cv2.GaussianBlur(darkness, (0, 0), 0.8 * width)
    crest = cv2.dilate(blurred, cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))) <= blurred
    # Lettering has weights of its own, so only long lines have a say.
    counts = np.convolve(
        np.bincount(blurred[_long_pieces(ink) & crest], minlength=256), np.hanning(15), "same"
    )
    is_top = (counts >= np.roll(counts, 1)) & (counts > np.roll(counts, -1))
    tops, whole = (
        np.flatnonzero(is_top & (counts > 0.02 * counts.max())),
        np.count_nonzero(filled(ink) & ~ink),
    )
    for light in tops[np.argsort(-counts[tops])][:3]:
        # Outlines are twice as heavy as the rest, and the light peaks scatter by a third.
        heavy = grown(blurred > 1.42 * light, width) & ink & (blurred > light)
        # Doubled lines and arrowheads are heavy too, but only outlines enclose much.
        if np.count_nonzero(filled(heavy) & ~heavy) > 0.12 * whole:
            return heavy
    return None


def are_ruled(ink: ndarray, heavy: ndarray, width: float) -> bool:
    """Whether the light lines outside the heavy outlines are a drafter's: long, unbroken and straight."""
    light, length = _long_pieces(ink) & ~grown(filled(heavy), width), 0.03 * max(ink.shape)
    total = np.count_nonzero(light)
    return bool(
        total > 3 * length
        and np.count_nonzero(_straight(light, length, 0) | _straight(light, length, 1)) > 0.5 * total
    )


def without_dimensions(lines: ndarray, width: float) -> ndarray | None:
    """Open the false regions that dimensions enclose, from the outside in. None if there is no dimension."""
    result, found = lines.copy(), False
    for _ in range(_STACKED_DIMENSIONS):
        area = filled(result)
        across = _erase_dimensions(result, area, width)
        turned = transposed(result)
        if down := _erase_dimensions(turned, area.T, width):
            result = transposed(turned)
        if not (across or down):
            break
        found = True
    return result if found else None


def _erase_dimensions(lines: ndarray, area: ndarray, width: float) -> bool:
    """A dimension line stands in clear paper, between extension lines that overshoot it, with heads at its ends."""
    step, erased = int(width) + 1, False
    depth = max(5, int(1.5 * step))
    for x0, y0, x1, y1 in Pieces(lines, shortest=int(max(40, 16 * width)) | 1).boxes.tolist():
        if y1 - y0 > 3 * step or y0 < depth or y1 + depth > len(lines) or x0 < step:
            continue
        columns = slice(x0 - step, x1 + step)
        sides = lines[y0 - depth : y0, columns], lines[y1 : y1 + depth, columns]
        crossing = np.asarray(sides[0].all(0) & sides[1].all(0))
        at = np.flatnonzero(crossing)
        if len(at) < 2 or np.ptp(at) < 3 * step or crossing.mean() > 0.15:
            continue
        between = slice(at[0], at[-1])
        inked = [np.asarray(side.any(0)) for side in sides]
        beside = inked[0] & inked[1] & ~crossing
        heads = all(beside[max(0, end - 8 * step) : end + 8 * step].sum() >= 3 for end in (at[0], at[-1]))
        # A short dimension, such as a plate's thickness, has its heads outside, and its number may fill it.
        short = min(beside[: at[0]].sum(), beside[at[-1] :].sum()) >= 3
        clear = short or (np.ptp(at) >= 0.5 * (x1 - x0) and max(side[between].mean() for side in inked) < 0.5)
        outside = min(area[row, columns][between].mean() for row in (y0 - depth, y1 + depth - 1)) < 0.25
        if heads and clear and outside and beside[between].mean() < 0.35 and _is_slim(crossing, step):
            lines[y0 - 1 : y1 + 1, columns] &= crossing
            erased = True
    return erased


def _is_slim(crossing: ndarray, step: int) -> bool:
    _, starts, ends = runs_of(crossing[None]).T
    return bool(len(starts) <= 8 and (ends - starts).max() <= 4 * step)
