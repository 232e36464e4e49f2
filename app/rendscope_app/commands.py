"""The menus and the toolbar, and the dialogs behind them."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QSettings
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QComboBox, QFileDialog, QMenu

import rendscope
from rendscope.errors import RendscopeError, cause_of
from rendscope.readers.kinds import DRAWINGS as SUFFIXES
from rendscope_app.panels.widgets import label, make
from rendscope_resources import bundled_models, samples

if TYPE_CHECKING:
    from rendscope_app.window import Window

_MOST_RECENT = 12
_Key = QKeySequence.StandardKey


class Commands(QObject):
    def __init__(self, window: Window, settings: QSettings) -> None:
        super().__init__(window)
        self._window, self._settings, self._state = window, settings, window.state
        state, panes = window.state, window.panes
        file, run, view = (window.menuBar().addMenu(title) for title in ("&File", "&Analysis", "&View"))
        self.open = self._add(file, "&Open…", self.choose_files, _Key.Open)
        self.recent = file.addMenu("Open &recent")
        self.recent.aboutToShow.connect(self._list_recent)
        examples = file.addMenu("Open a &sample")
        for path in samples():
            self._add(examples, path.name, partial(state.open, [path]))
        self.export = self._add(file, "&Export detections…", self._export, "Ctrl+E")
        self.close = self._add(
            file, "&Close", lambda: state.close(state.current) if state.current else None, "Ctrl+W"
        )
        file.addSeparator()
        self._add(file, "&Quit", window.close, "Ctrl+Q")
        self.detect = self._add(
            run, "&Detect", lambda: state.analyse(state.current) if state.current else None, "Ctrl+R"
        )
        self.cancel = self._add(run, "&Cancel", state.cancel_jobs, "Ctrl+.")
        self._add(run, "Load a &model…", self._choose_model)
        self._add(view, "&Next stage", partial(state.step_stage, 1), "]", "Ctrl+Right")
        self._add(view, "&Previous stage", partial(state.step_stage, -1), "[", "Ctrl+Left")
        self._add(view, "Next f&ile", partial(self._step_file, 1), "Ctrl+PgDown")
        self._add(view, "Previous fi&le", partial(self._step_file, -1), "Ctrl+PgUp")
        view.addSeparator()
        self._add(view, "&Fit", lambda: [each.fit() for each in panes.views], "Ctrl+0")
        self._add(view, "Zoom in", partial(panes.zoom_by, 1.4), _Key.ZoomIn, "Ctrl+=")
        self._add(view, "Zoom out", partial(panes.zoom_by, 1 / 1.4), _Key.ZoomOut)
        self._add(view, "&Zoom to selection", panes.sheet.zoom_to_selection, "Ctrl+1")
        self._add(view, "&Clear selection", partial(state.select, None), "Esc")

        self.models = make(
            QComboBox, accessibleName="Model", toolTip="plans: everyday plan symbols. sesyd: the 16 of SESYD."
        )
        self.models.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        for name in [*bundled_models(), state.model]:
            self._offer_model(name)
        self.models.activated.connect(lambda number: state.set_model(self.models.itemData(number)))
        bar = window.addToolBar("Main")
        bar.setMovable(False)
        bar.toggleViewAction().setVisible(False)
        bar.addActions([self.open, self.export])
        bar.addSeparator()
        bar.addWidget(label(" Model ", "muted")).setText("Model")
        bar.addWidget(self.models)
        bar.addAction(self.detect)
        state.opened.connect(self._remember)
        state.content_changed.connect(self._enable)
        state.jobs.changed.connect(self._enable)
        self._enable()

    def _add(self, menu: QMenu, text: str, action: Callable[[], object], *keys: str | _Key) -> QAction:
        entry = menu.addAction(text)
        entry.setShortcuts([QKeySequence(key) for key in keys])
        entry.triggered.connect(lambda: action())
        return entry

    def _enable(self) -> None:
        state = self._state
        self.close.setEnabled(state.current is not None)
        self.detect.setEnabled(state.outline is not None and not state.jobs.of(state.current))
        self.export.setEnabled(state.results is not None)
        self.cancel.setEnabled(bool(state.jobs.active))

    def _step_file(self, steps: int) -> None:
        state = self._state
        if state.current:
            state.show(state.documents[(state.documents.index(state.current) + steps) % len(state.documents)])

    def _recent_paths(self) -> list[str]:
        stored = self._settings.value("recent", [], list)
        return [str(path) for path in stored] if isinstance(stored, list) else []

    def _remember(self, path: Path) -> None:
        if path not in samples():
            paths = dict.fromkeys([str(path.absolute()), *self._recent_paths()])
            self._settings.setValue("recent", list(paths)[:_MOST_RECENT])

    def _list_recent(self) -> None:
        self.recent.clear()
        for path in self._recent_paths():
            self._add(self.recent, path.replace("&", "&&"), partial(self._state.open, [path]))
        if self.recent.isEmpty():
            self.recent.addAction("Nothing yet").setEnabled(False)

    def _folder(self) -> Path:
        return next((Path(path).parent for path in self._recent_paths()), Path.cwd())

    def choose_files(self) -> None:
        patterns = " ".join(f"*{suffix} *{suffix.upper()}" for suffix in SUFFIXES)
        filters = f"Drawings ({patterns});;All files (*)"
        self._state.open(
            QFileDialog.getOpenFileNames(self._window, "Open drawings", str(self._folder()), filters)[0]
        )

    def _offer_model(self, name: str) -> None:
        if self.models.findData(name) < 0:
            self.models.addItem(Path(name).name, name)
        self.models.setCurrentIndex(self.models.findData(name))

    def _choose_model(self) -> None:
        if path := QFileDialog.getOpenFileName(self._window, "Load a model", "", "Models (*.safetensors)")[0]:
            self._offer_model(path)
            self._state.set_model(path)

    def _export(self) -> None:
        state = self._state
        if not state.current or not state.results:
            return
        # Taken now: the dialog runs an event loop, in which the results could change.
        source = state.current.path
        shown = [state.results.analysis.detections[row] for row in state.shown_detections()]
        dialog = QFileDialog(
            self._window, "Export detections", str(self._folder()), "CSV (*.csv);;JSON (*.json)"
        )
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix("csv")
        dialog.selectFile(f"{source.stem}-detections")
        dialog.filterSelected.connect(lambda kind: dialog.setDefaultSuffix(kind.split()[0].lower()))
        chosen = dialog.selectedFiles() if dialog.exec() else []
        dialog.deleteLater()
        for path in chosen:
            try:
                rendscope.export_detections(path, {str(source): shown})
            except (RendscopeError, OSError) as error:
                state.failed.emit(Path(path), cause_of(error))
            else:
                self._window.statusBar().showMessage(f"Saved {len(shown):,} detections to {path}")
