"""Ten times the input, as whole processes: the tiled plan, and a drawn sheet of views enlarged to a large scan."""

from collections.abc import Iterator
from pathlib import Path

from PIL import Image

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

    def plan(entities: int) -> Cost:
        return process_cost(*COMMAND, "detect", large_dxf(scratch, entities), "--device", "cpu")

    for work, peer, small, large in (
        ("`reconstruct`, 8,000 pixels wide", "2,530 pixels wide", scan(2530), scan(8000)),
        ("`detect`, 1,000,000 entities", "100,000 entities", plan(100_000), plan(1_000_000)),
    ):
        yield Row(work, large.seconds, peer, small.seconds, _GOAL)
        yield Row(
            "Its peak memory", large.mebibytes, peer, small.mebibytes, f"{_GOAL}, and under 8 GiB", "MiB"
        )
