"""Examples made in other processes: while the model learns, or because the geometry kernel can hang or crash."""

from __future__ import annotations

import faulthandler
import itertools
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from queue import Empty, Queue
from threading import Event, Thread
from typing import Any, Generic, TypeVar

import numpy as np
from joblib import cpu_count
from numpy.random import Generator

from rendscope.errors import RendscopeError
from rendscope.progress import Progress, watched
from rendscope.workers import Crash, WorkerProcess

_Example = TypeVar("_Example")
# What a held-out example is for.
VALIDATION, TEST = 1, 2
_MOST_SECONDS = 60
_MOST_CRASHES = 5  # in a row
_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS"), "1"
)

_make: Callable[[Generator], Any] | None = None  # set in a worker only


def spare_cores() -> int:
    return cpu_count() - 1


def held_out_seeds(purpose: int, count: int) -> list[Generator]:
    """Training seeds have two numbers and these have three, so no generated example is in two sets."""
    return [np.random.default_rng([purpose, number, 1]) for number in range(count)]


def training_seed(seed: int, number: int) -> Generator:
    return np.random.default_rng([seed, number])


@contextmanager
def deadline() -> Iterator[None]:
    """Guards code that may never return. A worker that stays in it too long ends, and another takes its place."""
    if _make:
        faulthandler.dump_traceback_later(_MOST_SECONDS, exit=True)
    try:
        yield
    finally:
        if _make:
            faulthandler.cancel_dump_traceback_later()


def _install(make: Callable[[Generator], Any]) -> None:
    global _make
    _make = make


def _made(rng: Generator) -> Any:
    assert _make
    try:
        return _make(rng)
    except Exception as error:
        return error


class _Worker(Generic[_Example]):
    """`make` in a process of its own. An example that ends the process is None."""

    def __init__(self, make: Callable[[Generator], _Example | None]) -> None:
        self._make, self._process, self._installed = make, WorkerProcess(_ONE_THREAD), False
        self._crashes, self._closed = 0, False

    def __call__(self, rng: Generator) -> _Example | None:
        try:
            if not self._installed:
                self._process.call(_install, self._make)
            example, self._installed, self._crashes = self._process.call(_made, rng), True, 0
        except Crash as crash:
            self._crashes += 1
            if self._closed or self._crashes == _MOST_CRASHES:
                raise RendscopeError("the processes that make examples keep crashing") from crash
            self._process, self._installed = WorkerProcess(_ONE_THREAD), False
            return None
        if isinstance(example, Exception):
            raise example
        return example

    def close(self) -> None:
        self._closed = True
        self._process.stop()


def made_apart(
    make: Callable[[Generator], _Example | None], seeds: Sequence[Generator], step: str, progress: Progress
) -> list[_Example]:
    """An example for each seed that gives one, in their order."""
    with closing(_Worker(make)) as worker:
        return [example for rng in watched(seeds, step, progress) if (example := worker(rng)) is not None]


class ExamplePool(Generic[_Example]):
    """`make` gives one example, or None to try again. If there are workers it must be importable, or a `partial`."""

    def __init__(self, make: Callable[[Generator], _Example | None], seed: int, workers: int) -> None:
        self._make, self._seed, self._workers = make, seed, workers
        self._rng, self._numbers = training_seed(seed, 0), itertools.count(1)
        self._ready: Queue[_Example | Exception] = Queue()
        self._stopping = Event()

    def take(self, least: int = 0) -> list[_Example]:
        """The examples that are ready, after waiting until there are `least`."""
        taken: list[_Example] = []
        while not self._workers and len(taken) < least:
            if (example := self._make(self._rng)) is not None:
                taken.append(example)
        try:
            while True:
                item = self._ready.get(block=len(taken) < least)
                if isinstance(item, Exception):
                    raise item
                taken.append(item)
        except Empty:
            return taken

    @contextmanager
    def running(self) -> Iterator[ExamplePool[_Example]]:
        workers = [_Worker(self._make) for _ in range(self._workers)]
        threads = [Thread(target=self._collect, args=(worker,), daemon=True) for worker in workers]
        try:
            for thread in threads:
                thread.start()
            yield self
        finally:
            self._stopping.set()
            for worker, thread in zip(workers, threads):
                while thread.is_alive():  # it may have been about to replace its process
                    worker.close()
                    thread.join(0.1)
                worker.close()

    def _collect(self, worker: _Worker[_Example]) -> None:
        try:
            while not self._stopping.is_set():
                if (example := worker(training_seed(self._seed, next(self._numbers)))) is not None:
                    self._ready.put(example)
        except Exception as error:
            self._ready.put(error)
