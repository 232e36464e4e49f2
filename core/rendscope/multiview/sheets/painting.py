"""A sheet that was read as vectors, as the clean page and figures that the hull and the carving work on."""

from dataclasses import replace

import cv2
import numpy as np
from numpy import ndarray

from rendscope.multiview.figures import Figure, to_centre_line, with_margin
from rendscope.multiview.morphology import broad, filled, grown, shrunk, window
from rendscope.multiview.sheets.sheet import Sheet
from rendscope.multiview.sheets.strokes import StrokeRole
from rendscope.readers.pages import FAINT_LEVEL, WORKING_SIDE, Page

_MARGIN, _WIDTH = 40, 2  # pixels
_CLOSED = 0.95  # the share of its lines that border a figure's area, if its outline has no gap
_UNREAD_LEVEL = FAINT_LEVEL // 2 - 1  # shown, and taken for no line


def to_pixels(sheet: Sheet, points: ndarray) -> ndarray:
    """(...) complex -> (..., 2), with y down."""
    left, _, _, top = sheet.strokes.bounds
    scale = (WORKING_SIDE - 2 * _MARGIN) / sheet.strokes.size
    return np.stack([points.real - left, top - points.imag], -1) * scale + _MARGIN


def _draw(picture: ndarray, chords: ndarray, level: int, width: int) -> ndarray:
    return cv2.polylines(
        picture, list(np.round(16 * (chords - 0.5)).astype(np.int32)), False, level, width, cv2.LINE_8, 4
    )


def _enclosed_by_any(ink: ndarray, low: ndarray, high: ndarray) -> ndarray:
    """What strokes of any role enclose in a box. Part of an open outline was taken for something else."""
    within, area = window(np.append(low - _WIDTH, high + _WIDTH + 1)), np.zeros(ink.shape, bool)
    joined = grown(np.pad(ink[within] > 0, _WIDTH), _WIDTH)
    area[within] = broad(shrunk(filled(joined), _WIDTH), _WIDTH)[_WIDTH:-_WIDTH, _WIDTH:-_WIDTH]
    return area


def painted(sheet: Sheet, page: Page) -> tuple[Page, list[Figure]]:
    """Outlines are full ink, hidden lines are faint, and all else is fainter than anything that is read."""
    strokes = sheet.strokes
    corner = to_pixels(sheet, np.array(complex(strokes.bounds[2], strokes.bounds[1]))) + _MARGIN
    ink = np.zeros(corner.astype(int)[::-1], np.uint8)
    for chosen, level in (
        (sheet.roles > StrokeRole.HIDDEN, _UNREAD_LEVEL),
        (sheet.roles == StrokeRole.HIDDEN, FAINT_LEVEL),
        (sheet.roles == StrokeRole.OUTLINE, 255),
    ):
        _draw(ink, to_pixels(sheet, strokes.chords(chosen)), level, _WIDTH)
    page, figures = replace(page, ink=ink), []
    for each in sheet.figures:
        x0, y0, x1, y1 = each.figure.box
        low, high = to_pixels(sheet, np.array([complex(x0, y1), complex(x1, y0)])).astype(int)
        box = with_margin(low - _WIDTH, high + _WIDTH, page)
        lines = _draw(
            np.zeros_like(ink[window(box)]), to_pixels(sheet, each.figure.chords) - box[:2], 1, _WIDTH
        )
        if not each.whole:  # its outline says nothing of the part that was cut away
            cv2.rectangle(lines, (low - box[:2]).tolist(), (high - box[:2]).tolist(), 1, _WIDTH)
        area = filled(lines.view(bool))
        if each.figure.closedness < _CLOSED:
            area |= _enclosed_by_any(ink, low, high)[window(box)]
        silhouette = to_centre_line(area, _WIDTH + 1)
        drawn = (ink[window(box)] == 255) & area
        figures.append(
            Figure(page, box, silhouette, drawn, _WIDTH + 1, sheet.turn, drafted=True, traced=True)
        )
    return page, figures
