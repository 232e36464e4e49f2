"""Something that can be written to a file."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from rendscope.progress import Progress
from rendscope_app.model.workers import run_in_worker

Writer = Callable[[Path, int], Callable[[Progress], object]]


class Export(NamedTuple):
    title: str
    about: str
    stem: str  # for the file's name
    suffixes: Sequence[str]
    # Given the path and a figure's width, it takes what it needs at once and returns the work for another thread.
    writer: Writer
    obstacle: str = ""  # why it cannot be written now
    is_figure: bool = False


def by_worker(write: Callable[[Path], object]) -> Writer:
    """`write` must pickle."""
    return lambda path, _: partial(run_in_worker, "write", partial(_write, write, path))


def _write(write: Callable[[Path], object], path: Path, progress: Progress) -> None:
    progress("Writing", 0)
    write(path)
