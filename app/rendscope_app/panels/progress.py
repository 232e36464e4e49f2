"""The progress of the work in hand, and the way to stop it."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QProgressBar, QWidget

from rendscope_app.panels.widgets import button, label, make, row

if TYPE_CHECKING:
    from rendscope_app.jobs import Job
    from rendscope_app.state import State


class JobBar(QWidget):
    def __init__(self, cancel: Callable[[], object]) -> None:
        super().__init__()
        self._step = label(name="muted")
        self._bar = make(QProgressBar, textVisible=False, accessibleName="Progress")
        self._bar.setFixedWidth(150)
        self.cancel = button("Cancel", cancel, "Stop all work")
        row(self, self._step, self._bar, self.cancel)
        self.hide()

    def show_job(self, job: Job | None, text: str) -> None:
        self.setVisible(job is not None)
        if job:
            self._step.setText(text)
            # A step that cannot tell how far it is shows a moving bar.
            self._bar.setRange(0, 100 * (job.share > 0))
            self._bar.setValue(int(100 * job.share))


class JobProgress(JobBar):
    """The main window's: a job of the file in sight, or else the oldest."""

    def __init__(self, state: State) -> None:
        super().__init__(state.work.cancel)
        self._state = state
        state.content_changed.connect(self._refresh)
        state.jobs.changed.connect(self._refresh)

    def _refresh(self) -> None:
        jobs = self._state.jobs
        job = jobs.of(self._state.current) or next(iter(jobs.active), None)
        others = f" (+{len(jobs.active) - 1} more)" * (len(jobs.active) > 1)
        self.show_job(job, f"{job.owner.name}: {job.step}{others}" if job else "")
