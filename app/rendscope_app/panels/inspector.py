"""The facts about the selected thing, and what can be done with it."""

from typing import cast

from PySide6.QtCore import QEvent, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QComboBox, QDoubleSpinBox, QLineEdit, QWidget

from rendscope.geometry.measuring import UNITS
from rendscope_app.panels.facts import Facts
from rendscope_app.panels.widgets import action_button, label, make, row
from rendscope_app.reviewer import Reviewer, Tool
from rendscope_app.state import State

_HINT = (
    "Click a symbol, a curve, a node or a fragment in either view. "
    "To count any symbol, choose Pick strokes and drag a box around one."
)


class _Units(QComboBox):
    """Typing "ft" chooses feet, and not the tool whose key is F."""

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ShortcutOverride and cast(QKeyEvent, event).text().isalpha():
            event.accept()
            return True
        return super().event(event)


class Inspector(Facts):
    typed = Signal()  # a field is done with, and should not swallow the review's keys

    def __init__(self, state: State, reviewer: Reviewer) -> None:
        super().__init__(_HINT)
        self._state, self._reviewer, self._was_picking = state, reviewer, False
        self.label = make(QComboBox, editable=True, accessibleName="Class", minimumContentsLength=8)
        self.label.setLineEdit(typed := QLineEdit())
        self.label.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        self.label.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.length = make(QDoubleSpinBox, decimals=3, maximum=1e9, accessibleName="True length")
        self.length.setButtonSymbols(QDoubleSpinBox.ButtonSymbols.NoButtons)
        self.length.setMinimumWidth(60)
        self.unit = make(_Units, accessibleName="Its unit")
        self.unit.addItems(list(UNITS))
        self.find_copies = action_button("Find copies", self.use_as_example, "Use this as an example (Enter)")
        self.add = action_button("Add as one item", lambda: reviewer.add(self._name), "Count these strokes")
        self.accept = action_button("Accept", reviewer.accept, "Count it whatever its score (A)")
        self.reject = action_button("Reject", reviewer.reject, "Never count it (X)")
        self.reopen = action_button("Reset", reviewer.reopen, "Take the choice back (U)")
        self.scale = action_button(
            "Set scale", self._set_scale, "Scale the drawing so that this is its length"
        )
        self.delete = action_button("Delete", reviewer.remove)
        self._naming, self._scaling = QWidget(), QWidget()
        row(self._naming, label("Class"), self.label, self.find_copies).setStretch(1, 1)
        row(self._scaling, label("Really"), self.length, self.unit, self.scale).setStretch(1, 1)
        self.rows.addWidget(self._naming)
        self.rows.addWidget(self._scaling)
        self.rows.addLayout(row(None, self.accept, self.reject, self.reopen, self.add, self.delete, None))
        typed.returnPressed.connect(self._named)
        self.label.textActivated.connect(self._listed)
        self.length.lineEdit().returnPressed.connect(self._set_scale)
        state.selection_changed.connect(self._refresh)
        reviewer.tool_changed.connect(self._refresh)
        self._refresh()

    @property
    def _name(self) -> str:
        return self.label.currentText().strip()

    def use_as_example(self) -> None:
        self._reviewer.find(self._name)

    def start_naming(self) -> None:
        self.label.setFocus()
        if typed := self.label.lineEdit():
            typed.selectAll()

    def _named(self) -> None:
        name = self._name
        self.typed.emit()
        self._reviewer.relabel(name) if self._reviewer.items else self._reviewer.find(name)

    def _listed(self, name: str) -> None:
        self.typed.emit()
        if any(item.label != name for item in self._reviewer.items):
            self._reviewer.relabel(name)

    def _set_scale(self) -> None:
        self.length.interpretText()
        self._reviewer.set_scale(self.length.value(), self.unit.currentText())
        self.typed.emit()

    def _refresh(self) -> None:
        state, reviewer, chosen = self._state, self._reviewer, self._state.highlight
        self.show_facts(chosen.title, chosen.facts) if chosen else self.show_facts(None)
        items, strokes, measures = reviewer.items, reviewer.rows("curve"), reviewer.rows("measure")
        picking = reviewer.tool == Tool.STROKES
        for widgets, visible in (
            ([self._naming], items or strokes or picking),
            ([self.find_copies], len(items) == 1 or strokes),
            ([self.accept, self.reject, self.reopen], items),
            ([self.add], strokes),
            ([self._scaling, self.delete], measures),
        ):
            for widget in widgets:
                widget.setVisible(bool(visible))
        self.reopen.setEnabled(any(item.status != "open" for item in items))
        # A name stays while it is typed, whatever results arrive, and while its strokes are picked.
        stays = self.label.hasFocus() or (picking and self._was_picking and not items)
        if (items or strokes or picking) and not stays:
            labels = {item.label for item in items} or {reviewer.unused_label()}
            self.label.clear()
            self.label.addItems(reviewer.classes)
            self.label.setCurrentText(labels.pop() if len(labels) == 1 else "")
        self._was_picking = picking and not items
        if measures and (takeoff := state.takeoff):
            factor = takeoff.mm_per_unit / UNITS[state.unit] if takeoff.mm_per_unit else 1
            self.length.setValue(takeoff.review.measures[measures[0]].length * factor)
            self.unit.setCurrentText(state.unit)
