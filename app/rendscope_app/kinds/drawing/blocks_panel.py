"""The blocks that the file itself names, and its external references."""

import numpy as np
from PySide6.QtCore import QSize
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QWidget

from rendscope.ragged import take_rows
from rendscope_app.kinds.drawing.reviewer import DrawingReviewer
from rendscope_app.model.selection import Pick
from rendscope_app.ui.widgets import Pairs, action_button, column, label, row, thumbnail

_THUMBNAIL, _MOST_DRAWN = 36, 5000  # pixels, and curves


class BlocksPanel(QWidget):
    def __init__(self, reviewer: DrawingReviewer) -> None:
        super().__init__()
        self._state, self._reviewer, self._outline, state = (
            reviewer.state,
            reviewer,
            reviewer.outline,
            reviewer.state,
        )
        self._note, self.blocks = label(name="muted", wrap=True), Pairs("CAD block", "Count", 56)
        self.blocks.setIconSize(QSize(_THUMBNAIL, _THUMBNAIL))
        self.blocks.verticalHeader().setDefaultSectionSize(_THUMBNAIL + 4)
        self.blocks.icon_of = self._thumbnail
        self.externals = Pairs("External reference", "", 72)
        self.externals.setMaximumHeight(130)
        self.count = action_button("Add to the items", self._add, "Count each placement as an accepted item")
        column(
            self,
            self._note,
            self.blocks,
            row(None, self.count, None),
            self.externals,
            margins=(10, 10, 10, 6),
        )
        self.blocks.itemSelectionChanged.connect(self._select)
        self.blocks.clicked.connect(self._select)
        state.content_changed.connect(self._refresh)

    @property
    def _chosen(self) -> str | None:
        return self.blocks.pairs[self.blocks.currentRow()][0] if self.blocks.selectedItems() else None

    def _thumbnail(self, block: str) -> QIcon:
        if not (outline := self._outline):
            return QIcon()
        drawing = outline.drawing
        first = next(
            (each for each in drawing.references if each.name == block and each.source in drawing.curves_of),
            None,
        )
        curves = drawing.curves_of[first.source] if first else []
        rows = np.array(curves[: min(_MOST_DRAWN, len(curves) // (first.copies if first else 1))], int)
        segments, colour = (
            outline.ink[take_rows(outline.ink_starts, rows)[1]],
            self.palette().text().color().name(),
        )
        return QIcon(thumbnail(segments, colour, _THUMBNAIL, _THUMBNAIL, self.devicePixelRatioF()))

    def _select(self) -> None:
        self.count.setEnabled(bool(self._chosen))
        if self._chosen and (outline := self._reviewer.outline):
            groups = outline.drawing.placements(self._chosen)
            self._state.select(Pick.of("curve", (row for rows in groups for row in rows.tolist())))

    def _add(self) -> None:
        if self._chosen and (outline := self._reviewer.outline):
            self._reviewer.add_items(self._chosen, outline.drawing.placements(self._chosen))

    def _refresh(self) -> None:
        if (outline := self._reviewer.outline) is self._outline:
            return
        self._outline = outline
        counts, externals = (outline.drawing.block_counts, outline.drawing.externals) if outline else ({}, {})
        self.blocks.clearSelection()
        self.blocks.set_pairs([(name, f"{count:,}") for name, count in counts.items()])
        self.externals.set_pairs(
            [(link, "loaded" if path else "missing") for link, path in externals.items()]
        )
        self.externals.setVisible(bool(externals))
        self.count.setEnabled(False)
        self._note.setText(
            "Every placement in the file, nested ones too."
            if counts
            else "This drawing has no blocks. Pick a symbol's strokes to count it by example."
        )
