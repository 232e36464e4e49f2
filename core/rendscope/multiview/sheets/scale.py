"""The true size: the dimensions' numbers against the lengths that they measure, and what the sheet states."""

import re
from collections.abc import Sequence
from statistics import mode
from typing import NamedTuple

import numpy as np
from numpy import ndarray

from rendscope.geometry.plane import as_points
from rendscope.multiview.sheets.dimensions import NUMBER, Measure, Number, as_float
from rendscope.multiview.sheets.lettering import Label

INCH = 25.4
DIMENSIONS = "the dimensions"
RATIO = re.compile(rf"(?<![\d:.,]){NUMBER}\s*[:：]\s*{NUMBER}(?![\d:]|\s*[AP]M)")
_ENLARGEMENTS = np.array([1, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10, 20, 50, 100])
_USUAL_SCALES = np.concatenate([_ENLARGEMENTS, 1 / _ENLARGEMENTS])
_SAME_SCALE = 0.004
# Votes for a scale, where a dimension has 1: it is stated, it is a usual one, and a number equals a view's whole side.
_STATED, _USUAL, _SIDE = 1.3, 0.6, 0.35
_LEAST, _LEAST_IF_DRAWN, _LEAST_IF_SCANNED = 1, 1.55, 4.5
_SCALE_SAY = 2.5  # log odds for a unit, for each vote that its scale has
# Log odds of inches over millimetres, for what the text has.
_UNIT_SIGNS = {
    r"\binch|\bzoll\b|\bin\.?$|英寸": 1,
    r"millimet|\bin mm\b|units?:? *mm|毫米": -1,
    r"\bun[cf]\b|#\d+-\d\d\b": 0.7,
    r"\bm\d+\b|\bm\d+x|2768": -0.7,
}


class Paper(NamedTuple):
    mm_per_unit: float | None  # as the file declares
    scales: Sequence[float]  # that its writing states
    is_model: bool  # it is drawn full size, as in a CAD file's model space


class Scale(NamedTuple):
    mm_per_unit: float  # of the object, to a unit of the page
    source: str
    unit_in_doubt: bool = False


def stated_scales(labels: Sequence[Label]) -> list[float]:
    """Each as the paper's length over the object's."""
    ratios = [tuple(map(as_float, match)) for label in labels for match in RATIO.findall(label.text)]
    return [drawn / true for drawn, true in ratios if drawn and true and min(drawn, true) < 10]


def owners(found: Sequence[Measure], boxes: ndarray, slack: float) -> ndarray:
    """For each measure, the nearest of the figures' boxes (F, 4) that reaches as far as it does, or -1."""
    ends = np.array([measure.ends for measure in found]).reshape(-1, 2)
    corners = boxes[:, [0, 0, 2, 2]] + 1j * boxes[:, [1, 3, 1, 3]]
    lengths, middles = abs(ends[:, 1] - ends[:, 0]), ends.mean(1)
    way = (ends[:, 1] - ends[:, 0]) / np.maximum(lengths, 1e-30)
    along = ((corners - middles[:, None, None]) * way[:, None, None].conj()).real
    reaches = np.minimum(-along.min(2), along.max(2)) > lengths[:, None] / 2 - slack
    points = as_points(middles)[:, None]
    apart = np.linalg.norm(points - points.clip(boxes[:, :2], boxes[:, 2:]), axis=2)
    return np.where(reaches.any(1), np.where(reaches, apart, np.inf).argmin(1), -1)


def declared_scale(paper: Paper) -> Scale | None:
    if paper.mm_per_unit and paper.is_model:
        return Scale(paper.mm_per_unit, "the file's unit")
    if paper.mm_per_unit and paper.scales:
        return Scale(paper.mm_per_unit / mode(paper.scales), "the stated scale")
    return None


