"""How a workspace or a library names files, and which of those names are followed."""

import os
from pathlib import Path
from typing import Any

from rendscope.runtime.trust import Trust


class Links:
    """A link is a path from the file that holds it, for a project that is moved whole; the path in full, for a file
    that is moved alone; and the seal of the user who saved it.
    """

    def __init__(self, holder: Path, allow_all: bool = False) -> None:
        self._trust, self._allow_all = Trust(holder), allow_all
        self.refused: list[Path] = []

    def to(self, file: Path) -> list[str]:
        folder, full = self._trust.folder, file.parent.resolve() / file.name
        near = Path(os.path.relpath(full, folder)) if full.drive == folder.drive else full
        return [near.as_posix(), full.as_posix(), self._trust.seal(near.as_posix(), full.as_posix())]

    def follow(self, link: Any) -> Path | None:
        """The first place that has the file, or where it is missing from. None if it may be in a refused place."""
        if not isinstance(link, list) or "\0" in "".join(link):
            raise ValueError(link)
        trust, own = self._trust, link[2:] == [self._trust.seal(*link[:2])]
        near, full = (Path(os.path.normpath(trust.folder / name)) for name in link[:2])
        # A seal says nothing of a symbolic link that has since come into the folder.
        sealed = {full, near if not near.is_relative_to(trust.folder) else full} if own else set()
        refused = []
        for place in (near, full):
            if not (place in sealed or trust.allows(place)):
                if not self._allow_all:
                    refused.append(place)
                    continue
                trust.allow([place])
            if os.path.exists(place):
                return place
        self.refused += refused
        return None if refused else near
