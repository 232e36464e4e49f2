"""The main window's way to the library, whose window is built when it is first wanted."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QSettings

from rendscope_app.panels.widgets import add_action

if TYPE_CHECKING:
    from rendscope_app.library.window import LibraryWindow
    from rendscope_app.window import Window


class LibraryMenu(QObject):
    def __init__(self, main: Window, settings: QSettings) -> None:
        super().__init__(main)
        self._main, self._settings = main, settings
        menu = main.menuBar().addMenu("&Library")
        self.find_similar = add_action(menu, "Find &similar", self._find_similar, "Ctrl+L")
        self.find_similar.setToolTip("Search a library for documents shaped like this one")
        add_action(menu, "Show the &library", self._show, "Ctrl+Shift+L")
        add_action(menu, "&Index a folder…", lambda: self._show().build())
        main.state.content_changed.connect(self._enable)
        self._enable()

    @cached_property
    def window(self) -> LibraryWindow:
        from rendscope_app.library.window import LibraryWindow

        return LibraryWindow(self._main, self._settings)

    def _enable(self) -> None:
        self.find_similar.setEnabled(self._main.state.current is not None)

    def _show(self) -> LibraryWindow:
        self.window.show()
        self.window.raise_()
        self.window.activateWindow()
        return self.window

    def _find_similar(self) -> None:
        if document := self._main.state.current:
            self._show().browser.find(document.pages or [document.path])
