"""Asks which folder to index, and into which library."""

import os
from pathlib import Path

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFileDialog, QFormLayout, QLineEdit, QWidget

from rendscope.retrieval import DEFAULT_EMBEDDER
from rendscope_app.ui.widgets import action_button, choice, label, make, row

SUFFIX = ".library"
SUFFIXES = SUFFIX, ".db", ".sqlite"
_FILTER = f"Libraries (*{' *'.join(SUFFIXES)});;All files (*)"
_EMBEDDERS = {DEFAULT_EMBEDDER: "Fast", "shapes-dinov2": "Stronger and slower: DINOv2, an 88 MB download"}
_Button = QDialogButtonBox.StandardButton


class BuildDialog(QDialog):
    def __init__(self, parent: QWidget, library: Path | None) -> None:
        super().__init__(parent)
        self.setWindowTitle("Index a folder")
        self.folder = make(QLineEdit, accessibleName="Folder", minimumWidth=380)
        self.library = make(QLineEdit, str(library or ""), accessibleName="Library")
        self.embedder, self._note = choice("Embedder"), label(name="muted")
        for name, text in _EMBEDDERS.items():
            self.embedder.addItem(text, name)
        buttons = QDialogButtonBox(_Button.Ok | _Button.Cancel, parent=self)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self._start = buttons.button(_Button.Ok)
        self._start.setText("Index")
        form = QFormLayout(self)
        form.addRow("Folder", row(None, self.folder, action_button("Choose…", self._choose_folder)))
        form.addRow("Library", row(None, self.library, action_button("Choose…", self._choose_library)))
        form.addRow("Embedder", self.embedder)
        form.addRow("", self._note)
        form.addRow(buttons)
        for field in (self.folder, self.library):
            field.textChanged.connect(self._refresh)
        self._refresh()

    def choices(self) -> tuple[Path, Path, str | None]:
        """A library that exists keeps its own embedder."""
        folder, library = (
            Path(os.path.expanduser(field.text())).absolute() for field in (self.folder, self.library)
        )
        return folder, library, None if os.path.isfile(library) else self.embedder.currentData()

    def _refresh(self) -> None:
        folder, _, embedder = self.choices()
        self.embedder.setEnabled(bool(embedder))
        self._note.setText(
            "" if embedder else "This library keeps its embedder. Only what has changed is indexed."
        )
        self._start.setEnabled(bool(self.folder.text() and self.library.text()) and os.path.isdir(folder))

    def _choose_folder(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "The folder to index", self.folder.text()):
            self.folder.setText(folder)
            self.library.setText(self.library.text() or folder.rstrip("/") + SUFFIX)

    def _choose_library(self) -> None:
        kept = QFileDialog.Option.DontConfirmOverwrite  # it is updated, not replaced
        path = QFileDialog.getSaveFileName(self, "The library", self.library.text(), _FILTER, options=kept)[0]
        if path:
            self.library.setText(path if Path(path).suffix or os.path.exists(path) else path + SUFFIX)
