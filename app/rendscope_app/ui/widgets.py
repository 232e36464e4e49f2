"""Short ways to make the usual widgets."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from html import escape
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy import ndarray
from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import (
    QAction,
    QActionGroup,
    QColor,
    QIcon,
    QKeySequence,
    QPainter,
    QPen,
    QPixmap,
    QTransform,
)
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QHeaderView,
    QLabel,
    QMenu,
    QSlider,
    QSplitter,
    QTableView,
    QTableWidget,
    QTableWidgetItem,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from rendscope_app.ui.icons import set_icon
from rendscope_app.ui.items import as_path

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


def legend(text: str = "") -> QLabel:
    """Rich text, so never a name from a file."""
    widget = label(text, "muted")
    widget.setTextFormat(Qt.TextFormat.RichText)
    return widget


def as_tip(*lines: str) -> str:
    """A tooltip guesses whether it is markup, so it is always given some."""
    return f"<p>{'<br>'.join(map(escape, lines))}</p>"


def button(
    text: str,
    action: Callable[[], object] | None = None,
    tip: str = "",
    checkable: bool = False,
    icon: str = "",
) -> QToolButton:
    """With an `icon`, the text is left to the tooltip."""
    widget = make(
        QToolButton,
        text=text.replace("&", "&&"),
        toolTip=tip,
        checkable=checkable,
        accessibleName=tip or text,
    )
    if icon:
        set_icon(widget, icon)
    if action:
        widget.clicked.connect(lambda: action())
    return widget


def menu_button(text: str, menu: QMenu) -> QToolButton:
    widget = button(f"{text} ▾")
    widget.setMenu(menu)
    widget.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
    return widget


def add_action(
    menu: QMenu,
    text: str,
    action: Callable[[], object],
    *keys: str | QKeySequence.StandardKey,
    icon: str = "",
    tip: str = "",
) -> QAction:
    entry = menu.addAction(text)
    # A key that stands twice, as it does on some systems, would be ambiguous and never fire.
    entry.setShortcuts(list({QKeySequence(key).toString(): QKeySequence(key) for key in keys}.values()))
    key = entry.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
    entry.setToolTip(as_tip(f"{entry.iconText()} ({key})" if key else entry.iconText(), *filter(None, [tip])))
    entry.triggered.connect(lambda: action())
    if icon:
        set_icon(entry, icon)
    return entry


def segments(actions: Iterable[QAction]) -> QFrame:
    """Tools or modes, of which one is in use. The frame tells them from the actions beside them."""
    frame = make(QFrame, objectName="segments")
    layout, group = row(frame, margins=(1, 1, 1, 1), spacing=0), QActionGroup(frame)
    for action in actions:
        group.addAction(action).setCheckable(True)
        layout.addWidget(
            widget := make(QToolButton, toolButtonStyle=Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        )
        widget.setDefaultAction(action)
    return frame


def enable(*pairs: tuple[QAction | QWidget, object]) -> None:
    for each, wanted in pairs:
        each.setEnabled(bool(wanted))


def splitter(*parts: QWidget, sizes: Sequence[int], vertical: bool = False) -> QSplitter:
    way = Qt.Orientation.Vertical if vertical else Qt.Orientation.Horizontal
    widget = QSplitter(way, handleWidth=1, childrenCollapsible=False)
    for part in parts:
        widget.addWidget(part)
    widget.setSizes(sizes)
    return widget


class ShareSlider(QWidget):
    """A titled slider from `least` to 1."""

    def __init__(self, title: str, least: float, moved: Callable[[float], object], tip: str) -> None:
        super().__init__()
        self.slider = make(
            QSlider, Qt.Orientation.Horizontal, minimum=round(100 * least), maximum=100, accessibleName=title
        )
        self._value = label()
        row(self, make(QLabel, title, minimumWidth=116), self.slider, self._value)
        self.setToolTip(tip)
        self.slider.valueChanged.connect(lambda value: moved(value / 100))

    def show_value(self, value: float) -> None:
        with QSignalBlocker(self.slider):
            self.slider.setValue(round(100 * value))
        self._value.setText(f"{value:.2f}")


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
    texts: Sequence[str]  # one for each column
    checked: bool
    colour: str | None = None


class CheckTable(QTableWidget):
    """Rows that can be ticked, each perhaps with a swatch."""

    toggled = Signal(int, bool)

    def __init__(self, name: str, headers: Sequence[str], widths: Sequence[int] = ()) -> None:
        super().__init__(0, len(headers))
        self.setHorizontalHeaderLabels(headers)
        plain_table(self, name, 22, widths)
        self.setSelectionMode(QTableView.SelectionMode.NoSelection)
        self.itemChanged.connect(
            lambda item: self.toggled.emit(item.row(), item.checkState() == Qt.CheckState.Checked)
        )

    def set_rows(self, rows: Sequence[Check]) -> None:
        """Rows are changed in place, which keeps the focus and the scroll position."""
        with QSignalBlocker(self):
            self.setRowCount(len(rows))
            for number, (texts, checked, colour) in enumerate(rows):
                for place, text in reversed(list(enumerate(texts))):
                    if not (item := self.item(number, place)):
                        self.setItem(number, place, item := QTableWidgetItem())
                    item.setText(text)
                assert item
                item.setToolTip(as_tip(texts[0], *filter(None, [self.toolTip()])))
                item.setCheckState(Qt.CheckState.Checked if checked else Qt.CheckState.Unchecked)
                item.setData(Qt.ItemDataRole.DecorationRole, QColor(colour) if colour else None)


def plain_table(table: QTableView, name: str, row_height: int, widths: Sequence[int]) -> None:
    """Rows that are selected whole. The first column takes the room that the others' `widths` leave."""
    table.setAccessibleName(name)
    table.setShowGrid(False)
    table.setWordWrap(False)
    table.setTextElideMode(Qt.TextElideMode.ElideMiddle)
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


class _Cell(QTableWidgetItem):
    def __init__(self, text: str, icon_of: Callable[[str], QIcon] | None) -> None:
        super().__init__(text)
        self._icon = cache(partial(icon_of, text)) if icon_of else None

    def data(self, role: int) -> Any:
        return self._icon() if self._icon and role == Qt.ItemDataRole.DecorationRole else super().data(role)


class Pairs(QTableWidget):
    """A table of names, each with a value."""

    def __init__(self, name: str, value: str, width: int) -> None:
        super().__init__(0, 2)
        self.setHorizontalHeaderLabels([name, value])
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        plain_table(self, name, 24, [width])
        self.setWordWrap(True)
        self.icon_of: Callable[[str], QIcon] | None = None  # asked when a name comes into sight
        self.pairs: list[tuple[str, str]] = []

    def set_pairs(self, pairs: list[tuple[str, str]]) -> None:
        if pairs != self.pairs:
            self.pairs = pairs
            self.setCurrentCell(-1, -1)
            self.setRowCount(len(pairs))
            for number, pair in enumerate(pairs):
                for place, text in enumerate(pair):
                    self.setItem(number, place, cell := _Cell(text, None if place else self.icon_of))
                    cell.setToolTip(as_tip(text))
