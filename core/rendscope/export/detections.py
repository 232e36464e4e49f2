"""What was found in drawings and parts, as a file."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, cast

from rendscope.errors import RendscopeError
from rendscope.export.tables import write_table
from rendscope.geometry.drawing import Drawing
from rendscope.omissions import Omission, omission_fields
from rendscope.readers.kinds import PARTS, Input, page_of
from rendscope.runtime.files import check_output, write_whole
from rendscope.runtime.reading import read

if TYPE_CHECKING:
    from rendscope.recognition.cuts import Feature
    from rendscope.recognition.detection import Detection

TABLES, MARKED = (".csv", ".json"), (".svg", ".dxf")
SUFFIXES = (*TABLES, *MARKED)
_REVIEWED = ("status", "origin")
_COLUMNS = ("file", "label", "score", "x0", "y0", "x1", "y1", "sources")

# A variable, as a mapping whose keys are all `str` is no `Mapping[Input, ...]`.
_File = TypeVar("_File", bound=Input)


def is_part(file: Input) -> bool:
    return Path(file).suffix.lower() in PARTS


def named(file: Input) -> dict[str, Any]:
    """The fields that say what a result is of."""
    return {"file": fspath(file)} | ({"page": page} if (page := page_of(file)) else {})


def _name_columns(results: Iterable[Input]) -> tuple[str, ...]:
    return ("file", "page") if any(map(page_of, results)) else ("file",)


def as_record(file: Input, found: Sequence[Any], left_out: Sequence[Omission] = ()) -> dict[str, Any]:
    if is_part(file):
        return {
            "file": file,
            "detections": [feature.record() for feature in found],
            **omission_fields(left_out),
        }
    rows = [
        {"label": d.label, "score": round(d.score, 6), "box": list(d.box), "sources": list(d.sources)}
        | {name: getattr(d, name) for name in _REVIEWED if hasattr(d, name)}
        for d in found
    ]
    return {**named(file), "detections": rows, "counts": counts_of(found), **omission_fields(left_out)}


def counts_of(found: Sequence[Any]) -> dict[str, int]:
    return dict(sorted(Counter(each.label for each in found).items()))


def export_counts(path: str | PathLike[str], results: Mapping[_File, Sequence[Detection | Feature]]) -> None:
    """Write how many there are of each class in each file.

    Args:
        path: A .csv file.
        results: What was found, by the name of its file or by its `PdfPage`.
    """
    check_output(Path(path), results, [".csv"])
    rows = (
        {**named(file), "label": label, "count": count}
        for file, found in results.items()
        for label, count in counts_of(found).items()
    )
    write_table(Path(path), (*_name_columns(results), "label", "count"), rows)


def export_detections(
    path: str | PathLike[str],
    results: Mapping[_File, Sequence[Detection | Feature]],
    as_list: bool = False,
    drawing: Drawing | None = None,
    left_out: Mapping[_File, Sequence[Omission]] | None = None,
) -> None:
    """Write what was found in drawings and parts.

    Args:
        path: A .csv or .json file, or an .svg or .dxf file for a marked copy of one drawing.
        results: What was found, by the name of its file or by its `PdfPage`.
        as_list: Whether the JSON is a list even for one file. Otherwise one file gets an object.
        drawing: The drawing to mark, if it has been read already.
        left_out: Each file's omissions, for the JSON.
    """
    path = Path(path)
    check_output(path, results, SUFFIXES)
    if path.suffix.lower() in MARKED:
        from rendscope.export.marked import marked_dxf, marked_svg

        if len(results) != 1 or any(map(is_part, results)):
            raise RendscopeError("an SVG or DXF is a marked copy of one drawing")
        ((file, found),) = results.items()
        drawing = drawing or read(file)
        check_output(path, filter(None, drawing.externals.values()), MARKED)
        mark = marked_svg if path.suffix.lower() == ".svg" else marked_dxf
        write_whole(path, mark(Path(file), drawing, cast("Sequence[Detection]", found)))
        return
    if path.suffix.lower() == ".json":
        records = [as_record(file, found, (left_out or {}).get(file, ())) for file, found in results.items()]
        write_whole(
            path, (json.dumps(records if as_list or len(records) != 1 else records[0]) + "\n").encode()
        )
        return
    reviewed = any(hasattr(each, "status") for found in results.values() for each in found)
    columns = _name_columns(results) + _COLUMNS[1:] + _REVIEWED * reviewed
    if any(map(is_part, results)):
        from rendscope.export.features import COLUMNS

        columns = tuple(dict.fromkeys([*columns, *COLUMNS]))
    write_table(path, columns, (row for file, found in results.items() for row in _rows(file, found)))


def _rows(file: Input, found: Sequence[Any]) -> Iterator[dict[str, Any]]:
    if is_part(file):
        from rendscope.export.features import row_of

        yield from ({**row_of(feature), "file": file} for feature in found)
        return
    for row in as_record(file, found)["detections"]:
        yield {**row, **named(file), **dict(zip(_COLUMNS[3:], [*row["box"], " ".join(row["sources"])]))}
