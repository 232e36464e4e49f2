"""What the library's window shows, and the work that changes it. The widgets follow its signals."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from numpy import ndarray
from PySide6.QtCore import QObject, Signal

from rendscope.progress import Progress
from rendscope.readers.kinds import PARTS
from rendscope_app.jobs import Job, Jobs

if TYPE_CHECKING:
    from rendscope.retrieval.indexing import Indexed
    from rendscope.retrieval.library import Library, Match
    from rendscope_app.library.exhibits import Exhibit

COUNTS = (24, 48, 96, 240)


@dataclass(frozen=True)
class Card:
    match: Match
    png: bytes
    name: str


class Browser(QObject):
    library_changed = Signal()
    results_changed = Signal()
    chosen_changed = Signal()
    exhibits_changed = Signal()
    map_changed = Signal()
    said = Signal(str)
    failed = Signal(Path, str)

    name = "Library"  # as the main window's progress bar calls it

    def __init__(self, parent: QObject, jobs: Jobs, device: str) -> None:
        super().__init__(parent)
        self.jobs, self._device = jobs, device
        self.library: Library | None = None
        self.places: ndarray | None = None  # (N, 2) on the map
        self.query: tuple[Path, ...] = ()  # one document, or the images of one
        self.by, self.top = "shape", COUNTS[0]
        self.cards: list[Card] = []  # the results, or with no query the library's first documents
        self.ranked = False
        self.chosen: int | None = None  # a row of the library
        self.query_exhibit: Exhibit | None = None
        self.chosen_exhibit: Exhibit | None = None

    def _start(
        self, lane: str, about: Path, work: Callable[[Progress], Any], done: Callable[[Any], None]
    ) -> None:
        self.jobs.cancel(self, lane)
        self.jobs.start(lane, Job(self, done, lambda cause: self.failed.emit(about, cause)), work)

    def cancel(self) -> None:
        self.jobs.cancel(self)

    def open(self, path: Path) -> None:
        def work(progress: Progress) -> Library:
            progress("Opening", 0)
            from rendscope.retrieval.library import Library

            return Library(path, self._device)

        self._start("library", path, work, self._set_library)

    def build(self, folder: Path, path: Path, model: str | None = None) -> None:
        """What was done before a cancel is kept, so building again goes on from there."""

        def work(progress: Progress) -> Indexed:
            from rendscope.retrieval.indexing import index

            return index(folder, path, model, self._device, progress)

        def done(report: Indexed) -> None:
            for file, cause in report.failures.items():
                self.failed.emit(Path(file), cause)
            counts = {name: getattr(report, name) for name in ("added", "updated", "unchanged", "removed")}
            counts["failed"] = len(report.failures)
            self.said.emit(", ".join(f"{number:,} {name}" for name, number in counts.items() if number))
            self.open(path)

        self._start("library", path, work, done)

    def _set_library(self, library: Library) -> None:
        def work(progress: Progress) -> ndarray:
            from rendscope.retrieval.layout import lay_out

            return lay_out(library.vectors, progress)

        def done(places: ndarray) -> None:
            self.places = places
            self.map_changed.emit()

        self.library, self.places = library, None
        self._set_cards([], False)
        self.library_changed.emit()
        self.map_changed.emit()
        self._list()
        self._start("library map", library.path, work, done)

    def find(self, paths: Sequence[Path]) -> None:
        """With no paths, go back to the whole library. The query waits if no library is open yet."""
        self.query, self.query_exhibit = tuple(path.absolute() for path in paths), None
        if not self.query_is_part:
            self.by = "shape"
        self._set_cards([], False)
        self._list()

    def rank(self, by: str, top: int) -> None:
        self.by, self.top = by, top
        self._list()

    @property
    def query_is_part(self) -> bool:
        return len(self.query) == 1 and self.query[0].suffix.lower() in PARTS

    def _list(self) -> None:
        library, query, top, by, shown = self.library, self.query, self.top, self.by, self.query_exhibit
        if library is None:
            return

        def work(progress: Progress) -> tuple[list[Card], Exhibit | None]:
            from rendscope.retrieval.exporting import short_name
            from rendscope.retrieval.library import Match
            from rendscope_app.library.exhibits import exhibit_of

            progress("Searching", 0)
            if query:
                matches = library.search(query, top, by, progress)
            else:
                rows = range(0, len(library), -(-len(library) // COUNTS[-1]))
                matches = [Match(library.file(row), 0, library.kinds[row], row) for row in rows]
            pngs = library.thumbnails([match.row for match in matches])
            cards = [Card(match, png, short_name(match.file)) for match, png in zip(matches, pngs)]
            return cards, shown or exhibit_of(query, None, progress) if query else None

        def done(result: tuple[list[Card], Exhibit | None]) -> None:
            cards, self.query_exhibit = result
            self._set_cards(cards, bool(query))
            # A query that is in the library finds itself first, which shows nothing new.
            others = [
                card.match.row for card in cards if query and Path(card.match.file).absolute() != query[0]
            ]
            self.choose(next(iter(others), None))

        self._start("library search", query[0] if query else library.path, work, done)

    def _set_cards(self, cards: list[Card], ranked: bool) -> None:
        self.cards, self.ranked = cards, ranked
        self.results_changed.emit()
        self.choose(None)

    def choose(self, row: int | None) -> None:
        """Set a document of the library beside the query."""
        self.jobs.cancel(self, "library exhibit")
        self.chosen, self.chosen_exhibit = row, None
        self.chosen_changed.emit()
        self.exhibits_changed.emit()
        if row is None or self.library is None:
            return
        path, beside = Path(self.library.file(row)), self.query_exhibit

        def work(progress: Progress) -> Exhibit:
            from rendscope_app.library.exhibits import exhibit_of

            return exhibit_of([path], beside, progress)

        def done(exhibit: Exhibit) -> None:
            self.chosen_exhibit = exhibit
            self.exhibits_changed.emit()

        self._start("library exhibit", path, work, done)

    def export(self, path: Path) -> None:
        library, query, matches = self.library, self.query, [card.match for card in self.cards]

        def work(progress: Progress) -> None:
            from rendscope.retrieval.exporting import export_matches

            assert library
            export_matches(path, library, {query: matches})

        done = Job(
            self, lambda _: self.said.emit(f"Saved {path}"), lambda cause: self.failed.emit(path, cause)
        )
        self.jobs.start("library export", done, work)
