"""Which files make one object, and reading their figures."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import cv2

from rendscope import limits
from rendscope.errors import FormatError, RendscopeError, ViewsError, cause_of
from rendscope.multiview import calibration, clues, literal
from rendscope.multiview.corrections import Corrections, changed_since, load_corrections, load_edits
from rendscope.multiview.edits import NO_EDITS, Edits
from rendscope.multiview.figures import Figure, find_figures
from rendscope.multiview.fitting import NOTE_COST, Solution
from rendscope.multiview.frames import Frame, are_frames, find_frame, tidied
from rendscope.multiview.sheets.editing import edited, unread_sheet
from rendscope.multiview.sheets.pages import sheet_on
from rendscope.multiview.sheets.painting import painted
from rendscope.multiview.sheets.sheet import Sheet
from rendscope.multiview.sheets.solving import solve_sheet
from rendscope.multiview.solving import solve
from rendscope.omissions import report_omissions
from rendscope.progress import Progress, silent
from rendscope.readers import kinds
from rendscope.readers.dwg import why_passed_over
from rendscope.readers.pages import INK_LEVEL, Page, listed, page_count, read_pages
from rendscope.runtime.folders import pages_passed_over


@dataclass(frozen=True)
class Drawings:
    """One object's figures, or else its calibrated views."""

    figures: Sequence[Figure]
    names: dict[Path, str]
    saved: Corrections
    calibrated: Solution | None = None
    pages: Sequence[Page] = ()  # that the figures were sought on
    passed: Sequence[Page] = ()  # the document's other pages that have figures
    sheet: Sheet | None = None  # if the figures are those of one page that was read as vectors
    edits: Edits = NO_EDITS  # that its sheet and figures have already
    unedited: Drawings | None = None

    def edited(self, edits: Edits) -> Drawings:
        """With these edits in place of its own. Raises `ViewsError` if they do not fit."""
        if edits.steps == self.edits.steps:
            return replace(self, edits=edits) if edits != self.edits else self
        first = self.unedited or self
        if not edits.steps:
            return replace(first, edits=edits)
        if len(first.pages) != 1 or not (sheet := first.sheet or unread_sheet(first.pages[0])):
            raise ViewsError("it is no sheet whose strokes can be read")
        page, figures = painted(sheet := edited(sheet, edits.steps), first.pages[0])
        return replace(
            self, figures=figures, saved={}, pages=[page], sheet=sheet, edits=edits, unedited=first
        )

    @cached_property
    def solution(self) -> Solution:
        """With the saved corrections."""
        return self.solve(self.saved)

    @cached_property
    def _uncorrected(self) -> Solution:
        return self.calibrated or solve(self.figures, self.names, {})

    def solve(self, corrections: Corrections | None = None) -> Solution:
        """With the given corrections, or else the saved ones."""
        if corrections is None:
            return self.solution
        if self.sheet:
            return solve_sheet(self.sheet, self.figures, corrections)
        solution = (
            solve(self.figures, self.names, corrections)
            if corrections and self.figures
            else self._uncorrected
        )
        if corrections and solution.poses == self._uncorrected.poses and self._uncorrected.agreement:
            # Corrections that change no pose leave the doubt about the poses as it was.
            doubt = self._uncorrected.confidence / self._uncorrected.agreement
            solution = replace(solution, confidence=min(solution.confidence, doubt * solution.agreement))
        if solution.problem or not (unused := self.unused_pages(solution)):
            return solution
        note = f"The views are from {listed(self.used_pages(solution))}; nothing is from {listed(unused)}."
        # A figure that was left out has had a note, and its cost, already.
        confidence = solution.confidence * (1 if solution.notes else NOTE_COST)
        return replace(solution, notes=[*solution.notes, note], confidence=confidence)

    def used_pages(self, solution: Solution) -> list[Page]:
        used = {solution.figures[n].page.key for n in solution.poses}
        return [page for page in self.pages if page.key in used]

    def unused_pages(self, solution: Solution) -> list[Page]:
        """Those that have figures and give no view, but for one that is named as a perspective."""
        unused = {each.page.key for each in self.figures} - {page.key for page in self.used_pages(solution)}
        own = [
            page for page in self.pages if page.key in unused and self.names.get(page.path) != clues.PICTORIAL
        ]
        return [*own, *self.passed]


def _listed(folder: Path, suffixes: Sequence[str]) -> list[Path]:
    """In the order that a person would count them. Hidden files, such as a Mac's `._` twins, are no pages."""
    paths = [
        path
        for path in folder.iterdir()
        if path.suffix.lower() in suffixes
        and path.is_file()
        and path.name[0] != "."
        and not why_passed_over(path)
    ]
    return sorted(
        paths, key=lambda path: re.sub(r"\d+", lambda digits: digits[0].zfill(12), path.name.lower())
    )


