"""The file's own layers, and how its strokes are coloured."""

from functools import partial

from PySide6.QtWidgets import QWidget

from rendscope_app.kinds.drawing.layers import COLOURINGS
from rendscope_app.kinds.drawing.reviewer import DrawingReviewer
from rendscope_app.ui.tables import Row, Table
from rendscope_app.ui.theme import category
from rendscope_app.ui.widgets import PANEL_MARGINS, action_button, choice, column, label, row


class LayersPanel(QWidget):
    def __init__(self, reviewer: DrawingReviewer) -> None:
        super().__init__()
        self._reviewer, state = reviewer, reviewer.state
        self.layers, self._skipped = Table("The file's layers", ["Layer"]), label(name="muted", wrap=True)
        self.layers.setSelectionMode(Table.SelectionMode.NoSelection)
        self.colouring = choice("Colour by", COLOURINGS)
        self.all = action_button("All", partial(self._show_all, True), "Show and analyse every layer")
        self.none = action_button("None", partial(self._show_all, False), "Hide every layer")
        controls = row(None, label("Colour by"), self.colouring, None, self.all, self.none)
        column(self, controls, self.layers, self._skipped, margins=PANEL_MARGINS)
        self.layers.toggled.connect(lambda number, on: reviewer.show_layers([number], on))
        self.colouring.textActivated.connect(state.set_colouring)
        for signal in (state.content_changed, state.look_changed, state.edited):
            signal.connect(self._refresh)

    def _show_all(self, visible: bool) -> None:
        self._reviewer.show_layers(range(self.layers.rowCount()), visible)

    def _refresh(self) -> None:
        if not (document := self._reviewer.document):
            return
        drawing, hidden = document.outline.drawing, document.hidden_layers
        self.colouring.setCurrentText(document.state.colouring)
        swatch = category if document.state.colouring == "Layer" else lambda _: None
        self.layers.set_rows(
            [Row([name], swatch(n), n not in hidden) for n, name in enumerate(drawing.layers)]
        )
        skipped = ", ".join(f"{count} × {what}" for what, count in drawing.skipped.items())
        self._skipped.setText(f"Skipped: {skipped}")
        self._skipped.setVisible(bool(skipped))
