"""A drawing as it was read."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence, Sized
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy import ndarray

from rendscope.geometry.curves import Curves, Kind, enclosing


class Text(NamedTuple):
    text: str
    anchor: complex
    baseline: complex  # the reading direction, as long as a capital letter is high
    align: tuple[float, float]  # the anchor's place in the text's box: 0 left or bottom, 1 right or top
    layer: int
    colour: int
    drawn: bool = False  # curves or a picture show its letters already


class Picture(NamedTuple):
    data: bytes  # an encoded image
    matrix: ndarray  # (2, 3), from the unit square, whose origin is the image's top left corner
    layer: int


class Reference(NamedTuple):
    """One use of a DXF block, of an SVG element through `use`, or of a PDF form."""

    name: str
    source: str  # the start of the ids of all that is in it
    copies: int  # more than 1 in an array


@dataclass(frozen=True)
class Ink:
    """Curves, each with where it came from and how it looks."""

    curves: Curves
    source: ndarray  # (N,) into `Drawing.source_ids`
    layer: ndarray  # (N,) into `Drawing.layers`
    colour: ndarray  # (N,) 0xRRGGBB
    weight: ndarray  # (N,) the pen's width in any unit; half if dashed; 0 for a chain line: a centre or a cut
    area: ndarray  # (N,) the curves that outline one filled area share a number; -1 for none
    dashed: ndarray  # (N,) bool: its pen has gaps, as a chain line's has too

    def __len__(self) -> int:
        return len(self.curves)

    @staticmethod
    def join(parts: Sequence[Ink]) -> Ink:
        columns = zip(
            *((ink.source, ink.layer, ink.colour, ink.weight, ink.area, ink.dashed) for ink in parts)
        )
        return Ink(Curves.join([part.curves for part in parts]), *map(np.concatenate, columns))

    def __getitem__(self, rows: ndarray) -> Ink:
        return Ink(
            self.curves[rows],
            self.source[rows],
            self.layer[rows],
            self.colour[rows],
            self.weight[rows],
            self.area[rows],
            self.dashed[rows],
        )


@dataclass(frozen=True)
class Drawing:
    """A drawing's geometry, in the file's own coordinates. Only `ink` is analysed; the rest is only shown.

    Attributes:
        ink: The strokes, with each one's layer, pen and source.
        annotation: Hatches, dimensions, leaders and outlined text.
        source_ids: The ids of the file's entities, which `ink.source` indexes.
        layers: The names of the layers, which `ink.layer` indexes.
        y_down: Whether y grows down the page, as in SVG and PDF.
        mm_per_unit: The scale that the file declares, or None.
        texts: The text.
        pictures: The placed pictures.
        skipped: How many things of each kind were not read.
        references: The block references, nested ones too.
        externals: External references by the path that the file gives: where each was read from, or None if it is
            missing.
        page: The page of a PDF, from 1. None for any other file.
        pages: How many pages its file has.
    """

    ink: Ink
    annotation: Ink
    source_ids: list[str]
    layers: list[str]
    y_down: bool
    mm_per_unit: float | None = None
    texts: list[Text] = field(default_factory=list)
    pictures: list[Picture] = field(default_factory=list)
    skipped: dict[str, int] = field(default_factory=dict)
    references: list[Reference] = field(default_factory=list)
    externals: dict[str, Path | None] = field(default_factory=dict)
    page: int | None = None
    pages: int = 1

    @property
    def curves(self) -> Curves:
        """The geometry of `ink`. Results name a curve by its row here."""
        return self.ink.curves

    @cached_property
    def bounds(self) -> ndarray:
        """[x0, y0, x1, y1] of the centre lines; zeros if there are none."""
        return enclosing(self.curves.boxes()) if len(self.ink) else np.zeros(4)

    @cached_property
    def length(self) -> float:
        """The total length of the centre lines, in the file's units."""
        return float(self.curves.lengths().sum())

    @property
    def curve_counts(self) -> dict[str, int]:
        """How many curves there are of each type."""
        return {
            Kind(kind).name.lower(): int(count)
            for kind, count in enumerate(np.bincount(self.curves.kind))
            if count
        }

    @property
    def shown_only(self) -> dict[str, int]:
        """How many texts, pictures and annotations are shown but not analysed."""
        counts: dict[str, Sized] = {
            "text": self.texts,
            "picture": self.pictures,
            "annotation": np.unique(self.annotation.source),
        }
        return {what: len(items) for what, items in counts.items() if len(items)}

    @property
    def length_by_layer(self) -> dict[str, float]:
        """The total length on each layer that has strokes, in the file's units."""
        totals = np.bincount(self.ink.layer, self.curves.lengths(), len(self.layers))
        return {name: float(total) for name, total in zip(self.layers, totals) if total}

    @property
    def block_counts(self) -> dict[str, int]:
        """How often each block is placed, the most used first."""
        counts: Counter[str] = Counter()
        for reference in self.references:
            counts[reference.name] += reference.copies
        return dict(counts.most_common())

    @cached_property
    def curves_of(self) -> dict[str, list[int]]:
        """The curves of each source id, and of each reference."""
        found = defaultdict(list)
        for row, source in enumerate(self.ink.source.tolist()):
            name = self.source_ids[source]
            while name:
                found[name].append(row)
                name = name.rpartition("/")[0]
        return dict(found)

    def placements(self, block: str) -> list[ndarray]:
        """The rows of `curves` in each placement of a block that has any.

        Args:
            block: The block's name.
        """
        return [
            rows
            for reference in self.references
            if reference.name == block
            for rows in np.array_split(
                np.array(self.curves_of.get(reference.source, []), int), reference.copies
            )
            if len(rows)
        ]

    def sources_of(self, curves: ndarray) -> list[str]:
        """The ids of the entities that some curves came from, each once.

        Args:
            curves: Rows of `Drawing.curves`.
        """
        return list(dict.fromkeys(self.source_ids[source] for source in self.ink.source[curves]))
