"""The same work on many files: in this process, on every core, or on a dask.distributed cluster."""

import atexit
import os
from collections import Counter, deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, CancelledError, Executor, Future, ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

from rendscope.dependencies import Dependencies, collect_dependencies, stamp
from rendscope.errors import RendscopeError, cause_of
from rendscope.omissions import Omission, collect_omissions
from rendscope.progress import Progress, silent
from rendscope.readers.kinds import Input, page_of
from rendscope.runtime.gpu_batching import gather
from rendscope.runtime.journal import Journal
from rendscope.workers import WorkerProcess

Work = Callable[[Any, Progress], Any]  # of a path, or of a PDF's page if the batch has such

# A process takes seconds to load the libraries, so it needs this many small files to pay its way.
_FILES_A_PROCESS = 4
_BYTES_LIKE_A_FILE = 500_000
_CONNECT_SECONDS = 10
# On a GPU each process takes this many files at once. Fewer files than the second number do not repay its start.
_FILES_A_PASS, _FILES_WORTH_A_GPU = 16, 200

_Result = TypeVar("_Result")


@dataclass(frozen=True)
class Outcome(Generic[_Result]):
    """What became of one input of a batch. It unpacks as `path, result, failure`.

    Attributes:
        input: The file, or the page of a PDF.
        result: None if it failed.
        failure: The cause in one line, or None.
        left_out: What was left out of this file.
        dependencies: The other files that were opened or looked for, which decide whether a batch repeats it.
    """

    input: Input
    result: _Result | None = None
    failure: str | None = None
    left_out: Sequence[Omission] = ()
    dependencies: Dependencies = field(default_factory=dict, compare=False, repr=False)

    @property
    def path(self) -> str:
        """The file."""
        return os.fspath(self.input)

    @property
    def page(self) -> int | None:
        """The page of a PDF that was read as a drawing, from 1, or None."""
        return page_of(self.input)

    def __iter__(self) -> Iterator[Any]:
        return iter((self.path, self.result, self.failure))


def run_batch(
    work: Work,
    paths: Sequence[Input],
    progress: Progress = silent,
    scheduler: str | None = None,
    jobs: int | None = None,
    journal: Journal | None = None,
    device: str = "cpu",
) -> Iterator[Outcome]:
    """`work(path, progress)` for each path: one outcome each, in their order, whatever any file does.

    `work` is an importable function or a `partial` of one. `jobs` is the number of processes, by default as many as
    the batch can use; with 0, any callable runs in this one. A cluster's workers must see the files at the same paths.
    `device` is the one that `work` was given: on a GPU, files share their passes through the network.
    """
    stamps = {path: stamp(path) for path in paths} if journal else {}
    ready = {
        path: Outcome(path, kept[0], left_out=kept[1])
        for path in stamps
        if journal and (kept := journal.finished(str(path), stamps[path]))
    }
    left = [path for path in dict.fromkeys(paths) if path not in ready]
    jobs = min(_processes_for(left) if jobs is None else jobs, len(left))
    at_once = _FILES_A_PASS if _is_for_gpu(device, 0 if scheduler else len(left)) else 1
    if scheduler and left:
        outcomes = _spread(_cluster(scheduler), work, left, at_once, progress)
    elif jobs and len(left) > 1:
        outcomes = _spread(_cores(jobs), work, left, at_once, progress)
    else:
        outcomes = _here(work, left, at_once, progress)
    uses = Counter(paths)
    try:
        for path in paths:
            while path not in ready:
                outcome = next(outcomes)
                ready[outcome.input] = outcome
                if journal and not outcome.failure:
                    journal.add(
                        str(outcome.input),
                        stamps[outcome.input],
                        outcome.result,
                        outcome.left_out,
                        outcome.dependencies,
                    )
            uses[path] -= 1
            yield ready[path] if uses[path] else ready.pop(path)
    finally:
        outcomes.close()


