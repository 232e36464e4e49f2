"""Examples: choosing their strokes, and keeping them for the next drawing."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy import ndarray

from rendscope import limits
from rendscope.errors import RendscopeError
from rendscope.geometry.curves import Curves, Kind, enclosing
from rendscope.geometry.drawing import Drawing
from rendscope.geometry.plane import as_points
from rendscope.recognition.copies.records import reading, write_record
from rendscope.runtime.files import check_output

if TYPE_CHECKING:
    from rendscope.recognition.copies.index import Index

# A box that is typed with a few digits, or dragged a hair short, still holds its symbol.
_BOX_SLACK = 0.01


@dataclass(frozen=True, eq=False)
class Example:
    """Strokes to look for. `Finder.example` makes one.

    Attributes:
        label: Its class. Examples with the same label make one class.
        curves: The strokes.
        same_size: Whether copies must be of its own size. This suits a plain shape, such as a square chair, that
            other things have at other sizes.
    """

    label: str
    curves: Curves = field(repr=False)
    same_size: bool = False

    def __post_init__(self) -> None:
        limits.check(len(self.curves), limits.EXAMPLE_CURVES, "curves in an example")

    def record(self) -> dict[str, Any]:
        """Its JSON object in a file of examples or a workspace."""
        curves = self.curves
        rows = np.column_stack([curves.kind, curves.control.reshape(-1, 8), curves.angles])
        return {"label": self.label, "same_size": self.same_size, "curves": rows.tolist()}

    @staticmethod
    def of(record: dict[str, Any]) -> Example:
        """The example that a JSON object holds.

        Args:
            record: What `Example.record` gave.
        """
        rows = np.array(record["curves"], float).reshape(len(record["curves"]), 11)
        if not (len(rows) and (abs(rows) < 1e30).all() and np.isin(rows[:, 0], list(Kind)).all()):
            raise ValueError(record["label"])
        curves = Curves(rows[:, 0].astype(np.int8), rows[:, 1:9].reshape(-1, 4, 2), rows[:, 9:])
        return Example(str(record["label"]), curves, bool(record.get("same_size")))


def save_examples(path: str | PathLike[str], examples: Iterable[Example]) -> None:
    """Write examples, in place of any that the file has.

    Args:
        path: A .json file.
        examples: The examples to keep.
    """
    check_output(Path(path), [], [".json"])
    write_record(Path(path), "examples", {"examples": [example.record() for example in examples]})


def add_examples(path: str | PathLike[str], examples: Iterable[Example]) -> None:
    """Save examples with those that the file has.

    Args:
        path: A .json file, which need not exist yet.
        examples: One with the same label and strokes as an earlier one takes its place.
    """
    earlier = load_examples(path) if Path(path).is_file() and Path(path).stat().st_size else []
    merged = {(each.label, str(each.record()["curves"])): each for each in (*earlier, *examples)}
    save_examples(path, merged.values())


def load_examples(path: str | PathLike[str]) -> list[Example]:
    """Read saved examples.

    Args:
        path: A file that `save_examples`, `add_examples` or the window wrote.
    """
    with reading(Path(path), "examples") as saved:
        return [Example.of(record) for record in saved["examples"]]


def curves_named(drawing: Drawing, ids: Iterable[str]) -> ndarray:
    """The curves with these source ids. A block reference's id stands for all that is in it."""
    rows = [np.zeros(0, int)]
    for name in ids:
        # DXF handles are hexadecimal, in either case.
        found = drawing.curves_of.get(name, drawing.curves_of.get(name.upper()))
        if found is None:
            raise RendscopeError(f"no visible stroke has the id {name!r}")
        rows.append(np.array(found))
    return np.unique(np.concatenate(rows))


def curves_in_box(drawing: Drawing, index: Index, box: Sequence[float]) -> ndarray:
    """The curves that lie wholly in a box, less the pieces of entities that only pass through it."""
    low, high = np.sort(np.reshape(box, (2, 2)), axis=0)
    slack = _BOX_SLACK * (high - low).max()

    def within(points: ndarray) -> ndarray:
        return ((points >= low - slack) & (points <= high + slack)).all(-1)

    inside = within(index.boxes[:, :2]) & within(index.boxes[:, 2:])
    rows = np.flatnonzero(inside)
    strokes = index.strokes.take(index.stroke_of[rows])
    ends = as_points(index.centre + strokes.origin + np.outer([-1, 1], strokes.axis))
    # A line of its own may be a symbol's side that continues a wall, so only one entity's run is judged here.
    run = index.stroke_of * len(drawing.source_ids) + drawing.ink.source
    kept = rows[within(ends).any(0) | strokes.ring | ~np.isin(run[rows], run[~inside])]
    # Without a side that is drawn by a passing entity, the symbol would be smaller.
    if len(kept) and abs(enclosing(index.boxes[kept]) - enclosing(index.boxes[rows])).max() <= 10 * slack:
        return kept
    return rows
