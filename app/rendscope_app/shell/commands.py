"""The menus and the buttons that every page shares."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu

from rendscope_app.model.selection import and_more
from rendscope_app.shell.help import Manual, show_about
from rendscope_app.shell.start_page import open_recent
from rendscope_app.tools.registry import MODES
from rendscope_app.ui.choosing import ask_folder
from rendscope_app.ui.export_dialog import ExportDialog
from rendscope_app.ui.page import Page
from rendscope_app.ui.palette import Command, CommandList, commands_of
from rendscope_app.ui.widgets import add_action, enable
from rendscope_resources import samples

if TYPE_CHECKING:
    from rendscope_app.shell.window import Window

_Key = QKeySequence.StandardKey
_PANELS = {"second view": "Ctrl+3", "side panel": "Ctrl+4", "timeline": "Ctrl+5"}


class Commands(QObject):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._window, self._state, self._page_menus = window, window.state, list[QMenu]()
        self.menus = {
            title[1:]: window.menuBar().addMenu(title) for title in ("&File", "&Edit", "&View", "&Help")
        }
        self._add_file_menu(self.menus["File"])
        edit, undo = self.menus["Edit"], window.state.undo
        self.undo = add_action(edit, "&Undo", undo, _Key.Undo, icon="undo-2")
        self.redo = add_action(
            edit, "&Redo", partial(undo, again=True), "Ctrl+Shift+Z", "Ctrl+Y", icon="redo-2"
        )
        self.cancel = add_action(edit, "&Cancel all work", window.state.cancel, "Ctrl+.")
        self._add_view_menu(self.menus["View"])
        add_action(
            menu := self.menus["Help"], "&Manual", lambda: Manual(window), "Shift+F1", icon="circle-help"
        )
        add_action(menu, "&Command palette…", self._palette, "Ctrl+K", "Ctrl+Shift+P")
        add_action(menu, "&Shortcuts…", self._shortcuts, "F1")
        add_action(menu, "&About", partial(show_about, window))
        for signal in (window.state.jobs.changed, window.state.edited, window.state.documents_changed):
            signal.connect(self._enable)

    def _add_file_menu(self, menu: QMenu) -> None:
        window, dialogs = self._window, self._window.dialogs
        self.open = add_action(
            menu, "&Open…", lambda: window.page.choose_files(), _Key.Open, icon="folder-open"
        )
        add_action(menu, "Open a &folder of views…", self._open_folder, "Ctrl+Shift+O")
        self.recent = menu.addMenu("Open &recent")
        self.recent.aboutToShow.connect(self._list_recent)
        examples = menu.addMenu("Open a s&ample")
        for path in samples():
            add_action(examples, path.name, partial(self._state.open, [path]))
        menu.addSeparator()
        self.save = add_action(menu, "&Save", dialogs.save, _Key.Save, icon="save")
        self.save_as = add_action(menu, "Save the &workspace as…", dialogs.save_workspace, "Ctrl+Shift+S")
        self.export = add_action(menu, "&Export…", partial(self._export, False), "Ctrl+E", icon="file-output")
        self.figure = add_action(menu, "Export a fi&gure…", partial(self._export, True), "Ctrl+Shift+E")
        menu.addSeparator()
        self.close = add_action(menu, "&Close", self._close, "Ctrl+W")
        self.close_all = add_action(menu, "Close a&ll", dialogs.close_all, "Ctrl+Shift+W")
        add_action(menu, "&Quit", window.close, "Ctrl+Q")

    def _add_view_menu(self, menu: QMenu) -> None:
        window, tip = self._window, "The open documents, and what was found in them"
        self.modes = {
            "": add_action(menu, "&Document", window.leave_mode, "Ctrl+Shift+D", icon="eye", tip=tip)
        }
        self.follows: dict[str, QAction] = {}
        for name, mode in MODES.items():
            enter = partial(window.set_mode, name, follow=not mode.follow)
            self.modes[name] = add_action(menu, mode.title, enter, mode.key, icon=mode.icon, tip=mode.tip)
            if mode.follow:
                self.follows[name] = add_action(
                    menu, mode.follow[0], partial(window.set_mode, name), mode.follow[1]
                )
        menu.addSeparator()
        add_action(menu, "&Next stage or step", lambda: window.page.step(1), "]", "Ctrl+Right")
        add_action(menu, "&Previous stage or step", lambda: window.page.step(-1), "[", "Ctrl+Left")
        add_action(menu, "Next f&ile or pane", lambda: window.page.step_file(1), "Ctrl+PgDown")
        add_action(menu, "Previous fi&le or pane", lambda: window.page.step_file(-1), "Ctrl+PgUp")
        menu.addSeparator()
        add_action(menu, "&Fit", lambda: window.page.fit(), "Ctrl+0")
        add_action(menu, "Zoom in", lambda: window.page.zoom_by(1.4), _Key.ZoomIn, "Ctrl+=")
        add_action(menu, "Zoom out", lambda: window.page.zoom_by(1 / 1.4), _Key.ZoomOut)
        add_action(menu, "&Zoom to selection", self._state.zoom_requested.emit, "Ctrl+1")
        add_action(menu, "&Clear selection", lambda: window.page.escape(), "Esc")
        menu.addSeparator()
        self.panels = {
            name: add_action(menu, name.capitalize(), partial(self._toggle, name), key)
            for name, key in _PANELS.items()
        }
        for action in self.panels.values():
            action.setCheckable(True)
        self.restore = add_action(menu, "&Restore the panels", self._restore)
        themes, group = menu.addMenu("&Theme"), QActionGroup(self)
        self.themes = {
            name: add_action(themes, title, partial(window.choose_theme, name))
            for name, title in (("", "As the &system"), ("light", "&Light"), ("dark", "&Dark"))
        }
        for name, action in self.themes.items():
            group.addAction(action).setCheckable(True)
            action.setChecked(name == window.theme_name)

    def show_page(self, page: Page) -> None:
        if page.menus != self._page_menus:
            bar = self._window.menuBar()
            for menu in self._page_menus:
                bar.removeAction(menu.menuAction())
            for menu in page.menus:
                bar.insertMenu(self.menus["Help"].menuAction(), menu)
            self._page_menus = list(page.menus)
        self._enable()

    def _enable(self) -> None:
        state, page, mode = self._state, self._window.page, self._window.mode
        history = state.current.history if state.current and not mode else None
        self.modes[mode].setChecked(True)
        for name, action in self.panels.items():
            action.setChecked(name in page.panels and not page.panels[name].isHidden())
        can_export = mode or (state.current and state.current.loaded)
        enable(
            *((action, can_export) for action in (self.export, self.figure)),
            *((action, state.documents) for action in (self.save, self.save_as, *self.follows.values())),
            *((self.modes[name], name == mode or each.is_available(state)) for name, each in MODES.items()),
            *((action, name in page.panels) for name, action in self.panels.items()),
            (self.close, state.current or mode),
            (self.close_all, state.documents or state.kept),
            (self.cancel, state.jobs.active),
            (self.undo, history and history.done),
            (self.redo, history and history.undone),
        )

    def _toggle(self, name: str) -> None:
        self._window.page.panels[name].setVisible(self.panels[name].isChecked())

    def _restore(self) -> None:
        self._window.page.restore({})
        self._enable()

    def _close(self) -> None:
        self._window.set_mode("") if self._window.mode else self._window.dialogs.close(self._state.current)

    def _open_folder(self) -> None:
        if folder := ask_folder(self._window, self._state, "Open a folder of views"):
            self._state.open([folder])

    def _export(self, figure: bool) -> None:
        page = self._window.page
        ExportDialog(self._window, self._state, page.exports(), figure).run(page.files)

    def _list_recent(self) -> None:
        self.recent.clear()
        for paths in self._state.recent:
            title = and_more(paths[0], len(paths))
            add_action(self.recent, title.replace("&", "&&"), partial(open_recent, self._state, paths))
        if self.recent.isEmpty():
            self.recent.addAction("Nothing yet").setEnabled(False)

    def _palette(self) -> None:
        CommandList(self._window, "Commands", [each for each in commands_of(self._window) if each.run]).open()

    def _shortcuts(self) -> None:
        keyed = [each for each in commands_of(self._window) if each.keys]
        gestures = [Command(*pair) for pair in self._window.page.GESTURES.items()]
        CommandList(self._window, "Shortcuts", keyed + gestures).open()
