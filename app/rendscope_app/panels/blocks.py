"""The blocks that the file itself names, and its external references."""

from PySide6.QtWidgets import QWidget

from rendscope_app.panels.widgets import Pairs, action_button, column, label, row
from rendscope_app.reviewer import Reviewer
from rendscope_app.selection import Pick
from rendscope_app.state import State


class BlocksPanel(QWidget):
    def __init__(self, state: State, reviewer: Reviewer) -> None:
        super().__init__()
        self._state, self._reviewer, self._outline = state, reviewer, state.outline
        self._note, self.blocks = label(name="muted", wrap=True), Pairs("Block", "Count", 64)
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

    def _select(self) -> None:
        self.count.setEnabled(bool(self._chosen))
        if self._chosen and (outline := self._state.outline):
            groups = outline.drawing.placements(self._chosen)
            self._state.select(Pick.of("curve", (row for rows in groups for row in rows.tolist())))

    def _add(self) -> None:
        if self._chosen and (outline := self._state.outline):
            self._reviewer.add_items(self._chosen, outline.drawing.placements(self._chosen))

    def _refresh(self) -> None:
        if (outline := self._state.outline) is self._outline:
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
