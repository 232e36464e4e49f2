"""Panes side by side: runs each network once, and colours what it kept."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path

from numpy import ndarray

from rendscope.errors import RendscopeError, cause_of
from rendscope.features.agreement import Match
from rendscope.features.bases import Bases
from rendscope.features.choices import LETTERS, TRUTH, Colouring, Pane, stage_title
from rendscope.features.colourings import Painter, View
from rendscope.features.legends import Painted, blank
from rendscope.features.maps import SUM, FeatureMap, Found, Trace
from rendscope.features.measures import cka
from rendscope.features.runs import Run
from rendscope.features.subject import Subject, open_subject
from rendscope.features.tracing import trace
from rendscope.progress import Progress, silent
from rendscope.readers.kinds import page_of
from rendscope.runtime.files import version_of
from rendscope_resources import bundled_models

# Traces that no pane shows are kept up to this many bytes, so that going back to one is instant.
_SPARE_BYTES = 1 << 29


@dataclass(frozen=True)
class Shown:
    """One pane. What could not be made is None, and `problem` says why."""

    pane: Pane
    subject: Subject | None = None
    run: Run | None = None
    trace: Trace | None = None
    features: FeatureMap | None = None
    painted: Painted | None = None
    problem: str = ""

    @property
    def model_title(self) -> str:
        words = [Path(self.pane.model).name.removesuffix(".safetensors")]
        words += [self.run.checkpoints[self.pane.checkpoint].stem] if self.run else []
        words += ["without", " or ".join(sorted(self.trace.off))] if self.trace and self.trace.off else []
        return " ".join(words)

    @property
    def title(self) -> str:
        words = [Path(self.pane.file).name, self.model_title]
        if self.features:
            _, stage, stream = self.features.space
            words.append(stage_title(stage).lower() + ("" if stream == SUM else f", {stream} message"))
        return " · ".join(words)


@dataclass(frozen=True)
class Comparison:
    panes: list[Shown]
    _painter: Painter = field(repr=False)
    _cka: Callable[[Trace, Trace], ndarray] = field(repr=False)

    def _view(self, pane: int) -> View:
        if self.panes[pane].problem:
            raise RendscopeError(f"pane {LETTERS[pane]}: {self.panes[pane].problem}")
        return self._painter.views[pane % len(self.panes)]

    def partner(self, pane: int) -> int:
        """The pane that one is set against; itself if no other shows its file."""
        partner = self._painter.partner(pane)
        return pane if partner is None else partner

    def cka(self, first: int, second: int) -> ndarray:
        """(stages of one pane's model, stages of the other's)."""
        return self._cka(self._view(first).trace, self._view(second).trace)

    def matches(self, pane: int) -> tuple[str, list[Match] | None]:
        return self._painter.matches(pane)

    def components(self, pane: int) -> tuple[ndarray, ndarray]:
        """A pane's fragments in PCA space (P, 3), and each component's share of the variance."""
        features = self._view(pane).features
        basis = self._painter.bases.of(features.space)
        return features.spread(basis.components(features.values)), basis.explained


def _stage_cka(first: Trace, second: Trace) -> ndarray:
    return cka(*([stage[SUM] for stage in each.stages] for each in (first, second)))


class Comparer:
    """Sets feature maps side by side.

    It keeps files and traces between calls, so that a change of stage, stream or colouring runs no network.
    """

    def __init__(
        self, device: str = "auto", truth: Callable[[Path, Subject], list[Found] | None] = lambda *_: None
    ) -> None:
        """Nothing is read or run until a pane asks for it.

        Args:
            device: "auto", "cpu" or "cuda".
            truth: Gives the true labels of a file that was opened, or None.
        """
        self._device, self._truth = device, truth
        self._subjects: dict[Hashable, Subject] = {}
        self._traces: dict[Hashable, Trace] = {}
        self._bases, self._cka = Bases([]), lru_cache(1)(_stage_cka)

    def open(self, pane: Pane, progress: Progress = silent) -> Shown:
        """A pane's file, before any network has run. If it cannot be read, the result's `problem` says why.

        Args:
            pane: The pane whose file to read.
            progress: Is told each step's name and finished share, and may raise to cancel.
        """
        try:
            if (key := (version_of(Path(pane.file)), page_of(pane.file))) not in self._subjects:
                self._subjects[key] = open_subject(pane.file, progress)
        except (RendscopeError, OSError) as error:
            return Shown(pane, problem=cause_of(error))
        return Shown(pane, self._subjects[key])

    def compare(
        self, panes: Sequence[Pane], colouring: Colouring | None = None, progress: Progress = silent
    ) -> Comparison:
        """Run each pane's model on its file, and colour the results together.

        Args:
            panes: One to four panes.
            colouring: None is PCA.
            progress: Is told each step's name and finished share, and may raise to cancel.

        Returns:
            Its `panes` each have `painted` colours and values, or a `problem`. `cka(a, b)` compares two panes'
            stages.
        """
        if not 1 <= len(panes) <= len(LETTERS):
            raise RendscopeError(f"a comparison has 1 to {len(LETTERS)} panes")
        colouring, traces = colouring or Colouring(), list[Trace]()
        shown = [self._load(pane, traces, progress) for pane in panes]
        if list(dict.fromkeys(traces)) != self._bases.traces:
            self._bases = Bases(traces)
            self._forget()
        files = {(Path(e.pane.file), page_of(e.pane.file)): e.subject for e in shown if e.subject}
        picked = None
        if colouring.picked and (
            subject := files.get((Path(colouring.picked[0]), page_of(colouring.picked[0])))
        ):
            picked = (subject, colouring.picked[1]) if 0 <= colouring.picked[1] < len(subject.cloud) else None
        truths = {
            subject: truth
            for (path, _), subject in files.items()
            if colouring.against == TRUTH and (truth := self._truth(path, subject)) is not None
        }
        views = {
            n: View(each.trace, each.features) for n, each in enumerate(shown) if each.trace and each.features
        }
        painter = Painter(views, self._bases, colouring, picked, truths)
        for number, each in enumerate(shown):
            if each.subject:
                painted = (
                    painter.paint(number) if number in views else blank(len(each.subject.cloud), each.problem)
                )
                shown[number] = replace(each, painted=painted)
        return Comparison(shown, painter, self._cka)

    def _load(self, pane: Pane, traces: list[Trace], progress: Progress) -> Shown:
        """Adds to `traces` what the colours rest on."""
        shown, model = self.open(pane, progress), pane.model
        if (subject := shown.subject) is None:
            return shown
        try:
            if model not in bundled_models() and Path(model).is_dir():
                run = Run.read(Path(model))
                pane = replace(pane, checkpoint=min(pane.checkpoint, len(run.checkpoints) - 1))
                shown, model = replace(shown, pane=pane, run=run), str(run.checkpoints[pane.checkpoint])
                # The colours of every checkpoint follow those of the last.
                traces.append(self._trace(subject, str(run.checkpoints[-1]), frozenset(), progress))
            # Nor do they move when a stream is switched off.
            traces += [self._trace(subject, model, off, progress) for off in (frozenset[str](), pane.off)]
        except (RendscopeError, OSError) as error:
            return replace(shown, problem=cause_of(error))
        stage = traces[-1].stages[min(pane.stage, len(traces[-1].stages) - 1)]
        return replace(shown, trace=traces[-1], features=stage.get(pane.stream, stage[SUM]))

    def _trace(self, subject: Subject, model: str, off: frozenset[str], progress: Progress) -> Trace:
        key = subject, model, version_of(Path(model)) if Path(model).is_file() else None, off
        made = self._traces.pop(key, None) or trace(subject, model, off, self._device, progress)
        self._traces[key] = made  # at the end, as the last to be forgotten
        return made

    def _forget(self) -> None:
        spare = {key: each for key, each in self._traces.items() if each not in self._bases.traces}
        while sum(each.size for each in spare.values()) > _SPARE_BYTES:
            del self._traces[oldest := next(iter(spare))], spare[oldest]
        traced = {each.subject for each in self._traces.values()}
        self._subjects = {key: each for key, each in self._subjects.items() if each in traced}
