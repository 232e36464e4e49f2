"""A photograph of a sheet of paper, made to look like its scan."""

from itertools import combinations

import cv2
import numpy as np
from numpy import ndarray

_SMALL_SIDE, _LINES_SIDE = 400, 1400
_PAPER = 200
# Light changes by less than this ratio within three pixels of the small picture. At the edge of a thing it is more.
_SHARP = 1.18
# A phone's usual lens, in lengths of the picture's longer side.
_FOCAL = 0.8
_MOST_TURN, _MOST_TILT, _IN_LINE = np.radians([20, 35, 0.4])
_MOST_LINES = 60


def as_scanned(grey: ndarray) -> ndarray:
    """Evenly lit, without the desk, and seen face on. Any other kind of picture is returned as it is."""
    step = max(1, max(grey.shape) // _SMALL_SIDE)
    small = np.ascontiguousarray(grey[::step, ::step])
    # What a program drew, or a scanner whitened, has a ground of one level.
    if min(small.shape) < 50 or np.bincount(small.ravel()).max() > 0.3 * small.size:
        return grey
    light = cv2.medianBlur(small, 9).clip(1)
    paper = _paper_in(light)
    if paper is None:
        return grey
    darkest, lightest = np.quantile(light[paper > 0], [0.02, 0.98])
    if lightest < 1.08 * darkest and paper.mean() > 0.8:
        return grey
    even = cv2.divide(grey, cv2.resize(light, grey.shape[::-1]), scale=_PAPER)
    even[cv2.resize(paper, grey.shape[::-1], interpolation=cv2.INTER_NEAREST) == 0] = _PAPER
    return _face_on(even, grey, paper) if even.min() < 0.7 * _PAPER else grey


def _paper_in(light: ndarray) -> ndarray | None:
    """The largest area of smooth light, if it is convex. Around a solid object it is not."""
    square = np.ones((3, 3), np.uint8)
    smooth = cv2.dilate(light, square) < _SHARP * cv2.erode(light, square)
    count, labels, facts, _ = cv2.connectedComponentsWithStats(smooth.view(np.uint8), connectivity=4)
    # The desk may be the larger, but it is not in the middle.
    middle = labels[len(labels) // 3 : -len(labels) // 3, labels.shape[1] // 3 : -labels.shape[1] // 3]
    label = np.bincount(middle.ravel(), minlength=count).argmax()
    hull = cv2.convexHull(cv2.findNonZero((labels == label).view(np.uint8)))
    paper = cv2.fillConvexPoly(np.zeros_like(light), hull, 1)
    if not label or facts[label, cv2.CC_STAT_AREA] < max(0.97 * paper.sum(), 0.2 * paper.size):
        return None
    return cv2.erode(paper, square, iterations=2)


def _face_on(even: ndarray, grey: ndarray, paper: ndarray) -> ndarray:
    """Most long lines run along the paper's sides, and where they meet gives its tilt."""
    factor = min(1, _LINES_SIDE / max(grey.shape))
    found = cv2.createLineSegmentDetector().detect(
        cv2.resize(grey, None, fx=factor, fy=factor, interpolation=cv2.INTER_AREA)
    )[0]
    if found is None:
        return even
    (height, width), focal = grey.shape, _FOCAL * max(grey.shape)
    camera = np.array([[focal, 0, width / 2], [0, focal, height / 2], [0, 0, 1]])
    ends = (found.reshape(-1, 2, 2) / factor - camera[:2, 2]) / focal
    across, down = _direction(ends), _direction(ends[..., ::-1])
    if across is None or down is None:
        return even
    down = down[[1, 0, 2]]
    to_paper = (
        camera
        @ np.linalg.inv(np.column_stack([across, down, np.cross(across, down)]))
        @ np.linalg.inv(camera)
    )
    outline = cv2.convexHull(cv2.findNonZero(paper)) * max(grey.shape) / max(paper.shape)
    low, high = np.quantile(cv2.perspectiveTransform(outline, to_paper)[:, 0], [0, 1], axis=0)
    scale = min(1, max(grey.shape) / (high - low).max())
    placed = np.array([[scale, 0, -scale * low[0]], [0, scale, -scale * low[1]], [0, 0, 1]]) @ to_paper
    size = (scale * (high - low)).astype(int).tolist()
    return cv2.warpPerspective(even, placed, size, flags=cv2.INTER_CUBIC, borderValue=_PAPER)


def _direction(ends: ndarray) -> ndarray | None:
    """The 3D direction of the segments (N, 2, 2) that run nearly along x. They lie one unit before the camera."""
    dx, dy = (ends[:, 1] - ends[:, 0]).T
    rows = np.flatnonzero((abs(dy) < np.tan(_MOST_TURN) * abs(dx)) & (abs(dx) > 0.03))
    rows = rows[np.argsort(-abs(dx[rows]))[:_MOST_LINES]]
    if not len(rows):
        return None
    slope, weight = dy[rows] / dx[rows], abs(dx[rows])
    height = ends[rows, 0, 1] - slope * ends[rows, 0, 0]
    # Lines that run along (1, a, b) have slope = a - b height. Any two meet, so it takes a third to show a tilt.
    guesses = [(each, 0.0) for each in slope]
    for first, second in combinations(range(len(rows)), 2):
        if abs(apart := height[first] - height[second]) > 0.1:
            b = (slope[second] - slope[first]) / apart
            guesses += [(slope[first] + b * height[first], b)] * int(abs(b) < np.tan(_MOST_TILT))
    fits = [abs(a - b * height - slope) < _IN_LINE for a, b in guesses]
    fits = fits[: len(rows)] + [
        fit for fit in fits[len(rows) :] if (np.diff(np.sort(height[fit])) > 0.01).sum() > 1
    ]
    best = max(fits, key=lambda fit: weight[fit].sum())
    terms = np.column_stack([weight, -height * weight])[best]
    a, b = np.linalg.solve(terms.T @ terms + np.diag([0, 1e-6]), terms.T @ (slope * weight)[best])
    return np.array([1, a, b]) / np.linalg.norm([1, a, b])
