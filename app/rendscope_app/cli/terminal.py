"""What every command shows on a terminal: tables, progress and failures."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from rendscope.errors import RendscopeError, cause_of
from rendscope.progress import Progress, silent
from rendscope.runtime.files import check_output

_Result = TypeVar("_Result")


class WrongCall(Exception):
    """The arguments are at fault, so the exit status is 2."""


def check_call(out: Path, inputs: Sequence[str | None], suffixes: Sequence[str]) -> None:
    try:
        check_output(out, filter(None, inputs), suffixes)
    except RendscopeError as error:
        raise WrongCall(f"{out}: {error}") from error


def printable(text: str) -> str:
    """Names come from files, and must not steer the terminal or break a line."""
    return "".join(letter if letter.isprintable() else "?" for letter in text)


def report_failure(path: str | Path, cause: str) -> None:
    print(printable(f"rendscope: {path}: {cause}"), file=sys.stderr)


def print_table(title: str, rows: Sequence[Sequence[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows)]
    print(printable(title))
    for row in rows:
        print(printable("  " + "  ".join(cell.ljust(width) for cell, width in zip(row, widths)).rstrip()))


@contextmanager
def progress_bar(prefix: str = "") -> Iterator[Progress]:
    """A bar on a terminal, once the work has lasted a second."""
    if not sys.stderr.isatty():
        yield silent
        return
    from tqdm import tqdm

    with tqdm(total=1, delay=1, leave=False, miniters=0, bar_format="{l_bar}{bar}| {elapsed}") as bar:

        def show(step: str, share: float) -> None:
            bar.set_description_str(printable(prefix + step), refresh=False)
            bar.update(share - bar.n)

        yield show


def each_input(
    paths: Sequence[str], work: Callable[[str, Progress], _Result]
) -> Iterator[tuple[str, _Result]]:
    """The results for the inputs that work. Each of the others gets its line on stderr."""
    for number, path in enumerate(paths, 1):
        try:
            with progress_bar(f"{number}/{len(paths)} {Path(path).name}: ") as progress:
                result = work(path, progress)
        except Exception as error:  # whatever one file does, the others go on
            report_failure(path, cause_of(error))
        else:
            yield path, result
