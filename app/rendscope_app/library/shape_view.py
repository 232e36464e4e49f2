"""One exhibit in 3D. Needs OpenGL."""

import numpy as np

from rendscope_app.library.errands import Exhibit
from rendscope_app.theme import Theme, rgb
from rendscope_app.views.canvas import Canvas
from rendscope_app.views.marks import SpaceScene


class ShapeView(Canvas):
    def __init__(self, theme: Theme, colour: str) -> None:
        super().__init__(theme)
        self._colour = (0.45 + 0.55 * rgb(colour)).astype(np.float32)
        self._exhibit: Exhibit | None = None
        self.fit()

    def fit(self) -> None:
        self.camera.set_state({"center": (0, 0, 0), "azimuth": 32, "elevation": 24, "scale_factor": 1.55})

    def show_exhibit(self, exhibit: Exhibit | None) -> None:
        self._exhibit = exhibit
        self.rebuild()

    def rebuild(self) -> None:
        scene = SpaceScene()
        if exhibit := self._exhibit:
            scene.cards.add(exhibit.triangles, exhibit.light[:, None, None] * self._colour)
            points = exhibit.points
            if len(points):
                scene.dots.add(
                    points, 0.12 + 0.75 * (points - points.min(0)) / (np.ptp(points, axis=0) + 1e-12)
                )
        self.show_scene(scene)
