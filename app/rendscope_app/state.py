"""Everything that the views and panels share. They change it through its methods and follow its signals."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from rendscope import DEFAULT_LIKENESS, WORKSPACE_SUFFIX
from rendscope.colours import class_colour
from rendscope.errors import cause_of
from rendscope_app import stages
from rendscope_app.document import Document, Outline, Results
from rendscope_app.jobs import Jobs
from rendscope_app.opening import documents_of
from rendscope_app.selection import Highlight, Pick, highlight
from rendscope_app.shown import Shown
from rendscope_app.stages import Layer
from rendscope_app.work import Work

if TYPE_CHECKING:
    from rendscope import Item, Takeoff
    from rendscope.workspace.saving import Entry

COLOURINGS = ("One colour", "File colours", "Layer", "Curve type")


class State(QObject):
    documents_changed = Signal()
    leaving = Signal()  # just before `content_changed`
    content_changed = Signal()  # another document, or new content in the current one
    arrived = Signal()  # just after it
    edited = Signal()  # a person's work on any document
    workspace_chosen = Signal(Path)
    look_changed = Signal()  # the stage, the layers or the colouring
    filter_changed = Signal()  # which detections are shown
    selection_changed = Signal()
    zoom_requested = Signal()
    opening = Signal(object)  # a document is about to be read
    opened = Signal(object)
    failed = Signal(Path, str)

    def __init__(self, parent: QObject, model: str | None, threshold: float, device: str) -> None:
        super().__init__(parent)
        self.jobs = Jobs(self)
        self.work = Work(self)
        self.model, self.threshold, self.device = model, threshold, device
        self.part_model: str | None = None  # `model` is for drawings; None is each kind's default
        self.documents: list[Document] = []
        self.kept: dict[tuple[Path, ...], Entry] = {}  # each document's work as the workspace has it
        self.current: Document | None = None
        self.likeness, self.unit = DEFAULT_LIKENESS, "m"
        self.order = "score", True  # of the items: by which of their fields, and whether falling
        self.shown = Shown()
        self.stage = "detections"
        self.layers = stages.layers_of(self.stage)
        self.colouring = COLOURINGS[0]
        self.hidden_classes: set[str] = set()
        self.selection: Pick | None = None
        self.highlight: Highlight | None = None

    @property
    def outline(self) -> Outline | None:
        return self.current.outline if self.current else None

    @property
    def results(self) -> Results | None:
        return self.current.results if self.current else None

    @property
    def takeoff(self) -> Takeoff | None:
        return self.current.takeoff if self.current else None

    @property
    def blocks(self) -> int:
        analysed = self.current.analysed if self.current else None
        return len(analysed.projections) - 1 if analysed else stages.DEFAULT_BLOCKS

    @property
    def feature_stage(self) -> int:
        return stages.feature_stage(self.stage, self.blocks)

    @property
    def drawn_layers(self) -> set[Layer]:
        """Until there are results the drawing stands in for them."""
        return self.layers if self.results else stages.layers_of("source") | self.layers & {Layer.DETECTIONS}

    def items_of(self, document: Document) -> list[Item]:
        """Those that count: past their threshold or accepted, and of a class that is ticked."""
        items = document.takeoff.items(self.threshold, self.likeness) if document.takeoff else []
        return [item for item in items if item.status != "rejected" and item.label not in self.hidden_classes]

    def is_counted(self, document: Document) -> bool:
        """Whether it is a drawing with no work under way, and no analysis or search that was cut short."""
        takeoff, analysed = document.takeoff, document.results is not None
        finished = document.finished and not self.jobs.of(document)
        return bool(takeoff and finished and not takeoff.needs_search(self.likeness, analysed))

    def open(self, paths: Iterable[str | Path], as_views: bool = False) -> None:
        """Images are joined into one object, and so are drawings if they are opened `as_views`."""
        files = [Path(path) for path in paths]
        for path in [path for path in files if path.suffix.lower() == WORKSPACE_SUFFIX]:
            files.remove(path)
            self.workspace_chosen.emit(path)
        documents = [self._open(blank) for blank in documents_of(files, as_views)]
        self.documents_changed.emit()
        if documents:
            self.show(documents[0])

    def open_entries(self, entries: Sequence[Entry], recovered: bool) -> None:
        for entry in entries:
            document = self._open(Document(entry.path, entry.pages, entry=entry))
            document.recovered = recovered and entry.has_work
        self.documents_changed.emit()
        self.show(self.current or next(iter(self.documents), None))

    def _open(self, blank: Document) -> Document:
        """A file that is open already is read again, as it may have changed, unless that would lose work."""
        document = next((each for each in self.documents if each.key == blank.key), blank)
        if document is blank:
            self.documents.append(document)
            document.entry = document.entry or self.kept.get(document.key)
            document.view = document.entry.view if document.entry else {}
        elif self.jobs.of(document, "read") or (document.solid and (document.unsaved or document.stored)):
            return document
        self.work.read(document)
        return document

    def revise(self, document: Document) -> None:
        """Call after a drawing's review has changed."""
        self.work.search(document)
        if document is self.current:
            self._refilter()
        self.edited.emit()

    def save_corrections(self, document: Document) -> None:
        try:
            if document.solid and document.solid.unsaved:
                document.solid.save()
                document.recovered = False
                self.edited.emit()
        except OSError as error:
            self.failed.emit(document.path, f"the corrections were not saved: {cause_of(error)}")

    def close(self, document: Document) -> None:
        self.jobs.cancel(document)
        if document.entry:  # a file that cannot be read today must not cost its review
            self.kept[document.key] = document.entry
        place = self.documents.index(document)
        self.documents.remove(document)
        self.documents_changed.emit()
        if document is self.current:
            self.show(self.documents[min(place, len(self.documents) - 1)] if self.documents else None)

    def close_all(self) -> None:
        self.show(None)
        for document in list(self.documents):
            self.close(document)

    def show(self, document: Document | None) -> None:
        self.leaving.emit()
        # The network's results can arrive at any time, and need not cost a person the selection.
        same = document is self.current and self.shown.outline is self.outline
        if not (same and self.selection and self.selection.kind in ("curve", "measure", "detection")):
            self.selection = None
        self.current = document
        self._relist()
        if self.stage not in stages.stage_names(self.blocks):
            self.stage = f"block{self.blocks}"
        self.content_changed.emit()
        self.selection_changed.emit()
        self.arrived.emit()

    def set_model(self, model: str, for_parts: bool | None = None) -> None:
        """By default, for the kind of file in sight."""
        for_parts = bool(self.current and self.current.is_part) if for_parts is None else for_parts
        if for_parts:
            self.part_model = model
        else:
            self.model = model
        self.hidden_classes.clear()
        for document in sorted(self.documents, key=lambda document: document is not self.current):
            if document.is_part == for_parts:
                self.work.analyse(document)

    def set_stage(self, stage: str) -> None:
        self.stage, self.layers = stage, stages.layers_of(stage)
        self.look_changed.emit()

    def step_stage(self, steps: int) -> None:
        names = stages.stage_names(self.blocks)
        self.set_stage(names[min(len(names) - 1, max(0, names.index(self.stage) + steps))])

    def set_layer(self, layer: Layer, visible: bool) -> None:
        self.layers = self.layers | {layer} if visible else self.layers - {layer}
        self.look_changed.emit()

    def set_colouring(self, colouring: str) -> None:
        self.colouring = colouring
        self.look_changed.emit()

    def set_threshold(self, threshold: float) -> None:
        self.threshold = threshold
        self._refilter()

    def set_likeness(self, likeness: float) -> None:
        self.likeness = likeness
        for document in self.documents:
            self.work.search(document)
        self._refilter()

    def set_order(self, field: str, falling: bool) -> None:
        self.order = field, falling
        self._refilter()

    def set_unit(self, unit: str) -> None:
        self.unit = unit
        self._refilter()

    def set_class(self, label: str, visible: bool) -> None:
        self.hidden_classes = self.hidden_classes - {label} if visible else self.hidden_classes | {label}
        self._refilter()

    def _list(self) -> None:
        takeoff, (field, falling) = self.takeoff, self.order
        if takeoff is None:
            self.shown = Shown()
            return
        items, review = takeoff.items(self.threshold, self.likeness), takeoff.review
        counts = Counter(item.label for item in items if item.status != "rejected")
        labels = dict.fromkeys(
            [item.label for item in items] + [example.label for example in review.examples]
        )
        counts.update(dict.fromkeys(labels, 0))
        colours = {label: class_colour(label) for label in labels}
        items = [item for item in items if item.label not in self.hidden_classes]
        items.sort(key=attrgetter(field), reverse=falling)
        self.shown = Shown(self.outline, items, counts, colours)

    def pick_of(self, items: Sequence[Item]) -> Pick | None:
        """A choice keeps its item's own array of curves. After another search, only the box is the same."""
        rows = {key: row for row, item in enumerate(self.shown.items) for key in (item.box, id(item.curves))}
        return Pick.of("detection", [rows.get(id(i.curves), rows[i.box]) for i in items if i.box in rows])

    def _relist(self) -> None:
        before, pick = self.shown, self.selection
        self._list()
        if pick and pick.kind == "detection":
            pick = self.pick_of([before.items[row] for row in pick.rows])
        elif (
            pick and pick.kind == "measure" and self.takeoff and pick.row >= len(self.takeoff.review.measures)
        ):
            pick = None
        self.selection, self.highlight = pick, self.describe(pick)

    def _refilter(self) -> None:
        self._relist()
        self.filter_changed.emit()
        self.selection_changed.emit()

    def describe(self, pick: Pick | None) -> Highlight | None:
        return highlight(pick, self.current, self.shown, self.unit) if pick and self.current else None

    def select(self, pick: Pick | None, zoom: bool = False, picked: bool = False) -> None:
        # Strokes that are still being `picked` would take the place of this later selection.
        if not picked and self.jobs.of(self.current, "pick"):
            self.jobs.cancel(self.current, "pick")
        self.selection, self.highlight = pick, self.describe(pick)
        self.selection_changed.emit()
        if zoom:
            self.zoom_requested.emit()
