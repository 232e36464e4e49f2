"""What every pane and plot of a comparison shares: the choices, the camera, the hover and the selection."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, QTimer, Signal

from rendscope.features.choices import LETTERS, TRUTH, Colouring, Pane
from rendscope.readers.kinds import PdfPage
from rendscope_app.model.document import Document
from rendscope_app.model.jobs import Job, Jobs
from rendscope_app.model.state import State
from rendscope_app.tools.compare.camera import Camera
from rendscope_app.tools.compare.pictures import Selection, Spot, shared_frame
from rendscope_app.tools.compare.results import Maker, Results
from rendscope_app.tools.compare.tasks import Summary
from rendscope_app.ui.theme import Theme

if TYPE_CHECKING:
    from rendscope.features.subject import Subject

File = str | Path | PdfPage
FIGURE_7 = ("byol", "pointnet")


class Viewpoint(QObject):
    """A camera that several canvases look through. While it moves they are drawn coarsely."""

    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.camera, self.moving = Camera(), QTimer(self, singleShot=True, interval=150)
        self.moving.timeout.connect(self.changed)

    def move(self, camera: Camera) -> None:
        self.camera = camera
        self.moving.start()
        self.changed.emit()


class CompareModel(QObject):
    chosen = Signal()  # the panes, the colouring or the active pane
    shown = Signal()  # the results
    selected = Signal()
    pointed = Signal()
    name = "Compare"

    def __init__(self, state: State, theme: Theme) -> None:
        super().__init__(state)
        self.state, self.theme, self._maker = state, theme, Maker(state.device)
        self.jobs, self.drawing, self.viewpoint = state.jobs, Jobs(self), Viewpoint(self)
        self.panes, self.colouring, self.active = list[Pane](), Colouring(), 0
        self.models: list[str] = []  # that a pane can be given, besides the bundled ones
        self.results: Results | None = None
        self.selection: Selection = {}
        self.hovered: Spot | None = None
        self._stale = False

    @property
    def busy(self) -> bool:
        return bool(self.drawing.active or self.viewpoint.moving.isActive())

    @property
    def files(self) -> list[File]:
        """The files that a pane can be given."""
        opened = [document.source for document in self.state.documents if document.COMPARED_MODELS]
        return list(dict.fromkeys([*opened, *(pane.file for pane in self.panes)]))

    def usual_models(self, file: File) -> tuple[str, ...]:
        """A file that cannot be compared gets a drawing's models, and its pane then says what is wrong."""
        return self.state.kind_of(Path(file)).COMPARED_MODELS or self.state.kinds[0].COMPARED_MODELS

    def compare(self, files: Sequence[File], models: Sequence[str] = (), stage: int = -1) -> None:
        """Show each file with each model. One file alone gets two models, and several get one each."""
        count = 2 if len(files) == 1 else 1
        pairs = [(file, model) for file in files for model in models or self.usual_models(file)[:count]]
        panes = [
            Pane(file if isinstance(file, PdfPage) else Path(file), model, stage) for file, model in pairs
        ]
        self.set_panes(panes * 2 if len(panes) == 1 else panes)

    def shown_in(self, pane: int) -> Summary | None:
        """The results may be a moment behind the choices, and have fewer panes."""
        return next(iter(self.results.panes[pane:]), None) if self.results else None

    def _subjects(self) -> dict[Any, Subject | None]:
        """What has been read from each file."""
        shown = zip(self.results.panes, self.results.subjects) if self.results else ()
        return {each.pane.file: subject for each, subject in shown}

    @property
    def picked(self) -> Spot | None:
        file, fragment = self.colouring.picked or (None, 0)
        subject = self._subjects().get(file)
        return (subject, fragment) if subject and fragment < len(subject.cloud) else None

    def set_panes(self, panes: Sequence[Pane]) -> None:
        new_files = {pane.file for pane in panes} - {pane.file for pane in self.panes}
        self.panes, self.active = list(panes)[: len(LETTERS)], min(self.active, len(panes) - 1)
        if self.colouring.against >= len(self.panes):
            self.colouring = replace(self.colouring, against=0)
        self.models = list(dict.fromkeys([*self.models, *(pane.model for pane in panes)]))
        if new_files:
            self.jobs.cancel(self)
            self._start(None)
        self._refresh()

    def change(self, number: int, **choices: Any) -> None:
        pane = replace(self.panes[number], **choices)
        if (usual := self.usual_models(pane.file)) != self.usual_models(self.panes[number].file):
            pane = replace(pane, model=usual[number % 2])
        self.active = number
        self.set_panes([*self.panes[:number], pane, *self.panes[number + 1 :]])

    def add_pane(self) -> None:
        if len(self.panes) < len(LETTERS):
            self.set_panes([*self.panes, self.panes[self.active]])
            self.activate(len(self.panes) - 1)

    def remove_pane(self, number: int) -> None:
        if len(self.panes) > 2:
            self.set_panes(self.panes[:number] + self.panes[number + 1 :])

    def step_stages(self, by: int) -> None:
        panes = list(self.panes)
        for number, shown in enumerate(self.results.panes[: len(panes)] if self.results else ()):
            if shown.stages:
                last, stage = len(shown.stages) - 1, panes[number].stage
                stage = min(last, max(0, (last if stage < 0 else min(stage, last)) + by))
                panes[number] = replace(panes[number], stage=stage)
        self.set_panes(panes)

    def open_stages(self, stages: tuple[int, int]) -> None:
        """Show the two stages of a cell of the CKA matrix. A model against itself takes the next pane too."""
        if self.results and max(self.results.pair) < len(self.panes):
            panes, (first, second) = list(self.panes), self.results.pair
            if first == second:
                second = (first + 1) % len(panes)
                panes[second] = panes[first]
            for number, stage in zip((first, second), stages):
                panes[number] = replace(panes[number], stage=stage, stream="sum")
            self.set_panes(panes)

    def activate(self, number: int) -> None:
        if number != self.active:
            self.active = number
            self._refresh()

    def colour(self, **choices: Any) -> None:
        self.colouring = replace(self.colouring, **choices)
        if self.colouring.against == TRUTH and self.colouring.kind != "detections":
            self.colouring = replace(self.colouring, against=0)
        self._refresh()

    def pick(self, at: Spot | None) -> None:
        files = {subject: file for file, subject in self._subjects().items()}
        self.colour(picked=(files[at[0]], at[1]) if at and at[0] in files else None)

    def select(self, selection: Selection) -> None:
        """Select these fragments in every pane, and their strokes or faces in the current document."""
        self.selection = selection
        if shared := self._shared():
            document, subject = shared
            self.state.select(
                document.pick_from(subject, selection[subject]) if subject in selection else None
            )
        self.selected.emit()

    def _shared(self) -> tuple[Document, Subject] | None:
        document = self.state.current
        subject = self._subjects().get(document.source) if document and document.loaded else None
        return (document, subject) if document and subject and document.COMPARED_MODELS else None

    def point(self, at: Spot | None) -> None:
        if at != self.hovered:
            self.hovered = at
            self.pointed.emit()

    def cancelled(self) -> None:
        self._stale = False
        self.state.said.emit("Stopped. The panes are not up to date; any change starts the work again.")

    def _refresh(self) -> None:
        """Choices that come while work is going on wait for it, and only the last of them is worked out."""
        self._stale = self.jobs.of(self) is not None
        if not self._stale:
            self._start(self.colouring)
        self.chosen.emit()

    def _start(self, colouring: Colouring | None) -> None:
        work = partial(self._maker.make, self.panes, colouring, self.active)
        self.jobs.start("compare", Job(self, self._show, self._fail), work)

    def _show(self, results: Results) -> None:
        before = self._subjects().values()
        self.results, subjects = results, results.subjects
        if (shared := self._shared()) and shared[1] not in before and self.state.selection:
            rows = shared[0].fragments_in(shared[1], self.state.selection)
            self.selection = {shared[1]: rows} if len(rows) else {}
        self.selection = {subject: rows for subject, rows in self.selection.items() if subject in subjects}
        if self._stale:
            self._refresh()
        self.shown.emit()

    def _fail(self, cause: str) -> None:
        self.state.failed.emit(Path(self.panes[self.active].file), cause)
        if self._stale:
            self._refresh()

    def rest(self) -> None:
        """Free the results, but keep the panes' choices."""
        self.jobs.cancel(self)
        self._maker, self.results, self.selection, self.hovered = Maker(self.state.device), None, {}, None
        self._stale = False
        shared_frame.cache_clear()
        self.shown.emit()
