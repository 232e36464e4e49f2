"""From a network's outputs to detections that lead back to the file."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import shapely
from numpy import ndarray
from scipy.sparse import csr_array

from rendscope.geometry.curves import Curves, enclosing
from rendscope.hypergraph.graph import Edges
from rendscope.hypergraph.sheet import Sheet
from rendscope.ragged import spread, take_rows
from rendscope.recognition.detection import Detection

# Weaker detections are never kept; the threshold that a person sets lies above this.
LEAST_SCORE = 0.05
# Of a group's strokes, counting only the side of each that faces the group's inside.
_MOST_SHARED = 0.4
# Not a half exactly, which is just what two symbols side by side have of a line that they share.
_MOSTLY = 0.51
_TWINS = 0.51  # the IoU of their convex hulls
_SAME_SIZE = 0.003  # of the logarithm


def select(
    groups: csr_array, chances: ndarray, fits: ndarray, classes: Sequence[str], sheet: Sheet, curves: Curves
) -> list[Detection]:
    """The best groups that do not overlap, best first.

    `chances` (groups, classes + 1) ends with no symbol. `fits` (groups,) tells which of two has a symbol more exactly.
    """
    likely = np.flatnonzero(chances[:, :-1].max(1) >= LEAST_SCORE)
    if not len(likely):
        return []
    groups, chances, edges = groups[likely], chances[likely], sheet.graph.edges
    # Between a symbol and a part of it that scores about the same, the whole is the better answer.
    merit = chances[:, :-1].max(1) * fits[likely] * (groups @ edges.length + 1e-300) ** 0.1
    lengths, boxes, found = curves.lengths(), curves.boxes(), []
    for group in _pick(merit, _inner_sides(groups, sheet), edges):
        members, label = (
            groups.indices[groups.indptr[group] : groups.indptr[group + 1]],
            chances[group, :-1].argmax(),
        )
        rows, box = _trace_back(members, edges, edges.cover, lengths, boxes)
        found.append(
            Detection(classes[int(label)], float(chances[group, label]), tuple(box.tolist()), rows, members)
        )
    hulls, labels = _hulls(found, edges), np.unique([each.label for each in found], return_inverse=True)[1]
    kept = _without_twins(hulls, labels)
    sizes = np.array([edges.length[each.edges].sum() for each in found]), np.sqrt(shapely.area(hulls))
    shape = _shapes(labels[kept], np.array(sizes)[:, kept])
    # Copies of one shape share their scores, so that one in an odd place is counted with the rest.
    scores = np.bincount(shape, [found[row].score for row in kept]) / np.bincount(shape)
    shared = [replace(found[row], score=float(score)) for row, score in zip(kept, scores[shape])]
    return sorted(shared, key=lambda detection: -detection.score)


def _hulls(found: list[Detection], edges: Edges) -> ndarray:
    """Convex hulls, which unlike boxes do not depend on how the sheet is turned."""
    owner = spread(np.array([len(each.edges) for each in found]))[0]
    member, rows = take_rows(edges.path_starts, np.concatenate([each.edges for each in found]))
    return shapely.convex_hull(shapely.linestrings(edges.path[rows], indices=owner[member]))


def _without_twins(hulls: ndarray, labels: ndarray) -> ndarray:
    """The rows to keep. A symbol that is drawn twice a little apart shares no edge with its twin, yet counts once."""
    first, second = shapely.STRtree(hulls).query(hulls)
    first, second = (side[(first < second) & (labels[first] == labels[second])] for side in (first, second))
    areas, shared = shapely.area(hulls), shapely.area(shapely.intersection(hulls[first], hulls[second]))
    twins = shared > _TWINS * (areas[first] + areas[second] - shared)
    return np.setdiff1d(np.arange(len(hulls)), second[twins])


def _shapes(labels: ndarray, sizes: ndarray) -> ndarray:
    """A number from 0 for each detection. Those of one label that agree in each row of `sizes` share it."""
    shape = labels.copy()
    for size in np.log(sizes + 1e-300):
        order = np.lexsort((size, shape))
        shape[order] = np.r_[0, np.cumsum((np.diff(shape[order]) != 0) | (np.diff(size[order]) > _SAME_SIZE))]
    return shape


def _pick(merit: ndarray, sides: csr_array, edges: Edges) -> ndarray:
    """The rows of the groups to keep."""
    taken, picked = np.zeros(2 * len(edges), bool), []
    for group in np.argsort(-merit, kind="stable"):
        claimed = sides.indices[sides.indptr[group] : sides.indptr[group + 1]]
        length = edges.length[claimed // 2]
        if length @ taken[claimed] <= _MOST_SHARED * length.sum():
            taken[claimed] = True
            picked.append(group)
    return np.array(picked, int)


def _inner_sides(groups: csr_array, sheet: Sheet) -> csr_array:
    """(groups, half-edges): the sides of its edges that each group takes up.

    An edge with one of the group's regions on one side only is its outline, and a neighbour may have the other side.
    """
    regions, rims, count = sheet.graph.hyperedges, sheet.rims, groups.shape[1]
    inside = (groups @ rims.T).tocsr()
    inside.data = (inside.data == np.diff(rims.indptr)[inside.indices]).astype(float)
    halves = np.arange(2 * count)
    facing = inside @ csr_array(
        (np.ones(len(regions.surface)), (regions.surface, regions.half_edge)), shape=(len(regions), 2 * count)
    )
    both = groups @ csr_array((np.ones(2 * count), (halves // 2, halves)), shape=(count, 2 * count))
    return (both + both.multiply(facing - facing[:, halves ^ 1]) > 0).tocsr()


def _trace_back(
    members: ndarray, edges: Edges, cover: csr_array, lengths: ndarray, boxes: ndarray
) -> tuple[ndarray, ndarray]:
    """The source curves of a group of edges, and its box."""
    owner, entry = take_rows(cover.indptr, members)
    curve, covered = cover.indices[entry], cover.data[entry]
    rows, which = np.unique(curve, return_inverse=True)
    share = np.bincount(which, covered) / lengths[rows]
    # A wall that runs along a symbol's side is not one of its sources, unless nothing else draws that side.
    drawn = (
        np.bincount(owner, covered * (share > _MOSTLY)[which], len(members)) > _MOSTLY * edges.length[members]
    )
    needed = np.zeros(len(rows), bool)
    needed[which[~drawn[owner] & (covered > 0.2 * edges.length[members][owner])]] = True
    # Whole curves give the exact box; snapping and flattening have moved the edges a little.
    whole = share > 0.9
    exact = np.bincount(owner, covered * whole[which], len(members)) > _MOSTLY * edges.length[members]
    return rows[(share > _MOSTLY) | needed], enclosing(
        np.vstack([boxes[rows[whole]], edges.boxes[members[~exact]]])
    )
