"""A 3D canvas on vispy that shows plain marks and labels. Import it only where OpenGL works."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy import ndarray
from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPainter
from PySide6.QtWidgets import QWidget
from vispy import gloo, scene, visuals

from rendscope_app.ui.items import draw_image
from rendscope_app.ui.marks import SpaceScene, screen_axes
from rendscope_app.ui.pointing import ARROWS, CLICK_SLOP
from rendscope_app.ui.screen import Caption, ScreenCanvas
from rendscope_app.ui.theme import Theme
from rendscope_app.ui.view_cube import STANDARD_VIEWS, ViewCube
from rendscope_app.ui.widgets import column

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


class MarksVisual(visuals.Visual):
    """Plain points, lines or triangles. vispy's markers are several times slower on software OpenGL."""

    shaders = _VERTEX, _FRAGMENT

    def __init__(self, mode: str, size: float = 1, on_top: bool = False) -> None:
        super().__init__(*self.shaders)
        self._draw_mode, self.size = mode, size
        self.positions = np.zeros((0, 3), np.float32)
        self._buffers: dict[str, gloo.VertexBuffer] = {}
        # Arrays wait here for the next frame. In vispy's queue, those of a hidden view would pile up.
        self._unsent: dict[str, ndarray] = {}
        self.set_gl_state(depth_test=not on_top, blend=False, stencil_test=False)

    def set_data(self, positions: ndarray, colours: ndarray) -> None:
        self.positions = positions
        self._send(position=positions, colour=colours)

    def _send(self, **arrays: ndarray) -> None:
        self._unsent |= arrays
        self.update()

    def _prepare_transforms(self, view: Any) -> None:
        view.view_program.vert["transform"] = view.get_transform()

    def _prepare_draw(self, view: Any) -> bool:
        if not len(self.positions):
            return False
        while self._unsent:
            name, values = self._unsent.popitem()
            values = np.ascontiguousarray(np.broadcast_to(values, self.positions.shape), np.float32)
            if name in self._buffers:
                self._buffers[name].set_data(values)
            else:
                self.shared_program.vert[name] = self._buffers[name] = gloo.VertexBuffer(values)
        self.shared_program.vert["size"] = float(self.size * self.transforms.pixel_scale)
        return True


_Marks = scene.visuals.create_visual_node(MarksVisual)


