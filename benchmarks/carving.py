"""Carving a design patent and sampling what is left, beside reading its sheets and sampling their hull.

Both are on the CPU, with the libraries and the model already loaded.
"""

import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import rendscope
from benchmarks.timing import Row, data_folder
from rendscope.multiview.carving.inference import carve
from rendscope.multiview.sampler import Sampler

_PEER, _GOAL = "Reading it and sampling its hull", "1/2 or more"


def _times(folder: Path) -> tuple[float, float]:
    started = time.perf_counter()
    rig = rendscope.reconstruct(folder, method="hull").sampler.rig
    read = time.perf_counter()
    Sampler(rig, "carved", field=carve(rig, device="cpu")).cloud(rendscope.DEFAULT_POINTS)
    return read - started, time.perf_counter() - read


def rows(scratch: Path) -> Iterator[Row]:
    folders = sorted(data_folder().glob("design-patents/D*"))
    _times(folders[0])
    reading, carving = np.transpose([_times(folder) for folder in folders])
    worst = (carving / reading).argmax()
    yield Row(f"Carving a patent, the mean of {len(folders)}", carving.mean(), _PEER, reading.mean(), _GOAL)
    yield Row(f"The worst ratio, {folders[worst].name}", carving[worst], _PEER, reading[worst], _GOAL)
