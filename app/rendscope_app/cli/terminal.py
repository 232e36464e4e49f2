"""What every command shows on a terminal: tables, progress, failures and what was left out."""

import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any

from rendscope.errors import RendscopeError
from rendscope.omissions import Omission
from rendscope.progress import Progress, silent
from rendscope.readers.kinds import Input
from rendscope.runtime.batches import Outcome, Work, run_batch
from rendscope.runtime.files import check_output

Result = tuple[Any, Any, list[Omission]]  # an input, what the work gave, and what that left out

_MOST_NAMED = 10


class WrongCall(Exception):
    """The arguments are at fault, so the exit status is 2."""


def check_call(out: Path, inputs: Sequence[Input | None], suffixes: Sequence[str]) -> None:
    try:
        check_output(out, filter(None, inputs), suffixes)
    except RendscopeError as error:
        raise WrongCall(f"{out}: {error}") from error


def printable(text: str) -> str:
    """Names come from files, and must not steer the terminal or break a line."""
    return "".join(letter if letter.isprintable() else "?" for letter in text)


def report_failure(path: Input | Path, cause: str) -> None:
    print(printable(f"rendscope: {path}: {cause}"), file=sys.stderr)


def print_omissions(left_out: Iterable[Omission]) -> None:
    """One line for each file."""
    by_file = defaultdict(list)
    for each in left_out:
        by_file[each.file].append(str(each))
    for file, things in by_file.items():
        print(printable(f"rendscope: note: {file}: left out {'; '.join(things)}"), file=sys.stderr)


def print_passed_over(passed: Iterable[Omission]) -> None:
    """One line for each cause, as a folder may hold a DWG beside each of a thousand DXFs."""
    by_cause = defaultdict(list)
    for each in passed:
        by_cause[each.what].append(each.file)
    for cause, files in by_cause.items():
        more = f" and {len(files) - _MOST_NAMED:,} more" if len(files) > _MOST_NAMED else ""
        line = f"rendscope: note: {', '.join(files[:_MOST_NAMED])}{more}: passed over: {cause}"
        print(printable(line), file=sys.stderr)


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
    paths: Sequence[Input], work: Work, passed: Sequence[Omission] = (), **how: Any
) -> Iterator[Result]:
    """The results for the inputs that work. Each of the others gets its line on stderr, as does what is left out.

    `passed` is what the listing of folders passed over, which goes with the first result. `how` is for `run_batch`;
    without it, all the work is done in this process.
    """
    inputs = set(paths)  # a folder that cannot be read may be an input, which gets its own line
    print_passed_over(each for each in passed if each.file not in inputs)
    return each_result(lambda progress: run_batch(work, paths, progress, **(how or {"jobs": 0})), passed)


def each_result(
    batch: Callable[[Progress], Iterable[Outcome]], passed: Sequence[Omission] = ()
) -> Iterator[Result]:
    with progress_bar() as progress:
        for outcome in batch(progress):
            with _bar_cleared():
                print_omissions(outcome.left_out)
                if outcome.failure:
                    report_failure(outcome.input, outcome.failure)
                else:
                    yield outcome.input, outcome.result, [*outcome.left_out, *passed]
                    passed = ()


def _bar_cleared() -> AbstractContextManager[Any]:
    if not sys.stderr.isatty():
        return nullcontext()
    from tqdm import tqdm

    return tqdm.external_write_mode()
