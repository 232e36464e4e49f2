"""What the network is told of a part. No number changes with the part's pose, size, or order of faces."""

from __future__ import annotations

from functools import cached_property

import numpy as np
from numpy import ndarray

from rendscope.geometry.part import CONE, CYLINDER, FREE_FORM, PLANE, SPHERE, TORUS
from rendscope.geometry.space import across, cross, dot, norm, sum_rows, unit
from rendscope.hypergraph.solid.charts import wrap
from rendscope.hypergraph.solid.fragments import SolidFragments
from rendscope.hypergraph.solid.graph import SMOOTH, SolidGraph
from rendscope.hypergraph.solid.links import Links
from rendscope.hypergraph.solid.stock import find_stock
from rendscope.hypergraph.solid.surfaces import coincide
from rendscope.ragged import max_by

NODE, HALF_EDGE, SURFACE, MEMBER, OFFSET, PLACE, LINK = 9, 21, 27, 27, 6, 6, 24


def _table(*columns: ndarray) -> ndarray:
    return np.column_stack(columns).astype(np.float32)


def _ratio(a: ndarray, b: ndarray | float) -> ndarray:
    return np.log((abs(a) + 1e-300) / (b + 1e-300)).clip(-9, 9) / 3


def _zero(x: ndarray) -> ndarray:
    """1 at zero and 0 at one, on a log scale: a wall a tenth of a degree off square is a slanted one."""
    return np.log(np.minimum(abs(x), 1) + 2e-4) / np.log(2e-4)


