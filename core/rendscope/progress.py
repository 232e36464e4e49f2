"""How long work reports back."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

# Called with what is being done and the share of it that is finished. It may raise to cancel the work.
Progress = Callable[[str, float], None]
REPORT_EVERY = 1000

_Item = TypeVar("_Item")


def silent(step: str, share: float) -> None:
    """The progress callback of a caller that does not watch."""


def watched(items: Sequence[_Item], step: str, progress: Progress) -> Iterator[_Item]:
    for number, item in enumerate(items):
        if number % min(REPORT_EVERY, len(items) // 200 + 1) == 0:
            progress(step, number / len(items))
        yield item
