"""A comparison of two models on a tiled plan of 200,000 fragments: each change against the first run. The
first run reads the file, builds its hypergraph, runs both networks and colours both panes. Each change is
timed the first time it is made, from the choice to both panes' colours.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import rendscope
from benchmarks.sheets import large_dxf
from benchmarks.timing import Row, seconds
from rendscope.features.choices import COLOURINGS
from rendscope_resources import samples

_ENTITIES = 50_000


def rows(scratch: Path) -> Iterator[Row]:
    def panes_on(path: Path) -> list[rendscope.Pane]:
        return [rendscope.Pane(path, "plans"), rendscope.Pane(path, "sesyd")]

    rendscope.Comparer("cpu").compare(panes_on(samples()[0]))  # so that no import or compilation is timed
    path, comparer = large_dxf(scratch, _ENTITIES), rendscope.Comparer("cpu")
    panes = panes_on(path)
    first = seconds(partial(comparer.compare, panes), 1)
    subject = comparer.open(panes[0]).subject
    peer = f"the first run, {len(subject.cloud) if subject else 0:,} fragments"
    changes = {
        "Another stage": partial(comparer.compare, [replace(pane, stage=2) for pane in panes]),
        "Another stream": partial(comparer.compare, [replace(pane, stream="raster") for pane in panes]),
    } | {
        f"Colouring: {title}": partial(comparer.compare, panes, rendscope.Colouring(kind, picked=(path, 0)))
        for kind, title in COLOURINGS.items()
    }
    for name, change in changes.items():
        yield Row(name, seconds(change, 1), peer, first, "10 or more")
