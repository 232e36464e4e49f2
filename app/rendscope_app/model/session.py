"""The open workspace: saving it, opening another, and getting unsaved work back after a crash."""

from __future__ import annotations

import json
import uuid
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from PySide6.QtCore import QCoreApplication, QEventLoop, QLockFile, QObject, QTimer, Signal

import rendscope
from rendscope import WORKSPACE_SUFFIX
from rendscope.errors import RendscopeError, cause_of
from rendscope.runtime.files import version_of
from rendscope.runtime.trust import OutsideError
from rendscope.workspace.merging import ConflictError, Side
from rendscope_app.model.document import Address
from rendscope_app.model.state import State

if TYPE_CHECKING:
    from rendscope.workspace.saving import Entry, Workspace

_RECOVERY_DELAY = 1000  # milliseconds from an edit to its copy on disk
_MODELS = "model", "part_model"  # fields of a workspace
_Result = TypeVar("_Result")


class Layout(Protocol):
    def record(self) -> dict[str, Any]: ...

    def restore(self, saved: dict[str, Any]) -> None: ...


class Session(QObject):
    changed = Signal()  # the workspace's name, or whether there is unsaved work

    def __init__(self, state: State, layout: Layout, recovery: Path) -> None:
        """Unsaved work is copied into the folder `recovery`, under a lock that dies with the process."""
        super().__init__(state)
        self._state, self._layout = state, layout
        self.path: Path | None = None
        self._withheld: list[dict[str, Any]] = []  # documents outside its folder that were left out
        self._bases: dict[Path, dict[str, Any]] = {}  # as `Workspace.bases`
        self._version = ""  # of its file, when this window last read or wrote it
        self._copy = recovery / f"{uuid.uuid4().hex}{WORKSPACE_SUFFIX}"
        self._lock, self._disk = _lock_of(self._copy), ThreadPoolExecutor(1, "disk")
        self._timer = QTimer(self, singleShot=True, interval=_RECOVERY_DELAY)
        self._timer.timeout.connect(self._keep_copy)
        for signal in (state.edited, state.documents_changed):
            signal.connect(self.touch)

    @property
    def unsaved(self) -> bool:
        return any(document.unsaved for document in self._state.documents)

    def touch(self) -> None:
        """Call after any change to the work."""
        if not self._timer.isActive():
            self._timer.start()
        self.changed.emit()

    def _snapshot(self, **extra: Any) -> Callable[[], Workspace]:
        state, window = self._state, self._layout.record() | extra
        makers, open_keys = [each.snapshot() for each in state.documents], {d.key for d in state.documents}
        closed = [
            replace(entry, closed=True)
            for key, entry in state.kept.items()
            if key not in open_keys and entry.has_work
        ]
        model, part_model = map(state.models.get, _MODELS)
        settings = model, part_model, state.threshold, state.likeness, window, self._withheld

        def make() -> Workspace:
            from rendscope.workspace.takeoff import Membership

            # The window keeps one base for all of its documents, whenever each was read.
            entries = [replace(e, membership=Membership()) for e in [*(each() for each in makers), *closed]]
            return rendscope.Workspace(entries, *settings)

        return make

    def _wait(self, path: Path, work: Callable[[], _Result]) -> _Result | None:
        """Wait for work on the disk. The window paints meanwhile, but takes no input that could change the work."""
        future = self._disk.submit(work)
        while not future.done():
            wait([future], 0.005)
            QCoreApplication.processEvents(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)
        try:
            return future.result()
        except (OutsideError, ConflictError):
            raise
        except (RendscopeError, OSError) as error:
            self._state.failed.emit(path, cause_of(error))
            return None

    def save(self, path: Path, prefer: Side | None = None) -> bool:
        """Save, and merge what others have saved there meanwhile. Raises `ConflictError` as `Workspace.save` does."""
        state, make = self._state, self._snapshot()
        bases = self._bases if self.path and path.resolve() == self.path.resolve() else {}

        def write() -> tuple[Workspace, bool]:
            workspace = replace(make(), bases=bases)
            return workspace, workspace.save(path, prefer)

        if not (written := self._wait(path, write)):
            return False
        self._adopt(path, written[0])
        for document in state.documents:
            document.mark_saved()
        if written[1] and (merged := self._load(path)):
            self._take_in(path, merged)
        self._keep_copy()
        return True

    def _take_in(self, path: Path, merged: Workspace) -> None:
        """Show the work that was saved elsewhere."""
        state, own = self._state, self._state.kept
        self._adopt(path, merged)
        self._withheld, state.hidden_classes = merged.withheld, set(merged.hidden_classes)
        for setting in _MODELS:
            if (model := getattr(merged, setting)) and model != state.models.get(setting):
                state.set_model(setting, model)
        state.threshold = merged.threshold
        state.set_likeness(merged.likeness)
        documents = {document.key: document for document in state.documents}
        for key, entry in state.kept.items():
            if (document := documents.get(key)) is None:
                if not entry.closed:
                    state.open_entries([entry], recovered=False)
            elif _work_of(entry) != _work_of(own[key]):
                document.read_again(entry)
        state.failed.emit(path, "it was saved elsewhere meanwhile, and now holds that work and yours")

    def _load(self, path: Path, outside: bool | None = False) -> Workspace | None:
        return self._wait(path, lambda: rendscope.Workspace.load(path, outside))

    def open(
        self,
        path: Path,
        may_discard: Callable[[], bool],
        may_reach: Callable[[Path, OutsideError], bool | None],
    ) -> None:
        """Open a workspace in place of all that is open. `may_discard` is asked only if the file can be used."""
        outside = None
        try:
            usable = bool(self._load(path, None))
        except OutsideError as error:
            usable = (outside := may_reach(path, error)) is not None
        # Asking may save to this very file, so it is read again afterwards.
        if usable and may_discard() and (workspace := self._load(path, bool(outside))):
            self.close()
            self._adopt(path, workspace)
            self._show(workspace, recovered=False)

    def close(self) -> None:
        self._state.close_all()
        self._state.kept, self.path, self._withheld, self._bases = {}, None, [], {}
        self._keep_copy()

    def _adopt(self, path: Path, workspace: Workspace) -> None:
        self.path, self._state.kept = path, {Address.of(e).resolved(): e for e in workspace.entries}
        self._bases, self._version = workspace.bases, _version_of(path)
        self._state.recent.add([path])

    def _show(self, workspace: Workspace, recovered: bool) -> None:
        state, self._withheld = self._state, workspace.withheld
        state.models = {setting: getattr(workspace, setting) for setting in _MODELS}
        state.threshold, state.likeness = workspace.threshold, workspace.likeness
        state.hidden_classes = set(workspace.hidden_classes)
        state.open_entries([entry for entry in workspace.entries if not entry.closed], recovered)
        self._layout.restore(workspace.window)
        self.changed.emit()

    def recover(self) -> None:
        """Take up the newest unsaved work that a window which is gone has left."""
        state, copies = self._state, self._copy.parent.glob(f"*{WORKSPACE_SUFFIX}")
        for path in sorted(copies, key=lambda path: -path.stat().st_mtime):
            if not (lock := _lock_of(path)).tryLock(0):
                continue
            if not (left := self._load(path)):
                path.rename(path.with_suffix(".unread"))
                lock.unlock()
                continue
            self._copy, self._lock, name = path, lock, left.window.get("workspace")
            state.kept = {Address.of(e).resolved(): e for e in left.entries if e.closed}
            if name and (saved := self._load(Path(name))):
                self._adopt(Path(name), saved)
                if left.window.get("version") != self._version:  # so nothing that was saved since is dropped
                    self._bases, self._version = {Path(name).resolve(): {}}, ""
            self._show(left, recovered=True)
            state.failed.emit(self.path or Path("Rendscope"), "the unsaved work of the last run was restored")
            return

    def _keep_copy(self) -> Future[None]:
        self._timer.stop()
        self.changed.emit()
        if not self.unsaved:
            return self._disk.submit(self._copy.unlink, missing_ok=True)
        make = self._snapshot(workspace=self.path and str(self.path.absolute()), version=self._version)
        copy = self._copy
        lock = self._lock

        def write() -> None:
            try:
                copy.parent.mkdir(parents=True, exist_ok=True)
                if not lock.isLocked():
                    lock.tryLock(0)
                make().save(copy)
            except OSError as error:
                self._state.failed.emit(copy.parent, f"unsaved work has no safety copy: {cause_of(error)}")

        return self._disk.submit(write)

    def end(self) -> None:
        """End normally. The recovery copy is deleted, as a person has chosen to discard what is unsaved."""
        self.close()
        self._keep_copy().result()
        self._lock.unlock()


def _lock_of(copy: Path) -> QLockFile:
    lock = QLockFile(str(copy.with_suffix(".lock")))
    lock.setStaleLockTime(0)  # only its process's death frees it, never its age
    return lock


def _version_of(path: Path) -> str:
    with suppress(OSError):
        return str(version_of(path))
    return ""


def _work_of(entry: Entry) -> str:
    return json.dumps([entry.review, entry.corrections], sort_keys=True)
