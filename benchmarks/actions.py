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
from typing import Any, cast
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
from rendscope_app.kinds.registry import KINDS
from rendscope_app.model.document import Document
from rendscope_app.shell.display import ensure_display
from rendscope_app.shell.launch import scratch_window, wait_for_jobs
from rendscope_app.shell.window import Window
from rendscope_app.ui.export_dialog import write_export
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
    state, commands = window.state, window.commands
    drawings, parts, objects = (cast(Any, window.page_of(kind.PAGE)) for kind in KINDS)
    view = {action.text().replace("&", ""): action for action in commands.menus["View"].actions()}

    def any_of(*actions: QAction) -> Callable[[], object]:
        return lambda: rng.choice([each for each in actions if each.isEnabled()] or actions).trigger()

    def on(page: Any, move: Callable[[], object]) -> Callable[[], object]:
        return lambda: window.page is page and move()

    def reviewing(page: Any) -> Callable[[], object]:
        own = page.review
        return on(page, any_of(own.next, own.all, own.accept, own.reject, own.reopen))

    def point(drag: bool) -> None:
        if not (state.current and state.current.loaded):
            return
        pane = window.page.views[0].viewport()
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

    def export() -> None:
        if able := [each for each in window.page.exports() if not each.obstacle]:
            chosen = rng.choice(able)
            write_export(state, chosen, files[0].with_name(f"out{rng.choice(chosen.suffixes)}"), 600)

    def flip_a_figure() -> None:
        objects.stepper.choose_figure(rng.choice(list(objects.stepper.document.corrections)))
        if pose := objects.stepper.pose:
            objects.stepper.set_pose(pose._replace(flip=not pose.flip))

    looking = [
        action for text, action in view.items() if text.startswith(("Next", "Prev", "Zoom", "Fit", "Clear"))
    ]
    return [
        (8, lambda: state.open(rng.sample(files, rng.choice([1, 1, 2])))),
        (1, lambda: state.open([files[0].with_name("job.rendscope")])),
        (4, commands.close.trigger),
        (2, commands.cancel.trigger),
        (2, on(drawings, drawings.analysis.detect.trigger)),
        (2, commands.save.trigger),
        (7, any_of(view["Next file or pane"], view["Previous file or pane"])),
        (7, any_of(commands.undo, commands.undo, commands.redo)),
        (7, any_of(*looking)),
        (7, on(drawings, any_of(*drawings.tools.values()))),
        (14, reviewing(drawings)),
        (5, reviewing(parts)),
        (2, on(drawings, drawings.rename.trigger)),
        (6, on(drawings, drawings.enter_key.trigger)),
        (10, partial(point, drag=False)),
        (7, partial(point, drag=True)),
        (3, lambda: drawings.items.score.slider.setValue(rng.randint(5, 100))),
        (1, lambda: drawings.items.likeness.slider.setValue(rng.randint(70, 100))),
        (1, lambda: rng.choice([drawings.layers.all, drawings.layers.none]).click()),
        (1, lambda: state.set_model("model", rng.choice(["plans", "sesyd"]))),
        (3, export),
        (2, on(parts, lambda: parts.section.axis.setCurrentIndex(rng.randrange(4)))),
        (3, on(objects, flip_a_figure)),
        (8, pause),
    ]


def _check(window: Window, curves: dict[Path, int]) -> None:
    state, (drawings, parts, objects) = window.state, (cast(Any, kind.all_in(window.state)) for kind in KINDS)
    for document in (each for each in drawings if each.loaded):
        drawing = document.outline.drawing
        assert len(drawing.curves) == curves.get(document.path, 0), "another file's drawing"
        assert not document.results or document.results.analysis.drawing is drawing, "another file's results"
        assert document.takeoff.drawing is drawing, "another file's review"
        if document == state.current:
            assert document.shown.outline is document.outline
            assert cast(Any, window.page).items.model.rowCount() == len(document.items)
            assert all(item.sources == tuple(drawing.sources_of(item.curves)) for item in document.items)
    for document in (each for each in parts if each.loaded):
        part, results = document.body.part, document.results
        assert part.path == document.path, "another file's part"
        assert not results or results.analysis.part.faces == part.faces, "another file's features"
    for document in (each for each in objects if each.loaded):
        pages = {figure.page.path for figure in document.results.solution.figures}
        own = document.path.suffix == ".stl" if document.content.truth else pages <= set(document.files)
        assert own, "another file's views"
    assert not state.current or state.current.name in window.windowTitle()
    assert window.tabs.count() == len(state.documents)


def _contents(document: Document) -> Iterator[object]:
    """A tuple cannot be watched, so a drawing's content is taken apart."""
    content = document.content[:2] if isinstance(document.content, tuple) else [document.content]
    return filter(None, [document, *content, document.results])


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
                # OpenGL's buffers are as large as the last 3D view, so each round ends with the same one.
                window.state.open(files[:1])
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
