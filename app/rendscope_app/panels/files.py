"""The list of open files."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from rendscope_app.panels.widgets import as_tip
from rendscope_app.state import State


class FileList(QListWidget):
    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self.setAccessibleName("Open files")
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.currentRowChanged.connect(lambda number: state.show(state.documents[number]))
        state.documents_changed.connect(self._refresh)
        state.content_changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        documents = self._state.documents
        self.blockSignals(True)
        while self.count() > len(documents):
            self.takeItem(self.count() - 1)
        for number, document in enumerate(documents):
            item = self.item(number) or QListWidgetItem(self)
            twins = sum(other.name == document.name for other in documents) > 1
            item.setText(f"{document.path.absolute().parent.name}/" * twins + document.name)
            item.setToolTip(as_tip(str(document.path)))
            if document is self._state.current:
                self.setCurrentRow(number)
        self.blockSignals(False)
