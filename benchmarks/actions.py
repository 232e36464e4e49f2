"""Seeded random actions in the real window, most of them while jobs run.

Run as `python -m benchmarks.actions [COUNT [SEED]]`. It fails if a slot raises, if anything is shown on the wrong
file, or if a closed document stays in memory, and it prints the memory in use with nothing open.
"""

import gc
import random
import shutil
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import psutil
from PySide6.QtCore import QEvent, QObject, QPoint, Qt
from PySide6.QtGui import QAction
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QInputDialog, QMessageBox

import rendscope
from rendscope_app.display import ensure_display
from rendscope_app.document import Document, Outline
from rendscope_app.launch import scratch_window, wait_for_jobs
from rendscope_app.window import Window
from rendscope_resources import samples

_LEFT, _Button = Qt.MouseButton.LeftButton, QMessageBox.StandardButton
_ROUND = 250


def copied_samples(folder: Path) -> list[Path]:
    """Saving writes beside some of them. Two more fail to open."""
    shutil.copytree(samples()[0].parent, folder, dirs_exist_ok=True)
    (folder / "empty.dxf").touch()
    return [folder / name for name in (*(path.name for path in samples()), "empty.dxf", "gone.svg")]


def _moves(window: Window, files: list[Path], rng: random.Random) -> list[tuple[int, Callable[[], object]]]:
    """Each with its weight."""
    state, commands, review = window.state, window.commands, window.commands.review
    view = {action.text().replace("&", ""): action for action in commands.menus["View"].actions()}

    def any_of(*actions: QAction) -> Callable[[], object]:
        return lambda: rng.choice([each for each in actions if each.isEnabled()] or actions).trigger()

    def point(drag: bool) -> None:
        if not (state.current and state.current.loaded):
            return
        pane = window.views[0].viewport()
        start = QPoint(*(int(side * rng.uniform(0.15, 0.7)) for side in (pane.width(), pane.height())))
        end = start + QPoint(rng.randrange(90), rng.randrange(90)) * drag
        QTest.mousePress(pane, _LEFT, pos=start)
        QTest.qWait(12 * drag)
        QTest.mouseMove(pane, end)
        QTest.mouseRelease(pane, _LEFT, pos=end)

    def pause() -> None:
        until = time.monotonic() + rng.uniform(0, 1.5)
        while state.jobs.active and time.monotonic() < until:
            QApplication.processEvents()
            time.sleep(0.01)

    looking = [
        action for text, action in view.items() if text.startswith(("Next", "Prev", "Zoom", "Fit", "Clear"))
    ]
    return [
        (8, lambda: state.open(rng.sample(files, rng.choice([1, 1, 2])))),
        (1, lambda: state.open([files[0].with_name("job.rendscope")])),
        (4, commands.close.trigger),
        (2, commands.cancel.trigger),
        (2, commands.detect.trigger),
        (2, commands.save.trigger),
        (7, any_of(view["Next file"], view["Previous file"])),
        (7, any_of(commands.undo, commands.undo, commands.redo)),
        (7, any_of(*looking)),
        (7, any_of(*review.tools.values())),
        (16, any_of(review.next, review.all, review.accept, review.reject, review.reopen, review.rename)),
        (6, review.enter.trigger),
        (10, partial(point, drag=False)),
        (7, partial(point, drag=True)),
        (3, lambda: window.results.slider.setValue(rng.randint(5, 100))),
        (1, lambda: window.results.likeness.setValue(rng.randint(70, 100))),
        (1, lambda: rng.choice([window.sidebar.all_layers, window.sidebar.no_layers]).click()),
        (1, lambda: state.set_model(rng.choice(["plans", "sesyd"]), for_parts=False)),
        (8, pause),
    ]


def _check(window: Window, curves: dict[Path, int]) -> None:
    state = window.state
    for document in state.documents:
        drawing = document.outline.drawing if document.outline else None
        assert drawing is None or len(drawing.curves) == curves[document.path], "another file's drawing"
        assert not document.results or document.results.analysis.drawing is drawing, "another file's results"
        assert not document.takeoff or document.takeoff.drawing is drawing, "another file's review"
    assert not state.current or state.current.name in window.windowTitle()
    assert state.shown.outline is state.outline and window.results.model.rowCount() == len(state.shown.items)
    for item in state.shown.items:
        assert state.takeoff and item.sources == tuple(state.takeoff.drawing.sources_of(item.curves))


def rounds(window: Window, files: list[Path], count: int, seed: int) -> Iterator[int]:
    """After each round everything is closed. Yields the actions so far."""
    rng, raised = random.Random(seed), list[BaseException]()
    weights, moves = zip(*_moves(window, files, rng))
    curves = {f: len(rendscope.read(f).curves) for f in files[:-2] if f.suffix in (".svg", ".dxf")}

    def note(path: Path, cause: str) -> None:
        if "unexpected" in cause:
            raised.append(RuntimeError(f"{path}: {cause}"))

    with (
        patch.object(sys, "excepthook", lambda _, error, __: raised.append(error)),
        patch.object(
            QMessageBox, "exec", lambda _: rng.choice([_Button.Save, _Button.Discard, _Button.Cancel])
        ),
        patch.object(QInputDialog, "getText", lambda *_, text: (rng.choice(["door", "<b>", "tap"]), True)),
        patch.object(QFileDialog, "exec", lambda _: 1),
        patch.object(QFileDialog, "selectedFiles", lambda _: [str(files[0].with_name("job.rendscope"))]),
    ):
        window.state.failed.connect(note)
        for done in range(1, count + 1):
            rng.choices(moves, weights)[0]()
            QApplication.processEvents()
            if raised:
                raise raised[0]
            _check(window, curves)
            if done % _ROUND == 0 or done == count:
                wait_for_jobs(window)
                window.session.close()
                assert _all_freed(), "a closed document is still in memory"
                yield done


def _all_freed() -> bool:
    """Work that was cancelled holds its document until it next reports."""
    for _ in range(100):
        QApplication.processEvents()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        gc.collect()
        if not any(type(each) in (Document, Outline) for each in gc.get_objects()):
            return True
        time.sleep(0.1)
    return False


def main(count: int = 2000, seed: int = 0) -> None:
    ensure_display()
    with TemporaryDirectory() as scratch, scratch_window() as window:
        for done in rounds(window, copied_samples(Path(scratch)), count, seed):
            objects = f"{sys.getallocatedblocks():,} Python blocks, {len(window.findChildren(QObject)):,} Qt objects"
            print(
                f"{done:5} actions: {objects}, {psutil.Process().memory_info().rss >> 20} MiB resident",
                flush=True,
            )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
