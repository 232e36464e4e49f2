"""Holes and ring grooves, where the exact geometry leaves no doubt: a hollow cylinder that closes a full turn."""

from __future__ import annotations

from functools import cached_property

import numpy as np
from numpy import ndarray

from rendscope.geometry.part import CIRCLE, CONE, CYLINDER, FREE_FORM, PLANE, SPHERE, TORUS
from rendscope.geometry.space import across, cross, dot, norm, unit
from rendscope.hypergraph.chains import components
from rendscope.hypergraph.solid.charts import wrap
from rendscope.hypergraph.solid.graph import SMOOTH
from rendscope.hypergraph.solid.prepared import Prepared
from rendscope.hypergraph.solid.surfaces import PARALLEL, SAME_PLACE, coincide
from rendscope.ragged import max_by, min_by

# Of a full turn. A counterbore may break out of the side, but the round end of a pocket is not one.
_CLOSED, _MOSTLY = 0.999, 0.6


class Bores:
    def __init__(self, prepared: Prepared) -> None:
        self._graph, self._links = prepared.graph, prepared.links
        self._surfaces = surfaces = prepared.graph.surfaces
        self._shapes, self._kind = surfaces.shapes, surfaces.shapes.kind
        self._hollow = (surfaces.shapes.outward < 0) & (self._kind != FREE_FORM)
        self._closed = (self._kind == CYLINDER) & self._hollow & (self._turn > _CLOSED)
        touching = self._links.shared[:, 0] > 0
        self._a, self._b = np.vstack([self._links.pairs[touching], self._links.pairs[touching, ::-1]]).T
        a, b, (_, ridge, valley, smooth) = self._a, self._b, np.tile(self._links.shared[touching], (2, 1)).T
        blend = self._hollow & np.isin(self._kind, (TORUS, SPHERE))
        self._in_valley = (valley > ridge + smooth) | ((smooth > ridge) & (blend[a] | blend[b]))
        self._on_axis = self._turns_about(a, b) | self._turns_about(b, a)

    def _turns_about(self, a: ndarray, b: ndarray) -> ndarray:
        """Is b a surface of revolution about the axis of a?"""
        here, there = self._shapes[a], self._shapes[b]
        parallel = (norm(cross(here.axis, there.axis)) < PARALLEL) | (there.kind == SPHERE)
        gap = 10 * SAME_PLACE * self._surfaces.size[a]
        centred = (norm(across(there.origin - here.origin, here.axis)) < gap) | (there.kind == PLANE)
        return np.isin(here.kind, (CYLINDER, CONE, TORUS)) & (there.kind != FREE_FORM) & parallel & centred

    @cached_property
    def _turn(self) -> ndarray:
        """(S,) the share of a full turn about its axis that each surface covers."""
        graph, members = self._graph, self._graph.hyperedges
        period = graph.charts.period[members.surface]
        rows = np.flatnonzero((period > 0) & (graph.following >= 0))
        u, owner = members.coordinates[:, 0], members.surface[rows]
        step = wrap(u[graph.following[rows]] - u[rows], period[rows]) / period[rows]
        start = (u[rows] / period[rows] + np.minimum(step, 0)) % 1
        # The union of the borders' spans, laid out twice so that those that cross zero count in full.
        start, step, owner = np.r_[start, start - 1], abs(np.r_[step, step]), np.r_[owner, owner]
        low, high = start.clip(0, 1) + 2 * owner, (start + step).clip(0, 1) + 2 * owner
        order = np.argsort(low)
        reached = np.r_[-1, np.maximum.accumulate(high[order])][:-1]
        turn = np.bincount(
            owner[order], (high[order] - np.maximum(low[order], reached)).clip(0), len(members)
        )
        return np.where(np.isin(self._kind, (CONE, SPHERE)) & (graph.charts.period == 0), 1, turn)

    @cached_property
    def _inward(self) -> ndarray:
        """(S,) which surfaces go most of the way round their axis, and face it."""
        surfaces, part = self._surfaces, self._surfaces.part
        owner = surfaces.of_vertex
        radial = unit(across(part.vertices - self._shapes.origin[owner], self._shapes.axis[owner]))
        facing = np.bincount(owner, dot(radial, part.normals), len(surfaces)) < 0
        return np.where(self._kind == TORUS, facing, self._hollow) & (self._turn > _MOSTLY)

    def find(self) -> list[tuple[str, ndarray]]:
        """Each one's label and surfaces."""
        a, b, kind, count = self._a, self._b, self._kind, len(self._kind)
        flat, wall = kind == PLANE, self._inward.copy()
        round_ = (self._turn > _MOSTLY) & (kind != FREE_FORM)
        # A floor belongs to the wall that rises round it, and not to every hole that is drilled through it.
        floor_of = np.full(count, -1)
        rises = np.flatnonzero(self._in_valley & self._on_axis & wall[a] & flat[b])
        rises = rises[np.argsort(self._surfaces.area[a[rises]])]
        floor_of[b[rises]] = a[rises]
        stands_for = np.where(floor_of >= 0, floor_of, np.arange(count))
        joined = (
            self._turns_about(stands_for[a], stands_for[b]) & round_[stands_for[a]] & round_[stands_for[b]]
        )
        basin = components(count, a[joined & self._in_valley], b[joined & self._in_valley])

        found = []
        has_bore = np.bincount(basin, self._closed) > 0
        has_post = np.bincount(basin, np.isin(kind, (CYLINDER, CONE)) & ~self._hollow) > 0
        for number in np.flatnonzero(has_bore & has_post):
            found.append(("Oring", np.flatnonzero(basin == number)))
        inside = wall[stands_for] & ~(has_bore & has_post)[basin]
        joined &= inside[a] & inside[b]
        first, second = self._parted_by_a_crossing()
        hole = components(count, np.r_[a[joined], first], np.r_[b[joined], second])
        for number in np.unique(hole[self._closed & inside]):
            members = np.flatnonzero(hole == number)
            grooves = self._grooves_in(members, basin)
            rest = np.setdiff1d(members, np.concatenate([[], *grooves]).astype(int))
            found += [("Oring", groove) for groove in grooves]
            found.append(("blind_hole" if self._is_capped(rest, members) else "through_hole", rest))
        return found

    def _parted_by_a_crossing(self) -> tuple[ndarray, ndarray]:
        """The two ends of a hole that is drilled across a bore."""
        first, second = self._links.pairs[self._closed[self._links.pairs].all(1)].T
        same = coincide(self._shapes[first], self._shapes[second], self._surfaces.size[first])
        crossing = self._hollow[self._b] & (self._kind[self._b] == CYLINDER) & ~self._on_axis
        kept = []
        for row in np.flatnonzero(same):
            here, there = (self._b[crossing & (self._a == end[row])] for end in (first, second))
            here, there = here.repeat(len(there)), np.tile(there, len(here))
            if (
                len(here)
                and coincide(self._shapes[here], self._shapes[there], self._surfaces.size[here]).any()
            ):
                kept.append(row)
        return first[kept], second[kept]

    def _spans(self, members: ndarray) -> tuple[ndarray, ...]:
        """For each member, its least and greatest distance from the bore's axis, and its ends along it."""
        bore = members[np.argmax(self._closed[members])]
        owner, points = self._surfaces.points_of(members)
        offset, axis = points - self._shapes.origin[bore], self._shapes.axis[bore]
        values = norm(across(offset, axis)), offset @ axis
        return tuple(by(owner, each, len(members)) for each in values for by in (min_by, max_by))

    def _grooves_in(self, members: ndarray, basin: ndarray) -> list[ndarray]:
        """A short, wider stretch with a narrower bore on both sides of it, as a circlip needs."""
        bores = self._closed[members]
        if bores.sum() < 3:
            return []
        _, reach, low, high = self._spans(members)
        grooves = []
        for row in np.flatnonzero(bores & (high - low < reach)):
            narrower, middle = bores & (reach < 0.999 * reach[row]), (low + high) / 2
            own = basin[members] == basin[members[row]]
            if (narrower & (middle < low[row])).any() and (narrower & (middle > high[row])).any():
                grooves += [members[own]] * int((bores & own).sum() == 1)
        return grooves

    def _is_capped(self, members: ndarray, whole: ndarray) -> bool:
        kind, meetings = self._kind[members], self._graph.meetings
        if (kind == CYLINDER).all():
            return False
        least = self._spans(members)[0]
        narrowest = self._shapes.radius[members[kind == CYLINDER]].min()
        for floor in members[kind == PLANE]:
            if not np.isin(self._b[(self._a == floor) & ~self._in_valley], whole).any():
                return True
        # A point closes the hole, unless it ends in a rim, as a nozzle does.
        tips = members[np.isin(kind, (CONE, SPHERE)) & (least < 0.98 * narrowest)]
        if not len(tips):
            return False
        ridges = self._graph.edges.stroke[
            (self._graph.dihedral > SMOOTH) & np.isin(self._graph.sides, tips).any(1)
        ]
        rims = (meetings.kind[ridges] == CIRCLE) & (meetings.corners[ridges, 0] < 0)
        return not (rims & (meetings.circle[ridges, 6] < 0.98 * narrowest)).any()
