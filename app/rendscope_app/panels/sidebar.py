"""The open files, and a drawing's layers and colouring."""

from functools import partial

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QComboBox, QWidget

from rendscope_app.panels.files import FileList
from rendscope_app.panels.widgets import Check, CheckList, button, column, label, make, row
from rendscope_app.reviewer import Reviewer
from rendscope_app.stages import Layer
from rendscope_app.state import COLOURINGS, State
from rendscope_app.theme import category


class Sidebar(QWidget):
    def __init__(self, state: State, reviewer: Reviewer) -> None:
        super().__init__()
        self._state = state
        self.files = FileList(state)
        self.layers, self.file_layers = CheckList("Show"), CheckList("The file's layers")
        self.colouring = make(QComboBox, accessibleName="Colour by")
        self.colouring.addItems(COLOURINGS)
        self._skipped = label(name="muted", wrap=True)
        self.all_layers, self.no_layers = (
            button(text, partial(self._show_all, reviewer, on), tip)
            for text, on, tip in (("All", True, "Show every layer"), ("None", False, "Hide every layer"))
        )
        layout = column(
            self,
            *(label("Files", "heading"), self.files),
            *(label("Show", "heading"), self.layers),
            *(
                row(None, label("Colour by", "heading"), self.colouring),
                row(None, label("Layers", "heading"), None, self.all_layers, self.no_layers, spacing=0),
                self.file_layers,
            ),
            self._skipped,
            margins=(10, 10, 10, 10),
        )
        layout.setStretchFactor(self.files, 1)
        layout.setStretchFactor(self.file_layers, 2)
        self.layers.toggled.connect(lambda number, on: state.set_layer(list(Layer)[number], on))
        self.file_layers.toggled.connect(lambda number, on: reviewer.show_layers([number], on))
        self.colouring.currentTextChanged.connect(state.set_colouring)
        state.content_changed.connect(self._list_layers)
        state.look_changed.connect(self._list_layers)
        state.edited.connect(self._list_layers)

    def _show_all(self, reviewer: Reviewer, visible: bool) -> None:
        reviewer.show_layers(range(self.file_layers.count()), visible)

    def _list_layers(self) -> None:
        state = self._state
        with QSignalBlocker(self.colouring):
            self.colouring.setCurrentText(state.colouring)
        self.layers.set_rows([Check(layer.value, layer in state.layers) for layer in Layer])
        self.layers.setFixedHeight(self.layers.sizeHintForRow(0) * len(Layer) + 6)
        drawing = state.outline.drawing if state.outline else None
        hidden, by_layer = state.current.hidden_layers if state.current else (), state.colouring == "Layer"
        names = enumerate(drawing.layers if drawing else [])
        self.file_layers.set_rows(
            [Check(name, n not in hidden, category(n) if by_layer else None) for n, name in names]
        )
        skipped = ", ".join(f"{count} × {what}" for what, count in drawing.skipped.items()) if drawing else ""
        self._skipped.setText(f"Skipped: {skipped}")
        self._skipped.setVisible(bool(skipped))
