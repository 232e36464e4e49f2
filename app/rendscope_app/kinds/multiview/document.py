"""One object that is open in the window: its views, their corrections and its cloud."""

from __future__ import annotations

from collections import deque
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
from rendscope_app.model.exports import Export, Writer, by_worker
from rendscope_app.model.selection import Pick

if TYPE_CHECKING:
    from rendscope.multiview.corrections import Corrections
    from rendscope.multiview.documents import Drawings
    from rendscope.multiview.edits import Edit
    from rendscope.multiview.sampler import Sample
    from rendscope.multiview.sheets.sheet import Sheet
    from rendscope.workspace.saving import Entry
    from rendscope_app.kinds.multiview.sampling import Changes, Result, Settings, Views

_MOST_KEPT = 4


class MultiviewDocument(Document):
    NAME, TITLE, ICON = "views", "Views and meshes", "images"
    SUFFIXES = *kinds.PAGES, ".json", *kinds.MESHES
    PAGE = "rendscope_app.kinds.multiview.page:MultiviewPage"
    PURPOSE = (
        "Turn views into a solid",
        "A dimensioned sheet gives a STEP file. Scans and photos give a shape.",
    )
    SAMPLES = "bracket.pdf", "aeroplane"
    content: Views
    results: Result
    changes: History[Changes]
    _earlier: deque[Result]  # so that undoing needs no new search
    _listed: tuple[Views | None, tuple[Edit, ...]] = None, ()  # what the selection is of
    shaded = False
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
        return self.changes if self.loaded else None

    @property
    def settings(self) -> Settings:
        from rendscope_app.kinds.multiview.sampling import Settings

        return Settings(self.changes.value, self.points, self.method, self.shaded)

    @property
    def drawings(self) -> Drawings:
        return self.changes.value.drawings

    @property
    def sheet(self) -> Sheet | None:
        """The page's strokes as they are shown, if it has any."""
        return self.results.sheet or self.content.unread

    @property
    def takes_corrections(self) -> bool:
        return bool(self.drawings.figures) and not self.content.truth

    @property
    def is_in_step(self) -> bool:
        """Whether the results have the figures that the latest edit has left."""
        return self.results.settings.changes.edits.steps == self.drawings.edits.steps

    @property
    def corrections(self) -> Corrections:
        """The pose and strokes of every figure, whether or not a person has touched it."""
        changes = self.changes.value if self.is_in_step else self.results.settings.changes
        return {**self.results.solution.as_corrections(), **changes.corrections}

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
        self.changes, self._beside = History(content.hull.settings.changes), content.beside
        self._earlier, self.shaded = deque(maxlen=_MOST_KEPT), self.results.sheet is not None
        # Cameras that were saved with no such choice looked at the views side by side.
        is_read = self.results.sheet or self.results.solution.problem
        self.view.setdefault("sheet", bool(is_read) and "cameras" not in self.view)
        if content.unfit:
            return "the sheet has changed, and your edits to it no longer fit; they are kept in the workspace"
        if not (entry and entry.corrections and (content.unplaced or content.digest != entry.digest)):
            return ""
        fit, kept = len(self.changes.value.corrections), "; the others are kept" if content.unplaced else ""
        return f"the views have changed; {fit} of {fit + len(content.unplaced)} corrections fit{kept}"

    def analyse(self) -> None:
        """Sample a new cloud, unless one has been made with these settings. An edited sheet shows its hull first."""
        from rendscope_app.kinds.multiview.sampling import compute

        def done(result: Result) -> None:
            self._earlier.append(self.results)
            self.results, self.cast = result, None
            self.analyse()
            self.state.refresh(self)

        self.state.jobs.cancel(self, "sample")
        if (settings := self.settings) == self.results.settings:
            return
        if known := next((each for each in self._earlier if each.settings == settings), None):
            return done(known)
        settings = settings if self.is_in_step else replace(settings, method="hull", shaded=False)
        self.start(
            "sample", partial(compute, settings, self.content.truth, self.results, self.state.device), done
        )

    def revise(self) -> None:
        if self.loaded:
            self.analyse()

    def relist(self, pick: Pick | None) -> Pick | None:
        """A selection of figures ends when they are edited, and any selection when the files are read again."""
        (views, steps), self._listed = self._listed, (self.content, self.results.settings.changes.edits.steps)
        holds = pick and views is self.content and (pick.kind == "stroke" or steps == self._listed[1])
        return pick if holds else None

    def cancelled(self) -> None:
        """Go back to what the cloud shows. Changes that it had not caught up with can be redone."""
        if not self.loaded:
            return super().cancelled()
        shown, changes = self.results.settings, self.changes
        self.points, self.method, self.shaded = shown.points, shown.method, shown.shaded
        while changes.value != shown.changes and shown.changes in changes.done:
            changes.undo()
        while changes.value != shown.changes and shown.changes in changes.undone:
            changes.redo()
        self.state.revise(self)

    def change(self, corrections: Corrections, drawings: Drawings | None = None) -> None:
        from rendscope_app.kinds.multiview.sampling import Changes

        if (changes := Changes.of(drawings or self.drawings, corrections)) != self.changes.value:
            self.changes.push(changes)
            self.state.revise(self)

    def reset(self) -> None:
        from rendscope.multiview.edits import NO_EDITS

        self.change({}, self.drawings.edited(NO_EDITS))

    def set_longest(self, longest: float | None) -> None:
        self.state.jobs.finish("edit")
        edits = replace(self.drawings.edits, longest=longest)
        self.change(self.changes.value.corrections, self.drawings.edited(edits))

    def edit_sheet(self, step: Edit) -> None:
        from rendscope.multiview.corrections import carried

        self.state.jobs.finish("edit")
        before = self.drawings
        edits = replace(before.edits, steps=(*before.edits.steps, step))

        def done(after: Drawings) -> None:
            if self.drawings is before:  # nothing was undone meanwhile
                self.change(carried(self.changes.value.corrections, before.figures, after.figures), after)

        self.start("edit", lambda _: before.edited(edits), done, "Editing the sheet")

    @property
    def differs_from_beside(self) -> bool:
        """Whether its changes are not yet those that are saved beside its pages."""
        return self.loaded and not self.content.truth and self.changes.value != self._beside

    def save_beside(self) -> bool:
        from rendscope.multiview.corrections import save_corrections, save_edits

        try:
            if self.differs_from_beside:
                save_corrections(self.drawings.figures, self.changes.value.corrections)
                save_edits(self.drawings.pages, self.drawings.edits)
                self._beside = self.changes.value
                if self.key not in self.state.kept:
                    self.mark_saved()
                self.state.edited.emit()
        except OSError as error:
            self.state.failed.emit(self.path, f"the corrections were not saved: {cause_of(error)}")
        return self.loaded and not self.content.truth

    def stored_work(self) -> Callable[[], dict[str, Any]]:
        from rendscope.workspace.corrections import record_of, with_edits

        views, changes = self.content, self.changes.value

        def fields() -> dict[str, Any]:
            record = record_of(changes.corrections, changes.drawings.figures, views.unplaced)
            return {"digest": views.digest, "corrections": with_edits(record, changes.edits, views.unfit)}

        return fields

    @property
    def part_obstacle(self) -> str:
        """Why its solid cannot be opened as a part."""
        has_faces = (solid := self.results.solid) and solid.step
        return self._obstacle or ("" if has_faces else "No solid of planes, cylinders and cones was found.")

    @property
    def _obstacle(self) -> str:
        if self.problem or not self.results.sampler:
            return "The views make no solid."
        return "The work on it is still under way." if self.state.jobs.of(self) else ""

    def writer(self) -> Writer:
        """It writes the cloud or the solid, by the file's type."""
        from rendscope.export.clouds import export_solid
        from rendscope.multiview.reconstruction import framed

        sampler = self.results.sampler
        points = framed(self.results.cloud.points, sampler.rig) if sampler else self.results.cloud.points
        return by_worker(partial(export_solid, points=points, sampler=sampler))  # type: ignore[arg-type]

    def exports(self) -> list[Export]:
        from rendscope.export.clouds import STEP_SUFFIXES, SUFFIXES, SURFACE_SUFFIX

        write, obstacle, solid = self.writer(), self._obstacle, self.results.solid
        size = "Its size is not known" if self.results.size_mm is None else "In millimetres"
        faces = "true planes and cylinders" if solid and solid.step else "a flat face for each triangle"
        return [
            Export("Point cloud", "Centred, with a longest side of 1.", "object", SUFFIXES, write, obstacle),
            Export(
                "Closed mesh", f"The solid's surface. {size}.", "object", [SURFACE_SUFFIX], write, obstacle
            ),
            Export(
                "Solid", f"For a CAD system, with {faces}. {size}.", "object", STEP_SUFFIXES, write, obstacle
            ),
        ]
