"""The comparison's window: panes in the middle, plots beside them, and the colouring above."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QPoint
from PySide6.QtGui import QActionGroup, QCloseEvent, QIcon, QKeySequence
from PySide6.QtWidgets import QFrame, QGridLayout, QSpinBox, QSplitter, QWidget

from rendscope.features.choices import COLOURINGS, LETTERS, MOST_CLUSTERS, TRUTH
from rendscope_app.compare.camera import Camera
from rendscope_app.compare.desk import FIGURE_7, Desk, is_part, panes_for
from rendscope_app.compare.dialogs import Dialogs
from rendscope_app.compare.figures import Plate, figures_of
from rendscope_app.compare.pane import Choice, PaneView
from rendscope_app.compare.plots import Plots
from rendscope_app.palette import add_help_menu
from rendscope_app.panels.banner import Banner
from rendscope_app.panels.choosing import DropWindow
from rendscope_app.panels.progress import JobBar
from rendscope_app.panels.widgets import add_action, column, label, make
from rendscope_app.theme import Theme, apply_theme, system_theme
from rendscope_resources import ICON

_Key = QKeySequence.StandardKey
_GESTURES = {
    "Turn a part, or pan a drawing": "Drag, or the arrow keys",
    "Pan": "Right drag, or Shift with the arrow keys",
    "Zoom at the pointer": "Wheel",
    "Pick a point": "Click",
    "Lasso in a pane": "Shift and drag",
    "Lasso in PCA space": "Drag",
}
_STYLE = """
#panes {{ background: {border}; }}
#paneBar {{ background: {window}; }}
#switch {{ color: {muted}; border-color: {border}; padding: 2px 3px; text-decoration: line-through; }}
#switch:checked {{ color: {text}; background: {chosen_row}; text-decoration: none; }}
#switch:focus {{ border-color: {accent}; }}
"""


class CompareWindow(DropWindow):
    def __init__(self, device: str, theme: Theme) -> None:
        super().__init__()
        self.desk = desk = Desk(self, device, theme)
        self._centre = centre = QWidget()
        self.set_theme(theme)  # first, or every widget would be styled twice
        self.dialogs, self.banner, self.plots = Dialogs(self, desk, device), Banner(), Plots(desk)
        self.views: list[PaneView] = []  # each is made when it is first needed
        panes, across = make(QFrame, objectName="panes"), QSplitter(handleWidth=1)
        self._grid, self._laid_out = QGridLayout(panes), 0
        self._grid.setSpacing(1)
        self._grid.setContentsMargins(0, 0, 0, 0)
        across.addWidget(panes)
        across.addWidget(self.plots)
        across.setSizes([1180, 340])
        across.setStretchFactor(0, 1)
        column(centre, self.banner, across, spacing=0).setStretch(1, 1)
        self.setCentralWidget(centre)
        self._add_menus()
        self._add_toolbar()
        self._progress, self._about = JobBar(self._stop), label(name="muted")
        for widget in (self._progress, self._about):
            self.statusBar().addPermanentWidget(widget)
        self.statusBar().setMinimumHeight(30)  # so that the panes stay still as the progress comes and goes

        self.setWindowIcon(QIcon(str(ICON)))
        self.resize(1520, 900)
        desk.failed.connect(self.banner.report)
        desk.jobs.omitted.connect(self.banner.report_left_out)
        desk.chosen.connect(self._show_choices)
        desk.pointed.connect(self._show_hover)
        for signal in (desk.jobs.changed, desk.selected):
            signal.connect(self._show_status)

    def set_theme(self, theme: Theme) -> None:
        self.desk.theme = theme
        apply_theme(self, theme)
        self._centre.setStyleSheet(_STYLE.format(**vars(theme)))
        self.desk.shown.emit()

    def follow_system(self) -> None:
        self.set_theme(system_theme())

    def figures(self) -> dict[str, list[Plate]]:
        canvas = self.views[0].canvas if self.views else self
        return figures_of(
            self.desk, min(0.9, canvas.height() / canvas.width()), self.plots.scatter.viewpoint.camera
        )

    def show_figure_7(self) -> None:
        desk = self.desk
        if part := next(filter(is_part, [desk.panes[desk.active].file, *desk.files]), None):
            desk.set_panes(panes_for([part], FIGURE_7))
            desk.colour(kind="pca")

    def _add_menus(self) -> None:
        desk, dialogs = self.desk, self.dialogs
        file, panes, colour, view = map(self.menuBar().addMenu, ("&File", "&Panes", "&Colour", "&View"))
        add_action(file, "&Open a file in this pane…", lambda: dialogs.open_file(desk.active), _Key.Open)
        add_action(file, "Load a &checkpoint…", lambda: dialogs.load_checkpoint(desk.active))
        add_action(file, "Load a &run's folder…", lambda: dialogs.load_run(desk.active))
        file.addSeparator()
        self.export = add_action(
            file, "&Export a figure…", lambda: dialogs.export_figure(self.figures()), "Ctrl+E"
        )
        self._arrays = add_action(file, "Export this pane's &features…", dialogs.export_arrays)
        file.addSeparator()
        add_action(file, "C&lose", self.close, "Ctrl+W")
        self.add = add_action(panes, "&Add a pane", desk.add_pane, "Ctrl+N")
        self._remove = add_action(
            panes, "&Remove this pane", lambda: desk.remove_pane(desk.active), "Ctrl+Del"
        )
        add_action(
            panes, "Next &pane", lambda: desk.activate((desk.active + 1) % len(desk.panes)), "Ctrl+PgDown"
        )
        self.figure_7 = add_action(panes, "RendNet &beside PointNet", self.show_figure_7, "Ctrl+7")
        self.figure_7.setToolTip("The paper's figure 7 for this part: both networks trained with BYOL")
        panes.addSeparator()
        self._previous = add_action(panes, "Pre&vious stage", partial(desk.step_stages, -1), "[", "Ctrl+Left")
        self._next = add_action(panes, "&Next stage", partial(desk.step_stages, 1), "]", "Ctrl+Right")
        self._kinds = QActionGroup(self)
        for number, (kind, title) in enumerate(COLOURINGS.items(), 1):
            action = add_action(colour, title, partial(desk.colour, kind=kind), str(number))
            self._kinds.addAction(action).setCheckable(True)
        add_action(view, "&Fit", self._fit, "Ctrl+0")
        add_action(view, "Zoom &in", partial(self._zoom, 1.4), _Key.ZoomIn, "Ctrl+=")
        add_action(view, "Zoom &out", partial(self._zoom, 1 / 1.4), _Key.ZoomOut)
        add_action(view, "&Clear the selection", self._clear, "Esc")
        add_help_menu(self, _GESTURES)

    def _add_toolbar(self) -> None:
        desk, bar = self.desk, self.addToolBar("Main")
        bar.setMovable(False)
        bar.toggleViewAction().setVisible(False)
        self.kind = Choice("Colour by", lambda kind: desk.colour(kind=kind), 22)
        self.against = Choice("Against", lambda against: desk.colour(against=against), 16)
        self.channel = make(QSpinBox, accessibleName="Channel", prefix="channel ", maximum=9999)
        self.clusters = make(
            QSpinBox, accessibleName="Clusters", suffix=" clusters", minimum=2, maximum=MOST_CLUSTERS
        )
        self.clusters.setValue(desk.colouring.clusters)
        self.channel.valueChanged.connect(lambda channel: desk.colour(channel=channel))
        self.clusters.valueChanged.connect(lambda clusters: desk.colour(clusters=clusters))
        bar.addActions([self.add, self.figure_7, self.export])
        bar.addSeparator()
        bar.addActions([self._previous, self._next])
        bar.addSeparator()
        bar.addWidget(label(" Colour by ", "muted"))
        bar.addWidget(self.kind)
        self._options = {
            bar.addWidget(self.channel): ["channel"],
            bar.addWidget(self.clusters): ["clusters"],
            bar.addWidget(self.against): ["difference", "detections"],
        }

    def _fit(self) -> None:
        for viewpoint in (self.desk.viewpoint, self.plots.scatter.viewpoint):
            viewpoint.move(Camera())

    def _zoom(self, factor: float) -> None:
        viewpoint = self.plots.scatter.viewpoint if self.plots.scatter.hasFocus() else self.desk.viewpoint
        viewpoint.move(viewpoint.camera.zoomed(factor))

    def _stop(self) -> None:
        self.desk.cancel()
        self.statusBar().showMessage(
            "Stopped. The panes are not up to date; any change starts the work again."
        )

    def _clear(self) -> None:
        self.plots.matches.clearSelection()
        self.desk.select({})
        self.desk.pick(None)

    def _show_choices(self) -> None:
        desk, count, kind = self.desk, len(self.desk.panes), self.desk.colouring.kind
        if count != self._laid_out:
            self.views += [PaneView(desk, self.dialogs, number) for number in range(len(self.views), count)]
            self._laid_out, columns = count, 2 if count == 4 else count
            for number, view in enumerate(self.views):
                self._grid.removeWidget(view)
                if number < count:
                    self._grid.addWidget(view, number // columns, number % columns)
                view.setVisible(number < count)
                self._grid.setColumnStretch(number, number < columns)
                self._grid.setRowStretch(number, number < count // columns)
        self.kind.offer([(title, name) for name, title in COLOURINGS.items()], kind)
        others = [(f"against pane {letter}", number) for number, letter in enumerate(LETTERS[:count])]
        truth = [("against the true labels", TRUTH)] * (kind == "detections")
        self.against.offer(others + truth, desk.colouring.against)
        self._kinds.actions()[list(COLOURINGS).index(kind)].setChecked(True)
        for option, kinds in self._options.items():
            option.setVisible(kind in kinds)
        self.add.setEnabled(count < len(LETTERS))
        self._remove.setEnabled(count > 2)
        self.figure_7.setVisible(any(map(is_part, desk.files)))
        names = dict.fromkeys(Path(pane.file).name for pane in desk.panes)
        self.setWindowTitle(f"{', '.join(names)} – Compare – Rendscope")

    def _show_status(self) -> None:
        desk, job = self.desk, next(iter(self.desk.jobs.active), None)
        # Recolouring is over before it reports a step, and shows no bar.
        working = job is not None and job.step not in ("Waiting", "Starting")
        self._progress.show_job(job if working or desk.results is None else None, job.step if job else "")
        shown, selected = desk.shown_in(desk.active), sum(map(len, desk.selection.values()))
        facts, ready = [f"{selected:,} selected"] * bool(selected), bool(shown and shown.stages)
        if shown and shown.painted and ready:
            facts += [f"{len(shown.painted.colours):,} fragments", "GPU" if shown.device == "cuda" else "CPU"]
        self._about.setText("  " + "   ·   ".join(facts) + "  ")
        self.export.setEnabled(bool(self.figures()))
        self._arrays.setEnabled(ready)

    def _show_hover(self) -> None:
        desk, facts = self.desk, []
        if desk.hovered and desk.results:
            subject, fragment = desk.hovered
            place = ", ".join(f"{value:.6g}" for value in subject.cloud.points[fragment])
            facts = [f"Fragment {fragment:,} {subject.describe(fragment)} at {place}"] + [
                f"{letter}: {shown.painted.values[fragment]:.3g}"
                for letter, shown, own in zip(LETTERS, desk.results.panes, desk.results.subjects)
                if own is subject and shown.painted and shown.painted.values is not None
            ]
        self.statusBar().showMessage("   ·   ".join(facts))

    def dropped(self, paths: list[Path], at: QPoint) -> None:
        """A file, a checkpoint or a run goes to the pane that it is dropped on."""
        desk, under = self.desk, self.childAt(at)
        number = next(
            (n for n, view in enumerate(self.views) if under and view.isAncestorOf(under)), desk.active
        )
        for path in paths:
            is_model = path.is_dir() or path.suffix.lower() == ".safetensors"
            choices: dict[str, Any] = {"model": str(path), "checkpoint": -1} if is_model else {"file": path}
            desk.change(number, **choices)

    def closeEvent(self, event: QCloseEvent) -> None:
        self.desk.shut_down()
        super().closeEvent(event)
