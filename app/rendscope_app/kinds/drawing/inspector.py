"""The inspector of a drawing, which also makes examples and sets the scale."""

from typing import cast

from PySide6.QtCore import QEvent
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QComboBox, QDoubleSpinBox, QWidget

from rendscope.geometry.measuring import UNITS
from rendscope_app.kinds.drawing.reviewer import DrawingReviewer
from rendscope_app.ui.review import Inspector
from rendscope_app.ui.widgets import action_button, column, label, make, row

_HINT = "Click anything in either view. To count any symbol, choose Pick strokes and drag a box around one."


class _Units(QComboBox):
    """Typing "ft" chooses feet, and not the tool whose key is F."""

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ShortcutOverride and cast(QKeyEvent, event).text().isalpha():
            event.accept()
            return True
        return super().event(event)


class DrawingInspector(Inspector):
    _reviewer: DrawingReviewer

    def __init__(self, reviewer: DrawingReviewer) -> None:
        super().__init__(reviewer, _HINT)
        self.length = make(QDoubleSpinBox, decimals=3, maximum=1e9, accessibleName="True length")
        self.length.setButtonSymbols(QDoubleSpinBox.ButtonSymbols.NoButtons)
        self.length.setMinimumWidth(60)
        self.unit = make(_Units, accessibleName="Unit")
        self.unit.addItems(list(UNITS))
        self.find_copies = action_button("Find copies", self.use_as_example, "Use this as an example (Enter)")
        self.scale = action_button(
            "Set scale", self._set_scale, "Scale the drawing so that this is its length"
        )
        self.naming_row.addWidget(self.find_copies)
        self._scaling = QWidget()
        (scaling := row(None, label("True length"), self.length, self.unit, self.scale)).setStretch(1, 1)
        column(
            self._scaling,
            scaling,
            row(None, action_button("Delete", reviewer.remove, "Delete it (Del)"), None),
        )
        self.rows.addWidget(self._scaling)
        self.length.lineEdit().returnPressed.connect(self._set_scale)

    def use_as_example(self) -> None:
        self._reviewer.find(self.name)

    def _set_scale(self) -> None:
        self.length.interpretText()
        self._reviewer.set_scale(self.length.value(), self.unit.currentText())
        self.typed.emit()

    def refresh(self) -> None:
        super().refresh()
        reviewer, items = self._reviewer, self._reviewer.items
        unit, measures = reviewer.state.unit, reviewer.state.rows("measure")
        self.find_copies.setVisible(bool(reviewer.pieces) or (len(items) == 1 and len(items[0].curves) > 0))
        self._scaling.setVisible(bool(measures))
        if measures and reviewer.document:
            takeoff = reviewer.document.takeoff
            factor = takeoff.mm_per_unit / UNITS[unit] if takeoff.mm_per_unit else 1
            self.length.setValue(takeoff.review.measures[measures[0]].length * factor)
            self.unit.setCurrentText(unit)
