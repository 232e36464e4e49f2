"""What was found in drawings and parts, as a file."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from rendscope.export.tables import write_table
from rendscope.readers.kinds import PARTS
from rendscope.runtime.files import check_output, write_whole

SUFFIXES = (".csv", ".json")
_COLUMNS = ("file", "label", "score", "x0", "y0", "x1", "y1", "sources")

Results = Mapping[str, Sequence[Any]]  # for each file, a drawing's detections or a part's features


def _is_part(file: str) -> bool:
    return Path(file).suffix.lower() in PARTS


def as_record(file: str, found: Sequence[Any]) -> dict[str, Any]:
    if _is_part(file):
        return {"file": file, "detections": [feature.record() for feature in found]}
    rows = [
        {"label": d.label, "score": round(d.score, 6), "box": list(d.box), "sources": list(d.sources)}
        for d in found
    ]
    return {"file": file, "detections": rows}


def export_detections(path: str | PathLike[str], results: Results, as_list: bool = False) -> None:
    """Write what was found in each named file. JSON holds one file's object, or a list if asked or needed."""
    path = Path(path)
    check_output(path, results, SUFFIXES)
    if path.suffix.lower() == ".json":
        records = [as_record(file, found) for file, found in results.items()]
        write_whole(
            path, (json.dumps(records if as_list or len(records) != 1 else records[0]) + "\n").encode()
        )
        return
    columns = _COLUMNS
    if any(map(_is_part, results)):
        from rendscope.export.features import COLUMNS

        columns = tuple(dict.fromkeys([*columns, *COLUMNS]))
    write_table(path, columns, (row for file, found in results.items() for row in _rows(file, found)))


def _rows(file: str, found: Sequence[Any]) -> Iterator[dict[str, Any]]:
    if _is_part(file):
        from rendscope.export.features import row_of

        yield from ({**row_of(feature), "file": file} for feature in found)
        return
    for row in as_record(file, found)["detections"]:
        yield {**row, "file": file, **dict(zip(_COLUMNS[3:], [*row["box"], " ".join(row["sources"])]))}
