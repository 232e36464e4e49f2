"""Each edge's vote for the box of its symbol, and what the votes say of pairs and groups of edges."""

import numpy as np
from numpy import ndarray
from scipy.sparse import csr_array

from rendscope.geometry.boxes import paired_iou
from rendscope.geometry.plane import as_points
from rendscope.hypergraph.layout import Layout, group_boxes, log_size

VOTE, LINK_VOTES, MEMBER_VOTES, GROUP_FEATURES = 4, 3, 4, 14
# In metres. Offsets and sides are in proportion up to about this length, and logarithmic beyond it.
_KNEE = 0.2


def as_votes(boxes: ndarray, middles: ndarray) -> ndarray:
    """(E, VOTE) how far each side of a box (E, 4) lies from an edge's middle."""
    return np.arcsinh((boxes - np.tile(as_points(middles), 2)) * [-1, -1, 1, 1] / _KNEE)


def as_boxes(votes: ndarray, middles: ndarray) -> ndarray:
    return np.tile(as_points(middles), 2) + np.sinh(votes.clip(0, 6)) * _KNEE * [-1, -1, 1, 1]


def _agreement(a: ndarray, b: ndarray) -> list[ndarray]:
    size = (a[:, 2:] - a[:, :2] + b[:, 2:] - b[:, :2]) / 2 + 0.1
    shift = (a[:, :2] + a[:, 2:] - b[:, :2] - b[:, 2:]) / 2
    pad = np.array([-1, -1, 1, 1]) * 0.03  # or a box with no thickness would agree with none
    return [3 * paired_iou(a + pad, b + pad) - 1.5, np.log(np.hypot(*(shift / size).T) + 0.03) + 1]


def link_votes(voted: ndarray, links: ndarray, layout: Layout) -> ndarray:
    """(L, LINK_VOTES) from the voted boxes (E, 4)."""
    a, b = links.T
    apart = log_size(abs(layout.middles[a] - layout.middles[b]))
    return np.stack([*_agreement(voted[a], voted[b]), apart], 1, dtype=np.float32)


def member_votes(voted: ndarray, groups: csr_array, layout: Layout) -> ndarray:
    """(members, MEMBER_VOTES): how well each edge's vote agrees with the box of its group, and that box's size."""
    boxes = group_boxes(groups, layout.boxes).repeat(np.diff(groups.indptr), 0)
    sides = log_size(layout.sides_of(groups)).repeat(np.diff(groups.indptr), 0)
    return np.column_stack([*_agreement(voted[groups.indices], boxes), sides]).astype(np.float32)


def group_features(groups: csr_array, layout: Layout, holds: csr_array, parts: csr_array) -> ndarray:
    """(groups, GROUP_FEATURES): how large each is, and whether the links make one whole of it.

    `holds` (E, E) has the chance of each link, and `parts` the rest of 1.
    """
    reached = groups @ holds
    within = reached.multiply(groups).sum(1)
    cut, broken = (reached.sum(1) - within).clip(0), (groups @ parts).multiply(groups).sum(1)
    columns = [
        *log_size(layout.sides_of(groups)).T,
        log_size(groups @ layout.length / 4),
        np.log(np.diff(groups.indptr)) / 2 - 1.5,
        np.log1p(cut) - 1,
        3 * cut / (cut + within + 1),
        np.log1p(broken) - 1,
        3 * broken / (broken + within + 1),
        np.log1p(within) / 2 - 2,
    ]
    return np.column_stack([*columns, layout.group_hints(groups)]).astype(np.float32)
