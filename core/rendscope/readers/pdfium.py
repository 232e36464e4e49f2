"""The one way into PDFium, which is not thread-safe: two calls at once kill the process, even on different files."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import RLock
from typing import Any

import pypdfium2
from pypdfium2.internal import bases

from rendscope.errors import FormatError

_LOCK = RLock()
_close_unguarded = bases._close_template


def _close(*arguments: Any, **options: Any) -> None:
    with _LOCK:
        _close_unguarded(*arguments, **options)


# pypdfium2 closes every object through this function, which the garbage collector may call on any thread.
bases._close_template = _close


@contextmanager
def opened_pdf(path: Path) -> Iterator[pypdfium2.PdfDocument]:
    """No other thread uses PDFium until the block ends, which closes the document and its pages.

    Copy out what is needed, and do not yield inside the block: every other reader would wait for the generator.
    """
    try:
        with _LOCK, pypdfium2.PdfDocument(path) as document:
            yield document
    except pypdfium2.PdfiumError as error:
        raise FormatError(
            "the PDF needs a password" if "password" in str(error) else "the PDF is damaged"
        ) from error
