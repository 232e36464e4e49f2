"""The query and the chosen document side by side, with one camera between them."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QSplitter, QWidget

from rendscope_app.tools.library.gallery import inked
from rendscope_app.tools.library.model import LibraryModel
from rendscope_app.tools.library.records import Preview
from rendscope_app.ui.legends import draw_note
from rendscope_app.ui.opengl import has_opengl
from rendscope_app.ui.page import Pane
from rendscope_app.ui.theme import Theme
from rendscope_app.ui.widgets import button, column, label

if TYPE_CHECKING:
    from rendscope_app.tools.library.shape_view import ShapeView

_STRIP = 76


class _Figures(QWidget):
    """Pictures as large as they fit, or else a note."""

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self.setAccessibleName("The views that were compared")
        self.theme, self.note = theme, ""
        self.images: list[QImage] = []

    def paintEvent(self, event: QPaintEvent) -> None:
        count, width, height = len(self.images), self.width(), self.height()
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(self.theme.paper))
            if not count:
                return draw_note(painter, self.rect(), self.note, self.theme)
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            side, across = max((min(width / n, height / -(-count // n), 300), n) for n in range(1, count + 1))
            left, top = (width - across * side) / 2, (height - -(-count // across) * side) / 2
            for number, image in enumerate(self.images):
                cell = QRectF(left + number % across * side, top + number // across * side, side, side)
                cell.adjust(4, 4, -4, -4)
                pixels = max(1, int(cell.width() * self.devicePixelRatioF()))
                painter.drawImage(
                    cell, image.scaledToWidth(pixels, Qt.TransformationMode.SmoothTransformation)
                )


class _Side(QWidget):
    def __init__(self, theme: Theme, colour: str) -> None:
        super().__init__()
        self.name, self.figures = label(), _Figures(theme)
        self.space: ShapeView | None = None
        self._colour, self._layout = colour, column(self, self.figures, spacing=0)

    def show_preview(self, preview: Preview | None, note: str, beside: ShapeView | None) -> None:
        if preview and len(preview.samples) and not self.space and has_opengl():
            from rendscope_app.tools.library.shape_view import ShapeView

            self.space = ShapeView(self.figures.theme, self._colour)
            self._layout.insertWidget(0, self.space, 1)
            if beside:
                self.space.set_viewpoint(beside.viewpoint())
                self.space.camera.link(beside.camera)
        solid = bool(self.space and preview and len(preview.samples))
        self.name.setText(preview.name if preview else "")
        self.figures.images = (
            [inked(each, self.figures.theme) for each in preview.pictures] if preview else []
        )
        self.figures.note = note
        self.figures.setMinimumHeight(_STRIP)
        self.figures.setMaximumHeight(_STRIP if solid else 100_000)
        self.figures.update()
        if self.space:
            self.space.setVisible(solid)
            self.space.show_preview(preview)


class Comparison(QSplitter):
    def __init__(self, model: LibraryModel, theme: Theme) -> None:
        super().__init__(handleWidth=1)
        self._model = model
        self.query, self.chosen = _Side(theme, theme.accent), _Side(theme, theme.selected)
        self.addWidget(Pane("Query", self.query, self.query.name))
        self.addWidget(
            Pane("Selected", self.chosen, self.chosen.name, button("Fit", self.fit, "Fit", icon="maximize"))
        )
        self.setSizes([1000, 1000])
        model.previews_changed.connect(self._refresh)
        self._refresh()

    def fit(self) -> None:
        if space := self.chosen.space or self.query.space:
            space.fit()

    def set_theme(self, theme: Theme) -> None:
        for side in (self.query, self.chosen):
            side.figures.theme = theme
            if side.space:
                side.space.set_theme(theme)
        self._refresh()

    def _refresh(self) -> None:
        model = self._model
        hint = "Drop a drawing, a mesh or a part here, or double-click a document, to find what is like it."
        note = model.query_files[0].name if model.query else hint
        self.query.show_preview(model.query_preview, note, self.chosen.space)
        note = "Click a document in the gallery or on the map." if model.chosen is None else ""
        self.chosen.show_preview(model.chosen_preview, model.chosen_problem or note, self.query.space)
