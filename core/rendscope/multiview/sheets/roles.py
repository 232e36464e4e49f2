"""What each stroke of a sheet stands for, from its layer's name, its pen, and how it lies in its figure."""

import re
from collections.abc import Iterator, Sequence

import numpy as np
from numpy import ndarray
from scipy.spatial import KDTree

from rendscope.geometry.plane import as_points, unit
from rendscope.multiview.sheets.figures import SheetFigure
from rendscope.multiview.sheets.strokes import NO_GAPS, StrokeRole, Strokes, linked

UNKNOWN = -1
# Earlier rows win, as in "Hidden Narrow".
_LAYER_WORDS = {
    StrokeRole.HIDDEN: r"hidden|verdeckt|unsichtbar|cach[ée]|ocult|nascost|虚线|隐藏|невидим",
    StrokeRole.CENTRE: r"cent(er|re)|mittel|\baxes?\b|\bejes?\b|中心|осев",
    StrokeRole.HATCH: r"hatch|schraff|hachur|剖面线|штрихов",
    StrokeRole.DIMENSION: r"(\b|_)dim(s|ension\w*)?(\b|_)|bema(ß|ss)|\bcot(e|a|ation)s?\b|标注|尺寸|размер"
    r"|section.line|schnittlinie",
    StrokeRole.THIN: r"narrow|schmal|tangent|thread|gewinde",
}
_MOST_PENS = 4
# The widest gap between dashes, as a share of the sheet's longer side.
_WIDEST_GAP = 0.007
_SMALLEST_HATCH = 0.1  # of its figure: a smaller area is a dot or an arrowhead
_LEAST_HATCH, _LEAST_HATCH_IN_OUTLINE_PEN = 3, 6


def stated_roles(strokes: Strokes, layers: Sequence[str], is_cad: bool) -> ndarray:
    """What the file says outright, by a layer's name or a pen's dashes. It is `UNKNOWN` for the rest."""
    of_layer = [
        next((role for role, words in _LAYER_WORDS.items() if re.search(words, name.lower())), UNKNOWN)
        for name in layers
    ]
    named = np.array(of_layer, int)[strokes.layer]
    # A CAD file gives a hatch as the border of its area. Arrowheads are areas too, and are told apart later.
    named[is_cad & strokes.aside & strokes.filled] = StrokeRole.HATCH
    by_dashes = np.select([strokes.chain, strokes.dashed], [StrokeRole.CENTRE, StrokeRole.HIDDEN], UNKNOWN)
    return np.where((named == UNKNOWN) | (strokes.dashed & (named == StrokeRole.THIN)), by_dashes, named)


def outline_choices(strokes: Strokes, usable: ndarray, thin: ndarray) -> Iterator[ndarray]:
    """Sets of strokes that may be the outlines: those of each pen that closes much, then of each width, then all."""
    looks = np.unique(np.column_stack([strokes.width, strokes.colour]), axis=0, return_inverse=True)[1]
    lengths = np.bincount(looks[usable], strokes.length[usable], 1)
    pens = [usable & (looks == look) for look in np.argsort(-lengths)[: 2 * _MOST_PENS] if lengths[look]]
    pens.sort(key=lambda pen: -strokes.length[strokes.without_loose(pen, NO_GAPS, 3)].sum())
    if not pens:
        return
    widths = dict.fromkeys(strokes.width[pen][0] for pen in pens[:2])
    seen = set()
    for choice in (
        *pens[:_MOST_PENS],
        *(usable & (strokes.width == width) for width in widths),
        *(
            usable & (strokes.width >= width)
            for width in np.unique([strokes.width[pen][0] for pen in pens[:_MOST_PENS]])[::-1]
        ),
        pens[0] | thin,
        usable,
    ):
        if (key := choice.tobytes()) not in seen:
            seen.add(key)
            yield choice


def members_of(strokes: Strokes, figure: SheetFigure) -> tuple[ndarray, ndarray]:
    """The strokes that lie at least partly on a figure, and for each whether it lies wholly on it."""
    slack = strokes.tolerance
    rows = np.flatnonzero(
        (
            (strokes.boxes[:, :2] < figure.box[2:] + slack) & (strokes.boxes[:, 2:] > figure.box[:2] - slack)
        ).all(1)
    )
    first, count = strokes.first[rows], np.diff(strokes.first)[rows]
    place = count[:, None] * np.linspace(0, 1 - 1e-9, 7)
    chord = first[:, None] + place.astype(int)
    covered = figure.covers(strokes.start[chord] + (strokes.end[chord] - strokes.start[chord]) * (place % 1))
    return rows[covered.any(1)], np.all(covered[covered.any(1)], axis=1)


