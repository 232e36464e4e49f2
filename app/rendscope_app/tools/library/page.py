"""The Library mode: a gallery, a comparison and a map."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from html import escape
from pathlib import Path

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QStackedWidget, QWidget

from rendscope.multiview.excerpts import Excerpt, Paths, files_of, pages_of
from rendscope.retrieval import RANKINGS
from rendscope_app.model.exports import Export
from rendscope_app.model.state import State
from rendscope_app.tools.library.build_dialog import SUFFIX, SUFFIXES, BuildDialog
from rendscope_app.tools.library.comparison import Comparison
from rendscope_app.tools.library.gallery import Gallery
from rendscope_app.tools.library.map_view import COLOURS, MapView
from rendscope_app.tools.library.model import COUNTS, LibraryModel
from rendscope_app.ui.choosing import ask_folder, ask_input, ask_inputs
from rendscope_app.ui.page import Page, Pane
from rendscope_app.ui.theme import Theme, swatches
from rendscope_app.ui.widgets import action_button, add_action, choice, column, enable, label, row

_GESTURES = {
    "Set a document beside the query": "Click, in the gallery or on the map",
    "Search by a document": "Double-click",
    "Turn both solids, or pan the map": "Drag, or the arrow keys",
    "Zoom at the pointer": "Wheel",
}
_ABOUT = "Index a folder of drawings, meshes and parts once. Then any of them finds the ones most like it."


class LibraryPage(Page):
    NAME, GESTURES = "library", _GESTURES

    def __init__(self, state: State, theme: Theme) -> None:
        super().__init__(state, theme)
        self.model = model = LibraryModel(state)
        self.gallery = Gallery(model, theme)
        self.map = MapView(model, theme)
        self.comparison = Comparison(model, theme)
        self.views = [self.map]
        tip = "Design ranks parts with RendNet's pair classifier"
        self.by = choice("Rank by", [f"By {name}" for name in RANKINGS], tip)
        self.top = choice("Number of results", [f"Top {count}" for count in COUNTS])
        for box in (self.by, self.top):
            box.activated.connect(
                lambda: model.rank(RANKINGS[self.by.currentIndex()], COUNTS[self.top.currentIndex()])
            )
        self._results, map_pane = Pane("", self.gallery, self.by, self.top), Pane("Map", self.map)
        map_pane.legend.setText(f"{swatches(COLOURS, '●')} &nbsp;{swatches({'result': theme.accent}, '◯')}")
        right = self.split("map", self.comparison, map_pane, sizes=[5600, 4400], vertical=True)
        self.panels, self.pages = {"side panel": right, "second view": map_pane}, QStackedWidget()
        self.pages.addWidget(self._welcome())
        self.pages.addWidget(self.split("gallery", self._results, right, sizes=[4450, 5550]))
        column(self, self.toolbar, self.pages, spacing=0).setStretch(1, 1)
        self._add_commands()
        self.map.hovered.connect(state.said)
        model.library_changed.connect(lambda: state.settings.setValue("library", str(model.library)))
        for signal in (model.results_changed, model.chosen_changed, model.library_changed):
            signal.connect(self._refresh)
        self._refresh()
        if (last := Path(str(state.settings.value("library", "")))).is_file():
            model.open(last)

    def _welcome(self) -> QWidget:
        page, title, about = QWidget(), label("Search by shape", "title"), label(_ABOUT, "muted", wrap=True)
        for text in (title, about):
            text.setAlignment(Qt.AlignmentFlag.AlignCenter)
        buttons = (
            action_button("Index a folder…", self.build),
            action_button("Open a library…", self.choose_files),
        )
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

    def _add_commands(self) -> None:
        model, add = self.model, partial(add_action, menu := self.add_menu("&Search"))
        self.toolbar.addAction(add("&Index a folder…", self.build, "Ctrl+I", icon="folder-plus"))
        self.toolbar.addAction(add("Open a &library…", self.choose_files, icon="library"))
        self.toolbar.addAction(menu.addSeparator())
        self._files = add("Search by a &file…", self._find_like_files, "Ctrl+F", icon="file-search")
        self._folder = add("Search by a fol&der of views…", self._find_like_folder)
        find, open_ = (partial(self._with_chosen, use) for use in (model.find, self._open))
        self.like_chosen = add("Search by the &selection", find, "Return", icon="search")
        self.open_chosen = add("&Open the selection", open_, "Ctrl+Return", icon="external-link")
        self._all = add("&Whole library", self.escape, icon="arrow-left", tip="Esc")
        self.toolbar.addActions([self._files, self.like_chosen, self.open_chosen, self._all])

    def _with_chosen(self, use: Callable[[list[Path | Excerpt]], object]) -> None:
        self.model.with_file(self.model.chosen, use)

    def _refresh(self) -> None:
        model, library = self.model, self.model.library
        self.pages.setCurrentIndex(library is not None)
        self._results.title.setText("Best matches" if model.query else "Documents")
        name = escape(library.name) if library else ""
        self._results.legend.setText(f"{len(model.cards):,} of {model.count:,} in {name}")
        self.by.setCurrentIndex(RANKINGS.index(model.by))
        self.by.setVisible(model.can_rank_by_design)
        self.top.setVisible(bool(model.query))
        enable(
            *((action, library) for action in (self._files, self._folder)),
            *((action, model.chosen is not None) for action in (self.like_chosen, self.open_chosen)),
            (self._all, library and model.query),
        )

    def enter(self, follow: bool) -> None:
        if follow and (document := self.state.current):
            path, pages, numbers = document.address
            self.model.find([Excerpt(pages or path, numbers)] if numbers else pages or [path])

    def escape(self) -> None:
        self.model.find([])

    def fit(self) -> None:
        self.map.fit()
        self.comparison.fit()

    def set_theme(self, theme: Theme) -> None:
        super().set_theme(theme)
        self.gallery.set_theme(theme)
        self.comparison.set_theme(theme)

    def exports(self) -> list[Export]:
        obstacle, writer = "" if self.model.ranked else "Nothing has been searched for.", self.model.writer
        table = "A row for each, with its rank and its score."
        sheet = "The query and its results as pictures."
        return [
            Export("Results", table, "matches", [".csv"], writer, obstacle),
            Export("Contact sheet", sheet, "matches", [".pdf", ".png"], writer, obstacle),
        ]

    def build(self) -> None:
        dialog = BuildDialog(self, self.model.library)
        if dialog.exec():
            self.model.build(*dialog.choices())
        dialog.deleteLater()

    def choose_files(self) -> None:
        if path := ask_input(self, self.state, "Open a library", {"Libraries": SUFFIXES}):
            self.model.open(path)

    def _find_like_files(self) -> None:
        suffixes = [suffix for kind in self.state.kinds for suffix in kind.SUFFIXES]
        if paths := ask_inputs(self, self.state, "Search by a file", {"Documents": suffixes}):
            self.model.find(paths)

    def _find_like_folder(self) -> None:
        if folder := ask_folder(self, self.state, "Search by a folder of views"):
            self.model.find([folder])

    def _open(self, document: Paths) -> None:
        """A vector sheet opens as views, as the library indexed it that way."""
        self.left.emit()
        self.state.open(files_of(document), "views", pages_of(document))

    def dropped(self, paths: list[Path], at: QPoint) -> None:
        if paths[0].suffix.lower() == SUFFIX:
            self.model.open(paths[0])
        else:
            self.model.find(paths)
