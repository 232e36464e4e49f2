"""The errors that a person can act on."""


class RendscopeError(Exception):
    """A request that cannot be met. The message is the cause, in one line."""


class FormatError(RendscopeError):
    """A file is empty, damaged or of another type."""


class LimitError(RendscopeError):
    """An input is past one of the limits in `rendscope.limits`."""


class ViewsError(RendscopeError):
    """The pages open, but what they show does not make one solid."""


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
