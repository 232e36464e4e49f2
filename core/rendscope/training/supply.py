"""Training examples made on other cores while the model learns."""

from __future__ import annotations

import faulthandler
import multiprocessing
import pickle
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from multiprocessing.connection import Connection, wait
from queue import Empty, Queue
from threading import Event, Thread
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.random import Generator

_Example = TypeVar("_Example")
# A geometry kernel can loop for ever; a worker that takes this long over one example is replaced.
_MOST_SECONDS = 60


class Supply(Generic[_Example]):
    """`make` gives one example, or None to try again. It must be picklable if there are workers.

    Each worker has its own pipe, so one that crashes spoils nothing, and another takes its place.
    """

    def __init__(self, make: Callable[[Generator], _Example | None], seed: int, workers: int) -> None:
        self._make, self._seed, self._workers = make, seed, workers
        self._rng = np.random.default_rng([seed, 0])
        self._ready: Queue[bytes | Exception] = Queue()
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
                item = pickle.loads(item) if isinstance(item, bytes) else item  # from this run's own workers
                if isinstance(item, Exception):
                    raise item
                taken.append(item)
        except Empty:
            return taken

    @contextmanager
    def running(self) -> Iterator[Supply[_Example]]:
        collector = Thread(target=self._collect, daemon=True)
        collector.start()
        try:
            yield self
        finally:
            self._stopping.set()
            collector.join()

    def _collect(self) -> None:
        context, started = multiprocessing.get_context("spawn"), 0
        workers: dict[Any, Any] = {}
        fruitful, barren = set(), 0
        while self._workers and not self._stopping.is_set():
            while len(workers) < self._workers:
                started += 1
                ours, theirs = context.Pipe(duplex=False)
                seed = [self._seed, started]
                workers[ours] = context.Process(target=_work, args=(self._make, seed, theirs), daemon=True)
                workers[ours].start()
                theirs.close()
            pipe: Any
            for pipe in wait(list(workers), 0.2):
                try:
                    self._ready.put(pipe.recv_bytes())
                    fruitful.add(pipe)
                except (EOFError, OSError):
                    workers.pop(pipe).join()
                    barren += pipe not in fruitful
            if barren > 2 * self._workers + len(fruitful):
                self._ready.put(RuntimeError("the workers that make examples stop as soon as they start"))
                break
        for worker in workers.values():
            worker.kill()
            worker.join()


def _work(make: Callable[[Generator], Any], seed: list[int], pipe: Connection) -> None:
    rng = np.random.default_rng(seed)
    while True:
        faulthandler.dump_traceback_later(_MOST_SECONDS, exit=True)
        try:
            example = make(rng)
        except Exception as error:
            example = error
        faulthandler.cancel_dump_traceback_later()
        if example is not None:
            pipe.send_bytes(pickle.dumps(example, pickle.HIGHEST_PROTOCOL))
