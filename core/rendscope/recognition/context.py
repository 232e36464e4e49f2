"""What the rest of a drawing says about a proposal.

The network sees only the strokes nearby, and no size at all. So a door handle can pass for a chair, and a flange for a
stove. Three things tell them apart: copies of one shape are one kind of thing; the symbols of a plan agree on its
scale; and they come in company, unless they are all that is drawn.
"""

from collections.abc import Callable, Sequence

import numpy as np
from numpy import ndarray
from scipy.sparse import csr_array

from rendscope.geometry.plane import as_complex, as_points
from rendscope.hypergraph.sheet import Sheet
from rendscope.hypergraph.spatial import nearest
from rendscope.ragged import max_by, sum_by
from rendscope.recognition.proposals import pairs_of

# The usual diameter in metres, and the standard deviation of its logarithm.
SIZES = {
    "door": (1.35, 0.25),
    "window": (1.4, 0.55),
    "toilet": (0.75, 0.15),
    "sink": (0.7, 0.35),
    "bathtub": (1.85, 0.15),
    "shower": (1.35, 0.25),
    "stove": (0.85, 0.25),
    "bed": (2.45, 0.15),
    "sofa": (2.2, 0.3),
    "chair": (0.72, 0.28),
    "table": (1.6, 0.45),
    "stairs": (4.2, 0.5),
}
# The network is surer than it is right: its logits are divided by the first, and the second is the chance that a
# proposal is a thing that it has never seen.
_TEMPERATURE, _UNKNOWN = 1.5, 0.03
_NEIGHBOURS = 24
_REACH = 12.0  # metres, at which a neighbour counts for half
# Standard deviations within which two symbols fully agree on the scale.
_AGREED = 1.5
# Copies differ in length, diameter and spread by less than this share.
_SAME = 0.004
_COPIES_SAY = 0.6
# A size is not doubted if this share of the neighbours agree with it.
_FIT = 0.5
# This many neighbours are company enough. With none, the logit of a class falls by the second number.
_COMPANY, _LONELY = 3.5, 5.0
# Symbols that take up this share of all strokes begin to need no company, and at the second they need none.
_INK = 0.55, 0.85


def in_context(
    chances: ndarray,
    groups: csr_array,
    classes: Sequence[str],
    sheet: Sheet,
    pick: Callable[[ndarray], ndarray],
) -> ndarray:
    """New `chances` (groups, classes + 1). `pick` gives the groups that would be kept under some chances.

    Only the everyday classes of `SIZES` are judged by size and company, and only in a model that is mostly theirs.
    """
    known = np.flatnonzero([label in SIZES for label in classes])
    if 2 * len(known) <= len(SIZES):
        return chances
    centre, shape = _measures(groups, sheet)
    chances = _with_copies(chances, shape)
    anchors = pick(chances)
    anchors = anchors[chances[anchors][:, known].max(1) > 0.5]
    usual, deviation = np.array([SIZES[classes[column]] for column in known.tolist()]).T
    weights = np.ones_like(chances)
    if len(anchors):
        shares = np.exp(shape[:, 0]) / sheet.graph.edges.length.sum()
        ink = np.maximum(shares, shares[anchors] @ chances[anchors][:, known].max(1))
        scales = shape[:, 1, None] - np.log(usual)
        is_door = np.array(classes)[known] == "door"
        weights[:, known] = _plausibility(chances[:, known], scales, deviation, is_door, centre, anchors, ink)
    weighted = chances ** (1 / _TEMPERATURE) * weights
    weighted[:, -1] += _UNKNOWN
    return weighted / weighted.sum(1, keepdims=True)


def _measures(groups: csr_array, sheet: Sheet) -> tuple[ndarray, ndarray]:
    """Each group's centre (G, 2), and the logarithms (G, 3) of its length, diameter and spread."""
    edges, count = sheet.graph.edges, groups.shape[0]
    group, edge = pairs_of(groups)
    ends, middles = as_complex(sheet.graph.nodes)[edges.nodes], as_complex(sheet.fragments.points)
    points = np.column_stack([ends, middles[sheet.fragments.middles]])[edge]
    simpson, length = edges.length[edge, None] * [1 / 6, 1 / 6, 4 / 6], groups @ edges.length + 1e-300
    centre = sum_by(group, (points * simpson).sum(1), count) / length
    away = abs(points - centre[group, None])
    spread = np.sqrt(sum_by(group, (away**2 * simpson).sum(1), count) / length)
    shape = np.column_stack([length, 2 * max_by(group, away.max(1), count), spread])
    return as_points(centre), np.log(shape + 1e-300)


def _with_copies(chances: ndarray, shape: ndarray) -> ndarray:
    """Each group's chances, mixed with the mean of its copies'."""
    order, kind = np.arange(len(shape)), np.zeros(len(shape), int)
    for measure in shape.T:
        order = np.lexsort((measure, kind))
        kind[order] = np.cumsum(np.r_[0, (np.diff(measure[order]) > _SAME) | (np.diff(kind[order]) != 0)])
    copies = csr_array((np.ones(len(kind)), (kind, np.arange(len(kind)))))
    count = np.bincount(kind)[kind, None]
    share = _COPIES_SAY * count / (count + 1)
    return (1 - share) * chances + share * (copies @ chances)[kind] / count


def _plausibility(
    chances: ndarray,
    scales: ndarray,
    deviation: ndarray,
    is_door: ndarray,
    centre: ndarray,
    anchors: ndarray,
    ink: ndarray,
) -> ndarray:
    """(G, classes) from 0 to 1. `scales` are the logarithms of the units in a metre, were each group of each class.

    `ink` (G,) is the share of all strokes that the group has, or that the anchors have if that is more.
    """
    distance, near = nearest(centre[anchors], centre, min(_NEIGHBOURS, len(anchors)))
    label = chances[anchors].argmax(1)
    scale, sure = scales[anchors, label][near], chances[anchors, label][near]
    label, metres = label[near], distance / np.exp(scale)
    weight = sure**2 * (metres > 0.25) / (1 + (metres / _REACH) ** 2)
    result = np.empty_like(scales)
    for column in range(len(deviation)):
        z = abs(scales[:, column, None] - scale) / np.hypot(deviation[column], deviation[label])
        agreed = np.exp(-((z - _AGREED).clip(0) ** 2) / 2)
        vote = weight / deviation[label]
        fit = ((vote * agreed).sum(1) + 1) / (vote.sum(1) + 1)
        # Like things in a row may be bolt holes; only doors are proof of a plan by themselves.
        worth = np.where(is_door[label], 1.5, np.where(label == column, 0.15, 1))
        company = (weight * agreed * worth).sum(1)
        lonely = 1 - (company / _COMPANY).clip(np.interp(ink, _INK, (0, 1)), 1)
        lonely /= 1 + is_door[column]
        result[:, column] = (fit / _FIT).clip(0, 1) ** 3 * np.exp(-_LONELY * lonely)
    return result
