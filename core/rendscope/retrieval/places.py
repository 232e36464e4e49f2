"""Where a library's documents are now, though it may have moved since, with them or alone."""

import json
import os
from pathlib import Path

from rendscope.runtime.trust import Trust


def record_of(given: Path, trust: Trust) -> str:
    """What a library keeps of a folder or a file that this user chose."""
    words = [*trust.routes_to(given.resolve()), given.as_posix()]
    return json.dumps([*words, trust.seal("library", *words)])


class Place:
    """A folder that was indexed, or an embedder's file. Names lead on from it, and "." is the place itself.

    A stranger's record may name anything, so nothing outside the library's folder is even looked for.
    """

    def __init__(self, record: str, trust: Trust) -> None:
        near, whole, self._given, seal = words = json.loads(record)
        self.record, self._trust = record, trust
        self._is_own = seal == trust.seal("library", *words[:3])
        self._roots = list(dict.fromkeys(trust.places_of([near, whole, self._given])[:2]))

    def candidates(self, name: str) -> list[str]:
        """Where a document would be if it had moved with the library, and if the library had moved alone."""
        return [os.path.normpath(os.path.join(root, name)) for root in self._roots]

    def _allows(self, path: str) -> bool:
        chosen = self._is_own and any(map(Path(path).is_relative_to, self._roots))
        return chosen or self._trust.allows(Path(path))

    def holds(self, path: str) -> bool:
        """Is a candidate there, as far as may be asked?"""
        return self._allows(path) and os.path.exists(path)

    def whole(self, name: str) -> str:
        candidates = self.candidates(name)
        return next(filter(self.holds, candidates), candidates[0]) if candidates[1:] else candidates[0]

    def path(self, name: str) -> str:
        """The path as `index` was given it, if that still leads there from the working folder, or else in full."""
        whole, given = self.whole(name), str(Path(self._given, name))
        same = os.path.abspath(given) == whole or (
            self._is_own and self._allows(whole) and os.path.realpath(given) == os.path.realpath(whole)
        )
        return given if same else whole

    def readable(self, name: str) -> Path | None:
        """None for a file outside the library's folder that this user did not index."""
        return Path(whole) if self._allows(whole := self.whole(name)) else None
