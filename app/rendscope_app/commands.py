"""The menus and the toolbar."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QSettings
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QComboBox, QMenu

from rendscope import DEFAULT_MODEL
from rendscope_app.dialogs import Dialogs
from rendscope_app.panels.widgets import label, make
from rendscope_resources import bundled_models, samples

if TYPE_CHECKING:
    from rendscope_app.window import Window

_Key = QKeySequence.StandardKey


class Commands(QObject):
    def __init__(self, window: Window, settings: QSettings) -> None:
        super().__init__(window)
        self._window, self._state = window, window.state
        self.dialogs = dialogs = Dialogs(window, window.state, settings)
        state, stepper = window.state, window.stepper
        file, edit, run, view = (
            window.menuBar().addMenu(title) for title in ("&File", "&Edit", "&Analysis", "&View")
        )
        self.open = self._add(file, "&Open…", dialogs.open_files, _Key.Open)
        self._add(file, "Open a &folder of views…", dialogs.open_folder, "Ctrl+Shift+O")
        self.recent = file.addMenu("Open &recent")
        self.recent.aboutToShow.connect(self._list_recent)
        examples = file.addMenu("Open a s&ample")
        for path in samples():
            self._add(examples, path.name, partial(state.open, [path]))
        self.save = self._add(file, "&Save corrections", stepper.save, _Key.Save)
        self.export = self._add(file, "&Export…", dialogs.export, "Ctrl+E")
        self.close = self._add(file, "&Close", self._close, "Ctrl+W")
        file.addSeparator()
        self._add(file, "&Quit", window.close, "Ctrl+Q")
        self.undo = self._add(edit, "&Undo", stepper.undo, _Key.Undo)
        self.redo = self._add(edit, "&Redo", partial(stepper.undo, again=True), "Ctrl+Shift+Z", "Ctrl+Y")
        self.detect = self._add(
            run, "&Detect", lambda: state.analyse(state.current) if state.current else None, "Ctrl+R"
        )
        self.as_views = self._add(
            run,
            "&Reconstruct from this sheet",
            lambda: state.open([state.current.path] if state.current else [], as_views=True),
        )
        self.cancel = self._add(run, "&Cancel", state.cancel_jobs, "Ctrl+.")
        self._add(run, "Load a &model…", self._choose_model)
        self._add(view, "&Next stage or step", partial(self._step, 1), "]", "Ctrl+Right")
        self._add(view, "&Previous stage or step", partial(self._step, -1), "[", "Ctrl+Left")
        self.play = self._add(view, "Pla&y or pause", stepper.toggle_play, "Ctrl+P")
        self._add(view, "Next f&ile", partial(self._step_file, 1), "Ctrl+PgDown")
        self._add(view, "Previous fi&le", partial(self._step_file, -1), "Ctrl+PgUp")
        view.addSeparator()
        self._add(view, "&Fit", lambda: [each.fit() for each in window.views], "Ctrl+0")
        self._add(view, "Zoom in", partial(self._zoom, 1.4), _Key.ZoomIn, "Ctrl+=")
        self._add(view, "Zoom out", partial(self._zoom, 1 / 1.4), _Key.ZoomOut)
        self._add(view, "&Zoom to selection", self._zoom_to_selection, "Ctrl+1")
        self._add(
            view,
            "&Clear selection",
            self._clear_selection,
            "Esc",
        )

        self.models = make(
            QComboBox, accessibleName="Model", toolTip="plans: everyday plan symbols. sesyd: the 16 of SESYD."
        )
        self.models.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        for name in [*bundled_models("drawings"), state.model or DEFAULT_MODEL]:
            self._offer_model(name)
        self.models.activated.connect(lambda number: state.set_model(self.models.itemData(number)))
        bar = window.addToolBar("Main")
        bar.setMovable(False)
        bar.toggleViewAction().setVisible(False)
        bar.addActions([self.open, self.export])
        self._for_drawings = [
            bar.addSeparator(),
            bar.addWidget(label(" Model ", "muted")),
            bar.addWidget(self.models),
        ]
        bar.addAction(self.detect)
        for signal in (state.content_changed, state.jobs.changed, stepper.editing_changed):
            signal.connect(self._enable)
        self._enable()

    def _add(self, menu: QMenu, text: str, action: Callable[[], object], *keys: str | _Key) -> QAction:
        entry = menu.addAction(text)
        # A key that stands twice, as it does on some systems, would be ambiguous and never fire.
        entry.setShortcuts(list({QKeySequence(key).toString(): QKeySequence(key) for key in keys}.values()))
        entry.triggered.connect(lambda: action())
        return entry

    def _enable(self) -> None:
        state, solid = self._state, self._window.stepper.solid
        part = state.current.part if state.current else None
        has_cloud = solid and solid.result.sampler
        for action, enabled in (
            (self.close, state.current),
            (self.detect, (state.outline or part) and not state.jobs.of(state.current)),
            (self.as_views, state.outline),
            (
                self.export,
                state.results
                or (part and part.results)
                or (solid and has_cloud and not solid.result.solution.problem),
            ),
            (self.cancel, state.jobs.active),
            (self.play, has_cloud),
            (self.save, solid and solid.unsaved),
            (self.undo, solid and solid.done),
            (self.redo, solid and solid.undone),
        ):
            action.setEnabled(bool(enabled))
        for action in self._for_drawings:
            action.setVisible(not self._window.shows_solid and not self._window.shows_part)
        self.detect.setVisible(not self._window.shows_solid)

    def _zoom_to_selection(self) -> None:
        (self._window.parts if self._window.shows_part else self._window.panes.sheet).zoom_to_selection()

    def _clear_selection(self) -> None:
        if self._window.shows_solid:
            self._window.stepper.set_step(0)
        elif self._window.shows_part:
            self._window.parts.clear_selection()
        else:
            self._state.select(None)

    def _close(self) -> None:
        if (document := self._state.current) and self.dialogs.may_close(document):
            self._state.close(document)

    def _step(self, by: int) -> None:
        self._window.stepper.move(by) if self._window.shows_solid else self._state.step_stage(by)

    def _step_file(self, by: int) -> None:
        state = self._state
        if state.current:
            state.show(state.documents[(state.documents.index(state.current) + by) % len(state.documents)])

    def _zoom(self, factor: float) -> None:
        views = self._window.views
        next((view for view in views if view.hasFocus()), views[0]).zoom_by(factor)

    def _list_recent(self) -> None:
        self.recent.clear()
        for paths in self.dialogs.recent():
            title = paths[0] + f" and {len(paths) - 1} more" * (len(paths) > 1)
            self._add(
                self.recent,
                title.replace("&", "&&"),
                partial(self._state.open, paths, as_views=len(paths) > 1),
            )
        if self.recent.isEmpty():
            self.recent.addAction("Nothing yet").setEnabled(False)

    def _offer_model(self, name: str) -> None:
        if self.models.findData(name) < 0:
            self.models.addItem(Path(name).name, name)
        self.models.setCurrentIndex(self.models.findData(name))

    def _choose_model(self) -> None:
        if path := self.dialogs.model_file():
            if not self._window.shows_part:
                self._offer_model(path)
            self._state.set_model(path)
