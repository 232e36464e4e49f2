"""The numbers that the network reads from a drawing.

The paper gives it coordinates and direction vectors. Here each is taken relative to the strokes around it,
so turning, mirroring, moving or rescaling a drawing changes none of them.
"""

from collections.abc import Sequence

import numpy as np
from numpy import ndarray

from rendscope.geometry.plane import as_complex, unit
from rendscope.hypergraph.fragments import LEVELS, PER_LEVEL
from rendscope.hypergraph.sheet import Sheet
from rendscope.ragged import max_by, min_by, sum_by, take_rows

NODE, HALF_EDGE, OFFSET, LINK, PLACE = 12, 16, 12, 11, 13


def _ratio(a: ndarray, b: ndarray) -> ndarray:
    return np.log((a / (b + 1e-300)).clip(1e-3, 1e3)) / 2


def _stack(columns: Sequence[ndarray]) -> ndarray:
    return np.stack(np.broadcast_arrays(*columns), -1, dtype=np.float32)


class Descriptors:
    def __init__(self, sheet: Sheet) -> None:
        self._sheet = sheet
        self._edges, self._fragments = edges, fragments = sheet.graph.edges, sheet.fragments
        self._nodes = as_complex(sheet.graph.nodes)
        self._points, self._tangents = as_complex(fragments.points), as_complex(fragments.tangents)
        self._origin, self._leaving = edges.nodes.ravel(), as_complex(edges.directions).ravel()
        self._middles = fragments.middles
        self._degree = np.bincount(self._origin)
        # The mean of the leaving directions' powers describes a node's shape and gives it a frame.
        self._harmonic = {k: self._node_mean(self._leaving**k) for k in (1, 2, 4)}

    def _node_mean(self, values: ndarray) -> ndarray:
        return sum_by(self._origin, values, len(self._degree)) / self._degree

    def nodes(self) -> ndarray:
        """(N, NODE): h_i^0 before its embedding."""
        edges, scale, count = self._edges, self._fragments.scale, len(self._degree)
        return _stack(
            [
                *(self._degree.clip(0, 5) == degree for degree in range(1, 6)),
                *(abs(harmonic) for harmonic in self._harmonic.values()),
                self._node_mean(edges.curved.repeat(2)),
                _ratio(max_by(self._origin, edges.stroke_length.repeat(2), count), scale),
                _ratio(min_by(self._origin, edges.stroke_length.repeat(2), count), scale),
                _ratio(min_by(self._origin, edges.length.repeat(2), count), scale),
            ]
        )

    def half_edges(self) -> ndarray:
        """(2 E, HALF_EDGE): e_ij of Eq. 1, with the start and end directions taken against the chord."""
        edges, scale = self._edges, self._fragments.scale
        here, there = self._origin, edges.nodes[:, ::-1].ravel()
        start, end = self._leaving, self._leaving.reshape(-1, 2)[:, ::-1].ravel()
        chord = self._nodes[there] - self._nodes[here]
        along, length = unit(chord), edges.length.repeat(2)
        typical = np.exp(self._node_mean(np.log(length + 1e-300)))
        first, second = self._harmonic[1], self._harmonic[2]
        return _stack(
            [
                edges.curved.repeat(2),
                2 * abs((start * along.conj()).imag),
                2 * abs((end * along.conj()).imag),
                (start * end.conj()).real,
                _ratio(length, scale[here]),
                _ratio(length, scale[there]),
                2 * _ratio(length, typical[here]),
                2 * _ratio(length, typical[there]),
                _ratio(edges.stroke_length.repeat(2), length),
                2 * (first[here] * start.conj()).real,
                2 * (first[there] * end.conj()).real,
                # Positive where both ends branch to the same side.
                4 * (first[here] * along.conj()).imag * (first[there] * along.conj()).imag,
                (second[here] * start.conj() ** 2).real,
                (second[there] * end.conj() ** 2).real,
                np.log(self._degree[here]) - 1,
                np.log(self._degree[there]) - 1,
            ]
        )

    def offsets(self) -> ndarray:
        """(N, k, OFFSET): x_p - x_i of Eq. 5, in the frames of the fragment and of the node."""
        offsets = np.empty((*self._fragments.neighbours.shape, OFFSET), np.float32)
        for at in range(0, len(offsets), 2048):
            offsets[at : at + 2048] = self._offsets(slice(at, at + 2048))
        return offsets

    def _offsets(self, rows: slice) -> ndarray:
        near = self._fragments.neighbours[rows]
        edge, scale = self._fragments.edge[near], self._fragments.scale[rows, None]
        offset = self._points[near] - self._nodes[rows, None]
        toward, tangent = unit(offset).conj(), self._tangents[near].conj()
        slant = toward * tangent.conj()
        first, second, fourth = (harmonic[rows, None] for harmonic in self._harmonic.values())
        node = np.arange(rows.start, rows.start + len(near))[:, None]
        return _stack(
            [
                2 * _ratio(abs(offset), scale),
                2 * abs(slant.real) - 1,
                2 * abs(slant.imag) - 1,
                _ratio(self._edges.length[edge], scale),
                _ratio(self._edges.stroke_length[edge], scale),
                self._edges.curved[edge],
                (self._edges.nodes[edge, 0] == node) | (self._edges.nodes[edge, 1] == node),
                2 * (first * toward).real,
                (second * toward * toward).real,
                (second * tangent * tangent).real,
                (fourth * np.square(tangent * tangent)).real,
                np.arange(LEVELS).repeat(PER_LEVEL) - 1,
            ]
        )

    def links(self, links: ndarray) -> ndarray:
        """(L, LINK): how two edges lie to each other, the same whichever comes first."""
        edges, surfaces = self._edges, self._sheet.graph.hyperedges
        a, b = links.T
        middles = self._middles
        apart = self._points[middles[b]] - self._points[middles[a]]
        u, v = self._tangents[middles[a]], self._tangents[middles[b]]
        slant_a, slant_b = abs((unit(apart) * u.conj()).real), abs((unit(apart) * v.conj()).real)
        side = -1 - np.arange(2 * len(edges))
        side[surfaces.half_edge] = surfaces.surface
        sides, ends = side.reshape(-1, 2), self._nodes[edges.nodes]
        shorter = np.minimum(edges.length[a], edges.length[b])
        longer = np.maximum(edges.length[a], edges.length[b])
        return _stack(
            [
                (edges.nodes[a, :, None] == edges.nodes[b, None]).any((1, 2)),
                (sides[a, :, None] == sides[b, None]).any((1, 2)),
                edges.stroke[a] == edges.stroke[b],
                (np.square(u * v.conj())).real,
                (np.square(u * v.conj()) ** 2).real,
                slant_a + slant_b - 1,
                abs(slant_a - slant_b),
                _ratio(longer, shorter),
                abs(_ratio(edges.stroke_length[a], edges.stroke_length[b])),
                _ratio(abs(apart), longer),
                np.log1p(abs(ends[a, :, None] - ends[b, None]).min((1, 2)) / (shorter + 1e-300)).clip(0, 5),
            ]
        )

    def places(
        self, group: ndarray, edge: ndarray, middles_only: bool = False
    ) -> tuple[ndarray, ndarray, ndarray]:
        """x_p of Eq. 7 for groups of edges, given as sorted (group, edge) pairs.

        Returns one row for each fragment of each group: the group, the fragment, and (PLACE,) numbers that
        place the fragment relative to the group's centre, size and axes. With `middles_only`, an edge has one.
        """
        edges, count = self._edges, group[-1] + 1
        ends = edges.nodes[edge]
        _, joint, inside = np.unique(
            group[:, None] * len(self._nodes) + ends, return_inverse=True, return_counts=True
        )
        inside = inside[joint].reshape(-1, 2)
        if middles_only:
            pair, fragment = np.arange(len(edge)), self._middles[edge]
        else:
            pair, fragment = take_rows(self._fragments.starts, edge)
        owner = group[pair]
        total = sum_by(group, edges.length[edge], count) + 1e-300
        weight = (edges.length[edge] / np.bincount(pair))[pair] / total[owner]

        def mean(values: ndarray) -> ndarray:
            return sum_by(owner, values * weight, count)[owner]

        offset = self._points[fragment] - mean(self._points[fragment])
        radius = np.sqrt(mean(abs(offset) ** 2)) + 1e-3 * total[owner]
        offset, tangent = offset / radius, self._tangents[fragment]
        stretch, skew = mean(offset * offset), mean(offset * abs(offset) ** 2)
        columns = [
            2 * abs(offset) - 2,
            abs((offset * tangent.conj()).real),
            2 * (offset * offset * stretch.conj()).real,
            2 * (tangent * tangent * stretch.conj()).real,
            4 * (offset * skew.conj()).real,
            2 * abs(stretch),
            4 * abs(skew),
            2 * _ratio(total[owner], radius) - 2.5,
            _ratio(edges.length[edge][pair], radius),
            np.log(np.bincount(group))[owner] - 3,
            edges.curved[edge][pair],
            ((inside == 1) & (self._degree[ends] > 1)).sum(1)[pair],  # ends that the group's border cuts off
            (inside < self._degree[ends]).sum(1)[pair],  # ends that other strokes touch
        ]
        return owner, fragment, _stack(columns).clip(-6, 6)
