"""The items: thresholds, counts by class, and a row for each."""

from collections.abc import Callable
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
from PySide6.QtWidgets import QListView, QSlider, QTableView, QWidget

from rendscope import LEAST_LIKENESS
from rendscope_app.panels.widgets import Check, CheckList, column, label, make, plain_table, row, thumbnail
from rendscope_app.selection import Pick
from rendscope_app.state import State

_THUMBNAIL = 36
_Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()
_COLUMNS = {"label": "Symbol", "score": "Score", "status": "Review"}
_MARKS = {"open": "", "accepted": "✓", "rejected": "✕"}


class ItemTable(QAbstractTableModel):
    """Thumbnails are drawn when their row first comes into sight."""

    def __init__(self, state: State, view: QWidget) -> None:
        super().__init__(view)
        self._state, self._view, self._shown = state, view, state.shown
        self._thumbnails: dict[int, QIcon] = {}

    def refresh(self) -> None:
        self.beginResetModel()
        self._shown = self._state.shown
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
            return (item.label, f"{item.score:.2f}", _MARKS[item.status])[index.column()]
        if role == roles.ForegroundRole and rejected:
            return QColor("gray")
        if role == roles.FontRole and rejected and not index.column():
            (font := QFont(self._view.font())).setStrikeOut(True)
            return font
        if role == roles.DecorationRole and not index.column():
            if number not in self._thumbnails:
                colour = "gray" if rejected else self._shown.colours[item.label]
                size = _THUMBNAIL, _THUMBNAIL, self._view.devicePixelRatioF()
                self._thumbnails[number] = QIcon(thumbnail(self._shown.strokes([number])[0], colour, *size))
            return self._thumbnails[number]
        return None


class ResultsPanel(QWidget):
    def __init__(self, state: State, rename: Callable[[str], None]) -> None:
        super().__init__()
        self._state, self._labels = state, list[str]()
        self.heading, self.note = label(name="heading"), label(name="muted", wrap=True)
        self._score, self._likeness, self._for_examples = label(), label(), QWidget()
        across = Qt.Orientation.Horizontal
        self.slider = make(QSlider, across, minimum=5, maximum=100, accessibleName="Least score")
        self.likeness = make(
            QSlider, across, minimum=round(100 * LEAST_LIKENESS), maximum=100, accessibleName="Least likeness"
        )
        self.likeness.setToolTip("How close a copy must be to its example")
        row(self._for_examples, label("Alike"), self.likeness, label("identical"), self._likeness)
        self.counts = CheckList("Counts by class")
        self.counts.setToolTip("Double-click a class to rename it")
        self.counts.setFlow(QListView.Flow.LeftToRight)
        self.counts.setWrapping(True)
        self.counts.setResizeMode(QListView.ResizeMode.Adjust)
        self.counts.setGridSize(QSize(124, 22))
        self.table = QTableView()
        self.model = ItemTable(state, self.table)
        self.table.setModel(self.model)
        plain_table(self.table, "Items", _THUMBNAIL + 4, (58, 62))
        self.table.setIconSize(QSize(_THUMBNAIL, _THUMBNAIL))
        self.table.horizontalHeader().setSortIndicator(1, Qt.SortOrder.DescendingOrder)
        self.table.setSortingEnabled(True)
        threshold = row(None, label("Least score"), self.slider, self._score)
        parts = self.heading, threshold, self._for_examples, self.note, self.counts, self.table
        column(self, *parts, margins=(10, 10, 10, 6))

        self._following = self._choosing = False
        self._refresh()
        self.slider.valueChanged.connect(lambda value: state.set_threshold(value / 100))
        self.likeness.valueChanged.connect(lambda value: state.set_likeness(value / 100))
        self.counts.toggled.connect(lambda number, on: state.set_class(self._labels[number], on))
        self.counts.doubleClicked.connect(lambda index: rename(self._labels[index.row()]))
        self.table.selectionModel().selectionChanged.connect(self._rows_chosen)
        self.table.clicked.connect(self._rows_chosen)
        state.content_changed.connect(self._refresh)
        state.filter_changed.connect(self._refresh)
        state.jobs.changed.connect(self._show_notes)
        state.selection_changed.connect(self._follow_selection)

    def _refresh(self) -> None:
        state, shown, place = self._state, self._state.shown, self.table.verticalScrollBar().value()
        self.model.refresh()
        self.table.verticalScrollBar().setValue(place)
        self._labels = sorted(shown.counts, key=str.casefold)
        self.counts.set_rows(
            [
                Check(f"{shown.counts[name]} {name}", name not in state.hidden_classes, shown.colours[name])
                for name in self._labels
            ]
        )
        self.counts.setFixedHeight(22 * min(8, (len(self._labels) + 1) // 2) + 12)
        self.counts.setVisible(bool(self._labels))
        counted, accepted = (~shown.rejected).sum(), sum(item.status == "accepted" for item in shown.items)
        self.heading.setText(
            f"{counted:,} item{'s' * int(counted != 1)}" + f", {accepted:,} accepted" * (accepted > 0)
        )
        for slider, text, value in (
            (self.slider, self._score, state.threshold),
            (self.likeness, self._likeness, state.likeness),
        ):
            slider.blockSignals(True)
            slider.setValue(round(100 * value))
            slider.blockSignals(False)
            text.setText(f"{value:.2f}")
        self._for_examples.setVisible(bool(state.takeoff and state.takeoff.review.examples))
        self._show_notes()

    def _show_notes(self) -> None:
        state, document = self._state, self._state.current
        review, notes = state.takeoff.review if state.takeoff else None, [document.note if document else ""]
        if (
            document
            and state.takeoff
            and document.finished
            and not (state.is_counted(document) or state.jobs.of(document))
        ):
            notes.append("The search for copies did not finish. Choose Detect to run it again.")
        notes += [f"Not counted: {each}." for each in (document.left_out[:3] if document else ())]
        notes += ["Nothing reaches this score."] * bool(state.results and not self._labels)
        notes += ["Only what is inside the limit counts."] * bool(review and review.area)
        notes += ["Hidden layers do not count."] * bool(review and review.hidden_layers)
        self.note.setText(" ".join(filter(None, notes)))
        self.note.setVisible(any(notes))

    def _rows_chosen(self) -> None:
        if not self._following:
            ranges = self.table.selectionModel().selection().toList()
            pick = Pick.of("detection", (n for each in ranges for n in range(each.top(), each.bottom() + 1)))
            self._choosing = True
            self._state.select(pick, zoom=bool(pick and not pick.more))
            self._choosing = False

    def _follow_selection(self) -> None:
        if self._choosing:
            return
        pick, chosen, flags = self._state.selection, QItemSelection(), QItemSelectionModel.SelectionFlag
        self._following = True
        if pick and pick.kind == "detection":
            rows = np.sort(pick.rows)
            for run in np.split(rows, np.flatnonzero(np.diff(rows) > 1) + 1):
                chosen.select(self.model.index(run[0], 0), self.model.index(run[-1], len(_COLUMNS) - 1))
            self.table.selectionModel().setCurrentIndex(self.model.index(pick.row, 0), flags.NoUpdate)
        self.table.selectionModel().select(chosen, flags.ClearAndSelect)
        self._following = False
