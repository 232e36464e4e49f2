"""The open workspace: saving it, opening another, and getting unsaved work back after a crash."""

from __future__ import annotations

import uuid
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from PySide6.QtCore import QCoreApplication, QEventLoop, QLockFile, QObject, QTimer, Signal

import rendscope
from rendscope import WORKSPACE_SUFFIX
from rendscope.errors import RendscopeError, cause_of
from rendscope.runtime.trust import OutsideError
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
        return lambda: rendscope.Workspace([*(make() for make in makers), *closed], *settings)

    def _wait(self, path: Path, work: Callable[[], _Result]) -> _Result | None:
        """The window goes on painting, but takes no input that could change what is being written."""
        future = self._disk.submit(work)
        while not future.done():
            wait([future], 0.005)
            QCoreApplication.processEvents(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)
        try:
            return future.result()
        except OutsideError:
            raise
        except (RendscopeError, OSError) as error:
            self._state.failed.emit(path, cause_of(error))
            return None

    def save(self, path: Path) -> bool:
        state, make = self._state, self._snapshot()

        def write() -> Workspace:
            (workspace := make()).save(path)
            return workspace

        if not (workspace := self._wait(path, write)):
            return False
        self._adopt(path, workspace)
        for document in state.documents:
            document.mark_saved()
        self._keep_copy()
        return True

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
        self._state.kept, self.path, self._withheld = {}, None, []
        self._keep_copy()

    def _adopt(self, path: Path, workspace: Workspace) -> None:
        self.path, self._state.kept = path, {key_of(e.path, e.pages): e for e in workspace.entries}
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
            self._show(left, recovered=True)
            state.failed.emit(self.path or Path("Rendscope"), "the unsaved work of the last run was restored")
            return

    def _keep_copy(self) -> Future[None]:
        self._timer.stop()
        self.changed.emit()
        if not self.unsaved:
            return self._disk.submit(self._copy.unlink, missing_ok=True)
        make, copy, lock = (
            self._snapshot(workspace=self.path and str(self.path.absolute())),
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