def roles_in(
    strokes: Strokes, figure: SheetFigure, known: ndarray, outline_pen: ndarray, is_shared: bool
) -> tuple[ndarray, ndarray]:
    """The strokes on a figure, and their roles.

    `known` has the roles that are settled already, and `is_shared` says that dimensions have the outlines' pen.
    """
    rows, within = members_of(strokes, figure)
    role, own, is_ink = known[rows].copy(), outline_pen[rows], ~strokes.aside[rows]
    role[(role == StrokeRole.HIDDEN) & ~within] = StrokeRole.CENTRE
    role[(role == StrokeRole.THIN) & ~within] = StrokeRole.OTHER
    for area in np.unique(strokes.area[rows[(role == StrokeRole.HATCH) & strokes.filled[rows]]]):
        if (
            np.ptp(strokes.boxes[strokes.area == area].reshape(-1, 2), axis=0).max()
            < _SMALLEST_HATCH * figure.size.max()
        ):
            role[strokes.area[rows] == area] = StrokeRole.OTHER

    plain = (role == UNKNOWN) & within & ~strokes.filled[rows]
    hatch = _hatching(strokes, rows, plain & ~own, outline_pen, _LEAST_HATCH)
    if not hatch.any() and not (role == StrokeRole.HATCH).any():
        hatch = _hatching(strokes, rows, plain & own, outline_pen, _LEAST_HATCH_IN_OUTLINE_PEN)
    role[hatch] = StrokeRole.HATCH
    closes = np.isin(rows, figure.rows) & ~hatch
    is_joined = own & (role == UNKNOWN) & strokes.held_ends(outline_pen)[rows].all(1)
    role[closes & (is_joined | _on_the_rim(strokes, figure, rows))] = StrokeRole.OUTLINE

    for run in _runs_of_dashes(strokes, rows, (role == UNKNOWN) & is_ink):
        if not within[run].all() or _is_centre_line(strokes, rows[run], figure):
            role[run] = StrokeRole.CENTRE
        elif len(run) > 3 or _reaches(
            strokes, rows[run], rows[np.isin(role, (StrokeRole.OUTLINE, StrokeRole.HIDDEN))]
        ):
            role[run] = StrokeRole.HIDDEN

    undecided = (role == UNKNOWN) & within & is_ink
    if not is_shared:  # so all in the outlines' pen is the object's, even if it fades out
        role[undecided & own] = StrokeRole.OUTLINE
    is_edge = undecided | np.isin(role, (StrokeRole.OUTLINE, StrokeRole.HIDDEN, StrokeRole.THIN))
    held = strokes.held_ends(np.isin(np.arange(len(strokes)), rows[is_edge]))[rows]
    # A dashed line that is too short for a gap is plotted whole.
    pens = np.unique(strokes.pen[rows[role == StrokeRole.HIDDEN]])
    is_short = strokes.length[rows] < 3 * _WIDEST_GAP * strokes.size
    role[undecided & ~own & np.isin(strokes.pen[rows], pens) & is_short & held.any(1)] = StrokeRole.HIDDEN
    # On a scan, lines that lie close together run into one, which is heavier than the outlines' pen.
    is_heavier = strokes.width[rows] > np.median(strokes.width[figure.rows])
    is_heavier &= np.isin(strokes.colour[rows], strokes.colour[figure.rows])
    is_heavier &= (strokes.circles[1][rows] > 0) | strokes.held_ends(outline_pen)[rows].any(1)
    role[(role == UNKNOWN) & undecided & is_heavier & held.all(1)] = StrokeRole.OUTLINE
    role[(role == UNKNOWN) & undecided & (held.all(1) | ~strokes.straight[rows])] = StrokeRole.THIN

    # A centre mark may be in any pen, or dashed as hidden lines are.
    centres, radii = (each[rows[is_edge]] for each in strokes.circles)
    places = np.column_stack([strokes.ends[rows], strokes.ends[rows].mean(1)])
    on_centre = KDTree(as_points(centres[radii > 0])).query(as_points(places))[0] < strokes.tolerance
    is_mark = (on_centre.any(1) & ~held.all(1)) | (on_centre[:, 2] & (role == StrokeRole.THIN))
    is_mark |= on_centre[:, :2].any(1) & (role != StrokeRole.OUTLINE)
    marks = rows[is_mark := is_mark & is_edge & strokes.straight[rows]]
    role[is_mark] = StrokeRole.CENTRE
    # Its arms go on beyond gaps.
    arms = np.flatnonzero(is_edge & strokes.straight[rows] & (role != StrokeRole.OUTLINE) & ~held.all(1))
    seen = (strokes.ends[rows[arms], :, None] - strokes.ends[marks].mean(1)) * strokes.direction[marks].conj()
    in_line = (abs(seen.imag).max(1) < strokes.tolerance) & (
        strokes.colour[rows[arms], None] == strokes.colour[marks]
    )
    in_line &= abs(seen.real).min(1) < strokes.length[marks] + _WIDEST_GAP * strokes.size
    role[arms[in_line.any(1)]] = StrokeRole.CENTRE
    return rows[role != UNKNOWN], role[role != UNKNOWN]


