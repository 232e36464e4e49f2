"""Short ways to make the usual widgets."""

from collections.abc import Callable, Sequence
from html import escape
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy import ndarray
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction, QColor, QIcon, QKeySequence, QPainter, QPen, QPixmap, QTransform
from PySide6.QtWidgets import (
    QBoxLayout,
    QHBoxLayout,
    QHeaderView,
    QLabel,
    QListWidget,
    QListWidgetItem,
    QMenu,
    QSplitter,
    QTableView,
    QTableWidget,
    QTableWidgetItem,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from rendscope_app.views.items import as_path

_Widget = TypeVar("_Widget", bound=QWidget)
Margins = tuple[int, int, int, int]
Part = QWidget | QBoxLayout | None  # None is a stretch


def make(kind: type[_Widget], *arguments: Any, **properties: Any) -> _Widget:
    """Qt takes any property as a keyword, but its type stubs list only a class's own."""
    return kind(*arguments, **properties)


def label(text: str = "", name: str = "", wrap: bool = False) -> QLabel:
    """Always plain text, as names come from files."""
    widget = make(QLabel, text, objectName=name, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    widget.setMinimumWidth(1)  # a long text is cut rather than widening the window
    return widget


def as_tip(*lines: str) -> str:
    """A tooltip guesses whether it is markup, so it is always given some."""
    return f"<p>{'<br>'.join(map(escape, lines))}</p>"


def button(
    text: str, action: Callable[[], object] | None = None, tip: str = "", checkable: bool = False
) -> QToolButton:
    widget = make(
        QToolButton,
        text=text.replace("&", "&&"),
        toolTip=tip,
        checkable=checkable,
        accessibleName=tip or text,
    )
    if action:
        widget.clicked.connect(lambda: action())
    return widget


def add_action(
    menu: QMenu, text: str, action: Callable[[], object], *keys: str | QKeySequence.StandardKey
) -> QAction:
    entry = menu.addAction(text)
    # A key that stands twice, as it does on some systems, would be ambiguous and never fire.
    entry.setShortcuts(list({QKeySequence(key).toString(): QKeySequence(key) for key in keys}.values()))
    entry.triggered.connect(lambda: action())
    return entry


def action_button(text: str, action: Callable[[], object], tip: str = "") -> QToolButton:
    """With a border, for a panel, where a bare word would not look like a button."""
    widget = button(text, action, tip)
    widget.setObjectName("action")
    widget.setAccessibleName(text)
    return widget


def _fill(layout: QBoxLayout, parts: Sequence[Part], margins: Margins, spacing: int) -> QBoxLayout:
    layout.setContentsMargins(*margins)
    layout.setSpacing(spacing)
    for part in parts:
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QWidget):
            layout.addWidget(part)
        else:
            layout.addLayout(part)
    return layout


def row(
    parent: QWidget | None, *parts: Part, margins: Margins = (0, 0, 0, 0), spacing: int = 6
) -> QBoxLayout:
    return _fill(QHBoxLayout(parent) if parent else QHBoxLayout(), parts, margins, spacing)


def column(
    parent: QWidget | None, *parts: Part, margins: Margins = (0, 0, 0, 0), spacing: int = 6
) -> QBoxLayout:
    return _fill(QVBoxLayout(parent) if parent else QVBoxLayout(), parts, margins, spacing)


def thumbnail(segments: ndarray, colour: str, width: int, height: int, ratio: float) -> QPixmap:
    pixmap = QPixmap(int(width * ratio), int(height * ratio))
    pixmap.setDevicePixelRatio(ratio)
    pixmap.fill(Qt.GlobalColor.transparent)
    if len(segments):
        low, high = segments.min((0, 1)), segments.max((0, 1))
        scale = (np.array([width - 4, height - 4]) / (high - low + 1e-12)).min()
        with QPainter(pixmap) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(colour), 1))
            painter.setTransform(QTransform(1, 0, 0, -1, width / 2, height / 2))
            painter.drawPath(as_path((segments - (low + high) / 2) * scale))
    return pixmap


class Check(NamedTuple):
    text: str
    checked: bool
    colour: str | None = None


class CheckList(QListWidget):
    toggled = Signal(int, bool)

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.itemChanged.connect(
            lambda item: self.toggled.emit(self.row(item), item.checkState() == Qt.CheckState.Checked)
        )

    def set_rows(self, rows: Sequence[Check]) -> None:
        """Rows are changed in place, which keeps the focus and the scroll position."""
        self.blockSignals(True)
        while self.count() > len(rows):
            self.takeItem(self.count() - 1)
        for number, (text, checked, colour) in enumerate(rows):
            item = self.item(number) or QListWidgetItem(self)
            item.setText(text)
            item.setToolTip(as_tip(text, *filter(None, [self.toolTip()])))
            item.setCheckState(Qt.CheckState.Checked if checked else Qt.CheckState.Unchecked)
            swatch = QPixmap(10, 10)
            swatch.fill(QColor(colour or "white"))
            item.setIcon(QIcon(swatch) if colour else QIcon())
        self.blockSignals(False)


def plain_table(table: QTableView, name: str, row_height: int, widths: Sequence[int]) -> None:
    """Rows that are selected whole. The first column takes the room that the others' `widths` leave."""
    table.setAccessibleName(name)
    table.setShowGrid(False)
    table.setWordWrap(False)
    table.setTabKeyNavigation(False)
    table.setEditTriggers(QTableView.EditTrigger.NoEditTriggers)
    table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
    table.verticalHeader().hide()
    table.verticalHeader().setDefaultSectionSize(row_height)
    header = table.horizontalHeader()
    header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
    header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
    header.setHighlightSections(False)
    for number, width in enumerate(widths, 1):
        header.resizeSection(number, width)


class Pairs(QTableWidget):
    """A table of names, each with a value."""

    def __init__(self, name: str, value: str, width: int) -> None:
        super().__init__(0, 2)
        self.setHorizontalHeaderLabels([name, value])
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        plain_table(self, name, 24, [width])
        self.setTextElideMode(Qt.TextElideMode.ElideLeft)  # long names differ at their ends
        self.pairs: list[tuple[str, str]] = []

    def set_pairs(self, pairs: list[tuple[str, str]]) -> None:
        if pairs != self.pairs:
            self.pairs = pairs
            self.setCurrentCell(-1, -1)
            self.setRowCount(len(pairs))
            for number, pair in enumerate(pairs):
                for place, text in enumerate(pair):
                    self.setItem(number, place, cell := QTableWidgetItem(text))
                    cell.setToolTip(as_tip(text))


def workspace(page: QWidget, left: QWidget, middle: QWidget, right: QWidget, bottom: QWidget) -> None:
    """Lay out a page of the window: panels on both sides of the views, and a timeline under them all."""
    across = QSplitter(handleWidth=1)
    for part in (left, middle, right):
        across.addWidget(part)
    across.setSizes([220, 1000, 300])
    across.setStretchFactor(1, 1)
    left.setMinimumWidth(210)
    right.setMinimumWidth(300)
    column(page, across, bottom, spacing=0).setStretch(0, 1)
