"""The 3D view of a drawing. Import it only where OpenGL works."""

import numpy as np
from numpy import ndarray
from PySide6.QtCore import QTimer, Signal

from rendscope_app.picking import PICK_PIXELS, nearest_point, pick_at
from rendscope_app.selection import Pick
from rendscope_app.state import State
from rendscope_app.theme import Theme
from rendscope_app.views import space_scenes
from rendscope_app.views.canvas import Canvas
from rendscope_app.views.marks import SpaceScene

_SPAN = 1.7  # sheet widths across the pane
_LAG, _MOST_AT_ONCE = 60, 20_000  # milliseconds, and the segments of a drawing that needs no lag


class SpaceView(Canvas):
    hovered = Signal(object, object)

    def __init__(self, state: State, theme: Theme) -> None:
        super().__init__(theme)
        self._state, self._in_pca_space = state, False
        self._outline = state.outline
        # Rebuilding waits for the 2D view to be painted, and for a slider to come to rest.
        self._later = QTimer(self, singleShot=True, interval=_LAG)
        self._later.timeout.connect(self.rebuild)
        for signal in (state.content_changed, state.look_changed, state.filter_changed):
            signal.connect(self._rebuild_soon)
        state.selection_changed.connect(self._show_selection)
        self.clicked.connect(lambda pixel: state.select(self._pick(pixel)))
        self.pointed.connect(lambda pixel: self.hovered.emit(self._pick(pixel), None))
        self.canvas.events.resize.connect(lambda _: self.rebuild(), position="last")
        self.fit()

    def show_pca_space(self, wanted: bool) -> None:
        self._in_pca_space = wanted
        self.rebuild()

    def fit(self) -> None:
        self.camera.set_state(
            {"center": (0.12, 0.04, 0), "azimuth": 18, "elevation": 28, "scale_factor": _SPAN}
        )

    def _rebuild_soon(self) -> None:
        outline = self._state.outline
        if outline is None or len(outline.ink) <= _MOST_AT_ONCE:
            self.rebuild()
            return
        if outline is not self._outline:
            self.show_scene(SpaceScene())
        self._later.start()

    @property
    def behind(self) -> bool:
        return self._later.isActive() or super().behind

    def rebuild(self) -> None:
        self._later.stop()
        self._outline = self._state.outline
        state, theme = self._state, self.theme
        # The stack is as tall as the pane has room for, less the depth of one tilted sheet.
        tall = max(0.9, _SPAN * self.height() / max(1, self.width()) - 0.7)
        if self._in_pca_space and state.results:
            shown = space_scenes.pca_space(state.results, state.feature_stage, theme)
        else:
            shown = space_scenes.stack(state, state.outline, theme, tall) if state.outline else SpaceScene()
        self.show_scene(shown)
        self._show_selection()

    def _show_selection(self) -> None:
        state, marked = self._state, SpaceScene()
        if state.highlight and self.scene.heights:
            marked = space_scenes.stack_selection(
                state.highlight, self.scene.heights, state.stage, self.theme
            )
        elif state.highlight and state.results and self._in_pca_space:
            marked = space_scenes.pca_selection(
                state.highlight, state.results, state.feature_stage, self.theme
            )
        self.show_overlay(marked)

    def _pick(self, pixel: ndarray) -> Pick | None:
        """On the current stage's sheet, or among the fragments in PCA space."""
        state = self._state
        if state.current and self.scene.heights:
            origin, *axes = self.to_screen(
                space_scenes.lifted(np.eye(3, 2, -1), self.scene.heights.get(state.stage, 0))
            )
            sheet_to_screen = (axes - origin).T
            point = np.linalg.pinv(sheet_to_screen) @ (pixel - origin)
            radius = PICK_PIXELS / np.linalg.norm(sheet_to_screen, 2)
            return pick_at(state.current, state.drawn_layers, state.shown, point, float(radius))
        if state.results and self._in_pca_space:
            row, distance = nearest_point(
                self.to_screen(space_scenes.in_pca_space(state.results, state.feature_stage)), pixel
            )
            return Pick("fragment", row) if distance <= PICK_PIXELS else None
        return None
