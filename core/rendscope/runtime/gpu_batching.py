"""One pass of a network for several files, which a GPU needs to be kept busy.

Each file's work is written as if it were alone. It runs on a thread that stops at `together` until the other files
have got as far. Only one thread runs at a time, so the work need not be safe for threads.
"""

from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from contextvars import ContextVar
from queue import SimpleQueue
from threading import Thread
from typing import Any, NamedTuple, TypeVar

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")
_ALONE = object()


class _Request(NamedTuple):
    call: tuple[Any, ...]  # the function, and what all its items share
    item: Any
    share: float
    answer: SimpleQueue[Any]


# Where a thread says that it has stopped: with a request, or with None at its end.
_stops: ContextVar[SimpleQueue[_Request | None] | None] = ContextVar("stops", default=None)


def is_gpu_batching() -> bool:
    return _stops.get() is not None


def together(
    many: Callable[..., Sequence[_Result]], item: _Item, *shared: Hashable, share: float = 0
) -> _Result:
    """`many([item], *shared)[0]`. Within `gather`, one call takes the items of all the files that ask the same.

    `share` is how much of one pass the item fills. No more files are begun while a whole pass is waiting.
    """
    if stops := _stops.get():
        stops.put(request := _Request((many, *shared), item, share, SimpleQueue()))
        if (result := request.answer.get()) is not _ALONE:
            return result
    return many([item], *shared)[0]


def gather(work: Callable[[_Item], _Result], items: Sequence[_Item]) -> list[_Result]:
    """`work` for each item, with their calls of `together` joined. It must catch its own errors."""
    if len(items) == 1:
        return [work(items[0])]
    stops: SimpleQueue[_Request | None] = SimpleQueue()
    results: dict[int, _Result] = {}
    waiting: list[_Request] = []

    def run(number: int) -> None:
        _stops.set(stops)
        try:
            results[number] = work(items[number])
        finally:
            stops.put(None)

    def until_it_stops() -> None:
        if request := stops.get():
            waiting.append(request)

    for number in range(len(items)):
        Thread(target=run, args=(number,), daemon=True).start()
        until_it_stops()
        if number == len(items) - 1 or sum(request.share for request in waiting) >= 1:
            while waiting:
                alike = [request for request in waiting if request.call == waiting[0].call]
                waiting[:] = [request for request in waiting if request.call != alike[0].call]
                for request, answer in zip(alike, _answers(alike)):
                    request.answer.put(answer)
                    until_it_stops()
    return [results[number] for number in range(len(items))]


def _answers(alike: Sequence[_Request]) -> Sequence[Any]:
    """If the joint pass fails, as it may for want of memory, each file tries alone and meets its own error."""
    many, *shared = alike[0].call
    if len(alike) > 1:
        with suppress(Exception):
            return many([request.item for request in alike], *shared)
    return [_ALONE] * len(alike)
