"""Which pages show which object. A PDF or a folder may be one object's views, or a set of sheets of many."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np
from numpy import ndarray

from rendscope.errors import RendscopeError, SeveralObjectsError, ViewsError
from rendscope.multiview import clues
from rendscope.multiview.corrections import load_corrections
from rendscope.multiview.documents import (
    Drawings,
    calibrated_drawings,
    drawings_on,
    names_for,
    read_all_pages,
)
from rendscope.multiview.excerpts import Excerpt, Paths, files_of, pages_of
from rendscope.multiview.figures import Figure
from rendscope.multiview.fitting import Solution
from rendscope.multiview.morphology import as_bytes, box_of, grown, window
from rendscope.multiview.solving import solve
from rendscope.omissions import Omission, report_omissions
from rendscope.progress import Progress, silent
from rendscope.readers.pages import listed

# Views that fit by chance are further than this many pixels in a hundred from the hull that they make.
_CLOSE_FIT = 0.6
# Two figures are the same if their sides and their lines differ by less than these shares, on a grid this fine.
_SAME_SIDES, _SAME_LINES, _GRID = 0.02, 0.01, 96
# A view along an axis has this share of its ink in level lines. A perspective has next to none.
_LEVEL_INK = 0.15
# Views that are all smaller than this share of their page are the holes of a figure that was taken for a frame.
_SMALLEST = 0.06
_RUNS = (6, 5, 4, 3)  # the pages that one object may have, with a view on each


@dataclass(frozen=True)
class Subject:
    """What some pages show."""

    numbers: tuple[int, ...]  # from 1, through all the files in their order
    drawings: Drawings


@dataclass(frozen=True)
class Contents:
    paths: Sequence[Path]
    whole: Drawings  # all the pages, read as one object
    objects: Sequence[Subject] = ()  # each makes a solid
    loose: Sequence[Subject] = ()  # each is a page that has figures, and gives no view to any object

    def only(self) -> Drawings:
        """The one object. Raises `SeveralObjectsError` for a set, unless saved corrections choose among it."""
        if len(self.objects) > 1 and len(self.whole.saved) < len(self.whole.figures):
            self.report_loose(self.loose)
            labels = "; ".join(listed(each.drawings.pages) for each in self.objects[:6])
            raise SeveralObjectsError(
                f"the pages show {len(self.objects)} objects ({labels}{'; ...' * (len(self.objects) > 6)}); "
                "give the pages of one (--page), or take each in turn (--each)",
                [Excerpt(tuple(self.paths), each.numbers) for each in self.objects],
            )
        if len(self.objects) != 1 or self.objects[0].drawings.figures is self.whole.figures:
            return self.whole
        return replace(self.objects[0].drawings, passed=[each.drawings.pages[0] for each in self.loose])

    @staticmethod
    def report_loose(loose: Sequence[Subject]) -> None:
        report_omissions(
            Omission(
                str(page.path),
                f"page {page.number + 1}, whose figures are no views of an object that was found",
            )
            for each in loose
            for page in each.drawings.pages
        )


def read_contents(document: Paths, progress: Progress = silent) -> Contents:
    """The pages of an `Excerpt` are taken for one object."""
    paths, numbers = files_of(document), pages_of(document)
    if calibrated := calibrated_drawings(paths, progress, numbers):
        return Contents(paths, calibrated)
    pages = read_all_pages(paths, progress, numbers)
    drawings = drawings_on(pages, names_for(pages, numbers), progress)
    # A sheet may have a view's word in its name, as top-cover does.
    if len(pages) == 1 and drawings.names and _is_sheet((sheet := drawings_on(pages, {})).solution):
        drawings = sheet
    whole, stale = _with_corrections(drawings, bool(numbers))
    objects, loose = ([], []) if numbers or len(pages) == 1 else _Sorter(whole, progress, stale).subjects()
    if stale and len(objects) < 2:
        raise stale
    return Contents(paths, whole, objects, loose)


def objects_in(document: Paths, progress: Progress = silent) -> list[Paths]:
    """An `Excerpt` for each object that a set of sheets shows, or else only the document itself."""
    contents = read_contents(document, progress)
    excerpts: list[Paths] = [Excerpt(tuple(contents.paths), each.numbers) for each in contents.objects]
    if len(excerpts) < 2:
        return [document]
    contents.report_loose(contents.loose)
    return excerpts


def _with_corrections(drawings: Drawings, is_excerpt: bool) -> tuple[Drawings, RendscopeError | None]:
    """And the error, if they do not fit: a page's figures may be found otherwise alone than among other pages."""
    try:
        saved = load_corrections(drawings.figures, drawings.pages)
    except ViewsError as error:
        return drawings, error
    # Corrections that leave out all of an excerpt were made for another object of its set.
    for_another = is_excerpt and not any(each.pose for each in saved.values())
    return drawings if for_another else replace(drawings, saved=saved), None


