"""A part as it is planned: a blank, the flat places on it, and the cuts so far."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np
from numpy import ndarray
from numpy.random import Generator

from rendscope.training.parts.volumes import Frame, Volume

_DEPTH_STEPS = np.geomspace(0.004, 1, 40)


@dataclass(frozen=True)
class Landing:
    """A rectangle, centred on its frame, that features may start from."""

    frame: Frame
    width: float
    height: float
    depth: float = 0  # of a whole side of a block, whose edges can take steps and slots


@dataclass(frozen=True)
class Cut:
    label: str
    volume: Volume
    faces: int = 0  # with fewer left, later cuts have made it into something else


@dataclass
class Job:
    rng: Generator
    size: float
    blank: list[Volume] = field(default_factory=list)
    landings: list[Landing] = field(default_factory=list)
    cuts: list[Cut] = field(default_factory=list)
    round_corners: bool = False  # the blank's cylinders are rounds, not stock
    real: bool = True  # as people design, or else as the public data sets are made

    def chance(self, share: float) -> bool:
        return self.rng.random() < share

    def spread(self, low: float, high: float) -> float:
        """Even on a log scale."""
        return float(np.exp(self.rng.uniform(np.log(low), np.log(high))))

    def solid(self, points: ndarray) -> ndarray:
        flat = points.reshape(-1, 3)
        inside = np.any([volume.contains(flat) for volume in self.blank], 0)
        for cut in self.cuts:
            inside &= ~cut.volume.contains(flat)
        return inside.reshape(points.shape[:-1])

    def is_flat(self, frame: Frame, points: ndarray) -> bool:
        """Whether complex points all have material just below and none just above."""
        above, below = self.solid(frame.place(points, np.array([[0.003], [-0.003]]) * self.size))
        return bool(below.all() and not above.any())

    def thickness(self, frame: Frame, points: ndarray) -> tuple[float, float]:
        """How deep there is material under all of the points, and by what depth all of them are out of it."""
        depths = _DEPTH_STEPS * self.size
        solid = self.solid(frame.place(points, -depths[:, None]))
        solid[-1] = False
        out = solid.argmin(0)
        return float(depths[max(0, out.min() - 1)]), float(depths[out.max()])

    def add_block(self, frame: Frame, sizes: ndarray, edged: bool = True) -> None:
        """The six sides of a box centred on the frame."""
        for axis in range(3):
            x, y = (axis + 1) % 3, (axis + 2) % 3
            for normal in (frame.axes[axis], -frame.axes[axis]):
                side = Frame.of(frame.origin + normal * sizes[axis] / 2, frame.axes[x], normal)
                self.landings.append(Landing(side, sizes[x], sizes[y], sizes[axis] * edged))

    def pick_landing(self, edged: bool = False) -> Landing | None:
        options = [landing for landing in self.landings if landing.depth or not edged]
        if not options:
            return None
        weights = np.array([landing.width * landing.height for landing in options]) ** 0.8
        return options[self.rng.choice(len(options), p=weights / weights.sum())]
