"""A PDF page's lines of text. Call only within `opened_pdf`."""

import ctypes
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import pypdfium2
import pypdfium2.raw as pdfium
from numpy import ndarray

from rendscope.geometry.curves import enclosing
from rendscope.geometry.drawing import Text
from rendscope.readers.pdf_objects import (
    PageObject,
    address,
    is_unpainted_text,
    mapped_box,
    paint_of,
    wide_text,
)

# In ems.
_CAPITAL, _MOST_ADVANCE, _MOST_RISE = 0.72, 1.5, 0.3
_SHX = "AutoCAD SHX Text"
_NO_MARKUP = (pdfium.FPDF_ANNOT_LINK, pdfium.FPDF_ANNOT_POPUP)


class Line(NamedTuple):
    text: Text  # its layer is still to be numbered
    box: ndarray
    item: PageObject | None  # None for text that an annotation gives


class _Letter(NamedTuple):
    text: str
    origin: complex
    em: complex  # along the baseline
    box: ndarray | None  # only if it is not painted
    item: PageObject


def text_lines(page: pypdfium2.PdfPage, matrix: ndarray, items: Sequence[PageObject]) -> list[Line]:
    """Printer drivers write a letter at a time, so lines are put together by where their letters stand."""
    lines: list[list[_Letter]] = []
    for letter in _letters(page, matrix, items):
        if lines and _follows(letter, lines[-1][-1]):
            lines[-1].append(letter)
        elif letter.text.strip():
            lines.append([letter])
    return list(map(_line, lines))


def _follows(letter: _Letter, last: _Letter) -> bool:
    step = (letter.origin - last.origin) / last.em
    alike = letter.item.layer == last.item.layer and (letter.box is None) == (last.box is None)
    return (
        alike
        and abs(letter.em / last.em - 1) < 0.2
        and abs(step.imag) < _MOST_RISE
        and abs(step) < _MOST_ADVANCE
    )


def _line(letters: list[_Letter]) -> Line:
    first = min(
        letters, key=lambda letter: (letter.origin / letters[0].em).real
    )  # some scripts run leftwards
    # A letter past the basic plane may come as its two halves.
    words = (
        "".join(letter.text for letter in letters)
        .encode("utf-16", "surrogatepass")
        .decode("utf-16", "replace")
    )
    colour = paint_of(first.item.handle, pdfium.FPDFPageObj_GetFillColor) or 0
    text = Text(
        " ".join(words.split()), first.origin, _CAPITAL * first.em, (0, 0), 0, colour, first.box is not None
    )
    corners = [
        [letter.origin.real, letter.origin.imag] * 2 if letter.box is None else letter.box
        for letter in letters
    ]
    return Line(text, enclosing(np.array(corners)), first.item)


def _letters(page: pypdfium2.PdfPage, matrix: ndarray, items: Sequence[PageObject]) -> Iterator[_Letter]:
    by_address = {address(item.handle): item for item in items if item.kind == pdfium.FPDF_PAGEOBJ_TEXT}
    if not by_address:
        return
    text, space = page.get_textpage(), ""
    x, y, m = ctypes.c_double(), ctypes.c_double(), pdfium.FS_MATRIX()
    across, up, origin = matrix[0] + 1j * matrix[1]
    for index in range(text.count_chars()):
        letter = chr(min(pdfium.FPDFText_GetUnicode(text, index), 0x10FFFF))
        item = by_address.get(address(pdfium.FPDFText_GetTextObject(text, index)))
        if item is None or pdfium.FPDFText_IsGenerated(text, index):
            space = " "
            continue
        if pdfium.FPDFText_IsHyphen(text, index):
            letter = "-"
        pdfium.FPDFText_GetCharOrigin(text, index, x, y)
        pdfium.FPDFText_GetMatrix(text, index, m)
        way = m.a * across + m.b * up
        em = pdfium.FPDFText_GetFontSize(text, index) * (m.a * m.d - m.b * m.c) / abs(way) ** 2 if way else 0
        if 0 < abs(em) < np.inf:
            box = mapped_box(text.get_charbox(index, loose=True), matrix) if is_unpainted_text(item) else None
            letter = letter if letter >= " " and letter not in "\ufffe\uffff" else " "
            yield _Letter(
                space + letter,
                complex(origin + x.value * across + y.value * up),
                complex(abs(em) * way),
                box,
                item,
            )
        space = ""
    text.close()


def annotations(page: pypdfium2.PdfPage, matrix: ndarray) -> tuple[list[Line], bool]:
    """The text that AutoCAD notes beside what it plots in stroke fonts, and whether people have added markups."""
    lines, markups, rectangle = [], False, pdfium.FS_RECTF()
    for index in range(pdfium.FPDFPage_GetAnnotCount(page)):
        note = pdfium.FPDFPage_GetAnnot(page, index)
        title, words = (
            wide_text(partial(pdfium.FPDFAnnot_GetStringValue, note, key)) for key in (b"T", b"Contents")
        )
        if title != _SHX:
            markups |= pdfium.FPDFAnnot_GetSubtype(note) not in _NO_MARKUP and bool(
                pdfium.FPDFAnnot_HasKey(note, b"AP")
            )
        elif words.strip() and pdfium.FPDFAnnot_GetRect(note, rectangle):
            box = mapped_box((rectangle.left, rectangle.bottom, rectangle.right, rectangle.top), matrix)
            width, height = box[2:] - box[:2]
            # The note does not say which way the text reads. In a tall box that is upwards, as on drawings.
            baseline = -1j * width if height > width and len(words) > 2 else complex(height)
            centre = complex(*(box[:2] + box[2:]) / 2)
            lines.append(
                Line(Text(" ".join(words.split()), centre, _CAPITAL * baseline, (0.5, 0.5), 0, 0), box, None)
            )
        pdfium.FPDFPage_CloseAnnot(note)
    return lines, markups
