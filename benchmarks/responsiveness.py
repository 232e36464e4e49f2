"""The longest time that the interface thread goes without a turn, from the command that starts a job until its
result is painted. Each group of jobs runs in a new process, so every first use counts. The drawing has 100,000
entities, and the part 1,018 faces.
"""

import json
import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial
from itertools import starmap
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.pulse import block_row, longest_block
from benchmarks.sheets import PLAN, large_dxf
from benchmarks.timing import Row, data_folder
from rendscope_app.model.selection import Pick
from rendscope_app.shell.display import ensure_display
from rendscope_app.shell.launch import application, scratch_window
from rendscope_app.ui.export_dialog import write_export
from rendscope_resources import samples

Steps = Iterator[tuple[str, Callable[[], object]]]
_FIGURE_WIDTH = 2400


def rows(scratch: Path) -> Iterator[Row]:
    ensure_display()
    application()  # Xvfb ends when its last client does
    part = data_folder() / "brep-conformance" / "pythonocc" / "11752.stp"
    aeroplane = next(path for path in samples() if path.is_dir())
    inputs = large_dxf(scratch, 100_000), data_folder() / PLAN, part, aeroplane, aeroplane
    longest: dict[str, float] = {}
    for group, path in zip(_GROUPS, inputs):
        output = subprocess.check_output([sys.executable, "-m", __name__, group, path])
        for job, seconds in json.loads(output.splitlines()[-1]).items():
            longest[job] = max(longest.get(job, 0), seconds)
    yield from starmap(block_row, longest.items())


def _exports(window: Any, kind: str, out: Path) -> Steps:
    def write(number: int, path: Path) -> None:
        write_export(window.state, window.page.exports()[number], path, _FIGURE_WIDTH)

    for number, export in enumerate(window.page.exports()):
        for path in (out / f"{number}{suffix}" for suffix in export.suffixes):
            yield (
                f"{'figures' if export.is_figure else 'every export'} of {kind}",
                partial(write, number, path),
            )
            assert path.exists()


def _find(window: Any) -> Steps:
    box = window.state.current.shown.items[0].box
    yield (
        "find by example",
        partial(window.page.reviewer.pick_strokes, [box[0] - 1, box[1] - 1, box[2] + 1, box[3] + 1], False),
    )
    yield "find by example", partial(window.page.reviewer.find, "example")
    assert window.state.current.shown.counts["example"]


def _drawing(window: Any, path: Path, out: Path) -> Steps:
    state, workspace = window.state, out / "job.rendscope"
    yield "opening a drawing", partial(state.open, [path])
    yield from _find(window)
    yield "find by example", partial(state.set_likeness, 0.8)
    yield "reviewing", partial(state.select, Pick.of("item", range(500)))
    yield "reviewing", window.page.reviewer.accept
    yield from _exports(window, "a drawing", out)
    yield "saving a workspace", partial(window.dialogs.save_workspace, workspace)
    yield "opening a workspace", partial(state.open, [workspace])
    assert state.current.takeoff and len(state.current.takeoff.review.choices) == 500


def _teaching(window: Any, path: Path, out: Path) -> Steps:
    yield "opening a drawing", partial(window.state.open, [path])
    yield from _find(window)
    yield "teaching", partial(window.page.reviewer.teach, out / "own.safetensors")
    assert window.state.current.results and "example" in window.state.current.results.analysis.classes


def _part(window: Any, path: Path, out: Path) -> Steps:
    yield "opening a part", partial(window.state.open, [path])
    yield from _exports(window, "a part", out)
    yield "comparing features", window.commands.modes["compare"].trigger


def _views(window: Any, path: Path, out: Path) -> Steps:
    yield "opening views", partial(window.state.open, [path])
    yield "sampling and carving", partial(window.page.stepper.change, method="hull")
    yield "sampling and carving", partial(window.page.stepper.change, method="carved")
    yield from _exports(window, "an object", out)


def _library(window: Any, path: Path, out: Path) -> Steps:
    yield "opening views", partial(window.state.open, [path])
    yield "indexing and searching", window.commands.follows["library"].trigger
    library = window.page.model
    yield "indexing and searching", partial(library.build, path.parent, out / "samples.library")
    assert library.cards


_GROUPS = {each.__name__[1:]: each for each in (_drawing, _teaching, _part, _views, _library)}


def measure(group: str, path: Path) -> dict[str, float]:
    longest: dict[str, float] = {}
    with TemporaryDirectory() as out, scratch_window() as window:
        longest_block(lambda: None, lambda: False)  # the launch is not a job
        for job, start in _GROUPS[group](window, path, Path(out)):
            seconds = longest_block(start, lambda: window.busy)
            print(f"{job}: {1000 * seconds:.0f} ms", file=sys.stderr)
            longest[job] = max(longest.get(job, 0), seconds)
        assert not window.banner.isVisible(), window.banner.text.text()
    return longest


if __name__ == "__main__":
    print(json.dumps(measure(sys.argv[1], Path(sys.argv[2]))))
