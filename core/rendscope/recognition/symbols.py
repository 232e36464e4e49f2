"""From a network's outputs to detections that lead back to the file."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy import ndarray
from scipy.sparse import csr_array

from rendscope.geometry.curves import Curves, enclosing
from rendscope.hypergraph.graph import Edges
from rendscope.ragged import take_rows

# Weaker detections are never kept; the threshold that a person sets lies above this.
LEAST_SCORE = 0.05
# Symbols that touch can share a side, but no more.
_MOST_SHARED = 0.4


@dataclass(frozen=True, eq=False)
class Detection:
    label: str
    score: float
    box: tuple[float, float, float, float]  # of the centre lines, in the file's coordinates
    curves: ndarray = field(repr=False)  # rows of `Drawing.curves`
    edges: ndarray = field(repr=False)  # rows of `Hypergraph.edges`
    sources: tuple[str, ...] = ()  # ids in the file


def select(
    groups: csr_array, chances: ndarray, classes: Sequence[str], edges: Edges, curves: Curves
) -> list[Detection]:
    """The best groups that do not overlap, best first. `chances` (groups, classes + 1) ends with no symbol."""
    score, label = chances[:, :-1].max(1), chances[:, :-1].argmax(1)
    size = groups @ edges.length
    lengths, boxes, cover = curves.lengths(), curves.boxes(), edges.cover
    taken = np.zeros(len(edges), bool)
    found = []
    # Between a symbol and a part of it that scores about the same, the whole is the better answer.
    for group in np.argsort(-score * (size + 1e-300) ** 0.1, kind="stable"):
        members = groups.indices[groups.indptr[group] : groups.indptr[group + 1]]
        if score[group] < LEAST_SCORE or edges.length[members] @ taken[members] > _MOST_SHARED * size[group]:
            continue
        taken[members] = True
        rows, box = _trace_back(members, edges, cover, lengths, boxes)
        found.append(
            Detection(classes[label[group]], float(score[group]), tuple(box.tolist()), rows, members)
        )
    return sorted(found, key=lambda detection: -detection.score)


def _trace_back(
    members: ndarray, edges: Edges, cover: csr_array, lengths: ndarray, boxes: ndarray
) -> tuple[ndarray, ndarray]:
    """The source curves of a group of edges, and its box."""
    owner, entry = take_rows(cover.indptr, members)
    curve, covered = cover.indices[entry], cover.data[entry]
    rows, which = np.unique(curve, return_inverse=True)
    share = np.bincount(which, covered) / lengths[rows]
    # A wall that runs along a symbol's side is not one of its sources, unless nothing else draws that side.
    drawn = np.bincount(owner, covered * (share > 0.5)[which], len(members)) > 0.5 * edges.length[members]
    needed = np.zeros(len(rows), bool)
    needed[which[~drawn[owner] & (covered > 0.2 * edges.length[members][owner])]] = True
    # Whole curves give the exact box; snapping and flattening have moved the edges a little.
    whole = share > 0.9
    exact = np.bincount(owner, covered * whole[which], len(members)) > 0.5 * edges.length[members]
    return rows[(share > 0.5) | needed], enclosing(
        np.vstack([boxes[rows[whole]], edges.boxes[members[~exact]]])
    )
