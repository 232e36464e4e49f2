"""Plane curves in the terms of SVG and DXF."""

import math
from typing import Any

import numpy as np

from rendscope.geometry.curves import Curves, Kind


def _axes(control: np.ndarray, angles: np.ndarray) -> tuple[np.ndarray, float, float, float]:
    """A conic's major axis, the ratio of its radii, and its first and last angle anticlockwise from that axis."""
    rotation, radii, phase = np.linalg.svd((control[1:3] - control[0]).T)
    if np.linalg.det(rotation) < 0:
        rotation[:, 1], phase[1] = -rotation[:, 1], -phase[1]
    x, y = phase @ [math.cos(angles[0]), math.sin(angles[0])]
    first = math.atan2(y, x)
    return (
        rotation[:, 0] * radii[0],
        radii[1] / radii[0],
        first,
        first + (angles[1] - angles[0]) * np.linalg.det(phase),
    )


def svg_path(curves: Curves, digits: int = 10) -> str:
    """Path data."""

    def text(*values: float) -> str:
        return " ".join(f"{value:.{digits}g}" for value in values)

    rows, commands = np.arange(len(curves)), []
    starts, middles, ends = (curves.at(rows, np.full(len(rows), t)) for t in (0, 0.5, 1))
    for kind, control, angles, start, middle, end in zip(
        curves.kind, curves.control, curves.angles, starts, middles, ends
    ):
        commands.append(f"M{text(*start)}")
        if kind == Kind.LINE:
            commands.append(f"L{text(*end)}")
        elif kind in (Kind.ARC, Kind.ELLIPSE):
            major, ratio, first, last = _axes(control, angles)
            radius = math.hypot(*major)
            shape = text(
                radius, radius * ratio, math.degrees(math.atan2(major[1], major[0])), 0, last > first
            )
            # One command cannot close a circle, so a long arc goes in two.
            commands += [
                f"A{shape} {text(*point)}" for point in ([middle, end] if abs(last - first) > 3 else [end])
            ]
        else:
            commands.append(f"C{text(*control[1:].ravel())}")
    return "".join(commands)


def add_to_layout(layout: Any, curves: Curves, layer: str = "0") -> None:
    """One entity for each curve, in an ezdxf layout or block."""
    attributes = {"layer": layer}
    for kind, control, angles in zip(curves.kind, curves.control, curves.angles):
        if kind == Kind.LINE:
            layout.add_line(control[0], control[3], attributes)
        elif kind in (Kind.ARC, Kind.ELLIPSE):
            major, ratio, *span = _axes(control, angles)
            first, last = sorted(span)
            if kind == Kind.ELLIPSE:
                layout.add_ellipse(control[0], major, ratio, first, last, attributes)
            elif math.isclose(last - first, math.tau):
                layout.add_circle(control[0], math.hypot(*major), attributes)
            else:
                start, end = np.degrees(np.array([first, last]) + math.atan2(major[1], major[0]))
                layout.add_arc(control[0], math.hypot(*major), start, end, dxfattribs=attributes)
        else:
            layout.add_open_spline(control.tolist(), dxfattribs=attributes)
