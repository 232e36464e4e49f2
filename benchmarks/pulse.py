"""How long the interface thread goes without a turn of its event loop."""

import time
from collections.abc import Callable
from itertools import pairwise

from PySide6.QtCore import QEventLoop, Qt, QTimer

from benchmarks.timing import Row

_LIMIT = 0.1
_AFTERMATH = 0.4  # seconds, for what a job's end leaves to paint and to timers


def longest_block(start: Callable[[], object], busy: Callable[[], object]) -> float:
    """In seconds, from before `start` is called until `busy` has been false for a while."""
    loop, heart = QEventLoop(), QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
    beats, last_busy = [time.perf_counter()], 0.0

    def beat() -> None:
        nonlocal last_busy
        beats.append(time.perf_counter())
        if not last_busy or busy():
            last_busy = beats[-1]
        elif beats[-1] > last_busy + _AFTERMATH:
            loop.quit()

    heart.timeout.connect(beat)
    heart.start()
    start()
    last_busy = 0.0
    loop.exec()
    heart.stop()
    return max(later - earlier for earlier, later in pairwise(beats))


def block_row(job: str, seconds: float) -> Row:
    return Row(f"The longest block: {job}", seconds, "The limit", _LIMIT, "1 or more")
