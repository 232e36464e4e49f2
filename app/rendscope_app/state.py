"""Everything that the views and panels share. They change it through its methods and follow its signals."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy import ndarray
from PySide6.QtCore import QObject, Signal

import rendscope
from rendscope.errors import cause_of
from rendscope.progress import Progress
from rendscope.readers import kinds
from rendscope_app import stages
from rendscope_app.document import Document, Outline, Results
from rendscope_app.jobs import Job, Jobs
from rendscope_app.selection import Highlight, Pick, highlight
from rendscope_app.stages import Layer

COLOURINGS = ("One colour", "File colours", "Layer", "Curve type")


class State(QObject):
    documents_changed = Signal()
    content_changed = Signal()  # another document, or new content in the current one
    look_changed = Signal()  # the stage, the layers or the colouring
    filter_changed = Signal()  # which detections are shown
    selection_changed = Signal()
    zoom_requested = Signal()
    opened = Signal(object)
    failed = Signal(Path, str)

    def __init__(self, parent: QObject, model: str | None, threshold: float, device: str) -> None:
        super().__init__(parent)
        self.jobs = Jobs(self)
        self.model, self.threshold, self.device = model, threshold, device
        self.part_model: str | None = None  # `model` is for drawings; None is each kind's default
        self.documents: list[Document] = []
        self.current: Document | None = None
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
    def blocks(self) -> int:
        analysed = self.current.analysed if self.current else None
        return analysed.blocks if analysed else stages.DEFAULT_BLOCKS

    @property
    def feature_stage(self) -> int:
        return stages.feature_stage(self.stage, self.blocks)

    @property
    def drawn_layers(self) -> set[Layer]:
        """Until there are results the drawing stands in for them."""
        return self.layers if self.results else stages.layers_of("source")

    def shown_detections(self) -> ndarray:
        """Rows of the detections that pass the threshold and whose class is ticked."""
        detections = enumerate(self.results.analysis.detections if self.results else [])
        return np.array(
            [n for n, d in detections if d.score >= self.threshold and d.label not in self.hidden_classes],
            int,
        )

    def open(self, paths: Iterable[str | Path], as_views: bool = False) -> None:
        """Images are joined into one object, and so are drawings if they are opened `as_views`."""
        files = [Path(path) for path in paths]
        joinable = kinds.IMAGES + (kinds.DRAWINGS if as_views else ())
        joined = tuple(path for path in files if path.suffix.lower() in joinable and not path.is_dir())
        documents = [self._open(joined[0], joined)] if joined else []
        for path in files:
            if path not in joined:
                has_views = path.is_dir() or path.suffix.lower() in (".pdf", ".json", *kinds.MESHES)
                documents.append(self._open(path, (path,) * has_views))
        self.documents_changed.emit()
        if documents:
            self.show(documents[0])

    def _open(self, path: Path, pages: tuple[Path, ...]) -> Document:
        """A file that is open already is read again, as it may have changed, unless that would lose work."""
        document = next(
            (d for d in self.documents if (d.path.resolve(), len(d.pages)) == (path.resolve(), len(pages))),
            None,
        )
        if document is None or (len(pages) > 1 and document.pages != pages):
            self.documents.append(document := Document(path, pages))
        elif document.solid and document.solid.unsaved:
            return document
        device = self.device

        def read(progress: Progress) -> Any:
            if document.is_part:
                from rendscope_app.parts.opened import OpenPart

                return OpenPart.read(path, progress)
            if not pages:
                return Outline.of(rendscope.read(path, progress))
            from rendscope_app.solids.solid import Solid

            return Solid.read(pages, device, progress)

        def done(content: Any) -> None:
            if document.is_part:
                document.part = content
                self.analyse(document)
            elif isinstance(content, Outline):
                document.outline, document.hidden_layers = content, frozenset()
                self.analyse(document)
            else:
                document.solid = content
                self._set_results(document, None, "")
            self.opened.emit(document)

        def failed(cause: str) -> None:
            if not document.loaded:
                self.close(document)
            self.failed.emit(path, cause)

        self.jobs.cancel(document)
        self.jobs.start("read", Job(document, done, failed), read)
        return document

    def analyse(self, document: Document) -> None:
        outline, part, device = document.outline, document.part, self.device
        if part:
            work, note = partial(part.analyse, self.part_model, device), "Looking for features…"
        elif outline:
            work, note = partial(Results.of, outline, self.model, device), "Looking for symbols…"
        else:
            return

        def failed(cause: str) -> None:
            self._set_results(document, None, "The analysis failed.")
            self.failed.emit(document.path, cause)

        job = Job(
            document,
            lambda results: self._set_results(document, results, "This drawing has no strokes to analyse."),
            failed,
        )
        self.jobs.cancel(document)
        self.jobs.start("analyse", job, work)
        self._set_results(document, None, note)

    def _set_results(self, document: Document, results: Any, note: str) -> None:
        if document.part:
            document.part.results = results
        else:
            document.results = results
        document.note = "" if results else note
        self.documents_changed.emit()
        if document is self.current:
            self.show(document)

    def save_corrections(self, document: Document) -> None:
        try:
            if document.solid and document.solid.unsaved:
                document.solid.save()
        except OSError as error:
            self.failed.emit(document.path, f"the corrections were not saved: {cause_of(error)}")

    def cancel_jobs(self) -> None:
        for document in [job.owner for job in self.jobs.active]:
            self.jobs.cancel(document)
            if document.solid:
                document.solid.abandon_change()
            if not document.loaded:
                self.close(document)
            else:
                self._set_results(document, document.analysed, "Cancelled. Choose Detect to run the network.")

    def close(self, document: Document) -> None:
        self.jobs.cancel(document)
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
        self.current, self.selection, self.highlight = document, None, None
        if self.stage not in stages.stage_names(self.blocks):
            self.stage = f"block{self.blocks}"
        self.content_changed.emit()
        self.selection_changed.emit()

    def set_model(self, model: str) -> None:
        """For the kind of file in sight."""
        for_parts = bool(self.current and self.current.is_part)
        if for_parts:
            self.part_model = model
        else:
            self.model = model
        self.hidden_classes.clear()
        for document in sorted(self.documents, key=lambda document: document is not self.current):
            if document.is_part == for_parts:
                self.analyse(document)

    def set_stage(self, stage: str) -> None:
        self.stage, self.layers = stage, stages.layers_of(stage)
        self.look_changed.emit()

    def step_stage(self, steps: int) -> None:
        names = stages.stage_names(self.blocks)
        self.set_stage(names[min(len(names) - 1, max(0, names.index(self.stage) + steps))])

    def set_layer(self, layer: Layer, visible: bool) -> None:
        self.layers = self.layers | {layer} if visible else self.layers - {layer}
        self.look_changed.emit()

    def set_file_layer(self, layer: int, visible: bool) -> None:
        if self.current:
            hidden = self.current.hidden_layers
            self.current.hidden_layers = hidden - {layer} if visible else hidden | {layer}
            self.look_changed.emit()

    def set_colouring(self, colouring: str) -> None:
        self.colouring = colouring
        self.look_changed.emit()

    def set_threshold(self, threshold: float) -> None:
        self.threshold = threshold
        self._refilter()

    def set_class(self, label: str, visible: bool) -> None:
        self.hidden_classes = self.hidden_classes - {label} if visible else self.hidden_classes | {label}
        self._refilter()

    def _refilter(self) -> None:
        if (
            self.selection
            and self.selection.kind == "detection"
            and self.selection.row not in self.shown_detections()
        ):
            self.select(None)
        self.filter_changed.emit()

    def describe(self, pick: Pick | None) -> Highlight | None:
        return highlight(pick, self.outline, self.results) if pick and self.outline else None

    def select(self, pick: Pick | None, zoom: bool = False) -> None:
        self.selection, self.highlight = pick, self.describe(pick)
        self.selection_changed.emit()
        if zoom:
            self.zoom_requested.emit()
