"""The scale, a person's measures, and the total length on each layer."""

from PySide6.QtWidgets import QWidget

from rendscope.geometry.measuring import UNITS
from rendscope_app.kinds.drawing.reviewer import DrawingReviewer
from rendscope_app.model.selection import Pick
from rendscope_app.ui.tables import Row, Table
from rendscope_app.ui.widgets import PANEL_MARGINS, action_button, choice, column, label, row


class MeasuresPanel(QWidget):
    def __init__(self, reviewer: DrawingReviewer) -> None:
        super().__init__()
        self._state, self._reviewer, state = reviewer.state, reviewer, reviewer.state
        self.scale, self.unit = label(name="muted", wrap=True), choice("Show in", UNITS)
        self.reset = action_button("Use the file's scale", reviewer.reset_scale)
        self.measures = Table("Measures", ["Measure", "Size"], 120)
        self.layers = Table("Length by layer", ["Layer", "Length"], 84)
        units = row(None, label("Show in"), self.unit, None, self.reset)
        column(self, units, self.scale, self.measures, self.layers, margins=PANEL_MARGINS)
        self.unit.textActivated.connect(state.set_unit)
        self.measures.itemSelectionChanged.connect(self._select)
        state.selection_changed.connect(self._refresh)  # it follows every change of content or review

    def _select(self) -> None:
        if self.measures.selectedItems():
            self._state.select(Pick("measure", self.measures.currentRow()), zoom=True)

    def _refresh(self) -> None:
        if not (document := self._reviewer.document):
            return
        takeoff, unit, review = document.takeoff, self._state.unit, document.takeoff.review
        self.unit.setCurrentText(unit)
        self.reset.setVisible(bool(review.mm_per_unit))
        self.measures.set_rows(
            [Row((m.title(n), takeoff.size_of(m, unit))) for n, m in enumerate(review.measures)]
        )
        self.measures.setVisible(bool(review.measures))
        self.measures.mark(next(iter(self._state.rows("measure")), -1))
        lengths = takeoff.length_by_layer.items()
        self.layers.set_rows([Row((name, takeoff.quantity(total, unit))) for name, total in lengths])
        how = "To set the scale, measure a distance that you know, and type its true length."
        scale = f"1 unit is {takeoff.mm_per_unit:.6g} mm" if takeoff.mm_per_unit else "The file gives no unit"
        self.scale.setText(f"{scale}, as you set it." if review.mm_per_unit else f"{scale}. {how}")
