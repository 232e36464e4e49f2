"""What is selected in a document, and what there is to say about it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

Facts = list[tuple[str, str]]


class Pick(NamedTuple):
    kind: str  # of thing, in its document's own terms; an "item" is a row of its results
    row: int
    more: tuple[int, ...] = ()  # of the same kind
    on: int = -1  # the face that a point lies on

    @property
    def rows(self) -> tuple[int, ...]:
        return self.row, *self.more

    @staticmethod
    def of(kind: str, rows: Iterable[int]) -> Pick | None:
        distinct = list(dict.fromkeys(rows))
        return Pick(kind, distinct[0], tuple(distinct[1:])) if distinct else None


@dataclass(frozen=True, eq=False)
class Description:
    title: str
    facts: Facts

    @property
    def line(self) -> str:
        return "   ·   ".join([self.title, *(f"{name}: {value}" for name, value in self.facts[:3])])


def listed(names: Sequence[object], most: int = 6, between: str = ", ") -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return between.join(map(str, names[:most])) + more


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def and_more(first: object, total: int) -> str:
    """The first of `total` names, such as "front.png and 5 more"."""
    return f"{first} and {total - 1:,} more" if total > 1 else str(first)
