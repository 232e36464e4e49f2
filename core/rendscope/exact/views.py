"""What the search for an exact solid is given, and what it returns. Lengths are in millimetres."""

from dataclasses import dataclass
from enum import IntEnum

from numpy import ndarray

from rendscope.geometry.curves import Curves


class Role(IntEnum):
    OUTLINE = 0  # any visible edge or silhouette
    HIDDEN = 1
    CENTRE = 2
    HATCH = 3
    THIN = 4  # a tangent edge or a thread's root: the solid may account for it, but need not


@dataclass(frozen=True)
class Callout:
    """A hole's note, such as "4x M3, 6 deep". It holds for every circle of that size that the view shows.

    Attributes:
        diameter: As written: a thread's nominal size.
        at: A point on the circle that its leader touches, if that is known.
        depth: How deep the drill goes. It is infinite for a through hole, and None if it is not said.
        thread: Whether the hole is tapped.
        counterbore: Its diameter and depth.
        countersink: Its diameter and full angle in degrees.
    """

    diameter: float
    at: tuple[float, float] | None = None
    depth: float | None = None
    thread: bool = False
    counterbore: tuple[float, float] | None = None
    countersink: tuple[float, float] | None = None


@dataclass(frozen=True)
class View:
    """An orthographic view or a section, along one of the object's axes.

    Attributes:
        frame: (3, 3) its right, its up and toward its viewer, each one of the object's axes or its opposite.
        curves: The object's point p is drawn at (p · right, p · up). A dashed line is one curve or several.
        roles: (N,) each curve's `Role`.
        section: Whether what is nearer than a plane was cut away.
        plane: A section's p · toward, if that is known.
        callouts: The notes on its holes.
    """

    frame: ndarray
    curves: Curves
    roles: ndarray
    section: bool = False
    plane: float | None = None
    callouts: tuple[Callout, ...] = ()


@dataclass(frozen=True)
class Solid:
    """The solid that explains the views best, in their frame.

    Attributes:
        vertices: (V, 3) of its closed mesh.
        triangles: (T, 3) rows of `vertices`, anticlockwise from outside.
        step: A STEP file of it, with true planes, cylinders and cones; None if OpenCASCADE could not build it.
        exact: Whether it accounts for every outline and hidden line, and shows no edge that the views lack,
            and has no depth that was guessed.
        explained: The share of the length of the outlines and hidden lines that it accounts for.
        misfit: What its faults weigh, as a share of the lines' weight. A chamfer that it lacks is no fault.
        sweeps: How many extrusions and revolutions it is made of.
        unexplained: For each view, the parts of its curves that the solid does not account for.
        undrawn: For each view, the edges that the solid shows and the view lacks.
    """

    vertices: ndarray
    triangles: ndarray
    step: bytes | None
    exact: bool
    explained: float
    misfit: float
    sweeps: int
    unexplained: tuple[Curves, ...]
    undrawn: tuple[Curves, ...]
