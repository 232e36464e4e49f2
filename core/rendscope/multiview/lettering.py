"""Captions and other text among the ink."""

import cv2
import numpy as np
from numpy import ndarray
from scipy.sparse.csgraph import connected_components

from rendscope.multiview.morphology import only, pieces, window

_MOST_LETTERS = 2000


def _side_by_side(boxes: ndarray, along: int) -> ndarray:
    """(N, N): which marks have one height and one baseline, and are as close as letters are."""
    up = 1 - along
    height, width = (boxes[:, axis + 2] - boxes[:, axis] for axis in (up, along))
    level = (abs(boxes[:, None, [up, up + 2]] - boxes[:, [up, up + 2]]) < 0.3 * height[:, None]).all(2)
    gap = boxes[:, None, along] - boxes[:, along + 2]
    close = level & (gap > -0.4 * height) & (gap < 1.3 * height) & (height > 0.6 * width)
    np.fill_diagonal(close, False)
    return close | close.T


def _letter_sized(boxes: ndarray, page: tuple[int, ...], largest: float) -> ndarray:
    size = (boxes[:, 2:] - boxes[:, :2]).max(1)
    return (size < 0.2 * largest) & (size > 0.008 * max(page))


def sure_words(ink: ndarray) -> ndarray:
    """Words that no dashes or shading could be taken for: they stand apart, and their letters are not convex."""
    labels, boxes, areas = pieces(ink)
    rows = np.flatnonzero(_letter_sized(boxes, ink.shape, max(ink.shape)))[:_MOST_LETTERS]
    low, high, words = boxes[:, :2], boxes[:, 2:], np.zeros(len(boxes), bool)

    def is_bent(n: int) -> bool:
        pixels = np.argwhere(labels[window(boxes[n])] == n + 1).astype(np.int32)
        return bool(areas[n] < 0.8 * cv2.contourArea(cv2.convexHull(pixels)))

    for along in (0, 1):
        word = connected_components(_side_by_side(boxes[rows], along), directed=False)[1]
        for letters in (rows[word == n] for n in np.flatnonzero(np.bincount(word) > 1)):
            start, end = low[letters].min(0), high[letters].max(0)
            height = (end - start)[1 - along]
            # Full stops, and a number after a space, go with the word.
            reach, around = np.roll([2, 0.3], along) * height, np.roll([2, 0.8], along) * height
            within = (low >= start - reach).all(1) & (high <= end + reach).all(1)
            nearby = (
                (high > start - around).all(1)
                & (low < end + around).all(1)
                & ((high - low).max(1) < 3 * height)
            )
            if (
                nearby.sum() <= min(within.sum() + 1, 2 * len(letters) + 2)
                and sum(map(is_bent, letters[:6])) >= 2
            ):
                words |= within
    return only(labels, words)


def captions(ink: ndarray, labels: ndarray, boxes: ndarray, candidates: ndarray) -> tuple[ndarray, int]:
    """Which of the candidates among numbered shapes are captions, and the turn that the captions call for."""
    longest = (boxes[:, 2:] - boxes[:, :2]).max(1)
    small = longest < 0.3 * longest.max()
    glyphs, marks, areas = pieces(ink & ~only(labels, ~small))
    rows = np.flatnonzero(_letter_sized(marks, ink.shape, longest.max()))[:_MOST_LETTERS]
    across, down = (rows[_side_by_side(marks[rows], along).any(1)] for along in (0, 1))
    written = np.isin(np.arange(len(marks) + 1) - 1, np.concatenate([across, down]))

    def is_caption(n: int) -> bool:
        shape = labels[window(boxes[n])] == n + 1
        own = glyphs[window(boxes[n])][shape & ink[window(boxes[n])]]
        # A lone letter has no neighbour, but it is nearly all ink.
        return written[own].sum() > 0.3 * len(own) or len(own) > 0.75 * shape.sum()

    return np.array([small[n] and is_caption(n) for n in candidates], bool), int(
        areas[down].sum() > areas[across].sum()
    )
