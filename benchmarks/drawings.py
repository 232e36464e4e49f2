"""`rendscope detect` as a whole process, on a real plan that is exploded and tiled to 100,000 entities."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.sheets import large_dxf
from benchmarks.timing import COMMAND, Row, process_cost
from rendscope_resources import samples

_PEER = "A process that reads it with ezdxf"


def rows(scratch: Path) -> Iterator[Row]:
    path, small = large_dxf(scratch, 100_000), next(path for path in samples() if path.suffix == ".dxf")
    process_cost(*COMMAND, "detect", small)  # numba compiles once after an install
    reading = process_cost("-c", "import ezdxf, sys; ezdxf.readfile(sys.argv[1])", path).seconds
    yield Row("`info`", process_cost(*COMMAND, "info", path).seconds, _PEER, reading)
    with TemporaryDirectory() as cache:
        first, again = (
            process_cost(*COMMAND, "detect", path, "--device", "cpu", environment={"RENDSCOPE_CACHE": cache})
            for _ in range(2)
        )
    yield Row("`detect`", first.seconds, _PEER, reading, "1/4 or more")
    yield Row("`detect` again", again.seconds, "The first time", first.seconds, "10 or more")
