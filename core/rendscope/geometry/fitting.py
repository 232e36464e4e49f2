"""Recognising splines that are really lines, circles, planes, cylinders, cones, spheres or tori.

Many exporters write a bore as a spline or as a swept line, and it must still be a bore.
"""

import numpy as np
from numpy import ndarray

from rendscope.geometry.part import CIRCLE, CONE, CYLINDER, LINE, PLANE, SPHERE, TORUS, Shapes
from rendscope.geometry.space import across, cross, dot, frame, norm, unit

# How far a point may lie from the fit, as a share of the size of what is fitted, and a normal in radians.
_GAP, _TILT = 5e-4, 0.01
_MOST_POINTS = 60


def fit_curve(points: ndarray) -> tuple[float, ...] | None:
    """Kind, and a circle's centre, axis and radius."""
    middle = points.mean(0)
    offsets = points - middle
    gap, axes = _GAP * norm(offsets).max(), np.linalg.eigh(offsets.T @ offsets)[1].T
    if abs(offsets @ axes[:2].T).max() <= gap:
        return (LINE, 0, 0, 0, 0, 0, 1, 0)
    if len(points) > 4 and abs(offsets @ axes[0]).max() <= gap:
        centre, radius = _round(offsets @ axes[1:].T)
        if abs(norm(offsets - centre @ axes[1:]) - radius).max() <= gap:
            return (CIRCLE, *(middle + centre @ axes[1:]), *axes[0], radius)
    return None


def fit_surface(points: ndarray, normals: ndarray) -> tuple[float, ...] | None:
    """Kind, origin, axis, radius and ring, as `Shapes` has them."""
    chosen = np.flatnonzero(norm(normals) > 0.5)
    if len(chosen) < 3:
        return None
    chosen = chosen[np.linspace(0, len(chosen) - 1, min(len(chosen), _MOST_POINTS)).astype(int)]
    middle, normals = points[chosen].mean(0), normals[chosen]
    size = norm(points[chosen] - middle).max() + 1e-300
    points = (points[chosen] - middle) / size
    for kind, origin, axis, radius, ring in _candidates(points, normals):
        shape = Shapes(*(np.array([value]) for value in (kind, origin, axis, radius, ring, 1)))
        on, expected = shape[np.zeros(len(points), int)].touch(points)
        # One stray normal is allowed for, since a spline has none at a pole.
        tilts = np.sort(norm(cross(expected, normals)))
        if norm(on - points).max() <= _GAP and tilts[-1 - len(tilts) // 8] <= _TILT:
            return (
                kind,
                *(middle + size * origin),
                *axis,
                radius * (1 if kind == CONE else size),
                ring * size,
            )
    return None


def _candidates(points: ndarray, normals: ndarray) -> list[tuple[int, ndarray, ndarray, float, float]]:
    """Simplest first."""
    flat = np.linalg.eigh(points.T @ points)[1][:, 0]
    if abs(points @ flat).max() <= _GAP or len(points) < 6:
        return [(PLANE, np.zeros(3), flat, 0, 0)]
    along = np.linalg.eigh(normals.T @ normals)[1][:, 0]
    plane = np.array(frame(along))
    centre, radius = _round(points @ plane.T)
    found = [(CYLINDER, centre @ plane, along, radius, 0.0)]
    if abs(normals @ along).max() <= _TILT:
        return found
    # Every tangent plane of a cone passes through its apex, and its normals lean equally from its axis.
    axis = np.linalg.eigh(np.cov(normals.T))[1][:, 0]
    apex = np.linalg.lstsq(normals, dot(normals, points))[0]
    axis = axis * np.sign(-apex @ axis or 1)
    slope = np.arctan2(norm(across(points - apex, axis)).mean(), ((points - apex) @ axis).mean())
    centre, radius = _round(points)
    found += [(CONE, apex, axis, slope, 0), (SPHERE, centre, along, radius, 0)]
    # Every normal of a surface of revolution meets its axis, which is linear in Plücker coordinates.
    lines = np.hstack([cross(points, normals), normals])
    line = np.linalg.eigh(lines.T @ lines)[1][:, 0]
    if (length := norm(line[:3])) > 1e-3:
        axis, foot = unit(line[:3]), cross(line[:3], line[3:]) / length**2
        (ring, height), radius = _round(
            np.column_stack([norm(across(points - foot, axis)), (points - foot) @ axis])
        )
        found.append((TORUS, foot + height * axis, axis, radius, ring))
    return found


def _round(points: ndarray) -> tuple[ndarray, float]:
    """The centre and radius of the circle or sphere through points."""
    solution = np.linalg.lstsq(np.column_stack([2 * points, np.ones(len(points))]), dot(points, points))[0]
    return solution[:-1], float(norm(points - solution[:-1]).mean())
