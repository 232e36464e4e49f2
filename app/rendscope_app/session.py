"""The open workspace: saving it, opening another, and getting unsaved work back after a crash."""

from __future__ import annotations

import json
import uuid
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from PySide6.QtCore import QCoreApplication, QEventLoop, QLockFile, QObject, QTimer, Signal

import rendscope
from rendscope import WORKSPACE_SUFFIX
from rendscope.errors import RendscopeError, cause_of
from rendscope.runtime.files import version_of
from rendscope.runtime.trust import OutsideError
from rendscope.workspace.merging import ConflictError, Side
from rendscope_app.arrangement import Arrangement
from rendscope_app.document import key_of
from rendscope_app.opening import snapshot
from rendscope_app.state import State

if TYPE_CHECKING:
    from rendscope import Workspace

_RECOVERY_DELAY = 1000  # milliseconds from an edit to its copy on disk
_Result = TypeVar("_Result")


class Session(QObject):
    changed = Signal()  # the workspace's name, or whether there is unsaved work
    used = Signal(Path)  # a workspace was opened or saved

    def __init__(self, state: State, arrangement: Arrangement, recovery: Path) -> None:
        """Unsaved work is copied into the folder `recovery`, under a lock that dies with the process."""
        super().__init__(state)
        self._state, self._arrangement = state, arrangement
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
        state, window = self._state, self._arrangement.record() | extra
        makers, open_keys = list(map(snapshot, state.documents)), {d.key for d in state.documents}
        closed = [
            replace(entry, closed=True)
            for key, entry in state.kept.items()
            if key not in open_keys and entry.has_work
        ]
        settings = state.model, state.part_model, state.threshold, state.likeness, window, self._withheld

        def make() -> Workspace:
            from rendscope.workspace.takeoff import Membership

            # The window keeps one base for all of its documents, whenever each was read.
            entries = [replace(e, membership=Membership()) for e in [*(each() for each in makers), *closed]]
            return rendscope.Workspace(entries, *settings)

        return make

    def _wait(self, path: Path, work: Callable[[], _Result]) -> _Result | None:
        """The window goes on painting, but takes no input that could change what is being written."""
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
        """With what other windows have saved there meanwhile. Raises `ConflictError` as `Workspace.save` does."""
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
        for for_parts, old, new in (
            (False, state.model, merged.model),
            (True, state.part_model, merged.part_model),
        ):
            if new and new != old:
                state.set_model(new, for_parts)
        state.threshold = merged.threshold
        state.set_likeness(merged.likeness)
        documents = {document.key: document for document in state.documents}
        for key, entry in state.kept.items():
            if (document := documents.get(key)) is None:
                if not entry.closed:
                    state.open_entries([entry], recovered=False)
            elif document.takeoff:
                if json.dumps(entry.review, sort_keys=True) != json.dumps(own[key].review, sort_keys=True):
                    entry.lay_on(document.takeoff)
                    state.revise(document)
            elif json.dumps(entry.corrections) != json.dumps(own[key].corrections) or document.entry:
                document.entry = entry
                state.work.read(document)
        state.failed.emit(path, "it was saved elsewhere meanwhile, and now holds that work and yours")

    def _load(self, path: Path, outside: bool | None = False) -> Workspace | None:
        return self._wait(path, lambda: rendscope.Workspace.load(path, outside))

    def open(
        self,
        path: Path,
        may_discard: Callable[[], bool],
        may_reach: Callable[[Path, OutsideError], bool | None],
    ) -> None:
        """In place of all that is open. `may_discard` is asked only if the file can be used."""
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
        self.path, self._state.kept = path, {key_of(e.path, e.pages): e for e in workspace.entries}
        self._bases, self._version = workspace.bases, _version_of(path)
        self.used.emit(path)

    def _show(self, workspace: Workspace, recovered: bool) -> None:
        state, self._withheld = self._state, workspace.withheld
        state.model, state.part_model = workspace.model, workspace.part_model
        state.threshold, state.likeness = workspace.threshold, workspace.likeness
        state.open_entries([entry for entry in workspace.entries if not entry.closed], recovered)
        self._arrangement.restore(workspace.window)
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
            state.kept = {key_of(e.path, e.pages): e for e in left.entries if e.closed}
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
        make, copy, lock = (
            self._snapshot(workspace=self.path and str(self.path.absolute()), version=self._version),
            self._copy,
            self._lock,
        )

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
        """An orderly end: whatever is unsaved now, a person chose to discard."""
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
