"""The main window: puts the views and panels around one shared state."""

from __future__ import annotations

from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from numpy import ndarray
from PySide6.QtCore import QPoint, QSettings, Qt
from PySide6.QtGui import QCloseEvent, QGuiApplication, QIcon
from PySide6.QtWidgets import QSplitter, QStackedWidget, QTabWidget, QWidget

from rendscope_app.arrangement import Arrangement
from rendscope_app.commands import GESTURES, Commands
from rendscope_app.dialogs import Dialogs
from rendscope_app.document import Document
from rendscope_app.jobs import Job
from rendscope_app.library.menu import LibraryMenu
from rendscope_app.palette import add_help_menu
from rendscope_app.panels.banner import Banner
from rendscope_app.panels.blocks import BlocksPanel
from rendscope_app.panels.choosing import DropWindow
from rendscope_app.panels.examples import ExamplesPanel
from rendscope_app.panels.inspector import Inspector
from rendscope_app.panels.measures import MeasuresPanel
from rendscope_app.panels.progress import JobProgress
from rendscope_app.panels.results import ResultsPanel
from rendscope_app.panels.sidebar import Sidebar
from rendscope_app.panels.timeline import Timeline
from rendscope_app.panels.welcome import Welcome
from rendscope_app.panels.widgets import column, label, make, row, workspace
from rendscope_app.reviewer import Reviewer
from rendscope_app.selection import Pick
from rendscope_app.session import Session
from rendscope_app.solids.stepper import Stepper
from rendscope_app.state import State
from rendscope_app.theme import Theme, apply_theme, system_theme
from rendscope_app.views.panes import Panes
from rendscope_resources import ICON

if TYPE_CHECKING:
    from rendscope_app.parts.page import PartsPage
    from rendscope_app.solids.page import SolidsPage

_SPACE_MODULES = {"solids": "cloud_view", "parts": "part_view"}


