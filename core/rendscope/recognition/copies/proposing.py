"""Poses at which an example might lie."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
from numpy import ndarray

from rendscope.geometry.plane import as_complex, unit
from rendscope.recognition.copies.index import Anchors, Index
from rendscope.recognition.copies.pattern import Pattern
from rendscope.recognition.copies.tree import touching

if TYPE_CHECKING:
    from rendscope.recognition.analysis import Analysis

_BATCH = 20_000
_LEARNED_EDGES, _LEARNED_MATCHES, _LEAST_COSINE = 6, 300, 0.6


def _laid(origin: complex, axis: complex, origins: ndarray, axes: ndarray) -> ndarray:
    """The poses (2 M, 3), plain and mirrored, that take one frame to each of M others."""
    a, b, none = axes / axis, axes / np.conj(axis), np.zeros(len(axes))
    poses = [a, none, origins - a * origin, none, b, origins - b * np.conj(origin)]
    return np.stack(poses, 1).reshape(-1, 3)


def _both_ways(origins: ndarray, axes: ndarray) -> tuple[ndarray, ndarray]:
    return origins.repeat(2), np.outer(axes, [1, -1]).ravel()


def from_strokes(pattern: Pattern, anchor: int, index: Index, free: ndarray) -> Iterator[ndarray]:
    """Batches of poses that lay one stroke of the example on each stroke of its shape, among the `free` curves."""
    own, theirs = pattern.anchors, index.anchors
    slack = 0.002 + 0.03 * min(1, 10 * abs(own.bulge[anchor] - 1) + own.ring[anchor])
    alike = (theirs.ring == own.ring[anchor]) & (abs(theirs.bulge / own.bulge[anchor] - 1) < slack)
    rows = np.flatnonzero(alike & free[theirs.curve])
    batch = _BATCH // 10 if own.ring[anchor] else _BATCH
    for first in range(0, len(rows), batch):
        some = theirs.take(rows[first : first + batch])
        if own.ring[anchor]:
            yield _around_rings(pattern, anchor, index, some)
        else:
            yield _laid(own.origin[anchor], own.axis[anchor], *_both_ways(some.origin, some.axis))


def _around_rings(pattern: Pattern, anchor: int, index: Index, rings: Anchors) -> ndarray:
    """A ring gives a place and a size. The turn comes from a stroke that crosses a circle around it."""
    origin, radius = pattern.anchors.origin[anchor], pattern.anchors.axis[anchor].real
    spokes = pattern.points - origin
    outward = abs((pattern.ways * unit(spokes).conj()).real)
    best = (outward * np.sqrt(abs(spokes))).argmax()
    if outward[best] < 0.15:  # only circles about one centre
        return _laid(origin, radius, rings.origin, rings.axis)[::2]
    reach, x, y = abs(spokes[best]) * rings.axis.real / radius, rings.origin.real, rings.origin.imag
    boxes = np.column_stack([x - reach, y - reach, x + reach, y + reach])
    ring, segment = touching(index.tree, boxes, pattern.most_segments)
    step = index.tree.step[segment]
    centre, span = (rings.origin[ring] - index.tree.start[segment]) / step, reach[ring] / abs(step)
    half = np.sqrt(np.maximum(span**2 - centre.imag**2, 0))
    t = centre.real + np.outer([-1, 1], half)
    side, row = np.nonzero((t >= 0) & (t <= 1) & (half > 0) & (abs(half / span - outward[best]) < 0.25))
    return _laid(origin, spokes[best], rings.origin[ring[row]], (t[side, row] - centre[row]) * step[row])


def from_features(analysis: Analysis, index: Index, pose: ndarray, curves: ndarray, free: ndarray) -> ndarray:
    """Poses that lay the edges of one copy, made of `curves`, on the edges that the network finds most like them.

    These need no stroke to have kept its shape or its ends, so they reach stretched and redrawn copies.
    """
    if analysis.sheet is None or not analysis.stages:
        return np.zeros((0, 3), complex)
    edges = analysis.sheet.graph.edges
    start, end = (as_complex(analysis.sheet.graph.nodes) - index.centre)[edges.nodes].T
    middle, half = (start + end) / 2, (end - start) / 2
    own = np.flatnonzero(edges.cover[:, curves].sum(1) > 0.5 * edges.length)
    own = own[np.argsort(-abs(half[own]))[:_LEARNED_EDGES]]
    others = np.flatnonzero((edges.cover @ free > 0.5 * edges.length) & (half != 0))
    # Halfway through the network, features still tell of shape more than of the model's own classes.
    features = analysis.stages[len(analysis.stages) // 2]
    features = (features - features.mean(0)) / (features.std(0) + 1e-6)
    features /= np.linalg.norm(features, axis=1, keepdims=True) + 1e-6
    poses = [np.zeros((0, 3), complex)]
    for edge in own[half[own] != 0]:
        (aa, ab), (ba, bb) = (features[edges.nodes[edge]] @ features.T)[:, edges.nodes[others].T]
        cosine = np.maximum(aa + bb, ab + ba) / 2 * (edges.curved[others] == edges.curved[edge])
        best = np.argsort(-cosine)[:_LEARNED_MATCHES]
        best = others[best[cosine[best] > _LEAST_COSINE]]
        a, b, c = _laid(middle[edge], half[edge], *_both_ways(middle[best], half[best])).T
        poses.append(np.outer(a, pose) + np.outer(b, pose[[1, 0, 2]].conj()) + np.outer(c, [0, 0, 1]))
    return np.vstack(poses)
