"""A scanned sheet's ink as strokes with pens, so that it can be read as a vector sheet is. Lengths are in pixels."""

import io
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy import ndarray
from PIL import Image
from scipy.ndimage import gaussian_filter1d
from scipy.signal import find_peaks

from rendscope.geometry.curves import Curves
from rendscope.geometry.drawing import Drawing, Ink
from rendscope.geometry.plane import as_complex, as_points, unit
from rendscope.multiview.drafting import line_width
from rendscope.multiview.morphology import as_bytes, grown, opened, shrunk
from rendscope.multiview.sheets.skeleton import paths_of
from rendscope.readers.pages import FAINT_LEVEL, working_grey

TOUCH = 2.5  # how far apart two traced strokes that touch may be
_STRAY = 1.1  # how far a centre line strays from the straight line or the circle that it follows
_SHORT = 5  # line widths: the ink of what it meets swamps a stroke that is shorter
_SAME_PEN = 0.06  # the spread of one pen's weights, as a share
_WHITE, _DARKER = 250, 25  # of 255: a picture's ground, and how much darker than its sides an edge is
_TOUCH_IN_PICTURE = 1.5


@dataclass
class _Piece:
    points: ndarray  # complex, in order
    ends: tuple[complex, complex]
    pen: float
    straight: bool


def traced(darkness: ndarray) -> Drawing:
    """With y down, and turned so that its long lines are level. It has no text, and its arrowheads are fills."""
    ink = darkness > FAINT_LEVEL
    width = line_width(ink)
    blots = opened(ink, int(6 * width))
    paths = paths_of(ink & ~shrunk(blots, width), spur=0.8 * width + 1)
    # After a blur, a line's peak measures its weight to a fraction of a pixel, at any angle.
    blurred = cv2.GaussianBlur(darkness, (0, 0), 0.8 * width)
    weights = (
        np.array([np.median(blurred[path.imag.astype(int), path.real.astype(int)]) for path in paths]) + 1
    )
    pens = _pens(weights, np.array([len(path) for path in paths]), _SHORT * width)
    pieces = _joined(
        [piece for path, pen in zip(paths, pens) for piece in _pieces(path, pen)], _SHORT * width
    )
    heads = list(_arrowheads(ink, width, np.array([end for path in paths for end in path[[0, -1]]])))
    level = _levelling(pieces)
    lines = [_drawn(piece, level) for piece in pieces]
    return Drawing(
        _as_ink(lines, [piece.pen for piece in pieces], filled=False),
        _as_ink([head * level for head in heads], [1] * len(heads), filled=True),
        [], ["0"], y_down=True,
    )  # fmt: skip


def traced_pictures(drawing: Drawing) -> tuple[Drawing, float]:
    """With the edges in its pictures as strokes of one pen, and how far apart two of those that touch may be.

    A CAD system plots a shaded view as a picture on white, and its dimensions as strokes over that.
    """
    lines, pixel = [], 0.0
    for picture in drawing.pictures:
        grey = working_grey(Image.open(io.BytesIO(picture.data)))
        shown = grey < _WHITE
        ridges = cv2.morphologyEx(grey, cv2.MORPH_BLACKHAT, np.ones((5, 5), np.uint8)) > _DARKER
        # A highlight fades into white, and has no edge there.
        rim = shown & ~shrunk(shown, 1) & (grey < _WHITE - _DARKER)
        paths = paths_of(shrunk(grown(ridges | rim, 1), 1) | ridges | rim, spur=3)
        matrix = picture.matrix / [*grey.shape[::-1], 1]
        for piece in _joined([piece for path in paths for piece in _pieces(path, 1)], 2 * _SHORT):
            lines.append(as_complex(as_points(_drawn(piece, 1)) @ matrix[:, :2].T + matrix[:, 2]))
        pixel = max(pixel, float(np.linalg.norm(matrix[:, :2], 2)) if paths else 0)
    pens = [2 * drawing.ink.weight.max()] * len(lines)
    return replace(
        drawing, ink=Ink.join([drawing.ink, _as_ink(lines, pens, filled=False)])
    ), _TOUCH_IN_PICTURE * pixel


def _as_ink(lines: list[ndarray], pens: list[float], filled: bool) -> Ink:
    owner = np.repeat(np.arange(len(lines)), [len(line) - 1 for line in lines])
    starts, ends = (
        np.concatenate([np.zeros(0), *(line[cut] for line in lines)]) for cut in (np.s_[:-1], np.s_[1:])
    )
    curves = Curves.lines(as_points(starts), as_points(ends))
    ink = Ink(
        curves,
        owner,
        0 * owner,
        0 * owner,
        np.array(pens)[owner],
        owner if filled else 0 * owner - 1,
        owner < 0,
    )
    return ink[starts != ends]


def _pens(weights: ndarray, lengths: ndarray, short: float) -> ndarray:
    """Each weight becomes the nearest of those that many long strokes have."""
    step = _SAME_PEN / 4
    places = np.round(np.log(weights) / step).astype(int)
    counts = gaussian_filter1d(
        np.bincount(places, lengths * (lengths > 4 * short), places.max(initial=0) + 9), 3
    )
    peaks = find_peaks(counts, prominence=0.02 * counts.max())[0]
    return (
        np.exp(step * peaks[abs(places[:, None] - peaks).argmin(1)]) if len(peaks) else np.ones(len(weights))
    )


