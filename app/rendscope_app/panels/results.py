"""The detections: a threshold, counts by class, and a row for each."""

from collections import Counter
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, QSize, Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QHeaderView, QListView, QSlider, QTableView, QWidget

from rendscope_app.panels.widgets import Check, CheckList, column, label, make, row, thumbnail
from rendscope_app.selection import Pick
from rendscope_app.state import State
from rendscope_app.views.sheet_layers import class_colour

_THUMBNAIL = 36
_Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()


class DetectionTable(QAbstractTableModel):
    """Thumbnails are drawn when their row first comes into sight."""

    def __init__(self, state: State, view: QWidget) -> None:
        super().__init__(view)
        self._state, self._view = state, view
        self._order = 1, Qt.SortOrder.DescendingOrder
        self.rows: list[int] = []
        self.thumbnails: dict[int, QIcon] = {}

    def refresh(self) -> None:
        self.beginResetModel()
        self.rows = self._state.shown_detections().tolist()
        if results := self._state.results:
            found, (by, order) = results.analysis.detections, self._order
            self.rows.sort(
                key=lambda n: found[n].score if by else found[n].label,
                reverse=order == Qt.SortOrder.DescendingOrder,
            )
        self.endResetModel()

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        self._order = column, order
        self.refresh()

    def rowCount(self, parent: _Index = _ROOT) -> int:
        return len(self.rows)

    def columnCount(self, parent: _Index = _ROOT) -> int:
        return 2

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole
    ) -> Any:
        horizontal = orientation == Qt.Orientation.Horizontal
        return ("Symbol", "Score")[section] if horizontal and role == Qt.ItemDataRole.DisplayRole else None

    def data(self, index: _Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        results, number = self._state.results, self.rows[index.row()]
        if results is None or number >= len(results.analysis.detections):
            return None
        detection = results.analysis.detections[number]
        if role == Qt.ItemDataRole.DisplayRole:
            return f"{detection.score:.2f}" if index.column() else detection.label
        if role == Qt.ItemDataRole.DecorationRole and not index.column():
            if number not in self.thumbnails:
                segments, colour = (
                    results.segments_of(detection.edges),
                    class_colour(results, detection.label),
                )
                self.thumbnails[number] = QIcon(
                    thumbnail(segments, colour, _THUMBNAIL, _THUMBNAIL, self._view.devicePixelRatioF())
                )
            return self.thumbnails[number]
        return None


class ResultsPanel(QWidget):
    def __init__(self, state: State) -> None:
        super().__init__()
        self._state, self._labels = state, list[str]()
        self.heading, self.note, self._value = label(name="heading"), label(name="muted", wrap=True), label()
        self.slider = make(
            QSlider, Qt.Orientation.Horizontal, minimum=5, maximum=100, accessibleName="Least score"
        )
        self.slider.setValue(round(100 * state.threshold))
        self.counts = CheckList("Counts by class")
        self.counts.setFlow(QListView.Flow.LeftToRight)
        self.counts.setWrapping(True)
        self.counts.setResizeMode(QListView.ResizeMode.Adjust)
        self.counts.setGridSize(QSize(118, 22))
        self.table = make(QTableView, accessibleName="Detections", showGrid=False, tabKeyNavigation=False)
        self.model = DetectionTable(state, self.table)
        self.table.setModel(self.model)
        self.table.setIconSize(QSize(_THUMBNAIL, _THUMBNAIL))
        self.table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.table.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.table.verticalHeader().hide()
        self.table.verticalHeader().setDefaultSectionSize(_THUMBNAIL + 4)
        header = self.table.horizontalHeader()
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        header.setHighlightSections(False)
        header.resizeSection(1, 68)
        header.setSortIndicator(1, Qt.SortOrder.DescendingOrder)
        self.table.setSortingEnabled(True)
        threshold = row(None, label("Least score"), self.slider, self._value)
        column(self, self.heading, threshold, self.note, self.counts, self.table, margins=(10, 10, 10, 6))

        self._following = False
        self.slider.valueChanged.connect(lambda value: state.set_threshold(value / 100))
        self.counts.toggled.connect(lambda number, on: state.set_class(self._labels[number], on))
        self.table.selectionModel().selectionChanged.connect(self._row_chosen)
        self.table.clicked.connect(self._row_chosen)
        self.model.modelReset.connect(self._follow_selection)
        state.content_changed.connect(self._new_content)
        state.filter_changed.connect(self._refresh)
        state.selection_changed.connect(self._follow_selection)

    def _new_content(self) -> None:
        self.model.thumbnails.clear()
        self._refresh()

    def _refresh(self) -> None:
        state, results = self._state, self._state.results
        self.model.refresh()
        counts = (
            Counter(d.label for d in results.analysis.detections if d.score >= state.threshold)
            if results
            else Counter()
        )
        self._labels = sorted(counts)
        if results:
            ticked = [(name, name not in state.hidden_classes) for name in self._labels]
            self.counts.set_rows(
                [Check(f"{counts[name]} {name}", on, class_colour(results, name)) for name, on in ticked]
            )
        self.counts.setFixedHeight(22 * min(8, (len(counts) + 1) // 2) + 12)
        self.counts.setVisible(bool(counts))
        self.heading.setText(
            f"{len(self.model.rows):,} detection{'s' * (len(self.model.rows) != 1)}"
            if results
            else "Detections"
        )
        self._value.setText(f"{state.threshold:.2f}")
        self.note.setText(
            "Nothing reaches this score." if results else state.current.note if state.current else ""
        )
        self.note.setVisible(not counts)

    def _row_chosen(self) -> None:
        rows = self.table.selectionModel().selectedRows()
        if rows and not self._following:
            self._state.select(Pick("detection", self.model.rows[rows[0].row()]), zoom=True)

    def _follow_selection(self) -> None:
        pick, self._following = self._state.selection, True
        if pick and pick.kind == "detection" and pick.row in self.model.rows:
            self.table.selectRow(self.model.rows.index(pick.row))
        else:
            self.table.clearSelection()
        self._following = False
