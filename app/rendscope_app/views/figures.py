"""A view of the main window as a figure. What it shows is taken at once, and painted on any thread."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QLabel

from rendscope import limits
from rendscope.progress import Progress


def figure_writer(view: Any, title: str, path: Path, width: int) -> Callable[[Progress], None]:
    own, scale = QRectF(view.rect()), width / view.width()
    limits.check(round(width * scale * own.height()), limits.PIXELS, "pixels in a figure")
    paint, captions = view.painting(scale), view.parentWidget().findChildren(QLabel)
    legend = " ".join(each.text() for each in captions if each.textFormat() == Qt.TextFormat.RichText)

    def draw(painter: QPainter, box: QRectF) -> None:
        painter.save()
        painter.setClipRect(box)
        painter.translate(box.topLeft())
        painter.scale(box.width() / own.width(), box.height() / own.height())
        paint(painter)
        painter.restore()

    def write(progress: Progress) -> None:
        progress("Drawing", 0)
        from rendscope_app.compare.figures import Plate, save_figure

        save_figure(path, [Plate(title, draw, legend, own.height() / own.width())], width)

    return write
