"""The one dialog that shows what can be written, and writes it."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QListWidget, QListWidgetItem, QSpinBox, QWidget

from rendscope.errors import RendscopeError, cause_of
from rendscope_app.model.exports import Export
from rendscope_app.model.state import State
from rendscope_app.ui.choosing import ask_output
from rendscope_app.ui.figures import DEFAULT_WIDTH
from rendscope_app.ui.widgets import choice, column, label, make, row

_Button = QDialogButtonBox.StandardButton


def write_export(state: State, export: Export, path: Path, width: int = DEFAULT_WIDTH) -> None:
    try:
        state.write(path, export.writer(path, width))
    except RendscopeError as error:
        state.failed.emit(path, cause_of(error))


class ExportDialog(QDialog):
    def __init__(self, parent: QWidget, state: State, exports: Sequence[Export], figure: bool) -> None:
        """It starts at the first export that can be written, or the first `figure`."""
        super().__init__(parent)
        self._state, self._exports = state, exports
        self.setWindowTitle("Export")
        self.list = make(QListWidget, accessibleName="What to export")
        for each in exports:
            item, line = QListWidgetItem(self.list), make(QWidget, enabled=not each.obstacle)
            formats = label(", ".join(suffix[1:].upper() for suffix in each.suffixes), "muted")
            title = row(None, label(each.title, "heading" if each.obstacle else "strong"), None, formats)
            column(line, title, label(each.obstacle or each.about, "muted"), margins=(8, 4, 8, 4), spacing=1)
            item.setData(Qt.ItemDataRole.AccessibleTextRole, each.title)
            item.setSizeHint(QSize(0, line.sizeHint().height() + 6))
            self.list.setItemWidget(item, line)
            if each.obstacle:
                item.setFlags(Qt.ItemFlag.NoItemFlags)
        self.format = choice("Format")
        self.pixels = make(QSpinBox, minimum=200, maximum=12_000, singleStep=200, accessibleName="Width")
        self.pixels.setSuffix(" pixels wide")
        self.pixels.setValue(DEFAULT_WIDTH)
        buttons = QDialogButtonBox(_Button.Save | _Button.Cancel, parent=self)
        self._save = buttons.button(_Button.Save)
        self._save.setText("Export…")
        bottom = row(None, label("Format"), self.format, self.pixels, None, buttons)
        column(self, self.list, bottom, margins=(12, 12, 12, 12))
        self.resize(640, min(12, len(exports)) * self.list.sizeHintForRow(0) + 64)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.list.itemDoubleClicked.connect(self.accept)
        self.list.currentRowChanged.connect(self._list_formats)
        self.format.currentTextChanged.connect(self._show_width)
        able = [number for number, each in enumerate(exports) if not each.obstacle]
        self.list.setCurrentRow(max(able, key=lambda number: exports[number].is_figure == figure, default=-1))
        self._list_formats()

    @property
    def _chosen(self) -> Export | None:
        export = self._exports[self.list.currentRow()] if self.list.currentRow() >= 0 else None
        return export if export and not export.obstacle else None

    def _list_formats(self) -> None:
        self.format.clear()
        for suffix in self._chosen.suffixes if self._chosen else ():
            self.format.addItem(suffix[1:].upper(), suffix)
        self._save.setEnabled(bool(self._chosen))
        self._show_width()

    def _show_width(self) -> None:
        is_figure = bool(self._chosen and self._chosen.is_figure)
        self.pixels.setVisible(is_figure and self.format.currentText() == "PNG")

    def run(self, inputs: Sequence[Path]) -> None:
        state = self._state
        if self.exec() and (export := self._chosen):
            stem = f"{state.current.path.absolute().stem}-{export.stem}" if state.current else export.stem
            suffixes = list(dict.fromkeys([self.format.currentData(), *export.suffixes]))
            if path := ask_output(self.parentWidget() or self, state, export.title, stem, suffixes, inputs):
                write_export(state, export, path, self.pixels.value())
        self.deleteLater()
