"""One camera for every pane, whatever the size of the pane or of what it shows."""

from __future__ import annotations

from dataclasses import dataclass, replace

from numpy import ndarray

from rendscope_app.ui.marks import screen_axes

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
        return screen_axes(self.azimuth, self.elevation) * [[1], [-1], [1]]

    def moved(self, by: complex) -> Camera:
        return replace(self, pan=self.pan + by)

    def turned(self, by: complex) -> Camera:
        elevation = min(90, max(-90, self.elevation + 200 * by.imag))
        return replace(self, azimuth=self.azimuth - 200 * by.real, elevation=elevation)

    def zoomed(self, factor: float, about: complex = 0) -> Camera:
        zoom = min(_MOST_ZOOM, max(_LEAST_ZOOM, self.zoom * factor))
        return replace(self, zoom=zoom, pan=about + (self.pan - about) * zoom / self.zoom)
