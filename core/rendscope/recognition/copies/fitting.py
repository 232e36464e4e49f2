"""The geometric fit: settling a pose on the drawing's strokes, and scoring it there."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy import ndarray
from scipy.sparse import csr_array

from rendscope.geometry.plane import unit
from rendscope.ragged import sum_by
from rendscope.recognition.copies.index import Index
from rendscope.recognition.copies.pattern import Pattern, placed, scale_of
from rendscope.recognition.copies.tree import Tree, nearest, touching

# What a stroke earns if it is only a stretch of a longer curve, as when walls happen to make the shape.
_BORROWED = 0.72
# The best score of a stretched copy, and its fall with the logarithm of the stretch.
_STRETCHED, _STRETCH_COST = 0.89, 0.25
# How near a curve must be to the example to be part of a copy, as a share of its size.
_MEMBER = 0.015
_SIDES = np.exp(2j * np.pi * np.arange(12) / 12)


class Fits(NamedTuple):
    poses: ndarray  # (P, 3)
    score: ndarray  # (P,)
    clutter: ndarray  # (P,) the share of the ink within the outline that is not the example's
    members: csr_array  # (P, curves) the curves that lie wholly on the example
    borrowed: csr_array  # (P, curves) the longer curves that draw the rest


def _distances(
    pattern: Pattern, tree: Tree, poses: ndarray, reach: ndarray | float
) -> tuple[ndarray, ndarray]:
    scale = scale_of(poses)[:, None]
    segment, distance = nearest(
        tree, placed(poses, pattern.points), placed(poses, pattern.ways, False), reach * scale
    )
    return segment, distance / scale


def closeness(pattern: Pattern, tree: Tree, poses: ndarray) -> ndarray:
    return pattern.closeness(_distances(pattern, tree, poses, pattern.reach)[1]).mean(1)


def settle(
    pattern: Pattern, tree: Tree, poses: ndarray, reaches: tuple[float, ...], stretch: bool
) -> ndarray:
    """Iterative closest points: one least-squares step toward the strokes within each reach in turn."""
    z = pattern.points
    for reach in reaches:
        segment, distance = _distances(pattern, tree, poses, reach)
        normal = 1j * unit(tree.step[segment]).conj()
        miss = ((tree.start[segment] - placed(poses, z)) * normal).real
        plain = abs(poses[:, :1]) > abs(poses[:, 1:2])
        terms = [normal * z * (plain | stretch), normal * z.conj() * (~plain | stretch), normal]
        slopes = np.stack(terms, -1).conj().view(float)
        weighted = (slopes * (1 - (distance / reach).clip(0, 1) ** 2)[..., None] ** 2).swapaxes(1, 2)
        # Damping holds still what the strokes leave free, such as the turn of a circle.
        change = np.linalg.solve(weighted @ slopes + 0.02 * np.eye(6), weighted @ miss[..., None])
        moved = poses + np.ascontiguousarray(change[..., 0]).view(complex)
        poses = np.where((scale_of(moved) > 0.5 * scale_of(poses))[:, None], moved, poses)
    return poses


def boxes_of(pattern: Pattern, poses: ndarray) -> ndarray:
    """(P, 4)."""
    hull = placed(poses, pattern.hull)
    return np.column_stack([hull.real.min(1), hull.imag.min(1), hull.real.max(1), hull.imag.max(1)])


def fit(pattern: Pattern, index: Index, poses: ndarray) -> Fits:
    tree, scale, shape = index.tree, scale_of(poses), (len(poses), len(index.lengths))
    boxes = boxes_of(pattern, poses) + np.outer(_MEMBER * scale, [-1, -1, 1, 1])
    copy, segment = touching(tree, boxes, pattern.most_segments)
    curve, (a, b, c) = tree.owner[segment], poses[copy].T
    area = abs(a) ** 2 - abs(b) ** 2

    def back(z: ndarray) -> ndarray:
        return (a.conj() * z - b * z.conj()) / area

    start, step = back(tree.start[segment] - c), back(tree.step[segment])
    on = np.arange(len(copy))
    for t in (0.5, 0.1, 0.9):
        on = on[nearest(pattern.tree, start[on] + t * step[on], step[on], _MEMBER)[0] >= 0]
    keys, pair = np.unique(copy[on] * shape[1] + curve[on], return_inverse=True)
    whole = sum_by(pair, abs(tree.step[segment[on]]), len(keys)) > 0.85 * index.lengths[keys % shape[1]]
    members, own = _matrix(keys[whole] // shape[1], keys[whole] % shape[1], shape), on[whole[pair]]

    # Each copy's own curves are laid side by side in the example's frame, so that one tree serves them all.
    owned, places = np.zeros((len(poses), len(pattern.points))), 4.0 * np.arange(len(poses))
    if len(own):
        beside = start[own] + places[copy[own]]
        apart = Tree.of(beside, beside + step[own], own)
        owned = pattern.closeness(
            nearest(apart, pattern.points + places[:, None], pattern.ways, pattern.reach)[1]
        )
    row, point = np.nonzero(owned < _BORROWED)
    spots, ways = placed(poses, pattern.points)[row, point], placed(poses, pattern.ways, False)[row, point]
    hit, distance = nearest(tree, spots, ways, pattern.reach[point] * scale[row])
    distances = np.full(owned.shape, np.inf)
    distances[row, point] = distance / scale[row]
    lent = (hit >= 0) & (owned[row, point] == 0)
    borrowed = _matrix(row[lent], tree.owner[hit[lent]], shape)
    score = np.maximum(owned, _BORROWED * pattern.closeness(distances)).mean(1)
    small, large = np.sort(abs(poses[:, :2]), axis=1).T
    stretch = np.log((large + small) / (large - small))
    score *= np.where(small > 0, _STRETCHED - _STRETCH_COST * stretch, 1)

    # A stroke that only passes through is no clutter.
    stroke = index.stroke_of[curve]
    middle, half = back(index.strokes.origin[stroke] - c), back(index.strokes.axis[stroke])
    extra = np.flatnonzero((abs(middle + half) < 0.52) & (abs(middle - half) < 0.52))
    extra = extra[~np.isin(extra, on, kind="table")]
    for side in _SIDES:
        farthest = (middle[extra] * side).real + abs((half[extra] * side).real)
        extra = extra[farthest <= (pattern.hull * side).real.max() + _MEMBER]
    clutter = sum_by(copy[extra], abs(step[extra]), len(poses))
    return Fits(poses, score, clutter / (clutter + pattern.length), members, borrowed)


def _matrix(row: ndarray, column: ndarray, shape: tuple[int, int]) -> csr_array:
    return csr_array((np.ones(len(row), bool), (row, column)), shape=shape)
