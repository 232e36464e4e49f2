"""The stages in order, and the progress of the work that makes them."""

from collections.abc import Mapping

from PySide6.QtWidgets import QButtonGroup, QFrame

from rendscope_app import stages
from rendscope_app.panels.progress import JobProgress
from rendscope_app.panels.widgets import button, column, label, row
from rendscope_app.state import State


class Timeline(QFrame):
    def __init__(self, state: State, captions: Mapping[str, str] | None = None) -> None:
        super().__init__()
        self.setObjectName("timeline")
        self._state, self._names, self._captions = state, list[str](), captions or {}
        self.buttons = QButtonGroup(self)
        self._row = row(None, spacing=2)
        self._caption, self.progress = label(name="muted"), JobProgress(state)
        back = button("‹", lambda: state.step_stage(-1), "Previous stage")
        forward = button("›", lambda: state.step_stage(1), "Next stage")
        controls = row(None, back, self._row, forward, None, self.progress)
        column(
            self, controls, row(None, self._caption, margins=(10, 0, 0, 0)), margins=(8, 6, 8, 6), spacing=3
        )
        self.buttons.idClicked.connect(lambda number: state.set_stage(self._names[number]))
        state.content_changed.connect(self._show_stages)
        state.look_changed.connect(self._show_stages)

    def _show_stages(self) -> None:
        state = self._state
        if self._names != stages.stage_names(state.blocks):
            self._names = stages.stage_names(state.blocks)
            for old in self.buttons.buttons():
                self.buttons.removeButton(old)
                old.hide()
                old.deleteLater()
            for number, name in enumerate(self._names):
                self.buttons.addButton(button(stages.title_of(name), checkable=True), number)
                self._row.addWidget(self.buttons.button(number))
        self.buttons.button(self._names.index(state.stage)).setChecked(True)
        self._caption.setText(self._captions.get(state.stage) or stages.caption_of(state.stage))
