"""What a result leaves out that could change it: missing files, and whatever could not be read.

Readers report it here, so it reaches the caller however deep in the work a file was opened.
"""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from rendscope.geometry.drawing import Drawing

# These are kinds in a reader's `skipped`. A kind that is not listed is reported.
_SHOWN_ONLY = (
    *("TEXT", "MTEXT", "RTEXT", "ARCALIGNEDTEXT", "ATTRIB", "ATTDEF", "TOLERANCE", "ACAD_TABLE"),
    *("DIMENSION", "ARC_DIMENSION", "LARGE_RADIAL_DIMENSION", "LEADER", "MULTILEADER", "MLEADER"),
    *("HATCH", "MPOLYGON", "IMAGE", "OLEFRAME", "OLE2FRAME", "foreignObject", "flowRoot", "marker"),
)
_NO_STROKES = (
    *("POINT", "RAY", "XLINE", "WIPEOUT", "VIEWPORT", "LIGHT", "SUN", "SEQEND", "GEOPOSITIONMARKER"),
    *("shape of no size", "page background", "fill in the page's own colour", "curve on no face"),
    *("line or point on no face", "stroke in the page's own colour"),
)
_HIDDEN_BY_THE_AUTHOR = (
    *("curve on a hidden layer", "block on a frozen layer", "entity in paper space"),
    *("hidden body or surface", "hidden node", "object on a hidden layer"),
)
_LOST_PICTURES = ("picture that is not in the drawing's folder", "unreadable picture")
_HARMLESS = frozenset((*_SHOWN_ONLY, *_NO_STROKES, *_HIDDEN_BY_THE_AUTHOR, *_LOST_PICTURES))


class Omission(NamedTuple):
    """Something that was left out, and that could change an answer.

    Attributes:
        file: The file that lacks something, or that was passed over.
        what: What was left out.
        times: How many of them.
    """

    file: str
    what: str
    times: int = 1

    def __str__(self) -> str:
        return self.what if self.times == 1 else f"{self.times:,} × {self.what}"


class OmissionWarning(UserWarning):
    """Something was left out, and no `collect_omissions()` was open to collect it."""


_collected: ContextVar[list[Omission] | None] = ContextVar("omissions", default=None)


@contextmanager
def collect_omissions() -> Iterator[list[Omission]]:
    """Collects what this thread's calls leave out, each thing once, in place of the warnings."""
    reported: list[Omission] = []
    token = _collected.set(reported)
    try:
        yield reported
    finally:
        _collected.reset(token)
        reported[:] = dict.fromkeys(reported)


def report_omissions(left_out: Iterable[Omission]) -> None:
    if (collected := _collected.get()) is not None:
        collected.extend(left_out)
        return
    for each in left_out:
        warnings.warn(f"{each.file}: left out {each}", OmissionWarning, stacklevel=3)


def omissions_among(file: str | os.PathLike[str], skipped: Mapping[str, int]) -> list[Omission]:
    """The things that a reader skipped in a file and that could change a result."""
    return [
        Omission(os.fspath(file), what, times)
        for what, times in skipped.items()
        if what.removeprefix("damaged ") not in _HARMLESS
    ]


def omissions_of_drawing(file: str | os.PathLike[str], drawing: Drawing) -> list[Omission]:
    """A picture is only a backdrop, unless it is all that the drawing holds."""
    pictures = len(drawing.pictures) + sum(drawing.skipped.get(what, 0) for what in _LOST_PICTURES)
    left_out = omissions_among(file, drawing.skipped)
    if pictures and not len(drawing.ink):
        left_out.append(
            Omission(
                os.fspath(file), "picture (the drawing has no strokes, and pixels are not analysed)", pictures
            )
        )
    return left_out


def omission_fields(left_out: Iterable[Omission]) -> dict[str, Any]:
    """The field for a result's JSON object, or no field if nothing was left out."""
    rows = [{"file": each.file, "what": each.what, "count": each.times} for each in left_out]
    return {"left_out": rows} if rows else {}
