"""File to features on the NIST parts, beside OpenCASCADE reading and meshing them; and the window on a large part.

Run as `python -m benchmarks parts`, with `RENDSCOPE_DATA` set.
"""

from collections.abc import Iterator
from functools import partial
from itertools import cycle
from pathlib import Path

import numpy as np
from OCP.STEPControl import STEPControl_Reader

import rendscope
from benchmarks.timing import Row, data_folder, seconds
from rendscope.kernel.meshing import triangulate

PEER = "OpenCASCADE reads and meshes"


def read_and_mesh(path: Path) -> None:
    reader = STEPControl_Reader()
    reader.ReadFile(str(path))
    reader.TransferRoots()
    triangulate(reader.OneShape())


def rows(scratch: Path) -> Iterator[Row]:
    folder = data_folder() / "brep-conformance"
    nist, large = sorted(folder.glob("nist/*/*.stp")), folder / "pythonocc" / "11752.stp"
    works = partial(rendscope.detect, device="cpu"), read_and_mesh
    for work in works:  # so that both sides have loaded what they need
        work(nist[0])
    for title, paths in ((f"{len(nist)} NIST parts", nist), ("a part of 1,018 faces", [large])):
        ours, theirs = (sum(seconds(partial(work, path), 1) for path in paths) for work in works)
        yield Row(f"File to features, {title}", ours, PEER, theirs, "1/3 or more")
    yield from _window_rows(large)


def _window_rows(path: Path) -> Iterator[Row]:
    from rendscope_app.shell.display import ensure_display
    from rendscope_app.shell.launch import scratch_window, wait_for_jobs

    ensure_display()
    with scratch_window() as window:
        window.state.open([path])
        wait_for_jobs(window)
        space = window.page.views[1]
        assert space
        pixels = cycle(np.random.default_rng(0).uniform(0.3, 0.7, (40, 2)) * space.canvas.size)

        def turn() -> None:
            space.camera.orbit(3, 0)
            space.canvas.native.catch_up()
            space.canvas.native.repaint()

        for title, work in (
            ("Turning", turn),
            ("Hovering over", lambda: space.pointed.emit(next(pixels))),
            ("Picking on", lambda: space.clicked.emit(next(pixels))),
        ):
            yield Row(f"{title} the part of 1,018 faces", seconds(work, 40), "a tenth of a second", 0.1)
