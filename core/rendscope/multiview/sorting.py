"""Sorting a document's pages into objects."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from rendscope.errors import RendscopeError, ViewsError
from rendscope.multiview import clues
from rendscope.multiview.documents import (
    Drawings,
    as_saved,
    drawings_on,
    names_for,
)
from rendscope.multiview.fitting import Solution
from rendscope.multiview.sheet_signs import Thumbnail, fits_closely, is_sheet, is_surely_sheet
from rendscope.multiview.solving import solve
from rendscope.progress import Progress

_RUNS = (6, 5, 4, 3)  # the pages that one object may have, with a view on each


@dataclass(frozen=True)
class Subject:
    """What some pages show."""

    numbers: tuple[int, ...]  # from 1, through all the files in their order
    drawings: Drawings


def with_corrections(drawings: Drawings, is_excerpt: bool) -> tuple[Drawings, RendscopeError | None]:
    """And the error, if they do not fit: a page's figures may be found otherwise alone than among other pages."""
    try:
        corrected = as_saved(drawings)
    except ViewsError as error:
        return drawings, error
    # Corrections that leave out all of an excerpt were made for another object of its set.
    for_another = is_excerpt and not any(each.pose for each in corrected.saved.values())
    return replace(corrected, saved={}) if for_another else corrected, None


class Sorter:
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
            self._read[key], stale = with_corrections(drawings_on(pages, names_for(pages, key)), True)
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
        if len(whole.figures) > len(figured) or whole.names or whole.saved or fits_closely(whole.solution):
            return []
        while start + _RUNS[-1] <= len(figured):
            for length in (length for length in _RUNS if start + length <= len(figured)):
                self._progress("Sorting the pages", start / len(figured))
                solution = solve(whole.figures[start : start + length], {}, {})
                if len(solution.poses) == length and fits_closely(solution):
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
        sheets = {n: solution for n, solution in alone.items() if is_sheet(solution)}
        # Within a patent, two sections or details often stand in line as well.
        if used.keys() - sheets.keys() and not any(
            map(is_surely_sheet, (sheets[n] for n in used if n in sheets))
        ):
            sheets = {n: solution for n, solution in sheets.items() if is_surely_sheet(solution)}
        # A page may make a solid by itself, and still hold only some views of one that goes on over the page.
        figures = Counter(self._number[each.page.key] for each in whole.figures)
        all_used = {
            n for n in used if used[n] == figures[n] and (used[n] > 1 or fits_closely(whole.solution))
        }
        joined = [n for n in used if n not in sheets or n in all_used or used[n] >= len(sheets[n].poses)]
        if len(joined) < len(used) and not whole.saved:
            joined = []
        found = [Subject((n,), self._of([n])) for n in sheets if n not in joined]
        return [*found, Subject(tuple(sorted(joined)), whole)] if joined else found

    def _spread(self, rest: list[int], known: Sequence[Subject]) -> list[Subject]:
        """Further objects, whose views are on several of these pages."""
        found: list[Subject] = []
        while len(rest) > 1 and (known or found) and fits_closely(solution := self._of(rest).solution):
            used = sorted(self._used(solution))
            found.append(Subject(tuple(used), self._of(rest)))
            rest = [n for n in rest if n not in used]
        return found

    def _merged(self, objects: Sequence[Subject]) -> list[Subject]:
        """An object that is drawn twice is one object."""
        distinct: list[tuple[Subject, list[Thumbnail]]] = []
        for each in objects:
            solution = each.drawings.solution
            thumbnails = [Thumbnail(solution.figures[n]) for n in solution.poses]
            for place, (first, known) in enumerate(distinct):
                if all(any(thumbnail.matches(other) for other in known) for thumbnail in thumbnails):
                    distinct[place] = (
                        replace(first, numbers=tuple(sorted(first.numbers + each.numbers))),
                        known,
                    )
                    break
            else:
                distinct.append((each, thumbnails))
        return [each for each, _ in distinct]
