"""What a drafter adds around the views of an engineering sheet: dimensions, light lines and a frame."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy import ndarray

from rendscope.multiview.morphology import filled, grown, only, opened, pieces, shrunk, window


def line_width(ink: ndarray) -> float:
    """The mean width of the lines, from their area and the length of their two sides. Blots are left out."""

    def mean_width(mask: ndarray) -> float:
        sides = np.count_nonzero(mask[1:] != mask[:-1]) + np.count_nonzero(mask[:, 1:] != mask[:, :-1])
        return max(1.0, 2.2 * np.count_nonzero(mask) / max(1, sides))

    return mean_width(ink & ~opened(ink, int(2.5 * mean_width(ink) + 1)))


@dataclass(frozen=True)
class Arrow:
    tip: complex
    base: complex
    half_width: float


def _inked(ink: ndarray, points: ndarray) -> ndarray:
    x, y = np.round(points.real).astype(int), np.round(points.imag).astype(int)
    within = (x >= 0) & (x < ink.shape[1]) & (y >= 0) & (y < len(ink))
    return within & ink[y * within, x * within]


def find_arrows(ink: ndarray, width: float) -> list[Arrow]:
    """Filled arrowheads on a shaft. None unless several are alike, as lines that converge can look like one."""
    return max((_arrows(ink, width, 0.5 * width + more) for more in (0.5, 1.3)), key=len)


def _arrows(ink: ndarray, width: float, radius: float) -> list[Arrow]:
    """Among the blots that are left when lines thinner than twice `radius` are taken away."""
    labels, boxes, areas = pieces(grown(shrunk(ink, radius), radius))
    sides = (boxes[:, 2:] - boxes[:, :2]).max(1)
    arrows = []
    for n in np.flatnonzero((sides > 3.5 * width) & (sides < 40 * width) & (areas > 6 * width**2))[:3000]:
        y, x = np.nonzero(labels[window(boxes[n])] == n + 1)
        points = x + boxes[n, 0] + 1j * (y + boxes[n, 1])
        centre = points.mean()
        axis = np.exp(0.5j * np.angle(((points - centre) ** 2).sum()))
        along = ((points - centre) / axis).real
        axis, along = (
            (-axis, -along) if along.max() < -along.min() else (axis, along)
        )  # the tip is the far end
        length, base = np.ptp(along), centre + axis * along.min()
        across = np.arange(-length, length, 0.5) / 2
        # The ink across the head at four places, and at two behind it.
        stations = np.array([0.15, 0.4, 0.65, 0.9, -0.3, -0.6]) * length
        widths = _inked(ink, base + axis * (stations[:, None] + 1j * across)).sum(1) / 4
        tapers = (
            (np.diff(widths[:4]) <= 0).all() and widths[3] < 0.8 * widths[0] and 1.5 < length / widths[0] < 7
        )
        shaft = _inked(ink, base + axis * stations[4:]).all() and widths[4:].max() < 0.55 * widths[0]
        if tapers and shaft:
            arrows.append(Arrow(base + axis * length, base, 0.6 * widths[0]))
    sizes = np.array([arrow.half_width for arrow in arrows])
    alike = (abs(np.log(sizes[:, None] / sizes)) < 0.15).sum(1)
    return arrows if alike.max(initial=0) >= 2 else []


def without_dimensions(ink: ndarray, arrows: list[Arrow], width: float) -> ndarray:
    """Erase each arrow with its line, up to where that ends. Lines that it crosses stay whole."""
    erased = np.zeros(ink.shape, np.uint8)
    for arrow in arrows:
        way = (arrow.base - arrow.tip) / abs(arrow.base - arrow.tip)
        # A dimension line runs to the arrow at its other end, which gives its direction exactly.
        facing = [
            b
            for b in arrows
            if abs(np.angle((b.tip - arrow.tip) / way)) < 0.06
            and ((b.base - b.tip) / way).real < 0
            and b is not arrow
        ]
        if not facing:
            continue
        end = min((b.base for b in facing), key=lambda point: abs(point - arrow.base))
        way = (end - arrow.base) / abs(end - arrow.base)
        path = arrow.base + way * np.arange(abs(end - arrow.base))
        if _inked(ink, path).mean() > 0.6:
            alone = ~_inked(ink, path[:, None] + 1j * way * (width + 1) * np.array([-1, 1])).any(1)
            points = (path[alone, None] + 1j * way * np.arange(-width, width + 0.5, 0.5)).ravel()
            points = points[_inked(ink, points)]
            erased[np.round(points.imag).astype(int), np.round(points.real).astype(int)] = 1
    return ink & (erased == 0)


def heavy_lines(darkness: ndarray, ink: ndarray, width: float) -> ndarray | None:
    """The lines of the heavier of two weights, which are the outlines. None if there is only one weight.

    After a blur, a line's peak measures its weight to a fraction of a pixel, at any angle.
    """
    blurred = cv2.GaussianBlur(darkness, (0, 0), 0.8 * width)
    across = [
        cv2.dilate(blurred, kernel) <= blurred
        for kernel in (np.ones((1, 3), np.uint8), np.ones((3, 1), np.uint8))
    ]
    # Lettering has weights of its own, so only long lines have a say.
    labels, boxes, _ = pieces(ink)
    long = only(labels, (boxes[:, 2:] - boxes[:, :2]).max(1) > 0.04 * max(ink.shape))
    peaks = blurred[long & (across[0] | across[1])]
    if len(peaks) < 100:
        return None
    counts = np.convolve(np.bincount(peaks, minlength=256), np.hanning(15), "same")
    tops = np.flatnonzero(
        (counts >= np.roll(counts, 1)) & (counts > np.roll(counts, -1)) & (counts > 0.08 * counts.max())
    )
    # The standards make the outlines twice as heavy as the rest, and the light peaks scatter by a third.
    light = tops[0]
    if (peaks > 1.5 * light).mean() < 0.03:
        return None
    return grown(blurred > 1.42 * light, width) & ink & (blurred > light)


def find_frame(ink: ndarray) -> ndarray | None:
    """The rectangles that run around most of the page, with whatever hangs on them, such as a title block."""
    labels, boxes, _ = pieces(ink)
    frame = np.zeros(len(boxes), bool)
    for n in np.flatnonzero(((boxes[:, 2:] - boxes[:, :2]) > 0.75 * np.array(ink.shape[::-1])).all(1)):
        frame[n] = filled(labels[window(boxes[n])] == n + 1).mean() > 0.9
    return only(labels, frame) if frame.any() else None
