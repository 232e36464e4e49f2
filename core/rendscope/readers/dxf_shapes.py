"""DXF's simple entities as exact curves, in the 3D coordinates of their block."""

import cmath
import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from ezdxf.math import OCS, BSpline, Vec3
from ezdxf.path import Command, Path, make_path
from scipy import interpolate

from rendscope.geometry.curves import CurveBuilder, Kind
from rendscope.readers.dxf_meshes import add_mesh

WORLD = OCS()
_MOST_HALVINGS = 6
_MOST_DENSE_FIT = 1000
# Of a spline's size. Only rational splines and those above degree 3 are approximated at all.
_SPLINE_TOLERANCE = 1e-7
# Of its size: ends nearer than this meet.
_SPLINE_GAP = 1e-3


def _line(curves: CurveBuilder, entity: Any) -> None:
    curves.line(entity.dxf.start.xyz, entity.dxf.end.xyz)


def _ocs(entity: Any) -> OCS:
    return entity.ocs() if entity.dxf.hasattr("extrusion") else WORLD


def _add_conic(
    curves: CurveBuilder, ocs: OCS, centre: Vec3, radius: float, first: float, last: float
) -> None:
    curves.conic(ocs.to_wcs(centre).xyz, (ocs.ux * radius).xyz, (ocs.uy * radius).xyz, first, last)


def _sweep(first: float, last: float, full: float) -> float:
    """Anticlockwise from one angle to the other. Angles a whole turn apart make a full turn."""
    sweep = (last - first) % full
    return full if sweep < 1e-9 * full < abs(last - first) else sweep


def add_arc(curves: CurveBuilder, ocs: OCS, centre: Vec3, radius: float, first: float, last: float) -> None:
    """Anticlockwise between two angles in degrees."""
    last = first + _sweep(first, last, 360)
    _add_conic(curves, ocs, centre, abs(radius), math.radians(first), math.radians(last))


def _circle(curves: CurveBuilder, entity: Any) -> None:
    add_arc(curves, _ocs(entity), entity.dxf.center, entity.dxf.radius, 0, 360)


def _arc(curves: CurveBuilder, entity: Any) -> None:
    dxf = entity.dxf
    add_arc(curves, _ocs(entity), dxf.center, dxf.radius, dxf.start_angle, dxf.end_angle)


def _ellipse(curves: CurveBuilder, entity: Any) -> None:
    dxf = entity.dxf
    sweep = _sweep(dxf.start_param, dxf.end_param, math.tau)
    # Writers round a full turn to a few digits, to either side of it.
    if abs(abs(dxf.end_param - dxf.start_param) - math.tau) < 1e-3:
        sweep = math.tau
    curves.conic(
        dxf.center.xyz, dxf.major_axis.xyz, entity.minor_axis.xyz, dxf.start_param, dxf.start_param + sweep
    )


def add_bulged(
    curves: CurveBuilder, ocs: OCS, points: Sequence[Sequence[float]], z: float, closed: bool
) -> None:
    """Points are (x, y, bulge), where the bulge is the tangent of a quarter of the next arc's sweep."""
    for (x0, y0, bulge), (x1, y1, _) in zip(points, [*points[1:], *points[:closed]]):
        if abs(bulge) < 1e-6 and not ocs.transform:
            curves.line((x0, y0, z), (x1, y1, z))
        elif abs(bulge) < 1e-6:
            curves.line(ocs.to_wcs(Vec3(x0, y0, z)).xyz, ocs.to_wcs(Vec3(x1, y1, z)).xyz)
        else:
            spoke = complex(x0 - x1, y0 - y1) * complex(0.5, (1 / bulge - bulge) / 4)
            first, centre = cmath.phase(spoke), Vec3(x0 - spoke.real, y0 - spoke.imag, z)
            _add_conic(curves, ocs, centre, abs(spoke), first, first + 4 * math.atan(bulge))


def _lwpolyline(curves: CurveBuilder, entity: Any) -> None:
    points = np.reshape(entity.lwpoints.values, (-1, 5))[:, [0, 1, 4]].tolist()
    add_bulged(curves, _ocs(entity), points, entity.dxf.elevation, entity.closed)


def _straight(curves: CurveBuilder, points: Iterable[Vec3], closed: bool) -> None:
    corners = [point.xyz for point in points]
    for start, end in zip(corners, corners[1:] + corners[:closed]):
        curves.line(start, end)


def _polyline(curves: CurveBuilder, entity: Any) -> None:
    if entity.is_polygon_mesh or entity.is_poly_face_mesh:
        add_mesh(curves, entity)
        return
    # A spline-fitted polyline also stores its frame, which is not drawn.
    vertices = [vertex.dxf for vertex in entity.vertices if not vertex.dxf.flags & 16]
    if entity.is_2d_polyline:
        points = [(vertex.location.x, vertex.location.y, vertex.bulge) for vertex in vertices]
        add_bulged(curves, _ocs(entity), points, Vec3(entity.dxf.elevation).z, entity.is_closed)
    else:
        _straight(curves, (vertex.location for vertex in vertices), entity.is_closed)


