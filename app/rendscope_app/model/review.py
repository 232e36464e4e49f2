"""Accepting, rejecting, relabelling and adding items, for every kind of document that has them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import count
from typing import Any, ClassVar, Generic, TypeVar

from PySide6.QtCore import QObject, Signal

from rendscope.errors import RendscopeError, cause_of
from rendscope_app.model.document import Document
from rendscope_app.model.selection import Pick
from rendscope_app.model.state import State

ORIGINS = {"model": "the model", "example": "an example", "person": "you"}
STATUSES = {"open": "not reviewed", "accepted": "accepted", "rejected": "rejected"}
MARKS = {"open": "", "accepted": "✓", "rejected": "✕"}


class ReviewedDocument(Document):
    PIECES: ClassVar[str]  # the kind of pick that a person makes an item of
    ITEM: ClassVar[str] = "symbol"  # how a new class is named at first
    # Its results have an `analysis`, and the `projections` of each stage's features.

    @property
    def blocks(self) -> int:
        return len(self.results.projections) - 1 if self.results else 0

    @property
    def device(self) -> str:
        return self.results.analysis.device if self.results else ""

    @property
    def variance_legend(self) -> str:
        explained = self.results.projections[self.state.feature_stage].explained
        return f"Three components, {explained:.0%} of the variance"

    def title_of(self, label: str) -> str:
        """A class as a person reads and types it."""
        return label

    @property
    def items(self) -> Sequence[Any]:
        """The items as they are listed, rejected ones too. Each has a `label`, a `score` and a `status`."""
        raise NotImplementedError

    @property
    def classes(self) -> list[str]:
        raise NotImplementedError

    def rows_under(self, pick: Pick) -> Sequence[int]:
        """The rows of the items that Accept or Reject would apply to, given this selection."""
        return pick.rows if pick.kind == "item" else ()

    def pick_of(self, items: Sequence[Any]) -> Pick | None:
        """A selection of these items in the present list, given as they were listed before a change."""
        raise NotImplementedError

    def decide(self, items: Sequence[Any], status: Any, label: str | None = None) -> None:
        raise NotImplementedError

    def add(self, label: str, groups: Sequence[Any]) -> Sequence[Any]:
        """Add an accepted item for each group of pieces, and return them."""
        raise NotImplementedError

    def edit(self, change: Callable[[], object]) -> None:
        try:
            change()
        except RendscopeError as error:
            self.state.failed.emit(self.path, cause_of(error))
        self.state.revise(self)


Kind = TypeVar("Kind", bound=ReviewedDocument)


class Reviewer(QObject, Generic[Kind]):
    """Acts on the selection of the document in sight."""

    tool_changed = Signal()

    def __init__(self, state: State, kind: type[Kind]) -> None:
        super().__init__(state)
        self.state, self._kind = state, kind

    @property
    def document(self) -> Kind | None:
        return self._kind.in_sight(self.state)

    @property
    def rows(self) -> Sequence[int]:
        document, pick = self.document, self.state.selection
        return document.rows_under(pick) if document and pick else ()

    @property
    def items(self) -> list[Any]:
        """The selected items."""
        listed = self.document.items if self.document else ()
        return [listed[row] for row in self.rows]

    @property
    def pieces(self) -> tuple[int, ...]:
        return self.state.rows(self._kind.PIECES) if self.document else ()

    @property
    def can_add(self) -> bool:
        return bool(self.pieces)

    @property
    def is_picking(self) -> bool:
        """Whether pieces are being gathered, so that a name may be typed before they are selected."""
        return False

    def unused_label(self) -> str:
        classes = self.document.classes if self.document else ()
        return next(label for number in count(1) if (label := f"{self._kind.ITEM} {number}") not in classes)

    def step(self, by: int) -> None:
        """Select the next or the previous item."""
        if self.document and (total := len(self.document.items)):
            row = (self.rows[0] + by) % total if self.rows else 0 if by > 0 else total - 1
            self.state.select(Pick("item", row), zoom=True)

    def select_all(self) -> None:
        items = self.document.items if self.document else ()
        self.state.select(Pick.of("item", (n for n, item in enumerate(items) if item.status != "rejected")))

    def accept(self) -> None:
        self._decide_and_go_on("accepted")

    def reject(self) -> None:
        self._decide_and_go_on("rejected")

    def remove(self) -> None:
        self.reject()

    def reopen(self) -> None:
        """Take back the choice about the selected items. One that a person added is gone then."""
        self._decide("open")

    def relabel(self, label: str) -> None:
        if label:
            self._decide("accepted", label)

    def _decide(self, status: str, label: str | None = None) -> None:
        if (document := self.document) and (items := self.items):
            document.edit(lambda: document.decide(items, status, label))

    def _decide_and_go_on(self, status: str) -> None:
        """After a single item, go on to the next that is still open."""
        if document := self.document:
            rows, items = self.rows, document.items
            later = [*items[rows[0] + 1 :], *items[: rows[0]]] if len(rows) == 1 else []
            self._decide(status)
            if following := next((item for item in later if item.status == "open"), None):
                self.state.select(document.pick_of([following]), zoom=True)

    def add(self, label: str) -> None:
        """Add the selected pieces as one item."""
        self.state.jobs.finish("pick")
        if label and self.pieces:
            self.add_items(label, [self.pieces])

    def add_items(self, label: str, groups: Sequence[Any]) -> None:
        if groups and (document := self.document):
            added: list[Any] = []
            self.state.hidden_classes.discard(label)
            document.edit(lambda: added.extend(document.add(label, groups)))
            self.state.select(document.pick_of(added))

    def name(self, label: str) -> None:
        """What Enter does after a class is typed."""
        self.relabel(label) if self.items else self.add(label)
