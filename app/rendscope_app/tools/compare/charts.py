"""The CKA matrix and the training curves, drawn by the same code on the screen and in a figure."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy import ndarray
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from rendscope.features.legends import RISING, Legend, along
from rendscope_app.ui.legends import short_number, write
from rendscope_app.ui.theme import Theme

_Align = Qt.AlignmentFlag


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
            if cell >= 17:
                text = f"{value:.2f}".removeprefix("0").replace("1.00", "1")
                write(
                    painter,
                    place,
                    text,
                    "#10141a" if value > 0.6 else "white",
                    middle,
                    11 if cell >= 24 else 9,
                )
        for stage in range(max(rows, columns)):
            name = str(stage or "in")
            if stage < rows:
                write(painter, QRectF(x - 20, y + stage * cell, 18, cell), name, theme.muted, middle, 11)
            if stage < columns:
                write(painter, QRectF(x + stage * cell, y - 17, cell, 16), name, theme.muted, middle, 11)
        wide, tall = max(columns * cell, 160), max(rows * cell, 120)
        heading = QRectF(x + (columns * cell - wide) / 2, y - 35, wide, 18)
        write(painter, heading, self.names[1], theme.text, middle)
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
            top, now = box.top() + number * height, short_number(np.interp(self.step, steps, values))
            plot = QRectF(box.left() + 50, top + 17, box.width() - 58, max(4, height - 21))
            write(painter, QRectF(plot.left(), top, plot.width(), 16), f"{name}: {now}", theme.text)
            for value, y in ((values.max(), plot.top()), (values.min(), plot.bottom() - 12)):
                tick = QRectF(box.left(), y, 46, 12)
                write(painter, tick, short_number(value), theme.muted, _Align.AlignRight, 10)
            painter.setPen(QPen(QColor(theme.border), 1))
            painter.drawRect(plot)
            xs = plot.left() + plot.width() * np.append(steps, min(self.step, self._last)) / self._last
            ys = plot.bottom() - plot.height() * (values - values.min()) / (np.ptp(values) or 1)
            painter.setPen(QPen(QColor(theme.accent), 1.6))
            painter.drawPolyline([QPointF(x, y) for x, y in zip(xs.tolist(), ys.tolist())])
            painter.setPen(QPen(QColor(theme.selected), 1))
            painter.drawLine(QPointF(xs[-1], plot.top()), QPointF(xs[-1], plot.bottom()))
