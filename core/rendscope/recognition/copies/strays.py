"""A box around a symbol often catches other things too. The symbol's copies tell which."""

import numpy as np
import shapely
from numpy import ndarray

from rendscope.geometry.drawing import Drawing
from rendscope.geometry.plane import as_complex
from rendscope.hypergraph.chains import components
from rendscope.recognition.copies.examples import Example
from rendscope.recognition.copies.index import Index
from rendscope.recognition.copies.pattern import Pattern, placed, scale_of
from rendscope.recognition.copies.proposing import from_strokes
from rendscope.recognition.copies.search import distinct_poses, search
from rendscope.recognition.copies.tree import nearest, sieve, touching

# The symbol is at least this share of the length in its box.
_LEAST_SHARE = 0.55
_MOST_SHARED = 0.75  # of what a pose holds, with fuller ones: neighbours may share their long sides
_NEAR = 0.005  # of the box's size
_MOST_CURVES, _MOST_COPIES, _MOST_GROUPS = 1000, 400, 12


def without_strays(drawing: Drawing, index: Index, rows: ndarray) -> ndarray:
    """Less what most copies lack, if it is a symbol in its own right or runs on out of the box.

    Any other stroke stays, however rare: it may be what tells this symbol from a commoner one.
    """
    if not 1 < len(rows) <= _MOST_CURVES:
        return rows
    curves = drawing.curves[rows]
    pattern = Pattern.of(curves)
    held = _held_by_copies(pattern, index, drawing, rows)
    share = held @ index.lengths[rows] / index.lengths[rows].sum()
    subsets = held[share >= _LEAST_SHARE]
    if not len(subsets):
        return rows
    within = subsets.astype(float) @ ~held.T == 0
    copies = held[within[(within.sum(1) * share[share >= _LEAST_SHARE] ** 2).argmax()]]
    usual = copies.mean(0) >= 0.5
    odd = np.flatnonzero(~usual & ~_in_a_block_with(drawing, rows, usual))
    if not len(odd):
        return rows

    segments, owner = curves[odd].segments()
    lines = shapely.multilinestrings(shapely.linestrings(segments), indices=owner)
    group = components(len(odd), *shapely.STRtree(lines).query(lines, "dwithin", _NEAR * pattern.size))
    strays = [np.zeros(0, int)]
    for number in range(min(group.max() + 1, _MOST_GROUPS)):
        members, here = rows[odd[group == number]], copies[:, odd[group == number]].all(1).sum()
        if _runs_on(drawing, index, members, rows, _NEAR * pattern.size) or (
            len(np.unique(index.stroke_of[members])) >= 4
            and len(search(drawing, index, [Example("", drawing.curves[members])], 0.9)) > 2 * here
        ):
            strays.append(members)
    return np.setdiff1d(rows, np.concatenate(strays))


def _in_a_block_with(drawing: Drawing, rows: ndarray, usual: ndarray) -> ndarray:
    """Which curves share a reference that is wholly in the box with a `usual` one. Its author made them one thing."""
    holders = np.array([drawing.source_ids[source].rpartition("/")[0] for source in drawing.ink.source[rows]])
    whole = [name for name in set(holders[usual]) if name and np.isin(drawing.curves_of[name], rows).all()]
    return np.isin(holders, whole)


def _held_by_copies(pattern: Pattern, index: Index, drawing: Drawing, rows: ndarray) -> ndarray:
    """(places, curves): at each place where much of the example lies at its own size, which curves do."""
    free = np.ones(len(index.lengths), bool)
    proposed = [each for anchor in pattern.chosen for each in from_strokes(pattern, anchor, index, free)]
    poses = np.vstack([np.zeros((0, 3), complex), *proposed])
    poses = poses[abs(scale_of(poses) / pattern.size - 1) < 0.02]
    share = sieve(index.tree, poses, pattern.points, pattern.ways, pattern.reach, 0.2)
    poses = distinct_poses(poses, share, 0.35)[:_MOST_COPIES]
    row, t = rows.repeat(3), np.tile([0.15, 0.5, 0.85], len(rows))
    points = (as_complex(drawing.curves.at(row, t)) - pattern.centre) / pattern.size
    ways = as_complex(drawing.curves.at(row, t, derivative=True))
    hit = nearest(index.tree, placed(poses, points), placed(poses, ways, False), 2 * _NEAR * pattern.size)[0]
    hit = hit.reshape(len(poses), len(rows), 3)
    held = hit.min(2) >= 0
    # A symmetric part, such as a door's leaf, fits one copy in several poses. Only the fullest speaks for it.
    taken, distinct = np.zeros(len(index.lengths), bool), []
    for pose in np.argsort(-(held @ index.lengths[rows]), kind="stable"):
        under = index.tree.owner[hit[pose, held[pose], 1]]
        if index.lengths[rows[held[pose]]] @ (taken[under] - _MOST_SHARED) < 0:
            taken[under] = True
            distinct.append(pose)
    return held[distinct]


def _runs_on(drawing: Drawing, index: Index, members: ndarray, rows: ndarray, near: float) -> bool:
    """Does one of these curves end where a curve that is not among `rows` ends?"""

    def ends(curves: ndarray) -> ndarray:
        return as_complex(drawing.curves.at(curves.repeat(2), np.tile([0.0, 1], len(curves)))) - index.centre

    own = ends(members)
    boxes = np.column_stack([own.real - near, own.imag - near, own.real + near, own.imag + near])
    others = np.setdiff1d(index.tree.owner[touching(index.tree, boxes, 100)[1]], rows)
    return bool((abs(own[:, None] - ends(others)) <= near).any())
