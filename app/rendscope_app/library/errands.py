"""What the library's window has done in other processes, and what comes back. The window loads none of it itself.

A document goes by its id, as its row changes when the library is indexed meanwhile.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy import ndarray

from rendscope.errors import RendscopeError
from rendscope.progress import Progress
from rendscope.retrieval import KINDS
from rendscope.runtime.files import version_of

if TYPE_CHECKING:
    from rendscope.retrieval.catalogue import Catalogue, Match
    from rendscope.retrieval.library import Library


class Card(NamedTuple):
    id: int
    file: str
    name: str
    kind: str
    score: float
    darkness: ndarray  # its thumbnail


class Map(NamedTuple):
    ids: ndarray
    places: ndarray  # (N, 2)
    kinds: ndarray  # (N,) in `KINDS`
    names: Sequence[str]


@dataclass(frozen=True)
class Exhibit:
    name: str
    pictures: ndarray  # (N, SIDE, SIDE) what the embedder saw
    samples: ndarray  # (K, 3) of its surface; none if its figures make no solid
    triangles: ndarray  # (F, 3, 3), of a mesh or a part
    light: ndarray  # (F,)
    points: ndarray  # (P, 3), of drawings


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

    return [
        Card(catalogue.ids[row], file, short_name(file), kind, score, darkness_of(png))
        for (file, score, kind, row), png in zip(
            matches, catalogue.thumbnails([each.row for each in matches])
        )
    ]


def count(path: Path, progress: Progress) -> int:
    progress("Opening", 0)
    return len(_catalogue(path, version_of(path)))


def build(
    folder: Path, path: Path, model: str | None, device: str, progress: Progress
) -> tuple[str, dict[str, str]]:
    """What was done, in words, and the failures."""
    from rendscope.retrieval.indexing import index

    report = index(folder, path, model, device, progress)
    return ", ".join(
        f"{number:,} {name}" for name, number in report.counts.items() if number
    ), report.failures


def sample(path: Path, most: int, progress: Progress) -> list[Card]:
    from rendscope.retrieval.catalogue import Match

    held = _catalogue(path, version_of(path))
    rows = np.linspace(0, len(held) - 1, min(most, len(held))).round().astype(int).tolist()
    return _cards(held, [Match(held.file(row), 0, held.kinds[row], row) for row in rows])


def search(
    path: Path, device: str, query: Sequence[Path], top: int, by: str, progress: Progress
) -> list[Card]:
    progress("Searching", 0)
    library = _library(path, version_of(path), device)
    return _cards(library, library.search(query, top, by, progress))


def lay_out(path: Path, progress: Progress) -> Map:
    progress("Laying out the map", 0)
    from rendscope.retrieval import layout
    from rendscope.retrieval.catalogue import Catalogue

    held = Catalogue(path, with_vectors=True)
    names = [held.file(row) if name == "." else name for row, name in enumerate(held.names)]
    kinds = np.array(list(map(KINDS.index, held.kinds)), np.uint8)
    return Map(np.array(held.ids), layout.lay_out(held.vectors, progress), kinds, names)


def locate(path: Path, key: int, progress: Progress) -> Path:
    held = _catalogue(path, version_of(path))
    return held.readable(_row(held, key))


def exhibit(paths: Sequence[Path], beside: ndarray | None, progress: Progress) -> Exhibit:
    progress("Opening", 0)
    from rendscope_app.library.exhibits import exhibit_of

    return exhibit_of(paths, beside, progress)


def export(out: Path, path: Path, query: tuple[Path, ...], cards: Sequence[Card], progress: Progress) -> None:
    progress("Saving", 0)
    from rendscope.retrieval.catalogue import Match
    from rendscope.retrieval.exporting import export_matches

    held = _catalogue(path, version_of(path))
    matches = [Match(card.file, card.score, card.kind, _row(held, card.id)) for card in cards]
    export_matches(out, held, {query: matches})
