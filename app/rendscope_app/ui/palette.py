"""A command palette and a list of the shortcuts. Both are read off a window, so neither can fall behind it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import (
    QAbstractButton,
    QComboBox,
    QDialog,
    QHeaderView,
    QLineEdit,
    QMainWindow,
    QMenu,
    QMenuBar,
    QToolButton,
    QTreeWidget,
    QTreeWidgetItem,
)

from rendscope_app.ui.widgets import column, make

_LIST_KEYS = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)


class Command(NamedTuple):
    title: str
    keys: str = ""
    run: Callable[[], object] | None = None  # None while it cannot be used


def _plain(text: str) -> str:
    return re.sub("&(.)", r"\1", text)


def _menu_commands(menu: QMenu | QMenuBar, path: str = "") -> Iterator[Command]:
    for action in menu.actions():
        title = path + _plain(action.text())
        if isinstance(inner := action.menu(), QMenu):
            inner.aboutToShow.emit()  # some menus fill themselves then
            yield from _menu_commands(inner, f"{title}: ")
        elif not action.isSeparator():
            keys = " or ".join(
                key.toString(QKeySequence.SequenceFormat.NativeText) for key in action.shortcuts()
            )
            yield Command(title, keys, action.trigger if action.isEnabled() and action.isVisible() else None)


def _choose(box: QComboBox, number: int) -> None:
    box.setCurrentIndex(number)
    box.activated.emit(number)


def commands_of(window: QMainWindow) -> list[Command]:
    """Every entry of its menus, and every button and choice in sight."""
    commands = list(_menu_commands(window.menuBar()))
    widgets: list[QAbstractButton | QComboBox] = [
        *window.findChildren(QAbstractButton),
        *window.findChildren(QComboBox),
    ]
    for widget in widgets:
        if widget.window() is not window or not widget.isVisible() or not widget.isEnabled():
            continue
        if isinstance(widget, QComboBox):
            commands += [
                Command(f"{widget.accessibleName()}: {widget.itemText(n)}", "", partial(_choose, widget, n))
                for n in range(widget.count())
            ]
        elif not (isinstance(widget, QToolButton) and widget.defaultAction()):  # the menus have those
            text, title = _plain(widget.text()), widget.accessibleName()
            if len(text) >= 3 and text.lower() not in title.lower():
                title = f"{text}: {title}" if title else text
            commands += [Command(" ".join(title.split()), "", widget.click)] if title else []
    return commands


class CommandList(QDialog):
    """Typing narrows the list to the lines that hold every word, and Enter runs the chosen one."""

    def __init__(self, window: QMainWindow, title: str, commands: Sequence[Command]) -> None:
        super().__init__(window)
        self._commands = commands
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.search = make(QLineEdit, placeholderText="Type to search", accessibleName="Search")
        self.lines = make(
            QTreeWidget, columnCount=2, headerHidden=True, rootIsDecorated=False, accessibleName=title
        )
        self.lines.setFocusProxy(self.search)
        self.lines.header().setStretchLastSection(False)
        self.lines.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.lines.header().setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)
        column(self, self.search, self.lines, margins=(10, 10, 10, 10))
        self.resize(680, 520)
        self.search.textChanged.connect(self._narrow)
        self.search.returnPressed.connect(self._run)
        self.lines.itemClicked.connect(self._run)
        self._narrow("")

    def _narrow(self, text: str) -> None:
        words = text.lower().split()
        self.shown = [
            each for each in self._commands if all(w in f"{each.title} {each.keys}".lower() for w in words)
        ]
        self.lines.clear()
        self.lines.addTopLevelItems([QTreeWidgetItem([each.title, each.keys]) for each in self.shown])
        self.lines.setCurrentIndex(self.lines.model().index(0, 0))

    def _run(self) -> None:
        row = self.lines.currentIndex().row()
        if row >= 0 and (run := self.shown[row].run):
            self.accept()
            run()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _LIST_KEYS:
            self.lines.keyPressEvent(event)
            event.accept()
        else:
            super().keyPressEvent(event)
