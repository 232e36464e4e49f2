"""Captions and other text among the ink."""

import cv2
import numpy as np
from numpy import ndarray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from rendscope.multiview.compiling import compiled
from rendscope.multiview.morphology import window
from rendscope.multiview.pieces import Pieces

_MOST_LETTERS = 2000


@compiled
def _side_by_side(boxes: ndarray, along: int) -> ndarray:
    """(2, K): the pairs of marks that have one height and one baseline, and are as close as letters are."""
    up, pairs = 1 - along, [0][:0]
    for b in range(len(boxes)):
        height, width = boxes[b, up + 2] - boxes[b, up], boxes[b, along + 2] - boxes[b, along]
        for a in range(len(boxes) if height > 0.6 * width else 0):
            off_level = max(abs(boxes[a, up] - boxes[b, up]), abs(boxes[a, up + 2] - boxes[b, up + 2]))
            if (
                off_level < 0.3 * height
                and -0.4 * height < boxes[a, along] - boxes[b, along + 2] < 1.3 * height
                and a != b
            ):
                pairs.extend((a, b))
    return np.array(pairs, np.int64).reshape(-1, 2).T


def _letter_sized(marks: Pieces, page: tuple[int, ...], largest: float) -> ndarray:
    return np.flatnonzero((marks.longest < 0.2 * largest) & (marks.longest > 0.008 * max(page)))[
        :_MOST_LETTERS
    ]


def sure_words(ink: ndarray) -> ndarray:
    """Words that no dashes or shading could be taken for: they stand apart, and their letters are not convex."""
    marks = Pieces(ink)
    rows, words = _letter_sized(marks, ink.shape, max(ink.shape)), np.zeros(len(marks), bool)

    def is_bent(n: int) -> bool:
        pixels = cv2.findNonZero(marks.cut_out(n).view(np.uint8))
        return bool(marks.areas[n] < 0.8 * cv2.contourArea(cv2.convexHull(pixels)))

    for along in (0, 1):
        pairs, boxes = (
            _side_by_side(marks.boxes[rows], along),
            marks.boxes[:, [along, 1 - along, along + 2, 3 - along]],
        )
        word = connected_components(coo_array((np.ones(pairs.shape[1]), pairs), (len(rows),) * 2), False)[1]
        # Along the line of writing, and up it.
        starts, bottoms, ends, tops = np.ascontiguousarray(boxes.T, float)
        for letters in (rows[word == n] for n in np.flatnonzero(np.bincount(word) > 1)):
            bottom, top = bottoms[letters].min(), tops[letters].max()
            # Full stops, and a number after a space, go with the word.
            height = top - bottom
            start, end = starts[letters].min() - 2 * height, ends[letters].max() + 2 * height
            near = np.flatnonzero(
                (ends > start)
                & (starts < end)
                & (tops > bottom - 0.8 * height)
                & (bottoms < top + 0.8 * height)
            )
            within = near[
                (starts[near] >= start)
                & (ends[near] <= end)
                & (bottoms[near] >= bottom - 0.3 * height)
                & (tops[near] <= top + 0.3 * height)
            ]
            apart = (marks.longest[near] < 3 * height).sum() <= min(len(within) + 1, 2 * len(letters) + 2)
            if apart and sum(map(is_bent, letters[:6])) >= 2:
                words[within] = True
    return marks.only(words)


def captions(ink: ndarray, shapes: Pieces, candidates: ndarray) -> tuple[ndarray, int]:
    """Which of the candidates among the shapes are captions, and the turn that the captions call for."""
    small = shapes.longest < 0.3 * shapes.longest.max()
    glyphs = Pieces(ink & ~shapes.only(~small))
    rows = _letter_sized(glyphs, ink.shape, shapes.longest.max())
    across, down = (rows[np.unique(_side_by_side(glyphs.boxes[rows], along))] for along in (0, 1))
    written = glyphs.only(np.isin(np.arange(len(glyphs)), np.concatenate([across, down])))

    def is_caption(n: int) -> bool:
        shape, box = shapes.cut_out(n), window(shapes.boxes[n])
        inked, lettered = (np.count_nonzero(shape & each[box]) for each in (ink, written))
        # A lone letter has no neighbour, but it is nearly all ink.
        return bool(lettered > 0.3 * inked or inked > 0.75 * shapes.areas[n])

    upright = int(glyphs.areas[down].sum() > glyphs.areas[across].sum())
    return np.array([small[n] and is_caption(n) for n in candidates], bool), upright
