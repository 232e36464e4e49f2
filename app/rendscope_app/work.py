"""The jobs that fill the open documents: reading, analysing, and searching for copies."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from rendscope.omissions import Omission
from rendscope_app.document import Document
from rendscope_app.jobs import Job
from rendscope_app.opening import analyse_drawing, read_document, snapshot

if TYPE_CHECKING:
    from rendscope_app.state import State


class Work:
    def __init__(self, state: State) -> None:
        self._state, self._jobs = state, state.jobs

    def read(self, document: Document) -> None:
        state = self._state

        def failed(cause: str) -> None:
            if not document.loaded:
                self._give_up(document)
            state.failed.emit(document.path, cause)

        self._jobs.cancel(document)
        state.opening.emit(document)
        blank = Document(document.path, document.pages, entry=document.entry)
        job: Job = Job(document, lambda read: self._fill(document, read[0], read[1], job.left_out), failed)
        self._jobs.start("read", job, partial(read_document, blank, state.device))

    def _give_up(self, document: Document) -> None:
        """One that could not be read stays only if it holds unsaved work."""
        if document.recovered:
            note = "Not read. Open it again, or save the workspace to keep its review."
            self._set_results(document, None, note)
        else:
            self._state.close(document)

    def _fill(self, document: Document, read: Document, notice: str, left_out: Sequence[Omission]) -> None:
        document.left_out = left_out
        if document.takeoff and read.takeoff and read.digest == document.digest:
            read = document  # with all that can be undone
        elif document.takeoff and read.takeoff:
            document.recovered = document.unsaved
            notice = snapshot(document)().lay_on(read.takeoff)
        self._jobs.cancel(document)
        document.part, document.solid, document.stored = read.part, read.solid, read.stored
        document.takeoff, document.outline, document.digest = read.takeoff, read.outline, read.digest
        document.entry, document.unplaced = None, read.unplaced
        if document.solid:
            self._set_results(document, None, "")
        else:
            self.analyse(document)
            self.search(document)
        if notice:
            self._state.failed.emit(document.path, notice)
        self._state.opened.emit(document)

    def analyse(self, document: Document) -> None:
        state, outline, part = self._state, document.outline, document.part
        work: Callable[..., Any]
        if part:
            work, note = partial(part.analyse, state.part_model, state.device), "Looking for features…"
        elif outline:
            work = partial(analyse_drawing, outline, document.digest, state.model, state.device)
            note = "Looking for symbols…"
        else:
            return

        def failed(cause: str) -> None:
            self._set_results(document, None, "The analysis failed.")
            state.failed.emit(document.path, cause)

        def done(results: Any) -> None:
            document.finished = True
            self._set_results(document, results, "This drawing has no strokes to analyse.")
            self.search(document)

        self._jobs.cancel(document, "analyse")
        document.finished = False
        self._jobs.start("analyse", Job(document, done, failed), work)
        self._set_results(document, None, note)

    def search(self, document: Document) -> None:
        """Look for the copies of the drawing's examples, unless they are known."""
        state, takeoff = self._state, document.takeoff
        analysis = document.results.analysis if document.results else None
        if takeoff is None:
            return
        if not takeoff.needs_search(state.likeness, analysis is not None):
            self._jobs.cancel(document, "find")
            return

        def done(copies: Any) -> None:
            takeoff.copies = copies
            state.revise(document)

        # One that is under way ends first, and then this is asked again.
        if not self._jobs.of(document, "find"):
            job = Job(document, done, partial(state.failed.emit, document.path), "Finding copies")
            self._jobs.start("find", job, partial(takeoff.search, state.likeness, analysis))

    def _set_results(self, document: Document, results: Any, note: str) -> None:
        if document.part:
            document.part.results = results
        else:
            document.results = results
        if document.takeoff:
            document.takeoff.detections = results.analysis.detections if results else ()
        document.note = "" if results else note
        self._state.documents_changed.emit()
        if document is self._state.current:
            self._state.show(document)

    def cancel(self) -> None:
        """Every job, whoever owns it."""
        for owner in dict.fromkeys(job.owner for job in self._jobs.active):
            self._jobs.cancel(owner)
            if owner not in self._state.documents:
                continue
            if owner.solid:
                owner.solid.abandon_change()
            if not owner.loaded:
                self._give_up(owner)
            else:
                self._set_results(owner, owner.analysed, "Cancelled. Choose Detect to run the network.")
