"""The changes that a person makes to the drawing in sight, and the tool that the pointer holds."""

from __future__ import annotations

import copy
from collections.abc import Callable, Sequence
from enum import Enum
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy import ndarray

import rendscope
from rendscope_app.kinds.drawing.document import DrawingDocument
from rendscope_app.kinds.drawing.outline import Outline
from rendscope_app.kinds.drawing.tasks import teach
from rendscope_app.model.review import Reviewer
from rendscope_app.model.selection import Pick
from rendscope_app.model.state import State
from rendscope_app.model.workers import run_in_worker

if TYPE_CHECKING:
    from rendscope import Example, Measure, Takeoff


class Tool(Enum):
    SELECT = (
        "Select",
        "V",
        "mouse-pointer-2",
        "Click to select. Shift adds, and Shift with a drag takes a box.",
    )
    STROKES = (
        "Pick strokes", "F", "square-dashed-mouse-pointer",
        "Drag a box around a symbol, or click its strokes. Enter finds its copies.",
    )  # fmt: skip
    COUNTING_BOX = (
        "Count in a box",
        "L",
        "scan",
        "Drag a box: only the items in it count. A click removes the box.",
    )
    DISTANCE = "Distance", "D", "ruler", "Click the points. Enter ends; Backspace takes one back."
    AREA = "Area", "M", "pentagon", "Click the corners. Enter closes; Backspace takes one back."

    def __init__(self, title: str, key: str, icon: str, hint: str) -> None:
        self.title, self.key, self.icon, self.hint = title, key, icon, hint


MEASURING = Tool.DISTANCE, Tool.AREA


class DrawingReviewer(Reviewer[DrawingDocument]):
    def __init__(self, state: State) -> None:
        super().__init__(state, DrawingDocument)
        self.tool, self._last_mark = Tool.SELECT, ""

    @property
    def outline(self) -> Outline | None:
        return self.document.outline if self.document else None

    @property
    def is_picking(self) -> bool:
        return self.tool == Tool.STROKES

    @property
    def can_add(self) -> bool:
        return bool(self.pieces or self.state.rows("box"))

    def unused_label(self) -> str:
        """On a scan the last name is offered again, as each symbol there is marked by hand."""
        is_scan = self.outline and self.outline.drawing.pictures
        return self._last_mark if is_scan and self._last_mark else super().unused_label()

    def add(self, label: str) -> None:
        self.state.jobs.finish("pick")
        if label and self.state.rows("box") and (document := self.document):
            self._last_mark = label
            self.state.hidden_classes.discard(label)
            self._edit(lambda takeoff: takeoff.mark(label, document.box))
            self.state.select(None)
        else:
            super().add(label)

    def set_tool(self, tool: Tool) -> None:
        self.tool = tool
        self.tool_changed.emit()

    def _edit(self, change: Callable[[Takeoff], object], document: DrawingDocument | None = None) -> None:
        if (document := document or self.document) and document.loaded:
            document.edit(partial(change, document.takeoff))

    def name(self, label: str) -> None:
        self.relabel(label) if self.items else self.find(label)

    def rename(self, old: str, new: str) -> None:
        """Rename a class in every open drawing, as they share their classes."""
        for document in DrawingDocument.all_in(self.state) if new else ():
            self._edit(lambda takeoff: takeoff.rename(old, new), document)

    def remove(self) -> None:
        """Delete the selected measure, or reject the selected items."""
        if gone := self.state.rows("measure"):
            self._edit(lambda takeoff: takeoff.change(measures=_without(takeoff.review.measures, gone)))
        else:
            self.reject()

    def find(self, label: str) -> None:
        """Make an example of the selected strokes, or of the selected item."""
        self.state.jobs.finish("pick")
        if self.state.rows("box"):  # it has no strokes to look for
            self.add(label)
        rows = self.items[0].curves if self.items else np.array(self.pieces, int)
        if label and len(rows):
            self.state.hidden_classes.discard(label)
            self._edit(lambda t: t.add_examples(rendscope.Example(label, t.drawing.curves[np.sort(rows)])))
            self.state.select(None)
            self.set_tool(Tool.SELECT)

    def use_examples(self, examples: Sequence[Example], documents: Sequence[DrawingDocument]) -> None:
        for document in filter(self.state.documents.__contains__, documents):
            self._edit(lambda takeoff: takeoff.add_examples(*examples), document)

    def set_same_size(self, place: int, same_size: bool) -> None:
        self._edit(lambda takeoff: takeoff.set_same_size(place, same_size))

    def remove_examples(self, rows: Sequence[int]) -> None:
        self._edit(lambda takeoff: takeoff.change(examples=_without(takeoff.review.examples, rows)))

    def pick_strokes(self, box: Sequence[float], add: bool) -> None:
        """Select the symbol that a box, in the file's coordinates, is drawn around."""
        if (document := self.document) is None:
            return
        state, takeoff, hidden = self.state, document.takeoff, list(document.hidden_layers)
        # A name that is typed while the strokes are sought must not reach what was selected before.
        if not add or (state.selection and not self.pieces):
            state.select(None)

        def done(rows: ndarray) -> None:
            if self.document and self.document.takeoff is takeoff:
                pick, document.box = Pick.of("curve", [*self.pieces, *rows.tolist()]), box
                state.select(pick or (Pick("box", 0) if takeoff.drawing.pictures else None), picked=True)

        document.start("pick", lambda _: takeoff.finder.curves_in(box, hidden), done, "Picking strokes")

    def set_counting_box(self, box: Sequence[float] | None) -> None:
        self._edit(lambda takeoff: takeoff.change(area=tuple(box) if box else None))

    def show_layers(self, layers: Sequence[int], visible: bool) -> None:
        def change(takeoff: Takeoff) -> None:
            names, hidden = {takeoff.drawing.layers[n] for n in layers}, takeoff.review.hidden_layers
            takeoff.change(hidden_layers=hidden - names if visible else hidden | names)

        self._edit(change)

    def add_measure(self, measure: Measure) -> None:
        if document := self.document:
            self._edit(lambda takeoff: takeoff.change(measures=(*takeoff.review.measures, measure)))
            self.state.select(Pick("measure", len(document.takeoff.review.measures) - 1))

    def set_scale(self, length: float, unit: str) -> None:
        """Say how long the selected measure really is."""
        if rows := self.state.rows("measure"):
            self.state.unit = unit
            self._edit(lambda takeoff: takeoff.set_scale(takeoff.review.measures[rows[0]], length, unit))

    def reset_scale(self) -> None:
        self._edit(lambda takeoff: takeoff.change(mm_per_unit=None))

    @property
    def reviewed(self) -> list[Takeoff]:
        """The open drawings that a model can be taught from."""
        takeoffs = [each.takeoff for each in DrawingDocument.all_in(self.state) if each.loaded]
        return [takeoff for takeoff in takeoffs if takeoff.review.choices or takeoff.review.examples]

    def teach(self, path: Path) -> None:
        """Fine-tune the model, save it, and use it."""
        state, setting = self.state, DrawingDocument.MODEL_SETTING
        settings = state.models.get(setting), state.threshold, state.likeness
        work = partial(teach, list(map(copy.copy, self.reviewed)), path, *settings, device=state.device)

        def done(_: object) -> None:
            state.said.emit(f"Saved {path}")
            state.set_model(setting, str(path))

        state.start_chore("teach", path, partial(run_in_worker, "teach", work), done)


def _without(things: Sequence[object], rows: Sequence[int]) -> tuple[object, ...]:
    return tuple(thing for number, thing in enumerate(things) if number not in rows)
