"""The part in 3D. Import it only where OpenGL works."""

from typing import Any

import numpy as np
from numpy import ndarray
from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QGuiApplication

from rendscope_app.kinds.part.layers import Appearance, appearance_of, pick_on, stock_colour
from rendscope_app.kinds.part.picking import face_under
from rendscope_app.kinds.part.shading import Cap, Cut
from rendscope_app.kinds.part.view_model import PartViewModel
from rendscope_app.model.selection import Pick
from rendscope_app.ui.canvas import Canvas
from rendscope_app.ui.marks import SpaceScene, screen_axes
from rendscope_app.ui.pointing import PICK_PIXELS
from rendscope_app.ui.screen import MULTISAMPLE
from rendscope_app.ui.theme import Theme, rgb
from rendscope_app.ui.view_cube import STANDARD_VIEWS

# The mesh cuts across a hollow face, and would bury what lies exactly on it.
_LIFT = 2.5e-3
_SEE_THROUGH = 0.25


class PartView(Canvas):
    hovered = Signal(object)

    def __init__(self, model: PartViewModel, theme: Theme) -> None:
        super().__init__(theme)
        self._model, self._drawn = model, dict[str, Any]()
        self._appearance: Appearance | None = None
        self.faces, self.edges = (Cut(mode, parent=self.lines.parent) for mode in ("triangles", "lines"))
        self.fragments, self.nodes = (Cut("points", size, parent=self.lines.parent) for size in (3, 6))
        self.cap = Cap(parent=self.lines.parent)
        self.faces.order, self.cap.order = -2, -1
        self.camera.azimuth, self.camera.elevation = STANDARD_VIEWS["Isometric"]
        self.canvas.events.draw.connect(self._before_drawing, position="first")
        self._resting = QTimer(self, singleShot=True, interval=250)
        self._resting.timeout.connect(self.canvas.update)
        self.camera.transform.changed.connect(lambda _: self._resting.start())
        self.clicked.connect(self._select)
        self.pointed.connect(lambda pixel: self.hovered.emit(self.pick(pixel)))
        model.changed.connect(self.rebuild)
        model.state.selection_changed.connect(self._show_selection)
        model.state.zoom_requested.connect(self.zoom_to_selection)
        self.add_view_cube(np.eye(3))

    @property
    def _pixels_a_unit(self) -> float:
        return min(self.canvas.size) / self.camera.scale_factor

    def _before_drawing(self, _: Any) -> None:
        self.faces.set_light(screen_axes(self.camera.azimuth, self.camera.elevation))
        # Smoothing more than doubles the time of a frame on software OpenGL, so it waits until the view rests.
        if self._resting.isActive():
            self.canvas.context.glir.command("FUNC", "glDisable", MULTISAMPLE)
        if self._model.results and self._model.body and self._appearance:
            area = self._model.results.analysis.prepared.graph.surfaces.area.sum()
            spacing = (area / len(self._model.results.cloud.surface)) ** 0.5 / self._model.body.side
            self.fragments.size = np.clip(self._appearance.dot_size * spacing * self._pixels_a_unit, 1.5, 14)

    def _is_new(self, what: str, *sources: Any) -> bool:
        """Whether the sources have changed. Asking spares the graphics card new arrays while a section is dragged."""
        old, self._drawn[what] = self._drawn.get(what), sources
        return old is None or any(a is not b for a, b in zip(old, sources))

    def rebuild(self) -> None:
        model, body, results = self._model, self._model.body, self._model.results
        self._appearance = look = appearance_of(model.document, self.theme) if model.document else None
        nothing = np.zeros((0, 3))
        if self._is_new("body", body):
            self.faces.set_shape(
                *((body.vertices, body.part.normals, body.part.triangles) if body else [nothing])
            )
            self.fit()
        graph = results.analysis.prepared.graph if results and look and look.graph else None
        if self._is_new("lines", body, graph):
            rims = body.vertices[body.rims] if body else nothing
            self.edges.set_shape(
                (body.to_view(graph.edges.segments()[0]) if body and graph else rims).reshape(-1, 3)
            )
            self.nodes.set_shape(body.to_view(graph.nodes) if body and graph else nothing)
        if self._is_new("fragments", body, results):
            cloud = results.cloud if results else None
            self.fragments.set_shape(
                body.to_view(cloud.points) + _LIFT * cloud.normals if body and cloud else nothing
            )
        colours = look.fragments if look else None
        self.fragments.visible = colours is not None
        self.edges.visible = bool(look and (look.graph or look.edges))
        if colours is not None:
            self.fragments.set_colours(colours)
        self.edges.set_colours(rgb(self.theme.text if graph or model.see_through else "#20242b"))
        self.nodes.set_colours(rgb(self.theme.text))
        for visual in (self.faces, self.edges, self.fragments, self.nodes):
            visual.set_look(model.plane(), _SEE_THROUGH if model.see_through and visual is self.faces else 1)
        self.cap.visible = model.capped
        self.cap.set_plane(model.plane())
        self._show_selection()

    def _show_selection(self) -> None:
        """A selected face is outlined, and tinted only if it has no colour of its own. The others fade."""
        model, overlay, colour = self._model, SpaceScene(), rgb(self.theme.selected)
        if (body := model.body) and self._appearance:
            colours, faces = self._appearance.faces.copy(), np.array(model.chosen_faces, int)
            plain = faces[(colours[faces] == stock_colour(self.theme)).all(1)]
            colours[plain] = 0.6 * colours[plain] + 0.4 * colour
            if len(faces):
                others = np.setdiff1d(np.arange(len(colours)), faces)
                colours[others] = 0.4 * colours[others] + 0.6 * stock_colour(self.theme)
            self.faces.set_colours(colours[body.part.vertex_face])
            overlay.lines.add(body.vertices[body.rims_of(faces)], colour)
            if (pick := model.state.selection) and pick.on >= 0 and (results := model.results):
                graph = results.analysis.prepared.graph
                points = graph.nodes if pick.kind == "node" else results.cloud.points
                overlay.dots.add(body.to_view(points[pick.row]), rgb(self.theme.text))
        self.show_overlay(overlay)

    def pick(self, pixel: ndarray) -> Pick | None:
        document, eye = self._model.document, screen_axes(self.camera.azimuth, self.camera.elevation)[2]
        hit = face_under(self._model, self.to_screen, np.asarray(pixel), eye)
        return pick_on(document, *hit, PICK_PIXELS / self._pixels_a_unit) if document and hit else None

    def _select(self, pixel: ndarray) -> None:
        pick, state = self.pick(pixel), self._model.state
        if not QGuiApplication.keyboardModifiers() & Qt.KeyboardModifier.ShiftModifier:
            state.select(pick)
        elif pick:
            state.toggle("face", [pick.row if pick.kind == "face" else pick.on])

    def fit(self) -> None:
        if self._model.body:
            self._jump_to(self._model.body.vertices, 1.3)

    def zoom_to_selection(self) -> None:
        body = self._model.body
        if body and len(points := body.vertices[np.isin(body.part.vertex_face, self._model.chosen_faces)]):
            self._jump_to(points, max(2.5, 0.5 / max(np.ptp(points, axis=0).max(), 0.02)))

    def _jump_to(self, points: ndarray, margin: float) -> None:
        self.frame(points, margin)
        self._resting.stop()  # a jump is one frame, so it is smoothed at once
