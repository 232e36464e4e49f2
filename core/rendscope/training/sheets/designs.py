"""Sheets that are generated from FreeCAD designs of planes, cylinders and cones."""

import csv
import re
from collections.abc import Iterator
from pathlib import Path
from zlib import crc32

from rendscope.training.sheets.drafting import sheet_of
from rendscope.training.sheets.generator import views_of

_OTHER_SURFACES = re.compile(rb"(TOROIDAL|SPHERICAL|B_SPLINE|OFFSET)_SURFACE|SURFACE_OF_")


def designs(library: Path) -> Iterator[tuple[str, Path]]:
    """One size of each design, with its split. A checksum of its folder decides the split."""
    seen = set()
    for row in csv.DictReader((library / "index.csv").read_text("utf-8").splitlines()):
        path = library / row["file"]
        design = row["category"], re.sub(r"[\d.,x_ -]+", "", path.stem.lower())
        if (
            row["solids_defined"] == "1"
            and design not in seen
            and not _OTHER_SURFACES.search(path.read_bytes())
        ):
            seen.add(design)
            yield ("develop", "score")[crc32(row["category"].encode()) % 2], path


def drafted(part: Path) -> bytes:
    """Its sheet, as PDF. Half of the sheets are in each angle of projection."""
    return sheet_of(views_of(part), bool(crc32(part.name.encode()) % 2))
