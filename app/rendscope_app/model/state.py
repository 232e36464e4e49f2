"""Everything that the views and panels share. They change it through its methods and follow its signals."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, QSettings, Signal

from rendscope import DEFAULT_LIKENESS, WORKSPACE_SUFFIX
from rendscope.errors import RendscopeError, cause_of
from rendscope.omissions import Omission, collect_omissions, report_omissions
from rendscope.progress import Progress
from rendscope.runtime.files import check_output
from rendscope_app.model import stages
from rendscope_app.model.document import Address, Document, Redirect, Work
from rendscope_app.model.jobs import Chore, Job, Jobs
from rendscope_app.model.recent import Recent
from rendscope_app.model.selection import Description, Pick
from rendscope_app.model.stages import LayerSpec

if TYPE_CHECKING:
    from rendscope.workspace.saving import Entry


class State(QObject):
    documents_changed = Signal()
    leaving = Signal()  # `current` is about to change, or its content is
    arriving = Signal()  # just before `content_changed`
    content_changed = Signal()  # another document, or new content in the current one
    arrived = Signal()  # just after it
    edited = Signal()  # a person's work on any document
    workspace_chosen = Signal(Path)
    look_changed = Signal()  # the stage, the layers or the colouring
    filter_changed = Signal()  # which results are shown
    selection_changed = Signal()
    zoom_requested = Signal()
    opening = Signal(object)  # a document is about to be read
    failed = Signal(Path, str)
    noted = Signal(Path, str)  # for the banner too, but no failure
    said = Signal(str)  # for the status bar

    def __init__(
        self,
        parent: QObject,
        kinds: Sequence[type[Document]],
        settings: QSettings,
        threshold: float,
        device: str,
    ) -> None:
        super().__init__(parent)
        self.kinds, self.settings, self.threshold, self.device = kinds, settings, threshold, device
        self.jobs, self.recent = Jobs(self), Recent(settings)
        self.models: dict[str, str | None] = {}  # by `Document.MODEL_SETTING`; None is the default
        self.documents: list[Document] = []
        self.kept: dict[Address, Entry] = {}  # each document's work as the workspace has it
        self.current: Document | None = None
        self.likeness, self.unit, self.colouring = DEFAULT_LIKENESS, "m", "One colour"
        self.order = "score", True  # of the items: by which of their fields, and whether falling
        self.wanted_stage = stages.DETECTIONS
        self.ticks: dict[str, bool] = {}  # by name, the layers that a person has switched at this stage
        self.hidden_classes: set[str] = set()
        self.selection: Pick | None = None
        self.described: Description | None = None

    def kind_of(self, path: Path, asked: str = "") -> type[Document]:
        """The kind named `asked`, if that can open it. The first kind explains a file that none opens."""
        able = [kind for kind in self.kinds if kind.opens(path, asked == kind.NAME)]
        return max(able, key=lambda kind: asked == kind.NAME, default=self.kinds[0])

    def open(
        self, paths: Iterable[str | Path], kind: str = "", numbers: Sequence[int] = (), show: bool = True
    ) -> None:
        """Open files, as the `kind` of this name where it can take them. `numbers` chooses some of their pages."""
        files, by_kind = [Path(path) for path in paths], dict[type[Document], list[Path]]()
        for path in files:
            if path.suffix.lower() == WORKSPACE_SUFFIX:
                self.workspace_chosen.emit(path)
            else:
                by_kind.setdefault(self.kind_of(path, kind), []).append(path)
        found = [(each, address) for each, own in by_kind.items() for address in each.addresses_of(own)]
        documents = []
        for each, address in sorted(found, key=lambda pair: files.index(pair[1].path)):
            known = None if kind or numbers else self._known_as(address)
            wanted = known or (each, address._replace(numbers=tuple(numbers)))
            documents.append(self._add(*wanted, is_guess=not (kind or known)))
        if documents and (show or not self.current):
            self.show(documents[0])

    def _known_as(self, address: Address) -> tuple[type[Document], Address] | None:
        """The kind and address under which a single file is open already, or has work in the workspace."""
        entries = [(self._kind_holding(entry), key) for key, entry in self.kept.items() if entry.has_work]
        for kind, key in [(type(each), each.key) for each in self.documents] + entries:
            if key.path == address.path.resolve() and max(len(key.pages), len(address.pages)) <= 1:
                return kind, Address(address.path, (address.path,) if key.pages else (), key.numbers)
        return None

    def _kind_holding(self, entry: Entry) -> type[Document]:
        return next((kind for kind in self.kinds if kind.holds(entry)), self.kinds[0])

    def open_entries(self, entries: Sequence[Entry], recovered: bool) -> None:
        for entry in entries:
            document = self._add(self._kind_holding(entry), Address.of(entry), entry)
            document.recovered = recovered and entry.has_work
        self.show(self.current or next(iter(self.documents), None))

    def _add(
        self, kind: type[Document], address: Address, entry: Entry | None = None, is_guess: bool = False
    ) -> Document:
        """A file that is open already is read again, as it may have changed."""
        key = address.resolved()
        if document := next((each for each in self.documents if each.key == key), None):
            if not self.jobs.of(document, "read"):
                document.read_again()
            return document
        self.documents.append(document := kind(self, address, entry or self.kept.get(key)))
        document.is_guess = is_guess
        self.read(document)
        self.documents_changed.emit()
        return document

    def redirect(self, old: Document, to: Redirect) -> None:
        """Open the same files as another document, which takes the old one's tab unless that holds work."""
        kind = self.kind_of(old.path, to.kind)
        address = kind.addresses_of(old.pages or [old.path])[0]._replace(numbers=to.numbers)
        new = next((each for each in self.documents if each.key == address.resolved()), None)
        if new is old:
            old.is_guess = False
            self.read(old)
            return
        if new is None:
            self.documents.remove(new := self._add(kind, address))
            self.documents.insert(self.documents.index(old) + 1, new)
            new.view |= to.view or {}
        if old is self.current:
            self.show(new)
        if not old.has_work:
            self.close(old)
        self.documents_changed.emit()

    def read(self, document: Document) -> None:
        def work(progress: Progress) -> tuple[Any, list[Omission]]:
            with collect_omissions() as left_out:
                content = document.read(progress)
            report_omissions(left_out)
            return content, left_out

        def done(read: tuple[Any, list[Omission]]) -> None:
            content, left_out = read
            if isinstance(content, Redirect):
                self.redirect(document, content)
                return
            self.jobs.cancel(document)
            notice = document.fill(content)
            document.entry, document.left_out = None, left_out
            document.analyse()
            if not self.jobs.of(document, "analyse"):
                self.refresh(document)
            if notice:
                self.failed.emit(document.path, notice)
            if document.key not in self.kept:  # a workspace's files would push it off the list
                self.recent.add(document.pages or [document.path])

        def failed(cause: str) -> None:
            if not document.loaded:
                self.give_up(document)
            self.failed.emit(document.path, cause)

        self.jobs.cancel(document)
        self.opening.emit(document)
        self.jobs.start("read", Job(document, done, failed), work)

    def give_up(self, document: Document) -> None:
        """Close a document that could not be read, unless it holds unsaved work."""
        if document.recovered:
            document.set_results(None, "Not read. Open it again, or save the workspace to keep its review.")
        else:
            self.close(document)

    def close(self, document: Document) -> None:
        self.jobs.cancel(document)
        if document.entry:  # a file that cannot be read today must not cost its review
            self.kept[document.key] = document.entry
        place = self.documents.index(document)
        self.documents.remove(document)
        if document is self.current:
            self.show(self.documents[min(place, len(self.documents) - 1)] if self.documents else None)
        self.documents_changed.emit()

    def close_all(self) -> None:
        self.show(None)
        for document in list(self.documents):
            self.close(document)

    def show(self, document: Document | None) -> None:
        self.leaving.emit()
        # The network's results can arrive at any time, and need not cost a person the selection.
        self.selection = self.selection if document is self.current else None
        self.current = document
        self._relist()
        for signal in (self.arriving, self.content_changed, self.selection_changed, self.arrived):
            signal.emit()

    def refresh(self, document: Document) -> None:
        """Call after a document's content or results have changed."""
        if document is self.current:
            self.show(document)
        self.documents_changed.emit()

    def revise(self, document: Document) -> None:
        """Call after a person's work on a document has changed."""
        document.revise()
        if document is self.current:
            self._refilter()
        self.edited.emit()

    def undo(self, again: bool = False) -> None:
        if self.current and (history := self.current.history):
            history.redo() if again else history.undo()
            self.revise(self.current)

    def cancel(self) -> None:
        """Cancel every job, whoever owns it."""
        for owner in dict.fromkeys(job.owner for job in self.jobs.active):
            self.jobs.cancel(owner)
            owner.cancelled()

    def folder(self) -> Path:
        """Where dialogs start: beside the file in sight unless that is a sample, or else beside the last one."""
        own = [self.current.path] if self.current and self.recent.admits(self.current.path) else []
        return next(iter(own + [paths[0] for paths in self.recent]), Path("untitled")).absolute().parent

    def may_write(self, path: Path, suffixes: Sequence[str], inputs: Sequence[Path]) -> bool:
        own = [each for document in self.documents for each in document.files]
        kept = [each for key in self.kept for each in (key.path, *key.pages)]
        try:
            check_output(path, [*inputs, *own, *kept], suffixes)
        except RendscopeError as error:
            self.failed.emit(path, cause_of(error))
            return False
        return True

    def start_chore(self, lane: str, path: Path, work: Work, done: Callable[[Any], object]) -> None:
        """Start a job on a file that is not an open document, such as an export."""
        self.jobs.start(lane, Job(Chore(path.name), done, partial(self.failed.emit, path)), work)

    def write(self, path: Path, work: Work) -> None:
        self.start_chore("write", path, work, lambda _: self.said.emit(f"Saved {path}"))

    def set_model(self, setting: str, model: str) -> None:
        self.models[setting] = model
        self.hidden_classes.clear()
        for document in sorted(self.documents, key=lambda document: document is not self.current):
            if setting == document.MODEL_SETTING:
                document.analyse()

    @property
    def blocks(self) -> int:
        return self.current.blocks if self.current else 0

    @property
    def stage(self) -> str:
        """The wanted stage, or the nearest that the current document has."""
        names = stages.stage_names(self.blocks)
        return self.wanted_stage if self.wanted_stage in names else names[-2]

    @property
    def feature_stage(self) -> int:
        return stages.feature_stage(self.stage, self.blocks)

    def set_stage(self, stage: str) -> None:
        self.wanted_stage, self.ticks = stage, {}
        self.look_changed.emit()

    def step_stage(self, steps: int) -> None:
        names = stages.stage_names(self.blocks)
        self.set_stage(names[min(len(names) - 1, max(0, names.index(self.stage) + steps))])

    def shows(self, layer: LayerSpec) -> bool:
        """Until there are results, the layers of the source stand in for them."""
        by_itself = stages.family_of(self.stage) in layer.stages
        if self.current and self.current.results:
            return self.ticks.get(layer.name, by_itself)
        by_itself = by_itself or stages.SOURCE in layer.stages
        return not layer.needs_results and self.ticks.get(layer.name, by_itself)

    def from_top(self, layers: Sequence[LayerSpec]) -> list[LayerSpec]:
        """The layers that show, the topmost first."""
        return list(filter(self.shows, layers[::-1]))

    def set_layer(self, name: str, visible: bool) -> None:
        self.ticks[name] = visible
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
            document.revise()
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

    def _relist(self) -> None:
        self.selection = self.current.relist(self.selection) if self.current and self.current.loaded else None
        self.described = self.describe(self.selection)

    def _refilter(self) -> None:
        self._relist()
        self.filter_changed.emit()
        self.selection_changed.emit()

    def describe(self, pick: Pick | None) -> Description | None:
        return self.current.describe(pick) if pick and self.current else None

    def rows(self, kind: str) -> tuple[int, ...]:
        """The selection, if it is of this kind."""
        return self.selection.rows if self.selection and self.selection.kind == kind else ()

    def select(self, pick: Pick | None, zoom: bool = False, picked: bool = False) -> None:
        # What is still being `picked` on another thread would take the place of this later selection.
        if not picked and self.jobs.of(self.current, "pick"):
            self.jobs.cancel(self.current, "pick")
        self.selection, self.described = pick, self.describe(pick)
        self.selection_changed.emit()
        if zoom:
            self.zoom_requested.emit()

    def toggle(self, kind: str, rows: Sequence[int]) -> None:
        """Add these to the selection, or take them out of it."""
        selected, given = self.rows(kind), set(rows)
        rest = [row for row in selected if row not in given]
        self.select(Pick.of(kind, rest if rows[0] in selected else [*rows, *rest]))
