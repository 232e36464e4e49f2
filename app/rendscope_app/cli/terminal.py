"""What every command shows on a terminal: tables, progress and failures."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any

from rendscope.errors import RendscopeError
from rendscope.progress import Progress, silent
from rendscope.runtime.batches import Outcome, Work, run_batch
from rendscope.runtime.files import check_output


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


def each_input(paths: Sequence[str], work: Work, **how: Any) -> Iterator[tuple[str, Any]]:
    """The results for the inputs that work. Each of the others gets its line on stderr.

    `how` is for `run_batch`; without it, all the work is done in this process.
    """
    return each_result(lambda progress: run_batch(work, paths, progress, **(how or {"jobs": 0})))


def each_result(batch: Callable[[Progress], Iterable[Outcome]]) -> Iterator[tuple[str, Any]]:
    with progress_bar() as progress:
        for path, result, failure in batch(progress):
            with _bar_cleared():
                if failure:
                    report_failure(path, failure)
                else:
                    yield path, result


def _bar_cleared() -> AbstractContextManager[Any]:
    if not sys.stderr.isatty():
        return nullcontext()
    from tqdm import tqdm

    return tqdm.external_write_mode()