class _Sorter:
    def __init__(self, whole: Drawings, progress: Progress, stale: RendscopeError | None) -> None:
        views = [each.pose.view for each in whole.saved.values() if each.pose]
        # A view that is given twice shows that the sheets were corrected one by one.
        self._whole = whole if len(set(views)) == len(views) else replace(whole, saved={})
        self._progress, self._stale = progress, stale
        self._number = {page.key: number for number, page in enumerate(whole.pages, 1)}
        self._read = {tuple(self._number.values()): self._whole}

    def subjects(self) -> tuple[list[Subject], list[Subject]]:
        """The objects, and the loose pages."""
        whole = self._whole
        figured = sorted({self._number[figure.page.key] for figure in whole.figures})
        if not whole.solution.problem and len(whole.solution.poses) == len(whole.figures):
            return [Subject(tuple(figured), whole)], []
        objects = self._named() or self._runs(figured) or self._sheets(figured)
        rest = [n for n in figured if not any(n in each.numbers for each in objects)]
        objects = sorted(objects + self._spread(rest, objects), key=lambda each: each.numbers)
        objects = self._merged(list(map(self._by_itself, objects)) if len(objects) > 1 else objects)
        loose = [
            Subject((n,), self._of([n])) for n in figured if not any(n in each.numbers for each in objects)
        ]
        return objects, [each for each in loose if each.drawings.figures]

    def _of(self, numbers: Sequence[int]) -> Drawings:
        """These pages, read as if there were no others."""
        if (key := tuple(numbers)) not in self._read:
            self._progress("Sorting the pages", key[0] / len(self._number))
            pages = [self._whole.pages[n - 1] for n in key]
            self._read[key], stale = _with_corrections(drawings_on(pages, names_for(pages, key)), True)
            if stale and self._stale:
                raise stale
        return self._read[key]

    def _by_itself(self, subject: Subject) -> Subject:
        """Without the figures of the other objects, each of which would get a note."""
        alone = self._of(subject.numbers)
        return subject if alone.solution.problem else replace(subject, drawings=alone)

    def _used(self, solution: Solution) -> Counter[int]:
        """How many views each page gives."""
        return Counter(
            self._number[solution.figures[n].page.key] for n in solution.poses if not solution.problem
        )

    def _named(self) -> list[Subject]:
        """Such as lid-front and lid-top, beside base-front and base-top."""
        names, groups = self._whole.names, defaultdict(list)
        for number, page in enumerate(self._whole.pages, 1):
            if page.path in names:
                groups[clues.without_view(page.path)].append(number)
        views = [name for name in names.values() if name in clues.MEANINGS]
        found = [
            Subject(tuple(each), self._of(each))
            for each in groups.values()
            if len(set(views)) < len(views) and len(each) > 1
        ]
        found = [each for each in found if not each.drawings.solution.problem]
        return found if len(found) > 1 else []

    def _runs(self, figured: Sequence[int]) -> list[Subject]:
        """Objects that follow one another with a page for each view, where a search among all the pages mixes them."""
        whole, found, start = self._whole, list[Subject](), 0
        if len(whole.figures) > len(figured) or whole.names or whole.saved or _fits_closely(whole.solution):
            return []
        while start + _RUNS[-1] <= len(figured):
            for length in (length for length in _RUNS if start + length <= len(figured)):
                self._progress("Sorting the pages", start / len(figured))
                solution = solve(whole.figures[start : start + length], {}, {})
                if len(solution.poses) == length and _fits_closely(solution):
                    numbers = tuple(figured[start : (start := start + length)])
                    found.append(Subject(numbers, self._of(numbers)))
                    break
            else:
                return []
        # Six views of one object also make two runs of three.
        return found if len(found) > 1 and len(whole.solution.poses) < len(figured) else []

    def _sheets(self, figured: Sequence[int]) -> list[Subject]:
        """The objects that have all their views on one page."""
        whole = self._whole
        used, alone = self._used(whole.solution), {n: self._of([n]).solution for n in figured}
        sheets = {n: solution for n, solution in alone.items() if _is_sheet(solution)}
        # Within a patent, two sections or details often stand in line as well.
        if used.keys() - sheets.keys() and not any(
            map(_is_surely_sheet, (sheets[n] for n in used if n in sheets))
        ):
            sheets = {n: solution for n, solution in sheets.items() if _is_surely_sheet(solution)}
        # A page may make a solid by itself, and still hold only some views of one that goes on over the page.
        figures = Counter(self._number[each.page.key] for each in whole.figures)
        all_used = {
            n for n in used if used[n] == figures[n] and (used[n] > 1 or _fits_closely(whole.solution))
        }
        joined = [n for n in used if n not in sheets or n in all_used or used[n] >= len(sheets[n].poses)]
        if len(joined) < len(used) and not whole.saved:
            joined = []
        found = [Subject((n,), self._of([n])) for n in sheets if n not in joined]
        return [*found, Subject(tuple(sorted(joined)), whole)] if joined else found

    def _spread(self, rest: list[int], known: Sequence[Subject]) -> list[Subject]:
        """Further objects, whose views are on several of these pages."""
        found: list[Subject] = []
        while len(rest) > 1 and (known or found) and _fits_closely(solution := self._of(rest).solution):
            used = sorted(self._used(solution))
            found.append(Subject(tuple(used), self._of(rest)))
            rest = [n for n in rest if n not in used]
        return found

    def _merged(self, objects: Sequence[Subject]) -> list[Subject]:
        """An object that is drawn twice is one object."""
        distinct: list[tuple[Subject, list[_Look]]] = []
        for each in objects:
            solution = each.drawings.solution
            looks = [_Look(solution.figures[n]) for n in solution.poses]
            for place, (first, known) in enumerate(distinct):
                if all(any(look.matches(other) for other in known) for look in looks):
                    distinct[place] = (
                        replace(first, numbers=tuple(sorted(first.numbers + each.numbers))),
                        known,
                    )
                    break
            else:
                distinct.append((each, looks))
        return [each for each, _ in distinct]


