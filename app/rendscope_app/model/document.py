"""What every kind of document gives the window. A kind is a subclass, with a line in `kinds/registry.py`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self

from numpy import ndarray

from rendscope.multiview.excerpts import as_suffix
from rendscope.omissions import Omission
from rendscope.progress import Progress
from rendscope.readers.kinds import PdfPage
from rendscope_app.model.exports import Export
from rendscope_app.model.jobs import Job
from rendscope_app.model.selection import Description, Pick, and_more

if TYPE_CHECKING:
    from rendscope.workspace.history import History
    from rendscope.workspace.saving import Entry
    from rendscope_app.model.state import State

Work = Callable[[Progress], Any]


class Address(NamedTuple):
    """What a document is read from."""

    path: Path
    pages: tuple[Path, ...] = ()  # if it is one object's views: the files or the folder that hold them
    numbers: tuple[int, ...] = ()  # from 1, if it is only some of the pages in those

    @staticmethod
    def of(entry: Entry) -> Address:
        return Address(entry.path, entry.pages, entry.excerpt or ((entry.page,) if entry.page else ()))

    def resolved(self) -> Address:
        """The address with absolute paths, which is the same however the files were named."""
        return self._replace(path=self.path.resolve(), pages=tuple(page.resolve() for page in self.pages))


class Redirect(NamedTuple):
    """What `read` gives for files that turn out to be another document, which then takes this one's place."""

    kind: str
    numbers: tuple[int, ...]
    view: dict[str, Any] | None = None


