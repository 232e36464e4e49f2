"""The blocks that the file itself names, and its external references."""

from functools import cache

import numpy as np
from PySide6.QtCore import QSize
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QWidget

from rendscope.ragged import take_rows
from rendscope_app.kinds.drawing.reviewer import DrawingReviewer
from rendscope_app.model.selection import Pick
from rendscope_app.ui.tables import Row, Table, thumbnail
from rendscope_app.ui.widgets import PANEL_MARGINS, action_button, column, label, row

_THUMBNAIL, _MOST_DRAWN = 36, 5000  # pixels, and curves


class BlocksPanel(QWidget):
    def __init__(self, reviewer: DrawingReviewer) -> None:
        super().__init__()
        self._reviewer, self._outline, self._note = reviewer, reviewer.outline, label(name="muted", wrap=True)
        self.blocks = Table("CAD blocks", ["CAD block", "Count"], 56, row_height=_THUMBNAIL + 4)
        self.blocks.setIconSize(QSize(_THUMBNAIL, _THUMBNAIL))
        self.blocks.setWordWrap(True)
        self._thumbnails = cache(self._thumbnail)
        self.blocks.icon_of = lambda block: self._thumbnails(block, self.palette().text().color().name())
        self.externals = Table("External references", ["External reference", ""], 72)
        self.externals.setMaximumHeight(130)
        self.count = action_button("Add to the items", self._add, "Count each placement as an accepted item")
        column(
            self, self._note, self.blocks, row(None, self.count, None), self.externals, margins=PANEL_MARGINS
        )
        self.blocks.itemSelectionChanged.connect(self._select)
        self.blocks.clicked.connect(self._select)
        reviewer.state.content_changed.connect(self._refresh)

    @property
    def _chosen(self) -> str | None:
        return self.blocks.rows[self.blocks.currentRow()].texts[0] if self.blocks.selectedItems() else None

    def _thumbnail(self, block: str, colour: str) -> QIcon:
        if not (outline := self._outline):
            return QIcon()
        drawing = outline.drawing
        drawn = (
            each for each in drawing.references if each.name == block and each.source in drawing.curves_of
        )
        if not (first := next(drawn, None)):
            return QIcon()
        curves = drawing.curves_of[first.source]
        rows = np.array(curves[: min(_MOST_DRAWN, len(curves) // first.copies)], int)
        return thumbnail(outline.ink[take_rows(outline.ink_starts, rows)[1]], colour, self.blocks)

    def _select(self) -> None:
        self.count.setEnabled(bool(self._chosen))
        if self._chosen and (outline := self._outline):
            groups = outline.drawing.placements(self._chosen)
            self._reviewer.state.select(Pick.of("curve", (row for rows in groups for row in rows.tolist())))

    def _add(self) -> None:
        if self._chosen and (outline := self._outline):
            self._reviewer.add_items(self._chosen, outline.drawing.placements(self._chosen))

    def _refresh(self) -> None:
        if (outline := self._reviewer.outline) is self._outline:
            return
        self._outline = outline
        self._thumbnails.cache_clear()
        counts, externals = (outline.drawing.block_counts, outline.drawing.externals) if outline else ({}, {})
        self.blocks.set_rows([])
        self.blocks.set_rows([Row((name, f"{count:,}")) for name, count in counts.items()])
        self.externals.set_rows(
            [Row((link, "loaded" if path else "missing")) for link, path in externals.items()]
        )
        self.externals.setVisible(bool(externals))
        self.count.setEnabled(False)
        none = "This drawing has no blocks. Pick a symbol's strokes to count it by example."
        self._note.setText("Every placement in the file, nested ones too." if counts else none)
