"""The 3D view of a drawing. Import it only where OpenGL works."""

import numpy as np
from numpy import ndarray
from PySide6.QtCore import QTimer, Signal

from rendscope_app.kinds.drawing.document import DrawingDocument
from rendscope_app.kinds.drawing.layers import pick_at
from rendscope_app.kinds.drawing.reviewer import DrawingReviewer
from rendscope_app.kinds.drawing.space_scenes import Stack, in_pca_space, pca_colours, pca_space
from rendscope_app.model.selection import Pick
from rendscope_app.ui.canvas import Canvas
from rendscope_app.ui.marks import SpaceScene
from rendscope_app.ui.pointing import PICK_PIXELS, nearest
from rendscope_app.ui.theme import Theme, rgb

_SPAN = 1.8  # sheet widths across the pane
_LAG, _MOST_AT_ONCE = 80, 20_000  # milliseconds, and the segments of a drawing that needs no lag
_SMALL = 0.25  # of the 2D view: the stack closes in on a selection whose surroundings are smaller


class SpaceView(Canvas):
    hovered = Signal(object)

    def __init__(self, reviewer: DrawingReviewer, theme: Theme) -> None:
        super().__init__(theme)
        self._reviewer, self._state, state = reviewer, reviewer.state, reviewer.state
        self._outline, self._in_pca_space = reviewer.outline, False
        self._seen = np.array([[-1.0, -1], [1, 1]])
        self.stack: Stack | None = None
        self.selected_lines.update_gl_state(depth_test=True)  # a sheet hides the frames on those below it
        # Rebuilding waits for the 2D view to be painted, and for it or a slider to come to rest.
        self._later = QTimer(self, singleShot=True, interval=_LAG)
        self._later.timeout.connect(self.rebuild)
        for signal in (state.content_changed, state.look_changed, state.filter_changed):
            signal.connect(self._rebuild_soon)
        state.selection_changed.connect(self._follow_selection)
        self.clicked.connect(lambda pixel: state.select(self._pick(pixel)))
        self.pointed.connect(lambda pixel: self.hovered.emit(self._pick(pixel)))
        self.canvas.events.resize.connect(lambda _: self.rebuild(), position="last")
        self.fit()

    def show_pca_space(self, wanted: bool) -> None:
        self._in_pca_space = wanted
        self.fit()
        self.rebuild()

    def follow(self, seen: ndarray) -> None:
        """The stack shows this part (2, 2) of the sheet."""
        self._seen = seen
        self._later.start()

    def fit(self) -> None:
        # The stack stands to the left, to leave room for its labels.
        centre, azimuth = ((0, 0, 0), 30) if self._in_pca_space else ((0.26, 0.04, 0), 8)
        self.camera.set_state({"center": centre, "azimuth": azimuth, "elevation": 30, "scale_factor": _SPAN})

    def _rebuild_soon(self) -> None:
        outline = self._reviewer.outline
        if outline is None or len(outline.ink) <= _MOST_AT_ONCE:
            self.rebuild()
            return
        if outline is not self._outline:
            self._outline, self.stack = None, None
            self.show_scene(SpaceScene())
        self._later.start()

    @property
    def behind(self) -> bool:
        return self._later.isActive() or super().behind

    def _crop(self, document: DrawingDocument) -> ndarray:
        whole = np.outer([-0.5, 0.5], document.outline.size)
        crop = self._seen.clip(*whole)
        if chosen := document.highlight:
            around = chosen.surroundings.clip(*whole)
            crop = around if np.ptp(around, axis=0).max() < _SMALL * np.ptp(crop, axis=0).max() else crop
        return crop if np.ptp(crop, axis=0).min() > 1e-8 else whole

    def rebuild(self) -> None:
        self._later.stop()
        document, shown = self._reviewer.document, SpaceScene()
        self._outline, self.stack = self._reviewer.outline, None
        if document and document.results and self._in_pca_space:
            shown = pca_space(document.results, self._state.feature_stage, self.theme)
        elif document:
            # The stack is as tall as the pane has room for, less the depth of one tilted sheet.
            tall = max(0.9, _SPAN * self.height() / max(1, self.width()) - 0.6)
            self.stack = Stack(document, self._crop(document), tall)
            shown = self.stack.scene(self.theme)
        self.show_scene(shown)
        self._show_selection()

    def _follow_selection(self) -> None:
        document = self._reviewer.document
        if document and self.stack and not np.array_equal(self._crop(document), self.stack.crop):
            self._later.start()
        self._show_selection()

    def _show_selection(self) -> None:
        document, marked, own = self._reviewer.document, SpaceScene(), None
        if document and (chosen := document.highlight):
            if self.stack:
                marked = self.stack.selection(chosen, self.theme)
            elif document.results and self._in_pca_space:
                stage, rows = self._state.feature_stage, chosen.fragments
                marked.dots.add(in_pca_space(document.results, stage, rows), rgb(self.theme.selected))
                own = pca_colours(document.results.projections[stage], rows)
        self.show_overlay(marked, own)

    def _pick(self, pixel: ndarray) -> Pick | None:
        """What lies at a pixel on the current stage's sheet, or among the fragments in PCA space."""
        document, stack = self._reviewer.document, self.stack
        if document and stack:
            origin, *ends = self.to_screen(stack.lifted(stack.crop.mean(0) + stack.side * np.eye(3, 2, -1)))
            sheet_to_screen = (ends - origin).T / stack.side
            point = stack.crop.mean(0) + np.linalg.pinv(sheet_to_screen) @ (pixel - origin)
            radius = float(PICK_PIXELS / np.linalg.norm(sheet_to_screen, 2))
            on_card = abs(point - point.clip(*stack.crop)).max() <= radius
            return pick_at(document, point, radius) if on_card else None
        if document and document.results and self._in_pca_space:
            pixels = self.to_screen(in_pca_space(document.results, self._state.feature_stage))
            return None if (row := nearest(pixels, pixel, PICK_PIXELS)) is None else Pick("fragment", row)
        return None
