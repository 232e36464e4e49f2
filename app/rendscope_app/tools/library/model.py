"""What the Library mode shows, and the work that changes it. The widgets follow its signals."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from rendscope.multiview.excerpts import Excerpt, files_of, pages_of
from rendscope.progress import Progress
from rendscope_app.model.jobs import Job
from rendscope_app.model.state import State
from rendscope_app.model.workers import run_in_worker
from rendscope_app.tools.library import tasks
from rendscope_app.tools.library.records import Card, Map, Preview

COUNTS = (24, 48, 96, 240)
# Three lanes, so that indexing holds up no search, and loading torch no click.
_WHOLE, _SEARCH, _DOCUMENTS = (
    partial(run_in_worker, lane) for lane in ("library", "library search", "library documents")
)


class LibraryModel(QObject):
    library_changed = Signal()
    results_changed = Signal()
    chosen_changed = Signal()
    previews_changed = Signal()
    map_changed = Signal()
    name = "Library"  # as the progress bar calls it

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.state, self.jobs, self._device = state, state.jobs, state.device
        self.library: Path | None = None
        self.count = 0  # of its documents
        self.map: Map | None = None
        self.query: tuple[Path | Excerpt, ...] = ()  # one document, or the images of one
        self.by, self.top = "shape", COUNTS[0]
        self.cards: list[Card] = []  # the results, or with no query a sample of the library
        self.ranked = False
        self.chosen: int | None = None  # a document's id
        self.query_preview: Preview | None = None
        self.chosen_preview: Preview | None = None
        self.chosen_problem = ""  # why it has no preview

    def _start(
        self,
        lane: str,
        about: Path | Callable[[str], None],
        work: Callable[[Progress], Any],
        done: Callable[[Any], object],
    ) -> None:
        """A failure is reported as one of the file that it is `about`, or given to that function."""
        self.jobs.cancel(self, lane)
        failed = about if callable(about) else partial(self.state.failed.emit, about)
        self.jobs.start(lane, Job(self, done, failed), work)

    def cancelled(self) -> None:
        """Cancelling leaves the results as they are."""

    def open(self, path: Path) -> None:
        work = partial(_DOCUMENTS, partial(tasks.count, path))
        self._start("library", path, work, partial(self._set_library, path))

    def build(self, folder: Path, path: Path, model: str | None = None) -> None:
        """What was done before a cancel is kept, so building again goes on from there."""

        def done(report: tuple[str, dict[str, str]]) -> None:
            for file, cause in report[1].items():
                self.state.failed.emit(Path(file), cause)
            self.state.said.emit(report[0])
            self.open(path)

        work = partial(_WHOLE, partial(tasks.build, folder, path, model, self._device))
        self._start("library", path, work, done)

    def _set_library(self, path: Path, count: int) -> None:
        self.library, self.count = path.absolute(), count
        self._set_cards([], False)
        self._set_map(None)
        self.library_changed.emit()
        self._list()
        self._start("library map", path, partial(_WHOLE, partial(tasks.lay_out, path)), self._set_map)

    def _set_map(self, laid_out: Map | None) -> None:
        self.map = laid_out
        self.map_changed.emit()

    def find(self, paths: Sequence[Path | Excerpt]) -> None:
        """With no paths, go back to the whole library. The query waits if no library is open yet."""
        self.query, self.query_preview = tuple(paths), None
        if not self.can_rank_by_design:
            self.by = "shape"
        self._set_cards([], False)
        self._list()

    def with_file(self, key: int | None, use: Callable[[list[Path | Excerpt]], object]) -> None:
        """Give a document's path to `use`, if it is one that may be read."""
        if self.library and key is not None:
            work = partial(_DOCUMENTS, partial(tasks.locate, self.library, key))
            self._start("library file", self.library, work, lambda path: use([path]))

    def rank(self, by: str, top: int) -> None:
        self.by, self.top = by, top
        self._list()

    @property
    def query_files(self) -> list[Path]:
        return [file.absolute() for file in files_of(self.query)]

    @property
    def can_rank_by_design(self) -> bool:
        return len(self.query) == 1 and self.state.kind_of(self.query_files[0]).HAS_DESIGN

    def _list(self) -> None:
        library, query, top, by, shown = self.library, self.query, self.top, self.by, self.query_preview
        if library is None:
            return

        def work(progress: Progress) -> tuple[list[Card], Preview | None]:
            if not query:
                return _DOCUMENTS(partial(tasks.sample, library, COUNTS[-1]), progress), None
            cards = _SEARCH(partial(tasks.search, library, self._device, query, top, by), progress)
            return cards, shown or _DOCUMENTS(partial(tasks.preview, query, None), progress)

        def done(result: tuple[list[Card], Preview | None]) -> None:
            cards, self.query_preview = result
            self._set_cards(cards, bool(query))
            own = (self.query_files[0], pages_of(query)) if query else None
            # A query that is in the library finds itself first, which shows nothing new.
            others = (card.id for card in cards if query and (Path(card.file).absolute(), card.pages) != own)
            self.choose(next(others, None))

        self._start("library search", self.query_files[0] if query else library, work, done)

    def _set_cards(self, cards: list[Card], ranked: bool) -> None:
        self.cards, self.ranked = cards, ranked
        self.results_changed.emit()
        self.choose(None)

    def choose(self, key: int | None) -> None:
        """Set a document of the library beside the query."""
        self.jobs.cancel(self, "library preview")
        self.chosen, library, query = key, self.library, self.query_preview
        self.chosen_changed.emit()
        self._set_preview(None)
        if key is None or library is None:
            return

        def work(progress: Progress) -> Preview:
            path = _DOCUMENTS(partial(tasks.locate, library, key), progress)
            return _DOCUMENTS(partial(tasks.preview, [path], query.samples if query else None), progress)

        self._start("library preview", partial(self._set_preview, None), work, self._set_preview)

    def _set_preview(self, preview: Preview | None, problem: str = "") -> None:
        self.chosen_preview, self.chosen_problem = preview, problem
        self.previews_changed.emit()

    def writer(self, path: Path, width: int) -> Callable[[Progress], None]:
        assert self.library
        return partial(_DOCUMENTS, partial(tasks.export, path, self.library, self.query, self.cards))
