"""The 3D view, on vispy. Import it only where OpenGL works."""

from typing import Any

import numpy as np
from numpy import ndarray
from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLabel, QVBoxLayout, QWidget
from vispy import gloo, scene, visuals

from rendscope_app.picking import nearest_point, pick_at
from rendscope_app.selection import Pick
from rendscope_app.state import State
from rendscope_app.theme import Theme
from rendscope_app.views import space_scenes
from rendscope_app.views.sheet_view import PICK_PIXELS
from rendscope_app.views.space_scenes import SpaceScene

_TURNS = {Qt.Key.Key_Left: (8, 0), Qt.Key.Key_Right: (-8, 0), Qt.Key.Key_Up: (0, -6), Qt.Key.Key_Down: (0, 6)}
_CLICK_SLOP = 4
_SPAN = 1.7  # sheet widths across the pane

_VERTEX = """
varying vec3 v_colour;
void main() {
    v_colour = $colour;
    gl_Position = $transform(vec4($position, 1.0));
    gl_PointSize = $size;
}
"""
_FRAGMENT = """
varying vec3 v_colour;
void main() { gl_FragColor = vec4(v_colour, 1.0); }
"""


class _MarksVisual(visuals.Visual):
    """Plain points or lines. vispy's markers are several times slower on software OpenGL."""

    def __init__(self, mode: str, size: float, on_top: bool) -> None:
        super().__init__(_VERTEX, _FRAGMENT)
        self._draw_mode, self._size = mode, size
        self.positions = np.zeros((0, 3), np.float32)
        self._buffers = {
            name: gloo.VertexBuffer(np.zeros((1, 3), np.float32)) for name in ("position", "colour")
        }
        for name, buffer in self._buffers.items():
            self.shared_program.vert[name] = buffer
        self.set_gl_state(depth_test=not on_top, blend=False)

    def set_data(self, positions: ndarray, colours: ndarray) -> None:
        self.positions = positions
        if len(positions):
            self._buffers["position"].set_data(positions)
            self._buffers["colour"].set_data(colours)
        self.update()

    def _prepare_transforms(self, view: Any) -> None:
        view.view_program.vert["transform"] = view.get_transform()

    def _prepare_draw(self, view: Any) -> bool:
        self.shared_program.vert["size"] = float(self._size * self.transforms.pixel_scale)
        return len(self.positions) > 0


_Marks = scene.visuals.create_visual_node(_MarksVisual)


