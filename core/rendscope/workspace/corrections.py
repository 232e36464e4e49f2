"""Corrections to an object's views as a workspace holds them, and back onto views that may have changed since."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from rendscope.errors import FormatError, ViewsError
from rendscope.multiview.corrections import (
    Correction,
    Corrections,
    correction_row,
    on_pixels,
    page_unit,
    parse_correction,
)
from rendscope.multiview.documents import Drawings
from rendscope.multiview.edits import NO_EDITS, Edits
from rendscope.multiview.figures import Figure

# A figure is the saved one if its box is within this share of the page.
_SAME_PLACE = 0.03
_DAMAGED = "its corrections in the workspace are damaged"


Row = dict[str, Any]


def record_of(corrections: Corrections, figures: Sequence[Figure], unplaced: Sequence[Row]) -> Row:
    rows = [
        {"page": _page(figures[n]), "box": (figures[n].extent / page_unit(figures[n])).tolist()}
        | correction_row(correction, figures[n])
        for n, correction in corrections.items()
    ]
    return {"figures": [*unplaced, *rows]} if rows or unplaced else {}


def with_edits(record: Row, edits: Edits, unfit: Sequence[Row]) -> Row:
    rows = [*unfit, *([edits.record()] if edits else [])]
    return {"figures": []} | record | {"edits": rows} if rows else record


def as_edited(record: Row, drawings: Drawings) -> tuple[Drawings, list[Row]]:
    """The drawings with the latest edits that fit them, and the rows of the others, which are to be saved again."""
    try:
        rows = list(record.get("edits", []))
        for number in reversed(range(len(rows))):
            with suppress(ViewsError):
                return drawings.edited(Edits.of(rows[number])), rows[:number] + rows[number + 1 :]
    except (ValueError, KeyError, TypeError) as error:
        raise FormatError(_DAMAGED) from error
    return drawings.edited(NO_EDITS), rows


def needs_pixels(record: Row) -> bool:
    """Whether a vector sheet must be read from its pixels for these corrections to fit."""
    rows = record.get("figures")
    return isinstance(rows, list) and on_pixels(row for row in rows if isinstance(row, dict))


def corrections_of(record: Row, figures: Sequence[Figure]) -> tuple[Corrections, list[Row]]:
    """The corrections that fit, and the rows of the others, which are to be saved again."""
    placed, unplaced = dict[int, Correction](), list[Row]()
    try:
        for row in record["figures"]:
            same = [
                n
                for n, figure in enumerate(figures)
                if _page(figure) == row["page"]
                and abs(figure.extent / page_unit(figure) - row["box"]).max() < _SAME_PLACE
            ]
            placed |= dict.fromkeys(same, parse_correction(row))
            if not same:
                unplaced.append(row)
    except (ValueError, KeyError, TypeError) as error:
        raise FormatError(_DAMAGED) from error
    return placed, unplaced


def _page(figure: Figure) -> list[str | int]:
    return [figure.page.path.name, figure.page.number + 1]
