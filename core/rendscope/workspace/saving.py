"""Workspace files: the open documents with a person's work on them."""

from __future__ import annotations

import hashlib
import json
import uuid
from collections.abc import Hashable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from filelock import FileLock
from platformdirs import user_state_path

from rendscope import DEFAULT_LIKENESS, DEFAULT_THRESHOLD, LEAST_LIKENESS, WORKSPACE_SUFFIX
from rendscope.errors import FormatError
from rendscope.omissions import Omission, report_omissions
from rendscope.progress import Progress, silent
from rendscope.readers.kinds import DRAWINGS, PARTS, Input, PdfPage
from rendscope.recognition.copies.records import reading, write_record
from rendscope.runtime.files import check_output
from rendscope.runtime.links import Links
from rendscope.runtime.trust import OutsideError
from rendscope.workspace.merging import ConflictError, Merge, Record, Side
from rendscope.workspace.records import record_of, review_of, unplaced_review
from rendscope.workspace.takeoff import Membership, Takeoff
from rendscope_resources import bundled_models

if TYPE_CHECKING:
    from rendscope.workspace.part_review import ReviewedFeature

_LOCK_SECONDS = 30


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
    membership: Membership = field(default_factory=Membership, compare=False, repr=False)
    page: int | None = None  # if it is a page of a PDF, taken as a drawing, or the first of `excerpt`
    excerpt: tuple[int, ...] = ()  # the pages of one object's views, from 1, if they are of a set of sheets

    @staticmethod
    def of(takeoff: Takeoff) -> Entry:
        review = record_of(takeoff.review, takeoff.drawing, takeoff.lengths)
        return Entry(
            takeoff.path, (), takeoff.digest, review, membership=takeoff.membership, page=takeoff.drawing.page
        )

    @property
    def is_drawing(self) -> bool:
        return not self.pages and (self.page is not None or self.path.suffix.lower() in DRAWINGS)

    @property
    def input(self) -> Input:
        return PdfPage(str(self.path), self.page) if self.page else str(self.path)

    @property
    def has_work(self) -> bool:
        return bool(self.corrections or any(self.review.values()))

    def open(self, progress: Progress = silent) -> tuple[Takeoff, str]:
        """The drawing with the choices that still fit it, and a notice if it has changed."""
        takeoff = Takeoff(self.path, progress, self.page)
        return takeoff, self.lay_on(takeoff)

    def features(
        self,
        model: str | None = None,
        threshold: float = DEFAULT_THRESHOLD,
        device: str = "auto",
        progress: Progress = silent,
    ) -> list[ReviewedFeature]:
        """Those of a part that count: accepted, or found by `model` with a score of `threshold` and not rejected."""
        from rendscope.recognition.machining import analyse_part
        from rendscope.workspace.part_review import PartReview

        analysis = analyse_part(self.path, model, device, progress)
        review = PartReview.of(self.review, analysis.part)
        if review.unplaced:
            report_omissions([Omission(str(self.path), "choice whose faces are gone", len(review.unplaced))])
        return [each for each in review.features(analysis, threshold) if each.status != "rejected"]

    def lay_on(self, takeoff: Takeoff) -> str:
        review, shift = review_of(self.review, takeoff.drawing, self.digest == takeoff.digest)
        takeoff.history.reset(review)
        takeoff.membership = self.membership
        fit, waiting = len(review.choices), review.unplaced_count
        if not waiting and self.digest in ("", takeoff.digest):
            return ""
        clauses = ["the file has changed since it was reviewed"]
        if shift.any():
            clauses.append(f"it has moved by {shift[0]:.6g}, {shift[1]:.6g}, and the review with it")
        if fit or waiting:
            clauses.append(f"{fit} of {fit + waiting} choices fit")
        if waiting:
            clauses.append("the others are kept, and come back when they fit")
        return "; ".join(clauses)