def _on_the_rim(strokes: Strokes, figure: SheetFigure, rows: ndarray) -> ndarray:
    chord = (strokes.first[rows] + strokes.first[rows + 1]) // 2
    return figure.sides_covered(strokes.start[chord], strokes.end[chord]) < 2


def _reaches(strokes: Strokes, dashes: ndarray, edges: ndarray) -> bool:
    """A hidden line starts on another edge, which strokes of a letter that happen to be in line do not."""
    return bool(
        np.isin(
            strokes.owner[strokes.near(strokes.ends[dashes].ravel(), _WIDEST_GAP * strokes.size / 2)[1]],
            edges,
        ).any()
    )


def _hatching(strokes: Strokes, rows: ndarray, allowed: ndarray, closing: ndarray, least: int) -> ndarray:
    """Slanting lines side by side, whose spacing repeats."""
    found = np.zeros(len(rows), bool)
    slanting = allowed & strokes.straight[rows] & ~strokes.level[rows]
    doubled = strokes.direction[rows] ** 2
    while slanting.sum() >= least:
        lead = np.flatnonzero(slanting)[strokes.length[rows[slanting]].argmax()]
        slack = 0.02 + strokes.tolerance / strokes.length[rows]
        family = (
            slanting & (abs(doubled - doubled[lead]) < slack) & (strokes.pen[rows] == strokes.pen[rows[lead]])
        )
        slanting &= ~family
        offsets = (strokes.ends[rows[family]].mean(1) * strokes.direction[rows[lead]].conj()).imag
        lines = np.sort(offsets)
        lines = lines[np.diff(lines, prepend=-np.inf) > strokes.tolerance]
        if len(lines) < least or not strokes.held_ends(closing)[rows[family]].all(1).mean() > 0.4:
            continue
        # Some patterns have their lines in pairs.
        gaps = np.diff(lines)
        alike = abs(gaps[:, None] - gaps) < strokes.tolerance / 2 + 0.02 * gaps
        if alike.sum(1).max() < max(least - 1, 0.35 * len(gaps)):
            continue
        steps = gaps[alike.sum(1) >= max(2, alike.sum(1).max() / 2)]
        steps = np.unique(np.concatenate([steps, -steps]))
        apart = abs(offsets[:, None, None] + steps[:: len(steps) // 12 + 1] - lines[:, None]).min((1, 2))
        found[family] = (apart < strokes.tolerance) | (least == _LEAST_HATCH)
    return found


def _runs_of_dashes(strokes: Strokes, rows: ndarray, allowed: ndarray) -> list[ndarray]:
    """Dashes that were plotted one at a time: each points at the next across a gap. Gives places in `rows`."""
    places = np.flatnonzero(allowed)
    own = rows[places]
    tips = strokes.ends[own].ravel()
    outward = strokes.outward.reshape(-1, 2)[own].ravel()
    a, b = KDTree(as_points(tips)).query_pairs(_WIDEST_GAP * strokes.size, output_type="ndarray").T
    gap = tips[b] - tips[a]
    both_straight = strokes.straight[own[a // 2]] & strokes.straight[own[b // 2]]
    # On an arc the two dashes turn from the gap by the same angle.
    leaves, arrives = unit(gap) * outward[a].conj(), -outward[b] * unit(gap).conj()
    faces = (
        (leaves.real > 0.85)
        & (arrives.real > 0.85)
        & (abs(leaves - arrives) < np.where(both_straight, 0.1, 0.3))
    )
    faces &= (strokes.pen[own[a // 2]] == strokes.pen[own[b // 2]]) & (abs(gap) > strokes.tolerance)
    faces &= np.minimum(strokes.length[own[a // 2]], strokes.length[own[b // 2]]) < 8 * abs(gap)
    return [places[run] for run in linked(a[faces] // 2, b[faces] // 2, len(own)) if len(run) > 1]


def _is_centre_line(strokes: Strokes, dashes: ndarray, figure: SheetFigure) -> bool:
    """A chain of long and short dashes, or the arms of a mark on a circle's centre. A line's ends may be cut short."""
    middles = strokes.ends[dashes].mean(1)
    inner = strokes.length[dashes[np.argsort((middles * strokes.direction[dashes[0]].conj()).real)[1:-1]]]
    if (
        len(inner) > 1
        and strokes.straight[dashes].all()
        and np.quantile(inner, 0.8) > 2 * np.quantile(inner, 0.2)
    ):
        return True
    centres, radii = (each[figure.rows] for each in strokes.circles)
    return len(dashes) < 6 and bool(
        (abs(centres[radii > 0] - middles[:, None]) < 2 * strokes.tolerance).any()
    )
