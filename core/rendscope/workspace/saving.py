"""Workspace files: the open documents with a person's work on them."""

from __future__ import annotations

from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any

from rendscope import DEFAULT_LIKENESS, DEFAULT_THRESHOLD, LEAST_LIKENESS, WORKSPACE_SUFFIX
from rendscope.progress import Progress, silent
from rendscope.readers.kinds import DRAWINGS
from rendscope.recognition.copies.records import reading, write_record
from rendscope.runtime.files import check_output
from rendscope.runtime.links import Links
from rendscope.runtime.trust import OutsideError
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
    withheld: list[dict[str, Any]] = field(
        default_factory=list
    )  # documents left out by `load`, as it found them

    @property
    def drawings(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.is_drawing and not entry.closed]

    @staticmethod
    def of(*takeoffs: Takeoff, **settings: Any) -> Workspace:
        return Workspace([Entry.of(takeoff) for takeoff in takeoffs], **settings)

    def save(self, path: str | PathLike[str]) -> None:
        path = Path(path)
        check_output(path, [entry.path for entry in self.entries], [WORKSPACE_SUFFIX])
        links = Links(path)

        def model(name: str | None) -> str | list[str] | None:
            return name if name is None or name in bundled_models() else links.to(Path(name))

        files = [
            vars(e) | {"path": links.to(e.path), "pages": list(map(links.to, e.pages))} for e in self.entries
        ]
        settings = {"threshold": self.threshold, "likeness": self.likeness, "window": self.window}
        models = {"model": model(self.model), "part_model": model(self.part_model)}
        write_record(path, "workspace", {**models, **settings, "files": files + self.withheld})

    @staticmethod
    def load(path: str | PathLike[str], outside: bool | None = None) -> Workspace:
        """Files outside its folder that this user neither saved in it nor allowed raise an `OutsideError`.

        With `outside=True` they are allowed from now on. With `False` they are left out, and saving keeps their work.
        """
        links = Links(Path(path), bool(outside))

        def model(saved: str | list[str] | None) -> str | None:
            if saved is None or (isinstance(saved, str) and saved in bundled_models()):
                return saved
            return str(file) if (file := links.follow(saved)) else None

        with reading(Path(path), "workspace") as saved:
            if not (0 <= saved["threshold"] <= 1 and LEAST_LIKENESS <= saved["likeness"] <= 1):
                raise ValueError(saved["threshold"], saved["likeness"])
            models = model(saved["model"]), model(saved["part_model"])
            workspace = Workspace([], *models, saved["threshold"], saved["likeness"], dict(saved["window"]))
            for file in saved["files"]:
                review_of(file["review"], None)
                places = [links.follow(link) for link in [file["path"], *file["pages"]]]
                if len(found := list(filter(None, places))) < len(places):
                    workspace.withheld.append(file)
                    continue
                work = (
                    dict(file["review"]),
                    dict(file["corrections"]),
                    dict(file["view"]),
                    bool(file["closed"]),
                )
                workspace.entries.append(Entry(found[0], tuple(found[1:]), str(file["digest"]), *work))
        if links.refused and outside is None:
            raise OutsideError(list(dict.fromkeys(links.refused)))
        return workspace