@dataclass
class Workspace:
    """The documents of a `.rendscope` file, with the work on them.

    Attributes:
        entries: One for each document, closed ones too.
        model: The model for drawings. None is the default.
        part_model: The model for parts. None is the default.
        threshold: The minimum score of a detection that counts.
        likeness: The minimum likeness of a copy that counts.
        window: The window's layout.
        withheld: The documents that `load` left out, as it found them.
        bases: For each file that it was loaded from or saved to, what it held then. Saving applies only what has
            changed since.
    """

    entries: list[Entry]
    model: str | None = None
    part_model: str | None = None
    threshold: float = DEFAULT_THRESHOLD
    likeness: float = DEFAULT_LIKENESS
    window: dict[str, Any] = field(default_factory=dict)
    withheld: list[dict[str, Any]] = field(default_factory=list)
    bases: dict[Path, Record] = field(default_factory=dict, compare=False, repr=False)

    @property
    def drawings(self) -> list[Entry]:
        """The open drawings. An entry's `open()` gives its `Takeoff`, and a notice if the file has changed."""
        return [entry for entry in self.entries if entry.is_drawing and not entry.closed]

    @property
    def parts(self) -> list[Entry]:
        """The open parts. An entry's `features()` gives the features that count."""
        return [e for e in self.entries if e.path.suffix.lower() in PARTS and not (e.pages or e.closed)]

    @property
    def hidden_classes(self) -> frozenset[str]:
        """The classes that are switched off, and do not count."""
        names = self.window.get("hidden_classes")
        return frozenset(map(str, names if isinstance(names, list) else ()))

    @staticmethod
    def of(*takeoffs: Takeoff, **settings: Any) -> Workspace:
        """A workspace that holds some take-offs.

        Args:
            *takeoffs: The drawings, with their reviews.
            **settings: Values for other fields, such as `model` and `threshold`.
        """
        workspace = Workspace([Entry.of(takeoff) for takeoff in takeoffs], **settings)
        if hidden := {label for takeoff in takeoffs for label in takeoff.membership.hidden_classes}:
            workspace.window = {"hidden_classes": sorted(hidden)} | workspace.window
        return workspace

    def save(self, path: str | PathLike[str], prefer: Side | None = None) -> bool:
        """Write it. If it or one of its take-offs came from this file, what others have saved there since is kept.

        Args:
            path: A .rendscope file.
            prefer: Whose change stands where both changed the same thing: "mine" or "theirs".

        Returns:
            Whether the file also holds changes that were saved elsewhere.

        Raises:
            ConflictError: Both changed the same thing, and there is no `prefer`.
        """
        path = Path(path)
        check_output(path, [entry.path for entry in self.entries], [WORKSPACE_SUFFIX])
        place, holders = path.resolve(), [self.bases, *(entry.membership.bases for entry in self.entries)]
        base = next((bases[place] for bases in holders if place in bases), None)
        # The id tells a later state of this workspace from another one that has taken its name.
        mine = self._record(path) | {"id": uuid.uuid4().hex if base is None else base.get("id")}
        with _locked(place):
            merged = mine if base is None or not path.exists() else _merged(path, base, mine, prefer)
            write_record(path, "workspace", merged)
        for bases in holders:
            bases[place] = mine | {"id": merged["id"]}
        return merged is not mine

    def _record(self, path: Path) -> Record:
        links = Links(path)

        def model(name: str | None) -> str | list[str] | None:
            return name if name is None or name in bundled_models() else links.to(Path(name))

        files = [
            {"path": links.to(entry.path), "pages": list(map(links.to, entry.pages))}
            | {name: getattr(entry, name) for name in ("digest", "review", "corrections", "view", "closed")}
            | ({"page": entry.page} if entry.page else {})
            | ({"excerpt": entry.excerpt} if entry.excerpt else {})
            for entry in self.entries
        ]
        settings = {"threshold": self.threshold, "likeness": self.likeness, "window": self.window}
        models = {"model": model(self.model), "part_model": model(self.part_model)}
        return _as_json({**models, **settings, "files": files + self.withheld})

    @staticmethod
    def load(path: str | PathLike[str], outside: bool | None = None) -> Workspace:
        """Read a workspace. Its documents are not opened.

        Args:
            path: A .rendscope file.
            outside: What to do with files outside its folder that this user neither saved in it nor allowed. True
                allows them from now on. False leaves them out, and saving keeps their work.

        Raises:
            OutsideError: It names such files, and `outside` is None.
        """
        links = Links(Path(path), bool(outside))

        def model(saved: str | list[str] | None) -> str | None:
            if saved is None or (isinstance(saved, str) and saved in bundled_models()):
                return saved
            return str(file) if (file := links.follow(saved)) else None

        with reading(Path(path), "workspace") as saved:
            _check(saved)
            models = model(saved["model"]), model(saved["part_model"])
            workspace = Workspace([], *models, saved["threshold"], saved["likeness"], dict(saved["window"]))
            workspace.bases[Path(path).resolve()] = _as_json(saved)
            for file in saved["files"]:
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
                membership = Membership(workspace.hidden_classes, dict(workspace.bases))
                entry = Entry(
                    found[0], tuple(found[1:]), str(file["digest"]), *work, membership, file.get("page")
                )
                entry.excerpt = tuple(map(int, file.get("excerpt", ())))
                workspace.entries.append(entry)
        if links.refused and outside is None:
            raise OutsideError(list(dict.fromkeys(links.refused)))
        return workspace


def _as_json(record: Record) -> Record:
    """A copy as the file would give it back, with lists for tuples."""
    return json.loads(json.dumps(record))


def _check(saved: Record) -> None:
    if not (0 <= saved["threshold"] <= 1 and LEAST_LIKENESS <= saved["likeness"] <= 1):
        raise ValueError(saved["threshold"], saved["likeness"])
    for file in saved["files"]:
        unplaced_review(file["review"])
        if not isinstance(page := file.get("page", 1), int) or page < 1:
            raise ValueError(page)


def _merged(path: Path, base: Record, mine: Record, prefer: Side | None) -> Record:
    """`mine` itself if the file is still as `base` has it."""
    links = Links(path)

    def file_key(file: Record) -> Hashable:
        return *(links.follow(link) or link[1] for link in [file["path"], *file["pages"]]), file.get("page")

    try:
        with reading(path, "workspace") as theirs:
            if all(theirs.get(name) == base.get(name) for name in mine):
                return mine
            _check(theirs)
            common = base if theirs.get("id") == base.get("id") else {}
            return Merge(file_key, prefer).workspace(common, mine, theirs) | {"id": theirs.get("id")}
    except FormatError as error:
        if prefer == "mine":
            return mine
        if prefer:
            raise
        raise ConflictError(f"it was changed elsewhere meanwhile: {error}") from error


@contextmanager
def _locked(place: Path) -> Iterator[None]:
    """Keeps this user's other programs from saving between the reading and the writing of a workspace."""
    name = hashlib.sha256(bytes(place)).hexdigest()[:2]
    with ExitStack() as stack:
        with suppress(OSError):  # work is saved even with nowhere to keep a lock
            folder = user_state_path("rendscope", appauthor=False) / "locks"
            stack.enter_context(FileLock(folder / name, _LOCK_SECONDS))
        yield
