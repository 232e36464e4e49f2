"""Workspace files: the open documents with a person's work on them."""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any

from rendscope import DEFAULT_LIKENESS, DEFAULT_THRESHOLD, LEAST_LIKENESS, WORKSPACE_SUFFIX
from rendscope.progress import Progress, silent
from rendscope.readers.kinds import DRAWINGS
from rendscope.recognition.copies.records import reading, write_record
from rendscope.runtime.files import check_output
from rendscope.workspace.records import record_of, review_of
from rendscope.workspace.takeoff import Takeoff
from rendscope_resources import bundled_models


@dataclass
class Entry:
    """One document."""

    path: Path
    pages: tuple[Path, ...] = ()  # if it is one object's views
    digest: str = ""
    review: dict[str, Any] = field(default_factory=dict)
    corrections: dict[str, Any] = field(default_factory=dict)  # of views
    view: dict[str, Any] = field(default_factory=dict)  # the window's layout and cameras
    closed: bool = False  # its work is kept for when the file is opened again

    @staticmethod
    def of(takeoff: Takeoff) -> Entry:
        return Entry(takeoff.path, (), takeoff.digest, record_of(takeoff.review, takeoff.drawing))

    @property
    def is_drawing(self) -> bool:
        return not self.pages and self.path.suffix.lower() in DRAWINGS

    @property
    def has_work(self) -> bool:
        return bool(self.corrections or any(self.review.values()))

    def open(self, progress: Progress = silent) -> tuple[Takeoff, str]:
        """The drawing with the choices that still fit it, and a notice if it has changed."""
        takeoff = Takeoff(self.path, progress)
        return takeoff, self.lay_on(takeoff)

    def lay_on(self, takeoff: Takeoff) -> str:
        takeoff.review, lost = review_of(self.review, takeoff.drawing)
        takeoff.saved, kept = takeoff.review, len(takeoff.review.choices)
        if not lost and self.digest in ("", takeoff.digest):
            return ""
        fate = f"; {kept} of {kept + lost} choices still fit and were kept" * bool(kept + lost)
        return f"the file has changed since it was reviewed{fate}"


@dataclass
class Workspace:
    entries: list[Entry]
    model: str | None = None
    part_model: str | None = None
    threshold: float = DEFAULT_THRESHOLD
    likeness: float = DEFAULT_LIKENESS
    window: dict[str, Any] = field(default_factory=dict)  # its layout

    @property
    def drawings(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.is_drawing and not entry.closed]

    @staticmethod
    def of(*takeoffs: Takeoff, **settings: Any) -> Workspace:
        return Workspace([Entry.of(takeoff) for takeoff in takeoffs], **settings)

    def save(self, path: str | PathLike[str]) -> None:
        path = Path(path)
        check_output(path, [entry.path for entry in self.entries], [WORKSPACE_SUFFIX])
        folder = path.resolve().parent

        def link(file: Path) -> list[str]:
            """From the workspace, for a project that is moved whole; then in full, for a workspace moved alone."""
            full = file.parent.resolve() / file.name
            near = os.path.relpath(full, folder) if full.drive == folder.drive else full
            return [Path(near).as_posix(), full.as_posix()]

        def model(name: str | None) -> str | list[str] | None:
            return name if name is None or name in bundled_models() else link(Path(name))

        files = [vars(e) | {"path": link(e.path), "pages": list(map(link, e.pages))} for e in self.entries]
        settings = {"threshold": self.threshold, "likeness": self.likeness, "window": self.window}
        models = {"model": model(self.model), "part_model": model(self.part_model)}
        write_record(path, "workspace", {**models, **settings, "files": files})

    @staticmethod
    def load(path: str | PathLike[str]) -> Workspace:
        folder = Path(path).resolve().parent

        def follow(link: list[str]) -> Path:
            places = [Path(os.path.normpath(folder / name)) for name in link]
            return next(filter(os.path.exists, places), places[0])

        def model(saved: str | list[str] | None) -> str | None:
            return saved if saved is None or isinstance(saved, str) else str(follow(saved))

        with reading(Path(path), "workspace") as saved:
            entries = [
                Entry(
                    follow(file["path"]),
                    tuple(map(follow, file["pages"])),
                    str(file["digest"]),
                    dict(file["review"]),
                    dict(file["corrections"]),
                    dict(file["view"]),
                    closed=bool(file["closed"]),
                )
                for file in saved["files"]
            ]
            for entry in entries:
                review_of(entry.review, None)
            if not (0 <= saved["threshold"] <= 1 and LEAST_LIKENESS <= saved["likeness"] <= 1):
                raise ValueError(saved["threshold"], saved["likeness"])
            models = model(saved["model"]), model(saved["part_model"])
            return Workspace(entries, *models, saved["threshold"], saved["likeness"], dict(saved["window"]))
