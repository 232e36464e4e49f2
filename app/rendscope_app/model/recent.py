"""The files and workspaces that were opened last."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from PySide6.QtCore import QSettings

from rendscope_resources import samples

_MOST = 12


class Recent:
    def __init__(self, settings: QSettings) -> None:
        self._settings = settings

    def __iter__(self) -> Iterator[list[Path]]:
        """The files of each, newest first."""
        stored = self._settings.value("recent", [], list)
        for entry in stored if isinstance(stored, list) else ():
            yield [Path(line) for line in str(entry).split("\n")]

    @staticmethod
    def admits(path: Path) -> bool:
        return path not in samples()

    def add(self, paths: Sequence[Path]) -> None:
        if self.admits(paths[0]):
            every = [[path.absolute() for path in paths], *self]
            entries = dict.fromkeys("\n".join(map(str, each)) for each in every)
            self._settings.setValue("recent", list(entries)[:_MOST])
