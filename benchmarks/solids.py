"""From a real engineering sheet to its solid and its cloud, beside reading the same page as pixels and carving it.
The sheets are every other one of the develop split that the pixels give a solid for.

Both are on the CPU, with the libraries and the model already loaded.
"""

import csv
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import rendscope
from benchmarks.timing import Row, data_folder
from rendscope.multiview.carving.inference import carve
from rendscope.multiview.objects import read_contents
from rendscope.multiview.sampler import Sampler
from rendscope_resources import samples

_PEER = "As pixels, carved"


def _times(sheet: Path) -> tuple[float, float] | None:
    started = time.perf_counter()
    solution = read_contents(sheet, as_strokes=False).only().solution
    if solution.problem or not (rig := solution.rig):
        return None
    Sampler(rig, "carved", field=carve(rig, device="cpu")).cloud(rendscope.DEFAULT_POINTS)
    carved = time.perf_counter()
    rendscope.reconstruct(sheet, device="cpu")
    return carved - started, time.perf_counter() - carved


def rows(scratch: Path) -> Iterator[Row]:
    folder = data_folder() / "sheets-with-parts"
    manifest = csv.DictReader((folder / "manifest.csv").read_text("utf-8").splitlines())
    sheets = [folder / row["id"] / "sheet.pdf" for row in manifest if row["split"] == "develop"][::2]
    _times(next(path for path in samples() if path.stem == "bracket"))
    pixels, vectors = np.transpose(list(filter(None, map(_times, sheets))))
    yield Row(
        f"The median of {len(pixels)} sheets", np.median(vectors), _PEER, np.median(pixels), "1 or more"
    )
    yield Row("The slowest", vectors.max(), _PEER, pixels[vectors.argmax()])
