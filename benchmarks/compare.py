"""The comparison's window with two models on a real plan, tiled to over 200,000 fragments. The first run reads
the file, builds its hypergraph, runs both networks and draws. Each change is timed the first time that it is
made, until both panes and the plots are drawn again.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from benchmarks.sheets import large_dxf
from benchmarks.timing import Row, seconds
from rendscope.features.choices import COLOURINGS
from rendscope_app.compare.desk import panes_for
from rendscope_app.compare.launch import open_window, wait_until_drawn
from rendscope_app.display import ensure_display
from rendscope_app.launch import application
from rendscope_resources import samples

_ENTITIES = 42_000


def rows(scratch: Path) -> Iterator[Row]:
    ensure_display()
    application()
    path, window = large_dxf(scratch, _ENTITIES), open_window(panes_for(samples()[:1]), "cpu")
    wait_until_drawn(window)  # so that no import or compilation pads the first run

    def timed(change: Callable[[], None]) -> float:
        return seconds(change, 1) + seconds(partial(wait_until_drawn, window), 1)

    desk, panes = window.desk, panes_for([path])
    first, shown = timed(partial(desk.set_panes, panes)), desk.shown_in(0)
    assert shown and shown.painted
    changes = {
        "Another stream": partial(desk.set_panes, [replace(pane, stream="raster") for pane in panes]),
        "Another stage": partial(desk.set_panes, [replace(pane, stage=2) for pane in panes]),
    } | {
        f"Colouring: {title}": partial(desk.colour, kind=kind, picked=(path, 0))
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
    window.close()
