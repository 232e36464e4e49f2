"""The same work on many files: in this process, on every core, or on a dask.distributed cluster."""

import atexit
import os
from collections import Counter, deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, CancelledError, Executor, Future, ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from rendscope.children import Child
from rendscope.errors import RendscopeError, cause_of
from rendscope.progress import Progress, silent
from rendscope.runtime.cache import stamp
from rendscope.runtime.journal import Journal

Work = Callable[[str, Progress], Any]

# A process takes seconds to load the libraries, so it needs this many small files to pay its way.
_FILES_A_PROCESS = 4
_BYTES_LIKE_A_FILE = 500_000
_CONNECT_SECONDS = 10


class Outcome(NamedTuple):
    path: str
    result: Any = None
    failure: str | None = None  # the cause, in one line


def files_under(paths: Iterable[str | os.PathLike[str]], suffixes: Sequence[str]) -> list[str]:
    """The paths, with each folder replaced by the files of these types in and under it, if it has any."""
    found = []
    for given in (os.fspath(path) for path in paths):
        inside = []
        for folder, folders, names in os.walk(given):
            folders[:] = sorted(name for name in folders if name[0] != ".")
            inside += [
                os.path.join(folder, name)
                for name in sorted(names)
                if name[0] != "." and Path(name).suffix.lower() in suffixes
            ]
        found += inside or [given]
    return found


def run_batch(
    work: Work,
    paths: Sequence[str],
    progress: Progress = silent,
    scheduler: str | None = None,
    jobs: int | None = None,
    journal: Journal | None = None,
) -> Iterator[Outcome]:
    """`work(path, progress)` for each path: one outcome each, in their order, whatever any file does.

    `work` is an importable function or a `partial` of one. `jobs` is the number of processes, by default as many as
    the batch can use; with 0, any callable runs in this one. A cluster's workers must see the files at the same paths.
    """
    stamps = {path: stamp(path) for path in paths} if journal else {}
    ready = {
        path: Outcome(path, result)
        for path in stamps
        if journal and (result := journal.finished(path, stamps[path])) is not None
    }
    left = [path for path in dict.fromkeys(paths) if path not in ready]
    jobs = min(_processes_for(left) if jobs is None else jobs, len(left))
    if scheduler and left:
        outcomes = _spread(_cluster(scheduler), work, left, progress)
    elif jobs and len(left) > 1:
        outcomes = _spread(_cores(jobs), work, left, progress)
    else:
        outcomes = _here(work, left, progress)
    uses = Counter(paths)
    try:
        for path in paths:
            while path not in ready:
                outcome = next(outcomes)
                ready[outcome.path] = outcome
                if journal and not outcome.failure:
                    journal.add(outcome.path, stamps[outcome.path], outcome.result)
            uses[path] -= 1
            yield ready[path] if uses[path] else ready.pop(path)
    finally:
        outcomes.close()


