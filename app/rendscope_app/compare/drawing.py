"""Legends and small plots, drawn by the same code on the screen and in a figure."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy import ndarray
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QLinearGradient, QPainter, QPen, qGray

from rendscope.features.legends import RISING, Legend, along
from rendscope_app.theme import Theme

LEGEND_HEIGHT = 46
_Align = Qt.AlignmentFlag
_SHADES = ("#39414d", "#7b8594", "#b4bcc8")


def write(
    painter: QPainter,
    box: QRectF,
    text: str,
    colour: str,
    align: Qt.AlignmentFlag = _Align.AlignLeft,
    pixels: int = 12,
) -> float:
    """One line, cut to fit. Returns its width."""
    font = painter.font()
    font.setPixelSize(pixels)
    painter.setFont(font)
    painter.setPen(QColor(colour))
    metrics = QFontMetricsF(font)
    text = metrics.elidedText(text, Qt.TextElideMode.ElideMiddle, box.width())
    painter.drawText(box, align | _Align.AlignVCenter, text)
    return metrics.horizontalAdvance(text)


def _number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}".replace("-", "−")


def draw_legend(painter: QPainter, box: QRectF, legend: Legend, theme: Theme) -> None:
    write(painter, QRectF(box.left(), box.top() + 4, box.width(), 18), legend.title, theme.text)
    x, y, swatches = box.left(), box.top() + 24, list(legend.swatches)

    def add_text(text: str, gap: float) -> None:
        nonlocal x
        x += write(painter, QRectF(x, y, max(0, box.right() - x), 16), text, theme.muted, pixels=11) + gap

    if legend.ramp:
        add_text(_number(legend.ends[0]), 6)
        bar = QRectF(x, y + 3, min(170, box.width() / 2), 10)
        gradient = QLinearGradient(bar.topLeft(), bar.topRight())
        for share, colour in zip(np.linspace(0, 1, len(legend.ramp)).tolist(), legend.ramp):
            gradient.setColorAt(share, QColor(colour))
        painter.fillRect(bar, gradient)
        x = bar.right() + 6
        add_text(_number(legend.ends[1]), 14)
    if legend.explained:
        shades, whole = _SHADES[::-1] if theme.dark else _SHADES, min(110, box.width() / 4)
        painter.fillRect(
            QRectF(x, y + 3, whole, 10), QColor(theme.border).lighter(100 if theme.dark else 107)
        )
        for share, before, colour in zip(legend.explained, np.cumsum([0, *legend.explained]), shades):
            painter.fillRect(QRectF(x + whole * before, y + 3, whole * share, 10), QColor(colour))
        x += whole + 12
        swatches += [(shades[n], f"PC{n + 1} {share:.0%}") for n, share in enumerate(legend.explained)]
    crowded = len(swatches) > 4 and sum(25 + 6 * len(text) for _, text in swatches) > box.right() - x + 20
    wide = min(34, (box.right() - x) / max(1, len(swatches)))
    for colour, text in swatches:
        if crowded:  # each one's words go inside it
            painter.fillRect(chip := QRectF(x, y, wide - 1, 16), QColor(colour))
            ink = "#10141a" if qGray(QColor(colour).rgb()) > 150 else "white"
            write(painter, chip, text, ink, _Align.AlignHCenter, 10)
            x += wide
        else:
            painter.fillRect(QRectF(x, y + 3, 10, 10), QColor(colour))
            x += 14
            add_text(text, 10)


@dataclass(frozen=True)
class Matrix:
    """CKA between the stages of two panes' models."""

    values: ndarray
    names: tuple[str, str]  # of the rows and of the columns
    current: tuple[int, int]

    @property
    def legend(self) -> Legend:
        return Legend("Linear CKA between stages", RISING, (0, 1))

    def _grid(self, box: QRectF) -> tuple[QPointF, float]:
        rows, columns = self.values.shape
        cell = max(1, min((box.width() - 44) / columns, (box.height() - 40) / rows))
        return box.center() - QPointF(cell * columns - 40, cell * rows - 36) / 2, cell

    def cell_at(self, box: QRectF, point: QPointF) -> tuple[int, int] | None:
        corner, cell = self._grid(box)
        row, column = int((point.y() - corner.y()) // cell), int((point.x() - corner.x()) // cell)
        return (row, column) if 0 <= row < len(self.values) and 0 <= column < self.values.shape[1] else None

    def draw(self, painter: QPainter, box: QRectF, theme: Theme) -> None:
        (corner, cell), (rows, columns), middle = self._grid(box), self.values.shape, _Align.AlignHCenter
        x, y, colours = corner.x(), corner.y(), along(RISING, self.values)
        for (row, column), value in np.ndenumerate(self.values):
            place = QRectF(x + column * cell, y + row * cell, cell - 1, cell - 1)
            painter.fillRect(place, QColor(*colours[row, column].tolist()))
            if cell >= 24:
                text = f"{value:.2f}".removeprefix("0").replace("1.00", "1")
                write(painter, place, text, "#10141a" if value > 0.6 else "white", middle, 11)
        for stage in range(max(rows, columns)):
            name = str(stage or "in")
            if stage < rows:
                write(painter, QRectF(x - 20, y + stage * cell, 18, cell), name, theme.muted, middle, 11)
            if stage < columns:
                write(painter, QRectF(x + stage * cell, y - 17, cell, 16), name, theme.muted, middle, 11)
        wide, tall = max(columns * cell, 160), max(rows * cell, 120)
        write(
            painter,
            QRectF(x + (columns * cell - wide) / 2, y - 35, wide, 18),
            self.names[1],
            theme.text,
            middle,
        )
        painter.save()
        painter.translate(x - 40, y + (rows * cell + tall) / 2)
        painter.rotate(-90)
        write(painter, QRectF(0, 0, tall, 18), self.names[0], theme.text, middle)
        painter.restore()
        painter.setPen(QPen(QColor(theme.selected), 2))
        painter.drawRect(QRectF(x + self.current[1] * cell, y + self.current[0] * cell, cell - 1, cell - 1))


@dataclass(frozen=True)
class Curves:
    """A run's log, one small plot for each of its columns, with a mark at the checkpoint in sight."""

    curves: Mapping[str, Sequence[tuple[float, float]]]
    step: float

    @property
    def _last(self) -> float:
        return max(step for points in self.curves.values() for step, _ in points) or 1

    @property
    def legend(self) -> Legend:
        return Legend(f"Training, from step 0 to {self._last:,.0f}")

    def step_at(self, box: QRectF, point: QPointF) -> float:
        return (point.x() - box.left() - 50) / (box.width() - 58) * self._last

    def draw(self, painter: QPainter, box: QRectF, theme: Theme) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        height = box.height() / len(self.curves)
        for number, (name, points) in enumerate(self.curves.items()):
            steps, values = np.array(points, float).T
            steps, values = steps[np.isfinite(values)], values[np.isfinite(values)]
            if not len(values):
                continue
            plot = QRectF(
                box.left() + 50, box.top() + number * height + 17, box.width() - 58, max(4, height - 21)
            )
            now = _number(np.interp(self.step, steps, values))
            write(
                painter, QRectF(plot.left(), plot.top() - 17, plot.width(), 16), f"{name}: {now}", theme.text
            )
            for value, y in ((values.max(), plot.top()), (values.min(), plot.bottom() - 12)):
                write(
                    painter, QRectF(box.left(), y, 46, 12), _number(value), theme.muted, _Align.AlignRight, 10
                )
            painter.setPen(QPen(QColor(theme.border), 1))
            painter.drawRect(plot)
            xs = plot.left() + plot.width() * np.append(steps, min(self.step, self._last)) / self._last
            ys = plot.bottom() - plot.height() * (values - values.min()) / (np.ptp(values) or 1)
            painter.setPen(QPen(QColor(theme.accent), 1.6))
            painter.drawPolyline([QPointF(x, y) for x, y in zip(xs.tolist(), ys.tolist())])
            painter.setPen(QPen(QColor(theme.selected), 1))
            painter.drawLine(QPointF(xs[-1], plot.top()), QPointF(xs[-1], plot.bottom()))
