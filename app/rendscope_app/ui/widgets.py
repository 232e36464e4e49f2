"""Short ways to make the usual widgets."""

from collections.abc import Callable, Iterable, Sequence
from html import escape
from typing import Any, TypeVar

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QAction, QActionGroup, QKeySequence, QPainter
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QMenu,
    QSlider,
    QSplitter,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from rendscope_app.ui.icons import set_icon

_Widget = TypeVar("_Widget", bound=QWidget)
Margins = tuple[int, int, int, int]
Part = QWidget | QBoxLayout | None  # None is a stretch
PANEL_MARGINS = 10, 8, 10, 6


def make(kind: type[_Widget], *arguments: Any, **properties: Any) -> _Widget:
    """Qt takes any property as a keyword, but its type stubs list only a class's own."""
    return kind(*arguments, **properties)


class _Label(QLabel):
    """A line that does not fit ends in an ellipsis, and is whole in its tooltip."""

    def _is_cut(self) -> bool:
        return not self.wordWrap() and self.sizeHint().width() > self.width()

    def enterEvent(self, _: Any) -> None:
        is_plain = self.textFormat() == Qt.TextFormat.PlainText
        self.setToolTip((as_tip(self.text()) if is_plain else self.text()) if self._is_cut() else "")

    def paintEvent(self, event: Any) -> None:
        if self.textFormat() != Qt.TextFormat.PlainText or not self._is_cut():
            return super().paintEvent(event)
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width())
        with QPainter(self) as painter:
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignVCenter, text)


def label(text: str = "", name: str = "", wrap: bool = False) -> QLabel:
    """The text is never read as markup, as names come from files."""
    widget = make(_Label, text, objectName=name, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    widget.setMinimumWidth(1)  # a long text is cut rather than widening the window
    return widget


def legend(text: str = "") -> QLabel:
    """A label of rich text. Escape any name that comes from a file."""
    widget = label(text, "muted")
    widget.setTextFormat(Qt.TextFormat.RichText)
    return widget


def as_tip(*lines: str) -> str:
    """A tooltip guesses whether it is markup, so the lines are escaped and made markup."""
    return f"<p>{'<br>'.join(map(escape, lines))}</p>"


def button(
    text: str,
    action: Callable[[], object] | None = None,
    tip: str = "",
    checkable: bool = False,
    icon: str = "",
) -> QToolButton:
    """With an `icon`, the text is left to the tooltip."""
    widget = make(QToolButton, toolTip=tip, checkable=checkable, accessibleName=tip or text)
    widget.setText(text.replace("&", "&&"))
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
    entry.setShortcuts(
        list({QKeySequence(key).toString(): QKeySequence(key) for key in keys if key}.values())
    )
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
        widget = make(QToolButton, toolButtonStyle=Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        widget.setDefaultAction(action)
        action.visibleChanged.connect(lambda own=action, widget=widget: widget.setVisible(own.isVisible()))
        layout.addWidget(widget)
    return frame


def enable(*pairs: tuple[QAction | QWidget, object]) -> None:
    for each, wanted in pairs:
        each.setEnabled(bool(wanted))


def choice(name: str, titles: Iterable[str] = (), tip: str = "") -> QComboBox:
    """`name` is what screen readers and the command palette call it."""
    widget = make(QComboBox, accessibleName=name, toolTip=tip)
    widget.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
    widget.addItems(list(titles))
    return widget


def slider(name: str, minimum: int, maximum: int, value: int = 0) -> QSlider:
    widget = make(QSlider, Qt.Orientation.Horizontal, accessibleName=name, minimum=minimum, maximum=maximum)
    widget.setValue(value)
    return widget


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
        self.slider, self._value = slider(title, round(100 * least), 100), label()
        row(self, make(QLabel, title, minimumWidth=116), self.slider, self._value)
        self.setToolTip(tip)
        self.slider.valueChanged.connect(lambda value: moved(value / 100))

    def show_value(self, value: float) -> None:
        with QSignalBlocker(self.slider):
            self.slider.setValue(round(100 * value))
        self._value.setText(f"{value:.2f}")


def action_button(text: str, action: Callable[[], object], tip: str = "") -> QToolButton:
    """A button with a border, for a panel, where a bare word would not look like a button."""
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
