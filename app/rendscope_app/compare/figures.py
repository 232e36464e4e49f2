"""Views as a figure with their legends: PNG at any size, or SVG."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from PySide6.QtCore import QBuffer, QRectF, QSize, Qt
from PySide6.QtGui import QImage, QImageWriter, QPainter, QPicture, QStaticText
from PySide6.QtSvg import QSvgGenerator

from rendscope import limits
from rendscope.features.choices import LETTERS
from rendscope.features.legends import Legend
from rendscope.runtime.files import write_whole
from rendscope_app.cli.terminal import printable
from rendscope_app.compare.camera import Camera
from rendscope_app.compare.desk import Desk
from rendscope_app.compare.drawing import LEGEND_HEIGHT, draw_legend, write
from rendscope_app.theme import LIGHT

SUFFIXES = (".png", ".svg")
DEFAULT_WIDTH = 2400
_PLATE, _TITLE, _MARGIN = 520, 30, 14


class Plate(NamedTuple):
    title: str
    draw: Callable[[QPainter, QRectF], None]
    legend: Legend | str  # or rich text
    aspect: float = 0.8  # height over width


def figures_of(
    desk: Desk, aspect: float = 0.8, scatter_camera: Camera | None = None
) -> dict[str, list[Plate]]:
    """What there is to export, by name. A figure is on white paper, whatever the window's theme."""
    if (results := desk.results) is None or (active := desk.shown_in(desk.active)) is None:
        return {}
    look: dict[str, Any] = {
        "selection": desk.selection,
        "picked": desk.picked if desk.colouring.kind == "similarity" else None,
    }
    panes = {
        f"Pane {letter}": [
            Plate(
                f"{letter}   {shown.title}",
                partial(picture.draw, camera=desk.viewpoint.camera, **look),
                picture.legend,
                aspect,
            )
        ]
        for letter, shown, picture in zip(LETTERS, results.panes, results.pictures)
        if picture and shown.stages
    }
    figures = {"All panes": [plates[0] for plates in panes.values()], **panes}
    if scatter := results.scatter:
        draw = partial(scatter.draw, camera=scatter_camera or Camera(), **look)
        figures["PCA space"] = [Plate(active.title, draw, scatter.legend)]
    for name, plot in (("CKA matrix", results.matrix), ("Training curves", results.curves)):
        if plot:
            title = Path(active.pane.model if plot is results.curves else active.pane.file).name
            figures[name] = [Plate(title, partial(plot.draw, theme=LIGHT), plot.legend)]
    return {name: plates for name, plates in figures.items() if plates}


def render_figure(plates: Sequence[Plate], suffix: str, width: int = DEFAULT_WIDTH) -> bytes:
    columns = 2 if len(plates) == 4 else len(plates)
    cell = QRectF(
        0, 0, _PLATE + 2 * _MARGIN, _TITLE + round(_PLATE * plates[0].aspect) + LEGEND_HEIGHT + _MARGIN
    )
    whole = QRectF(0, 0, cell.width() * columns, cell.height() * (len(plates) // columns))
    size, buffer = QSize(width, round(width * whole.height() / whole.width())), QBuffer()
    limits.check(size.width() * size.height(), limits.PIXELS, "pixels in a figure")
    titles = [printable(plate.title) for plate in plates]  # a file's name may hold what XML cannot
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
            x, y = (
                cell.width() * (number % columns) + _MARGIN,
                cell.height() * (number // columns) + _MARGIN / 2,
            )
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
