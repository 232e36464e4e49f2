"""What a batch has finished, so that it can go on where it stopped."""

import json
import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from rendscope.dependencies import Dependencies, are_unchanged, stamp
from rendscope.omissions import Omission
from rendscope.runtime import cache
from rendscope.runtime.packing import as_json, from_json


class Journal:
    """Results, each kept for as long as its file, and every file that was read or sought for it, is unchanged.

    `settings` are the JSON values and paths that decide a result besides the file. `also` gives the other files
    that a result stands or falls with, such as the one that it was written to.
    """

    def __init__(
        self, *settings: Any, also: Callable[[Any], Iterable[str | Path]] = lambda result: ()
    ) -> None:
        self._file, self._also = cache.entry("journal", os.getcwd(), settings), also
        self._lines: dict[str, tuple[Any, Any, Any, Any]] = {}
        if self._file:
            cache.trim(self._file.parent)
            with suppress(OSError), self._file.open("rb") as lines:
                for line in lines:
                    with suppress(*cache.DAMAGE):  # a kill may have cut a line short
                        path, stamps, result, left_out, dependencies = from_json(line)
                        self._lines[path] = stamps, result, left_out, dependencies

    def _stamps(self, own: Any, result: Any) -> list[Any]:
        return [own, *map(stamp, self._also(result))]

    def finished(self, path: str, own: Any) -> tuple[Any, Sequence[Omission]] | None:
        """The result for a file that now has this stamp, and what it left out."""
        stamps, result, left_out, dependencies = self._lines.pop(path, (None, None, None, None))
        holds = stamps and stamps == self._stamps(own, result) and are_unchanged(dependencies)
        return (result, left_out) if holds else None

    def add(
        self, path: str, own: Any, result: Any, left_out: Sequence[Omission], dependencies: Dependencies
    ) -> None:
        """`own`, its stamp, is from before the work began, so a file that changed meanwhile is done again."""
        if self._file:
            with suppress(OSError):
                self._file.parent.mkdir(0o700, parents=True, exist_ok=True)
                with self._file.open("a") as lines:
                    line = [path, self._stamps(own, result), result, left_out, dependencies]
                    lines.write("\n" + json.dumps(as_json(line)))