def _solid(curves: CurveBuilder, entity: Any) -> None:
    _straight(curves, entity.wcs_vertices(), True)


def _face(curves: CurveBuilder, entity: Any) -> None:
    corners = [corner.xyz for corner in entity.wcs_vertices(close=True)]
    for side, (start, end) in enumerate(zip(corners, corners[1:])):
        if not entity.is_invisible_edge(side):
            curves.line(start, end)


def _through(fit_points: Any, closed: bool) -> BSpline:
    """The cubic spline by chord length: periodic, or with natural ends."""
    points = np.array(fit_points)
    if closed:
        repeats = np.linalg.norm(points[-1] - points[0]) < _SPLINE_GAP * np.ptp(points, axis=0).max()
        points = np.vstack([points[: len(points) - repeats], points[:1]])
    station, kept = np.unique(
        np.r_[0, np.linalg.norm(np.diff(points, axis=0), axis=1).cumsum()], return_index=True
    )
    spline = interpolate.make_interp_spline(
        station, points[kept], bc_type="periodic" if closed else "natural"
    )
    return BSpline(spline.c.tolist(), 4, spline.t.tolist())


def _b_spline(entity: Any) -> BSpline:
    closed = bool(entity.dxf.flags & (entity.CLOSED | entity.PERIODIC))
    if not entity.control_point_count():
        # ezdxf leaves a closed spline open, and its memory grows with the square of the points.
        if (closed and entity.fit_point_count() > 2) or entity.fit_point_count() > _MOST_DENSE_FIT:
            return _through(entity.fit_points, closed)
        return entity.construction_tool()
    spline: BSpline = entity.construction_tool()
    if not entity.closed:
        return spline
    points, weights, degree = list(spline.control_points), list(spline.weights()), spline.degree
    start, end = (spline.point(spline.knots()[at]) for at in (degree, len(points)))
    if start.distance(end) <= _SPLINE_GAP * np.ptp([point.xyz for point in points], axis=0).max():
        return spline
    # Some writers give each control point of a closed spline once, and leave it to the flag to wrap them round.
    knots = range(len(points) + 2 * degree + 1)
    return BSpline(points + points[:degree], degree + 1, knots, weights + weights[:degree] or None)


def _spline(curves: CurveBuilder, entity: Any) -> None:
    """One cubic for each knot span, which is exact up to degree 3; other spans are halved until they fit."""
    spline = _b_spline(entity)
    points, knots = np.array([point.xyz for point in spline.control_points]), np.array(spline.knots())
    weights = np.array(spline.weights() or np.ones(len(points)))[:, None]
    origin, size = points[0], np.ptp(points, axis=0).max()
    homogeneous = interpolate.BSpline(knots, np.hstack([(points - origin) * weights, weights]), spline.degree)
    breaks = np.unique(knots[spline.degree : len(points) + 1])
    # The cubic through four points of each span, checked at a fifth.
    t = np.array([0, 1 / 3, 2 / 3, 1, 0.15])
    basis = np.column_stack([(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t * t * (1 - t), t**3])
    for _ in range(_MOST_HALVINGS):
        samples = homogeneous(breaks[:-1, None] + np.diff(breaks)[:, None] * t)
        samples = samples[..., :3] / samples[..., 3:]
        control = np.linalg.inv(basis[:4]) @ samples[:, :4]
        loose = abs(basis[4] @ control - samples[:, 4]).max(1) > _SPLINE_TOLERANCE * size
        if not loose.any():
            break
        breaks = np.union1d(breaks, (breaks[:-1] + breaks[1:])[loose] / 2)
    for p0, p1, p2, p3 in (control + origin).tolist():
        curves.cubic(p0, p1, p2, p3, Kind.SPLINE)


def add_path(curves: CurveBuilder, path: Path) -> None:
    at = path.start.xyz
    for step in path.commands():
        end, controls = step.end.xyz, [point.xyz for point in step[1:]]
        if step.type == Command.LINE_TO:
            curves.line(at, end)
        elif step.type == Command.CURVE3_TO:
            first, second = ([(a + 2 * b) / 3 for a, b in zip(tip, controls[0])] for tip in (at, end))
            curves.cubic(at, first, second, end)
        elif step.type == Command.CURVE4_TO:
            curves.cubic(at, controls[0], controls[1], end)
        at = end


SHAPES: dict[str, Callable[[CurveBuilder, Any], None]] = {
    "LINE": _line,
    "CIRCLE": _circle,
    "ARC": _arc,
    "ELLIPSE": _ellipse,
    "LWPOLYLINE": _lwpolyline,
    "POLYLINE": _polyline,
    "SPLINE": _spline,
    "SOLID": _solid,
    "TRACE": _solid,
    "3DFACE": _face,
    "MESH": add_mesh,
    "HELIX": lambda curves, entity: add_path(curves, make_path(entity)),
}
