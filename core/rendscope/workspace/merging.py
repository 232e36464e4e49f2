"""Joining two sets of changes to one workspace file, as a three-way merge of its JSON."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from typing import Any, Literal

from rendscope.errors import RendscopeError

Record = dict[str, Any]
Side = Literal["mine", "theirs"]
_WORK = "review", "corrections"


class ConflictError(RendscopeError):
    """A workspace was saved elsewhere meanwhile, with changes that contradict these."""


def _whole(thing: Any) -> str:
    return json.dumps(thing, sort_keys=True)


def _place(choice: Record) -> Hashable:
    """A choice's place to nine digits, as another machine may round the last ones otherwise."""
    return tuple(f"{value:.9g}" for row in (choice["box"], *choice["curves"]) for value in row)


def _verdicts(choices: list[Record] | None) -> object:
    return choices and [(choice["label"], choice["status"]) for choice in choices]


class Merge:
    """Each method takes a value as both sides started from it, as it is here, and as it is in the file."""

    def __init__(self, file_key: Callable[[Record], Hashable], prefer: Side | None) -> None:
        self._file_key, self._prefer = file_key, prefer

    def workspace(self, base: Record, mine: Record, theirs: Record) -> Record:
        def of(name: str, default: Any = None) -> list[Any]:
            return [side.get(name, default) for side in (base, mine, theirs)]

        # A setting is quickly made again, so the later save decides it.
        merged = {name: theirs.get(name) if mine[name] == base.get(name) else mine[name] for name in mine}
        hidden = [side.get("hidden_classes", []) for side in of("window", {})]
        return merged | {
            "window": mine["window"] | {"hidden_classes": self._rows(hidden)},
            "files": self._rows(of("files", []), self._file_key, self._file),
        }

    def _value(self, sides: Sequence[Any], what: str, meaning: Callable[[Any], object] = _whole) -> Any:
        base, mine, theirs = map(meaning, sides)
        if theirs in (base, mine):
            return sides[1]
        if mine == base:
            return sides[2]
        if not self._prefer:
            raise ConflictError(f"it was saved elsewhere meanwhile, with another change to {what}")
        return sides[1 if self._prefer == "mine" else 2]

    def _rows(
        self,
        sides: Sequence[list[Any]],
        key: Callable[[Any], Hashable] = _whole,
        merge: Callable[[list[Any]], list[Any] | None] | None = None,
    ) -> list[Any]:
        """`merge` gets each side's rows with one key, or None. By default a row is only added or removed."""
        groups = [defaultdict[Hashable, list[Any]](list) for _ in sides]
        for rows, group in zip(sides, groups):
            for row in rows:
                group[key(row)].append(row)
        merge = merge or (lambda rows: self._value(rows, "a list", bool))
        keys = dict.fromkeys([*groups[1], *groups[2]])
        return [row for each in keys for row in merge([group.get(each) for group in groups]) or ()]

    def _file(self, rows: list[Any]) -> list[Record] | None:
        base, mine, theirs = (each[0] if each else Record() for each in rows)
        if not (mine and theirs):
            work = [(side.get("review"), side.get("corrections")) for side in (base, mine or theirs)]
            return None if base and work[0] == work[1] else [mine or theirs]
        name = str(mine["path"][0]).rpartition("/")[2]
        reviews, corrections = ([side.get(part, {}) for side in (base, mine, theirs)] for part in _WORK)
        closed = [side.get("closed", False) for side in (base, mine, theirs)]
        merged = mine | {
            "closed": self._value(closed, name),
            "corrections": self._value(corrections, f"the corrections of {name}"),
        }
        if mine["digest"] == theirs["digest"]:
            return [merged | {"review": self._review(reviews, name)}]
        # Places in two issues of a drawing cannot be mixed.
        review = self._value(reviews, f"another issue of {name}", _work_in)
        return [merged | {"review": review, "digest": (mine if review is reviews[1] else theirs)["digest"]}]

    def _review(self, sides: list[Record], name: str) -> Record:
        def of(field: str, default: Any = None) -> list[Any]:
            return [side.get(field) or default for side in sides]

        if not any(sides[1:]):
            return {}
        names = of("names", {})
        renamed = {
            old: self._value([side.get(old) for side in names], f"the name of the class {old}")
            for old in names[1] | names[2]
        }
        return {
            "choices": self._rows(
                of("choices", []), _place, lambda rows: self._value(rows, f"an item of {name}", _verdicts)
            ),
            "examples": self._rows(
                of("examples", []),
                lambda example: _whole(example["curves"]),
                lambda rows: self._value(rows, f"an example of {name}"),
            ),
            "names": {old: new for old, new in renamed.items() if new},
            "area": self._value(of("area"), f"the counted area of {name}"),
            "mm_per_unit": self._value(of("mm_per_unit"), f"the scale of {name}"),
            "landmarks": sides[1].get("landmarks") or sides[2].get("landmarks", []),
        } | {field: self._rows(of(field, [])) for field in ("measures", "hidden_layers", "unplaced")}


def _work_in(review: Record) -> object:
    """Landmarks change with the drawing, and are nobody's work."""
    return {field: value for field, value in review.items() if value and field != "landmarks"}