class SolidDescriptors:
    def __init__(self, graph: SolidGraph, fragments: SolidFragments) -> None:
        self._graph, self._fragments, self._stock = graph, fragments, find_stock(graph)
        surfaces, members, count = graph.surfaces, graph.hyperedges, len(graph.nodes)
        self._home = np.zeros(count, int)  # any one surface of each node
        self._home[members.node] = members.surface
        self._size, self._extent = surfaces.size[self._home], np.sqrt(surfaces.area)
        self._uses = np.bincount(members.node, minlength=count)
        self._scale = np.exp(
            np.bincount(members.node, np.log(self._extent[members.surface]), count) / self._uses
        )
        self._member_normals = surfaces.normals(members.surface, graph.nodes[members.node])
        self._normals = sum_rows(members.node, self._member_normals, count) / self._uses[:, None]
        body = surfaces.body[self._home]
        placed = np.einsum("nij,nj->ni", self._stock.axes[body], graph.nodes)
        gaps = np.hstack([placed - self._stock.low[body], self._stock.high[body] - placed])
        self._on_side = gaps < 1e-4 * self._size[:, None]  # (N, 6) of the stock

    @cached_property
    def _creases(self) -> ndarray:
        """(E + 1, 6) ridge, valley, smooth, open, and the angle. The last row is for members with no edge."""
        angle, open_ = self._graph.dihedral, self._graph.sides.min(1) < 0
        rows = _table(
            angle > SMOOTH,
            angle < -SMOOTH,
            (abs(angle) <= SMOOTH) & ~open_,
            open_,
            np.sin(angle),
            np.cos(angle),
        )
        return np.vstack([rows, np.zeros((1, 6), np.float32)])

    def _squareness(self, directions: ndarray, body: ndarray) -> ndarray:
        """(R, 3) whether a direction is along an axis of the stock, or square to one."""
        along = np.sort(abs(np.einsum("nij,nj->ni", self._stock.axes[body], directions)), 1)
        return _table(_zero(along[:, 0]), _zero(along[:, 1]), along[:, 2])

    def nodes(self) -> ndarray:
        edges = self._graph.edges
        creases = sum_rows(edges.nodes.ravel(), self._creases[:-1, :4].repeat(2, 0), len(self._uses))
        curved = np.bincount(edges.nodes.ravel(), edges.curved.repeat(2), len(self._uses))
        counts = np.column_stack([creases, curved, self._uses - 2, self._on_side.sum(1)])
        return _table(counts.clip(0, 5) / 2, norm(self._normals), _ratio(self._scale, self._size))

    def half_edges(self) -> ndarray:
        """(E, 2, F) e_ij: the kind of curve, how it leaves its node, and how its two surfaces meet."""
        graph, edges = self._graph, self._graph.edges
        edge, node, curve = np.arange(len(edges)).repeat(2), edges.nodes.ravel(), edges.stroke.repeat(2)
        leaving, length = edges.directions.reshape(-1, 3), graph.meetings.length[curve]
        far = edges.nodes[:, ::-1].ravel()
        return _table(
            np.eye(3)[graph.meetings.kind[curve]],
            graph.meetings.turn[curve].clip(0, 8) / np.pi,
            graph.meetings.corners[curve, 0] < 0,
            self._creases[edge],
            _zero(self._creases[edge, 5]),
            _ratio(length, self._scale[node]),
            _ratio(length, self._size[node]),
            dot(leaving, self._normals[node]),
            dot(leaving, self._normals[far]),
            dot(self._normals[node], self._normals[far]),
            (self._on_side[node] & self._on_side[far]).sum(1),
            self._squareness(leaving, graph.surfaces.body[self._home[node]]),
        ).reshape(len(edges), 2, HALF_EDGE)

    @cached_property
    def _borders(self) -> tuple[ndarray, ndarray]:
        """For each member, the length of the edge that leaves it, and that edge's creases."""
        edge = self._graph.hyperedges.half_edge // 2
        return np.r_[self._graph.edges.length, 0][edge], self._creases[edge]

    @cached_property
    def _perimeter(self) -> ndarray:
        return np.bincount(self._graph.hyperedges.surface, self._borders[0]) + 1e-9 * self._extent

    @cached_property
    def _axis(self) -> ndarray:
        """A free-form surface or a sphere has none of its own."""
        surfaces = self._graph.surfaces
        has_one = np.isin(surfaces.shapes.kind, (PLANE, CYLINDER, CONE, TORUS))
        return np.where(has_one[:, None], surfaces.shapes.axis, surfaces.facing)

    @cached_property
    def _sides_touched(self) -> ndarray:
        members = self._graph.hyperedges
        return sum_rows(members.surface, self._on_side[members.node], len(members)) > 0

    def surfaces(self) -> ndarray:
        """(S, F) T_S."""
        graph, surfaces, members = self._graph, self._graph.surfaces, self._graph.hyperedges
        shapes, count, size = surfaces.shapes, len(surfaces), surfaces.size
        (length, creases), owner, touched = self._borders, members.surface, self._sides_touched
        u, period = members.coordinates[:, 0], graph.charts.period[owner]
        winding = np.bincount(graph.loop, wrap(u[graph.following] - u, period) * (graph.following >= 0))[
            graph.loop
        ]
        has_radius = np.isin(shapes.kind, (CYLINDER, SPHERE, TORUS))
        loops = np.bincount(owner, 1 / np.bincount(graph.loop)[graph.loop], count)
        corners = np.bincount(owner, self._uses[members.node] > 2, count)
        return _table(
            members.kind,
            shapes.outward * (shapes.kind != PLANE),
            norm(surfaces.facing),
            max_by(owner, (period > 0) & (abs(winding) > period / 2), count),
            shapes.radius * (shapes.kind == CONE),
            _ratio(shapes.radius, size) * has_radius,
            _ratio(shapes.radius, self._extent) * has_radius,
            _ratio(self._extent, size),
            _ratio(self._perimeter, 4 * self._extent).clip(-1, 2),
            np.log(loops) / 2,
            np.log1p(corners) / 2,
            sum_rows(owner, creases[:, :4] * length[:, None], count) / self._perimeter[:, None],
            touched.sum(1) / 3,
            (touched[:, :3] & touched[:, 3:]).sum(1),
            _zero(self._stock.above / size),
            _zero(self._stock.below / size),
            self._squareness(self._axis, surfaces.body),
        )

    def members(self) -> ndarray:
        """(M, F) t_{i,S}, in terms that do not turn with the chart: the corner that the node makes, and its loop."""
        graph, members = self._graph, self._graph.hyperedges
        surfaces, owner, loop, (length, creases) = graph.surfaces, members.surface, graph.loop, self._borders
        before, linked = np.arange(len(owner)), np.flatnonzero(graph.following >= 0)
        before[graph.following[linked]] = linked
        directions = np.vstack([graph.edges.directions.reshape(-1, 3), np.zeros((2, 3))])
        leaving, back = directions[members.half_edge], directions[members.half_edge[before] ^ 1]
        whole = np.r_[graph.meetings.length[graph.edges.stroke], 0][members.half_edge // 2]
        curved = np.r_[graph.edges.curved, False][members.half_edge // 2]
        loop_length = np.bincount(loop, length)[loop] + 1e-100
        spoke, extent = graph.nodes[members.node] - surfaces.centre[owner], self._extent[owner]
        turn = dot(cross(leaving, back), self._member_normals)
        return _table(
            _ratio(extent, self._scale[members.node]),
            _ratio(norm(spoke), extent),
            turn,
            dot(leaving, back),
            _zero(dot(leaving, back)),
            _zero(abs(dot(leaving, back)) - 0.5),
            *(
                column[rows]
                for rows in (slice(None), before)
                for column in (creases, curved, _ratio(whole, extent))
            ),
            np.tanh(dot(graph.loop_area[loop], unit(surfaces.facing)[owner]) / loop_length**2 * 40),
            loop_length / self._perimeter[owner],
            sum_rows(loop, creases[:, :3] * length[:, None], loop.max() + 1)[loop] / loop_length[:, None],
        )

    def offsets(self) -> ndarray:
        """(N, k, F) x_p - x_i of Eq. 5, as seen from the normals at its two ends."""
        fragments, near = self._fragments, self._fragments.neighbours
        step, here, there = (
            fragments.points[near] - self._graph.nodes[:, None],
            self._normals[:, None],
            fragments.normals[near],
        )
        distance = norm(step)
        step /= distance[..., None] + 1e-300
        columns = _ratio(distance, self._scale[:, None]), dot(step, here), dot(step, there), dot(here, there)
        return np.stack([*columns, _zero(columns[2]), near >= len(fragments.surface)], -1, dtype=np.float32)

    def places(self) -> ndarray:
        """(Q, F) x_p of Eq. 7 for the fragments on surfaces: where each lies in its surface and in the stock."""
        fragments, surfaces, stock = self._fragments, self._graph.surfaces, self._stock
        owner = fragments.surface
        points, normals, body = (
            fragments.points[: len(owner)],
            fragments.normals[: len(owner)],
            surfaces.body[owner],
        )
        spoke, size = points - surfaces.centre[owner], surfaces.size[owner]
        placed = np.einsum("nij,nj->ni", stock.axes[body], points)
        gaps = np.sort(np.minimum(placed - stock.low[body], stock.high[body] - placed), 1)
        return _table(
            _ratio(norm(spoke), self._extent[owner]),
            dot(unit(spoke), normals),
            dot(normals, surfaces.facing[owner]),
            _zero(gaps / size[:, None]),
        )

    def links(self, links: Links) -> ndarray:
        """(L, 2, F) how each surface of a pair lies to the other."""
        surfaces, (a, b) = self._graph.surfaces, (links.pairs.ravel(), links.pairs[:, ::-1].ravel())
        here, there, size = surfaces.shapes[a], surfaces.shapes[b], surfaces.size[a]
        shared, angle = links.shared.repeat(2, 0), links.dihedral.repeat(2)
        step, axis, other = surfaces.centre[b] - surfaces.centre[a], self._axis[a], self._axis[b]
        along, facing = dot(axis, other), dot(surfaces.facing[a], surfaces.facing[b])
        round_ = np.isin(here.kind, (CYLINDER, CONE, TORUS))
        middle = np.where(np.isin(there.kind, (PLANE, FREE_FORM))[:, None], surfaces.centre[b], there.origin)
        rise, fall = dot(step, surfaces.facing[a]), dot(step, surfaces.facing[b])
        return _table(
            shared[:, 0] > 0,
            shared[:, 1:] / (shared[:, :1] + 1e-300),
            np.sqrt(shared[:, 0] / self._perimeter[a]),
            np.sqrt(shared[:, 0] / self._perimeter[b]),
            angle / 2,
            facing,
            abs(along),
            _zero(along),
            _zero(norm(cross(axis, other))),
            _zero(abs(along) - 0.5),
            coincide(here, there, size),
            _zero(norm(across(middle - here.origin, axis)) / size) * round_,
            _zero((here.radius - there.radius) / (here.radius + there.radius + 1e-300)) * round_,
            np.sign(here.radius - there.radius)
            * round_
            * (abs(here.radius - there.radius) > 1e-3 * here.radius),
            _ratio(self._extent[b], self._extent[a]),
            _zero(1 - self._extent[b] / self._extent[a]),
            _ratio(norm(step), self._extent[a]).clip(-2),
            np.tanh(rise / self._extent[a] * 3),
            np.tanh(fall / self._extent[b] * 3),
            _zero(rise / size),
            _zero(fall / size),
            (self._sides_touched[a] & self._sides_touched[b]).sum(1) / 2,
        ).reshape(len(links.pairs), 2, LINK)
