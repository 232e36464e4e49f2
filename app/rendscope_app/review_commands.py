"""The Review menu: the pointer's tools, and the choices about items."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QActionGroup
from PySide6.QtWidgets import QMenu

from rendscope_app.panels.widgets import add_action
from rendscope_app.reviewer import Tool

if TYPE_CHECKING:
    from rendscope_app.window import Window


class ReviewCommands(QObject):
    def __init__(self, window: Window, menu: QMenu) -> None:
        super().__init__(window)
        self._window, self._state, self._reviewer = window, window.state, window.reviewer
        state, reviewer, self._menu, group = window.state, window.reviewer, menu, QActionGroup(self)
        self.tools = {
            tool: add_action(menu, tool.value[0], partial(self._take, tool), tool.value[1]) for tool in Tool
        }
        for tool, action in self.tools.items():
            action.setCheckable(True)
            action.setToolTip(f"{tool.value[2]} ({tool.value[1]})")
            group.addAction(action)
        self.enter = add_action(menu, "Find copies, or end the measure", self._enter, "Return", "Enter")
        self.back = add_action(menu, "Take back a point", window.panes.sheet.tools.take_back, "Backspace")
        # Elsewhere Enter belongs to the field that is being typed in.
        self.enter.setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
        for widget in (window.panes, window.tabs):
            widget.addAction(self.enter)
        window.inspector.typed.connect(window.panes.sheet.setFocus)
        menu.addSeparator()
        self.next = add_action(menu, "&Next item", partial(reviewer.step, 1), "N")
        self.previous = add_action(menu, "&Previous item", partial(reviewer.step, -1), "P")
        self.all = add_action(menu, "Select a&ll items", reviewer.select_all, "Ctrl+A")
        self.accept = add_action(menu, "&Accept", reviewer.accept, "A")
        self.reject = add_action(menu, "Re&ject or delete", reviewer.remove, "X", "Del")
        self.reopen = add_action(menu, "R&eset", reviewer.reopen, "U")
        self.relabel = add_action(menu, "&Relabel", window.inspector.start_naming, "R")
        self.rename = add_action(menu, "Rename the &class…", self._rename, "F2")
        menu.addSeparator()
        add_action(menu, "L&oad examples…", window.dialogs.load_examples)
        self.save = add_action(menu, "&Save the examples…", window.dialogs.save_examples)
        window.results.table.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        window.results.table.addActions([self.accept, self.reject, self.reopen, self.relabel, self.rename])
        for signal in (state.selection_changed, reviewer.tool_changed):
            signal.connect(self._enable)
        self._enable()

    def _take(self, tool: Tool) -> None:
        self._reviewer.set_tool(tool)
        self._window.panes.sheet.setFocus()
        if tool in (Tool.DISTANCE, Tool.AREA):
            self._window.tabs.setCurrentWidget(self._window.measures)

    def _enter(self) -> None:
        if self._reviewer.tool in (Tool.DISTANCE, Tool.AREA):
            self._window.panes.sheet.tools.finish()
        else:
            self._window.inspector.use_as_example()
            self._window.tabs.setCurrentWidget(self._window.results)

    def _rename(self) -> None:
        self._window.dialogs.rename(self._reviewer.items[0].label)

    def escape(self) -> None:
        """Drops the measure in hand, or else the selection, or else the tool."""
        if (tools := self._window.panes.sheet.tools).points:
            tools.abandon()
        elif self._state.selection:
            self._state.select(None)
        else:
            self._reviewer.set_tool(Tool.SELECT)

    def _enable(self) -> None:
        reviewer, takeoff = self._reviewer, self._state.takeoff
        items, strokes, measuring = (
            reviewer.items,
            reviewer.rows("curve") or reviewer.tool == Tool.STROKES,
            reviewer.tool in (Tool.DISTANCE, Tool.AREA),
        )
        needs = {
            self.enter: measuring or strokes or len(items) == 1,
            self.back: measuring,
            self.reject: items or reviewer.rows("measure"),
            self.relabel: items or strokes,
            self.save: takeoff and takeoff.review.examples,
            **dict.fromkeys((self.accept, self.reopen, self.rename), items),
            **dict.fromkeys((self.next, self.previous, self.all), self._state.shown.items),
        }
        for action in self._menu.actions():
            action.setEnabled(bool(takeoff and needs.get(action, True)))
        for tool, action in self.tools.items():
            action.setChecked(tool == reviewer.tool)
            action.setVisible(self._window.shows_drawing)
