"""The main window's own views as figures."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QImage, QPainter, QPicture
from PySide6.QtWidgets import QGraphicsView, QLabel

from rendscope import limits
from rendscope.errors import RendscopeError, cause_of
from rendscope.runtime.files import check_output
from rendscope_app.compare.dialogs import ask_figure, stem_of
from rendscope_app.compare.figures import SUFFIXES, Plate, save_figure
from rendscope_app.jobs import Job

if TYPE_CHECKING:
    from rendscope_app.window import Window


def plate_of(view: Any, title: str, width: int, as_strokes: bool) -> Plate:
    """A view can only be drawn on the interface thread, so it is recorded here and written elsewhere."""
    scale, flat = width / view.width(), isinstance(view, QGraphicsView)
    size = view.size() * scale
    limits.check(size.width() * size.height(), limits.PIXELS, "pixels in a figure")
    record: QImage | QPicture
    if flat:
        record = QPicture() if as_strokes else QImage(size, QImage.Format.Format_RGB32)
        if isinstance(record, QImage):
            record.setDevicePixelRatio(scale)
        with QPainter(record) as painter:
            painter.setClipRect(view.rect())
            QGraphicsView.render(view, painter, QRectF(view.rect()))
    else:
        record = view.canvas.native.picture(scale).result()
    own = QRectF(view.rect())

    def draw(painter: QPainter, box: QRectF) -> None:
        painter.save()
        painter.setClipRect(box)
        painter.translate(box.topLeft())
        painter.scale(box.width() / own.width(), box.height() / own.height())
        painter.drawImage(own, record) if isinstance(record, QImage) else record.play(painter)
        painter.restore()

    captions = view.parentWidget().findChildren(QLabel)
    legend = " ".join(each.text() for each in captions if each.textFormat() == Qt.TextFormat.RichText)
    return Plate(title, draw, legend, own.height() / own.width())


def export_view(window: Window) -> None:
    state, views = window.state, {view.accessibleName(): view for view in window.views if view.width()}
    if not state.current:
        return
    document = state.current
    if answer := ask_figure(window, list(views), stem_of(document.path)):
        name, path, width = answer
        try:
            check_output(
                path, [file for each in state.documents for file in (each.path, *each.pages)], SUFFIXES
            )
            plate = plate_of(views[name], document.name, width, path.suffix.lower() == ".svg")
        except RendscopeError as error:
            state.failed.emit(path, cause_of(error))
            return
        saved = partial(window.statusBar().showMessage, f"Saved {path}")
        job = Job(path, lambda _: saved(), partial(state.failed.emit, path))
        state.jobs.start("write", job, lambda _: save_figure(path, [plate], width))
