"""Corrections to an object's views as a workspace holds them, and back onto views that may have changed since."""

from collections.abc import Sequence
from typing import Any

from rendscope.errors import FormatError
from rendscope.multiview.corrections import Corrections, correction_row, page_unit, parse_correction
from rendscope.multiview.figures import Figure

# A figure is the saved one if its box is within this share of the page.
_SAME_PLACE = 0.03


def record_of(corrections: Corrections, figures: Sequence[Figure]) -> dict[str, Any]:
    rows = [
        {"page": _page(figures[n]), "box": (figures[n].extent / page_unit(figures[n])).tolist()}
        | correction_row(correction)
        for n, correction in corrections.items()
    ]
    return {"figures": rows}


def corrections_of(record: dict[str, Any], figures: Sequence[Figure]) -> tuple[Corrections, int]:
    """Those that still fit, and how many do not."""
    try:
        kept = {
            n: parse_correction(row)
            for row in record["figures"]
            for n, figure in enumerate(figures)
            if _page(figure) == row["page"]
            and abs(figure.extent / page_unit(figure) - row["box"]).max() < _SAME_PLACE
        }
    except (ValueError, KeyError, TypeError) as error:
        raise FormatError("its corrections in the workspace are damaged") from error
    return kept, max(0, len(record["figures"]) - len(kept))


def _page(figure: Figure) -> list[str | int]:
    return [figure.page.path.name, figure.page.number + 1]
