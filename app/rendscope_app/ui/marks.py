"""What a 3D canvas shows, as arrays."""

from dataclasses import dataclass, field
from functools import partial

import numpy as np
from numpy import ndarray

_LAMPS = np.array([[0.3, -0.55, 0.78], [0.8, 0.5, 0.3]])


@dataclass
class Marks:
    """Points (N, 3) that stand alone or make lines or triangles, each with an RGB colour."""

    positions: list[ndarray] = field(default_factory=list)
    colours: list[ndarray] = field(default_factory=list)

    def add(self, positions: ndarray, colours: ndarray) -> None:
        self.positions.append(positions.reshape(-1, 3))
        self.colours.append(np.broadcast_to(colours, positions.shape).reshape(-1, 3))

    def arrays(self) -> tuple[ndarray, ndarray]:
        stacked = partial(np.vstack, dtype=np.float32)
        return stacked([np.zeros((0, 3)), *self.positions]), stacked([np.zeros((0, 3)), *self.colours])


@dataclass
class SpaceScene:
    cards: Marks = field(default_factory=Marks)  # triangles
    lines: Marks = field(default_factory=Marks)
    dots: Marks = field(default_factory=Marks)
    # Each has a text, the places (K, 3) where it may stand, and a colour.
    labels: list[tuple[str, ndarray, str]] = field(default_factory=list)


def z_up(points: ndarray) -> ndarray:
    """Turns points (..., 3) of meshes and views, which have Y up, to the canvas's Z up."""
    return points[..., [0, 2, 1]] * [1, -1, 1]


def light_on(normals: ndarray) -> ndarray:
    """(F,) the brightness of faces with these normals (F, 3), under two lamps that stand still. Z is up."""
    return 0.42 + abs(normals @ _LAMPS.T) @ [0.46, 0.16]


def screen_axes(azimuth: float, elevation: float) -> ndarray:
    """(3, 3) a turntable camera's right, its up, and the way to its eye."""
    turn, tilt = np.radians([azimuth, elevation])
    right = np.array([np.cos(turn), np.sin(turn), 0])
    eye = np.array([np.sin(turn) * np.cos(tilt), -np.cos(turn) * np.cos(tilt), np.sin(tilt)])
    return np.array([right, np.cross(eye, right), eye])
