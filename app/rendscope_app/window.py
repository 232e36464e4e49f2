"""The main window: puts the views and panels around one shared state."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from numpy import ndarray
from PySide6.QtCore import QSettings, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication, QIcon
from PySide6.QtWidgets import QMainWindow, QSplitter, QStackedWidget, QWidget

from rendscope_app.commands import Commands
from rendscope_app.panels.banner import Banner
from rendscope_app.panels.inspector import Inspector
from rendscope_app.panels.results import ResultsPanel
from rendscope_app.panels.sidebar import Sidebar
from rendscope_app.panels.timeline import Timeline
from rendscope_app.panels.welcome import Welcome
from rendscope_app.panels.widgets import column, label, workspace
from rendscope_app.selection import Pick
from rendscope_app.solids.stepper import Stepper
from rendscope_app.state import State
from rendscope_app.theme import Theme, apply_theme, system_theme
from rendscope_app.views.panes import Panes
from rendscope_resources import ICON

if TYPE_CHECKING:
    from rendscope_app.parts.page import PartsPage
    from rendscope_app.solids.page import SolidsPage


class Window(QMainWindow):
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
        self.panes = Panes(state, self.theme)
        self.commands = Commands(self, settings)
        self.sidebar, self.results, self.inspector = Sidebar(state), ResultsPanel(state), Inspector(state)
        self.timeline, self.banner, self.welcome = (
            Timeline(state),
            Banner(),
            Welcome(state, self.commands.dialogs.open_files),
        )

        right = QSplitter(Qt.Orientation.Vertical, handleWidth=1)
        right.addWidget(self.results)
        right.addWidget(self.inspector)
        right.setSizes([600, 190])
        right.setStretchFactor(0, 1)
        self._workspace, self.pages, centre = QWidget(), QStackedWidget(), QWidget()
        workspace(self._workspace, self.sidebar, self.panes, right, self.timeline)
        self._solids: SolidsPage | None = None
        self._parts: PartsPage | None = None
        self.pages.addWidget(self.welcome)
        self.pages.addWidget(self._workspace)
        column(centre, self.banner, self.pages, spacing=0).setStretch(1, 1)
        self.setCentralWidget(centre)
        self._position, self._device = label(name="muted"), label(name="muted")
        self.statusBar().addPermanentWidget(self._position)
        self.statusBar().addPermanentWidget(self._device)

        self.setAcceptDrops(True)
        self.setWindowIcon(QIcon(str(ICON)))
        self.resize(1520, 900)
        state.failed.connect(self.banner.report)
        state.content_changed.connect(self._show_content)
        self.panes.hovered.connect(self._hovered)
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

    def _follow_system(self) -> None:
        self.theme = system_theme()
        apply_theme(self, self.theme)
        for page in (self.panes, self._solids, self._parts):
            for view in page.views if page else ():
                view.set_theme(self.theme)

    def _show_content(self) -> None:
        current = self.state.current
        results = current.analysed if current else None
        page = self.solids if self.shows_solid else self.parts if self.shows_part else self._workspace
        self.pages.setCurrentWidget(page if current else self.welcome)
        self.setWindowTitle(f"{current.name} – Rendscope" if current else "Rendscope")
        self._device.setText(f"  {'GPU' if results.device == 'cuda' else 'CPU'}  " if results else "")
        self._hovered(None, None)

    def _hovered(self, pick: Pick | None, point: ndarray | None) -> None:
        about, outline = self.state.describe(pick), self.state.outline
        facts = [f"{name}: {value}" for name, value in about.facts[:3]] if about else []
        self.statusBar().showMessage("   ·   ".join([about.title, *facts]) if about else "")
        place = outline.to_file(point).tolist() if outline and point is not None else []
        self._position.setText("   ".join(f"{axis} {value:.8g}" for axis, value in zip("xy", place)))

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.state.open(url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile())

    def closeEvent(self, event: QCloseEvent) -> None:
        if not all(self.commands.dialogs.may_close(document) for document in self.state.documents):
            event.ignore()
            return
        self.stepper.pause()
        self.state.jobs.shut_down()
        super().closeEvent(event)
