"""A view's edges, split where they meet, and the regions that they bound."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely
from numpy import ndarray
from scipy.spatial import KDTree

from rendscope.exact.views import Role
from rendscope.geometry import sweeps
from rendscope.geometry.sweeps import END, RADIUS, START

Loops = tuple[ndarray, ...]  # a region's outer loop, then its holes

_GRAZING = 0.1  # the sine of the angle under which two edges touch rather than cross
_LONGEST_GAP = {Role.OUTLINE: 6, Role.HIDDEN: 40}  # tolerances by which a loose end may stop short of an edge


@dataclass(frozen=True)
class Arrangement:
    edges: ndarray  # (E, 7), which meet only at their ends
    roles: ndarray  # (E,)
    nodes: ndarray  # (E, 2) each edge's start and end, numbered
    source: ndarray  # (E,) the edge that it was split from
    tolerance: float

    @cached_property
    def tree(self) -> shapely.STRtree:
        return shapely.STRtree(as_lines(self.edges, self.tolerance))

    @cached_property
    def _halves(self) -> tuple[ndarray, ndarray, ndarray]:
        """Each edge forwards and then backwards, the node that each half leaves, and their order round the nodes."""
        halves = np.stack([self.edges, sweeps.backwards(self.edges)], 1).reshape(-1, 7)
        leaves = self.nodes.ravel()
        # Directions are taken a little way out, so that curvature orders the edges that leave along one tangent.
        shortest = np.full(leaves.max(initial=0) + 1, np.inf)
        np.minimum.at(shortest, leaves, sweeps.chords(halves))
        out = sweeps.points_on(halves, shortest[leaves] / sweeps.chords(halves)) - halves[:, START]
        return halves, leaves, np.lexsort([np.arctan2(out[:, 1], out[:, 0]), leaves])

    def regions(self, chosen: ndarray) -> tuple[list[Loops], list[ndarray]]:
        """The regions that the chosen edges bound, and the outer loop of each connected group of those edges."""
        inner, outer = [], []
        for cycle in self._cycles(chosen):
            loop = self._joined(cycle)
            if (size := sweeps.area(loop)) > self.tolerance**2:
                inner.append((size, loop))
            elif size < -(self.tolerance**2):
                outer.append(sweeps.backwards(loop)[::-1])
        inner.sort(key=lambda found: found[0])
        regions = [[loop] for _, loop in inner]
        if len(outer) > 1:
            tree = shapely.STRtree([as_polygon(loop, self.tolerance) for _, loop in inner])
            firsts = np.array([loop[0] for loop in outer])
            middles = sweeps.points_on(firsts, 0.5)
            beside = middles - self.tolerance / 2 * sweeps.offsets_from(firsts, middles)[1]
            holes, around = tree.query(shapely.points(beside), "within")
            for hole in np.unique(holes):
                regions[around[holes == hole].min()].append(outer[hole])
        return [tuple(region) for region in regions], outer

    def bounding(self) -> ndarray:
        """(E,) whether each edge lies on a loop."""
        halves = [half for cycle in self._cycles(np.ones(len(self.edges), bool)) for half in cycle]
        return np.isin(np.arange(len(self.edges)), np.array(halves, int) // 2)

    def _cycles(self, chosen: ndarray) -> Iterator[list[int]]:
        """Simple cycles of halves, each with a region on its left."""
        _, leaves, order = self._halves
        order = order[chosen[order // 2]]
        node = leaves[order]
        first, last = np.searchsorted(node, node), np.searchsorted(node, node, "right") - 1
        place = np.arange(len(order))
        following = dict(
            zip((order ^ 1).tolist(), order[np.where(place > first, place - 1, last)].tolist(), strict=True)
        )
        starts = leaves.tolist()
        while following:
            half = next(iter(following))
            path: list[int] = []
            seen: dict[int, int] = {}
            while half in following:
                seen[starts[half]] = len(path)
                path.append(half)
                if (back := seen.get(starts[half ^ 1])) is not None:
                    path, cycle = path[:back], path[back:]
                    for passed in cycle:
                        del seen[starts[passed]]
                    if cycle[0] != cycle[-1] ^ 1:
                        yield cycle
                half = following.pop(half)

    def _joined(self, cycle: list[int]) -> ndarray:
        """A cycle's edges, with those that were split from one edge made whole again."""
        halves = np.array(cycle)
        source = self.source[halves // 2]
        loop = self._halves[0][halves[source != np.append(source[-1], source[:-1])]]
        loop[:-1, END], loop[-1:, END] = loop[1:, START], loop[:1, START]
        return loop


def as_lines(edges: ndarray, tolerance: float) -> ndarray:
    points, rows = sweeps.flattened(edges, tolerance / 4)
    return np.asarray(shapely.linestrings(points, indices=rows))


def as_polygon(loop: ndarray, tolerance: float) -> shapely.Polygon:
    return shapely.Polygon(sweeps.flattened(loop, tolerance / 4)[0])


def arranged(edges: ndarray, roles: ndarray, tolerance: float) -> Arrangement:
    """Splits edges where they cross or touch, drops what is drawn twice, and closes small gaps."""
    edges = _ends_met(edges, roles, tolerance)
    first = _split(edges, roles, tolerance)
    bridges, bridge_roles = _bridges(first)
    if not len(bridges):
        return first
    return _split(np.vstack([edges, bridges]), np.append(roles, bridge_roles), tolerance)


def _ends_met(edges: ndarray, roles: ndarray, tolerance: float) -> ndarray:
    """Joins pairs of loose ends that lie close together. An arc's end moves rather than a line's."""
    ends = edges[:, :4].reshape(-1, 2).copy()
    touching = shapely.STRtree(as_lines(edges, tolerance)).query(
        shapely.points(ends), "dwithin", 0.9 * tolerance
    )[0]
    loose = np.flatnonzero(np.bincount(touching, minlength=len(ends)) <= 1)
    pairs = loose[
        KDTree(ends[loose]).query_pairs(_LONGEST_GAP[Role.OUTLINE] * tolerance, output_type="ndarray")
    ]
    pairs = pairs[
        (pairs[:, 0] // 2 != pairs[:, 1] // 2) & (roles[pairs[:, 0] // 2] == roles[pairs[:, 1] // 2])
    ]
    done: set[int] = set()
    for a, b in pairs[np.argsort(np.hypot(*(ends[pairs[:, 0]] - ends[pairs[:, 1]]).T))].tolist():
        if done.isdisjoint((a, b)):
            done |= {a, b}
            moved, fixed = (a, b) if edges[a // 2, RADIUS] else (b, a)
            ends[moved] = ends[fixed]
    return np.hstack([ends.reshape(-1, 4), edges[:, 4:]])


def _split(edges: ndarray, roles: ndarray, tolerance: float) -> Arrangement:
    shapes = as_lines(edges, tolerance)
    tree = shapely.STRtree(shapes)
    # The ends of lines come first and so stand for their clusters, which keeps those lines on their levels.
    straight_first = np.argsort(edges[:, RADIUS] != 0, kind="stable")
    points = np.vstack([edges[straight_first, :4].reshape(-1, 2), _crossings(edges, tree)])
    cluster = np.full(len(points), -1)
    for number, near in enumerate(KDTree(points).query_ball_point(points, 1.2 * tolerance)):
        if cluster[number] < 0:
            cluster[[other for other in near if cluster[other] < 0]] = number
    heads = np.unique(cluster)
    found, edge = tree.query(shapely.points(points[heads]), "dwithin", 0.9 * tolerance)
    node, along = heads[found], edges[edge, END] - edges[edge, START]
    share = ((points[node] - edges[edge, START]) * along).sum(1) / (along**2).sum(1)
    ends = np.empty((len(edges), 2), int)
    ends[straight_first] = cluster[: 2 * len(edges)].reshape(-1, 2)
    inside = (share > 0) & (share < 1) & (node[:, None] != ends[edge]).all(1)
    edge = np.append(edge[inside], np.arange(len(edges)).repeat(2))
    order = np.lexsort([np.append(share[inside], np.tile([0, 1], len(edges))), edge])
    edge, node = edge[order], np.append(node[inside], ends)[order]
    pairs = np.flatnonzero((edge[1:] == edge[:-1]) & (node[1:] != node[:-1]))
    source, nodes = edge[pairs], np.column_stack([node[pairs], node[pairs + 1]])
    pieces = np.hstack([points[nodes].reshape(-1, 4), edges[source, 4:]])
    middles, kept = sweeps.points_on(pieces, 0.5).tolist(), []
    between: dict[tuple[int, ...], list[complex]] = {}
    for row in np.lexsort([-sweeps.chords(edges)[source], roles[source]]).tolist():
        middle, known = complex(*middles[row]), between.setdefault(tuple(sorted(nodes[row].tolist())), [])
        if all(abs(middle - other) > 1.5 * tolerance for other in known):
            known.append(middle)
            kept.append(row)
    return Arrangement(pieces[kept], roles[source[kept]], nodes[kept], source[kept], tolerance)


def _crossings(edges: ndarray, tree: shapely.STRtree) -> ndarray:
    a, b = tree.query(tree.geometries, "crosses")
    a, b = a[a < b], b[a < b]
    points, pair = shapely.get_coordinates(
        shapely.intersection(tree.geometries[a], tree.geometries[b]), return_index=True
    )
    # One step of Newton's method takes a crossing of chords to that of the arcs.
    offsets, lefts = zip(*(sweeps.offsets_from(edges[side[pair]], points) for side in (a, b)), strict=True)
    slopes, gaps = np.stack(lefts, 1), np.stack(offsets, 1)
    clear = abs(np.linalg.det(slopes)) > _GRAZING
    return points[clear] - np.linalg.solve(slopes[clear], gaps[clear, :, None])[..., 0]


def _bridges(arrangement: Arrangement) -> tuple[ndarray, ndarray]:
    """Lines that carry each loose end straight on to the edge that it stops short of, as dashed lines do."""
    halves, leaves, _ = arrangement._halves
    tolerance, roles = arrangement.tolerance, arrangement.roles.repeat(2)
    loose = np.flatnonzero((np.bincount(leaves)[leaves] == 1) & (roles != Role.THIN))
    ends = halves[loose, START]
    onward = sweeps.offsets_from(halves[loose], ends)[1][:, ::-1] * [-1, 1]
    bridges, bridge_roles = [], []
    for half, end, way in zip(loose, ends, onward, strict=True):
        reach = shapely.LineString([end, end + way * tolerance * _LONGEST_GAP[roles[half]]])
        met = arrangement.tree.query(reach, "dwithin", tolerance)
        met = met[~np.isin(arrangement.nodes[met], arrangement.nodes[half // 2]).any(1)]
        if len(met):
            touches = shapely.get_coordinates(shapely.shortest_line(reach, arrangement.tree.geometries[met]))[
                ::2
            ]
            if (gap := ((touches - end) @ way).min()) > 0:
                bridges.append([*end, *(end + way * gap), 0, 0, 0])
                bridge_roles.append(roles[half])
    return np.reshape(bridges, (-1, 7)), np.array(bridge_roles, int)