def _processes_for(paths: Sequence[str]) -> int:
    """0 if the batch is too small to gain from any."""
    size = sum(os.path.getsize(path) for path in paths[:10_000] if os.path.isfile(path))
    worth = (len(paths) + size // _BYTES_LIKE_A_FILE) // _FILES_A_PROCESS
    return min(worth, _core_count()) if worth > 1 and len(paths) > 1 else 0


def _core_count() -> int:
    from joblib import cpu_count  # it heeds a container's quota

    return cpu_count()


def _here(work: Work, paths: Sequence[str], progress: Progress) -> Generator[Outcome, None, None]:
    cancelled: list[Exception] = []

    def report(number: int, step: str, share: float) -> None:
        try:
            progress(f"{Path(paths[number]).name}: {step}", (number + share) / len(paths))
        except Exception as error:
            cancelled.append(error)
            raise

    for number, path in enumerate(paths):
        report(number, "Starting", 0)
        outcome = _attempt(work, path, partial(report, number))
        if cancelled:
            raise cancelled[0]
        yield outcome


def _attempt(work: Work, path: str, progress: Progress) -> Outcome:
    try:
        return Outcome(path, work(path, progress))
    except Exception as error:  # whatever one file does, the others go on
        return Outcome(path, failure=cause_of(error))


def _attempt_in(folder: str, work: Work, path: str) -> Outcome:
    # On a machine without the caller's working folder, only whole paths lead anywhere.
    os.chdir(folder if os.path.isdir(folder) else os.sep)
    return _attempt(work, path, silent)


class _Crew:
    """Child processes, each kept for the next file. Threads hand them the work."""

    def __init__(self, threads: int) -> None:
        names = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS")
        self._environment = {name: os.environ.get(name, str(threads)) for name in names}
        self._idle: list[Child] = []
        self._all: list[Child] = []
        self._stopped = False

    def attempt(self, folder: str, work: Work, path: str) -> Outcome:
        try:
            child = self._idle.pop()
        except IndexError:
            child = Child(self._environment)
            self._all.append(child)
        if self._stopped:
            child.stop()
        outcome = child.call(_attempt_in, folder, work, path)
        self._idle.append(child)
        return outcome

    def stop(self) -> None:
        self._stopped = True
        for child in self._all:
            child.stop()


class _Pool(NamedTuple):
    executor: Executor
    attempt: Callable[[str, Work, str], Outcome]
    width: Callable[[], int]  # how many files it can work on at once


@contextmanager
def _cores(jobs: int) -> Iterator[_Pool]:
    crew = _Crew(max(1, _core_count() // jobs))
    with ThreadPoolExecutor(jobs) as executor:
        try:
            yield _Pool(executor, crew.attempt, lambda: jobs)
        finally:
            executor.shutdown(wait=False, cancel_futures=True)
            crew.stop()


# A dask worker keeps one child for each of its threads, so no file can crash the worker itself.
_WORKERS_CREW = _Crew(1)
atexit.register(_WORKERS_CREW.stop)


def _attempt_on_worker(folder: str, work: Work, path: str) -> Outcome:
    return _WORKERS_CREW.attempt(folder, work, path)


@contextmanager
def _cluster(address: str) -> Iterator[_Pool]:
    try:
        from distributed import Client
    except ImportError as error:
        raise RendscopeError('a scheduler needs dask: pip install "dask[distributed]"') from error
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise RendscopeError(f"no dask scheduler answers at {address}") from error

    def width() -> int:
        with suppress(OSError):
            if client.status == "running":
                return sum(client.nthreads().values())
        raise RendscopeError(f"the scheduler at {address} was lost; run again to go on")

    with client:
        yield _Pool(client.get_executor(pure=False), _attempt_on_worker, width)


def _spread(
    opened: AbstractContextManager[_Pool], work: Work, paths: Sequence[str], progress: Progress
) -> Generator[Outcome, None, None]:
    """Outcomes as they come. A file that crashes is tried once more at the end, with the memory all to itself."""
    done, crashed = 0, deque[str]()
    with opened as pool:
        for waiting, alone in ((deque(paths), False), (crashed, True)):
            running: dict[Future[Outcome], str] = {}
            while waiting or running:
                width = pool.width()
                step = f"{done:,} of {len(paths):,} files" if width else "Waiting for a worker"
                progress(step, done / len(paths))
                while waiting and len(running) < (1 if alone else 4 * width + 1):
                    path = waiting.popleft()
                    running[pool.executor.submit(pool.attempt, os.getcwd(), work, path)] = path
                for future in wait(running, 0.1, FIRST_COMPLETED).done:
                    path = running.pop(future)
                    error = CancelledError("by the scheduler") if future.cancelled() else future.exception()
                    if error and not alone:
                        crashed.append(path)
                        continue
                    done += 1
                    yield Outcome(path, failure=cause_of(error)) if error else future.result()
