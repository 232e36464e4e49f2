"""The stages of the network in order."""

from collections.abc import Mapping

from PySide6.QtWidgets import QButtonGroup, QFrame

from rendscope_app.model import stages
from rendscope_app.model.state import State
from rendscope_app.ui.widgets import button, column, label, row

_BLOCK_CAPTION = "The fragments' features after {}: alike in colour, alike in meaning."


class Timeline(QFrame):
    def __init__(self, state: State, captions: Mapping[str, str]) -> None:
        super().__init__()
        self.setObjectName("timeline")
        self._state, self._names, self._captions = state, list[str](), captions
        self.buttons, self._row, self._caption = QButtonGroup(self), row(None, spacing=2), label(name="muted")
        back = button("", lambda: state.step_stage(-1), "Previous stage ([)", icon="chevron-left")
        forward = button("", lambda: state.step_stage(1), "Next stage (])", icon="chevron-right")
        self._caption.setIndent(8)
        column(
            self, row(None, back, self._row, forward, None), self._caption, margins=(6, 4, 8, 4), spacing=1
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
                title, block = stages.title_of(name), name.removeprefix(stages.BLOCK)
                text = block if block.isdigit() and block != "1" else title
                self.buttons.addButton(button(text, tip=title, checkable=True), number)
                self._row.addWidget(self.buttons.button(number))
        self.buttons.button(self._names.index(state.stage)).setChecked(True)
        title = stages.title_of(state.stage).lower()
        self._caption.setText(self._captions.get(state.stage, _BLOCK_CAPTION.format(title)))
