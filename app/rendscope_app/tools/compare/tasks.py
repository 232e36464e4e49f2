"""What the comparison has done in a worker, and what comes back. The features stay there."""

from __future__ import annotations

import secrets
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy import ndarray

from rendscope.export.detections import is_part
from rendscope.features.choices import Colouring, Pane
from rendscope.features.legends import Painted, blank
from rendscope.progress import Progress

if TYPE_CHECKING:
    from rendscope.features.agreement import Match
    from rendscope.features.comparison import Comparer, Comparison, Shown
    from rendscope.features.maps import Space
    from rendscope.features.runs import Run
    from rendscope.features.subject import Subject


@dataclass(frozen=True)
class Summary:
    """What the window needs to know of one pane. Until its network has run, it has no stages."""

    pane: Pane
    key: str  # its subject's, if it has one
    title: str
    model_title: str
    problem: str
    run: Run | None
    painted: Painted | None
    stages: Sequence[Sequence[str]] = ()  # each one's streams
    stage: int = 0
    space: Space | None = None
    off: Collection[str] = ()
    device: str = ""


class Plotted(NamedTuple):
    """What the plots show of the active pane."""

    layers: list[int]  # a pane for each file in its feature space, and last itself
    points: ndarray  # (P, 2) their fragments in PCA space
    explained: ndarray
    pair: tuple[int, int]
    cka: ndarray
    matches: tuple[str, list[Match] | None]


class Report(NamedTuple):
    panes: list[Summary]
    subjects: dict[str, Subject]  # those that the window lacks
    bundled: Mapping[Path, Sequence[str]]
    plotted: Plotted | None


_keys: WeakKeyDictionary[Subject, str] = WeakKeyDictionary()


@cache
def _comparer(device: str) -> Comparer:
    from rendscope.features.comparison import Comparer
    from rendscope.training.comparison.truth import true_labels

    return Comparer(device, true_labels)


def report(
    device: str,
    held: Collection[str],
    panes: Sequence[Pane],
    colouring: Colouring | None,
    active: int,
    progress: Progress,
) -> Report:
    from rendscope.features.networks import bundled_for

    comparer, plotted = _comparer(device), None
    if colouring:
        comparison = comparer.compare(panes, colouring, progress)
        shown, plotted = comparison.panes, _plotted(comparison, active)
    else:
        shown = [comparer.open(pane, progress) for pane in panes]
    summaries = list(map(_summary, shown))
    subjects = {
        each.key: subject
        for each, subject in zip(summaries, (each.subject for each in shown))
        if subject and each.key not in held
    }
    bundled = {Path(pane.file): bundled_for(is_part(str(pane.file))) for pane in panes}
    return Report(summaries, subjects, bundled, plotted)


def _summary(shown: Shown) -> Summary:
    key, painted, trace = "", shown.painted, shown.trace
    if shown.subject:
        key = _keys.setdefault(shown.subject, secrets.token_hex(8))
        painted = painted or blank(len(shown.subject.cloud), "Running the network…")
    summary = Summary(shown.pane, key, shown.title, shown.model_title, shown.problem, shown.run, painted)
    if not (trace and shown.features):
        return summary
    space, stages = shown.features.space, list(map(list, trace.stages))
    return replace(summary, stages=stages, stage=space.stage, space=space, off=trace.off, device=trace.device)


def _plotted(comparison: Comparison, active: int) -> Plotted | None:
    if not (own := comparison.panes[active].features):
        return None
    others = {
        features.subject: number
        for number, each in enumerate(comparison.panes)
        if (features := each.features) and features.space == own.space and features.subject is not own.subject
    }
    layers, (first, second) = [*others.values(), active], sorted((active, comparison.partner(active)))
    points, explained = zip(*map(comparison.components, layers))
    cka, matches = comparison.cka(first, second), comparison.matches(active)
    return Plotted(layers, np.vstack(points)[:, :2], explained[0], (first, second), cka, matches)


def save_arrays(out: Path, pane: Pane, device: str, progress: Progress) -> None:
    from rendscope.features.arrays import feature_arrays

    feature_arrays(pane.file, pane.model, pane.off, device, progress).save(out)