class Canvas(QWidget):
    """Z is up. A main scene lies under an overlay, which changes more often."""

    clicked = Signal(object)  # the pixel
    pointed = Signal(object)

    def __init__(self, theme: Theme, samples: int = 4) -> None:
        super().__init__()
        self.setAccessibleName("3D view")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.theme, self.scene = theme, SpaceScene()
        self.canvas = ScreenCanvas(theme.paper, samples)
        self.canvas.native.captions = self._captions
        self.canvas.native.setFocusProxy(self)
        column(self, self.canvas.native)
        view = self.canvas.central_widget.add_view()
        view.camera = self.camera = scene.TurntableCamera(fov=0)
        # The default range is so deep that a sheet and its card would fall on one step of the depth buffer.
        self.camera.depth_value = 60
        self.cards, self.lines, self.dots = (
            _Marks(mode, 2, False, parent=view.scene) for mode in ("triangles", "lines", "points")
        )
        self.selected_lines, self.selected_dots = (
            _Marks(mode, 6, True, parent=view.scene) for mode in ("lines", "points")
        )
        self._dot_middles = _Marks("points", 3, True, parent=view.scene)
        self.selected_lines.order, self.selected_dots.order, self._dot_middles.order = 1, 2, 3
        self.canvas.events.mouse_release.connect(self._released)
        self.canvas.events.mouse_move.connect(self._moved)

    def rebuild(self) -> None:
        raise NotImplementedError

    def fit(self) -> None:
        raise NotImplementedError

    def add_view_cube(self, axes: ndarray) -> None:
        """The rows of `axes` (3, 3) are the file's X, Y and Z on the canvas."""
        self.cube = ViewCube(self, axes)
        self.cube.face_clicked.connect(self.turn_to)
        self.camera.transform.changed.connect(lambda _: self.cube.update())

    def turn_to(self, name: str) -> None:
        self.camera.azimuth, self.camera.elevation = STANDARD_VIEWS[name]
        self.fit()

    def frame(self, points: ndarray, margin: float) -> None:
        """Show these points (N, 3) from where the camera looks now."""
        axes = screen_axes(self.camera.azimuth, self.camera.elevation)
        seen, size = points @ axes.T, np.maximum(self.canvas.size, 1)
        self.camera.center = tuple((seen.min(0) + seen.max(0)) / 2 @ axes)
        self.camera.scale_factor = max(1e-3, margin * (np.ptp(seen[:, :2], axis=0) * size.min() / size).max())

    @property
    def behind(self) -> bool:
        """Whether a newer picture is on its way."""
        return self.canvas.native.behind

    def painting(self, scale: float) -> Callable[[QPainter], None]:
        """Paints the view as it is now, on any thread, with `scale` times its pixels."""
        picture = self.canvas.native.picture(scale)
        return lambda painter: draw_image(painter, QPointF(), picture.result())

    def set_theme(self, theme: Theme) -> None:
        self.theme, self.canvas.bgcolor = theme, theme.paper
        self.rebuild()

    def viewpoint(self) -> list[float]:
        camera = self.camera
        return [*map(float, (*camera.center, camera.azimuth, camera.elevation, camera.scale_factor))]

    def set_viewpoint(self, viewpoint: list[float]) -> None:
        x, y, z, azimuth, elevation, span = np.asarray_chkfinite(viewpoint, float).clip(-1e9, 1e9).tolist()
        self.camera.set_state(
            {"center": (x, y, z), "azimuth": azimuth, "elevation": elevation, "scale_factor": max(span, 1e-9)}
        )

    def zoom_by(self, factor: float) -> None:
        self.camera.scale_factor /= factor

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if way := ARROWS.get(event.key()):
            self.camera.orbit(-8 * way[0], 6 * way[1])
        else:
            event.ignore()

    def show_scene(self, shown: SpaceScene) -> None:
        self.scene = shown
        for visual, marks in ((self.cards, shown.cards), (self.lines, shown.lines), (self.dots, shown.dots)):
            visual.set_data(*marks.arrays())

    def show_overlay(self, shown: SpaceScene, middles: ndarray | None = None) -> None:
        """With `middles` (N, 3), each dot is a rim around that colour."""
        self.selected_lines.set_data(*shown.lines.arrays())
        positions, colours = shown.dots.arrays()
        self.selected_dots.set_data(positions, colours)
        self._dot_middles.set_data(positions, colours if middles is None else middles)

    def to_screen(self, points: ndarray) -> ndarray:
        """(N, 3) -> pixels (N, 2). The camera is orthographic, so four points fix the whole map."""
        mapped = self.lines.get_transform("visual", "canvas").map(np.eye(4, 3))
        mapped = mapped[:, :2] / mapped[:, 3:]
        return points @ (mapped[:3] - mapped[3]) + mapped[3]

    def _captions(self) -> list[Caption]:
        """A label goes beside the rightmost of its places."""
        captions = []
        for text, places, colour in self.scene.labels:
            pixels = self.to_screen(places).clip(-1e5, 1e5)
            x, y = pixels[pixels[:, 0].argmax()].tolist()
            captions.append(Caption(text, x + 6, y, colour))
        return captions

    def _released(self, event: Any) -> None:
        pressed = event.press_event
        if event.button == 1 and pressed and abs(event.pos - pressed.pos).max() <= CLICK_SLOP:
            self.clicked.emit(event.pos)

    def _moved(self, event: Any) -> None:
        if not event.is_dragging:
            self.pointed.emit(event.pos)
