"""The errors that a person can act on."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rendscope.multiview.excerpts import Excerpt


class RendscopeError(Exception):
    """A request that cannot be met. The message is the cause, in one line."""


class FormatError(RendscopeError):
    """A file is empty, damaged or of another type."""


class LimitError(RendscopeError):
    """An input is past one of the limits in `rendscope.limits`."""


class ViewsError(RendscopeError):
    """The pages open, but what they show does not make one solid."""


class SeveralObjectsError(ViewsError):
    """The pages show more than one object.

    Attributes:
        objects: An `Excerpt` for each object.
    """

    def __init__(self, cause: str, objects: Sequence[Excerpt] = ()) -> None:
        """Made by `reconstruct` and `search`.

        Args:
            cause: The message.
            objects: An `Excerpt` for each object.
        """
        super().__init__(cause)
        self.objects: Sequence[Excerpt] = objects


def cause_of(error: BaseException) -> str:
    """One line that says what went wrong, without the file's name."""
    if isinstance(error, OSError) and error.strerror:
        return error.strerror[0].lower() + error.strerror[1:]
    if isinstance(error, MemoryError):
        return "not enough memory"
    text = " ".join(str(error).split())
    if isinstance(error, RendscopeError):
        return text
    return f"unexpected {type(error).__name__}: {text}"
