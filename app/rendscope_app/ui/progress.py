"""The progress of the work in hand, and the way to stop it."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QWidget

from rendscope_app.model.state import State
from rendscope_app.ui.widgets import button, label, make, row

_QUIET = 150  # milliseconds; work that ends sooner would only make the bar flicker


class JobProgress(QWidget):
    """A job of the file in sight, or else the oldest."""

    def __init__(self, state: State) -> None:
        super().__init__()
        self._state, self._step = state, label(name="muted")
        self._bar = make(QProgressBar, textVisible=False, accessibleName="Progress")
        self._bar.setFixedWidth(150)
        self.cancel = button("Cancel", state.cancel, "Stop all work (Ctrl+.)")
        row(self, self._step, self._bar, self.cancel)
        self._later = QTimer(self, singleShot=True, interval=_QUIET)
        self._later.timeout.connect(self.show)
        state.content_changed.connect(self._refresh)
        state.jobs.changed.connect(self._refresh)
        self.hide()

    def _refresh(self) -> None:
        jobs = self._state.jobs
        if not (job := jobs.of(self._state.current) or next(iter(jobs.active), None)):
            self._later.stop()
            self.hide()
            return
        if not self._later.isActive():
            self._later.start()
        others = f" (+{len(jobs.active) - 1} more)" if len(jobs.active) > 1 else ""
        self._step.setText(f"{job.owner.name}: {job.step}{others}")
        # A step that cannot tell how far it is shows a moving bar.
        self._bar.setRange(0, 100 if job.share > 0 else 0)
        self._bar.setValue(int(100 * job.share))
