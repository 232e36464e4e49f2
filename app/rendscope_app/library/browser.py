"""What the library's window shows, and the work that changes it. The widgets follow its signals."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from rendscope.progress import Progress
from rendscope.readers.kinds import PARTS
from rendscope_app.apart import run_apart
from rendscope_app.jobs import Job, Jobs
from rendscope_app.library import errands
from rendscope_app.library.errands import Card, Exhibit, Map

COUNTS = (24, 48, 96, 240)
# Three processes, so that indexing holds up no search, and loading torch no click.
_WHOLE, _SEARCH, _DOCUMENTS = (
    partial(run_apart, lane) for lane in ("library", "library search", "library documents")
)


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
        self.library: Path | None = None
        self.count = 0  # of its documents
        self.map: Map | None = None
        self.query: tuple[Path, ...] = ()  # one document, or the images of one
        self.by, self.top = "shape", COUNTS[0]
        self.cards: list[Card] = []  # the results, or with no query a sample of the library
        self.ranked = False
        self.chosen: int | None = None  # a document's id
        self.query_exhibit: Exhibit | None = None
        self.chosen_exhibit: Exhibit | None = None
        self.chosen_problem = ""  # why it has no exhibit

    def _start(
        self,
        lane: str,
        about: Path | Callable[[str], None],
        work: Callable[[Progress], Any],
        done: Callable[[Any], object],
    ) -> None:
        """A failure is reported as one of the file that it is `about`, or given to that function."""
        self.jobs.cancel(self, lane)
        failed = about if callable(about) else partial(self.failed.emit, about)
        self.jobs.start(lane, Job(self, done, failed), work)

    def cancel(self) -> None:
        self.jobs.cancel(self)

    def open(self, path: Path) -> None:
        work = partial(_DOCUMENTS, partial(errands.count, path))
        self._start("library", path, work, partial(self._set_library, path))

    def build(self, folder: Path, path: Path, model: str | None = None) -> None:
        """What was done before a cancel is kept, so building again goes on from there."""

        def done(report: tuple[str, dict[str, str]]) -> None:
            for file, cause in report[1].items():
                self.failed.emit(Path(file), cause)
            self.said.emit(report[0])
            self.open(path)

        work = partial(_WHOLE, partial(errands.build, folder, path, model, self._device))
        self._start("library", path, work, done)

    def _set_library(self, path: Path, count: int) -> None:
        self.library, self.count = path.absolute(), count
        self._set_cards([], False)
        self._set_map(None)
        self.library_changed.emit()
        self._list()
        self._start("library map", path, partial(_WHOLE, partial(errands.lay_out, path)), self._set_map)

    def _set_map(self, laid_out: Map | None) -> None:
        self.map = laid_out
        self.map_changed.emit()

    def find(self, paths: Sequence[Path]) -> None:
        """With no paths, go back to the whole library. The query waits if no library is open yet."""
        self.query, self.query_exhibit = tuple(path.absolute() for path in paths), None
        if not self.query_is_part:
            self.by = "shape"
        self._set_cards([], False)
        self._list()

    def with_file(self, key: int | None, use: Callable[[list[Path]], object]) -> None:
        """Give a document's path to `use`, if it is one that may be read."""
        if self.library and key is not None:
            work = partial(_DOCUMENTS, partial(errands.locate, self.library, key))
            self._start("library file", self.library, work, lambda path: use([path]))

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
            if not query:
                return _DOCUMENTS(partial(errands.sample, library, COUNTS[-1]), progress), None
            cards = _SEARCH(partial(errands.search, library, self._device, query, top, by), progress)
            return cards, shown or _DOCUMENTS(partial(errands.exhibit, query, None), progress)

        def done(result: tuple[list[Card], Exhibit | None]) -> None:
            cards, self.query_exhibit = result
            self._set_cards(cards, bool(query))
            # A query that is in the library finds itself first, which shows nothing new.
            others = (card.id for card in cards if query and Path(card.file).absolute() != query[0])
            self.choose(next(others, None))

        self._start("library search", query[0] if query else library, work, done)

    def _set_cards(self, cards: list[Card], ranked: bool) -> None:
        self.cards, self.ranked = cards, ranked
        self.results_changed.emit()
        self.choose(None)

    def choose(self, key: int | None) -> None:
        """Set a document of the library beside the query."""
        self.jobs.cancel(self, "library exhibit")
        self.chosen, library, query = key, self.library, self.query_exhibit
        self.chosen_changed.emit()
        self._set_exhibit(None)
        if key is None or library is None:
            return

        def work(progress: Progress) -> Exhibit:
            path = _DOCUMENTS(partial(errands.locate, library, key), progress)
            return _DOCUMENTS(partial(errands.exhibit, [path], query.samples if query else None), progress)

        self._start("library exhibit", partial(self._set_exhibit, None), work, self._set_exhibit)

    def _set_exhibit(self, exhibit: Exhibit | None, problem: str = "") -> None:
        self.chosen_exhibit, self.chosen_problem = exhibit, problem
        self.exhibits_changed.emit()

    def export(self, path: Path) -> None:
        if self.library:
            work = partial(_DOCUMENTS, partial(errands.export, path, self.library, self.query, self.cards))
            job = Job(self, lambda _: self.said.emit(f"Saved {path}"), partial(self.failed.emit, path))
            self.jobs.start("library export", job, work)
