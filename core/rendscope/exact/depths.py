"""Candidate cuts whose depth no view draws: those that a hole's callout gives, and guesses."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import shapely
from numpy import ndarray

from rendscope.exact import costs
from rendscope.exact.arrangement import Loops, as_polygon
from rendscope.exact.evidence import Evidence, Projection
from rendscope.exact.extrusions import with_hollowing
from rendscope.exact.model import Candidate, Model
from rendscope.exact.revolutions import revolved
from rendscope.exact.snapping import to_profile
from rendscope.exact.views import Callout
from rendscope.geometry import sweeps
from rendscope.geometry.sweeps import other_axes

_DRILL_POINT = np.radians(118)
_TAP_DRILL = 0.72  # the least share of a thread's size that its hole is drawn at
_CHAMFER = 1.35  # a ring round a hole is a chamfer if its radius is less than this times the hole's
_BLIND, _DEEPEST_THROUGH = 2.5, 8  # a hole's usual depth, and the most that is drilled through, in diameters


class _Face:
    """Where the model's material begins for a view, and how thick it is there."""

    def __init__(self, model: Model, number: int) -> None:
        self.projection: Projection = model.evidence.projections[number]
        self.tolerance, side = model.evidence.tolerance, self.projection.side
        rays = np.flatnonzero(model.probes.ray_view == number)
        rays = rays[model.hits[rays, 0] > 0]
        last = 2 * model.hits[rays, 0].astype(int)
        enters, leaves = (last, last - 2) if side > 0 else (2, 4)
        self._heights = model.hits[rays, enters].astype(float) * side
        self._thickness = self._heights - model.hits[rays, leaves] * side
        self._tree = shapely.STRtree(
            shapely.points(model.rays.origins[rays][:, other_axes(self.projection.axis)])
        )
        self._levels = (
            np.unique(
                np.hstack(
                    [
                        other.along(self.projection.axis)[:, 0]
                        for other in model.evidence.beside(self.projection.axis)
                    ]
                )
            )
            * side
        )
        self.outside = float(model.evidence.room[(side + 1) // 2, self.projection.axis] * side)

    def at(self, loop: ndarray) -> tuple[float, float] | None:
        """The height toward the viewer round a loop, and the thickness below it."""
        near = self._tree.query(as_polygon(loop, self.tolerance).exterior, "dwithin", 2.5 * self.tolerance)
        if not len(near):
            return None
        ray = near[np.argsort(self._heights[near])[len(near) * 3 // 4]]
        level = self._levels[abs(self._levels - self._heights[ray]).argmin()]
        return level if abs(level - self._heights[ray]) < self.tolerance else self._heights[
            ray
        ], self._thickness[ray]

    def pocket(self, loops: Loops, floor: float, price: float) -> Candidate:
        ends = sorted([floor * self.projection.side, self.outside * self.projection.side])
        return Candidate(self.projection.axis, loops, True, np.array([[*ends, price]]))

    def hole(self, centre: ndarray, outline: list[tuple[float, float]], price: float) -> Candidate:
        """From heights and radii, starting at its mouth."""
        points = np.array([(self.outside, outline[0][1]), *outline]) * [self.projection.side, 1]
        points = points[:: -self.projection.side]
        chain = sweeps.lines(points[:-1], points[1:])
        return revolved(self.projection.axis, centre, chain[sweeps.chords(chain) > 0], 0, True, price)


def undrawn_depths(model: Model) -> Iterator[Candidate]:
    """Depths count from the model's present faces."""
    for number, projection in enumerate(model.evidence.projections):
        if not projection.shows_hidden:
            face = _Face(model, number)
            yield from _holes(face)
            yield from _pockets(model.evidence, face)


def _pockets(evidence: Evidence, face: _Face) -> Iterator[Candidate]:
    for region in face.projection.visible[0]:
        circular = region[0][0, 6] and (region[0][:, 4:] == region[0][0, 4:]).all()
        if not circular and (found := face.at(region[0])):
            # A narrow band is a chamfer or a fillet, and about as deep as it is wide.
            width = 2 * sum(map(sweeps.area, region)) / sweeps.lengths(np.vstack(region)).sum()
            floor = found[0] - max(min(found[1] / 2, width), 5 * face.tolerance)
            for loops in [region, region[:1]] if len(region) > 1 else [region]:
                pocket = face.pocket(loops, floor, costs.SWEEP + costs.GUESS)
                yield replace(pocket, spans=with_hollowing(evidence, pocket.axis, loops, pocket.spans))


def _holes(face: _Face) -> Iterator[Candidate]:
    circles = face.projection.circles
    for centre in np.unique(circles[:, :2], axis=0):
        radii = circles[(circles[:, :2] == centre).all(1), 2]
        for inner, radius in zip([0, *radii], radii, strict=False):
            if not (found := face.at(sweeps.circle(centre, radius))):
                continue
            (top, thickness), price = found, costs.SWEEP + costs.GUESS
            if not inner:
                depth = min(_BLIND * 2 * radius, 0.6 * thickness)
                if thickness > _DEEPEST_THROUGH * 2 * radius:
                    price = costs.SWEEP - costs.GUESS
                outline = _drilled(top - depth, radius)
                yield face.hole(centre, outline if radius < depth else [outline[0], (top - depth, 0)], price)
            elif radius < _CHAMFER * inner or (
                radius - inner < thickness < 2 * inner and radius > 1.7 * inner
            ):
                yield face.hole(centre, [(top, radius), (top - radius, 0)], price)
            else:
                yield face.pocket(
                    (sweeps.circle(centre, radius),), top - min(thickness / 2, 2 * inner), price
                )
        for callout in face.projection.view.callouts:
            yield from _called_out(face, centre, radii, callout)


def _called_out(face: _Face, centre: ndarray, radii: ndarray, callout: Callout) -> Iterator[Candidate]:
    slack = 2 * face.tolerance + 0.01 * callout.diameter
    least = callout.diameter * (_TAP_DRILL if callout.thread else 1)
    fitting = radii[(2 * radii > least - slack) & (2 * radii < callout.diameter + slack)]
    mouth = callout.counterbore or callout.countersink
    widest = radii[abs(2 * radii - mouth[0]) < slack] if mouth else fitting
    if not (len(fitting) and len(widest) and (found := face.at(sweeps.circle(centre, widest[0])))):
        return
    (top, _), radius, price = found, fitting[0], costs.CALLED_OUT
    if callout.at is not None:
        touched = (
            abs(np.hypot(*(to_profile(face.projection.view)[:, :2] @ callout.at - centre)) - radii).min()
            < slack
        )
        price -= costs.FLOOR * touched
    if callout.counterbore:
        yield face.pocket((sweeps.circle(centre, widest[0]),), top - callout.counterbore[1], price)
    if callout.countersink:
        depth = widest[0] / np.tan(np.radians(callout.countersink[1]) / 2)
        yield face.hole(centre, [(top, widest[0]), (top - depth, 0)], price)
    if callout.depth is not None and np.isfinite(callout.depth):
        yield face.hole(centre, _drilled(top - callout.depth, radius), price)
    elif callout.depth is not None:
        yield face.pocket((sweeps.circle(centre, radius),), top - found[1] - 4 * face.tolerance, price)


def _drilled(floor: float, radius: float) -> list[tuple[float, float]]:
    return [(floor, radius), (floor - radius / np.tan(_DRILL_POINT / 2), 0)]
