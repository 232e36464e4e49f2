"""How a workspace names files, and which of those names are followed."""

import os
from pathlib import Path
from typing import Any

from rendscope.runtime.trust import Trust


class Links:
    """A link is the two routes to a file, and the seal of the user who saved it."""

    def __init__(self, holder: Path, allow_all: bool = False) -> None:
        self._trust, self._allow_all = Trust(holder), allow_all
        self.refused: list[Path] = []

    def to(self, file: Path) -> list[str]:
        routes = self._trust.routes_to(file.parent.resolve() / file.name)
        return [*routes, self._trust.seal(*routes)]

    def follow(self, link: Any) -> Path | None:
        """The first place that has the file, or where it is missing from. None if it may be in a refused place."""
        if not isinstance(link, list):
            raise ValueError(link)
        trust, own = self._trust, link[2:] == [self._trust.seal(*link[:2])]
        near, full = map(Path, trust.places_of(link[:2]))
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