class SpaceView(QWidget):
    hovered = Signal(object, object)

    def __init__(self, state: State, theme: Theme) -> None:
        super().__init__()
        self.setAccessibleName("3D view")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._state, self._theme = state, theme
        self._in_pca_space, self._scene = False, SpaceScene()
        self._labels: list[QLabel] = []
        self.canvas = scene.SceneCanvas(app="pyside6", bgcolor=theme.paper, config={"samples": 4})
        self.canvas.native.setFocusProxy(self)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.canvas.native)
        view = self.canvas.central_widget.add_view()
        view.camera = self.camera = scene.TurntableCamera(fov=0)
        self.lines, self.dots, self.selected_lines, self.selected_dots = (
            _Marks(mode, size, on_top, parent=view.scene)
            for mode, size, on_top in (
                ("lines", 1, False),
                ("points", 2, False),
                ("lines", 1, True),
                ("points", 5, True),
            )
        )
        self.cards = _Marks("triangles", 1, False, parent=view.scene)
        self.selected_lines.order = self.selected_dots.order = 1
        for signal in (state.content_changed, state.look_changed, state.filter_changed):
            signal.connect(self._rebuild)
        state.selection_changed.connect(self._show_selection)
        self.canvas.events.mouse_release.connect(self._released)
        self.canvas.events.mouse_move.connect(self._moved)
        self.canvas.events.resize.connect(lambda _: self._rebuild(), position="last")
        view.scene.transform.changed.connect(lambda _: self._place_labels())
        self.fit()
        self._rebuild()

    def set_theme(self, theme: Theme) -> None:
        self._theme, self.canvas.bgcolor = theme, theme.paper
        self._rebuild()

    def show_pca_space(self, wanted: bool) -> None:
        self._in_pca_space = wanted
        self._rebuild()

    def fit(self) -> None:
        self.camera.set_state(
            {"center": (0.12, 0.04, 0), "azimuth": 18, "elevation": 28, "scale_factor": _SPAN}
        )

    def zoom_by(self, factor: float) -> None:
        self.camera.scale_factor /= factor

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if turn := _TURNS.get(Qt.Key(event.key())):
            self.camera.orbit(*turn)
        else:
            event.ignore()

    def _rebuild(self) -> None:
        state, theme = self._state, self._theme
        # The stack is as tall as the pane has room for, less the depth of one tilted sheet.
        tall = max(0.9, _SPAN * self.height() / max(1, self.width()) - 0.7)
        if self._in_pca_space and state.results:
            self._scene = space_scenes.pca_space(state.results, state.feature_stage, theme)
        else:
            self._scene = (
                space_scenes.stack(state, state.outline, theme, tall) if state.outline else SpaceScene()
            )
        self.cards.set_data(*self._scene.cards.arrays())
        self.lines.set_data(*self._scene.lines.arrays())
        self.dots.set_data(*self._scene.dots.arrays())
        while len(self._labels) < len(self._scene.labels):
            self._labels.append(QLabel(self))
            self._labels[-1].setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        for number, label in enumerate(self._labels):
            label.setVisible(number < len(self._scene.labels))
        for label, (text, _, current) in zip(self._labels, self._scene.labels):
            label.setText(text)
            label.setStyleSheet(f"color: {theme.accent if current else theme.muted}; font-size: 11px;")
            label.adjustSize()
        self._place_labels()
        self._show_selection()

    def _show_selection(self) -> None:
        state, marked = self._state, SpaceScene()
        if state.highlight and self._scene.heights:
            marked = space_scenes.stack_selection(
                state.highlight, self._scene.heights, state.stage, state.results, self._theme
            )
        elif state.highlight and state.results:
            marked = space_scenes.pca_selection(
                state.highlight, state.results, state.feature_stage, self._theme
            )
        self.selected_lines.set_data(*marked.lines.arrays())
        self.selected_dots.set_data(*marked.dots.arrays())

    def to_screen(self, points: ndarray) -> ndarray:
        """(N, 3) -> pixels (N, 2). The camera is orthographic, so four points fix the whole map."""
        mapped = self.lines.get_transform("visual", "canvas").map(np.eye(4, 3))
        mapped = mapped[:, :2] / mapped[:, 3:]
        return points @ (mapped[:3] - mapped[3]) + mapped[3]

    def _place_labels(self) -> None:
        for label, (_, places, _) in zip(self._labels, self._scene.labels):
            pixels = self.to_screen(places).clip(-1e5, 1e5)
            x, y = pixels[pixels[:, 0].argmax()]
            label.move(QPoint(int(min(x + 6, self.width() - label.width() - 2)), int(y - label.height() / 2)))

    def _pick(self, pixel: ndarray) -> Pick | None:
        """On the current stage's sheet, or among the fragments in PCA space."""
        state = self._state
        if state.current and self._scene.heights:
            origin, *axes = self.to_screen(
                space_scenes.lifted(np.eye(3, 2, -1), self._scene.heights.get(state.stage, 0))
            )
            sheet_to_screen = (axes - origin).T
            point = np.linalg.pinv(sheet_to_screen) @ (pixel - origin)
            radius = PICK_PIXELS / np.linalg.norm(sheet_to_screen, 2)
            return pick_at(state.current, state.drawn_layers, state.shown_detections(), point, float(radius))
        if state.results:
            row, distance = nearest_point(
                self.to_screen(space_scenes.in_pca_space(state.results, state.feature_stage)), pixel
            )
            return Pick("fragment", row) if distance <= PICK_PIXELS else None
        return None

    def _released(self, event: Any) -> None:
        if (
            event.button == 1
            and event.press_event
            and abs(event.pos - event.press_event.pos).max() <= _CLICK_SLOP
        ):
            self._state.select(self._pick(event.pos))

    def _moved(self, event: Any) -> None:
        if not event.is_dragging:
            self.hovered.emit(self._pick(event.pos), None)
