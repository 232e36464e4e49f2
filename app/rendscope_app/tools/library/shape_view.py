"""One preview in 3D. Needs OpenGL."""

import numpy as np

from rendscope_app.tools.library.records import Preview
from rendscope_app.ui.canvas import Canvas
from rendscope_app.ui.marks import SpaceScene
from rendscope_app.ui.theme import Theme, rgb


class ShapeView(Canvas):
    def __init__(self, theme: Theme, colour: str) -> None:
        super().__init__(theme)
        self._colour = (0.45 + 0.55 * rgb(colour)).astype(np.float32)
        self._preview: Preview | None = None
        self.fit()

    def fit(self) -> None:
        self.camera.set_state({"center": (0, 0, 0), "azimuth": 32, "elevation": 24, "scale_factor": 1.55})

    def show_preview(self, preview: Preview | None) -> None:
        self._preview = preview
        self.rebuild()

    def rebuild(self) -> None:
        scene = SpaceScene()
        if preview := self._preview:
            scene.cards.add(preview.triangles, preview.light[:, None, None] * self._colour)
            points = preview.points
            if len(points):
                scene.dots.add(
                    points, 0.12 + 0.75 * (points - points.min(0)) / (np.ptp(points, axis=0) + 1e-12)
                )
        self.show_scene(scene)
