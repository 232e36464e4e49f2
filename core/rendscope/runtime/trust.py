"""Which files outside its own folder a workspace or a library may name: those that this user chose or allowed."""

import hmac
import json
import os
import secrets
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from platformdirs import user_state_path

from rendscope.errors import RendscopeError
from rendscope.readers.files import inside
from rendscope.runtime.files import write_whole

_MOST_LISTED = 3


class OutsideError(RendscopeError):
    """A file names others that are outside its folder, and this user has not allowed that.

    Attributes:
        paths: The files outside.
    """

    def __init__(self, paths: Sequence[Path]) -> None:
        """Made by `Workspace.load`.

        Args:
            paths: The files outside.
        """
        super().__init__(paths)
        self.paths: Sequence[Path] = paths

    def __str__(self) -> str:
        more = f" and {len(self.paths) - _MOST_LISTED} more" if len(self.paths) > _MOST_LISTED else ""
        return f"it names files outside its folder: {', '.join(map(str, self.paths[:_MOST_LISTED]))}{more}"


class Trust:
    """What the files in one folder may name. No path outside it is touched, as that can call another machine."""

    def __init__(self, file: Path) -> None:
        self.folder = file.resolve().parent
        self._store = user_state_path("rendscope", appauthor=False)
        self._key = secrets.token_bytes()
        with suppress(OSError):  # with nowhere to keep the key, a person is asked each time
            self._store.mkdir(0o700, parents=True, exist_ok=True)
            if not (kept := self._store / "key").exists():
                write_whole(kept, self._key)
            self._key = kept.read_bytes()

    def routes_to(self, whole: Path) -> list[str]:
        """A path from the folder, for a project that is moved whole, and in full, for a file that is moved alone."""
        near = os.path.relpath(whole, self.folder) if whole.drive == self.folder.drive else whole
        return [Path(near).as_posix(), whole.as_posix()]

    def places_of(self, routes: Sequence[str]) -> list[str]:
        """Where they lead today. Raises `ValueError` for what is no path."""
        if "\0" in "".join(routes):
            raise ValueError(routes)
        return [os.path.normpath(self.folder / route) for route in routes]

    def seal(self, *words: str) -> str:
        """What only this user can write. In a file, it shows that these words are theirs, wherever it is moved."""
        return hmac.new(self._key, json.dumps(words).encode(), "sha256").hexdigest()[:32]

    def allow(self, paths: Iterable[Path]) -> None:
        """From now on, this folder's files may name these absolute paths."""
        with suppress(OSError):
            (self._store / "allowed").mkdir(exist_ok=True)
            for path in paths:
                self._mark(path).touch()

    def allows(self, path: Path) -> bool:
        return bool(inside(self.folder, str(path))) or os.path.exists(self._mark(path))

    def _mark(self, path: Path) -> Path:
        return self._store / "allowed" / self.seal("allowed", str(self.folder), str(path))
