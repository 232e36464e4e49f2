"""The Compare mode: panes in the middle, plots beside them, and the colouring above."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QPoint
from PySide6.QtGui import QActionGroup
from PySide6.QtWidgets import QFrame, QGridLayout, QSpinBox

from rendscope.features.choices import COLOURINGS, LETTERS, MOST_CLUSTERS, TRUTH
from rendscope_app.model.document import Work
from rendscope_app.model.exports import Export
from rendscope_app.model.state import State
from rendscope_app.model.workers import hold, run_in_worker
from rendscope_app.tools.compare.camera import Camera
from rendscope_app.tools.compare.dialogs import Dialogs
from rendscope_app.tools.compare.figures import figures_of
from rendscope_app.tools.compare.model import FIGURE_7, CompareModel, File
from rendscope_app.tools.compare.pane import Choice, PaneView
from rendscope_app.tools.compare.plots import Plots
from rendscope_app.tools.compare.results import LANE
from rendscope_app.tools.compare.tasks import save_arrays
from rendscope_app.ui.figures import Plate, figure_export
from rendscope_app.ui.page import Page
from rendscope_app.ui.theme import Theme
from rendscope_app.ui.widgets import add_action, button, label, make

_GESTURES = {
    "Turn a part, or pan a drawing": "Drag, or the arrow keys",
    "Pan": "Right drag, or Shift with the arrow keys",
    "Zoom at the pointer": "Wheel",
    "Pick a point": "Click",
    "Lasso in a pane": "Shift and drag",
    "Lasso in PCA space": "Drag",
}


class ComparePage(Page):
    NAME, GESTURES = "compare", _GESTURES

    def __init__(self, state: State, theme: Theme) -> None:
        super().__init__(state, theme)
        self.comparison = comparison = CompareModel(state, theme)
        self.dialogs, self.plots = Dialogs(self, comparison), Plots(comparison)
        self.panes: list[PaneView] = []  # each is made when it is first needed
        panes = make(QFrame, objectName="panes")
        self._grid, self._laid_out = QGridLayout(panes), 0
        self._grid.setSpacing(1)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self.beside_panel(panes, self.plots)
        self._add_menus()
        self._add_toolbar()
        comparison.chosen.connect(self._show_choices)
        comparison.pointed.connect(self._show_hover)
        state.zoom_requested.connect(self._zoom_to_selection)
        for signal in (comparison.shown, comparison.selected):
            signal.connect(self._show_status)

    def enter(self, follow: bool) -> None:
        """Show the current file twice: a part as in the paper's figure 7, or a drawing with two models."""
        hold(LANE, True)
        comparison, able = self.comparison, [each for each in self.state.documents if each.COMPARED_MODELS]
        document = max(able, key=lambda each: each is self.state.current, default=None)
        comparison.models += filter(None, self.state.models.values())
        if follow and document and not any(document.source == pane.file for pane in comparison.panes):
            usual, own = document.COMPARED_MODELS, document.model
            comparison.compare([document.source], (own, usual[0]) if own and own not in usual else usual)
        elif comparison.panes and not comparison.results:
            comparison.set_panes(comparison.panes)

    def leave(self) -> None:
        hold(LANE, False)
        self.comparison.rest()

    def set_theme(self, theme: Theme) -> None:
        self.theme = self.comparison.theme = theme
        self.comparison.shown.emit()

    @property
    def busy(self) -> bool:
        return self.comparison.busy

    def figures(self) -> dict[str, list[Plate]]:
        canvas = self.panes[0].canvas if self.panes else self
        aspect = min(0.9, canvas.height() / canvas.width())
        return figures_of(self.comparison, aspect, self.plots.scatter.viewpoint.camera)

    def exports(self) -> list[Export]:
        exports = [
            figure_export(name, partial(lambda own, _: own, own)) for name, own in self.figures().items()
        ]
        if (shown := self.comparison.shown_in(self.comparison.active)) and shown.stages:
            model = str(shown.run.checkpoints[shown.pane.checkpoint]) if shown.run else shown.pane.model
            pane, device = replace(shown.pane, model=model), self.state.device
            about = "The fragments of the active pane, with their features at every stage."

            def writer(path: Path, _: int) -> Work:
                return partial(run_in_worker, LANE, partial(save_arrays, path, pane, device))

            exports.append(Export("Feature arrays", about, "features", [".npz"], writer))
        return exports

    @property
    def files(self) -> list[Path]:
        return list(map(Path, self.comparison.files))

    def _figure_7_file(self) -> File | None:
        comparison = self.comparison
        files = [comparison.panes[comparison.active].file, *comparison.files]
        return next((file for file in files if comparison.usual_models(file) == FIGURE_7), None)

    def show_figure_7(self) -> None:
        if file := self._figure_7_file():
            self.comparison.compare([file])
            self.comparison.colour(kind="pca")

    def _add_menus(self) -> None:
        comparison, dialogs = self.comparison, self.dialogs
        panes, colour = self.add_menu("&Panes"), self.add_menu("&Colour")
        self.add = add_action(panes, "&Add a pane", comparison.add_pane, "Ctrl+N", icon="plus")
        self._remove = add_action(
            panes, "&Remove this pane", lambda: comparison.remove_pane(comparison.active), "Ctrl+Del"
        )
        tip = "The paper's figure 7 for this part: both networks trained with BYOL"
        self.figure_7 = add_action(
            panes, "RendNet &beside PointNet", self.show_figure_7, "Ctrl+7", icon="columns-2", tip=tip
        )
        add_action(panes, "Load a &checkpoint…", lambda: dialogs.load_checkpoint(comparison.active))
        add_action(panes, "Load a r&un's folder…", lambda: dialogs.load_run(comparison.active))
        self._kinds = QActionGroup(self)
        for number, (kind, title) in enumerate(COLOURINGS.items(), 1):
            action = add_action(colour, title, partial(comparison.colour, kind=kind), str(number))
            self._kinds.addAction(action).setCheckable(True)

    def _add_toolbar(self) -> None:
        comparison, bar, self._about = self.comparison, self.toolbar, label(name="muted")
        self.kind = Choice("Colour by", lambda kind: comparison.colour(kind=kind), 22)
        self.against = Choice("Against", lambda against: comparison.colour(against=against), 16)
        self.channel = make(QSpinBox, accessibleName="Channel", prefix="channel ", maximum=9999)
        self.clusters = make(
            QSpinBox, accessibleName="Clusters", suffix=" clusters", minimum=2, maximum=MOST_CLUSTERS
        )
        self.clusters.setValue(comparison.colouring.clusters)
        self.channel.valueChanged.connect(lambda channel: comparison.colour(channel=channel))
        self.clusters.valueChanged.connect(lambda clusters: comparison.colour(clusters=clusters))
        bar.addActions([self.add, self.figure_7])
        bar.addSeparator()
        bar.addWidget(button("", partial(self.step, -1), "Previous stage ([)", icon="chevron-left"))
        bar.addWidget(button("", partial(self.step, 1), "Next stage (])", icon="chevron-right"))
        bar.addSeparator()
        bar.addWidget(label(" Colour by ", "muted"))
        bar.addWidget(self.kind)
        self._options = {
            bar.addWidget(self.channel): ["channel"],
            bar.addWidget(self.clusters): ["clusters"],
            bar.addWidget(self.against): ["difference", "detections"],
        }
        bar.addWidget(self._about)

    def choose_files(self) -> None:
        self.dialogs.open_file(self.comparison.active)

    def step_file(self, by: int) -> None:
        self.comparison.activate((self.comparison.active + by) % len(self.comparison.panes))

    def step(self, by: int) -> None:
        self.comparison.step_stages(by)

    def fit(self) -> None:
        for viewpoint in (self.comparison.viewpoint, self.plots.scatter.viewpoint):
            viewpoint.move(Camera())

    def zoom_by(self, factor: float) -> None:
        viewpoint = (
            self.plots.scatter.viewpoint if self.plots.scatter.hasFocus() else self.comparison.viewpoint
        )
        viewpoint.move(viewpoint.camera.zoomed(factor))

    def _zoom_to_selection(self) -> None:
        if self.isVisible() and self.panes:
            self.panes[self.comparison.active].canvas.zoom_to_selection()

    def escape(self) -> None:
        self.plots.matches.clearSelection()
        self.comparison.select({})
        self.comparison.pick(None)

    def _show_choices(self) -> None:
        comparison, count, kind = self.comparison, len(self.comparison.panes), self.comparison.colouring.kind
        if count != self._laid_out:
            self.panes += [
                PaneView(comparison, self.dialogs, number) for number in range(len(self.panes), count)
            ]
            self._laid_out = count
            for number, view in enumerate(self.panes):
                self._grid.removeWidget(view)
                if number < count:  # two to a row, as a narrower pane would cut its choices off
                    self._grid.addWidget(view, *divmod(number, 2), 1, 2 if (number, count) == (2, 3) else 1)
                view.setVisible(number < count)
            for place in (0, 1):
                self._grid.setColumnStretch(place, 1)
                self._grid.setRowStretch(place, count > 2 * place)
        self.kind.offer([(title, name) for name, title in COLOURINGS.items()], kind)
        others = [(f"against pane {letter}", number) for number, letter in enumerate(LETTERS[:count])]
        truth = [("against the true labels", TRUTH)] if kind == "detections" else []
        self.against.offer(others + truth, comparison.colouring.against)
        self._kinds.actions()[list(COLOURINGS).index(kind)].setChecked(True)
        for option, kinds in self._options.items():
            option.setVisible(kind in kinds)
        self.add.setEnabled(count < len(LETTERS))
        self._remove.setEnabled(count > 2)
        self.figure_7.setVisible(bool(self._figure_7_file()))

    def _show_status(self) -> None:
        comparison = self.comparison
        shown, selected = comparison.shown_in(comparison.active), sum(map(len, comparison.selection.values()))
        facts = [f"{selected:,} selected"] if selected else []
        if shown and shown.painted and shown.stages:
            facts += [
                f"{len(shown.painted.colours):,} fragments on the {'GPU' if shown.device == 'cuda' else 'CPU'}"
            ]
        self._about.setText("    " + "   ·   ".join(facts))

    def _show_hover(self) -> None:
        comparison, facts = self.comparison, []
        if comparison.hovered and comparison.results:
            subject, fragment = comparison.hovered
            place = ", ".join(f"{value:.6g}" for value in subject.cloud.points[fragment])
            facts = [f"Fragment {fragment:,} {subject.describe(fragment)} at {place}"] + [
                f"{letter}: {shown.painted.values[fragment]:.3g}"
                for letter, shown, own in zip(LETTERS, comparison.results.panes, comparison.results.subjects)
                if own is subject and shown.painted and shown.painted.values is not None
            ]
        self.state.said.emit("   ·   ".join(facts))

    def dropped(self, paths: list[Path], at: QPoint) -> None:
        """A file, a checkpoint or a run goes to the pane that it is dropped on."""
        comparison, under = self.comparison, self.childAt(at)
        number = next(
            (n for n, view in enumerate(self.panes) if under and view.isAncestorOf(under)), comparison.active
        )
        for path in paths:
            is_model = path.is_dir() or path.suffix.lower() == ".safetensors"
            choices: dict[str, Any] = {"model": str(path), "checkpoint": -1} if is_model else {"file": path}
            comparison.change(number, **choices)
