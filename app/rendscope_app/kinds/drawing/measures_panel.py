"""The scale, a person's measures, and the total length on each layer."""

from PySide6.QtWidgets import QComboBox, QWidget

from rendscope.geometry.measuring import UNITS
from rendscope_app.kinds.drawing.reviewer import DrawingReviewer
from rendscope_app.model.selection import Pick
from rendscope_app.ui.widgets import Pairs, action_button, column, label, make, row


class MeasuresPanel(QWidget):
    def __init__(self, reviewer: DrawingReviewer) -> None:
        super().__init__()
        self._state, self._reviewer, state = reviewer.state, reviewer, reviewer.state
        self.scale, self.unit = label(name="muted", wrap=True), make(QComboBox, accessibleName="Show in")
        self.unit.addItems(list(UNITS))
        self.reset = action_button("Use the file's scale", reviewer.reset_scale)
        self.measures, self.layers = Pairs("Measure", "Size", 120), Pairs("Layer", "Total length", 120)
        units = row(None, label("Show in"), self.unit, None, self.reset)
        column(self, units, self.scale, self.measures, self.layers, margins=(10, 10, 10, 6))
        self.unit.textActivated.connect(state.set_unit)
        self.measures.itemSelectionChanged.connect(self._select)
        state.selection_changed.connect(self._refresh)  # it follows every change of content or review

    def _select(self) -> None:
        if self.measures.selectedItems():
            self._state.select(Pick("measure", self.measures.currentRow()), zoom=True)

    def _refresh(self) -> None:
        state, takeoff = self._state, self._reviewer.document.takeoff if self._reviewer.document else None
        self.unit.setCurrentText(state.unit)
        self.reset.setVisible(bool(takeoff and takeoff.review.mm_per_unit))
        self.measures.blockSignals(True)
        self.measures.set_pairs(
            [(m.title(n), takeoff.size_of(m, state.unit)) for n, m in enumerate(takeoff.review.measures)]
            if takeoff
            else []
        )
        self.measures.setCurrentCell(next(iter(state.rows("measure")), -1), 0)
        self.measures.blockSignals(False)
        lengths = takeoff.length_by_layer.items() if takeoff else ()
        self.layers.set_pairs(
            [(name, takeoff.quantity(total, state.unit)) for name, total in lengths if takeoff]
        )
        how = "To set the scale, measure a distance that you know, and type its true length."
        if takeoff and takeoff.mm_per_unit:
            source = "as you set it" if takeoff.review.mm_per_unit else f"says the file. {how}"
            self.scale.setText(f"1 unit is {takeoff.mm_per_unit:.6g} mm, {source.rstrip('.')}.")
        else:
            self.scale.setText(f"The file gives no unit. {how}")
