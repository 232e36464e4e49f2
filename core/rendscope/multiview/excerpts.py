"""How a caller names an object's views: by files, by a folder, or by some of their pages."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path


@dataclass(frozen=True)
class Excerpt:
    """Some pages of a PDF, a TIFF, a folder or several files, which show one object.

    Attributes:
        source: The file, the folder or the files.
        pages: From 1, through all the files in their order.
    """

    source: Paths
    pages: tuple[int, ...]

    def __str__(self) -> str:
        return f"{files_of(self)[0]}{as_suffix(self.pages)}"


Paths = str | PathLike[str] | Excerpt | Sequence[str | PathLike[str] | Excerpt]


def files_of(document: Paths) -> list[Path]:
    if isinstance(document, Excerpt):
        return files_of(document.source)
    if isinstance(document, str | PathLike):
        return [Path(document)]
    return [file for each in document for file in files_of(each)]


def pages_of(document: Paths) -> tuple[int, ...]:
    """None are named if all are meant."""
    if isinstance(document, Excerpt):
        return tuple(document.pages)
    if isinstance(document, str | PathLike):
        return ()
    if len(document) > 1 and any(isinstance(each, Excerpt) for each in document):
        raise ValueError("an excerpt cannot be joined with other paths")
    return pages_of(document[0]) if document else ()


def as_suffix(pages: Sequence[int]) -> str:
    """What follows a file's name where a person reads it."""
    return f", page{'s' * (len(pages) > 1)} {', '.join(map(str, pages))}" if pages else ""


def page_fields(pages: Sequence[int]) -> dict[str, object]:
    """For a result's JSON object. That of a whole file has no such field."""
    return {"page": pages[0], "pages": list(pages)} if pages else {}
