"""Whole commands on a folder of 26 US design patents. The rows for a million multiply the time in one process,
start-up included, by 1,000,000 / 26; their peer is only decoding the same page images with Pillow.
"""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image

from benchmarks.timing import COMMAND, Row, data_folder, process_cost, seconds
from rendscope.multiview.documents import documents_under
from rendscope.readers.kinds import IMAGES

_ONE_CORE = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


def rows(scratch: Path) -> Iterator[Row]:
    folder = data_folder() / "design-patents"
    hours = 1e6 / len(list(documents_under(folder))) / 3600
    pages = [path for path in folder.rglob("*") if path.suffix.lower() in IMAGES]
    decoding = seconds(lambda: [Image.open(path).load() for path in pages], 1)
    for command in (["reconstruct", "--each"], ["index"]):
        with TemporaryDirectory(dir=scratch) as out:
            call = [*COMMAND, *command, folder, "--device", "cpu", "-o"]
            one = process_cost(*call, Path(out, "one"), "--jobs", 1, environment=_ONE_CORE, refusals=True)
            every = process_cost(*call, Path(out, "every"), refusals=True)
        name = f"`{' '.join(command)}`"
        yield Row(f"{name} on every core", every.seconds, "One process", one.seconds)
        yield Row(f"{name} of a million", one.seconds * hours, "Decoding", decoding * hours, unit="hours")
