"""The documents as cards, the best first."""

from collections import Counter
from functools import cache
from pathlib import Path

from numpy import ndarray
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QIcon, QImage, QPixmap
from PySide6.QtWidgets import QListView, QListWidget, QListWidgetItem

from rendscope_app.library.browser import Browser
from rendscope_app.theme import Theme, faded

_PICTURE, _CARD = QSize(116, 116), QSize(148, 166)


@cache
def _inks(colour: str) -> list[int]:
    return [faded(colour, (level / 255) ** 1.45).rgba() for level in range(256)]


def inked(darkness: ndarray, theme: Theme) -> QImage:
    """A picture in the theme's ink, on nothing."""
    height, width = darkness.shape
    image = QImage(
        pixels := darkness.tobytes(), width, height, len(pixels) // height, QImage.Format.Format_Indexed8
    )
    image.setColorTable(_inks(theme.text))
    return image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)


class Gallery(QListWidget):
    def __init__(self, browser: Browser, theme: Theme) -> None:
        super().__init__()
        self._browser, self._theme = browser, theme
        self.setAccessibleName("Gallery")
        self.setViewMode(QListView.ViewMode.IconMode)
        self.setMovement(QListView.Movement.Static)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setIconSize(_PICTURE)
        self.setGridSize(_CARD + QSize(6, 6))
        self.setStyleSheet("QListView { border: 0; border-radius: 0; } QListView::item { padding-top: 6px; }")
        self.currentRowChanged.connect(
            lambda row: browser.choose(browser.cards[row].id if row >= 0 else None)
        )
        self.itemDoubleClicked.connect(
            lambda item: browser.with_file(browser.cards[self.row(item)].id, browser.find)
        )
        browser.results_changed.connect(self._fill)
        browser.chosen_changed.connect(self._follow)

    def set_theme(self, theme: Theme) -> None:
        self._theme = theme
        self._fill()
        self._follow()

    def _fill(self) -> None:
        self.blockSignals(True)
        self.clear()
        names = Counter(Path(card.name).name for card in self._browser.cards)
        for rank, card in enumerate(self._browser.cards, 1):
            picture, icon = QPixmap(inked(card.darkness, self._theme)), QIcon()
            for mode in (QIcon.Mode.Normal, QIcon.Mode.Selected):
                icon.addPixmap(picture, mode)
            title = f"{rank}.  {card.score:.3f}  {card.kind}" if self._browser.ranked else card.kind
            name = Path(card.name).name if names[Path(card.name).name] == 1 else card.name
            name = self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, _CARD.width() - 14)
            item = QListWidgetItem(icon, f"{title}\n{name}", self)
            item.setSizeHint(_CARD)
            item.setStatusTip(card.file)
        self.blockSignals(False)

    def _follow(self) -> None:
        rows = [card.id for card in self._browser.cards]
        self.blockSignals(True)
        self.setCurrentRow(rows.index(self._browser.chosen) if self._browser.chosen in rows else -1)
        self.blockSignals(False)
        if item := self.currentItem():
            self.scrollToItem(item)
