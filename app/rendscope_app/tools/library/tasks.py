"""What the Library mode has done in workers. The window loads none of it itself.

A document goes by its id, as its row changes when the library is indexed meanwhile.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy import ndarray

from rendscope.errors import RendscopeError
from rendscope.multiview.excerpts import Excerpt, Paths, as_suffix
from rendscope.progress import Progress
from rendscope.retrieval import KINDS
from rendscope.runtime.files import version_of
from rendscope_app.tools.library.records import Card, Map, Preview

if TYPE_CHECKING:
    from rendscope.retrieval.catalogue import Catalogue, Match
    from rendscope.retrieval.library import Library


@lru_cache(1)
def _catalogue(path: Path, version: object) -> Catalogue:
    from rendscope.retrieval.catalogue import Catalogue

    return Catalogue(path)


@lru_cache(1)
def _library(path: Path, version: object, device: str) -> Library:
    from rendscope.retrieval.library import Library

    return Library(path, device)


def _row(catalogue: Catalogue, key: int) -> int:
    if key not in catalogue.ids:
        raise RendscopeError("the library has changed since it was opened; open it again")
    return catalogue.ids.index(key)


def _cards(catalogue: Catalogue, matches: Sequence[Match]) -> list[Card]:
    from rendscope.retrieval.catalogue import darkness_of, short_name

    cards = []
    for (file, score, kind, row), png in zip(matches, catalogue.thumbnails([each.row for each in matches])):
        name, pages = short_name(file), catalogue.pages(row)
        cards.append(
            Card(catalogue.ids[row], file, name + as_suffix(pages), kind, score, darkness_of(png), pages)
        )
    return cards


def count(path: Path, progress: Progress) -> int:
    progress("Opening", 0)
    return len(_catalogue(path, version_of(path)))


def build(
    folder: Path, path: Path, model: str | None, device: str, progress: Progress
) -> tuple[str, dict[str, str]]:
    """Index a folder. Returns a summary in words, and the cause of each failure."""
    from rendscope.retrieval.indexing import index

    report = index(folder, path, model, device, progress)
    done = [f"{number:,} {name}" for name, number in report.counts.items() if number]
    return ", ".join(done), report.failures


def sample(path: Path, most: int, progress: Progress) -> list[Card]:
    held = _catalogue(path, version_of(path))
    rows = np.linspace(0, len(held) - 1, min(most, len(held))).round().astype(int).tolist()
    return _cards(held, [held.match(row, 0) for row in rows])


def search(path: Path, device: str, query: Paths, top: int, by: str, progress: Progress) -> list[Card]:
    progress("Searching", 0)
    library = _library(path, version_of(path), device)
    return _cards(library, library.search(query, top, by, progress))


def lay_out(path: Path, progress: Progress) -> Map:
    progress("Laying out the map", 0)
    from rendscope.retrieval import layout
    from rendscope.retrieval.catalogue import Catalogue

    held = Catalogue(path, with_vectors=True)
    names = [
        (held.file(row) if name == "." else name) + as_suffix(held.pages(row))
        for row, name in enumerate(held.names)
    ]
    kinds = np.array(list(map(KINDS.index, held.kinds)), np.uint8)
    return Map(np.array(held.ids), layout.lay_out(held.vectors, progress), kinds, names)


def locate(path: Path, key: int, progress: Progress) -> Path | Excerpt:
    held = _catalogue(path, version_of(path))
    return held.document(_row(held, key))


def preview(paths: Paths, beside: ndarray | None, progress: Progress) -> Preview:
    progress("Opening", 0)
    from rendscope_app.tools.library.previews import preview_of

    return preview_of(paths, beside, progress)


def export(out: Path, path: Path, query: Paths, cards: Sequence[Card], progress: Progress) -> None:
    progress("Saving", 0)
    from rendscope.retrieval.exporting import export_matches

    held = _catalogue(path, version_of(path))
    matches = [held.match(_row(held, card.id), card.score) for card in cards]
    export_matches(out, held, {query: matches})
