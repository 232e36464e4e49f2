"""The changes that a person makes to the drawing in sight, and the tool that the pointer holds."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from enum import Enum
from itertools import count
from typing import TYPE_CHECKING

import numpy as np
from numpy import ndarray
from PySide6.QtCore import QObject, Signal

import rendscope
from rendscope.errors import RendscopeError, cause_of
from rendscope_app.document import Document
from rendscope_app.jobs import Job
from rendscope_app.selection import Pick
from rendscope_app.state import State

if TYPE_CHECKING:
    from rendscope import Example, Item, Measure, Takeoff


class Tool(Enum):
    """Each with its name, its key and how it is used."""

    SELECT = "Select", "V", "Click to select. Shift adds, and Shift with a drag takes the items in a box."
    STROKES = "Pick strokes", "F", "Drag a box around a symbol, or click its strokes. Enter finds its copies."
    LIMIT = "Limit", "L", "Drag a box: only the items in it count. A click lifts the limit."
    DISTANCE = "Distance", "D", "Click the points. Enter or a double click ends; Backspace takes one back."
    AREA = "Area", "M", "Click the corners. Enter or a double click closes; Backspace takes one back."


class Reviewer(QObject):
    tool_changed = Signal()

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._state, self.tool = state, Tool.SELECT

    def set_tool(self, tool: Tool) -> None:
        self.tool = tool
        self.tool_changed.emit()

    def rows(self, kind: str) -> tuple[int, ...]:
        """The selection, if it is of this kind."""
        pick = self._state.selection
        return pick.rows if pick and pick.kind == kind else ()

    @property
    def items(self) -> list[Item]:
        return [self._state.shown.items[row] for row in self.rows("detection")]

    @property
    def classes(self) -> list[str]:
        state = self._state
        names = state.takeoff.review.names if state.takeoff else {}
        known = [names.get(label, label) for label in state.results.analysis.classes] if state.results else []
        return sorted({*known, *state.shown.colours}, key=str.casefold)

    def unused_label(self) -> str:
        classes = self.classes
        return next(label for number in count(1) if (label := f"symbol {number}") not in classes)

    def _edit(self, change: Callable[[Takeoff], object], document: Document | None = None) -> None:
        document = document or self._state.current
        if document and document.takeoff:
            with self._reporting(document):
                change(document.takeoff)
            self._state.revise(document)

    @contextmanager
    def _reporting(self, document: Document) -> Iterator[None]:
        try:
            yield
        except RendscopeError as error:
            self._state.failed.emit(document.path, cause_of(error))

    def undo(self, again: bool = False) -> None:
        self._edit(lambda takeoff: takeoff.redo() if again else takeoff.undo())

    def step(self, by: int) -> None:
        """To the next or the previous item."""
        rows, total = self.rows("detection"), len(self._state.shown.items)
        if total:
            row = (rows[0] + by) % total if rows else 0 if by > 0 else total - 1
            self._state.select(Pick("detection", row), zoom=True)

    def select_all(self) -> None:
        self._state.select(Pick.of("detection", np.flatnonzero(~self._state.shown.rejected).tolist()))

    def accept(self) -> None:
        self._decide(lambda takeoff, items: takeoff.accept(items))

    def reject(self) -> None:
        self._decide(lambda takeoff, items: takeoff.reject(items))

    def _decide(self, decide: Callable[[Takeoff, list[Item]], None]) -> None:
        """After a single item, go on to the next that is still open."""
        state, items, rows = self._state, self.items, self.rows("detection")
        if not items:
            return
        later = [*state.shown.items[rows[0] + 1 :], *state.shown.items[: rows[0]]] if len(rows) == 1 else []
        following = next((item for item in later if item.status == "open"), None)
        self._edit(lambda takeoff: decide(takeoff, items))
        if following:
            state.select(state.pick_of([following]), zoom=True)

    def reopen(self) -> None:
        """Take back the choice about the selected items. One that a person added is gone then."""
        self._edit(lambda takeoff: takeoff.reopen(self.items))

    def relabel(self, label: str) -> None:
        if label and self.items:
            self._edit(lambda takeoff: takeoff.accept(self.items, label))

    def rename(self, old: str, new: str) -> None:
        """In every open drawing, as they share their classes."""
        for document in self._state.documents if new else ():
            self._edit(lambda takeoff: takeoff.rename(old, new), document)

    def remove(self) -> None:
        """Delete the selected measure, or reject the selected items."""
        if gone := self.rows("measure"):
            self._edit(lambda takeoff: takeoff.change(measures=_without(takeoff.review.measures, gone)))
        else:
            self.reject()

    def add(self, label: str) -> None:
        """The selected strokes, as one item."""
        self._state.jobs.finish("pick")
        if label and (rows := self.rows("curve")):
            self.add_items(label, [np.array(rows)])

    def add_items(self, label: str, groups: Sequence[ndarray]) -> None:
        state = self._state
        if groups and (takeoff := state.takeoff):
            state.hidden_classes.discard(label)
            self._edit(lambda takeoff: takeoff.add(label, *groups))
            state.select(state.pick_of(takeoff.review.choices[-len(groups) :]))

    def find(self, label: str) -> None:
        """Make an example of the selected strokes, or of the selected item."""
        self._state.jobs.finish("pick")
        rows = self.items[0].curves if self.items else np.array(self.rows("curve"), int)
        if label and len(rows):
            self._state.hidden_classes.discard(label)
            self._edit(lambda t: t.add_examples(rendscope.Example(label, t.drawing.curves[np.sort(rows)])))
            self._state.select(None)
            self.set_tool(Tool.SELECT)

    def use_examples(self, examples: Sequence[Example], documents: Sequence[Document]) -> None:
        for document in filter(self._state.documents.__contains__, documents):
            self._edit(lambda takeoff: takeoff.add_examples(*examples), document)

    def set_same_size(self, place: int, same_size: bool) -> None:
        self._edit(lambda takeoff: takeoff.set_same_size(place, same_size))

    def remove_examples(self, rows: Sequence[int]) -> None:
        self._edit(lambda takeoff: takeoff.change(examples=_without(takeoff.review.examples, rows)))

    def pick_strokes(self, box: Sequence[float], add: bool) -> None:
        """Select the symbol that a box, in the file's coordinates, is drawn around."""
        state, document = self._state, self._state.current
        if document is None or (takeoff := document.takeoff) is None:
            return
        hidden = list(document.hidden_layers)
        # A name that is typed while the strokes are sought must not reach what was selected before.
        if not add or (state.selection and not self.rows("curve")):
            state.select(None)

        def done(rows: ndarray) -> None:
            if state.takeoff is takeoff:
                state.select(Pick.of("curve", [*self.rows("curve"), *rows.tolist()]), picked=True)

        job = Job(document, done, lambda cause: state.failed.emit(document.path, cause), "Picking strokes")
        state.jobs.start("pick", job, lambda _: takeoff.finder.curves_in(box, hidden))

    def limit_to(self, box: Sequence[float] | None) -> None:
        self._edit(lambda takeoff: takeoff.change(area=tuple(box) if box else None))

    def show_layers(self, layers: Sequence[int], visible: bool) -> None:
        def change(takeoff: Takeoff) -> None:
            names, hidden = {takeoff.drawing.layers[n] for n in layers}, takeoff.review.hidden_layers
            takeoff.change(
                replace(takeoff.review, hidden_layers=hidden - names if visible else hidden | names)
            )

        self._edit(change)

    def add_measure(self, measure: Measure) -> None:
        if takeoff := self._state.takeoff:
            self._edit(lambda takeoff: takeoff.change(measures=(*takeoff.review.measures, measure)))
            self._state.select(Pick("measure", len(takeoff.review.measures) - 1))

    def set_scale(self, length: float, unit: str) -> None:
        """Say how long the selected measure really is."""
        if rows := self.rows("measure"):
            self._state.unit = unit
            self._edit(lambda takeoff: takeoff.set_scale(takeoff.review.measures[rows[0]], length, unit))

    def reset_scale(self) -> None:
        self._edit(lambda takeoff: takeoff.change(mm_per_unit=None))


def _without(things: Sequence[object], rows: Sequence[int]) -> tuple[object, ...]:
    return tuple(thing for number, thing in enumerate(things) if number not in rows)
