"""The dialogs that open and save, and the recent files that tell them where to start."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QSettings, Qt
from PySide6.QtWidgets import QFileDialog, QMainWindow, QMessageBox

import rendscope
from rendscope.errors import RendscopeError, cause_of
from rendscope.readers import kinds
from rendscope.runtime.files import check_output
from rendscope_app.document import Document
from rendscope_app.state import State
from rendscope_resources import samples

_MOST_RECENT = 12
_Button = QMessageBox.StandardButton


class Dialogs(QObject):
    def __init__(self, window: QMainWindow, state: State, settings: QSettings) -> None:
        super().__init__(window)
        self._window, self._state, self._settings = window, state, settings
        state.opened.connect(self._remember)

    def recent(self) -> list[list[str]]:
        """For each document, its files."""
        stored = self._settings.value("recent", [], list)
        return [str(entry).split("\n") for entry in stored] if isinstance(stored, list) else []

    def _remember(self, document: Document) -> None:
        if document.path not in samples():
            newest = [str(path.absolute()) for path in document.pages or [document.path]]
            entries = dict.fromkeys("\n".join(paths) for paths in [newest, *self.recent()])
            self._settings.setValue("recent", list(entries)[:_MOST_RECENT])

    def _folder(self) -> str:
        return str(next((Path(paths[0]).parent for paths in self.recent()), Path.cwd()))

    def open_files(self) -> None:
        groups = {
            "Drawings": kinds.DRAWINGS,
            "Parts": kinds.PARTS,
            "Views": (*kinds.PAGES, ".json"),
            "Meshes": kinds.MESHES,
        }
        groups = {"Everything that opens": sum(groups.values(), ()), **groups}
        filters = [
            f"{name} ({' '.join(f'*{s} *{s.upper()}' for s in suffixes)})"
            for name, suffixes in groups.items()
        ]
        self._state.open(
            QFileDialog.getOpenFileNames(
                self._window, "Open", self._folder(), ";;".join([*filters, "All files (*)"])
            )[0]
        )

    def open_folder(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self._window, "Open a folder of views", self._folder()):
            self._state.open([folder])

    def model_file(self) -> str:
        return QFileDialog.getOpenFileName(self._window, "Load a model", "", "Models (*.safetensors)")[0]

    def export(self) -> None:
        """What is written is taken now: the dialog runs an event loop, in which the results could change."""
        state, document = self._state, self._state.current
        if document and document.results:
            shown = [document.results.analysis.detections[row] for row in state.shown_detections()]
            self._save_as(
                document,
                "detections",
                [".csv", ".json"],
                partial(rendscope.export_detections, results={str(document.path): shown}),
            )
        elif document and document.part and document.part.results:
            from rendscope.export.features import export_features

            features = {str(document.path): document.part.results.analysis.features}
            self._save_as(
                document, "features", [".csv", ".json", ".step"], lambda path: export_features(path, features)
            )
        elif document and document.solid and (sampler := document.solid.result.sampler):
            from rendscope.multiview.reconstruction import framed

            points = framed(document.solid.result.cloud.points, sampler.rig)
            self._save_as(
                document, "cloud", [".ply", ".xyz", ".npy"], partial(rendscope.export_cloud, points=points)
            )

    def _save_as(
        self, document: Document, what: str, suffixes: Sequence[str], write: Callable[[Path], None]
    ) -> None:
        filters = ";;".join(f"{suffix[1:].upper()} (*{suffix})" for suffix in suffixes)
        dialog = QFileDialog(self._window, f"Export the {what}", self._folder(), filters)
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix(suffixes[0])
        dialog.selectFile(f"{document.path.absolute().stem}-{what}")
        dialog.filterSelected.connect(lambda kind: dialog.setDefaultSuffix(kind.split()[0].lower()))
        chosen = dialog.selectedFiles() if dialog.exec() else []
        dialog.deleteLater()
        for path in map(Path, chosen):
            try:
                check_output(path, [each.path for each in self._state.documents], suffixes)
                write(path)
            except (RendscopeError, OSError) as error:
                self._state.failed.emit(path, cause_of(error))
            else:
                self._window.statusBar().showMessage(f"Saved {path}")

    def may_close(self, document: Document) -> bool:
        """Asks about corrections that are not saved."""
        if not (document.solid and document.solid.unsaved):
            return True
        buttons = _Button.Save | _Button.Discard | _Button.Cancel
        question = QMessageBox(
            QMessageBox.Icon.Question,
            "Rendscope",
            f"Save the corrections to {document.name}?",
            buttons,
            self._window,
        )
        question.setTextFormat(Qt.TextFormat.PlainText)
        answer = question.exec()
        question.deleteLater()
        if answer == _Button.Save:
            self._state.save_corrections(document)
        return answer == _Button.Discard or not document.solid.unsaved
