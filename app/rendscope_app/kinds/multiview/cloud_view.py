"""The 3D view of an object: image planes, cameras, the ray and the growing cloud. Needs OpenGL."""

from collections.abc import Callable

import numpy as np
from numpy import ndarray

from rendscope.multiview.rig import Rig, View
from rendscope_app.kinds.multiview import drawn, steps
from rendscope_app.kinds.multiview.drawn import COLOURINGS, ERROR_COLOURS, LARGEST_ERROR
from rendscope_app.kinds.multiview.sampling import Result, Shaded
from rendscope_app.kinds.multiview.stepper import Stepper
from rendscope_app.ui.canvas import Canvas
from rendscope_app.ui.marks import SpaceScene, z_up
from rendscope_app.ui.pointing import PICK_PIXELS
from rendscope_app.ui.theme import Theme, blend, rgb

# While stepping, this much of the cloud still to come is shown faintly, so that the ray has something to hit.
_GHOST_POINTS = 2500
_MOST_SHOWN = 400_000
_SOLID_COLOUR, _CREASE_COLOUR = "#c9d6e8", "#20242b"


class CloudView(Canvas):
    def __init__(self, stepper: Stepper, theme: Theme) -> None:
        super().__init__(theme, samples=0)
        self._stepper, self._colouring, self._planes, self._mesh = stepper, COLOURINGS[0], False, False
        self._wants_planes, self._framed = False, object()
        self._points, self._colours = np.zeros((2, 0, 3), np.float32)
        self._shown: tuple[int, bool] | None = None
        self._surface: Shaded | None = None
        self._stepping = False
        # Faces step back a little, so that the creases on them show.
        self.cards.update_gl_state(polygon_offset_fill=True, polygon_offset=(1.5, 2))
        stepper.result_changed.connect(self.rebuild)
        stepper.step_changed.connect(self._show_step)
        self.clicked.connect(self._go_to_point)
        self.camera.azimuth, self.camera.elevation = 32, 24
        self.add_view_cube(z_up(np.eye(3)))
        self.canvas.events.resize.connect(self._keep_fitted, position="last")
        self._fitted: list[float] = []

    def _keep_fitted(self, _: object) -> None:
        if self.viewpoint() == self._fitted:  # a person has not moved the camera since
            self.fit()

    def fit(self) -> None:
        """The object fills the view, or the object with its cameras."""
        points = np.vstack([self._points[:_GHOST_POINTS], *self.scene.lines.positions])
        if len(points):
            self.frame(points, 1.15)
        self._fitted = self.viewpoint()

    def set_colouring(self, colouring: str) -> None:
        self._colouring = colouring
        self.rebuild()

    def show_planes(self, wanted: bool) -> None:
        """The cameras and their planes also show while a sample is stepped through."""
        self._wants_planes = wanted
        self.rebuild()

    def show_mesh(self, wanted: bool) -> None:
        self._mesh = wanted
        self.rebuild()

    def rebuild(self) -> None:
        document, scene = self._stepper.document, SpaceScene()
        self._points, self._shown, self._surface = self._points[:0], None, None
        self._stepping = bool(self._stepper.step)
        self._planes = self._wants_planes or bool(self._stepper.step)
        if document and (sampler := document.results.sampler):
            rig = sampler.rig
            self._points = to_scene(document.results.cloud.points[:_MOST_SHOWN], rig).astype(np.float32)
            self._colours = self._point_colours(document.results, rig).astype(np.float32)
            for tile in document.results.tiles if self._planes else ():
                if tile.view is not None:
                    _add_plane(scene, rig, tile.view, tile.outlines, self.theme)
            if self._mesh and (truth := document.content.truth):
                scene.cards.add(z_up(truth.surface.triangles), 0.87 * truth.surface.light)
            self._surface = document.results.surface if document.shaded and not self._stepper.step else None
        if surface := self._surface:
            scene.cards.add(to_scene(surface.triangles, rig), surface.light * rgb(_SOLID_COLOUR))
            scene.lines.add(to_scene(surface.creases, rig), rgb(_CREASE_COLOUR))
        self.canvas.native.samples = 4 if surface else 0
        self.show_scene(scene)
        self._show_step()
        if self._framed != (framed := (document and document.key, self._planes)):
            self._framed = framed
            self.fit()

    def _point_colours(self, result: Result, rig: Rig) -> ndarray:
        if self._colouring == "error" and result.distances is not None:
            return _ramp(result.distances[:_MOST_SHOWN] / LARGEST_ERROR)
        if self._colouring == "confidence" and result.confidence is not None:
            return _ramp(1 - result.confidence[:_MOST_SHOWN])
        if self._colouring == "source view":
            colours = np.array([rgb(drawn.view_colour(view)) for view in range(len(rig.views))])
            return colours[result.sources[:_MOST_SHOWN]]
        low, high = rig.bounds
        return 0.12 + 0.75 * (result.cloud.points[:_MOST_SHOWN] - low) / (high - low)

    def _show_step(self) -> None:
        stepper, overlay = self._stepper, SpaceScene()
        if self._stepping != bool(stepper.step):
            return self.rebuild()
        count, sample = min(stepper.points_so_far, len(self._points)), stepper.sample
        if self._shown != (count, sample is not None):
            self._shown, shown = (
                (count, sample is not None),
                0 if self._surface else max(count, _GHOST_POINTS),
            )
            colours = self._colours[:shown].copy()
            colours[count:] = blend(self.theme.ink, self.theme.paper, 0.25)
            self.dots.set_data(self._points[:shown], colours)
        if sample and stepper.result and stepper.result.sampler:
            rig = stepper.result.sampler.rig
            marked = drawn.in_space(sample, stepper.step, self.theme)
            _add(overlay, marked, lambda points: to_scene(points, rig))
            for number, view in enumerate(rig.views if self._planes else ()):
                on_view = drawn.on_view(sample, number, stepper.step, self.theme, rings=False)
                _add(overlay, on_view, lambda points, view=view: on_plane(view.project(points), view, rig))
            if self._planes and stepper.step >= steps.RAY and marked.lines:
                start = on_plane(sample.pixel, rig.views[sample.source], rig)
                end = to_scene(marked.lines[0][0][0, 0], rig)
                overlay.lines.add(np.array([start, end]), rgb(drawn.RAY_COLOUR))
        self.show_overlay(overlay)

    def _go_to_point(self, pixel: ndarray) -> None:
        """Go to the sample of the point under the pointer that is nearest to the eye."""
        result, points = self._stepper.result, self.dots.positions
        distance = np.linalg.norm(self.to_screen(points) - pixel, axis=1)
        if result and len(points) and distance.min() <= PICK_PIXELS:
            under = np.flatnonzero(distance <= distance.min() + 1.5)
            depth = self.dots.get_transform("visual", "render").map(points[under])[:, 2]
            self._stepper.pause()
            self._stepper.go_to(int(result.cloud.samples[under[depth.argmin()]]), steps.POINT)


