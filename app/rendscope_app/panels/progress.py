"""The progress of the work in hand, and the way to stop it."""

from PySide6.QtWidgets import QProgressBar, QWidget

from rendscope_app.panels.widgets import button, label, make, row
from rendscope_app.state import State


class JobProgress(QWidget):
    def __init__(self, state: State) -> None:
        super().__init__()
        self._state, self._step = state, label(name="muted")
        self._bar = make(QProgressBar, textVisible=False, accessibleName="Progress")
        self._bar.setFixedWidth(150)
        self.cancel = button("Cancel", state.cancel_jobs, "Stop all work")
        row(self, self._step, self._bar, self.cancel)
        state.content_changed.connect(self._refresh)
        state.jobs.changed.connect(self._refresh)
        self.hide()

    def _refresh(self) -> None:
        jobs = self._state.jobs
        job = jobs.of(self._state.current) or next(iter(jobs.active), None)
        self.setVisible(job is not None)
        if job:
            others = f" (+{len(jobs.active) - 1} more)" * (len(jobs.active) > 1)
            self._step.setText(f"{job.owner.name}: {job.step}{others}")
            # A step that cannot tell how far it is shows a moving bar.
            self._bar.setRange(0, 100 * (job.share > 0))
            self._bar.setValue(int(100 * job.share))
