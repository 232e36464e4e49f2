"""Seeded random actions in the real window, most of them while jobs run.

Run as `python -m benchmarks.actions [COUNT [SEED]]`. It fails if a slot raises, if anything is shown on the wrong
file, if a closed document stays in memory, or if the memory in use with nothing open grows in the second half.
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
from weakref import WeakValueDictionary

import psutil
import trimesh
from PIL import Image
from PySide6.QtCore import QEvent, QObject, QPoint, Qt
from PySide6.QtGui import QAction
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QInputDialog, QMessageBox

import rendscope
from rendscope_app.display import ensure_display
from rendscope_app.document import Document
from rendscope_app.exporting import exports_of
from rendscope_app.launch import scratch_window, wait_for_jobs
from rendscope_app.window import Window
from rendscope_resources import samples

_LEFT, _Button = Qt.MouseButton.LeftButton, QMessageBox.StandardButton
_ROUND = 250


def copied_samples(folder: Path) -> list[Path]:
    """Saving writes beside some of them. With a mesh and a PDF they are of every kind, and the last two fail."""
    shutil.copytree(samples()[0].parent, folder, dirs_exist_ok=True)
    trimesh.creation.annulus(1, 2, 1).export(folder / "ring.stl")
    first, *others = (Image.open(path).convert("L") for path in sorted(folder.glob("aeroplane/*.png")))
    first.save(folder / "pages.pdf", save_all=True, append_images=others)
    (folder / "empty.dxf").touch()
    names = *(path.name for path in samples()), "ring.stl", "pages.pdf", "empty.dxf", "gone.svg"
    return [folder / name for name in names]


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

    def export(as_figure: bool) -> None:
        out = files[0].with_name("out")
        if as_figure and commands.figure.isEnabled():
            window.dialogs.write_figure(rng.choice(window.views), out.with_suffix(".png"), 600)
        elif state.current and commands.export.isEnabled():
            chosen = rng.choice(exports_of(state, state.current))
            window.dialogs.write(out.with_suffix(chosen.suffix), chosen.write)

    def change_page() -> None:
        if window.shows_part:
            window.parts.sidebar.axis.setCurrentIndex(rng.randrange(4))
        elif solid := window.stepper.solid:
            window.stepper.choose_figure(rng.choice(list(solid.corrections)))
            if pose := window.stepper.pose:
                window.stepper.set_pose(pose._replace(flip=not pose.flip))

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
        (3, lambda: export(rng.random() < 0.5)),
        (3, change_page),
        (8, pause),
    ]


def _check(window: Window, curves: dict[Path, int]) -> None:
    state = window.state
    for document in state.documents:
        drawing = document.outline.drawing if document.outline else None
        assert drawing is None or len(drawing.curves) == curves[document.path], "another file's drawing"
        assert not document.results or document.results.analysis.drawing is drawing, "another file's results"
        assert not document.takeoff or document.takeoff.drawing is drawing, "another file's review"
        if part := document.part:
            assert part.body.part.path == document.path, "another file's part"
            assert not part.results or part.results.analysis.part.faces == part.body.part.faces, (
                "another's features"
            )
        if solid := document.solid:
            pages = {figure.page.path for figure in solid.result.solution.figures}
            own = document.path.suffix == ".stl" if solid.mesh else pages <= set(document.files)
            assert own, "another file's views"
    if (current := state.current) and current.part:
        assert window.parts.look.body is current.part.body and window.parts.look.results is current.analysed
    assert not state.current or state.current.name in window.windowTitle()
    assert state.shown.outline is state.outline and window.results.model.rowCount() == len(state.shown.items)
    for item in state.shown.items:
        assert state.takeoff and item.sources == tuple(state.takeoff.drawing.sources_of(item.curves))


def _contents(document: Document) -> Iterator[object]:
    return filter(
        None, [document, document.outline, document.takeoff, document.part, document.solid, document.analysed]
    )


def rounds(window: Window, files: list[Path], count: int, seed: int) -> Iterator[int]:
    """After each round everything is closed. Yields the actions so far."""
    rng, raised = random.Random(seed), list[BaseException]()
    weights, moves = zip(*_moves(window, files, rng))
    curves = {f: len(rendscope.read(f).curves) for f in files[:-2] if f.suffix in (".svg", ".dxf")}

    held = WeakValueDictionary[int, object]()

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
            held.update(
                {id(each): each for document in window.state.documents for each in _contents(document)}
            )
            if done % _ROUND == 0 or done == count:
                wait_for_jobs(window)
                window.session.close()
                assert _all_freed(held), f"still in memory: {set(map(type, held.values()))}"
                yield done


def _all_freed(held: WeakValueDictionary[int, object]) -> bool:
    """Work that was cancelled holds its document until it next reports."""
    for _ in range(100):
        QApplication.processEvents()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        gc.collect()
        if not held:
            return True
        time.sleep(0.1)
    return False


def main(count: int = 2000, seed: int = 0) -> None:
    ensure_display()
    used, own = [], psutil.Process()
    with TemporaryDirectory() as scratch, scratch_window() as window:
        for done in rounds(window, copied_samples(Path(scratch)), count, seed):
            # Unlike resident memory, this leaves out what was freed but not yet given back to the system.
            heap = (psutil.heap_info().heap_used + psutil.heap_info().mmap_used) >> 20
            used.append((blocks := sys.getallocatedblocks(), heap, resident := own.memory_info().rss >> 20))
            others = sum(child.memory_info().rss for child in own.children(recursive=True)) >> 20
            objects = f"{blocks:,} Python blocks, {len(window.findChildren(QObject)):,} Qt objects"
            memory = f"{heap} MiB allocated, {resident} resident, {others} in other processes"
            print(f"{done:5} actions: {objects}, {memory}", flush=True)
    growth = [last / earlier for last, earlier in zip(used[-1], used[len(used) // 2])]
    assert all(share < most for share, most in zip(growth, (1.01, 1.05, 1.15))), "memory grew"


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
