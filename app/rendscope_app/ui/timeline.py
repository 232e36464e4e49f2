"""The bar under the views, which walks through the stages of the network or the steps of a sample."""

import re
from collections.abc import Callable, Mapping, Sequence

from PySide6.QtWidgets import QButtonGroup, QFrame, QSizePolicy

from rendscope_app.model import stages
from rendscope_app.model.state import State
from rendscope_app.ui.widgets import button, column, label, row

_BLOCK_CAPTION = "The fragments after {}. Those with similar features have similar colours."


class Timeline(QFrame):
    """A row of steps between two arrows, over a sentence about the current one."""

    def __init__(self, noun: str, move: Callable[[int], None]) -> None:
        super().__init__()
        self.setObjectName("timeline")
        self.buttons = QButtonGroup(self)
        self._steps = row(None, spacing=2)
        self.sentence = label(name="muted")
        self.sentence.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.back = button("", lambda: move(-1), f"Previous {noun} ([)", icon="chevron-left")
        self.forward = button("", lambda: move(1), f"Next {noun} (])", icon="chevron-right")
        steps = row(None, self.back, self._steps, self.forward, None)
        self.rows = column(self, steps, self.sentence, margins=(10, 4, 8, 4), spacing=1)

    def set_steps(self, steps: Sequence[tuple[str, str]]) -> None:
        """Each has a text and a tooltip."""
        for old in self.buttons.buttons():
            self.buttons.removeButton(old)
            old.hide()
            old.deleteLater()
        for number, (text, tip) in enumerate(steps):
            self.buttons.addButton(button(text, tip=tip, checkable=True), number)
            self._steps.addWidget(self.buttons.button(number))


class StageTimeline(Timeline):
    def __init__(self, state: State, captions: Mapping[str, str]) -> None:
        super().__init__("stage", state.step_stage)
        self._state, self._names, self._captions = state, list[str](), captions
        self.buttons.idClicked.connect(lambda number: state.set_stage(self._names[number]))
        state.content_changed.connect(self._show_stages)
        state.look_changed.connect(self._show_stages)

    def _show_stages(self) -> None:
        state = self._state
        if self._names != stages.stage_names(state.blocks):
            self._names = stages.stage_names(state.blocks)
            titles = list(map(stages.title_of, self._names))
            # Blocks after the first show only their number.
            self.set_steps([(re.sub(r"\D+(?!1$)(\d+)$", r"\1", title), title) for title in titles])
        self.buttons.button(self._names.index(state.stage)).setChecked(True)
        title = stages.title_of(state.stage).lower()
        self.sentence.setText(self._captions.get(state.stage, _BLOCK_CAPTION.format(title)))
