"""One drawing under review: what was found in it, what a person made of that, and the way back."""

from __future__ import annotations

from collections.abc import Sequence
from copy import copy as shallow_copy
from dataclasses import dataclass, field, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy import ndarray

from rendscope import DEFAULT_LIKENESS, DEFAULT_THRESHOLD, LEAST_LIKENESS
from rendscope.errors import RendscopeError
from rendscope.export.tables import write_table
from rendscope.geometry.curves import enclosing
from rendscope.geometry.drawing import Drawing
from rendscope.geometry.measuring import UNITS, Measure, quantity
from rendscope.progress import Progress, silent
from rendscope.readers.kinds import Input, PdfPage
from rendscope.recognition.copies.examples import Example
from rendscope.recognition.detection import Detection
from rendscope.runtime.files import check_output
from rendscope.runtime.reading import read
from rendscope.workspace.digests import digest_of
from rendscope.workspace.history import History
from rendscope.workspace.review import Item, Listing, Review

if TYPE_CHECKING:
    from rendscope.recognition.analysis import Analysis
    from rendscope.recognition.copies.finding import Finder


@dataclass(frozen=True)
class Copies:
    """The result of one search. A copy's label is its example's place, as examples can be renamed meanwhile."""

    examples: tuple[Example, ...] = ()
    least: float = LEAST_LIKENESS
    learned: bool = True
    found: Sequence[Detection] = ()


@dataclass
class Membership:
    """What a document keeps of the workspace that it came from."""

    hidden_classes: frozenset[str] = frozenset()
    bases: dict[Path, dict[str, Any]] = field(default_factory=dict)  # as `Workspace.bases`


