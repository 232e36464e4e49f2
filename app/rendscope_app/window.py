"""The main window: puts the views and panels around one shared state."""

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
from rendscope_app.panels.widgets import column, label
from rendscope_app.selection import Pick
from rendscope_app.state import State
from rendscope_app.theme import Theme, apply_theme, system_theme
from rendscope_app.views.panes import Panes
from rendscope_resources import ICON


class Window(QMainWindow):
    def __init__(
        self, settings: QSettings, model: str, threshold: float, device: str, theme: Theme | None = None
    ) -> None:
        """Without a `theme` it follows the system's."""
        super().__init__()
        self.state = state = State(self, model, threshold, device)
        self.theme = theme or system_theme()
        apply_theme(self, self.theme)
        self.panes = Panes(state, self.theme)
        self.commands = Commands(self, settings)
        self.sidebar, self.results, self.inspector = Sidebar(state), ResultsPanel(state), Inspector(state)
        self.timeline, self.banner, self.welcome = (
            Timeline(state),
            Banner(),
            Welcome(state, self.commands.choose_files),
        )

        right, across = QSplitter(Qt.Orientation.Vertical, handleWidth=1), QSplitter(handleWidth=1)
        for splitter, parts, sizes, stretching in (
            (right, [self.results, self.inspector], [600, 190], 0),
            (across, [self.sidebar, self.panes, right], [220, 1000, 290], 1),
        ):
            for part in parts:
                splitter.addWidget(part)
            splitter.setSizes(sizes)
            splitter.setStretchFactor(stretching, 1)
        self.sidebar.setMinimumWidth(210)
        right.setMinimumWidth(290)
        self._workspace, self.pages, centre = QWidget(), QStackedWidget(), QWidget()
        column(self._workspace, across, self.timeline, spacing=0).setStretch(0, 1)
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

    def _follow_system(self) -> None:
        self.theme = system_theme()
        apply_theme(self, self.theme)
        for view in self.panes.views:
            view.set_theme(self.theme)

    def _show_content(self) -> None:
        current, results = self.state.current, self.state.results
        self.pages.setCurrentWidget(self._workspace if current else self.welcome)
        self.setWindowTitle(f"{current.path.name} – Rendscope" if current else "Rendscope")
        self._device.setText(
            f"  {'GPU' if results.analysis.device == 'cuda' else 'CPU'}  " if results else ""
        )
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
        self.state.jobs.shut_down()
        super().closeEvent(event)
