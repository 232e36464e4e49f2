"""A part's hypergraph (3.2): corners and samples of curves as nodes, surfaces as hyperedges."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy import ndarray
from scipy.sparse import csr_array

from rendscope.geometry.part import LINE, OTHER_CURVE, SURFACE_NAMES, Part
from rendscope.geometry.space import SKEW, cross, dot, norm, sum_rows
from rendscope.hypergraph.chains import components
from rendscope.hypergraph.graph import Edges, Hyperedges, Hypergraph
from rendscope.hypergraph.solid.charts import Charts
from rendscope.hypergraph.solid.curves import Meetings, find_meetings
from rendscope.hypergraph.solid.delaunay import triangulate
from rendscope.hypergraph.solid.surfaces import Surfaces, find_surfaces
from rendscope.ragged import best_by, offsets, spread

# A curve that is not straight gets at least 4 nodes, and one for each sixth of a turn.
_LEAST_PIECES, _MOST_PIECES, _PIECE_TURN = 3, 240, np.pi / 3
_PATH_STEPS = 6
_LONE_NODES = 6
# Surfaces whose normals differ by less than this many radians run smoothly into each other.
SMOOTH = 0.03


@dataclass(frozen=True)
class SolidGraph(Hypergraph):
    surfaces: Surfaces
    meetings: Meetings
    charts: Charts
    span: ndarray  # (E, 2) the shares of its curve between which each edge runs
    dihedral: ndarray  # (E,) the angle between the two normals: positive on a ridge, negative in a valley
    following: ndarray  # (M,) the next member round the same loop, or -1
    loop: ndarray  # (M,)
    loop_area: ndarray  # (loops, 3) as a vector
    triangles: ndarray  # (T, 3) members

    @cached_property
    def member_starts(self) -> ndarray:
        return offsets(np.bincount(self.hyperedges.surface))

    @cached_property
    def sides(self) -> ndarray:
        """(E, 2) the surface on the left of each half-edge."""
        return self.meetings.sides[self.edges.stroke]


def build_solid_graph(part: Part) -> SolidGraph:
    surfaces = find_surfaces(part)
    meetings = find_meetings(surfaces)
    nodes, edges, span = _divide(meetings, surfaces)
    sides = meetings.sides[edges.stroke]
    middle, tangent = meetings.at(edges.stroke, span.mean(1))
    left, right = (surfaces.normals(np.where(side < 0, sides.max(1), side), middle) for side in sides.T)
    dihedral = np.arctan2(dot(cross(left, right), tangent), dot(left, right))

    half_edge = np.flatnonzero(sides.ravel() >= 0)
    surface, node = sides.ravel()[half_edge], edges.nodes.ravel()[half_edge]
    for lone in np.flatnonzero(np.bincount(surface, minlength=len(surfaces)) == 0):
        points = _farthest_points(part.vertices[surfaces.of_vertex == lone])
        surface, node = np.r_[surface, [lone] * len(points)], np.r_[node, len(nodes) + np.arange(len(points))]
        nodes, half_edge = np.vstack([nodes, points]), np.r_[half_edge, [-1] * len(points)]
    order = np.lexsort((node, surface))
    surface, node, half_edge = surface[order], node[order], half_edge[order]

    bordered, key = np.flatnonzero(half_edge >= 0), surface * len(nodes) + node
    arrival = surface[bordered] * len(nodes) + edges.nodes.ravel()[half_edge[bordered] ^ 1]
    found = np.searchsorted(key, arrival).clip(0, len(key) - 1)
    linked, found = bordered[key[found] == arrival], found[key[found] == arrival]
    following = np.full(len(key), -1)
    following[linked] = found
    loop = components(len(key), linked, found)
    spokes = nodes[node] - surfaces.centre[surface]
    loop_area = sum_rows(loop[linked], cross(spokes[linked], spokes[found]) / 2, loop.max() + 1)
    charts = Charts(surfaces, loop_area[loop[best_by(surface, norm(loop_area)[loop])]])
    uv = charts.flatten(surface, nodes[node])
    kinds = np.eye(len(SURFACE_NAMES), dtype=np.float32)[surfaces.shapes.kind]
    triangles = triangulate(uv @ [1, 1j], following, offsets(np.bincount(surface)), charts.period)
    hyperedges = Hyperedges(kinds, surface, node, uv, half_edge)
    return SolidGraph(
        nodes,
        edges,
        hyperedges,
        surfaces,
        meetings,
        charts,
        span,
        dihedral,
        following,
        loop,
        loop_area,
        triangles,
    )


def points_on(
    meetings: Meetings, surfaces: Surfaces, curve: ndarray, share: ndarray
) -> tuple[ndarray, ndarray]:
    """`Meetings.at`, with points of polylines moved from their chords onto the two surfaces."""
    points, tangents = meetings.at(curve, share)
    rows = np.flatnonzero((meetings.kind[curve] == OTHER_CURVE) & (meetings.sides[curve] >= 0).all(1))
    for side in meetings.sides[curve[rows]].T if len(rows) else ():
        points[rows] = surfaces.shapes[side].touch(points[rows])[0]
    return points, tangents


def _divide(meetings: Meetings, surfaces: Surfaces) -> tuple[ndarray, Edges, ndarray]:
    """Equal steps along a curve are what farthest point sampling tends to."""
    closed, straight = meetings.corners[:, 0] < 0, meetings.kind == LINE
    pieces = np.ceil(meetings.turn / _PIECE_TURN - 0.05).clip(_LEAST_PIECES * (1 + closed), _MOST_PIECES)
    pieces = np.where(straight, 1, pieces).astype(int)
    curve, place = spread(pieces)
    span = (place[:, None] + [0, 1]) / pieces[curve, None]
    own = (place > 0) | closed[curve]  # the edges that start at a node which is no corner
    corners = meetings.corners.max(initial=-1) + 1
    start = np.where(own, corners + np.cumsum(own) - 1, meetings.corners[curve, 0])
    last = np.where(closed, start[offsets(pieces)[:-1]], meetings.corners[:, 1])
    ends = np.column_stack([start, np.where(place == pieces[curve] - 1, last[curve], np.roll(start, -1))])

    steps = np.where(straight, 1, _PATH_STEPS)[curve]
    edge, step = spread(steps + 1)
    path, tangents = points_on(
        meetings, surfaces, curve[edge], span[edge, 0] + step / (steps * pieces[curve])[edge]
    )
    starts = offsets(steps + 1)
    tips = np.column_stack([starts[:-1], starts[1:] - 1])
    nodes = np.zeros((corners + own.sum(), 3))
    nodes[ends] = path[tips]
    length = meetings.length[curve] / pieces[curve]
    sources = np.bincount(meetings.source_curve, minlength=len(meetings))
    made_of = csr_array(
        (1 / sources[meetings.source_curve], (meetings.source_curve, meetings.source_edge)),
        shape=(len(meetings), surfaces.part.borders.edge.max(initial=0) + 1),
    )
    cover = csr_array((length, (np.arange(len(curve)), curve)), shape=(len(curve), len(meetings))) @ made_of
    directions = tangents[tips] * [[1], [-1]]
    return nodes, Edges(ends, ~straight[curve], directions, length, curve, path, starts, cover), span


def _farthest_points(points: ndarray) -> ndarray:
    chosen, distance = [int(np.argmax(points @ SKEW))], np.full(len(points), np.inf)
    while len(chosen) < _LONE_NODES:
        distance = np.minimum(distance, norm(points - points[chosen[-1]]))
        chosen.append(int(distance.argmax()))
    return points[chosen]