class Window(DropWindow):
    def __init__(
        self,
        settings: QSettings,
        model: str | None,
        threshold: float,
        device: str,
        theme: Theme | None = None,
    ) -> None:
        """Without a `theme` it follows the system's."""
        super().__init__()
        self.state = state = State(self, model, threshold, device)
        self.stepper = Stepper(state)
        self.theme = theme or system_theme()
        apply_theme(self, self.theme)
        self.reviewer = reviewer = Reviewer(state)
        self.arrangement = Arrangement(self)
        self.session = Session(state, self.arrangement, Path(settings.fileName()).parent / "recovery")
        self.dialogs = dialogs = Dialogs(self, state, reviewer, self.session, settings)
        self.panes, self.sidebar = Panes(state, reviewer, self.theme), Sidebar(state, reviewer)
        self.results, self.inspector = ResultsPanel(state, dialogs.rename), Inspector(state, reviewer)
        self.examples = ExamplesPanel(state, reviewer, dialogs.load_examples, dialogs.save_examples)
        self.blocks, self.measures = BlocksPanel(state, reviewer), MeasuresPanel(state, reviewer)
        self.timeline, self.banner, self.welcome = (
            Timeline(state),
            Banner(),
            Welcome(state, dialogs.open_files),
        )
        self.tabs = QTabWidget(documentMode=True)
        self.tabs.tabBar().setDrawBase(False)
        for title, panel in (
            ("Items", self.results),
            ("Examples", self.examples),
            ("Blocks", self.blocks),
            ("Measures", self.measures),
        ):
            self.tabs.addTab(panel, title)
        self.commands = Commands(self)
        self.library = LibraryMenu(self, settings)
        add_help_menu(self, GESTURES)

        right = QSplitter(Qt.Orientation.Vertical, handleWidth=1)
        right.addWidget(self.tabs)
        right.addWidget(self.inspector)
        right.setSizes([540, 250])
        right.setStretchFactor(0, 1)
        self._workspace, self.pages, centre = (
            make(QWidget, objectName="drawings"),
            QStackedWidget(),
            QWidget(),
        )
        workspace(self._workspace, self.sidebar, self.panes, right, self.timeline)
        self._solids: SolidsPage | None = None
        self._parts: PartsPage | None = None
        self._waiting = QWidget()
        column(self._waiting, None, row(None, None, JobProgress(state), None), None)
        for page in (self.welcome, self._waiting, self._workspace):
            self.pages.addWidget(page)
        column(centre, self.banner, self.pages, spacing=0).setStretch(1, 1)
        self.setCentralWidget(centre)
        self._position, self._device = label(name="muted"), label(name="muted")
        self.statusBar().addPermanentWidget(self._position)
        self.statusBar().addPermanentWidget(self._device)

        self.setWindowIcon(QIcon(str(ICON)))
        self.resize(1520, 900)
        state.failed.connect(self.banner.report)
        state.jobs.omitted.connect(self.banner.report_left_out)
        state.opening.connect(self._prepare_page)
        state.content_changed.connect(self._show_content)
        self.panes.hovered.connect(self._hovered)
        self.stepper.editing_changed.connect(self.session.touch)
        self.session.changed.connect(self._show_title)
        if theme is None:
            QGuiApplication.styleHints().colorSchemeChanged.connect(self._follow_system)
        self._show_content()

    @property
    def solids(self) -> SolidsPage:
        """Built when first needed, so that opening a drawing does not wait for it."""
        if self._solids is None:
            from rendscope_app.solids.page import SolidsPage

            self._solids = SolidsPage(self.state, self.stepper, self.theme)
            self.pages.addWidget(self._solids)
            self._solids.hovered.connect(self.statusBar().showMessage)
        return self._solids

    @property
    def parts(self) -> PartsPage:
        if self._parts is None:
            from rendscope_app.parts.page import PartsPage

            self._parts = PartsPage(self.state, self.theme)
            self.pages.addWidget(self._parts)
            self._parts.hovered.connect(self.statusBar().showMessage)
        return self._parts

    @property
    def shows_drawing(self) -> bool:
        return bool(self.state.current) and not (self.shows_part or self.shows_solid)

    @property
    def shows_part(self) -> bool:
        return bool(self.state.current and self.state.current.is_part)

    @property
    def shows_solid(self) -> bool:
        return bool(self.state.current and self.state.current.pages)

    @property
    def views(self) -> list[Any]:
        """The 2D view and, if there is one, the 3D view of the page in sight."""
        return list(
            (self.solids if self.shows_solid else self.parts if self.shows_part else self.panes).views
        )

    @property
    def busy(self) -> bool:
        """Whether a job runs, or the 3D view has yet to show its result."""
        in_sight = self.views[1:] if self.state.current and self.state.current.loaded else []
        return bool(self.state.jobs.active) or any(view.behind for view in in_sight)

    def _page(self) -> QWidget:
        return self.solids if self.shows_solid else self.parts if self.shows_part else self._workspace

    def _prepare_page(self, document: Document) -> None:
        """Loading a page's code, building it and showing it would be too much for one turn of the event loop."""
        name = "solids" if document.pages else "parts" if document.is_part else ""
        if name and not getattr(self, f"_{name}"):
            modules = ["page", _SPACE_MODULES[name]] if self.panes.space else ["page"]
            job = Job(document, lambda _: getattr(self, name), partial(self.state.failed.emit, document.path))
            self.state.jobs.start(
                "read", job, lambda _: [import_module(f"rendscope_app.{name}.{each}") for each in modules]
            )

    def _follow_system(self) -> None:
        self.theme = system_theme()
        apply_theme(self, self.theme)
        for page in (self.panes, self._solids, self._parts):
            for view in page.views if page else ():
                view.set_theme(self.theme)

    def _show_content(self) -> None:
        current = self.state.current
        results = current.analysed if current else None
        if current is None:
            self.pages.setCurrentWidget(self.welcome)
        elif current.loaded or self.shows_drawing:
            self.pages.setCurrentWidget(self._page())
        else:
            self.pages.setCurrentWidget(self._waiting)
        self._show_title()
        self._device.setText(
            f"  {'GPU' if results.analysis.device == 'cuda' else 'CPU'}  " if results else ""
        )
        self._hovered(None, None)

    def _show_title(self) -> None:
        current, path = self.state.current, self.session.path
        names = [current.name if current else "", path.stem if path else "", "Rendscope"]
        self.setWindowTitle("• " * self.session.unsaved + " – ".join(filter(None, names)))

    def _hovered(self, pick: Pick | None, point: ndarray | None) -> None:
        about, outline = self.state.describe(pick), self.state.outline
        facts = [f"{name}: {value}" for name, value in about.facts[:3]] if about else []
        self.statusBar().showMessage("   ·   ".join([about.title, *facts]) if about else "")
        place = outline.to_file(point).tolist() if outline and point is not None else []
        self._position.setText("   ".join(f"{axis} {value:.8g}" for axis, value in zip("xy", place)))

    def dropped(self, paths: list[Path], at: QPoint) -> None:
        self.state.open(paths)

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self.dialogs.may_close_all():
            event.ignore()
            return
        self.stepper.pause()
        self.state.jobs.finish("write")
        self.session.end()
        self.state.jobs.shut_down()
        super().closeEvent(event)