def measured_scale(
    numbers: Sequence[Number],
    found: Sequence[Measure],
    sides: ndarray | None,
    labels: Sequence[Label],
    paper: Paper,
    slack: float,
    scanned: bool,
) -> Scale | None:
    """The scale that most dimensions agree on.

    `sides` are the views' own, which a number may give with no arrows. It is None if the numbers were read from
    strokes: those may be misread, so they need more votes.
    """
    rows = [(each.number, each.length, each.weight) for each in found]
    if sides is not None:
        rows += [
            (n, side, _SIDE) for n, each in enumerate(numbers) for side in sides if len(each.label.text) > 1
        ]
    if not rows:
        return None
    number, length, weight = np.array(rows).T
    value, rounding = np.array([(each.value, each.rounding) for each in numbers])[number.astype(int)].T
    ratio, error = value / length, np.minimum(rounding / value, 0.01) + slack / length + 1e-3
    stated = np.array([*paper.scales, *[1.0] * paper.is_model])
    # The paper's length of a millimetre and of an inch, over a unit of the page.
    units = (paper.mm_per_unit or np.nan) / np.array([[1], [INCH]])
    options = np.append(ratio[error < 0.05], units / stated)
    if not len(options := options[np.isfinite(options)]):
        return None
    agree = (abs(ratio / options[:, None] - 1) < error) * weight * np.minimum(1, 0.03 / error)
    votes = np.minimum(_once_each(agree, number), _once_each(agree, length if sides is not None else value))
    support = np.maximum(
        _STATED * _among(units / options, stated), _USUAL * _among(units / options, _USUAL_SCALES)
    )
    total = votes + support.max(0) * (votes > 0)
    best = int(total.argmax())
    least = _LEAST_IF_SCANNED if scanned else _LEAST if sides is not None else _LEAST_IF_DRAWN
    if total[best] < least or (agree[best].max() <= _SIDE and not support[:, best].any()):
        return None
    say = agree[best] / error**2
    fitted = float(ratio @ say / say.sum())
    odds = _SCALE_SAY * (support[1, best] - support[0, best])
    odds += _inch_odds([numbers[int(n)] for n in set(number[agree[best] > 0])], labels)
    if (
        paper.mm_per_unit
    ):  # a page that was shrunk to print is still nearer its stated scale than 25 times off
        odds += 0.6 * (
            abs(np.log(units[:, 0] / fitted / (np.median(stated) if len(stated) else 1))) @ [1, -1]
        )
    mm = fitted * (INCH if odds > 0 else 1)
    whole = units[0] / np.append(stated, _USUAL_SCALES)
    mm = next((each for each in whole if abs(each / mm - 1) < min(_SAME_SCALE, say.sum() ** -0.5)), mm)
    return Scale(float(mm), DIMENSIONS, bool(abs(odds) < 1))


def _once_each(agree: ndarray, keys: ndarray) -> ndarray:
    """For each option, the sum of its rows' votes (O, R), of which those with one key count once."""
    votes = np.zeros((len(keys), len(agree)))
    np.maximum.at(votes, np.unique(keys, return_inverse=True)[1], agree.T)
    return votes.sum(0)


def _among(scales: ndarray, known: ndarray) -> ndarray:
    return np.any(abs(scales[..., None] / known - 1) < _SAME_SCALE, axis=-1)


def _inch_odds(used: Sequence[Number], labels: Sequence[Label]) -> float:
    """A title block's word counts for little, as many templates say inches over dimensions in millimetres."""
    text, own = "\n".join(label.text for label in labels).lower(), [each.label.text for each in used]
    odds = sum(weight for words, weight in _UNIT_SIGNS.items() if re.search(words, text, re.MULTILINE))
    odds += 2 * any(re.search(r'(?<!\d)\.\d|\d\s*(in\b|")', each) for each in own)
    odds += 0.8 * any(re.search(r"\.\d{3}", each) for each in own) + 1.5 * (
        max(each.value for each in used) < 3
    )
    return odds - 1.5 * any(re.search(r"\d,\d|^[^\[]*\d\s*mm", each) for each in own) - 0.3
