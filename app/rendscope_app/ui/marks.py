"""What a 3D canvas shows, as arrays."""

from dataclasses import dataclass, field

import numpy as np
from numpy import ndarray


@dataclass
class Marks:
    """Points (N, 3) that stand alone or make lines or triangles, each with an RGB colour."""

    positions: list[ndarray] = field(default_factory=list)
    colours: list[ndarray] = field(default_factory=list)

    def add(self, positions: ndarray, colours: ndarray) -> None:
        self.positions.append(positions.reshape(-1, 3))
        self.colours.append(np.broadcast_to(colours, positions.shape).reshape(-1, 3))

    def arrays(self) -> tuple[ndarray, ndarray]:
        positions, colours = (
            np.vstack([np.zeros((0, 3)), *parts], dtype=np.float32)
            for parts in (self.positions, self.colours)
        )
        return positions, colours


@dataclass
class SpaceScene:
    cards: Marks = field(default_factory=Marks)  # triangles
    lines: Marks = field(default_factory=Marks)
    dots: Marks = field(default_factory=Marks)
    labels: list[tuple[str, ndarray, str]] = field(
        default_factory=list
    )  # text, its possible places (K, 3), colour


def screen_axes(azimuth: float, elevation: float) -> ndarray:
    """(3, 3) a turntable camera's right, its up, and the way to its eye."""
    turn, tilt = np.radians([azimuth, elevation])
    right = np.array([np.cos(turn), np.sin(turn), 0])
    eye = np.array([np.sin(turn) * np.cos(tilt), -np.cos(turn) * np.cos(tilt), np.sin(tilt)])
    return np.array([right, np.cross(eye, right), eye])
