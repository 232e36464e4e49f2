"""The menus and the toolbar."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QComboBox

from rendscope import DEFAULT_MODEL
from rendscope_app.panels.widgets import add_action, label, make
from rendscope_app.review_commands import ReviewCommands
from rendscope_resources import bundled_models, samples

if TYPE_CHECKING:
    from rendscope_app.window import Window

_Key = QKeySequence.StandardKey
GESTURES = {
    "Pan": "Drag, with any tool by the middle button, or the arrow keys",
    "Zoom": "Wheel",
    "Zoom to a thing": "Double click",
    "Select more": "Shift and click, or Shift and drag",
    "Turn the 3D view": "Drag, or the arrow keys",
}


class Commands(QObject):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._window, self._state = window, window.state
        state, stepper, dialogs = window.state, window.stepper, window.dialogs
        titles = "&File", "&Edit", "&Review", "&Analysis", "&View"
        self.menus = {title[1:]: window.menuBar().addMenu(title) for title in titles}
        file, edit, _, run, view = self.menus.values()
        self.open = add_action(file, "&Open…", dialogs.open_files, _Key.Open)
        add_action(file, "Open a &folder of views…", dialogs.open_folder, "Ctrl+Shift+O")
        self.recent = file.addMenu("Open &recent")
        self.recent.aboutToShow.connect(self._list_recent)
        examples = file.addMenu("Open a s&ample")
        for path in samples():
            add_action(examples, path.name, partial(state.open, [path]))
        file.addSeparator()
        self.save = add_action(file, "&Save", dialogs.save, _Key.Save)
        self.save_as = add_action(file, "Save the &workspace as…", dialogs.save_workspace, "Ctrl+Shift+S")
        self.export = add_action(file, "&Export…", dialogs.export, "Ctrl+E")
        self.figure = add_action(
            file, "Export a view as a fi&gure…", lambda: dialogs.export_figure(window.views), "Ctrl+Shift+E"
        )
        file.addSeparator()
        self.close = add_action(file, "&Close", self._close, "Ctrl+W")
        self.close_all = add_action(file, "Close a&ll", self._close_all, "Ctrl+Shift+W")
        add_action(file, "&Quit", window.close, "Ctrl+Q")
        self.undo = add_action(edit, "&Undo", self._undo, _Key.Undo)
        self.redo = add_action(edit, "&Redo", partial(self._undo, again=True), "Ctrl+Shift+Z", "Ctrl+Y")
        self.detect = add_action(
            run, "&Detect", lambda: state.work.analyse(state.current) if state.current else None, "Ctrl+R"
        )
        self.as_views = add_action(
            run,
            "&Reconstruct from this sheet",
            lambda: state.open([state.current.path] if state.current else [], as_views=True),
        )
        self.cancel = add_action(run, "&Cancel", state.work.cancel, "Ctrl+.")
        add_action(run, "Load a &model…", self._choose_model)
        self.teach = add_action(run, "&Teach…", dialogs.teach, "Ctrl+T")
        self.teach.setToolTip("Fine-tune the model on your reviews and examples, and save it as your own")
        self.compare = add_action(run, "C&ompare features", self._compare, "Ctrl+Shift+C")
        self.compare.setIconText("Compare")
        self.compare.setToolTip("Set two models' features side by side. For a part: RendNet beside PointNet")
        self.review = ReviewCommands(window, self.menus["Review"])
        add_action(view, "&Next stage or step", partial(self._step, 1), "]", "Ctrl+Right")
        add_action(view, "&Previous stage or step", partial(self._step, -1), "[", "Ctrl+Left")
        self.play = add_action(view, "Pla&y or pause", stepper.toggle_play, "Ctrl+P")
        add_action(view, "Next f&ile", partial(self._step_file, 1), "Ctrl+PgDown")
        add_action(view, "Previous fi&le", partial(self._step_file, -1), "Ctrl+PgUp")
        view.addSeparator()
        add_action(view, "Show or hide the &3D pane", self.toggle_space, "Ctrl+3")
        add_action(view, "&Fit", lambda: [each.fit() for each in window.views], "Ctrl+0")
        add_action(view, "Zoom in", partial(self._zoom, 1.4), _Key.ZoomIn, "Ctrl+=")
        add_action(view, "Zoom out", partial(self._zoom, 1 / 1.4), _Key.ZoomOut)
        add_action(view, "&Zoom to selection", self._zoom_to_selection, "Ctrl+1")
        add_action(view, "&Clear selection", self._clear_selection, "Esc")

        self.models = make(
            QComboBox, accessibleName="Model", toolTip="plans: everyday plan symbols. sesyd: the 16 of SESYD."
        )
        self.models.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        for name in bundled_models("drawings"):
            self.models.addItem(name, name)
        self.models.activated.connect(lambda number: state.set_model(self.models.itemData(number)))
        bar = window.addToolBar("Main")
        bar.setMovable(False)
        bar.toggleViewAction().setVisible(False)
        bar.addActions([self.open, self.save, self.export])
        bar.addSeparator()
        bar.addActions([self.undo, self.redo])
        before_tools = bar.addSeparator()
        bar.addActions(list(self.review.tools.values()))
        self._for_drawings = [
            before_tools,
            bar.addSeparator(),
            self.teach,
            bar.addWidget(label(" Model ", "muted")),
            bar.addWidget(self.models),
        ]
        bar.addActions([self.detect, self.teach, self.compare])
        for signal in (state.content_changed, state.jobs.changed, stepper.editing_changed, state.edited):
            signal.connect(self._enable)
        self._enable()

    def _enable(self) -> None:
        state, solid = self._state, self._window.stepper.solid
        part = state.current.part if state.current else None
        has_cloud, history = (
            solid and solid.result.sampler,
            solid or (state.takeoff and state.takeoff.history),
        )
        reviews = [document.takeoff.review for document in state.documents if document.takeoff]
        for action, enabled in (
            (self.close, state.current),
            (self.figure, state.current and state.current.loaded),
            (self.detect, (state.outline or part) and not state.jobs.of(state.current)),
            (self.as_views, state.outline),
            (self.compare, state.outline or part),
            (
                self.export,
                (state.current and state.is_counted(state.current))
                or (part and part.results)
                or (solid and has_cloud and not solid.result.solution.problem),
            ),
            (self.cancel, state.jobs.active),
            (self.play, has_cloud),
            (self.save, state.documents),
            (self.save_as, state.documents),
            (self.close_all, state.documents or state.kept),
            (self.undo, history and history.done),
            (self.redo, history and history.undone),
            (self.teach, any(review.choices or review.examples for review in reviews)),
        ):
            action.setEnabled(bool(enabled))
        for action in self._for_drawings:
            action.setVisible(self._window.shows_drawing)
        for action in (self.detect, self.compare):
            action.setVisible(self._window.shows_drawing or self._window.shows_part)
        if self.models.findData(model := state.model or DEFAULT_MODEL) < 0:
            self.models.addItem(Path(model).name, model)
        self.models.setCurrentIndex(self.models.findData(model))

    def _compare(self) -> None:
        from rendscope_app.compare.launch import compare_from

        compare_from(self._window)

    def _undo(self, again: bool = False) -> None:
        (self._window.stepper if self._window.shows_solid else self._window.reviewer).undo(again)

    def _zoom_to_selection(self) -> None:
        (self._window.parts if self._window.shows_part else self._window.panes.sheet).zoom_to_selection()

    def _clear_selection(self) -> None:
        if self._window.shows_solid:
            self._window.stepper.set_step(0)
        elif self._window.shows_part:
            self._window.parts.clear_selection()
        else:
            self.review.escape()

    def _close(self) -> None:
        if (document := self._state.current) and self._window.dialogs.may_close(document):
            self._state.close(document)

    def _close_all(self) -> None:
        if self._window.dialogs.may_close_all():
            self._window.session.close()

    def _step(self, by: int) -> None:
        self._window.stepper.move(by) if self._window.shows_solid else self._state.step_stage(by)

    def _step_file(self, by: int) -> None:
        state = self._state
        if state.current:
            state.show(state.documents[(state.documents.index(state.current) + by) % len(state.documents)])

    def toggle_space(self) -> None:
        panes = self._window.views[0].parentWidget().parentWidget()
        panes.setSizes([5000, 0 if panes.sizes()[1] else 5000])

    def _zoom(self, factor: float) -> None:
        views = self._window.views
        next((view for view in views if view.hasFocus()), views[0]).zoom_by(factor)

    def _list_recent(self) -> None:
        self.recent.clear()
        for paths in self._window.dialogs.recent():
            title = paths[0] + f" and {len(paths) - 1} more" * (len(paths) > 1)
            add_action(
                self.recent,
                title.replace("&", "&&"),
                partial(self._state.open, paths, as_views=len(paths) > 1),
            )
        if self.recent.isEmpty():
            self.recent.addAction("Nothing yet").setEnabled(False)

    def _choose_model(self) -> None:
        if path := self._window.dialogs.model_file():
            self._state.set_model(path)
