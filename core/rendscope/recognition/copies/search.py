"""Every copy of some examples in one drawing."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy import ndarray
from scipy.sparse import vstack
from scipy.spatial import KDTree

from rendscope.geometry.drawing import Drawing
from rendscope.geometry.plane import as_points
from rendscope.progress import Progress, silent
from rendscope.ragged import best_by
from rendscope.recognition.copies.examples import Example
from rendscope.recognition.copies.fitting import Fits, boxes_of, closeness, fit, settle
from rendscope.recognition.copies.index import Index
from rendscope.recognition.copies.pattern import Pattern, scale_of
from rendscope.recognition.copies.proposing import from_features, from_strokes
from rendscope.recognition.copies.tree import sieve
from rendscope.recognition.detection import Detection

if TYPE_CHECKING:
    from rendscope.recognition.analysis import Analysis

_EXACT = 0.99
# Other strokes within a copy cost it at most this, so that they alone never hide it at the default likeness.
_CLUTTER_COST = 0.06
# Copies that touch can share a side, but no more.
_MOST_SHARED = 0.55
_BATCH_POINTS = 100_000
_LOOSE = 0.08
_SAME_SIZE = 0.05


def search(
    drawing: Drawing,
    index: Index,
    examples: Sequence[Example],
    least: float,
    analysis: Analysis | None = None,
    progress: Progress = silent,
) -> list[Detection]:
    """Best first. Where examples compete for the same strokes, the best fit takes them."""
    fits, boxes, labels, drift = [], [], [], []
    for number, example in enumerate(examples):

        def report(step: str, share: float, done: int = number) -> None:
            progress(step, (done + share) / len(examples))

        pattern = Pattern.of(example.curves)
        home = np.array([[pattern.size, 0, pattern.centre - index.centre]], complex)
        found = _joined(list(_fits(pattern, index, home, least, analysis, report)))
        away = abs(found.poses - home).sum(1) / pattern.size
        # Strokes that every exact copy holds are part of the symbol, though they were not picked.
        usual = found.clutter[found.score > _EXACT].min(initial=1) % 1
        cost = _CLUTTER_COST * (3 * (found.clutter - usual)).clip(0, 1) * (away > 0)
        resized = abs(np.log(scale_of(found.poses) / pattern.size))
        wrong_size = example.same_size & (resized > _SAME_SIZE)
        fits.append(found._replace(score=(found.score - cost) * ~wrong_size))
        boxes.append(boxes_of(pattern, found.poses) + np.tile(as_points(np.array(index.centre)), 2))
        labels += [example.label] * len(away)
        drift.append(resized.round(2) + 1e-3 * (away > 0))
    if not fits:
        return []
    found, box = _joined(fits), np.vstack(boxes)
    detections = []
    for row, members in _best_apart(found, np.concatenate(drift), index.lengths, least):
        borrowed = found.borrowed.indices[found.borrowed.indptr[row] : found.borrowed.indptr[row + 1]]
        curves, bounds = np.union1d(members, borrowed) if len(borrowed) else members, box[row]
        if not len(borrowed):
            corners = index.boxes[members]
            bounds = np.concatenate([corners[:, :2].min(0), corners[:, 2:].max(0)])
        score, sources = round(float(found.score[row]), 3), tuple(drawing.sources_of(curves))
        detections.append(Detection(labels[row], score, tuple(bounds.tolist()), curves, curves[:0], sources))
    return sorted(detections, key=lambda detection: -detection.score)


def _joined(parts: Sequence[Fits]) -> Fits:
    poses, score, clutter, members, borrowed = zip(*parts)
    return Fits(
        *map(np.concatenate, (poses, score, clutter)), *(vstack(m, format="csr") for m in (members, borrowed))
    )


def _fits(
    pattern: Pattern, index: Index, home: ndarray, least: float, analysis: Analysis | None, progress: Progress
) -> Iterator[Fits]:
    """`home` is where the example lies, if it is from this drawing."""
    tree, free = index.tree, np.ones(len(index.lengths), bool)
    best = fit(pattern, index, home)
    yield best
    seed, top = (home[0], best.members.indices), best.score[0]

    def confirmed(poses: ndarray) -> Fits:
        nonlocal seed, top
        found = fit(pattern, index, poses)
        # The other strokes of an exact copy need not propose it again.
        free[found.members[(found.score > _EXACT) & (found.clutter < 0.1)].indices] = False
        if found.score.max(initial=0) > top:
            row = int(found.score.argmax())
            seed, top = (poses[row], found.members[[row]].indices), found.score[row]
        return found

    def batches(poses: ndarray) -> list[ndarray]:
        return np.array_split(poses, len(poses) * len(pattern.points) // _BATCH_POINTS + 1)

    for number, anchor in enumerate(pattern.chosen):
        # The anchor's own points are sure to fit, so they are tried last. Each anchor starts at another
        # point, so that one stroke which a copy lacks does not fail them all.
        order = np.roll(np.arange(len(pattern.points)), -3 * number)
        order = order[np.argsort(pattern.stroke[order] == anchor, kind="stable")]
        probes = pattern.points[order], pattern.ways[order], pattern.reach[order]
        for poses in from_strokes(pattern, anchor, index, free):
            share = sieve(tree, poses, *probes, least)
            for some in batches(distinct_poses(poses, share, least - 0.1)):
                progress("Finding copies", number / (len(pattern.chosen) + 1))
                near = closeness(pattern, tree, some)
                rough = np.flatnonzero(near < _EXACT)
                moved = settle(pattern, tree, some[rough], (0.04, 0.02), stretch=False)
                after = closeness(pattern, tree, moved)
                some[rough] = np.where((after > near[rough])[:, None], moved, some[rough])
                near[rough] = np.maximum(after, near[rough])
                yield confirmed(some[near >= least])
    if analysis and top >= least:
        poses = from_features(analysis, index, *seed, free)
        share = sieve(tree, poses, pattern.points, pattern.ways, np.full(len(pattern.points), _LOOSE), 0.5)
        for some in batches(distinct_poses(poses, share, 0.5)):
            progress("Finding look-alikes", len(pattern.chosen) / (len(pattern.chosen) + 1))
            for stretch in (False, True):
                moved = settle(pattern, tree, some, (0.15, _LOOSE, _LOOSE, 0.04, 0.02), stretch)
                yield confirmed(moved[closeness(pattern, tree, moved) >= least])


def distinct_poses(poses: ndarray, share: ndarray, least: float) -> ndarray:
    """The best pose at each place and size. A symmetric example fits one place in several ways."""
    poses, share = poses[share > max(least, 0)], share[share > max(least, 0)]
    level = np.round(np.log(scale_of(poses)) * 20)
    cell = np.round(poses[:, 2] / np.exp(level / 20) * 30)
    place = np.unique(np.column_stack([level, cell.real, cell.imag]), axis=0, return_inverse=True)[1]
    return poses[best_by(place.ravel(), share)]


def _best_apart(found: Fits, drift: ndarray, lengths: ndarray, least: float) -> Iterator[tuple[int, ndarray]]:
    """The fits that do not repeat a better one, with their curves. Of equals, the nearest in size goes first."""
    rows = np.flatnonzero(found.score.round(3) >= least)
    rows = rows[np.lexsort((drift[rows], -found.score[rows].round(2)))]
    scale, centres = scale_of(found.poses[rows]), as_points(found.poses[rows, 2])
    neighbours = KDTree(centres).query_ball_point(centres, 0.05 * scale) if len(rows) else []
    taken, repeated = np.zeros(len(lengths), bool), np.zeros(len(rows), bool)
    for place, row in enumerate(rows.tolist()):
        if repeated[place]:
            continue
        members = found.members.indices[found.members.indptr[row] : found.members.indptr[row + 1]]
        if lengths[members] @ (taken[members] - _MOST_SHARED) > 0:
            continue
        taken[members] = True
        near = neighbours[place]
        repeated[near] |= abs(scale[near] / scale[place] - 1) < 0.1
        yield row, members
