"""The dialogs that open and save, and the recent files that tell them where to start."""

import copy
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from PySide6.QtCore import QObject, QSettings
from PySide6.QtWidgets import QFileDialog, QInputDialog, QMainWindow, QMessageBox

import rendscope
from rendscope import WORKSPACE_SUFFIX
from rendscope.errors import RendscopeError, cause_of
from rendscope.progress import Progress
from rendscope.readers import kinds
from rendscope.runtime.files import check_output
from rendscope.runtime.trust import OutsideError
from rendscope.workspace.merging import ConflictError
from rendscope_app.apart import run_apart
from rendscope_app.document import Document
from rendscope_app.exporting import exports_of, teach, write_file
from rendscope_app.jobs import Job
from rendscope_app.panels.choosing import ask_output, file_filter
from rendscope_app.reviewer import Reviewer
from rendscope_app.session import Session
from rendscope_app.state import State
from rendscope_app.views.figures import figure_writer
from rendscope_resources import samples

_MOST_RECENT = _MOST_LISTED = 12
_Button = QMessageBox.StandardButton


class _Chore(NamedTuple):
    """The owner of a job that outlives any one document."""

    name: str


class Dialogs(QObject):
    def __init__(
        self, window: QMainWindow, state: State, reviewer: Reviewer, session: Session, settings: QSettings
    ) -> None:
        super().__init__(window)
        self._window, self._state, self._settings = window, state, settings
        self._reviewer, self._session = reviewer, session
        self.attended = True  # whether there is a person to ask
        state.opened.connect(self._opened)
        session.used.connect(self._remember)
        state.workspace_chosen.connect(lambda path: session.open(path, self.may_close_all, self._may_reach))

    def recent(self) -> list[list[str]]:
        """For each document, its files."""
        stored = self._settings.value("recent", [], list)
        return [str(entry).split("\n") for entry in stored] if isinstance(stored, list) else []

    def _opened(self, document: Document) -> None:
        if document.key not in self._state.kept:  # a workspace's files would push it off the list
            self._remember(*document.pages or [document.path])

    def _remember(self, *paths: Path) -> None:
        if paths[0] not in samples():
            newest = [str(path.absolute()) for path in paths]
            entries = dict.fromkeys("\n".join(paths) for paths in [newest, *self.recent()])
            self._settings.setValue("recent", list(entries)[:_MOST_RECENT])

    def _folder(self) -> str:
        """That of the file in sight, unless it is a sample."""
        current, paths = self._state.current, [Path(paths[0]) for paths in self.recent()]
        paths = [current.path.absolute()] if current and current.path not in samples() else paths
        return str(paths[0].parent if paths else Path.cwd())

    def open_files(self) -> None:
        groups = {
            "Drawings": kinds.DRAWINGS,
            "Parts": kinds.PARTS,
            "Views": (*kinds.PAGES, ".json"),
            "Meshes": kinds.MESHES,
            "Workspaces": (WORKSPACE_SUFFIX,),
        }
        groups = {"Everything that opens": sum(groups.values(), ()), **groups}
        filters = [file_filter(*group) for group in groups.items()]
        self._state.open(
            QFileDialog.getOpenFileNames(
                self._window, "Open", self._folder(), ";;".join([*filters, "All files (*)"])
            )[0]
        )

    def open_folder(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self._window, "Open a folder of views", self._folder()):
            self._state.open([folder])

    def model_file(self) -> str:
        return QFileDialog.getOpenFileName(self._window, "Load a model", "", "Models (*.safetensors)")[0]

    def _ask_output(self, title: str, choices: Sequence[tuple[str, str, str]]) -> tuple[Path, int] | None:
        answer = ask_output(self._window, title, self._folder(), choices)
        return answer if answer and self._may_write(answer[0], [suffix for *_, suffix in choices]) else None

    def _may_write(self, path: Path, suffixes: Sequence[str]) -> bool:
        inputs = [each for document in self._state.documents for each in document.files]
        inputs += [each for key in self._state.kept for each in key]
        try:
            check_output(path, inputs, list(dict.fromkeys(suffixes)))
        except RendscopeError as error:
            self._state.failed.emit(path, cause_of(error))
            return False
        return True

    def _start(
        self, lane: str, path: Path, work: Callable[[Progress], Any], done: Callable[[Any], object]
    ) -> None:
        job = Job(_Chore(path.name), done, partial(self._state.failed.emit, path))
        self._state.jobs.start(lane, job, work)

    def write(self, path: Path, write: Callable[[Path], object]) -> None:
        work = partial(run_apart, "write", partial(write_file, write, path))
        self._start("write", path, work, lambda _: self._saved(path))

    def _saved(self, path: Path) -> None:
        self._window.statusBar().showMessage(f"Saved {path}")

    @property
    def _stem(self) -> str:
        return self._state.current.path.absolute().stem if self._state.current else "untitled"

    def export(self) -> None:
        exports = exports_of(self._state, self._state.current) if self._state.current else []
        choices = [(each.title, f"{self._stem}-{each.stem}", each.suffix) for each in exports]
        if choices and (answer := self._ask_output("Export", choices)):
            self.write(answer[0], exports[answer[1]].write)

    def export_figure(self, views: Sequence[Any]) -> None:
        from rendscope_app.compare import dialogs, figures

        named = {view.accessibleName(): view for view in views if view.width()}
        answer = dialogs.ask_figure(self._window, list(named), Path(self._folder(), self._stem))
        if answer and self._may_write(answer[1], figures.SUFFIXES):
            self.write_figure(named[answer[0]], *answer[1:])

    def write_figure(self, view: Any, path: Path, width: int) -> None:
        try:
            work = figure_writer(view, self._state.current.name if self._state.current else "", path, width)
        except RendscopeError as error:
            self._state.failed.emit(path, cause_of(error))
        else:
            self._start("write", path, work, lambda _: self._saved(path))

    def save_examples(self) -> None:
        examples = self._state.takeoff.review.examples if self._state.takeoff else ()
        if answer := self._ask_output("Save the examples", [("Examples", f"{self._stem}-examples", ".json")]):
            self.write(answer[0], partial(rendscope.save_examples, examples=examples))

    def load_examples(self) -> None:
        document = self._state.current
        name = QFileDialog.getOpenFileName(
            self._window, "Load examples", self._folder(), "Examples (*.json)"
        )[0]
        if name and document:
            use = partial(self._reviewer.use_examples, documents=[document])
            self._start("write", Path(name), lambda _: rendscope.load_examples(name), use)

    def rename(self, old: str) -> None:
        # The old name is only in the field, as the prompt would read it as rich text.
        new, agreed = QInputDialog.getText(self._window, "Rename the class", "Its new name:", text=old)
        if agreed:
            self._reviewer.rename(old, new.strip())

    def teach(self) -> None:
        name = f"{Path(self._state.model or rendscope.DEFAULT_MODEL).stem}-taught"
        if answer := self._ask_output("Teach, and save the model as", [("Model", name, ".safetensors")]):
            self.write_model(answer[0])

    def write_model(self, path: Path) -> None:
        """Fine-tune on every open drawing that has a review, and then use the new model."""
        state = self._state
        takeoffs = [copy.copy(document.takeoff) for document in state.documents if document.takeoff]
        work = partial(
            teach, takeoffs, path, state.model, state.threshold, state.likeness, device=state.device
        )

        def done(_: object) -> None:
            self._saved(path)
            state.set_model(str(path), for_parts=False)

        self._start("teach", path, partial(run_apart, "teach", work), done)

    def save(self) -> None:
        """An object's corrections go beside its pages. All else needs a workspace."""
        state, document = self._state, self._state.current
        if document and document.solid and document.solid.mesh is None:
            state.save_corrections(document)
            if not (self._session.path or self._session.unsaved):
                return
        self.save_workspace(self._session.path)

    def save_workspace(self, path: Path | None = None) -> bool:
        if not path:
            answer = self._ask_output("Save the workspace", [("Workspace", self._stem, WORKSPACE_SUFFIX)])
            path = answer[0] if answer else None
        if not path:
            return False
        try:
            saved = self._session.save(path)
        except ConflictError as error:
            text = f"{path.name}: {error}.\n\nWhere the two disagree, which should stand? All else is kept from both."
            chosen = self._ask(text, {_Button.Yes: "Mine", _Button.No: "The other"})
            if chosen not in (_Button.Yes, _Button.No):
                return False
            saved = self._session.save(path, "mine" if chosen == _Button.Yes else "theirs")
        if saved:
            self._saved(path)
        return saved

    def _ask(self, text: str, answers: dict[QMessageBox.StandardButton, str]) -> int:
        """One of the `answers`, which may have titles of their own, or Cancel."""
        question = QMessageBox(QMessageBox.Icon.Question, "Rendscope", text, _Button.Cancel, self._window)
        for answer, title in answers.items():
            added = question.addButton(answer)
            added.setText(title or added.text())
        question.setDefaultButton(next(iter(answers)))
        chosen = question.exec()
        question.deleteLater()
        return chosen

    def _may_reach(self, workspace: Path, error: OutsideError) -> bool | None:
        """Whether to open the files outside a workspace's folder, or None not to open it at all."""
        if not self.attended:
            self._state.failed.emit(workspace, cause_of(error))
            return None
        more = len(error.paths) - _MOST_LISTED
        names = "\n".join([*map(str, error.paths[:_MOST_LISTED]), *[f"and {more:,} more"] * (more > 0)])
        text = (
            f"{workspace.name} names files outside its folder:\n\n{names}\n\nOpen them only if you trust it."
        )
        answer = self._ask(text, {_Button.No: "Leave them out", _Button.Yes: "Open them"})
        return answer == _Button.Yes if answer in (_Button.Yes, _Button.No) else None

    def may_close_all(self) -> bool:
        return self.may_close(*self._state.documents)

    def may_close(self, *documents: Document) -> bool:
        """Asks about work that is not saved."""
        if not (unsaved := [document for document in documents if document.unsaved]):
            return True
        others = f" and {len(unsaved) - 1} more" * (len(unsaved) > 1)
        answer = self._ask(
            f"Save your work on {unsaved[0].name}{others}?", {_Button.Save: "", _Button.Discard: ""}
        )
        if answer != _Button.Save:
            return answer == _Button.Discard
        for document in unsaved:
            self._state.save_corrections(document)
        if self._session.path or any(document.unsaved for document in unsaved):
            return self.save_workspace(self._session.path)
        return True
