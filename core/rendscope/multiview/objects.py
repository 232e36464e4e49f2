"""Which pages show which object. A PDF or a folder may be one object's views, or a set of sheets of many."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from rendscope.errors import SeveralObjectsError
from rendscope.multiview.documents import (
    Drawings,
    calibrated_drawings,
    drawings_on,
    names_for,
    read_all_pages,
)
from rendscope.multiview.excerpts import Excerpt, Paths, files_of, pages_of
from rendscope.multiview.sheet_signs import is_sheet
from rendscope.multiview.sorting import Sorter, Subject, with_corrections
from rendscope.omissions import Omission, report_omissions
from rendscope.progress import Progress, silent
from rendscope.readers.pages import listed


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
        # A page that looks like another may still show another size, or the other hand of a pair.
        found = self.objects[0]
        own = {page.key for page in found.drawings.pages}
        twins = [page for n in found.numbers if (page := self.whole.pages[n - 1]).key not in own]
        return replace(found.drawings, passed=[*twins, *(each.drawings.pages[0] for each in self.loose)])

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


def read_contents(document: Paths, progress: Progress = silent, as_strokes: bool = True) -> Contents:
    """The pages of an `Excerpt` are taken for one object. Without `as_strokes`, figures are found in the pixels."""
    paths, numbers = files_of(document), pages_of(document)
    if calibrated := calibrated_drawings(paths, progress, numbers):
        return Contents(paths, calibrated)
    pages = read_all_pages(paths, progress, numbers)
    pages = pages if as_strokes else [replace(page, as_strokes=False) for page in pages]
    drawings = drawings_on(pages, names_for(pages, numbers), progress)
    # A sheet may have a view's word in its name, as top-cover does.
    if len(pages) == 1 and drawings.names and is_sheet((sheet := drawings_on(pages, {})).solution):
        drawings = sheet
    whole, stale = with_corrections(drawings, bool(numbers))
    objects, loose = ([], []) if numbers or len(pages) == 1 else Sorter(whole, progress, stale).subjects()
    if stale and len(objects) < 2:
        raise stale
    return Contents(paths, whole, objects, loose)


def objects_in(document: Paths, progress: Progress = silent) -> list[Paths]:
    """An `Excerpt` for each object that a set of sheets shows, or else only the document itself.

    Args:
        document: A file or a folder of views, or several files.
        progress: Is told each step's name and finished share, and may raise to cancel.
    """
    contents = read_contents(document, progress)
    excerpts: list[Paths] = [Excerpt(tuple(contents.paths), each.numbers) for each in contents.objects]
    if len(excerpts) < 2:
        return [document]
    contents.report_loose(contents.loose)
    return excerpts