class Document:
    """A subclass needs `read`, `NAME`, `TITLE`, `SUFFIXES` and `PAGE`. All else has a default."""

    NAME: ClassVar[str]
    TITLE: ClassVar[str]  # of its files in a dialog
    SUFFIXES: ClassVar[Sequence[str]]
    PAGE: ClassVar[str]  # "module:Class", which is imported when it is first needed
    ICON: ClassVar[str] = "file-search"
    PURPOSE: ClassVar[tuple[str, str] | None] = None  # a heading and a sentence for the start page
    SAMPLES: ClassVar[Sequence[str]] = ()  # the names of those that the start page offers with it
    MODEL_SETTING: ClassVar[str] = ""  # the field of a workspace that names its model
    COMPARED_MODELS: ClassVar[tuple[str, ...]] = ()  # that Compare starts with; none if it cannot be compared
    HAS_DESIGN: ClassVar[bool] = False  # whether a library can rank by it, and not only by shape

    def __init__(self, state: State, address: Address, entry: Entry | None = None) -> None:
        self.state, self.address, self.key = state, address, address.resolved()
        self.path, self.pages = address.path, address.pages
        self.is_guess = False  # nobody has chosen its kind, so its content may overrule its suffix
        self.entry = entry  # work from a workspace, until the files are read
        self.content: Any = None  # what `read` gave
        self.results: Any = None  # what the analysis gave
        self.finished, self.note = False, ""  # whether the analysis ran to its end, and why it gave nothing
        self.left_out: Sequence[Omission] = ()
        self.view: dict[str, Any] = dict(entry.view) if entry else {}  # its cameras, and the like
        self.recovered = False  # its work is in no workspace, though its history does not show that

    @classmethod
    def opens(cls, path: Path, asked: bool = False) -> bool:
        """Whether it can open the file. If a person `asked` for this kind, it may take another kind's files too."""
        return path.suffix.lower() in cls.SUFFIXES and not path.is_dir()

    @classmethod
    def addresses_of(cls, files: Sequence[Path]) -> list[Address]:
        return [Address(path) for path in files]

    @classmethod
    def holds(cls, entry: Entry) -> bool:
        return not entry.pages and cls.opens(entry.path, asked=True)

    @classmethod
    def in_sight(cls, state: State) -> Self | None:
        """The current document, if it is of this kind and has been read."""
        return state.current if isinstance(state.current, cls) and state.current.loaded else None

    @classmethod
    def all_in(cls, state: State) -> list[Self]:
        return [document for document in state.documents if isinstance(document, cls)]

    @property
    def name(self) -> str:
        return and_more(self.path.absolute().name, len(self.pages)) + as_suffix(self.address.numbers)

    @property
    def source(self) -> Path | PdfPage:
        """The input that stands for it in calls to `rendscope`."""
        return self.path

    @property
    def loaded(self) -> bool:
        return self.content is not None

    @property
    def files(self) -> list[Path]:
        """The files that it was read from."""
        return [self.path, *self.pages]

    @property
    def model(self) -> str | None:
        return self.state.models.get(self.MODEL_SETTING)

    @property
    def blocks(self) -> int:
        """The number of blocks in the network that made its results."""
        return 0

    @property
    def device(self) -> str:
        return ""

    @property
    def problem(self) -> str:
        """Why it has no answer although it was read, or an empty text."""
        return ""

    @property
    def siblings(self) -> dict[str, tuple[int, ...]]:
        """The title and the pages of each document in the same files, if there are several."""
        return {}

    def start(self, lane: str, work: Work, done: Callable[[Any], object], step: str = "Waiting") -> Job:
        job = Job(self, done, partial(self.state.failed.emit, self.path), step)
        self.state.jobs.start(lane, job, work)
        return job

    def read(self, progress: Progress) -> Any:
        """Returns its content. This runs on another thread, so it changes nothing."""
        raise NotImplementedError

    def fill(self, content: Any) -> str:
        """Take what `read` gave, with the work of `entry`. Returns a notice if that no longer fits."""
        self.content = content
        return ""

    def read_again(self, entry: Entry | None = None) -> None:
        """Read its files again, as they may have changed. It keeps its work, or takes that of `entry`."""
        if entry or (self.loaded and (self.unsaved or self.key in self.state.kept)):
            self.entry, self.recovered = entry or self.snapshot()(), self.unsaved
        self.content = self.results = None
        self.state.read(self)
        self.state.refresh(self)

    def analysis(self) -> Work | None:
        """The work that makes its results, if it has any."""
        return None

    def analyse(self) -> None:
        if not (self.loaded and (work := self.analysis())):
            return

        def failed(cause: str) -> None:
            self.set_results(None, "The analysis failed.")
            self.state.failed.emit(self.path, cause)

        self.state.jobs.cancel(self, "analyse")
        job = Job(self, partial(self.set_results, note="There is nothing to analyse.", finished=True), failed)
        self.state.jobs.start("analyse", job, work)
        self.set_results(None, "The network is running…")

    def set_results(self, results: Any, note: str, finished: bool = False) -> None:
        self.results, self.note, self.finished = results, "" if results else note, finished
        self.state.refresh(self)

    def cancelled(self) -> None:
        """Called after its jobs were cancelled."""
        if not self.loaded:
            self.state.give_up(self)
        elif not self.finished:
            self.set_results(None, "Cancelled. Choose Detect to run the network.")

    def revise(self) -> None:
        """Called after its work or a threshold has changed, to start any job that is now needed."""

    def relist(self, pick: Pick | None) -> Pick | None:
        """List its results under the present settings. Returns the selection as it then is."""
        return pick

    def describe(self, pick: Pick) -> Description | None:
        return None

    def fragments_in(self, subject: Any, pick: Pick) -> ndarray:
        """A selection as fragments of what Compare has read from its file, if it has `COMPARED_MODELS`."""
        raise NotImplementedError

    def pick_from(self, subject: Any, fragments: ndarray) -> Pick | None:
        """Fragments of what Compare has read from its file, as a selection in the document."""
        raise NotImplementedError

    def exports(self) -> list[Export]:
        return []

    @property
    def history(self) -> History[Any] | None:
        """The undo history of a person's work on it."""
        return None

    @property
    def unsaved(self) -> bool:
        return self.recovered or bool(self.history and self.history.unsaved)

    @property
    def has_work(self) -> bool:
        kept = self.state.kept.get(self.key)
        return self.unsaved or bool(kept and kept.has_work)

    def mark_saved(self) -> None:
        self.recovered = False
        if self.history:
            self.history.saved = self.history.value

    def save_beside(self) -> bool:
        """Save its work beside its own files, if its kind does that."""
        return False

    def stored_work(self) -> Callable[[], dict[str, Any]]:
        """Captures its work now. The function that it returns makes the entry's fields, on any thread."""
        return dict

    def snapshot(self) -> Callable[[], Entry]:
        address, view, waiting = self.address, dict(self.view), None if self.loaded else self.entry
        work = self.stored_work() if self.loaded else dict

        def entry() -> Entry:
            from rendscope.workspace.saving import Entry

            if waiting:
                return replace(waiting, closed=False)
            path, pages, numbers = address
            page, excerpt = next(iter(numbers), None), numbers if pages else ()
            return Entry(path, pages, view=view, page=page, excerpt=excerpt, **work())

        return entry
