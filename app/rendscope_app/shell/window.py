"""The window: tabs over the page of the document in sight, or of a mode."""

from __future__ import annotations

from pathlib import Path
from pkgutil import resolve_name

from PySide6.QtCore import QSettings
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication, QIcon
from PySide6.QtWidgets import QFrame, QMainWindow, QStackedWidget, QWidget

from rendscope_app.kinds.registry import KINDS
from rendscope_app.model.document import Document
from rendscope_app.model.session import Session
from rendscope_app.model.state import State
from rendscope_app.shell.commands import Commands
from rendscope_app.shell.dialogs import Dialogs
from rendscope_app.shell.layout import Layout
from rendscope_app.shell.start_page import StartPage
from rendscope_app.shell.tabs import DocumentTabs
from rendscope_app.tools.registry import MODES
from rendscope_app.ui.banner import Banner
from rendscope_app.ui.icons import recolour_icons
from rendscope_app.ui.opengl import has_opengl
from rendscope_app.ui.page import Page, toolbar
from rendscope_app.ui.progress import JobProgress
from rendscope_app.ui.theme import THEMES, apply_theme, system_theme
from rendscope_app.ui.widgets import column, label, make, row, segments
from rendscope_resources import ICON


class Window(QMainWindow):
    def __init__(self, settings: QSettings, threshold: float, device: str, theme: str = "") -> None:
        """Without a `theme`, it has the one that was last chosen."""
        super().__init__()
        self.state = state = State(self, KINDS, settings, threshold, device)
        self.theme_name, self.mode = theme or str(settings.value("theme", "")), ""
        self.theme = THEMES.get(self.theme_name) or system_theme()
        apply_theme(self, self.theme)  # first, or every widget would be styled twice
        has_opengl()  # only this thread may find that out
        self.pages: dict[str, Page] = {}  # by "module:Class"; each is built when it is first needed
        self._followed: Document | None = None
        self.page_layout = Layout(state, self.pages, lambda document: self.page_of(document.PAGE))
        self.session = Session(state, self.page_layout, Path(settings.fileName()).parent / "recovery")
        self.dialogs = Dialogs(self, state, self.session)
        self.start = StartPage(state, self.theme)
        self._waiting = Page(state, self.theme)
        self._stack = QStackedWidget()
        self._note = label(name="muted")
        column(self._waiting, None, row(None, None, self._note, None), None)
        self._stack.addWidget(self.start)
        self._stack.addWidget(self._waiting)
        self.page: Page = self.start
        self.commands = commands = Commands(self)
        self.tabs = DocumentTabs(state, self.dialogs.close)
        self.banner = Banner()
        self.progress = JobProgress(state)

        buttons, top, centre = toolbar("main"), make(QFrame, objectName="paneBar"), QWidget()
        buttons.addActions([commands.open, commands.save, commands.export, commands.undo, commands.redo])
        buttons.insertSeparator(commands.undo)
        buttons.addSeparator()
        row(top, buttons, self.tabs, segments(commands.modes.values()), margins=(0, 2, 8, 2)).setStretch(1, 1)
        column(centre, top, self.banner, self._stack, spacing=0).setStretch(2, 1)
        self.setCentralWidget(centre)
        self._device = label(name="muted")
        self.statusBar().addPermanentWidget(self.progress)
        self.statusBar().addPermanentWidget(self._device)
        self.statusBar().setFixedHeight(28)  # so that the views stay still as the progress comes and goes
        self.setWindowIcon(QIcon(str(ICON)))
        self.setAcceptDrops(True)
        self.resize(1520, 900)

        state.failed.connect(self.banner.report)
        state.noted.connect(self.banner.report)
        state.jobs.omitted.connect(self.banner.report_left_out)
        state.said.connect(self.statusBar().showMessage)
        state.opening.connect(self._prepare_page)
        state.arriving.connect(self._show_page)
        state.arrived.connect(lambda: commands.show_page(self.page))
        self.session.changed.connect(self._show_title)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._apply_theme)
        self.page_of(KINDS[0].PAGE)  # building it later would hold up the first file
        state.show(None)

    def page_of(self, name: str) -> Page:
        if name not in self.pages:
            self.pages[name] = page = resolve_name(name)(self.state, self.theme)
            self._stack.addWidget(page)
            page.left.connect(lambda: self.set_mode(""))
        return self.pages[name]

    def _prepare_page(self, document: Document) -> None:
        """Loading a page's code, building it and showing it would be too much for one turn of the event loop."""
        name = document.PAGE
        if name not in self.pages:
            document.start("read", lambda _: resolve_name(name).preload(), lambda _: self.page_of(name))

    @property
    def busy(self) -> bool:
        """Whether a job runs, or a view has yet to show its result."""
        return bool(self.state.jobs.active) or self.page.busy

    def set_mode(self, mode: str, follow: bool = True) -> None:
        """An empty `mode` shows the current document's own page. With `follow`, a mode takes up that document."""
        if self.mode and mode != self.mode:
            self.page.leave()
        self.mode, self._followed = mode, self.state.current
        self._show_page()
        if mode:
            self.page_layout.apply(self.page)
            self.page.enter(follow)
        self.commands.show_page(self.page)

    def leave_mode(self) -> None:
        """Go back to the documents. If none is open, open the files that the mode showed."""
        files = [] if self.state.documents else self.page.files
        self.set_mode("")
        self.state.open(files)

    def _show_page(self) -> None:
        current, before = self.state.current, self._followed
        own = self._waiting if current else self.start
        if current and current.loaded:
            own = self.page_of(current.PAGE)
        if self.mode and before and not current:  # the last document was closed
            self.page.leave()
            self.mode = ""
        self.page, self._followed = self.page_of(MODES[self.mode].page) if self.mode else own, current
        self._stack.setCurrentWidget(self.page)
        if self.mode and current is not before:
            self.page.enter(follow=True)
        self._note.setText((current.note or f"Reading {current.name}…") if current else "")
        self._device.setText({"cuda": "  GPU  ", "cpu": "  CPU  "}.get(current.device if current else "", ""))
        self._show_title()

    def _show_title(self) -> None:
        current, path = self.state.current, self.session.path
        names = [current.name if current else "", path.stem if path else "", "Rendscope"]
        self.setWindowTitle(("• " if self.session.unsaved else "") + " – ".join(filter(None, names)))
        self.tabs.refresh()

    def choose_theme(self, name: str) -> None:
        """With an empty name, the window follows the system's theme."""
        self.theme_name = name
        self.state.settings.setValue("theme", name)
        self._apply_theme()

    def _apply_theme(self) -> None:
        self.theme = THEMES.get(self.theme_name) or system_theme()
        apply_theme(self, self.theme)
        recolour_icons(self)
        self.tabs.refresh()
        for page in (self.start, *self.pages.values()):
            page.set_theme(self.theme)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        self.page.dropped(paths, self.page.mapFrom(self, event.position().toPoint()))

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self.dialogs.may_close_all():
            event.ignore()
            return
        self.state.jobs.finish("write")
        self.set_mode("")
        self.session.end()
        self.state.jobs.shut_down()
        super().closeEvent(event)
