"""The items: thresholds, counts by class, and a row for each."""

from collections import Counter
from typing import Any

import numpy as np
from PySide6.QtCore import (
    QAbstractTableModel,
    QItemSelection,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    QSize,
    Qt,
)
from PySide6.QtGui import QColor, QFont, QIcon
from PySide6.QtWidgets import QInputDialog, QTableView, QWidget

from rendscope import LEAST_LIKENESS
from rendscope_app.kinds.drawing.reviewer import DrawingReviewer
from rendscope_app.kinds.drawing.shown import Shown
from rendscope_app.model.review import MARKS
from rendscope_app.model.selection import Pick, counted
from rendscope_app.model.state import State
from rendscope_app.ui.review import score_slider
from rendscope_app.ui.tables import ROW_HEIGHT, Row, Table, plain_table, thumbnail
from rendscope_app.ui.widgets import PANEL_MARGINS, ShareSlider, column, label, splitter

_THUMBNAIL = 26
_Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()
_COLUMNS = {"label": "Symbol", "score": "Score", "status": "Review"}


class ItemTable(QAbstractTableModel):
    """Thumbnails are drawn when their row first comes into sight."""

    def __init__(self, state: State, view: QTableView) -> None:
        super().__init__(view)
        self._state, self._view, self._shown = state, view, Shown()
        self._thumbnails: dict[int, QIcon] = {}

    def refresh(self, shown: Shown) -> None:
        self.beginResetModel()
        self._shown = shown
        self._thumbnails.clear()
        self.endResetModel()

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        self._state.set_order(list(_COLUMNS)[column], order == Qt.SortOrder.DescendingOrder)

    def rowCount(self, parent: _Index = _ROOT) -> int:
        return len(self._shown.items)

    def columnCount(self, parent: _Index = _ROOT) -> int:
        return len(_COLUMNS)

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole
    ) -> Any:
        wanted = orientation == Qt.Orientation.Horizontal and role == Qt.ItemDataRole.DisplayRole
        return list(_COLUMNS.values())[section] if wanted else None

    def data(self, index: _Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        number, roles = index.row(), Qt.ItemDataRole
        item = self._shown.items[number]
        rejected = item.status == "rejected"
        if role == roles.DisplayRole:
            return (item.label, f"{item.score:.2f}", MARKS[item.status])[index.column()]
        if role == roles.ForegroundRole and rejected:
            return QColor("gray")
        if role == roles.FontRole and rejected and not index.column():
            (font := QFont(self._view.font())).setStrikeOut(True)
            return font
        if role == roles.DecorationRole and not index.column():
            if number not in self._thumbnails:
                colour = "gray" if rejected else self._shown.colours[item.label]
                self._thumbnails[number] = thumbnail(self._shown.strokes([number])[0], colour, self._view)
            return self._thumbnails[number]
        return None


class ItemsPanel(QWidget):
    def __init__(self, reviewer: DrawingReviewer) -> None:
        super().__init__()
        self._reviewer, self._labels = reviewer, list[str]()
        self._state = state = reviewer.state
        self.heading, self.note = label(name="heading"), label(name="muted", wrap=True)
        self.score = score_slider(state)
        tip = (
            "How closely a copy must match its example. 1 is identical; under 0.9, similar symbols count too."
        )
        self.likeness = ShareSlider("Minimum likeness", LEAST_LIKENESS, state.set_likeness, tip)
        self.counts = Table("Counts by class", ["Class", "Count", "Accepted"], 56, 72)
        self.counts.setSelectionMode(Table.SelectionMode.NoSelection)
        self.counts.setToolTip("Untick a class to leave it out, or double-click to rename it")
        self.table = QTableView()
        self.model = ItemTable(state, self.table)
        self.table.setModel(self.model)
        plain_table(self.table, "Items", _THUMBNAIL + 2, (58, 62))
        self.table.setIconSize(QSize(_THUMBNAIL, _THUMBNAIL))
        self.table.horizontalHeader().setSortIndicator(1, Qt.SortOrder.DescendingOrder)
        self.table.setSortingEnabled(True)
        self.tables = splitter(self.counts, self.table, sizes=[1200, 1000], vertical=True)
        self.tables.setHandleWidth(5)
        self.tables.setStyleSheet("QSplitter::handle { background: none; }")
        parts = self.heading, self.score, self.likeness, self.note, self.tables
        column(self, *parts, margins=PANEL_MARGINS, spacing=4).setStretch(4, 1)

        self._following = self._choosing = False
        self.counts.toggled.connect(lambda number, on: state.set_class(self._labels[number], on))
        self.counts.doubleClicked.connect(lambda index: self.rename(self._labels[index.row()]))
        self.table.selectionModel().selectionChanged.connect(self._rows_chosen)
        self.table.clicked.connect(self._rows_chosen)
        state.content_changed.connect(self._refresh)
        state.filter_changed.connect(self._refresh)
        state.jobs.changed.connect(self._show_notes)
        state.selection_changed.connect(self._follow_selection)

    def rename(self, old: str) -> None:
        # The old name is only in the field, as the prompt would read it as rich text.
        new, agreed = QInputDialog.getText(self, "Rename the class", "Its new name:", text=old)
        if agreed:
            self._reviewer.rename(old, new.strip())

    def _refresh(self) -> None:
        state, document, place = self._state, self._reviewer.document, self.table.verticalScrollBar().value()
        self.model.refresh(shown := document.shown if document else Shown())
        self.table.verticalScrollBar().setValue(place)
        accepted = Counter(item.label for item in shown.items if item.status == "accepted")
        self._labels = sorted(shown.counts, key=str.casefold)
        rows = []
        for name in self._labels:
            texts = name, f"{shown.counts[name]:,}", f"{accepted[name]:,}" if accepted[name] else ""
            rows.append(Row(texts, shown.colours[name], name not in state.hidden_classes))
        self.counts.set_rows(rows)
        header = self.counts.horizontalHeader().sizeHint().height()
        self.counts.setMaximumHeight(ROW_HEIGHT * len(rows) + header + 4)
        self.counts.setVisible(bool(rows))
        total = counted(int((~shown.rejected).sum()), "item")
        self.heading.setText(f"{total}, {accepted.total():,} accepted" if accepted else total)
        self.likeness.show_value(state.likeness)
        self.likeness.setVisible(bool(document and document.takeoff.review.examples))
        self._show_notes()

    def _show_notes(self) -> None:
        if not (document := self._reviewer.document):
            return
        review, stopped = document.takeoff.review, document.finished and not self._state.jobs.of(document)
        notes = [
            (document.note, True),
            (document.unfinished, stopped),
            *((f"Not counted: {each}.", True) for each in document.left_out[:3]),
            ("Nothing reaches this score.", document.results and not self._labels),
            ("Only what is inside the counting box counts.", review.area),
            ("Hidden layers are not analysed or counted.", review.hidden_layers),
        ]
        self.note.setText(" ".join(note for note, holds in notes if holds and note))
        self.note.setVisible(bool(self.note.text()))

    def _rows_chosen(self) -> None:
        if not self._following:
            ranges = self.table.selectionModel().selection().toList()
            pick = Pick.of("item", (n for each in ranges for n in range(each.top(), each.bottom() + 1)))
            self._choosing = True
            self._state.select(pick, zoom=bool(pick and not pick.more))
            self._choosing = False

    def _follow_selection(self) -> None:
        if self._choosing:
            return
        pick, chosen, flags = self._state.selection, QItemSelection(), QItemSelectionModel.SelectionFlag
        self._following = True
        if pick and pick.kind == "item":
            rows = np.sort(pick.rows)
            for run in np.split(rows, np.flatnonzero(np.diff(rows) > 1) + 1):
                chosen.select(self.model.index(run[0], 0), self.model.index(run[-1], len(_COLUMNS) - 1))
            self.table.selectionModel().setCurrentIndex(self.model.index(pick.row, 0), flags.NoUpdate)
        self.table.selectionModel().select(chosen, flags.ClearAndSelect)
        self._following = False
