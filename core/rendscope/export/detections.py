"""Detections as CSV or JSON."""

from __future__ import annotations

import csv
import io
import json
from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rendscope.runtime.files import check_output, write_whole

if TYPE_CHECKING:
    from rendscope.recognition.symbols import Detection

SUFFIXES = (".csv", ".json")


def as_record(file: str, detections: Sequence[Detection]) -> dict[str, Any]:
    rows = [
        {"label": d.label, "score": round(d.score, 6), "box": list(d.box), "sources": list(d.sources)}
        for d in detections
    ]
    return {"file": file, "detections": rows}


def export_detections(
    path: str | PathLike[str], results: Mapping[str, Sequence[Detection]], as_list: bool = False
) -> None:
    """Write the detections of each named file. JSON holds one file's object, or a list if asked or needed."""
    path = Path(path)
    check_output(path, results, SUFFIXES)
    records = [as_record(file, detections) for file, detections in results.items()]
    if path.suffix.lower() == ".json":
        write_whole(
            path, (json.dumps(records if as_list or len(records) != 1 else records[0]) + "\n").encode()
        )
        return
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(["file", "label", "score", "x0", "y0", "x1", "y1", "sources"])
    for record in records:
        for row in record["detections"]:
            file, label, sources = map(_as_text, (record["file"], row["label"], " ".join(row["sources"])))
            writer.writerow([file, label, row["score"], *row["box"], sources])
    write_whole(path, text.getvalue().encode(errors="replace"))


def _as_text(cell: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    return (
        f"'{cell}"
        if cell.lstrip().startswith(("=", "+", "-", "@")) or cell.startswith(("\t", "\r"))
        else cell
    )
