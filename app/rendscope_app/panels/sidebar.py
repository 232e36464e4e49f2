"""The open files, the layers and the colouring."""

from html import escape

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QListWidget, QListWidgetItem, QWidget

from rendscope_app.panels.widgets import Check, CheckList, column, label, make, row
from rendscope_app.stages import Layer
from rendscope_app.state import COLOURINGS, State
from rendscope_app.theme import category


class Sidebar(QWidget):
    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self.files = make(
            QListWidget, accessibleName="Open files", textElideMode=Qt.TextElideMode.ElideMiddle
        )
        self.files.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.layers, self.file_layers = CheckList("Show"), CheckList("The file's layers")
        self.colouring = make(QComboBox, accessibleName="Colour by")
        self.colouring.addItems(COLOURINGS)
        self._skipped = label(name="muted", wrap=True)
        layout = column(
            self,
            *(label("Files", "heading"), self.files),
            *(label("Show", "heading"), self.layers),
            *(
                row(None, label("Colour by", "heading"), self.colouring),
                label("Layers in the file", "heading"),
                self.file_layers,
            ),
            self._skipped,
            margins=(10, 10, 10, 10),
        )
        layout.setStretchFactor(self.files, 1)
        layout.setStretchFactor(self.file_layers, 2)
        self.files.currentRowChanged.connect(lambda number: state.show(state.documents[number]))
        self.layers.toggled.connect(lambda number, on: state.set_layer(list(Layer)[number], on))
        self.file_layers.toggled.connect(state.set_file_layer)
        self.colouring.currentTextChanged.connect(state.set_colouring)
        state.documents_changed.connect(self._list_files)
        state.content_changed.connect(self._list_files)
        state.content_changed.connect(self._list_layers)
        state.look_changed.connect(self._list_layers)

    def _list_files(self) -> None:
        documents = self._state.documents
        self.files.blockSignals(True)
        while self.files.count() > len(documents):
            self.files.takeItem(self.files.count() - 1)
        for number, document in enumerate(documents):
            item = self.files.item(number) or QListWidgetItem(self.files)
            twins = sum(other.path.name == document.path.name for other in documents) > 1
            item.setText(f"{document.path.absolute().parent.name}/" * twins + document.path.name)
            item.setToolTip(f"<p>{escape(str(document.path))}</p>")
            if document is self._state.current:
                self.files.setCurrentRow(number)
        self.files.blockSignals(False)

    def _list_layers(self) -> None:
        state = self._state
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