def _axes(solution: Solution) -> int:
    return 0 if solution.problem else len({pose.axis for pose in solution.poses.values()})


def _fits_closely(solution: Solution) -> bool:
    sizes = [solution.figures[n].size.max() for n in solution.poses]
    return _axes(solution) == 3 and max(np.divide(solution.errors, sizes)) < _CLOSE_FIT / 100


def _is_surely_sheet(solution: Solution) -> bool:
    drafted = any(solution.figures[n].drafted for n in solution.poses)
    return _fits_closely(solution) or (drafted and solution.source != clues.AGREEMENT)


def _is_sheet(solution: Solution) -> bool:
    views = [solution.figures[n] for n in solution.poses]
    if solution.problem or all(view.size.max() < _SMALLEST * max(view.page.ink.shape) for view in views):
        return False
    in_line = solution.source != clues.AGREEMENT and any(map(_is_level, views))
    return in_line or _is_surely_sheet(solution)


def _is_level(figure: Figure) -> bool:
    rule = np.ones((1, max(2, figure.size[0] // 10)), np.uint8)
    return (
        cv2.morphologyEx(as_bytes(figure.lines), cv2.MORPH_OPEN, rule).sum() > _LEVEL_INK * figure.lines.sum()
    )


class _Look:
    """A figure's lines, whatever its size and its line width."""

    def __init__(self, figure: Figure) -> None:
        lines = figure.lines[window(box_of(figure.silhouette))].astype(np.float32)
        self._aspect = float(np.log(np.divide(*figure.size)))
        self._lines: ndarray = cv2.resize(lines, (_GRID, _GRID), interpolation=cv2.INTER_AREA) > 0

    def matches(self, other: _Look) -> bool:
        """Whichever way it is turned or mirrored."""
        for lines, aspect in ((self._lines, self._aspect), (self._lines.T, -self._aspect)):
            if abs(aspect - other._aspect) < _SAME_SIDES:
                for mine in map(
                    np.ascontiguousarray, (lines, lines[::-1], lines[:, ::-1], lines[::-1, ::-1])
                ):
                    apart = (mine & ~grown(other._lines, 1.5)) | (other._lines & ~grown(mine, 1.5))
                    if apart.sum() <= _SAME_LINES * mine.sum():
                        return True
        return False