class Takeoff:
    """One drawing, with what was found in it and a person's choices. Every edit can be undone.

    Attributes:
        path: Its file.
        drawing: The drawing.
        digest: A hash of the file and its external references, which tells whether they have changed.
        boxes: (curves, 4) the box of each curve.
        lengths: (curves,) the length of each curve.
        length_by_layer: The total length on each layer, in the file's units.
        history: The reviews that can be undone and redone.
        membership: What it keeps of the workspace that it came from.
        detections: What the model found in the last `run`.
        copies: What the last search for the examples found.
    """

    def __init__(
        self, path: str | PathLike[str], progress: Progress = silent, page: int | None = None
    ) -> None:
        """Read a drawing. Nothing is found in it until `run`.

        Args:
            path: An SVG, DXF, DWG or PDF file, or a `PdfPage`.
            progress: Is told each step's name and finished share, and may raise to cancel.
            page: The page of a PDF, from 1. Each page is a take-off of its own.
        """
        self.path: Path = Path(path)
        self.drawing: Drawing = read(path, progress, page)
        self.digest: str = digest_of([self.path, *filter(None, self.drawing.externals.values())])
        self.boxes: ndarray = self.drawing.curves.boxes()
        self.lengths: ndarray = self.drawing.curves.lengths()
        self.length_by_layer: dict[str, float] = self.drawing.length_by_layer
        self.history: History[Review] = History(Review())
        self.membership: Membership = Membership()
        self.detections: Sequence[Detection] = ()
        self.copies: Copies = Copies()
        self._listed: tuple[tuple[object, ...], Listing] | None = None

    @property
    def input(self) -> Input:
        """What its results are named by in an export."""
        return PdfPage(str(self.path), self.drawing.page) if self.drawing.page else str(self.path)

    @cached_property
    def finder(self) -> Finder:
        """Makes examples of this drawing's strokes, and searches it."""
        from rendscope.recognition.copies.finding import Finder

        return Finder(self.drawing)

    def __getstate__(self) -> dict[str, Any]:
        """A copy, or one that is sent to another process, makes its own index if it needs one."""
        state = {name: value for name, value in vars(self).items() if name != "finder"}
        return state | {"_listed": None, "history": shallow_copy(self.history)}

    @property
    def review(self) -> Review:
        """The choices, examples, measures and hidden layers. Every edit makes a new one."""
        return self.history.value

    @review.setter
    def review(self, review: Review) -> None:
        self.history.value = review

    @property
    def mm_per_unit(self) -> float | None:
        """The scale that was set, or else the file's, or None."""
        return self.review.mm_per_unit or self.drawing.mm_per_unit

    @property
    def unsaved(self) -> bool:
        """Whether the review differs from the one that was last marked as saved."""
        return self.history.unsaved

    def quantity(self, value: float, unit: str, power: int = 1) -> str:
        """A length or an area as text.

        Args:
            value: In the file's units.
            unit: "mm", "cm", "m", "in" or "ft". It is used if the scale is known.
            power: 1 for a length, and 2 for an area.
        """
        return quantity(value, self.mm_per_unit, unit, power)

    def size_of(self, measure: Measure, unit: str) -> str:
        """The length of a path, or the area within an outline, as text.

        Args:
            measure: The path or the outline.
            unit: "mm", "cm", "m", "in" or "ft". It is used if the scale is known.
        """
        return self.quantity(measure.area, unit, 2) if measure.closed else self.quantity(measure.length, unit)

    def export_quantities(self, path: str | PathLike[str], unit: str = "m") -> None:
        """Write the block counts, each layer's length and the measures.

        Args:
            path: A .csv file.
            unit: "mm", "cm", "m", "in" or "ft". It is used if the scale is known.
        """
        check_output(Path(path), [self.path], [".csv"])
        factor, unit = (self.mm_per_unit / UNITS[unit], unit) if self.mm_per_unit else (1, "units")
        rows: list[tuple[str, str, float, str]] = [
            *(("block", name, count, "") for name, count in self.drawing.block_counts.items()),
            *(("layer", name, total * factor, unit) for name, total in self.length_by_layer.items()),
        ]
        for place, measure in enumerate(self.review.measures):
            rows += [("area", measure.title(place), measure.area * factor**2, f"{unit}2")] * measure.closed
            rows += [("length", measure.title(place), measure.length * factor, unit)]
        columns = "kind", "name", "value", "unit"
        write_table(Path(path), columns, (dict(zip(columns, row)) for row in rows))

    def run(
        self,
        model: str | PathLike[str] | None = None,
        likeness: float = DEFAULT_LIKENESS,
        device: str = "auto",
        progress: Progress = silent,
    ) -> None:
        """Run the model on the layers that are not hidden, and search for the examples.

        Args:
            model: A bundled model's name or a model file. None is `DEFAULT_MODEL`.
            likeness: The minimum likeness. Below 0.9, look-alikes are sought too.
            device: "auto", "cpu" or "cuda".
            progress: Is told each step's name and finished share, and may raise to cancel.
        """
        from rendscope.recognition.layers import analyse_without

        analysis = analyse_without(
            self.drawing, self.review.hidden_layers, model, device, progress, likeness < DEFAULT_LIKENESS
        )
        self.detections, self.copies = analysis.detections, self.search(likeness, analysis, progress)

    def needs_search(self, likeness: float, has_analysis: bool) -> bool:
        """Whether `copies` is out of date for the examples.

        Args:
            likeness: The minimum likeness that is wanted.
            has_analysis: Whether a new search could be given an analysis.
        """
        copies, wanted = self.copies, [id(example.curves) for example in self.review.examples]
        blind = likeness < DEFAULT_LIKENESS and has_analysis and not copies.learned
        # A search for look-alikes settles poses otherwise, so it cannot stand in for a strict one.
        other_kind = (likeness < DEFAULT_LIKENESS) != (copies.least < DEFAULT_LIKENESS)
        return bool(wanted) and (
            wanted != [id(example.curves) for example in copies.examples] or other_kind or blind
        )

    def search(self, likeness: float, analysis: Analysis | None, progress: Progress = silent) -> Copies:
        """The copies of the examples, to be kept as `copies`. It changes nothing, so any thread may call it.

        Args:
            likeness: The minimum likeness. Below 0.9, look-alikes are sought too.
            analysis: The drawing's analysis, whose features propose look-alikes.
            progress: Is told each step's name and finished share, and may raise to cancel.
        """
        examples, alike = self.review.examples, likeness < DEFAULT_LIKENESS
        if not examples:
            return Copies()
        least, analysis = (LEAST_LIKENESS, analysis) if alike else (DEFAULT_LIKENESS, None)
        numbered = [replace(example, label=str(number)) for number, example in enumerate(examples)]
        return Copies(examples, least, bool(analysis), self.finder.find(numbered, least, analysis, progress))

    def items(
        self,
        threshold: float = DEFAULT_THRESHOLD,
        likeness: float = DEFAULT_LIKENESS,
        everywhere: bool = False,
    ) -> list[Item]:
        """The choices, rejected ones too, and the detections and copies that score enough, best first.

        Args:
            threshold: The minimum score of a detection.
            likeness: The minimum likeness of a copy.
            everywhere: Whether to include items outside the counting box and on hidden layers.
        """
        review, made_from = self.review, (self.review, self.detections, self.copies)
        if not self._listed or any(old is not new for old, new in zip(self._listed[0], made_from)):
            labels = {id(example.curves): example.label for example in review.examples}
            found = [
                Item.of(copy, label=labels[key], origin="example")
                for copy in self.copies.found
                if (key := id(self.copies.examples[int(copy.label)].curves)) in labels
            ]
            found += [Item.of(d, label=review.names.get(d.label, d.label)) for d in self.detections]
            self._listed = made_from, Listing(self.drawing, self.lengths, review, found)
        return self._listed[1].items(threshold, likeness, everywhere)

    def counted(self, threshold: float = DEFAULT_THRESHOLD, likeness: float = DEFAULT_LIKENESS) -> list[Item]:
        """The items that are neither rejected nor of a class that its workspace has switched off.

        Args:
            threshold: The minimum score of a detection.
            likeness: The minimum likeness of a copy.
        """
        items, hidden = self.items(threshold, likeness), self.membership.hidden_classes
        return [item for item in items if item.status != "rejected" and item.label not in hidden]

    def change(self, review: Review | None = None, **fields: Any) -> None:
        """Make an edit that can be undone.

        Args:
            review: A whole review. None is the present one.
            **fields: New values for some of its fields, such as `hidden_layers` or `measures`.
        """
        review = replace(review or self.review, **fields)
        if review != self.review or review.hidden_layers != self.review.hidden_layers:
            self.history.push(review)

    def undo(self) -> None:
        """Take the last edit back."""
        self.history.undo()

    def redo(self) -> None:
        """Make the last edit that was undone again."""
        self.history.redo()

    def accept(self, items: Sequence[Item], label: str | None = None) -> None:
        """Count some items, whatever their scores.

        Args:
            items: Some of `items()`.
            label: A new class for them.
        """
        self.change(self.review.decided(items, "accepted", label))

    def reject(self, items: Sequence[Item]) -> None:
        """Stop counting some items.

        Args:
            items: Some of `items()`.
        """
        self.change(self.review.decided(items, "rejected"))

    def reopen(self, items: Sequence[Item]) -> None:
        """Take back the choices on some items. One that was added is removed.

        Args:
            items: Some of `items()`.
        """
        self.change(self.review.decided(items, "open"))

    def add(self, label: str, *groups: Sequence[int] | ndarray) -> None:
        """Count strokes that nothing found, as accepted items.

        Args:
            label: Their class.
            *groups: For each item, its rows of `Drawing.curves`.
        """
        items = []
        for rows in map(np.unique, groups):
            if not len(rows):
                raise RendscopeError("an item needs at least one stroke")
            box, sources = tuple(enclosing(self.boxes[rows]).tolist()), tuple(self.drawing.sources_of(rows))
            items.append(Item(label, 1.0, box, rows, rows[:0], sources, origin="person"))
        self.accept(items)

    def mark(self, label: str, box: Sequence[float]) -> None:
        """An accepted item that is only a box, for a symbol in a scan or a picture, which has no strokes.

        Args:
            label: Its class.
            box: [x0, y0, x1, y1], in the file's coordinates.
        """
        x0, y0, x1, y1 = np.sort(np.reshape(box, (2, 2)).astype(float), axis=0).ravel().tolist()
        self.accept([Item(label, 1.0, (x0, y0, x1, y1), np.zeros(0, int), np.zeros(0, int), origin="person")])

    def without_marks(self) -> Takeoff:
        """A copy with only the choices that have strokes, which are all that a model can learn from."""
        takeoff = shallow_copy(self)
        takeoff.review = replace(self.review, choices=tuple(c for c in self.review.choices if len(c.curves)))
        return takeoff

    def add_examples(self, *examples: Example) -> None:
        """Add examples, whose copies the next `run` finds.

        Args:
            *examples: Such as those of `finder.example` or `load_examples`.
        """
        known = [example.record() for example in self.review.examples]
        self.change(examples=(*self.review.examples, *(e for e in examples if e.record() not in known)))

    def set_same_size(self, place: int, same_size: bool) -> None:
        """Say whether an example's copies must be of its own size.

        Args:
            place: Its position in `review.examples`.
            same_size: Whether they must.
        """
        examples = list(self.review.examples)
        # Copies are tied to their example's curves, so new curves ask for a new search.
        examples[place] = Example(examples[place].label, examples[place].curves[:], same_size)
        self.change(examples=tuple(examples))

    def rename(self, old: str, new: str) -> None:
        """Rename a whole class.

        Args:
            old: Its name now.
            new: Its new name. Another class's name joins the two.
        """
        if old != new:
            self.change(self.review.renamed(old, new))

    def set_scale(self, measure: Measure, length: float, unit: str) -> None:
        """Set the scale from a known length.

        Args:
            measure: A path in the drawing.
            length: How long it really is.
            unit: That length's unit: "mm", "cm", "m", "in" or "ft".
        """
        if not (measure.length > 0 and 0 < length < np.inf):
            raise RendscopeError("a scale needs two different points and a length above zero")
        self.change(mm_per_unit=length * UNITS[unit] / measure.length)
