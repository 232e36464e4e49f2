"""Surfaces as hyperedges (3.2): in a drawing, the regions that the strokes enclose."""

import numpy as np
import shapely
from numpy import ndarray

from rendscope.geometry.plane import as_complex, as_points, turn
from rendscope.hypergraph.chains import components, walk
from rendscope.hypergraph.graph import Edges, Hyperedges
from rendscope.hypergraph.tolerances import LEAST_FRAMED
from rendscope.ragged import best_by, offsets, sum_by, take_rows

KIND_FEATURES = 7
COORDINATES = 6


def find_regions(nodes: ndarray, edges: Edges, leaving: ndarray, mirrored: bool) -> Hyperedges:
    """The bounded faces of the arrangement, but for frames. An island's outline belongs to the face that it lies in.

    If the graph is to be `mirrored`, its half-edges are given so that they have their face on the left after that.
    """
    origin = edges.nodes.ravel()
    half = np.arange(len(origin))
    order = np.lexsort((leaving, origin))
    starts = offsets(np.bincount(origin))
    own = origin[order]
    clockwise = np.empty_like(half)
    clockwise[order] = order[starts[own] + (half - starts[own] - 1) % np.diff(starts)[own]]
    following = clockwise[half ^ 1]

    # Each half-edge is a piece whose far end joins the next one's near end; walking gives the face cycles.
    partner = np.empty(2 * len(half), np.int64)
    partner[2 * half + 1], partner[2 * following] = 2 * following, 2 * half + 1
    entry, cycle = walk(partner, np.tile([1.0, 0.0], len(half)))
    half, cycles = entry // 2, cycle[-1] + 1
    owner, index = take_rows(edges.path_starts, half // 2)
    backward = (edges.path_starts[half // 2] + edges.path_starts[half // 2 + 1] - 1)[owner] - index
    outline, ring = as_complex(edges.path)[np.where(half[owner] & 1, backward, index)], cycle[owner]
    anchor = nodes[origin[half[offsets(np.bincount(cycle))[:-1]]]]
    local = outline - anchor[ring]
    # Every cycle starts and ends at its anchor, so the step from one cycle to the next adds nothing.
    area = sum_by(ring, (local.conj() * np.roll(local, -1)).imag / 2, cycles)

    # A connected piece has one cycle around its outside: the one with the least signed area.
    piece = components(len(nodes), *edges.nodes.T)
    piece_of_cycle = np.zeros(cycles, int)
    piece_of_cycle[cycle] = piece[origin[half]]
    outer = best_by(piece_of_cycle, -area)
    bounded = area > 0
    bounded[outer] = False
    bounded &= np.bincount(ring) >= 4
    around, island = _islands(outline, ring, np.flatnonzero(bounded), anchor[outer])
    apart = piece_of_cycle[around] != island
    around, island = around[apart], island[apart]
    # As a region, a frame would pass its own shape on to every outer wall, and so change what is found there.
    framed = sum_by(around, np.bincount(piece[edges.nodes[:, 0]])[island], cycles)
    bounded &= framed < max(len(edges) / 2, LEAST_FRAMED)
    face = np.where(bounded, np.cumsum(bounded) - 1, -1)
    smallest = best_by(island, -area[around])
    face[outer[island[smallest]]] = face[around[smallest]]

    member = np.flatnonzero(face[cycle] >= 0)
    member = member[np.argsort(face[cycle[member]], kind="stable")]
    half, surface, on_rim = half[member], face[cycle[member]], bounded[cycle[member]]
    arriving = np.argsort(following)[half] ^ 1
    kind, coordinates = _describe(nodes, edges, half, arriving, surface, on_rim, area[bounded])
    return Hyperedges(kind, surface, origin[half], coordinates, arriving if mirrored else half)


def _islands(outline: ndarray, ring: ndarray, bounded: ndarray, anchors: ndarray) -> ndarray:
    """(2, pairs): a bounded cycle, and a piece whose anchor it encloses."""
    if not len(bounded):
        return np.zeros((2, 0), int)
    own = np.isin(ring, bounded)
    rings = shapely.linearrings(as_points(outline[own]), indices=np.searchsorted(bounded, ring[own]))
    around, piece = shapely.STRtree(shapely.points(as_points(anchors))).query(
        shapely.polygons(rings), "contains"
    )
    return np.array([bounded[around], piece])


def _describe(
    nodes: ndarray,
    edges: Edges,
    half: ndarray,
    arriving: ndarray,
    surface: ndarray,
    on_rim: ndarray,
    area: ndarray,
) -> tuple[ndarray, ndarray]:
    """T_S and t_{i,S}, in terms that turning, mirroring and scaling leave alone."""
    count = len(area)
    ends = nodes[edges.nodes.ravel()]
    length = edges.length[half // 2]
    perimeter = sum_by(surface, length * on_rim, count) + 1e-300

    def mean(values: ndarray) -> ndarray:
        return sum_by(surface, values * length * on_rim, count) / perimeter

    start, end = ends[half], ends[half ^ 1]
    centre = mean((start + end) / 2)[surface]
    a, b = start - centre, end - centre
    radius = np.sqrt(mean((abs(a) ** 2 + (a * b.conj()).real + abs(b) ** 2) / 3)) + 1e-9 * perimeter
    a, b = a / radius[surface], b / radius[surface]
    stretch = mean((a * a + a * b + b * b) / 3)  # along the long axis, squared; zero for a square or a disc

    directions = as_complex(edges.directions).ravel()
    bend = turn(-directions[arriving], directions[half])
    sharp = np.sin(bend / 2) ** 2
    kind = [
        np.log(4 * np.pi * area / perimeter**2 + 1e-4) / 2,
        abs(stretch) * 2,
        mean(edges.curved[half // 2]),
        abs(mean(directions[half] ** 4)),
        np.log1p(sum_by(surface, sharp * on_rim, count)),
        np.log1p(sum_by(surface, length * ~on_rim, count) / perimeter),
        np.log(perimeter / radius).clip(0, 5) - 2,
    ]
    sides = np.sqrt(length * edges.length[arriving // 2])
    coordinates = [
        abs(a).clip(0, 4),
        (a * a * stretch[surface].conj()).real.clip(-4, 4),
        np.cos(bend),
        np.sin(bend),
        np.log(sides / radius[surface] + 1e-3) / 2,
        ~on_rim,
    ]
    return np.column_stack(kind).astype(np.float32), np.column_stack(coordinates).astype(np.float32)
