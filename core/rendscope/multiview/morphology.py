"""Operations on boolean pictures."""

import os

import cv2
import numpy as np
from numpy import ndarray

Box = tuple[int, int, int, int]  # x0, y0, x1, y1, the far sides excluded

# A batch gives each of its processes one core this way, which OpenCV does not heed by itself.
if os.environ.get("OMP_NUM_THREADS", "").isdigit():
    cv2.setNumThreads(int(os.environ["OMP_NUM_THREADS"]))


def as_bytes(mask: ndarray) -> ndarray:
    return np.ascontiguousarray(mask).view(np.uint8)


def transposed(mask: ndarray) -> ndarray:
    """A copy, made several times as fast as numpy makes it."""
    return cv2.transpose(as_bytes(mask)).view(bool)


def _disc(radius: float) -> ndarray:
    reach = int(radius)
    return (np.hypot(*np.ogrid[-reach : reach + 1, -reach : reach + 1]) <= radius + 0.25).astype(np.uint8)


def grown(mask: ndarray, radius: float) -> ndarray:
    return cv2.dilate(as_bytes(mask), _disc(radius)).view(bool)


def shrunk(mask: ndarray, radius: float) -> ndarray:
    return cv2.erode(as_bytes(mask), _disc(radius), borderValue=0).view(bool)


def opened(mask: ndarray, side: int) -> ndarray:
    """What a square of at least this side fits into. A square keeps the corners of a drawing sharp."""
    kernel = np.ones((side | 1, side | 1), np.uint8)
    return cv2.morphologyEx(as_bytes(mask), cv2.MORPH_OPEN, kernel, borderValue=0).view(bool)


def broad(area: ndarray, width: float) -> ndarray:
    """Without the parts that are no more than one line of this width."""
    return opened(area, int(1.6 * width + 1.5))


def filled(mask: ndarray) -> ndarray:
    """With everything that it encloses."""
    canvas = np.pad(as_bytes(mask), 1)
    cv2.floodFill(canvas, np.zeros((len(canvas) + 2, canvas.shape[1] + 2), np.uint8), (0, 0), 2)
    return canvas[1:-1, 1:-1] != 2


def signed_distances(mask: ndarray) -> ndarray:
    """From each pixel's middle to the mask's edge: positive inside it."""
    inner, outer = (cv2.distanceTransform(as_bytes(each), cv2.DIST_L2, 5) for each in (mask, ~mask))
    return np.where(mask, inner - 0.5, 0.5 - outer)


def box_of(mask: ndarray) -> Box:
    x, y, width, height = cv2.boundingRect(as_bytes(mask))
    return x, y, x + width, y + height


def window(box: Box | ndarray) -> tuple[slice, slice]:
    return slice(max(0, box[1]), box[3]), slice(max(0, box[0]), box[2])


def resampled(mask: ndarray, width: int, height: int) -> ndarray:
    """The share of each new pixel that the mask covers."""
    return cv2.resize(mask.astype(np.float32), (width, height), interpolation=cv2.INTER_AREA)
