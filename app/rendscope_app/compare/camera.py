"""One camera for every pane, whatever the size of the pane or of what it shows."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from numpy import ndarray

_LEAST_ZOOM, _MOST_ZOOM = 0.25, 2000


@dataclass(frozen=True)
class Camera:
    """Orthographic, with Z up. Places on the screen count from a pane's middle, in units of its shorter side."""

    azimuth: float = 32
    elevation: float = 26
    zoom: float = 1
    pan: complex = 0

    @property
    def axes(self) -> ndarray:
        """(3, 3) the screen's right, its down, and the way to the eye."""
        turn, tilt = np.radians([self.azimuth, self.elevation])
        right = np.array([np.cos(turn), np.sin(turn), 0])
        eye = np.array([np.sin(turn) * np.cos(tilt), -np.cos(turn) * np.cos(tilt), np.sin(tilt)])
        return np.array([right, np.cross(right, eye), eye])

    def moved(self, by: complex) -> Camera:
        return replace(self, pan=self.pan + by)

    def turned(self, by: complex) -> Camera:
        elevation = min(90, max(-90, self.elevation + 200 * by.imag))
        return replace(self, azimuth=self.azimuth - 200 * by.real, elevation=elevation)

    def zoomed(self, factor: float, about: complex = 0) -> Camera:
        zoom = min(_MOST_ZOOM, max(_LEAST_ZOOM, self.zoom * factor))
        return replace(self, zoom=zoom, pan=about + (self.pan - about) * zoom / self.zoom)
