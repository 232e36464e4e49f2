"""The part in 3D. Import it only where OpenGL works."""

from typing import Any

import numpy as np
from numpy import ndarray
from PySide6.QtCore import QTimer, Signal

from rendscope_app.parts.look import Choice, Look
from rendscope_app.parts.opened import Body
from rendscope_app.parts.picking import choice_in_space, face_under
from rendscope_app.parts.shading import Cap, Cut, screen_axes
from rendscope_app.stages import Layer
from rendscope_app.theme import Theme, rgb
from rendscope_app.views.canvas import Canvas
from rendscope_app.views.marks import SpaceScene
from rendscope_app.views.screen import MULTISAMPLE

# Azimuth and elevation. Z is up, as in most CAD programs, and the front faces -Y.
STANDARD_VIEWS = {
    "Isometric": (45, 35.26),
    "Front": (0, 0),
    "Rear": (180, 0),
    "Left": (-90, 0),
    "Right": (90, 0),
    "Top": (0, 90),
    "Bottom": (0, -90),
}
# The mesh cuts across a hollow face, and would bury what lies exactly on it.
_LIFT = 2.5e-3
_SEE_THROUGH = 0.25


class PartView(Canvas):
    hovered = Signal(object)

    def __init__(self, look: Look, theme: Theme) -> None:
        super().__init__(theme)
        self._look, self._drawn = look, dict[str, Any]()
        self.faces, self.edges = (Cut(mode, parent=self.lines.parent) for mode in ("triangles", "lines"))
        self.fragments, self.nodes = (Cut("points", size, parent=self.lines.parent) for size in (3, 6))
        self.cap = Cap(parent=self.lines.parent)
        self.faces.order, self.cap.order = -2, -1
        self.camera.azimuth, self.camera.elevation = STANDARD_VIEWS["Isometric"]
        self.canvas.events.draw.connect(self._before_drawing, position="first")
        self._resting = QTimer(self, singleShot=True, interval=250)
        self._resting.timeout.connect(self.canvas.update)
        self.camera.transform.changed.connect(lambda _: self._resting.start())
        self.clicked.connect(lambda pixel: look.choose(self.pick(pixel)))
        self.pointed.connect(lambda pixel: self.hovered.emit(self.pick(pixel)))
        look.changed.connect(self.rebuild)
        look.chosen.connect(self._show_choice)
        look.zoom_requested.connect(self.zoom_to_selection)

    @property
    def _pixels_a_unit(self) -> float:
        return min(self.canvas.size) / self.camera.scale_factor

    def _before_drawing(self, _: Any) -> None:
        self.faces.set_light(screen_axes(self.camera))
        # Smoothing more than doubles the time of a frame on software OpenGL, so it waits until the view rests.
        if self._resting.isActive():
            self.canvas.context.glir.command("FUNC", "glDisable", MULTISAMPLE)
        if self._look.results and self._look.body:
            area = self._look.results.analysis.prepared.graph.surfaces.area.sum()
            spacing = (area / len(self._look.results.cloud.surface)) ** 0.5 / self._look.body.side
            share = 1.5 if Layer.FEATURES in self._look.layers else 0.4
            self.fragments.size = np.clip(share * spacing * self._pixels_a_unit, 1.5, 14)

    def _is_new(self, what: str, *sources: Any) -> bool:
        """So that dragging the section plane sends no arrays to the graphics card."""
        old, self._drawn[what] = self._drawn.get(what), sources
        return old is None or any(a is not b for a, b in zip(old, sources))

    def rebuild(self) -> None:
        look, body, results = self._look, self._look.body, self._look.results
        if self._is_new("body", body):
            self.faces.set_shape(
                *((body.vertices, body.part.normals, body.part.triangles) if body else (np.zeros((0, 3)),))
            )
            self.fit()
        graph = results.analysis.prepared.graph if results and Layer.GRAPH in look.layers else None
        if self._is_new("lines", body, graph):
            lines = body.vertices[body.rims] if body else np.zeros((0, 3))
            self.edges.set_shape(
                (body.to_view(graph.edges.segments()[0]) if body and graph else lines).reshape(-1, 3)
            )
            self.nodes.set_shape(body.to_view(graph.nodes) if body and graph else np.zeros((0, 3)))
        if self._is_new("fragments", body, results):
            cloud = results.cloud if results else None
            lifted = (
                body.to_view(cloud.points) + _LIFT * cloud.normals if body and cloud else np.zeros((0, 3))
            )
            self.fragments.set_shape(lifted)
        colours = look.fragment_colours(self.theme)
        self.fragments.visible, self.edges.visible = (
            colours is not None,
            bool(graph or Layer.ANNOTATION in look.layers),
        )
        if colours is not None:
            self.fragments.set_colours(colours)
        self.edges.set_colours(rgb(self.theme.text if graph or look.see_through else "#20242b"))
        self.nodes.set_colours(rgb(self.theme.text))
        for visual in (self.faces, self.edges, self.fragments, self.nodes):
            visual.set_look(look.plane(), _SEE_THROUGH if look.see_through and visual is self.faces else 1)
        self.cap.visible = look.capped
        self.cap.set_plane(look.plane())
        self._show_choice()

    def _show_choice(self) -> None:
        look, overlay, colour = self._look, SpaceScene(), rgb(self.theme.selected)
        if body := look.body:
            colours, faces = look.face_colours(self.theme), look.chosen_faces()
            colours[faces] = 0.35 * colours[faces] + 0.65 * colour
            self.faces.set_colours(colours[body.part.vertex_face])
            overlay.lines.add(body.vertices[body.rims_of(faces)], colour)
            if look.choice and (point := self._point_of(body, look.choice)) is not None:
                overlay.dots.add(point, rgb(self.theme.text))
        self.show_overlay(overlay)

    def _point_of(self, body: Body, choice: Choice) -> ndarray | None:
        results = self._look.results
        if results and choice.node is not None:
            return body.to_view(results.analysis.prepared.graph.nodes[choice.node])
        return (
            body.to_view(results.cloud.points[choice.fragment])
            if results and choice.fragment is not None
            else None
        )

    def pick(self, pixel: ndarray) -> Choice | None:
        look, eye = self._look, screen_axes(self.camera)[2]
        hit = face_under(look, self.to_screen, np.asarray(pixel), eye)
        return choice_in_space(look, *hit, self._pixels_a_unit) if hit else None

    def turn_to(self, name: str) -> None:
        self.camera.azimuth, self.camera.elevation = STANDARD_VIEWS[name]
        self.fit()

    def fit(self) -> None:
        if self._look.body:
            self._frame(self._look.body.vertices, 1.15)

    def zoom_to_selection(self) -> None:
        body = self._look.body
        if body and len(points := body.vertices[np.isin(body.part.vertex_face, self._look.chosen_faces())]):
            self._frame(points, 2.5)

    def _frame(self, points: ndarray, margin: float) -> None:
        axes = screen_axes(self.camera)
        seen = points @ axes.T
        self.camera.center = tuple((seen.min(0) + seen.max(0)) / 2 @ axes)
        self.camera.scale_factor = max(1e-3, margin * np.ptp(seen[:, :2], axis=0).max())
        self._resting.stop()  # a jump is one frame
