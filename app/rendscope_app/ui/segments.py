"""Arrays of line segments (S, 2, 2). Nothing here knows of Qt."""

import numpy as np
from numpy import ndarray


def extents_of(segments: ndarray) -> ndarray:
    """(5, S): each one's least x and y, its greatest, and the longer side of that box."""
    start, end = np.ascontiguousarray(segments.transpose(1, 2, 0))
    return np.vstack([np.minimum(start, end), np.maximum(start, end), np.maximum(*abs(end - start))])


def as_dots(points: ndarray) -> ndarray:
    """(N, 2) -> (N, 2, 2): segments of no length, or boxes of no size."""
    return points[:, None].repeat(2, 1)


def box_segments(boxes: ndarray) -> ndarray:
    """(B, 2, 2) low and high corners -> (4 B, 2, 2)."""
    corners = np.stack([boxes[:, [0, 1, 1, 0], 0], boxes[:, [0, 0, 1, 1], 1]], -1)
    return np.stack([corners, np.roll(corners, -1, 1)], 2).reshape(-1, 2, 2)


def cut(segments: ndarray, boxes: ndarray) -> tuple[ndarray, ndarray]:
    """The part of each in its box (S or 1, 2, 2), and whether it has any. One that misses shrinks to a point."""
    start, step = segments[:, :1], np.diff(segments, axis=1)
    with np.errstate(over="ignore"):
        t = np.sort((boxes - start) / np.where(step == 0, 1e-300, step), axis=1)
    first, last = t[:, 0].max(1).clip(0), t[:, 1].min(1).clip(None, 1)
    ends = start + step * np.column_stack([first, np.maximum(first, last)]).clip(0, 1)[..., None]
    return ends.clip(boxes[:, :1], boxes[:, 1:]), first <= last