def _processes_for(paths: Sequence[Input]) -> int:
    """0 if the batch is too small to gain from any."""
    size = sum(os.path.getsize(path) for path in paths[:10_000] if os.path.isfile(path))
    worth = (len(paths) + size // _BYTES_LIKE_A_FILE) // _FILES_A_PROCESS
    return min(worth, _core_count()) if worth > 1 and len(paths) > 1 else 0


def _is_for_gpu(device: str, local_files: int) -> bool:
    if device != "auto" or local_files < _FILES_WORTH_A_GPU:
        return device == "cuda"
    import torch

    return torch.cuda.is_available()


def _core_count() -> int:
    from joblib import cpu_count  # it heeds a container's quota

    return cpu_count()


def _here(
    work: Work, paths: Sequence[Input], at_once: int, progress: Progress
) -> Generator[Outcome, None, None]:
    cancelled: list[Exception] = []

    def attempt(number: int) -> Outcome:
        def report(step: str, share: float) -> None:
            try:
                progress(f"{Path(paths[number]).name}: {step}", (number + share) / len(paths))
            except Exception as error:
                cancelled.append(error)
                raise

        def begun(path: Input, report: Progress) -> Any:
            report("Starting", 0)
            return work(path, report)

        return _attempt(begun, paths[number], report)

    for first in range(0, len(paths), at_once):
        outcomes = gather(attempt, range(len(paths))[first : first + at_once])
        if cancelled:
            raise cancelled[0]
        yield from outcomes


def _attempt(work: Work, path: Input, progress: Progress) -> Outcome:
    result = failure = None
    with collect_omissions() as left_out, collect_dependencies() as dependencies:
        try:
            result = work(path, progress)
        except Exception as error:  # whatever one file does, the others go on
            failure = cause_of(error)
    return Outcome(path, result, failure, tuple(left_out), dependencies)


def _attempt_in(folder: str, work: Work, paths: list[Input]) -> list[Outcome]:
    # On a machine without the caller's working folder, only whole paths lead anywhere.
    os.chdir(folder if os.path.isdir(folder) else os.sep)
    return gather(lambda path: _attempt(work, path, silent), paths)


class _Crew:
    """Worker processes, each kept for the next file. Threads hand them the work."""

    def __init__(self, threads: int) -> None:
        names = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS")
        self._environment = {name: os.environ.get(name, str(threads)) for name in names}
        self._idle: list[WorkerProcess] = []
        self._all: list[WorkerProcess] = []
        self._stopped = False

    def attempt(
        self, folder: str, work: Work, paths: list[Input], is_wanted: Callable[[], bool] = lambda: True
    ) -> list[Outcome]:
        try:
            process = self._idle.pop()
        except IndexError:
            process = WorkerProcess(self._environment)
            self._all.append(process)
        if self._stopped:
            process.stop()
        with ThreadPoolExecutor(1) as caller:
            answer = caller.submit(process.call, _attempt_in, folder, work, paths)
            while wait([answer], 0.5).not_done:
                if not is_wanted():
                    process.stop()
        outcomes = answer.result()
        if process.alive:
            self._idle.append(process)
        return outcomes

    def stop(self) -> None:
        self._stopped = True
        for process in self._all:
            process.stop()


class _Pool(NamedTuple):
    executor: Executor
    attempt: Callable[[str, Work, list[Input]], list[Outcome]]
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


# A dask worker keeps one process for each of its threads, so no file can crash the worker itself.
_WORKERS_CREW = _Crew(1)
atexit.register(_WORKERS_CREW.stop)


def _attempt_on_worker(folder: str, work: Work, paths: list[Input]) -> list[Outcome]:
    from distributed import get_worker

    # When a client goes, dask marks its running tasks as cancelled, but cannot stop their threads.
    task = (worker := get_worker()).state.tasks[worker.get_current_task()]
    return _WORKERS_CREW.attempt(folder, work, paths, lambda: task.state != "cancelled")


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
    opened: AbstractContextManager[_Pool],
    work: Work,
    paths: Sequence[Input],
    at_once: int,
    progress: Progress,
) -> Generator[Outcome, None, None]:
    """Outcomes as they come. A file that crashes is tried once more at the end, with the memory all to itself."""
    done, crashed = 0, deque[Input]()
    with opened as pool:
        for waiting, alone in ((deque(paths), False), (crashed, True)):
            running: dict[Future[list[Outcome]], list[Input]] = {}
            while waiting or running:
                width = pool.width()
                step = f"{done:,} of {len(paths):,} files" if width else "Waiting for a worker"
                progress(step, done / len(paths))
                while waiting and len(running) < (1 if alone else 4 * width + 1):
                    # Fewer towards the end, so that no process is left with all the rest.
                    size = 1 if alone else min(at_once, len(waiting) // max(1, width) + 1, len(waiting))
                    taken = [waiting.popleft() for _ in range(size)]
                    running[pool.executor.submit(pool.attempt, os.getcwd(), work, taken)] = taken
                for future in wait(running, 0.1, FIRST_COMPLETED).done:
                    taken = running.pop(future)
                    error = CancelledError("by the scheduler") if future.cancelled() else future.exception()
                    if error and not alone:
                        crashed += taken
                        continue
                    done += len(taken)
                    yield from [Outcome(taken[0], failure=cause_of(error))] if error else future.result()
