"""Ten times the input, as whole processes: a drawn sheet of views enlarged to a large scan, one plate with ever more
holes, and the tiled plan. Memory is that of the largest process.
"""

from collections.abc import Callable, Iterator
from pathlib import Path

from PIL import Image

from benchmarks.plates import plate_file
from benchmarks.sheets import large_dxf
from benchmarks.timing import COMMAND, Cost, Row, process_cost

_SHEET = Path(__file__).parents[1] / "tests" / "cases" / "views" / "sheet-third-angle.png"
_GOAL = "1/11 or more"


def rows(scratch: Path) -> Iterator[Row]:
    def scan(side: int) -> Cost:
        with Image.open(_SHEET) as sheet:
            size = [round(length * side / max(sheet.size)) for length in sheet.size]
            sheet.convert("RGB").resize((size[0], size[1])).save(
                path := scratch / "scan.png", compress_level=1
            )
        return process_cost(*COMMAND, "reconstruct", path, "--method", "hull", "-o", scratch / "scan.ply")

    def detect(make: Callable[[Path, int], Path], size: int) -> Cost:
        return process_cost(*COMMAND, "detect", make(scratch, size), "--device", "cpu")

    for work, peer, small, large in (
        ("`reconstruct`, 8,000 pixels wide", "2,530 pixels wide", scan(2530), scan(8000)),
        ("`detect`, 10,000 faces", "1,000 faces", detect(plate_file, 1000), detect(plate_file, 10_000)),
        (
            "`detect`, 1,000,000 entities",
            "100,000 entities",
            detect(large_dxf, 10**5),
            detect(large_dxf, 10**6),
        ),
    ):
        yield Row(work, large.seconds, peer, small.seconds, _GOAL)
        yield Row(
            "Its peak memory", large.mebibytes, peer, small.mebibytes, f"{_GOAL}, and under 8 GiB", "MiB"
        )
