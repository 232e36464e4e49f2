"""What the window shows while no file is open: what it is for, with samples, and the recent work."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QBoxLayout, QListWidget, QListWidgetItem, QToolButton, QWidget

from rendscope import WORKSPACE_SUFFIX
from rendscope_app.model.document import Document
from rendscope_app.model.selection import and_more
from rendscope_app.model.state import State
from rendscope_app.ui.icons import icon
from rendscope_app.ui.page import Page
from rendscope_app.ui.theme import Theme
from rendscope_app.ui.widgets import action_button, as_tip, column, label, make, row
from rendscope_resources import preview_of, samples

_CARD = QSize(264, 170)


def open_recent(state: State, paths: list[Path]) -> None:
    """An entry of several files is the views of one object."""
    state.open(paths, "views" if len(paths) > 1 else "")


class StartPage(Page):
    def __init__(self, state: State, theme: Theme) -> None:
        super().__init__(state, theme)
        self.cards: dict[str, QToolButton] = {}
        self.recent = make(QListWidget, accessibleName="Recent work", iconSize=QSize(16, 16))
        self.recent.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.recent.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.recent.itemActivated.connect(self._open)
        self.recent.itemClicked.connect(self._open)
        self._heading, body = label("Recent work", "heading"), QWidget()
        opening = label("or drop files here", "muted"), action_button("Open…", self.choose_files, "Ctrl+O")
        purposes = [self._purpose(kind, *kind.PURPOSE) for kind in state.kinds if kind.PURPOSE]
        title = row(None, label("Rendscope", "title"), None, *opening[::-1])
        column(body, title, row(None, *purposes, spacing=24), self._heading, self.recent, spacing=16)
        column(self, None, row(None, None, body, None), None)
        state.content_changed.connect(self._list_recent)

    def _purpose(self, kind: type[Document], heading: str, sentence: str) -> QBoxLayout:
        first, *others = own = [path for name in kind.SAMPLES for path in samples() if path.name == name]
        for path in own:
            self.cards[path.name] = action_button(path.name, partial(self.state.open, [path], kind.NAME))
        card, about = self.cards[first.name], label(sentence, "muted", wrap=True)
        card.setObjectName("card")
        card.setText(f"Try {first.name}")
        card.setIcon(QIcon(str(preview_of(first))))
        card.setIconSize(_CARD)
        card.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
        about.setFixedWidth(_CARD.width() + 16)
        more = [label("Also", "muted"), *(self.cards[path.name] for path in others)] if others else []
        return column(None, label(heading, "subtitle"), about, card, row(None, *more, None), None)

    def _open(self, item: QListWidgetItem) -> None:
        if not self.state.documents:  # a click can also activate
            open_recent(self.state, list(self.state.recent)[self.recent.row(item)])

    def _list_recent(self) -> None:
        if self.state.current:
            return
        self.recent.clear()
        for paths in self.state.recent:
            # The icon goes by the suffix alone, as looking at a file on an absent drive could hang.
            kinds = [kind.ICON for kind in self.state.kinds if paths[0].suffix.lower() in kind.SUFFIXES]
            name = "save" if paths[0].suffix.lower() == WORKSPACE_SUFFIX else next(iter(kinds), "folder-open")
            title = f"{and_more(paths[0].name, len(paths))}    in {paths[0].parent}"
            item = QListWidgetItem(icon(name), title, self.recent)
            item.setToolTip(as_tip(*map(str, paths)))
        self.recent.setFixedHeight(min(6, self.recent.count()) * max(0, self.recent.sizeHintForRow(0)) + 6)
        for widget in (self._heading, self.recent):
            widget.setVisible(bool(self.recent.count()))

    def set_theme(self, theme: Theme) -> None:
        self._list_recent()
