"""Two sets of detections on one file, paired up."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import shapely
from scipy.sparse import csr_array

from rendscope.features.maps import Found
from rendscope.ragged import offsets

SAME, RELABELLED, EXTRA, MISSED = VERDICTS = ("same", "relabelled", "extra", "missed")
# Two detections that share a fragment are of one thing if their fragments or their boxes overlap this much.
_LEAST_OVERLAP = 0.5


class Match(NamedTuple):
    verdict: str
    ours: Found | None
    theirs: Found | None

    @property
    def found(self) -> Found:
        return next(each for each in (self.ours, self.theirs) if each)

    @property
    def caption(self) -> str:
        change = f"{self.theirs.label} → " if self.theirs and self.verdict == RELABELLED else ""
        return f"{self.verdict}: {change}{self.found.label} ({self.found.score:.2f})"


def _box_overlap(a: Sequence[float], b: Sequence[float]) -> float:
    if not (a and b):
        return 0
    first, second = shapely.box(*a), shapely.box(*b)
    return (first & second).area / (first | second).area if first.area and second.area else 0


def match(ours: Sequence[Found], theirs: Sequence[Found], fragments: int) -> list[Match]:
    """What `ours` has that is the same as in `theirs`, relabelled, extra or missed. Disagreements come first."""

    def table(found: Sequence[Found]) -> csr_array:
        columns = np.concatenate([np.zeros(0, int), *(each.fragments for each in found)])
        starts = offsets(np.array([len(each.fragments) for each in found], int))
        return csr_array((np.ones(len(columns)), columns, starts), (len(found), fragments))

    a, b = table(ours), table(theirs)
    shared = (a @ b.T).tocoo()
    overlap = shared.data / (np.diff(a.indptr)[shared.row] + np.diff(b.indptr)[shared.col] - shared.data)
    pairs = [
        (ours[row], theirs[column], value)
        for row, column, value in zip(shared.row, shared.col, overlap)
        if max(value, _box_overlap(ours[row].box, theirs[column].box)) >= _LEAST_OVERLAP
    ]
    matches, taken = [], set[tuple[int, Found]]()
    for one, other, _ in sorted(pairs, key=lambda pair: (pair[0].label != pair[1].label, -pair[2])):
        if not taken & {(0, one), (1, other)}:
            taken |= {(0, one), (1, other)}
            matches.append(Match(SAME if one.label == other.label else RELABELLED, one, other))
    matches += [Match(EXTRA, each, None) for each in ours if (0, each) not in taken]
    matches += [Match(MISSED, None, each) for each in theirs if (1, each) not in taken]
    return sorted(matches, key=lambda each: (-VERDICTS.index(each.verdict), each.found.label))
