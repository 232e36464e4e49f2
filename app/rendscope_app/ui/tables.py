"""Tables of text, with ticks, swatches or thumbnails."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy import ndarray
from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QColor, QIcon, QPainter, QPixmap, QTransform
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTableView, QTableWidget, QTableWidgetItem

from rendscope_app.ui.icons import swatch, untinted
from rendscope_app.ui.items import as_path
from rendscope_app.ui.widgets import as_tip

ROW_HEIGHT = 21


def thumbnail(segments: ndarray, colour: str, view: QAbstractItemView) -> QIcon:
    """Segments (S, 2, 2) with y up, as large as the view's icons."""
    side, ratio = view.iconSize().width(), view.devicePixelRatioF()
    pixmap = QPixmap(view.iconSize() * ratio)
    pixmap.setDevicePixelRatio(ratio)
    pixmap.fill(Qt.GlobalColor.transparent)
    if len(segments):
        low, high = segments.min((0, 1)), segments.max((0, 1))
        with QPainter(pixmap) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QColor(colour))
            painter.setTransform(QTransform(1, 0, 0, -1, side / 2, side / 2))
            painter.drawPath(as_path((segments - (low + high) / 2) * (side - 4) / np.max(high - low + 1e-12)))
    return untinted(pixmap)


def plain_table(table: QTableView, name: str, row_height: int, widths: Sequence[int]) -> None:
    """Rows are selected whole. The first column takes the room that the `widths` of the others leave."""
    table.setAccessibleName(name)
    table.setShowGrid(False)
    table.setTextElideMode(Qt.TextElideMode.ElideMiddle)
    table.setWordWrap(False)
    table.setTabKeyNavigation(False)
    table.setEditTriggers(QTableView.EditTrigger.NoEditTriggers)
    table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
    table.verticalHeader().hide()
    table.verticalHeader().setMinimumSectionSize(ROW_HEIGHT)
    table.verticalHeader().setDefaultSectionSize(row_height)
    header = table.horizontalHeader()
    header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
    header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
    header.setHighlightSections(False)
    for number, width in enumerate(widths, 1):
        header.resizeSection(number, width)


class Row(NamedTuple):
    texts: Sequence[str]  # one for each column
    colour: str | None = None  # of its swatch
    checked: bool | None = None  # None gives it no tick box


class _Cell(QTableWidgetItem):
    """Asks for its thumbnail only when it is painted, as a drawing may have thousands of blocks."""

    icon_of: Callable[[str], QIcon] | None = None

    def data(self, role: int) -> Any:
        is_icon = role == Qt.ItemDataRole.DecorationRole
        return self.icon_of(self.text()) if self.icon_of and is_icon else super().data(role)


class Table(QTableWidget):
    toggled = Signal(int, bool)  # a row, and whether a person has ticked it

    def __init__(self, name: str, headers: Sequence[str], *widths: int, row_height: int = ROW_HEIGHT) -> None:
        super().__init__(0, len(headers))
        self.rows: Sequence[Row] = []
        self.icon_of: Callable[[str], QIcon] | None = None  # a thumbnail for the text of a first cell
        self.setHorizontalHeaderLabels(headers)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        plain_table(self, name, row_height, widths)
        self.itemChanged.connect(self._toggle)

    def _toggle(self, cell: QTableWidgetItem) -> None:
        self.rows = []  # the ticks on the screen no longer match them
        self.toggled.emit(cell.row(), cell.checkState() == Qt.CheckState.Checked)

    def set_rows(self, rows: Sequence[Row]) -> None:
        """Cells are changed in place, which keeps the focus and the scroll position."""
        if rows and rows == self.rows:
            return
        self.rows = rows
        with QSignalBlocker(self):
            self.setRowCount(len(rows))
            for number, (texts, colour, checked) in enumerate(rows):
                for place, text in enumerate(texts):
                    if not isinstance(cell := self.item(number, place), _Cell):
                        self.setItem(number, place, cell := _Cell())
                    cell.setText(text)
                    cell.setToolTip(as_tip(*filter(None, [text, self.toolTip()])))
                    if not place:
                        cell.icon_of = self.icon_of
                        cell.setData(Qt.ItemDataRole.DecorationRole, colour and swatch(colour))
                    if not place and checked is not None:
                        cell.setCheckState(Qt.CheckState.Checked if checked else Qt.CheckState.Unchecked)

    def mark(self, number: int) -> None:
        """Highlight a row, or none with -1, and send no signal."""
        with QSignalBlocker(self):
            self.setCurrentCell(number, 0)
