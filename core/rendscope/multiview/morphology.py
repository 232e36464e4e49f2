"""Operations on boolean pictures."""

import cv2
import numba
import numpy as np
from numpy import ndarray

Box = tuple[int, int, int, int]  # x0, y0, x1, y1, the far sides excluded


def as_bytes(mask: ndarray) -> ndarray:
    return np.ascontiguousarray(mask).view(np.uint8)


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


def filled(mask: ndarray) -> ndarray:
    """With everything that it encloses."""
    canvas = np.pad(as_bytes(mask), 1)
    cv2.floodFill(canvas, np.zeros((len(canvas) + 2, canvas.shape[1] + 2), np.uint8), (0, 0), 2)
    return canvas[1:-1, 1:-1] != 2


def pieces(mask: ndarray) -> tuple[ndarray, ndarray, ndarray]:
    """Connected pieces: a picture of their numbers from 1, and their boxes (N, 4) and areas in that order."""
    count, labels = cv2.connectedComponents(as_bytes(mask))
    return labels, *_measured(labels, count - 1)


@numba.njit(cache=True, nogil=True)
def _measured(labels: ndarray, count: int) -> tuple[ndarray, ndarray]:
    """Run by run. OpenCV measures every pixel, the paper's too, which takes five times as long as labelling."""
    (height, width), areas = labels.shape, np.zeros(count, np.int32)
    boxes = np.zeros((count, 4), np.int32)
    boxes[:, 0], boxes[:, 1] = width, height
    for y in range(height):
        row, x = labels[y], 0
        while x < width:
            start, label = x, row[x]
            while x < width and row[x] == label:
                x += 1
            if label:
                box = boxes[label - 1]
                box[0], box[1], box[2], box[3] = min(box[0], start), min(box[1], y), max(box[2], x), y + 1
                areas[label - 1] += x - start
    return boxes, areas


def only(labels: ndarray, keep: ndarray) -> ndarray:
    """The pieces for which `keep` (N,) is true."""
    return np.append(False, keep).take(labels)


def box_of(mask: ndarray) -> Box:
    x, y, width, height = cv2.boundingRect(as_bytes(mask))
    return x, y, x + width, y + height


def window(box: Box | ndarray) -> tuple[slice, slice]:
    return slice(max(0, box[1]), box[3]), slice(max(0, box[0]), box[2])


def resampled(mask: ndarray, width: int, height: int) -> ndarray:
    """The share of each new pixel that the mask covers."""
    return cv2.resize(mask.astype(np.float32), (width, height), interpolation=cv2.INTER_AREA)
