"""Views as a figure with their legends: PNG at any size, or SVG."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from PySide6.QtCore import QBuffer, QRectF, QSize, Qt
from PySide6.QtGui import QImage, QImageWriter, QPainter, QPicture, QStaticText
from PySide6.QtSvg import QSvgGenerator

from rendscope import limits
from rendscope.features.legends import Legend
from rendscope.progress import Progress
from rendscope.runtime.files import write_whole
from rendscope_app.model.exports import Export
from rendscope_app.ui.legends import LEGEND_HEIGHT, draw_legend, write
from rendscope_app.ui.theme import LIGHT

SUFFIXES = (".png", ".svg")
DEFAULT_WIDTH = 2400
_PLATE, _TITLE, _MARGIN = 520, 30, 14


class Plate(NamedTuple):
    title: str
    draw: Callable[[QPainter, QRectF], None]
    legend: Legend | str  # or rich text
    aspect: float = 0.8  # height over width


def plate_of(view: Any, title: str, legend: str, width: int) -> Plate:
    """What a view shows is taken at once, and painted on any thread."""
    own, scale = QRectF(view.rect()), width / view.width()
    limits.check(round(width * scale * own.height()), limits.PIXELS, "pixels in a figure")
    paint = view.painting(scale)

    def draw(painter: QPainter, box: QRectF) -> None:
        painter.save()
        painter.setClipRect(box)
        painter.translate(box.topLeft())
        painter.scale(box.width() / own.width(), box.height() / own.height())
        paint(painter)
        painter.restore()

    return Plate(title, draw, legend, own.height() / own.width())


def figure_export(name: str, plates_at: Callable[[int], Sequence[Plate]]) -> Export:
    """`plates_at` is given the figure's width."""

    def writer(path: Path, width: int) -> Callable[[Progress], None]:
        plates = plates_at(width)

        def work(progress: Progress) -> None:
            progress("Drawing", 0)
            save_figure(path, plates, width)

        return work

    stem = name.lower().replace(" ", "-")
    return Export(
        f"Figure: {name}", "As it is shown now, with its legend.", stem, SUFFIXES, writer, is_figure=True
    )


def render_figure(plates: Sequence[Plate], suffix: str, width: int = DEFAULT_WIDTH) -> bytes:
    columns = 2 if len(plates) == 4 else len(plates)
    cell = QRectF(
        0, 0, _PLATE + 2 * _MARGIN, _TITLE + round(_PLATE * plates[0].aspect) + LEGEND_HEIGHT + _MARGIN
    )
    whole = QRectF(0, 0, cell.width() * columns, cell.height() * (len(plates) // columns))
    size, buffer = QSize(width, round(width * whole.height() / whole.width())), QBuffer()
    limits.check(size.width() * size.height(), limits.PIXELS, "pixels in a figure")
    # A file's name may hold what XML cannot.
    titles = ["".join(each if each.isprintable() else "?" for each in plate.title) for plate in plates]
    device: QImage | QSvgGenerator
    if suffix.lower() == ".svg":
        device = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # the default cannot clip
        device.setOutputDevice(buffer)
        device.setTitle("; ".join(titles))
        device.setDescription("")
        device.setResolution(QPicture().logicalDpiX())  # or a recorded view would be played back rescaled
        device.setViewBox(whole)
    else:
        # Unlike Qt, numpy lets other threads run while it fills.
        pixels = np.full((size.height(), size.width()), 0xFFFFFFFF, np.uint32)
        device = QImage(pixels.data, size.width(), size.height(), QImage.Format.Format_RGB32)
    with QPainter(device) as painter:
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
        if isinstance(device, QImage):
            painter.scale(width / whole.width(), width / whole.width())
        else:
            painter.fillRect(whole, Qt.GlobalColor.white)
        for number, plate in enumerate(plates):
            x = cell.width() * (number % columns) + _MARGIN
            y = cell.height() * (number // columns) + _MARGIN / 2
            write(painter, QRectF(x, y, _PLATE, _TITLE), titles[number], LIGHT.text, pixels=14)
            view = QRectF(x, y + _TITLE, _PLATE, round(_PLATE * plate.aspect))
            plate.draw(painter, view)
            below = QRectF(x, view.bottom(), _PLATE, LEGEND_HEIGHT)
            if isinstance(plate.legend, Legend):
                draw_legend(painter, below, plate.legend, LIGHT)
            else:
                text = QStaticText(f'<span style="color:{LIGHT.text}; font-size:12px">{plate.legend}</span>')
                text.setTextWidth(_PLATE)
                painter.drawStaticText(below.adjusted(0, 6, 0, 0).topLeft(), text)
    if isinstance(device, QImage):
        QImageWriter(buffer, b"png").write(device)
    return bytes(buffer.data().data())


def save_figure(path: Path, plates: Sequence[Plate], width: int = DEFAULT_WIDTH) -> None:
    write_whole(path, render_figure(plates, path.suffix, width))
