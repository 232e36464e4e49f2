"""Text and legends, drawn by the same code on the screen and in a figure."""

import numpy as np
from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QColor, QLinearGradient, QPainter, qGray

from rendscope.features.legends import Legend
from rendscope_app.ui.items import set_font_size
from rendscope_app.ui.theme import Theme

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
    """Draws one line of text, shortened to fit the box, and returns its width."""
    metrics = set_font_size(painter, pixels)
    painter.setPen(QColor(colour))
    text = metrics.elidedText(text, Qt.TextElideMode.ElideMiddle, box.width())
    painter.drawText(box, align | _Align.AlignVCenter, text)
    return metrics.horizontalAdvance(text)


def draw_note(painter: QPainter, box: QRect, text: str, theme: Theme) -> None:
    """A message in the middle of a view that has nothing to show."""
    painter.setPen(QColor(theme.muted))
    painter.drawText(box.adjusted(24, 0, -24, 0), _Align.AlignCenter | Qt.TextFlag.TextWordWrap, text)


def short_number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}".replace("-", "−")


def draw_legend(painter: QPainter, box: QRectF, legend: Legend, theme: Theme) -> None:
    write(painter, QRectF(box.left(), box.top() + 4, box.width(), 18), legend.title, theme.text)
    x, y, swatches = box.left(), box.top() + 24, list(legend.swatches)

    def add_text(text: str, gap: float) -> None:
        nonlocal x
        x += write(painter, QRectF(x, y, max(0, box.right() - x), 16), text, theme.muted, pixels=11) + gap

    if legend.ramp:
        add_text(short_number(legend.ends[0]), 6)
        bar = QRectF(x, y + 3, min(170, box.width() / 2), 10)
        gradient = QLinearGradient(bar.topLeft(), bar.topRight())
        for share, colour in zip(np.linspace(0, 1, len(legend.ramp)).tolist(), legend.ramp):
            gradient.setColorAt(share, QColor(colour))
        painter.fillRect(bar, gradient)
        x = bar.right() + 6
        add_text(short_number(legend.ends[1]), 14)
    if legend.explained:
        shades, whole = _SHADES[::-1] if theme.dark else _SHADES, min(110, box.width() / 4)
        groove = QColor(theme.border).lighter(100 if theme.dark else 107)
        painter.fillRect(QRectF(x, y + 3, whole, 10), groove)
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
