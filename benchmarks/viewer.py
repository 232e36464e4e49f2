"""The window beside ezdxf's own Qt viewer, on the plan of 100,000 entities, at the same size and with no GPU.
A frame is the mean of pans, zooms and hovers, each painted; ours has the detections shown.
Opening again is the median of three new processes.
"""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.timing import Row

_SIZE = 1520, 900
_PEER = "ezdxf's viewer"
Times = dict[str, float]


def rows(scratch: Path) -> Iterator[Row]:
    from benchmarks.sheets import large_dxf
    from rendscope_app.shell.display import ensure_display

    ensure_display()
    path = large_dxf(scratch, 100_000)
    from PySide6.QtWidgets import QApplication

    screen_holder = QApplication([])  # Xvfb ends when its last client does
    bare, empty = (min(_launch(side)["shown"] for _ in range(2)) for side in ("bare", "ours"))
    theirs = _launch("ezdxf", path)
    with TemporaryDirectory() as cache:
        ours, *again = (_launch("ours", path, cache) for _ in range(4))
    screen_holder.quit()
    yield Row("Launch to an empty window", empty, "Bare PySide6, pyqtgraph and vispy", bare, "1/1.5 or more")
    yield Row("Launch to picture", ours["picture"], _PEER, theirs["picture"], "2 or more")
    yield Row("A frame", ours["frame"], _PEER, theirs["frame"], "10 or more")
    first, *later = (times["results"] - times["shown"] for times in (ours, *again))
    yield Row("Opening it again, up to the detections", median(later), "The first time", first, "10 or more")
    yield Row("The longest wait of the interface thread", ours["wait"], "The limit", 0.1, "1 or more")


def _launch(side: str, path: Path | str = "", cache: str = "off") -> Times:
    """Moments are counted from just before the process starts."""
    command = [sys.executable, "-m", __name__, side, str(path), str(time.time())]
    return json.loads(
        subprocess.check_output(command, env={**os.environ, "RENDSCOPE_CACHE": cache}).splitlines()[-1]
    )


def _frame_seconds(
    view: Any, zoom: Callable[[float], object], pan: Callable[[float], object], rounds: int
) -> float:
    from PySide6.QtCore import QPoint
    from PySide6.QtTest import QTest
    from PySide6.QtWidgets import QApplication

    start = time.perf_counter()
    for number in range(rounds):
        way, middle = (-1) ** number, view.viewport().rect().center()
        for move in (
            partial(zoom, 1.25**way),
            partial(pan, 0.05 * way),
            partial(QTest.mouseMove, view.viewport(), middle + QPoint(7 * number, 20 * way)),
        ):
            move()
            view.viewport().update()
            QApplication.processEvents()
    return (time.perf_counter() - start) / (3 * rounds)


def _ours(path: str, now: Callable[[], float]) -> Times:
    """The real command, watched from inside its own event loop."""
    from PySide6.QtCore import QSettings, QTimer
    from PySide6.QtWidgets import QApplication

    from rendscope_app.cli.main import main

    application, times = QApplication([]), dict[str, float]()

    def watch() -> None:
        try:
            window = next(each for each in application.topLevelWidgets() if hasattr(each, "session"))
            times.update(_watch(window, now))
        finally:
            application.quit()

    with TemporaryDirectory() as settings:
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, settings)
        QTimer.singleShot(0, watch)
        main(["open", "--device", "cpu", *filter(None, [path])])
    return times


def _watch(window: Any, now: Callable[[], float]) -> Times:
    from PySide6.QtCore import QEventLoop, QTimer
    from PySide6.QtTest import QTest
    from PySide6.QtWidgets import QApplication

    from rendscope_app.shell.launch import wait_for_jobs

    QTest.qWaitForWindowExposed(window)
    QApplication.processEvents()
    times, beats, state, sheet = (
        {"shown": now()},
        [now()],
        window.state,
        window.page_of(window.state.kinds[0].PAGE).sheet,
    )
    if not state.documents:
        return times
    heart = QTimer(window, interval=5)
    heart.timeout.connect(lambda: beats.append(now()))
    heart.start()
    while not state.current.loaded and state.jobs.active:
        QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
    QApplication.processEvents()
    times["picture"] = now()
    wait_for_jobs(window)
    assert state.current.results
    times["results"] = now()
    times["wait"] = max(b - a for a, b in zip(beats, [*beats[1:], now()]))
    heart.stop()
    times["frame"] = _frame_seconds(sheet, sheet.zoom_by, lambda by: sheet.box.translateBy((by, 0)), 10)
    return times


def _ezdxf(path: str, now: Callable[[], float]) -> Times:
    """As `ezdxf view` does it."""
    from ezdxf.addons.drawing.config import Configuration
    from ezdxf.addons.drawing.qtviewer import CADViewer
    from ezdxf.commands import load_document
    from PySide6.QtTest import QTest
    from PySide6.QtWidgets import QApplication

    application = QApplication([])
    viewer = CADViewer.from_config(Configuration(lineweight_scaling=0))
    viewer.resize(*_SIZE)
    viewer.set_document(*load_document(path))
    QTest.qWaitForWindowExposed(viewer)
    application.processEvents()
    picture, view = now(), viewer._view
    bar = view.horizontalScrollBar()
    frame = _frame_seconds(
        view, lambda by: view.scale(by, by), lambda by: bar.setValue(bar.value() + int(by * view.width())), 2
    )
    return {"picture": picture, "frame": frame}


def _bare(path: str, now: Callable[[], float]) -> Times:
    import pyqtgraph
    from PySide6.QtTest import QTest
    from PySide6.QtWidgets import QApplication, QSplitter
    from vispy import scene

    application = QApplication([])
    window, canvas = QSplitter(), scene.SceneCanvas(app="pyside6")
    window.addWidget(pyqtgraph.PlotWidget())
    window.addWidget(canvas.native)
    window.resize(*_SIZE)
    window.show()
    QTest.qWaitForWindowExposed(window)
    application.processEvents()
    return {"shown": now()}


if __name__ == "__main__":
    measure = {"ours": _ours, "ezdxf": _ezdxf, "bare": _bare}[sys.argv[1]]
    print(json.dumps(measure(sys.argv[2], lambda: time.time() - float(sys.argv[3]))))
