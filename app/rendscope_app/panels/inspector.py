"""The facts about the selected thing."""

from rendscope_app.panels.facts import Facts
from rendscope_app.state import State


class Inspector(Facts):
    def __init__(self, state: State) -> None:
        super().__init__("Click a symbol, a curve, a node or a fragment in either view.")
        self._state = state
        state.selection_changed.connect(self._refresh)

    def _refresh(self) -> None:
        chosen = self._state.highlight
        self.show_facts(chosen.title, chosen.facts) if chosen else self.show_facts(None)
