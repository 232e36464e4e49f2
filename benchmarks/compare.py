"""The Compare mode with two models on a real plan, tiled to over 200,000 fragments. The first run reads
the file, builds its hypergraph, runs both networks and draws. Each change is timed the first time that it is
made, until both panes and the plots are drawn again.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from benchmarks.sheets import large_dxf
from benchmarks.timing import Row, seconds
from rendscope.features.choices import COLOURINGS, Pane
from rendscope_app.shell.display import ensure_display
from rendscope_app.shell.launch import scratch_window, wait_for_jobs
from rendscope_app.shell.window import Window
from rendscope_app.tools.compare.page import ComparePage
from rendscope_resources import samples

_ENTITIES = 42_000


def rows(scratch: Path) -> Iterator[Row]:
    ensure_display()
    with scratch_window() as window:
        window.set_mode("compare")
        yield from _rows(window, large_dxf(scratch, _ENTITIES))


def _rows(window: Window, path: Path) -> Iterator[Row]:
    assert isinstance(window.page, ComparePage)
    (comparison := window.page.comparison).compare(samples()[:1])
    wait_for_jobs(window)  # so that no import or compilation pads the first run

    def timed(change: Callable[[], None]) -> float:
        return seconds(change, 1) + seconds(partial(wait_for_jobs, window), 1)

    panes = [Pane(path, model) for model in comparison.usual_models(path)]
    first, shown = timed(partial(comparison.set_panes, panes)), comparison.shown_in(0)
    assert shown and shown.painted
    changes = {
        "Another stream": partial(comparison.set_panes, [replace(pane, stream="raster") for pane in panes]),
        "Another stage": partial(comparison.set_panes, [replace(pane, stage=2) for pane in panes]),
    } | {
        f"Colouring: {title}": partial(comparison.colour, kind=kind, picked=(path, 0))
        for kind, title in reversed(COLOURINGS.items())
    }
    for name, change in changes.items():
        yield Row(
            name,
            timed(change),
            f"the first run, {len(shown.painted.colours):,} fragments",
            first,
            "10 or more",
        )
