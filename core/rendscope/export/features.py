"""A part's machining features as a table, or as coloured faces."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from rendscope.colours import feature_colour
from rendscope.errors import RendscopeError
from rendscope.export.tables import write_table
from rendscope.kernel.process import call
from rendscope.readers.parts import form_of, is_assembly
from rendscope.recognition.cuts import SIZES, Feature
from rendscope.runtime.files import check_output, write_whole

STEP = (".step", ".stp")
SUFFIXES = (".csv", ".json", *STEP)
_PLACE = ("x", "y", "z", "dx", "dy", "dz")
COLUMNS = ("file", "label", "score", "faces", *_PLACE, *SIZES)


def row_of(feature: Feature) -> dict[str, Any]:
    return {
        "label": feature.label,
        "score": round(feature.score, 6),
        "faces": " ".join(map(str, feature.faces)),
        **dict(zip(_PLACE, (*feature.position, *feature.direction))),
        **feature.size,
    }


def export_features(path: str | PathLike[str], results: Mapping[str, Sequence[Feature]]) -> None:
    """Write the machining features of parts.

    Args:
        path: A .csv or .json file, or a .step or .stp file for a copy of one part with coloured, named faces.
        results: The features, by the name of their part's file.
    """
    path = Path(path)
    check_output(path, results, SUFFIXES)
    if path.suffix.lower() == ".json":
        from rendscope.export.detections import export_detections

        export_detections(path, results)
    elif path.suffix.lower() == ".csv":
        rows = ({"file": file, **row_of(each)} for file, found in results.items() for each in found)
        write_table(path, COLUMNS, rows)
    elif len(results) != 1:
        raise RendscopeError("a STEP file is a coloured copy of one part")
    else:
        ((file, found),) = results.items()
        marks = {face: (each.label, feature_colour(each.label)) for each in found for face in each.faces}
        source = Path(file).absolute()
        if path.exists() and is_assembly(source):
            check_output(path, call("rendscope.kernel.step.members", source), STEP)
        write_whole(path, call("rendscope.kernel.writing.marked_copy", source, form_of(source), marks))
