"""The documents as cards, the best first."""

from bisect import bisect
from collections import Counter
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from numpy import ndarray
from PySide6.QtCore import QSignalBlocker, QSize, Qt
from PySide6.QtGui import QFontMetrics, QIcon, QImage, QPixmap
from PySide6.QtWidgets import QListView, QListWidget, QListWidgetItem

from rendscope_app.tools.library.model import LibraryModel
from rendscope_app.tools.library.records import Card
from rendscope_app.ui.icons import untinted
from rendscope_app.ui.theme import Theme, faded
from rendscope_app.ui.widgets import as_tip

_PICTURE, _CARD = QSize(116, 116), QSize(148, 180)
_Role = Qt.ItemDataRole


@cache
def _inks(colour: str) -> list[int]:
    return [faded(colour, (level / 255) ** 1.45).rgba() for level in range(256)]


def inked(darkness: ndarray, theme: Theme) -> QImage:
    """A picture in the theme's ink, on nothing."""
    height, width = darkness.shape
    pixels = darkness.tobytes()
    image = QImage(pixels, width, height, len(pixels) // height, QImage.Format.Format_Indexed8)
    image.setColorTable(_inks(theme.text))
    return image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)


def _in_two_lines(name: str, metrics: QFontMetrics, width: int) -> str:
    """Names often differ only in the middle, which one line would leave out."""
    name = " ".join(name.split())
    fits = bisect(range(1, len(name) + 1), width, key=lambda end: metrics.horizontalAdvance(name[:end]))
    if fits < len(name) and (gap := max(name.rfind(each, fits // 2, fits + 1) for each in " _-./")) > 0:
        fits = gap
    return f"{name[:fits]}\n{metrics.elidedText(name[fits:].strip(), Qt.TextElideMode.ElideMiddle, width)}".strip()


class _Item(QListWidgetItem):
    """Its picture is made when it first comes into sight."""

    def __init__(self, text: str, card: Card, theme: Theme) -> None:
        super().__init__(text)
        self._darkness, self._theme = card.darkness, theme
        self.setSizeHint(_CARD)
        self.setToolTip(as_tip(card.file))

    @cached_property
    def _icon(self) -> QIcon:
        return untinted(QPixmap(inked(self._darkness, self._theme)))

    def data(self, role: int) -> Any:
        return self._icon if role == _Role.DecorationRole else super().data(role)


class Gallery(QListWidget):
    def __init__(self, model: LibraryModel, theme: Theme) -> None:
        super().__init__()
        self._model, self._theme = model, theme
        self.setAccessibleName("Gallery")
        self.setViewMode(QListView.ViewMode.IconMode)
        self.setMovement(QListView.Movement.Static)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setUniformItemSizes(True)
        self.setIconSize(_PICTURE)
        self.setVerticalScrollBarPolicy(
            Qt.ScrollBarPolicy.ScrollBarAlwaysOn
        )  # so that the columns stay still
        self.setStyleSheet("QListView { border: 0; } QListView::item { padding-top: 6px; }")
        self.currentRowChanged.connect(lambda row: model.choose(model.cards[row].id if row >= 0 else None))
        self.itemDoubleClicked.connect(
            lambda item: model.with_file(model.cards[self.row(item)].id, model.find)
        )
        model.results_changed.connect(self._fill)
        model.chosen_changed.connect(self._follow)

    def set_theme(self, theme: Theme) -> None:
        self._theme = theme
        self._fill()
        self._follow()

    def resizeEvent(self, event: Any) -> None:
        """The columns share the width evenly."""
        width = max(_CARD.width(), self.viewport().width() - 4)
        self.setGridSize(QSize(width // (width // _CARD.width()), _CARD.height() + 6))
        super().resizeEvent(event)

    def _fill(self) -> None:
        names = Counter(Path(card.name).name for card in self._model.cards)
        with QSignalBlocker(self):
            self.clear()
            for rank, card in enumerate(self._model.cards, 1):
                title = f"{rank}.  {card.score:.3f}  {card.kind}" if self._model.ranked else card.kind
                name = Path(card.name).name if names[Path(card.name).name] == 1 else card.name
                name = _in_two_lines(name, self.fontMetrics(), _CARD.width() - 14)
                self.addItem(_Item(f"{title}\n{name}", card, self._theme))

    def _follow(self) -> None:
        rows = [card.id for card in self._model.cards]
        with QSignalBlocker(self):
            self.setCurrentRow(rows.index(self._model.chosen) if self._model.chosen in rows else -1)
        if item := self.currentItem():
            self.scrollToItem(item)
