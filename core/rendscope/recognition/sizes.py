"""A feature's position, direction and sizes, from the exact surfaces and curves of its faces."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy import ndarray

from rendscope.geometry.part import CONE, CYLINDER, LINE, PLANE, SPHERE, TORUS
from rendscope.geometry.space import SKEW, across, cross, frame, norm, unit
from rendscope.hypergraph.solid.graph import SolidGraph
from rendscope.ragged import max_by, min_by

# A wall may lean by this many radians, as moulded ones do.
DRAFT = 0.15
_MOST_CANDIDATES = 12


class Measures(NamedTuple):
    size: dict[str, float]
    position: ndarray
    direction: ndarray


class _Faces:
    """The surfaces of one feature, largest first."""

    def __init__(self, graph: SolidGraph, members: ndarray) -> None:
        self.graph, self.members = graph, members[np.argsort(-graph.surfaces.area[members], kind="stable")]
        self.shapes, self.area = graph.surfaces.shapes[self.members], graph.surfaces.area[self.members]
        self.owner, self.points = graph.surfaces.points_of(self.members)
        self.opening = self.area @ graph.surfaces.facing[self.members]

    def curves(self, members: ndarray) -> ndarray:
        starts, half_edge = self.graph.member_starts, self.graph.hyperedges.half_edge
        edges = np.concatenate([half_edge[starts[member] : starts[member + 1]] for member in members])
        return np.unique(self.graph.edges.stroke[edges[edges >= 0] // 2])

    def span(self, direction: ndarray) -> ndarray:
        """The mesh's vertices are exact, but an arc reaches a little past them."""
        heights = self.points @ direction
        if (self.shapes.kind != PLANE).any():
            heights = np.r_[
                heights, self.graph.meetings.extremes(self.curves(self.members), direction) @ direction
            ]
        return np.array([heights.min(), heights.max()])

    def about(self, row: int) -> tuple[ndarray, ndarray]:
        """Each point's distance from one surface's axis, and its height along it."""
        offset = self.points - self.shapes.origin[row]
        return norm(across(offset, self.shapes.axis[row])), offset @ self.shapes.axis[row]


def measure(graph: SolidGraph, label: str, members: ndarray) -> Measures:
    faces = _Faces(graph, members)
    turned = np.isin(faces.shapes.kind, (CYLINDER, CONE, TORUS)).any()
    if label in ("round", "chamfer"):
        return _edge_break(faces, label)
    if turned and label.endswith("hole"):
        return _hole(faces, label == "blind_hole")
    return _ring(faces) if turned and label == "Oring" else _prism(faces, label)


def _toward(axis: ndarray, hint: ndarray, size: float) -> ndarray:
    """The axis or its opposite. Where the hint does not tell, like features still all point one way."""
    lean = axis @ hint
    return axis * np.sign(lean if abs(lean) > 1e-3 * size else axis @ SKEW or 1)


def _hole(faces: _Faces, blind: bool) -> Measures:
    kind, radius, count = faces.shapes.kind, faces.shapes.radius, len(faces.members)
    bores, cones = np.flatnonzero(kind == CYLINDER), np.flatnonzero(kind == CONE)
    bore = int(bores[radius[bores].argmin()] if len(bores) else np.argmax(np.isin(kind, (CONE, TORUS))))
    reach, height = faces.about(bore)
    axis = faces.shapes.axis[bore]
    # Floors and countersinks face the mouth. The mesh of a plain bore through a slanted face seems to, a little.
    hint = (faces.area * (kind != CYLINDER)) @ faces.graph.surfaces.facing[faces.members]
    up = _toward(axis, hint, faces.area.sum())
    height = height * (up @ axis)
    top, bottom = max_by(faces.owner, height, count), min_by(faces.owner, height, count)
    widest, mouth = max_by(faces.owner, reach, count), height.max()
    narrowest = radius[bore] if len(bores) else min_by(faces.owner, reach, count)[bore] or widest[bore]
    point = cones[(widest[cones] < 1.001 * narrowest) & (top[cones] <= bottom[bore] + 1e-3 * narrowest)]
    end = np.delete(bottom, point).min() if blind and len(point) < count else height.min()
    size = {"diameter": 2 * narrowest, "depth": mouth - end}
    wider, middle = bores[radius[bores] > 1.001 * narrowest], (top + bottom) / 2
    if len(near := wider[middle[wider] > middle[bore]]):
        row = near[middle[near].argmax()]
        seats = np.flatnonzero((kind == PLANE) & (top <= bottom[row] + 1e-6) & (top > middle[bore]))
        seat = top[seats].max() if len(seats) else bottom[row]
        size |= {"counterbore_diameter": 2 * radius[row], "counterbore_depth": mouth - seat}
    if len(far := wider[middle[wider] < middle[bore]]):
        row = far[middle[far].argmin()]
        size |= {
            "far_counterbore_diameter": 2 * radius[row],
            "far_counterbore_depth": top[row] - height.min(),
        }
    if len(sinks := cones[(middle[cones] > middle[bore]) & (top[cones] > top[bores].max(initial=-np.inf))]):
        row = sinks[top[sinks].argmax()]
        size |= {"countersink_diameter": 2 * widest[row], "countersink_angle": 2 * np.degrees(radius[row])}
    if blind and len(point):
        size["point_angle"] = 2 * np.degrees(radius[point[0]])
    return Measures(size, faces.shapes.origin[bore] + mouth * up, -up)