def _pieces(path: ndarray, pen: float) -> Iterator[_Piece]:
    """Straight lines between its corners, unless it all lies on one circle."""
    corners = cv2.approxPolyDP(as_points(path).astype(np.float32), _STRAY, False)[:, 0]
    if len(path) > 12 and (len(corners) > 2 or path[0] == path[-1]) and (arc := _on_circle(path)) is not None:
        yield _Piece(arc, (arc[0], arc[-1]), pen, False)
        return
    if path[0] == path[-1] and (far := int(abs(path - path[0]).argmax())):
        yield from _pieces(path[: far + 1], pen)
        yield from _pieces(path[far:], pen)
        return
    places = np.unique(
        [0, *abs(path[1:] - as_complex(corners)[1:-1, None]).argmin(1) + 1, len(path) - 1]
    ).astype(int)
    for first, last in zip(places, places[1:]):
        yield _Piece(path[first : last + 1], (path[first], path[last]), pen, True)


def _on_circle(path: ndarray) -> ndarray | None:
    z = path - path.mean()
    x, y, _ = np.linalg.lstsq(np.column_stack([2 * z.real, 2 * z.imag, np.ones(len(z))]), abs(z) ** 2)[0]
    spokes = z - complex(x, y)
    if np.quantile(abs(abs(spokes) - abs(spokes).mean()), 0.95) > _STRAY:
        return None
    first, last = np.unwrap(np.angle(spokes))[[0, -1]]
    angles = np.linspace(first, last, max(5, int(abs(last - first) / 0.1)))
    return path.mean() + complex(x, y) + abs(spokes).mean() * np.exp(1j * angles)


def _axis(points: ndarray) -> tuple[complex, complex]:
    middle = points.mean()
    return middle, np.exp(0.5j * np.angle(((points - middle) ** 2).sum()))


def _joined(pieces: list[_Piece], short: float) -> list[_Piece]:
    """A line goes on through those that it crosses, in one pen. The longest take their neighbours first."""
    at, taken, whole = defaultdict(list), set[int](), []
    for n, piece in enumerate(pieces):
        for end in piece.ends if piece.straight else ():
            at[end].append(n)
    for n in sorted(range(len(pieces)), key=lambda n: -len(pieces[n].points)):
        if n in taken:
            continue
        taken.add(n)
        piece = pieces[n]
        for side in (0, 1) if piece.straight and len(piece.points) > short else ():
            while True:
                tip, (middle, way) = piece.ends[side], _axis(piece.points)
                onward = [
                    (k, far)
                    for k in at[tip]
                    if k not in taken and (pieces[k].pen == piece.pen or len(pieces[k].points) < short)
                    if abs((((far := sum(pieces[k].ends) - tip) - middle) / way).imag)
                    < 1.4 * _STRAY + 0.002 * abs(far - tip)
                    if abs(far - piece.ends[1 - side])
                    > abs(tip - piece.ends[1 - side]) + 0.7 * abs(far - tip)
                ]
                if not onward:
                    break
                taken.add((other := onward[0])[0])
                ends = (piece.ends[0], other[1]) if side else (other[1], piece.ends[1])
                piece = _Piece(np.append(piece.points, pieces[other[0]].points), ends, piece.pen, True)
        whole.append((n, piece))
    return [piece for _, piece in sorted(whole, key=lambda each: each[0])]


def _levelling(pieces: list[_Piece]) -> complex:
    long = sorted((piece for piece in pieces if piece.straight), key=lambda piece: -len(piece.points))[:30]
    skews = np.angle(np.array([_axis(piece.points)[1] for piece in long]) ** 4) / 4
    return complex(np.exp(-1j * np.median(skews))) if len(long) else 1


def _drawn(piece: _Piece, level: complex) -> ndarray:
    """A polyline. A straight one lies along its pixels, and is made level if it nearly is."""
    points, ends = piece.points * level, np.array(piece.ends) * level
    if not piece.straight or len(points) < 8:
        return ends if piece.straight else points
    middle, way = _axis(points)
    square = 1j ** np.round(np.angle(way) / (np.pi / 2))
    way = square if abs((way / square).imag) * abs(ends[1] - ends[0]) < 1.5 * _STRAY else way
    return middle + way * ((ends - middle) / way).real


def _arrowheads(ink: ndarray, width: float, nodes: ndarray) -> Iterator[ndarray]:
    """Slim triangles that are broader than any line. Each one's tip is where its line meets another, or ends."""
    side = int(1.3 * width + 2) | 1
    broad = cv2.morphologyEx(
        as_bytes(ink), cv2.MORPH_OPEN, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (side, side))
    )
    for outline in cv2.findContours(broad, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]:
        if not 5 * side < len(outline) < 40 * side:
            continue
        middle, way = _axis(points := as_complex(outline[:, 0] + 0.5))
        seen = (points - middle) / way
        length, along = np.ptp(seen.real), seen.real - (seen.real.min() + seen.real.max()) / 2
        behind, ahead = (abs(seen.imag[half]).max() for half in (along < -length / 6, along > length / 6))
        if max(behind, ahead) < 1.25 * min(behind, ahead) or length < 2.5 * max(behind, ahead):
            continue
        way *= 1 if behind > ahead else -1
        base = middle + way * ((points - middle) / way).real.min()
        tips = (nodes - base) / way
        tips = tips[
            (abs(tips.imag) < TOUCH + 0.04 * tips.real)
            & (tips.real > 0.9 * length)
            & (tips.real < 3 * length)
        ]
        if len(tips):
            reach = tips[tips.real.argmin()] * way
            across = 1j * unit(np.array(way)) * max(behind, ahead)
            tip = base + reach
            base = tip - way * abs(reach)
            yield np.array([base + across, tip, base - across, base + across])
