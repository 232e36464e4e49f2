"""The examples whose copies are counted."""

from functools import partial

import numpy as np
from PySide6.QtCore import QSignalBlocker, QSize
from PySide6.QtWidgets import QCheckBox, QListWidget, QListWidgetItem, QWidget

import rendscope
from rendscope_app.kinds.drawing.document import DrawingDocument
from rendscope_app.kinds.drawing.reviewer import DrawingReviewer, Tool
from rendscope_app.model.exports import by_worker
from rendscope_app.ui.choosing import ask_input, ask_output
from rendscope_app.ui.tables import thumbnail
from rendscope_app.ui.widgets import PANEL_MARGINS, action_button, column, enable, label, make, row

_THUMBNAIL = 44
_HINT = "Every copy of an example is counted, however it is turned or drawn. Examples with one name make one class."


class ExamplesPanel(QWidget):
    def __init__(self, reviewer: DrawingReviewer) -> None:
        super().__init__()
        self._state, self._reviewer, state = reviewer.state, reviewer, reviewer.state
        self._listed: object = None
        self.list = make(QListWidget, accessibleName="Examples", iconSize=QSize(_THUMBNAIL, _THUMBNAIL))
        self.list.setSelectionMode(QListWidget.SelectionMode.ExtendedSelection)
        new = action_button("New", lambda: reviewer.set_tool(Tool.STROKES), "Pick an example's strokes (F)")
        self.remove = action_button("Remove", lambda: reviewer.remove_examples(self._chosen))
        self.save = action_button("Save…", self.save_examples, "Keep these examples for other drawings")
        self.load = action_button("Load…", self.load_examples, "Look for saved examples")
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
        column(self, *parts, margins=PANEL_MARGINS)
        for signal in (state.content_changed, state.filter_changed, self.list.itemSelectionChanged):
            signal.connect(self._refresh)

    @property
    def _chosen(self) -> list[int]:
        return [index.row() for index in self.list.selectedIndexes()]

    def _set_same_size(self, wanted: bool) -> None:
        for place in self._chosen:
            self._reviewer.set_same_size(place, wanted)

    def _share(self) -> None:
        if document := self._reviewer.document:
            self._reviewer.use_examples(document.takeoff.review.examples, DrawingDocument.all_in(self._state))

    def save_examples(self) -> None:
        state, document = self._state, self._reviewer.document
        if document and (
            path := ask_output(self, state, "Save the examples", f"{document.path.stem}-examples", [".json"])
        ):
            write = partial(rendscope.save_examples, examples=document.takeoff.review.examples)
            state.write(path, by_worker(write)(path, 0))

    def load_examples(self) -> None:
        state, document = self._state, self._reviewer.document
        if document and (path := ask_input(self, state, "Load examples", {"Examples": [".json"]})):
            use = partial(self._reviewer.use_examples, documents=[document])
            state.start_chore("write", path, lambda _: rendscope.load_examples(path), use)

    def _refresh(self) -> None:
        document = self._reviewer.document
        examples = document.takeoff.review.examples if document else ()
        if examples != self._listed:
            place = self.list.currentRow() if len(examples) == self.list.count() else len(examples) - 1
            self._listed = examples
            with QSignalBlocker(self.list):
                self.list.clear()
                for example in examples:
                    segments = example.curves.segments()[0] * np.sign(
                        document.outline.scale if document else 1
                    )
                    icon = thumbnail(segments, rendscope.class_colour(example.label), self.list)
                    title = f"{example.label}, same size" if example.same_size else example.label
                    self.list.addItem(QListWidgetItem(icon, title))
                self.list.setCurrentRow(place)
        self.same_size.setChecked(any(examples[place].same_size for place in self._chosen))
        enable(
            (self.remove, self._chosen),
            (self.same_size, self._chosen),
            (self.save, examples),
            (self.share, examples and len(DrawingDocument.all_in(self._state)) > 1),
        )
