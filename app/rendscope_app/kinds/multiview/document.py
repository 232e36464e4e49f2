"""One object that is open in the window: its views, their corrections and its cloud."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rendscope import DEFAULT_POINTS
from rendscope.errors import cause_of
from rendscope.multiview import DEFAULT_METHOD
from rendscope.multiview.excerpts import as_suffix
from rendscope.progress import Progress
from rendscope.readers import kinds
from rendscope.workspace.history import History
from rendscope_app.model.document import Address, Document, Redirect
from rendscope_app.model.exports import Export, by_worker

if TYPE_CHECKING:
    from rendscope.multiview.corrections import Corrections
    from rendscope.multiview.sampler import Sample
    from rendscope.workspace.saving import Entry
    from rendscope_app.kinds.multiview.sampling import Result, Settings, Views


class MultiviewDocument(Document):
    NAME, TITLE, ICON = "views", "Views and meshes", "images"
    SUFFIXES = *kinds.PAGES, ".json", *kinds.MESHES
    PAGE = "rendscope_app.kinds.multiview.page:MultiviewPage"
    PURPOSE = "Turn views into a solid", "Scans, photos or a sheet of an object's views give its shape in 3D."
    content: Views
    results: Result
    edits: History[Corrections]
    points, method = DEFAULT_POINTS, DEFAULT_METHOD  # as last asked for; the results may be older
    sample, step = 0, 0  # step 0 shows the whole cloud
    cast: Sample | None = None  # a ray that a person chose, in place of the sample

    @classmethod
    def opens(cls, path: Path, asked: bool = False) -> bool:
        return path.is_dir() or super().opens(path) or (asked and path.suffix.lower() in kinds.DRAWINGS)

    @classmethod
    def addresses_of(cls, files: Sequence[Path]) -> list[Address]:
        """Images and vector sheets are joined into one object."""
        joined = tuple(
            p for p in files if p.suffix.lower() in kinds.IMAGES + kinds.DRAWINGS and not p.is_dir()
        )
        separate = [Address(path, (path,)) for path in files if path not in joined]
        return [Address(joined[0], joined), *separate] if joined else separate

    @classmethod
    def holds(cls, entry: Entry) -> bool:
        return bool(entry.pages)

    @property
    def files(self) -> list[Path]:
        within = [
            file for page in self.pages for file in page.glob("*") if file.suffix.lower() in kinds.PAGES
        ]
        return [*super().files, *within]

    @property
    def problem(self) -> str:
        return self.results.solution.problem or "" if self.loaded else ""

    @property
    def siblings(self) -> dict[str, tuple[int, ...]]:
        try:
            *objects, whole = (tuple(map(int, numbers)) for numbers in self.view["objects"])
        except (LookupError, TypeError, ValueError):  # it is no set, or its workspace's layout is damaged
            return {}
        titles = {
            f"Object {n} of {len(objects)}{as_suffix(pages)}": pages for n, pages in enumerate(objects, 1)
        }
        return titles | {"All pages as one object": whole}

    @property
    def history(self) -> History[Any] | None:
        return self.edits if self.loaded else None

    @property
    def settings(self) -> Settings:
        return replace(
            self.results.settings, corrections=self.edits.value, points=self.points, method=self.method
        )

    @property
    def corrections(self) -> Corrections:
        """The pose and strokes of every figure, whether or not a person has touched it."""
        return {**self.results.solution.as_corrections(), **self.edits.value}

    def read(self, progress: Progress) -> Views | Redirect:
        from rendscope_app.kinds.multiview.sampling import read_views

        stored = self.entry.corrections if self.entry else {}
        read = read_views(self.pages, self.address.numbers, stored, self.state.device, progress)
        if not isinstance(read, list):
            return read
        first = f"the pages show {len(read) - 1} objects; the first is open, and the toolbar lists the others"
        self.state.noted.emit(self.path, first)
        return Redirect(self.NAME, read[0], {"objects": read})

    def fill(self, content: Views) -> str:
        self.content, self.results, self.cast, entry = content, content.hull, None, self.entry
        self.edits, self._beside = History(content.hull.settings.corrections), content.drawings.saved
        if not (entry and entry.corrections and (content.unplaced or content.digest != entry.digest)):
            return ""
        fit, kept = len(self.edits.value), "; the others are kept" if content.unplaced else ""
        return f"the views have changed; {fit} of {fit + len(content.unplaced)} corrections fit{kept}"

    def analyse(self) -> None:
        """Sample a new cloud, unless the one in sight has these corrections, this method and as many points."""
        from rendscope_app.kinds.multiview.sampling import compute

        def done(result: Result) -> None:
            self.results, self.cast = result, None
            self.state.refresh(self)

        self.state.jobs.cancel(self, "sample")
        if self.settings != self.results.settings:
            views, device = self.content, self.state.device
            work = partial(compute, views.drawings, views.truth, self.settings, self.results, device)
            self.start("sample", work, done)

    def revise(self) -> None:
        if self.loaded:
            self.analyse()

    def cancelled(self) -> None:
        """Go back to what the cloud shows. Corrections that it had not caught up with can be redone."""
        if not self.loaded:
            return super().cancelled()
        shown = self.results.settings
        self.points, self.method = shown.points, shown.method
        while self.edits.value != shown.corrections and shown.corrections in self.edits.done:
            self.edits.undo()
        while self.edits.value != shown.corrections and shown.corrections in self.edits.undone:
            self.edits.redo()
        self.state.revise(self)

    @property
    def differs_from_beside(self) -> bool:
        """Whether its corrections are not yet those that are saved beside its pages."""
        return self.loaded and not self.content.truth and self.edits.value != self._beside

    def save_beside(self) -> bool:
        from rendscope.multiview.corrections import save_corrections

        try:
            if self.differs_from_beside:
                save_corrections(self.content.drawings.figures, self.edits.value)
                self._beside = self.edits.value
                if self.key not in self.state.kept:
                    self.mark_saved()
                self.state.edited.emit()
        except OSError as error:
            self.state.failed.emit(self.path, f"the corrections were not saved: {cause_of(error)}")
        return self.loaded and not self.content.truth

    def stored_work(self) -> Callable[[], dict[str, Any]]:
        from rendscope.workspace.corrections import record_of

        views, corrections = self.content, self.edits.value
        return lambda: {
            "digest": views.digest,
            "corrections": record_of(corrections, views.drawings.figures, views.unplaced),
        }

    def exports(self) -> list[Export]:
        from rendscope.export.clouds import SUFFIXES, SURFACE_SUFFIX, export_solid
        from rendscope.multiview.reconstruction import framed

        sampler = self.results.sampler
        busy = "The sampling is still under way." if self.state.jobs.of(self) else ""
        points = framed(self.results.cloud.points, sampler.rig) if sampler else self.results.cloud.points
        write = by_worker(partial(export_solid, points=points, sampler=sampler))  # type: ignore[arg-type]
        obstacle = "The views make no solid." if self.problem or not sampler else busy
        return [
            Export("Point cloud", "Centred, with a longest side of 1.", "object", SUFFIXES, write, obstacle),
            Export(
                "Closed mesh", "The surface of the same solid.", "object", [SURFACE_SUFFIX], write, obstacle
            ),
        ]
