"""What a batch has finished, so that it can go on where it stopped."""

import json
import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from rendscope.omissions import Omission
from rendscope.runtime import cache
from rendscope.runtime.packing import as_json, from_json


class Journal:
    """Results, each kept for as long as its file is unchanged.

    `settings` are the JSON values and paths that decide a result besides the file. `also` gives the other files
    that a result stands or falls with, such as the one that it was written to. With None among them, it is not kept.
    """

    def __init__(
        self, *settings: Any, also: Callable[[Any], Iterable[str | Path | None]] = lambda result: ()
    ) -> None:
        self._file, self._also = cache.entry("journal", os.getcwd(), settings), also
        self._lines: dict[str, tuple[Any, Any, Any]] = {}
        if self._file:
            cache.trim(self._file.parent)
            with suppress(OSError), self._file.open("rb") as lines:
                for line in lines:
                    with suppress(*cache.DAMAGE):  # a kill may have cut a line short
                        path, stamps, result, left_out = from_json(line)
                        self._lines[path] = stamps, result, left_out

    def _stamps(self, own: Any, result: Any) -> list[Any]:
        return [own, *(cache.stamp(path) for path in self._also(result) if path)]

    def finished(self, path: str, stamp: Any) -> tuple[Any, Sequence[Omission]] | None:
        """The result for a file that now has this stamp, and what it left out."""
        stamps, result, left_out = self._lines.pop(path, (None, None, None))
        return (result, left_out) if stamps and stamps == self._stamps(stamp, result) else None

    def add(self, path: str, stamp: Any, result: Any, left_out: Sequence[Omission]) -> None:
        """`stamp` is from before the work began, so a file that changed meanwhile is done again."""
        if self._file and None not in self._also(result):
            with suppress(OSError):
                self._file.parent.mkdir(0o700, parents=True, exist_ok=True)
                with self._file.open("a") as lines:
                    line = [path, self._stamps(stamp, result), result, left_out]
                    lines.write("\n" + json.dumps(as_json(line)))