def _pages_in(folder: Path) -> list[Path]:
    """A folder's images, or else its PDFs, or else its vector sheets: the same views often come in each."""
    for suffixes in (kinds.IMAGES, [".pdf"], kinds.DRAWINGS):
        if paths := _listed(folder, suffixes):
            report_omissions(pages_passed_over(folder, paths))
            return paths
    raise FormatError("the folder holds no image, PDF, SVG or DXF")


def documents_under(path: Path) -> Iterator[Path]:
    """Each mesh, part, PDF and vector sheet, and each folder that holds images."""
    # A folder that cannot be listed is one document, which fails by itself.
    if (
        not path.is_dir()
        or not os.access(path, os.R_OK | os.X_OK)
        or (path / calibration.FILE_NAME).is_file()
    ):
        yield path
        return
    if images := _listed(path, kinds.IMAGES):
        yield from [path] if len(images) <= limits.PAGES else images  # too many for one object
    yield from _listed(path, (".pdf", *kinds.DRAWINGS, *kinds.MESHES, *kinds.PARTS))
    for folder in sorted(path.iterdir()):
        if folder.is_dir() and not folder.is_symlink() and folder.name[0] != ".":
            yield from documents_under(folder)


def as_saved(drawings: Drawings) -> Drawings:
    """With the edits and the corrections that are saved beside its pages."""
    try:
        drawings = drawings.edited(load_edits(drawings.pages))
    except ViewsError as error:
        raise changed_since(drawings.pages[0].path) from error
    return replace(drawings, saved=load_corrections(drawings.figures, drawings.pages))


def calibrated_drawings(paths: Sequence[Path], progress: Progress, numbers: Sequence[int]) -> Drawings | None:
    for path in paths:
        cameras = path / calibration.FILE_NAME if path.is_dir() else path
        if cameras.suffix.lower() == ".json" and (cameras.is_file() or not path.is_dir()):
            if len(paths) > 1 or numbers:
                raise FormatError(f"{cameras} lists all the views itself; give no other path or page with it")
            return Drawings((), {}, {}, calibration.read_calibrated(cameras, progress))
    return None


def read_all_pages(paths: Sequence[Path], progress: Progress, numbers: Sequence[int]) -> list[Page]:
    """`numbers` count from 1, through all the files in their order. With none, all are read."""
    files = list(
        dict.fromkeys(file for path in paths for file in (_pages_in(path) if path.is_dir() else [path]))
    )
    limits.check(len(numbers or files), limits.PAGES, "pages")
    pages: list[Page] = []
    before = 0
    for place, file in enumerate(files):
        progress("Reading", place / len(files))
        try:
            count = page_count(file)
            if wanted := [n for n in range(count) if not numbers or before + n + 1 in numbers]:
                pages += read_pages(file, wanted)
        except (RendscopeError, OSError) as error:
            if [file] == list(paths):
                raise
            raise FormatError(f"{file.name}: {cause_of(error)}") from error
        limits.check(len(pages), limits.PAGES, "pages")
        before += count
    for number in (number for number in numbers if not 0 < number <= before):
        raise FormatError(f"there is no page {number}: the last is {before}")
    return pages


def names_for(pages: Sequence[Page], numbers: Sequence[int]) -> dict[Path, str]:
    """The views that the files' names give. One page out of a set is a sheet, even if it is called top-cover."""
    files = list(dict.fromkeys(page.path for page in pages))
    named = len(files) == len(pages) and not (numbers and len(pages) == 1)
    return clues.names_of(files) if named else {}


def drawings_on(pages: Sequence[Page], names: dict[Path, str], progress: Progress = silent) -> Drawings:
    """With no corrections."""
    if len(pages) == 1 and not names and (sheet := sheet_on(pages[0], progress)):
        page, traced = painted(sheet, pages[0])
        return Drawings(traced, names, {}, pages=[page], sheet=sheet)

    def figures_on(page: Page, frame: Frame | None) -> list[Figure]:
        named = names.get(page.path) in clues.MEANINGS
        return find_figures(page, len(inked) == 1 and not named, named, frame if framed else None)

    figures: list[Figure] = []
    # OpenCV lets go of the interpreter, so pages run side by side.
    with ThreadPoolExecutor(min(4, cv2.getNumThreads())) as pool:
        inked = list(pool.map(tidied, [page for page in pages if page.ink.max() > INK_LEVEL]))
        frames = list(pool.map(lambda page: find_frame(page.ink > INK_LEVEL), inked))
        framed = are_frames(frames) and not (len(inked) == 1 and names)
        if not framed and (plain := literal.plain_figures(inked, names)):
            return Drawings(plain, names, {}, pages=pages)
        for number, on_page in enumerate(pool.map(figures_on, inked, frames), 1):
            progress("Finding figures", number / len(inked))
            figures += on_page
    figures = literal.reread(figures, inked, names, framed)
    for path in names.keys() - {figure.page.path for figure in figures}:
        raise FormatError(f"{path.name} is blank; replace it with that view, or leave it out")
    return Drawings(figures, names, {}, pages=pages)
