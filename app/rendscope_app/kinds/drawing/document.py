"""An open drawing, with its review."""

from __future__ import annotations

import copy
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy import ndarray

from rendscope import DEFAULT_MODEL
from rendscope.colours import class_colour
from rendscope.progress import Progress
from rendscope.readers.kinds import PLANS, PdfPage
from rendscope_app.kinds.drawing.exports import exports_of
from rendscope_app.kinds.drawing.highlights import Highlight, highlight
from rendscope_app.kinds.drawing.outline import Outline, Results
from rendscope_app.kinds.drawing.shown import Shown
from rendscope_app.kinds.drawing.tasks import Content, analyse_drawing, kind_shown, read_drawing
from rendscope_app.model.document import Redirect, Work
from rendscope_app.model.exports import Export
from rendscope_app.model.review import ReviewedDocument
from rendscope_app.model.selection import Pick
from rendscope_app.model.workers import run_in_worker
from rendscope_app.ui.segments import box_segments

if TYPE_CHECKING:
    from rendscope import Item, Takeoff
    from rendscope.workspace.history import History
    from rendscope.workspace.saving import Entry

_VIEWS = "views"  # the kind that a sheet of views is


class DrawingDocument(ReviewedDocument):
    NAME, TITLE, SUFFIXES, ICON = "drawing", "Drawings", PLANS, "map"
    PAGE = "rendscope_app.kinds.drawing.page:DrawingPage"
    PURPOSE = "Count symbols on a plan", "Doors, windows and fittings, or any symbol that you point to."
    SAMPLES = "cottage.svg", "house.svg", "studio.dxf"
    MODEL_SETTING, COMPARED_MODELS, PIECES = "model", (DEFAULT_MODEL, "sesyd"), "curve"
    results: Results | None
    shown = Shown()
    box: Sequence[float] = ()  # the last that was dragged; on a picture it can be selected, and marked
    _analysed_without: frozenset[str] = frozenset()  # layers

    @property
    def takeoff(self) -> Takeoff:
        return self.content.takeoff

    @property
    def outline(self) -> Outline:
        return self.content.outline

    @property
    def name(self) -> str:
        return self.path.name if self.loaded and self.takeoff.drawing.pages == 1 else super().name

    @property
    def source(self) -> Path | PdfPage:
        return PdfPage(str(self.path), self.address.numbers[0]) if self.address.numbers else self.path

    @property
    def files(self) -> list[Path]:
        return [self.path, *filter(None, self.takeoff.drawing.externals.values() if self.loaded else ())]

    @property
    def history(self) -> History[Any] | None:
        return self.takeoff.history if self.loaded else None

    @property
    def hidden_layers(self) -> frozenset[int]:
        hidden = self.takeoff.review.hidden_layers
        return frozenset(n for n, name in enumerate(self.takeoff.drawing.layers) if name in hidden)

    @property
    def siblings(self) -> dict[str, tuple[int, ...]]:
        drawing = self.takeoff.drawing
        numbers = range(1, drawing.pages + 1) if drawing.page else ()
        return {f"Page {n} of {drawing.pages}": (n,) for n in numbers}

    def read(self, progress: Progress) -> Content | Redirect:
        numbers, is_pdf = self.address.numbers, self.path.suffix.lower() == ".pdf"
        if is_pdf and self.is_guess and self._kind_shown("read", progress) != self.NAME:
            return Redirect(_VIEWS, numbers)
        if is_pdf != bool(numbers):
            return Redirect(self.NAME, (1,) if is_pdf else ())
        return read_drawing(self.path, next(iter(numbers), None), self.entry, progress)

    def _kind_shown(self, lane: str, progress: Progress) -> str:
        return run_in_worker(lane, partial(kind_shown, self.path), progress)

    def _tell_kind(self) -> None:
        """Switch to views if the file turns out to be a sheet of them, unless a person has begun work on it."""

        def done(kind: str) -> None:
            is_in_use = self.has_work or (self is self.state.current and self.state.selection)
            if kind != self.NAME and not is_in_use:
                self.state.redirect(self, Redirect(_VIEWS, ()))

        if self.is_guess and not self.address.numbers:
            self.start("tell", partial(self._kind_shown, "tell"), done)
        self.is_guess = False

    def fill(self, content: Content) -> str:
        if self.loaded and content.takeoff.digest == self.takeoff.digest:
            return ""  # the files are unchanged, so the take-off keeps its undo history
        notice = content.notice
        if self.loaded:
            self.recovered, notice = self.unsaved, self.snapshot()().lay_on(content.takeoff)
        self.content = content
        return notice

    @classmethod
    def holds(cls, entry: Entry) -> bool:
        return entry.is_drawing

    def read_again(self, entry: Entry | None = None) -> None:
        """The drawing stays on the screen while it is read."""
        if not self.loaded:
            super().read_again(entry)
        elif entry:
            entry.lay_on(self.takeoff)
            self.state.revise(self)
        else:
            self.state.read(self)

    def analysis(self) -> Work:
        hidden = self._analysed_without = self.takeoff.review.hidden_layers
        return partial(
            analyse_drawing, self.outline, self.takeoff.digest, hidden, self.model, self.state.device
        )

    def set_results(self, results: Results | None, note: str, finished: bool = False) -> None:
        if self.loaded:
            self.takeoff.detections = results.analysis.detections if results else ()
        super().set_results(
            results, "This drawing has no strokes to analyse." if finished else note, finished
        )
        if finished or self.state.jobs.of(self, "analyse"):
            self.revise()
        if finished:
            self._tell_kind()

    def revise(self) -> None:
        """Look for the copies of its examples, unless they are known, and analyse the layers that are ticked."""
        if not self.loaded:
            return
        is_stale = self._analysed_without != self.takeoff.review.hidden_layers
        if is_stale and (self.finished or self.state.jobs.of(self, "analyse")):
            self.analyse()
            return
        state, takeoff, analysis = self.state, self.takeoff, self.results.analysis if self.results else None

        def done(copies: Any) -> None:
            takeoff.copies = copies
            state.revise(self)

        if not takeoff.needs_search(state.likeness, analysis is not None):
            state.jobs.cancel(self, "find")
        elif not state.jobs.of(self, "find"):  # a search that is under way calls this again when it ends
            self.start("find", partial(takeoff.search, state.likeness, analysis), done, "Finding copies")

    @property
    def unfinished(self) -> str:
        """Why its count is not yet the whole one."""
        if self.state.jobs.of(self):
            return f"The work on {self.name} is still under way."
        if not (self.loaded and self.finished):
            return f"The model has not run on {self.name}. Choose Detect."
        if self.takeoff.needs_search(self.state.likeness, self.results is not None):
            return f"The search for copies in {self.name} did not finish. Choose Detect to run it again."
        return ""

    @property
    def counted(self) -> list[Item]:
        """The items that pass their threshold or are accepted, in the classes that are ticked."""
        state = self.state
        items = self.takeoff.items(state.threshold, state.likeness) if self.loaded else []
        return [
            item for item in items if item.status != "rejected" and item.label not in state.hidden_classes
        ]

    def relist(self, pick: Pick | None) -> Pick | None:
        state, before, (field, falling) = self.state, self.shown, self.state.order
        items, review = self.takeoff.items(state.threshold, state.likeness), self.takeoff.review
        counts = Counter(
            {item.label: 0 for item in items} | {example.label: 0 for example in review.examples}
        )
        counts.update(item.label for item in items if item.status != "rejected")
        items = [item for item in items if item.label not in state.hidden_classes]
        items.sort(key=attrgetter(field), reverse=falling)
        self.shown = Shown(
            self.outline, self.results, items, counts, {name: class_colour(name) for name in counts}
        )
        if pick is None or before.outline is not self.outline:
            return None
        if pick.kind == "item":
            return self.pick_of([before.items[row] for row in pick.rows])
        if pick.kind == "measure":
            return pick if pick.row < len(review.measures) else None
        return pick if pick.kind in ("curve", "box") or before.results is self.results else None

    def describe(self, pick: Pick) -> Highlight | None:
        if pick.kind == "box":
            frame = box_segments(np.sort(self.outline.to_sheet(np.reshape(self.box, (1, 2, 2))), axis=1))
            return Highlight(
                "A box on a picture", [("To count it", "Name it, and press Enter")], frame.mean((0, 1)), frame
            )
        return highlight(pick, self.takeoff, self.shown, self.state.unit)

    def fragments_in(self, subject: Any, pick: Pick) -> ndarray:
        cover, rows = subject.sheet.graph.edges.cover, np.zeros(0, int)
        if pick.kind == "curve":
            rows = subject.fragments_of(np.unique(cover[:, list(pick.rows)].tocoo().row))
        elif pick.kind == "item":
            items, cover = [self.items[row] for row in pick.rows], cover.tocsc()
            rows = np.concatenate([_fragments_within(subject, cover, item) for item in items])
        return rows

    def pick_from(self, subject: Any, fragments: ndarray) -> Pick | None:
        """The curves that lie mostly under these fragments."""
        edges, cloud = subject.sheet.graph.edges, subject.cloud
        share = np.bincount(cloud.edge[fragments], minlength=len(edges)) / np.diff(cloud.starts).clip(1)
        return Pick.of("curve", np.flatnonzero(share @ edges.cover > self.takeoff.lengths / 2).tolist())

    @property
    def highlight(self) -> Highlight | None:
        return self.state.described if isinstance(self.state.described, Highlight) else None

    @property
    def items(self) -> Sequence[Item]:
        return self.shown.items

    @property
    def classes(self) -> list[str]:
        known, names = self.results.analysis.classes if self.results else (), self.takeoff.review.names
        return sorted({*(names.get(label, label) for label in known), *self.shown.colours}, key=str.casefold)

    def pick_of(self, items: Sequence[Item]) -> Pick | None:
        """An item is matched by its array of curves, which a review keeps, or after a new search by its box."""
        rows = {key: row for row, item in enumerate(self.items) for key in (item.box, id(item.curves))}
        return Pick.of("item", [rows.get(id(i.curves), rows[i.box]) for i in items if i.box in rows])

    def decide(self, items: Sequence[Item], status: Any, label: str | None = None) -> None:
        self.takeoff.change(self.takeoff.review.decided(items, status, label))

    def add(self, label: str, groups: Sequence[Any]) -> Sequence[Item]:
        self.takeoff.add(label, *groups)
        return self.takeoff.review.choices[-len(groups) :]

    def exports(self) -> list[Export]:
        return exports_of(self, self.all_in(self.state))

    def stored_work(self) -> Callable[[], dict[str, Any]]:
        from rendscope.workspace.saving import Entry

        takeoff = copy.copy(self.takeoff)
        return lambda: {"digest": takeoff.digest, "review": Entry.of(takeoff).review}


def _fragments_within(subject: Any, cover: Any, item: Item) -> ndarray:
    """The fragments of an item. A long wall that draws one of its sides counts only inside its box."""
    rows = subject.fragments_of(np.unique(cover[:, item.curves].indices))
    (low, high), points = np.reshape(item.box, (2, 2)), subject.cloud.points[rows]
    return rows[abs(points - points.clip(low, high)).max(1) <= 0.02 * (high - low).max()]