def _ring(faces: _Faces) -> Measures:
    row = int(np.argmax(np.isin(faces.shapes.kind, (CYLINDER, CONE, TORUS))))
    (reach, height), axis = faces.about(row), faces.shapes.axis[row]
    up, ring_area = (
        _toward(axis, faces.opening, faces.area.sum()),
        np.pi * (reach.max() ** 2 - reach.min() ** 2),
    )
    normals = faces.graph.surfaces.normals(faces.members[faces.owner], faces.points)
    lean = normals @ up
    if faces.opening @ up > 0.3 * ring_area and lean.min() > -0.5:  # in a face
        size = {
            "diameter": 2 * reach.max(),
            "inner_diameter": 2 * reach.min(),
            "width": np.ptp(reach),
            "depth": np.ptp(height),
        }
        return Measures(size, faces.shapes.origin[row] + (height * (up @ axis)).max() * up, -up)
    outward = (normals * across(faces.points - faces.shapes.origin[row], axis)).sum() > 0
    size = {
        "diameter": 2 * (reach.min() if outward else reach.max()),
        "width": np.ptp(height),
        "depth": np.ptp(reach),
    }
    return Measures(size, faces.shapes.origin[row] + (height.min() + height.max()) / 2 * axis, -up)


def _edge_break(faces: _Faces, label: str) -> Measures:
    graph, kind, meetings = faces.graph, faces.shapes.kind, faces.graph.meetings
    centre = faces.area @ graph.surfaces.centre[faces.members] / faces.area.sum()
    direction = (
        -unit(faces.opening) if norm(faces.opening) > 1e-3 * faces.area.sum() else faces.shapes.axis[0]
    )
    longest = []
    for member, shape in zip(faces.members, kind):
        curves = faces.curves(member[None])
        # A round on a straight edge runs along its straight borders, however short they are.
        straight = curves[meetings.kind[curves] == LINE]
        curves = straight if len(straight) and shape in (PLANE, CYLINDER) else curves
        longest += [curves[meetings.length[curves].argmax()]] if len(curves) and shape != SPHERE else []
    size = {"length": meetings.length[longest].sum()}
    if label == "round":
        radii = faces.shapes.radius[np.isin(kind, (CYLINDER, TORUS, SPHERE))]
        return Measures({"radius": radii[0], **size} if len(radii) else size, centre, direction)
    if kind[0] == CONE:
        legs = [np.ptp(values[faces.owner == 0]) for values in faces.about(0)]
    elif kind[0] == PLANE and longest:
        beside = meetings.sides[longest[0]].sum() - faces.members[0]
        point, along = meetings.at(np.array(longest[:1]), np.array([0.5]))
        normal = graph.surfaces.normals(np.array([beside if beside >= 0 else faces.members[0]]), point)[0]
        legs = [np.ptp(faces.points[faces.owner == 0] @ way) for way in (normal, cross(normal, along[0]))]
    else:
        return Measures(size, centre, direction)
    cut = {"width": max(legs), "depth": min(legs), "angle": np.degrees(np.arctan2(min(legs), max(legs)))}
    return Measures(cut | size, centre, direction)


def _prism(faces: _Faces, label: str) -> Measures:
    """Pockets, passages, slots and steps: an outline, sunk along one direction."""
    kind, axes, area = faces.shapes.kind, faces.shapes.axis, faces.area
    flat, round_ = kind == PLANE, np.isin(kind, (CYLINDER, CONE))
    normals = axes[flat][:_MOST_CANDIDATES]
    sweeps = cross(normals[:, None], normals).reshape(-1, 3)
    sweeps = np.vstack([axes[round_][:_MOST_CANDIDATES], unit(sweeps[norm(sweeps) > 0.02])])
    opening = unit(faces.opening) if faces.opening.any() else axes[0]
    options = np.vstack([normals, sweeps, -sweeps, opening])
    lean = options @ axes.T
    fits = np.where(flat, (abs(lean) < DRAFT) | (lean > 1 - 1e-6), round_ & (abs(lean) > 1 - DRAFT**2))
    score = (fits * (1 + 0.01 * (abs(lean) > 1 - 1e-6))) @ area + 0.05 * options @ faces.opening
    up = _toward(options[score.argmax()], faces.opening, area.sum())
    walls = unit(across(normals[abs(normals @ up) < DRAFT], up))
    if label.endswith("through_slot") and len(sweeps):
        along = sweeps[np.argmin(abs(sweeps @ opening))]
        up = unit(across(opening, along))
        floors = normals[normals @ up > 0.95]
        up = floors[0] if len(floors) and label.startswith("rect") else up
        side = cross(up, along)
    elif len(walls):
        opposed = walls[(walls @ walls.T).min(1) < -0.99]
        side = (
            opposed[0]
            if "slot" in label and len(opposed)
            else min(walls, key=lambda wall: np.ptp(faces.points @ wall))
        )
    else:
        beside = faces.graph.meetings.sides[faces.curves(faces.members)].ravel()
        around = faces.graph.surfaces.shapes[beside[beside >= 0]]
        square = around.axis[(around.kind == PLANE) & (abs(around.axis @ up) < 1e-3)]
        side = square[0] if len(square) else frame(up)[0]
    axes = np.array([side, cross(up, side), up])
    spans = np.array([faces.span(axis) for axis in axes])
    size = dict(zip(("width", "length", "depth"), np.ptp(spans, axis=1)))
    hollow = (kind == CYLINDER) & (faces.shapes.outward < 0)
    if hollow.any():
        upright = hollow & (abs(faces.shapes.axis @ up) > 0.9)
        size["radius"] = faces.shapes.radius[upright if upright.any() else hollow][0]
    return Measures(size, np.array([*spans[:2].mean(1), spans[2, 1]]) @ axes, -up)