def _ramp(badness: ndarray) -> ndarray:
    ramp = np.array([rgb(colour) for colour in ERROR_COLOURS])
    return np.column_stack([np.interp(badness, np.linspace(0, 1, 3), channel) for channel in ramp.T])


def to_scene(points: ndarray, rig: Rig) -> ndarray:
    """Points of the world on the canvas, where the rig's bounds are one unit long."""
    return z_up((points - rig.bounds.mean(0)) / np.ptp(rig.bounds, axis=0).max())


def on_plane(pixels: ndarray, view: View, rig: Rig, farther: float = 0) -> ndarray:
    """Where these pixels' rays cross the view's image plane, which stands off from the object."""
    origin, way = (pixels @ matrix[:, :2].T + matrix[:, 2] for matrix in view.rays)
    stand_off = ((1.7 if rig.calibrated else 0.95) + farther) * np.ptp(rig.bounds, axis=0).max()
    t = ((rig.bounds.mean(0) - origin) @ view.forward - stand_off) / (way @ view.forward)
    return to_scene(origin + t[..., None] * way, rig)


def _add_plane(scene: SpaceScene, rig: Rig, number: int, outlines: list[ndarray], theme: Theme) -> None:
    view, colour = rig.views[number], drawn.view_colour(number)
    corners = np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * view.silhouette.shape[::-1]
    middle = corners.mean(0)
    # The camera is a small pyramid that points at the plane.
    mouth = on_plane(middle + 0.1 * (corners - middle), view, rig, 0.2)
    apex = on_plane(middle, view, rig, 0.32)
    rings = [(on_plane(outline, view, rig), 0.75) for outline in outlines]
    for ring, strength in (*rings, (on_plane(corners, view, rig), 0.28), (mouth, 0.8)):
        scene.lines.add(np.stack([ring, np.roll(ring, -1, 0)], 1), blend(colour, theme.paper, strength))
    scene.lines.add(np.stack(np.broadcast_arrays(mouth, apex), 1), rgb(colour))
    if len(rig.views) <= 8:
        scene.labels.append((view.name, np.vstack([apex, mouth]), colour))


def _add(overlay: SpaceScene, marked: drawn.Marked, place: Callable[..., ndarray]) -> None:
    for marks, parts in ((overlay.lines, marked.lines), (overlay.dots, marked.dots)):
        for points, colour, _ in parts:
            marks.add(place(points), rgb(colour))
