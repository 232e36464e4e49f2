"""The true size: the dimensions' numbers against the lengths that they measure, and what the sheet states."""

import re
from collections.abc import Sequence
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
# Log odds of inches over millimetres, for what the text has.
_UNIT_SIGNS = {
    r"\binch|\bzoll\b|\bin\.?$|英寸": 1,
    r"millimet|\bin mm\b|units?:? *mm|毫米": -1,
    r"\bun[cf]\b|#\d+-\d\d\b": 0.7,
    r"\bm\d+\b|\bm\d+x|2768": -0.7,
}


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


def find_scale(
    numbers: Sequence[Number],
    found: Sequence[Measure],
    sides: ndarray,
    labels: Sequence[Label],
    paper: float | None,
    is_model: bool,
    slack: float,
    least_votes: float,
) -> Scale | None:
    """`paper` is the millimetres to a unit that the file declares, and `is_model` says that it is drawn full size."""
    stated = np.array(stated_scales(labels) + [1.0] * is_model)
    rows = [(each.number, each.length, each.weight) for each in found]
    rows += [
        (n, side, _SIDE) for n, number in enumerate(numbers) for side in sides if len(number.label.text) > 1
    ]
    if rows:
        number, length, weight = np.array(rows).T
        number = number.astype(int)
        value, rounding = np.array([(each.value, each.rounding) for each in numbers])[number].T
        ratio, error = value / length, np.minimum(rounding / value, 0.01) + slack / length + 1e-3
        # What the scale would be for each unit, as a stated or a usual one.
        options = np.concatenate(
            [ratio[error < 0.05], *(paper / stated / each for each in (1, INCH) if paper)]
        )
        agree = (abs(ratio / options[:, None] - 1) < error) * weight * np.minimum(1, 0.03 / error)
        votes = np.zeros((len(numbers), len(options)))
        np.maximum.at(votes, number, agree.T)
        support = (
            np.array([_support(paper / (options * each), stated) for each in (1, INCH)])
            if paper
            else np.zeros((2, len(options)))
        )
        total = votes.sum(0) + support.max(0) * (votes.sum(0) > 0)
        if (
            len(options)
            and total.max() >= least_votes
            and agree[best := int(total.argmax())].max() > _SIDE * (support[:, best].max() == 0)
        ):
            say = agree[best] / error**2
            fitted, used = float(ratio @ say / say.sum()), [numbers[n] for n in set(number[agree[best] > 0])]
            odds = 2.5 * (support[1, best] - support[0, best]) + _inch_odds(used, labels)
            if (
                paper
            ):  # few parts are drawn more than ten times too large or too small, even on a shrunken page
                scales = abs(
                    np.log(paper / (fitted * np.array([1, INCH]) * (np.median(stated) if len(stated) else 1)))
                )
                odds += 0.6 * (scales[0] - scales[1])
            mm = fitted * (INCH if odds > 0 else 1)
            exact = paper / np.append(stated, _USUAL_SCALES) if paper else np.zeros(0)
            mm = next(
                (each for each in exact if abs(each / mm - 1) < min(_SAME_SCALE, say.sum() ** -0.5)), mm
            )
            return Scale(float(mm), DIMENSIONS, abs(odds) < 1)
    if is_model and paper:
        return Scale(paper, "the file's unit")
    if paper and len(stated):
        values, counts = np.unique(stated, return_counts=True)
        return Scale(float(paper / values[counts.argmax()]), "the stated scale")
    return None


def _support(scales: ndarray, stated: ndarray) -> ndarray:
    def among(known: ndarray) -> ndarray:
        return (abs(scales[:, None] / known - 1) < _SAME_SCALE).any(1)

    return np.maximum(_STATED * among(stated), _USUAL * among(_USUAL_SCALES))


def _inch_odds(used: Sequence[Number], labels: Sequence[Label]) -> float:
    """A title block's word counts for little, as many templates say inches over dimensions in millimetres."""
    text, own = "\n".join(label.text for label in labels).lower(), [each.label.text for each in used]
    odds = sum(weight for words, weight in _UNIT_SIGNS.items() if re.search(words, text, re.MULTILINE))
    odds += 2 * any(re.search(r'(?<!\d)\.\d|\d\s*(in\b|")', each) for each in own)
    return odds - 1.5 * any(re.search(r"\d,\d|^[^\[]*\d\s*mm", each) for each in own) - 0.3
