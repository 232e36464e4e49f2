"""The examples whose copies are counted."""

from collections.abc import Callable

from PySide6.QtCore import QSize
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QCheckBox, QListWidget, QListWidgetItem, QWidget

from rendscope_app.panels.widgets import action_button, column, label, make, row, thumbnail
from rendscope_app.reviewer import Reviewer, Tool
from rendscope_app.state import State

_THUMBNAIL = 44
_HINT = "Every copy of an example is counted, however it is turned or drawn. Examples with one name make one class."


class ExamplesPanel(QWidget):
    def __init__(
        self, state: State, reviewer: Reviewer, load: Callable[[], None], save: Callable[[], None]
    ) -> None:
        super().__init__()
        self._state, self._reviewer = state, reviewer
        self._listed: object = None
        self.list = make(QListWidget, accessibleName="Examples", iconSize=QSize(_THUMBNAIL, _THUMBNAIL))
        self.list.setSelectionMode(QListWidget.SelectionMode.ExtendedSelection)
        new = action_button("New", lambda: reviewer.set_tool(Tool.STROKES), "Pick an example's strokes (F)")
        self.remove = action_button("Remove", self._remove)
        self.save = action_button("Save…", save, "Keep these examples for other drawings")
        self.load = action_button("Load…", load, "Look for saved examples")
        self.share = action_button("Use on all open drawings", self._share)
        buttons = row(None, new, self.remove, None, self.load, self.save, spacing=4)
        self.same_size = QCheckBox("Only copies of the same size")
        self.same_size.clicked.connect(self._set_same_size)
        parts = (
            label(_HINT, "muted", wrap=True),
            self.list,
            self.same_size,
            buttons,
            row(None, self.share, None),
        )
        column(self, *parts, margins=(10, 10, 10, 6))
        for signal in (state.content_changed, state.filter_changed, self.list.itemSelectionChanged):
            signal.connect(self._refresh)

    @property
    def _chosen(self) -> list[int]:
        return [index.row() for index in self.list.selectedIndexes()]

    def _remove(self) -> None:
        self._reviewer.remove_examples(self._chosen)

    def _set_same_size(self, wanted: bool) -> None:
        for place in self._chosen:
            self._reviewer.set_same_size(place, wanted)

    def _share(self) -> None:
        if takeoff := self._state.takeoff:
            self._reviewer.use_examples(takeoff.review.examples, self._state.documents)

    def _refresh(self) -> None:
        state = self._state
        examples = state.takeoff.review.examples if state.takeoff else ()
        if examples != self._listed:
            place = self.list.currentRow() if len(examples) == self.list.count() else len(examples) - 1
            self._listed = examples
            self.list.blockSignals(True)
            self.list.clear()
            for example in examples:
                segments = example.curves.segments()[0] * [
                    1,
                    -1 if state.outline and state.outline.drawing.y_down else 1,
                ]
                size = _THUMBNAIL, _THUMBNAIL, self.devicePixelRatioF()
                icon = QIcon(thumbnail(segments, state.shown.colours[example.label], *size))
                self.list.addItem(QListWidgetItem(icon, example.label + ", same size" * example.same_size))
            self.list.setCurrentRow(place)
            self.list.blockSignals(False)
        self.remove.setEnabled(bool(self._chosen))
        self.same_size.setEnabled(bool(self._chosen))
        self.same_size.setChecked(any(examples[place].same_size for place in self._chosen))
        self.save.setEnabled(bool(examples))
        self.share.setEnabled(bool(examples) and sum(bool(each.takeoff) for each in state.documents) > 1)
