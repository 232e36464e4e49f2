"""The dialogs of the comparison: files, checkpoints, and exports."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QFormLayout,
    QMainWindow,
    QSpinBox,
    QWidget,
)

from rendscope.errors import RendscopeError, cause_of
from rendscope.progress import Progress
from rendscope.readers.kinds import DRAWINGS, PARTS
from rendscope.runtime.files import check_output
from rendscope_app.apart import run_apart
from rendscope_app.compare.desk import Desk
from rendscope_app.compare.errands import save_arrays
from rendscope_app.compare.figures import DEFAULT_WIDTH, SUFFIXES, Plate, save_figure
from rendscope_app.compare.results import LANE
from rendscope_app.jobs import Job
from rendscope_app.panels.choosing import ask_output, file_filter
from rendscope_app.panels.widgets import make
from rendscope_resources import samples


def stem_of(file: Path) -> Path:
    """How the names of a file's exports start. A sample's go to the working folder."""
    return (Path.cwd() if file in samples() else file.absolute().parent) / file.stem


def ask_path(parent: QWidget, title: str, suggestion: Path) -> Path | None:
    choice = suggestion.suffix[1:].upper(), suggestion.stem, suggestion.suffix
    answer = ask_output(parent, title, suggestion.parent, [choice])
    return answer[0] if answer else None


def ask_figure(parent: QWidget, names: Sequence[str], stem: Path) -> tuple[str, Path, int] | None:
    """Which figure, where to save it, and how many pixels wide."""
    dialog, which, kind = make(QDialog, parent, windowTitle="Export a figure"), QComboBox(), QComboBox()
    which.addItems(names)
    kind.addItems(["PNG", "SVG"])
    width = make(QSpinBox, minimum=200, maximum=12_000, value=DEFAULT_WIDTH, singleStep=200, suffix=" pixels")
    kind.currentIndexChanged.connect(width.setDisabled)
    buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Save | QDialogButtonBox.StandardButton.Cancel)
    buttons.accepted.connect(dialog.accept)
    buttons.rejected.connect(dialog.reject)
    form = QFormLayout(dialog)
    for title, field in (("&Figure", which), ("F&ormat", kind), ("&Width", width)):
        form.addRow(title, field)
    form.addRow(buttons)
    accepted = dialog.exec()
    dialog.deleteLater()
    name, pixels = which.currentText(), width.value()
    suggestion = stem.with_name(
        f"{stem.name}-{name.lower().replace(' ', '-')}{SUFFIXES[kind.currentIndex()]}"
    )
    path = ask_path(parent, "Export a figure", suggestion) if accepted else None
    return (name, path, pixels) if path else None


class Dialogs(QObject):
    def __init__(self, window: QMainWindow, desk: Desk, device: str) -> None:
        super().__init__(window)
        self._window, self._desk, self._device = window, desk, device

    def _stem(self) -> Path:
        return stem_of(Path(self._desk.panes[self._desk.active].file))

    def open_file(self, pane: int) -> None:
        folder, opened = str(self._stem().parent), file_filter("Drawings and parts", DRAWINGS + PARTS)
        if file := QFileDialog.getOpenFileName(self._window, "Open", folder, opened)[0]:
            self._desk.change(pane, file=Path(file))

    def load_checkpoint(self, pane: int) -> None:
        if file := QFileDialog.getOpenFileName(
            self._window, "Load a checkpoint", "", "Models (*.safetensors)"
        )[0]:
            self._desk.change(pane, model=file)

    def load_run(self, pane: int) -> None:
        if folder := QFileDialog.getExistingDirectory(self._window, "Load a folder of checkpoints"):
            self._desk.change(pane, model=folder, checkpoint=-1)

    def export_figure(self, figures: dict[str, list[Plate]]) -> None:
        if figures and (answer := ask_figure(self._window, list(figures), self._stem())):
            name, path, width = answer
            self._write(path, SUFFIXES, lambda _: save_figure(path, figures[name], width))

    def export_arrays(self) -> None:
        desk, stem = self._desk, self._stem()
        shown = desk.shown_in(desk.active)
        if shown and (
            path := ask_path(self._window, "Export the features", stem.with_name(f"{stem.name}.npz"))
        ):
            pane = shown.pane
            if shown.run:
                pane = replace(pane, model=str(shown.run.checkpoints[pane.checkpoint]))
            self._write(
                path, [".npz"], partial(run_apart, LANE, partial(save_arrays, path, pane, self._device))
            )

    def _write(self, path: Path, suffixes: Sequence[str], work: Callable[[Progress], None]) -> None:
        desk, status = self._desk, self._window.statusBar()
        try:
            check_output(path, [*desk.files, *desk.models], suffixes)
        except RendscopeError as error:
            desk.failed.emit(path, cause_of(error))
            return
        job = Job(
            self, lambda _: status.showMessage(f"Saved {path}"), partial(desk.failed.emit, path), "Saving"
        )
        desk.jobs.start("write", job, work)
