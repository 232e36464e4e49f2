"""The Help menu: the manual, the commands and their keys, and About."""

import re
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, QUrl
from PySide6.QtGui import QFont, QImage, QTextCharFormat, QTextCursor, QTextDocument
from PySide6.QtWidgets import QDialog, QListWidget, QListWidgetItem, QMessageBox, QTextBrowser, QWidget

import rendscope
from rendscope_app.ui.widgets import make, row
from rendscope_resources import bundled_models, manual

_FIRST_PAGES = ("window", "drawings", "takeoff", "parts", "views", "compare", "library")
_ABOUT = (
    f"Rendscope {rendscope.__version__}\n\nCounts the symbols of plans, lists the features of parts, "
    "and turns views into solids, with each stage of its networks on show.\n\n"
    "It is under the MIT licence. Its icons are Lucide's, under the ISC licence, and Qt is under the LGPL."
)


class _Reader(QTextBrowser):
    def mark_headings(self) -> None:
        """Qt's Markdown gives headings no anchors and no room, and leaves those in code unbolded."""
        block, cursor = self.document().begin(), QTextCursor(self.document())
        cursor.beginEditBlock()
        while block.isValid():
            if (shape := block.blockFormat()).headingLevel():
                letters = QTextCharFormat()
                letters.setFontWeight(QFont.Weight.Bold)
                letters.setAnchor(True)
                letters.setAnchorNames([re.sub(r"[^\w -]", "", block.text().lower()).replace(" ", "-")])
                shape.setTopMargin(18)
                cursor.setPosition(block.position())
                cursor.movePosition(QTextCursor.MoveOperation.EndOfBlock, QTextCursor.MoveMode.KeepAnchor)
                cursor.setBlockFormat(shape)
                cursor.mergeCharFormat(letters)
            block = block.next()
        cursor.endEditBlock()

    def loadResource(self, kind: int, name: QUrl | str) -> Any:
        """Pictures are made to fit the page."""
        path = Path(self.source().resolved(QUrl(name)).toLocalFile())
        if path.parent.name == "models" and path.stem in bundled_models():
            # A card, which an installed copy has in another place than a checkout.
            name = QUrl.fromLocalFile(bundled_models()[path.stem].with_suffix(".md"))
        if kind != QTextDocument.ResourceType.ImageResource.value:
            return super().loadResource(kind, name)
        image, ratio = QImage(str(path)), self.devicePixelRatioF()
        width = round(min(image.width(), (self.viewport().width() - 60) * ratio))
        image = image.scaledToWidth(width, Qt.TransformationMode.SmoothTransformation) if width > 0 else image
        image.setDevicePixelRatio(ratio)
        return image


class Manual(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Rendscope's manual")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.contents = make(QListWidget, accessibleName="Contents", maximumWidth=170)
        self.reader = make(_Reader, openExternalLinks=True, accessibleName="Page")
        self.reader.document().setDocumentMargin(18)
        first = [manual() / f"{name}.md" for name in _FIRST_PAGES]
        self._pages: list[Path] = [*first, *sorted(set(manual().glob("*.md")) - set(first))]
        for page in self._pages:
            QListWidgetItem(page.read_text("utf-8").partition("\n")[0].lstrip("# "), self.contents)
        row(self, self.contents, self.reader, margins=(10, 10, 10, 10))
        self.resize(parent.size() * 0.85)
        self.contents.currentRowChanged.connect(
            lambda n: self.reader.setSource(QUrl.fromLocalFile(self._pages[n]))
        )
        self.reader.sourceChanged.connect(self._follow)
        self.show()
        self.contents.setCurrentRow(0)

    def _follow(self, link: QUrl) -> None:
        page = Path(link.toLocalFile())
        with QSignalBlocker(self.contents):
            self.contents.setCurrentRow(self._pages.index(page) if page in self._pages else -1)
        self.reader.mark_headings()
        self.reader.scrollToAnchor(link.fragment())


def show_about(parent: QWidget) -> None:
    QMessageBox.about(parent, "About Rendscope", _ABOUT)
