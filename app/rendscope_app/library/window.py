"""The library's window: a gallery, a comparison and a map around one `Browser`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QPoint, QSettings, Qt
from PySide6.QtWidgets import (
    QComboBox,
    QFileDialog,
    QSplitter,
    QStackedWidget,
    QWidget,
)

from rendscope.readers import kinds
from rendscope.retrieval import RANKINGS
from rendscope_app.library.browser import COUNTS, Browser
from rendscope_app.library.build_dialog import LIBRARIES, SUFFIX, BuildDialog
from rendscope_app.library.comparison import Comparison
from rendscope_app.library.gallery import Gallery
from rendscope_app.library.map_view import COLOURS, MapView
from rendscope_app.palette import add_help_menu
from rendscope_app.panels.banner import Banner
from rendscope_app.panels.choosing import DropWindow, ask_output, file_filter
from rendscope_app.panels.progress import JobBar
from rendscope_app.panels.widgets import action_button, add_action, button, column, label, make, row
from rendscope_app.views.panes import pane

if TYPE_CHECKING:
    from rendscope_app.window import Window

_EXPORTS = ("Table", ".csv"), ("Contact sheet", ".pdf"), ("Contact sheet", ".png")
_GESTURES = {
    "Set a document beside the query": "Click, in the gallery or on the map",
    "Find like a document": "Double-click",
    "Turn both solids, or pan the map": "Drag, or the arrow keys",
    "Zoom at the pointer": "Wheel",
}
_ABOUT = "Index a folder of drawings, meshes and parts once. Then any of them finds the ones most like it."


class LibraryWindow(DropWindow):
    def __init__(self, main: Window, settings: QSettings) -> None:
        super().__init__(main)
        self._main, self._settings, self._theme = main, settings, main.theme
        self.browser = browser = Browser(self, main.state.jobs, main.state.device)
        self.gallery, self.map = Gallery(browser, main.theme), MapView(browser, main.theme)
        self.comparison, self.banner = Comparison(browser, main.theme), Banner()
        self.by = make(
            QComboBox, accessibleName="Rank by", toolTip="Design ranks parts with RendNet's pair classifier"
        )
        self.by.addItems([f"By {name}" for name in RANKINGS])
        self.top = make(QComboBox, accessibleName="Number of results")
        self.top.addItems([f"Top {count}" for count in COUNTS])
        for box in (self.by, self.top):
            box.activated.connect(
                lambda: browser.rank(RANKINGS[self.by.currentIndex()], COUNTS[self.top.currentIndex()])
            )
        self._heading, self._count = label(name="heading"), label(name="muted")
        self.pages, centre = QStackedWidget(), QWidget()
        self.pages.addWidget(self._welcome())
        self.pages.addWidget(self._workspace())
        column(centre, self.banner, self.pages, spacing=0).setStretch(1, 1)
        self.setCentralWidget(centre)
        self._add_commands()

        self._progress = JobBar(browser.cancel)
        self.statusBar().addPermanentWidget(self._progress)
        self.statusBar().setMinimumHeight(32)
        self.resize(main.size().boundedTo(self.screen().availableSize()) * 0.95)

        browser.failed.connect(self.banner.report)
        browser.jobs.omitted.connect(self.banner.report_left_out)
        browser.said.connect(self.statusBar().showMessage)
        self.map.hovered.connect(self.statusBar().showMessage)
        browser.library_changed.connect(self._remember)
        for signal in (browser.results_changed, browser.chosen_changed, browser.jobs.changed):
            signal.connect(self._refresh)
        self._refresh()
        if (last := self._last()) and last.is_file():
            browser.open(last)

    def _welcome(self) -> QWidget:
        page, title, about = QWidget(), label("Search by shape", "title"), label(_ABOUT, "muted", wrap=True)
        for text in (title, about):
            text.setAlignment(Qt.AlignmentFlag.AlignCenter)
        buttons = action_button("Index a folder…", self.build), action_button("Open a library…", self.open)
        column(
            page,
            None,
            title,
            about,
            row(None, None, *buttons, None),
            None,
            margins=(40, 0, 40, 60),
            spacing=16,
        )
        return page

    def _workspace(self) -> QWidget:
        legend = label(name="muted")
        legend.setTextFormat(Qt.TextFormat.RichText)
        marks = [f'<span style="color:{colour}">●</span> {kind}' for kind, colour in COLOURS.items()]
        legend.setText(" &nbsp; ".join([*marks, f'<span style="color:{self._theme.accent}">◯</span> result']))
        right = QSplitter(Qt.Orientation.Vertical, handleWidth=1)
        right.addWidget(self.comparison)
        right.addWidget(pane(self.map, label("Map", "heading"), legend, None, button("Fit", self.map.fit)))
        right.setSizes([5600, 4400])
        whole = QSplitter(handleWidth=1)
        whole.addWidget(pane(self.gallery, self._heading, self._count, None, self.by, self.top))
        whole.addWidget(right)
        whole.setSizes([4450, 5550])
        return whole

    def _add_commands(self) -> None:
        browser = self.browser
        file, search = (self.menuBar().addMenu(title) for title in ("&Library", "&Search"))
        build = add_action(file, "&Index a folder…", self.build, "Ctrl+I")
        opened = add_action(file, "&Open a library…", self.open, "Ctrl+O")
        self.export = add_action(file, "&Export the results…", self._export, "Ctrl+E")
        self._stop = add_action(file, "C&ancel", browser.cancel, "Ctrl+.")
        add_action(file, "&Close", self.close, "Ctrl+W")
        self._files = add_action(search, "Find like a &file…", self._choose_files, "Ctrl+F")
        self._folder = add_action(search, "Find like a fol&der of views…", self._choose_folder)
        self.like_chosen = add_action(
            search, "Find like the &chosen", lambda: browser.with_file(browser.chosen, browser.find), "Return"
        )
        self.open_chosen = add_action(
            search, "&Open the chosen", lambda: browser.with_file(browser.chosen, self._open), "Ctrl+Return"
        )
        self._all = add_action(search, "&Whole library", lambda: browser.find([]), "Esc")
        add_help_menu(self, _GESTURES)
        bar = self.addToolBar("Library")
        bar.setMovable(False)
        bar.toggleViewAction().setVisible(False)
        bar.addActions([build, opened])
        bar.addSeparator()
        bar.addActions([self._files, self.like_chosen, self._all])
        bar.addSeparator()
        bar.addActions([self.open_chosen, self.export])

    def _refresh(self) -> None:
        browser, library = self.browser, self.browser.library
        self.pages.setCurrentIndex(library is not None)
        self.setWindowTitle(f"{library.name if library else 'Library'} – Rendscope")
        self._heading.setText("Most alike" if browser.query else "Documents")
        self._count.setText(f"{len(browser.cards):,} of {browser.count:,}" if library else "")
        self.by.setCurrentIndex(RANKINGS.index(browser.by))
        self.by.setVisible(browser.query_is_part)
        self.top.setVisible(bool(browser.query))
        job = browser.jobs.of(browser, "library") or browser.jobs.of(browser)
        self._progress.show_job(job, job.step if job else "")
        for actions, enabled in (
            ((self._files, self._folder), library),
            ((self.like_chosen, self.open_chosen), browser.chosen is not None),
            ((self.export,), browser.ranked),
            ((self._all,), library and browser.query),
            ((self._stop,), job),
        ):
            for action in actions:
                action.setEnabled(bool(enabled))

    def _last(self) -> Path | None:
        return Path(str(path)) if (path := self._settings.value("library")) else None

    def _remember(self) -> None:
        self._settings.setValue("library", str(self.browser.library))

    def _start_folder(self) -> str:
        return str((self._last() or Path.cwd() / "new").parent)

    def build(self) -> None:
        dialog = BuildDialog(self, self.browser.library)
        if dialog.exec():
            self.browser.build(*dialog.choices())
        dialog.deleteLater()

    def open(self) -> None:
        if path := QFileDialog.getOpenFileName(self, "Open a library", self._start_folder(), LIBRARIES)[0]:
            self.browser.open(Path(path))

    def _choose_files(self) -> None:
        documents = file_filter("Documents", kinds.MESHES + kinds.PARTS + kinds.PAGES + kinds.DRAWINGS)
        paths = QFileDialog.getOpenFileNames(self, "Find like a file", self._start_folder(), documents)[0]
        if paths:
            self.browser.find([Path(path) for path in paths])

    def _choose_folder(self) -> None:
        if folder := QFileDialog.getExistingDirectory(
            self, "Find like a folder of views", self._start_folder()
        ):
            self.browser.find([Path(folder)])

    def _open(self, paths: list[Path]) -> None:
        self._main.state.open(paths, as_views=paths[0].suffix.lower() in kinds.DRAWINGS)
        self._main.raise_()
        self._main.activateWindow()

    def _export(self) -> None:
        choices = [(title, f"like-{self.browser.query[0].stem}", suffix) for title, suffix in _EXPORTS]
        if answer := ask_output(self, "Export the results", self._start_folder(), choices):
            self.browser.export(answer[0])

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange and self._theme != self._main.theme:
            self._theme = self._main.theme
            for view in (self.gallery, self.map, self.comparison):
                view.set_theme(self._theme)
        super().changeEvent(event)

    def dropped(self, paths: list[Path], at: QPoint) -> None:
        if paths[0].suffix.lower() == SUFFIX:
            self.browser.open(paths[0])
        else:
            self.browser.find(paths)
