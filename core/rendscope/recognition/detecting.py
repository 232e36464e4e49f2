"""`detect`, for either kind of file. Each kind's machinery is imported only when it is met."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import partial
from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias, overload

from rendscope import DEFAULT_THRESHOLD
from rendscope.errors import FormatError
from rendscope.geometry.drawing import Drawing
from rendscope.kernel.process import warm_up
from rendscope.omissions import collect_omissions, omissions_among, report_omissions
from rendscope.progress import Progress, silent
from rendscope.readers import drawings_in
from rendscope.readers.kinds import PARTS, PLANS, Input, PdfPage
from rendscope.readers.parts import is_assembly
from rendscope.recognition.analysis import ModelName
from rendscope.recognition.detection import Detection
from rendscope.recognition.layers import Names, detect_without, layers_left_out
from rendscope.runtime.batches import Outcome, run_batch
from rendscope.runtime.cache import cached_for, model_digest
from rendscope.runtime.folders import files_under, passed_over
from rendscope.runtime.journal import Journal
from rendscope.runtime.reading import read

if TYPE_CHECKING:
    from rendscope.geometry.part import Part
    from rendscope.recognition.cuts import Feature

    Found: TypeAlias = list[Detection] | list[Feature]

DETECTED_TYPES = (*PLANS, *PARTS)


@overload
def detect(
    source: Drawing | PdfPage,
    model: ModelName = ...,
    threshold: float = ...,
    device: str = ...,
    progress: Progress = ...,
    *,
    page: int | None = ...,
    layers: Names = ...,
    skip_layers: Names = ...,
) -> list[Detection]: ...
@overload
def detect(
    source: Part,
    model: ModelName = ...,
    threshold: float = ...,
    device: str = ...,
    progress: Progress = ...,
) -> list[Feature]: ...
@overload
def detect(
    source: str | PathLike[str] | Drawing | Part,
    model: ModelName = ...,
    threshold: float = ...,
    device: str = ...,
    progress: Progress = ...,
    *,
    page: int | None = ...,
    layers: Names = ...,
    skip_layers: Names = ...,
) -> Found: ...
def detect(
    source: str | PathLike[str] | Drawing | Part,
    model: ModelName = None,
    threshold: float = DEFAULT_THRESHOLD,
    device: str = "auto",
    progress: Progress = silent,
    *,
    page: int | None = None,
    layers: Names = None,
    skip_layers: Names = None,
) -> Found:
    """The symbols of a drawing, or the machining features of a part.

    Args:
        source: A path, or a drawing or part that was read.
        model: A bundled model's name or a model file. None is the default for that kind of file.
        threshold: The minimum score, from 0 to 1.
        device: "auto", "cpu" or "cuda".
        progress: Is told each step's name and finished share, and may raise to cancel.
        page: The page of a PDF, from 1. None is the first.
        layers: The only layers of a drawing to analyse. A name may be in any case, or a pattern with `*` and `?`.
        skip_layers: The layers to leave out, named in the same way.

    Returns:
        `Detection`s for a drawing and `Feature`s for a part. To tell a type checker which, pass the result of `read`
        or `read_part`.
    """

    def features(part: str | PathLike[str] | Part) -> list[Feature]:
        if isinstance(part, str | PathLike):
            warm_up()  # the kernel loads while torch does
        from rendscope.recognition.machining import detect_features

        return detect_features(part, model, threshold, device, progress)

    def features_and_skipped(path: str | PathLike[str]) -> tuple[list[Feature], dict[str, int]]:
        """Without the file's name, as the cache gives the same entry to a copy."""
        with collect_omissions() as left_out:
            return features(path), {each.what: each.times for each in left_out}

    if not isinstance(source, str | PathLike | Drawing):
        return features(source)
    if not isinstance(source, Drawing) and Path(source).suffix.lower() in PARTS:
        found, skipped = cached_for(
            Path(source),
            ["features", model and model_digest(model), threshold, device],
            partial(features_and_skipped, source),
            lambda _: not is_assembly(source),
        )
        report_omissions(omissions_among(source, skipped))
        return found
    drawing = source if isinstance(source, Drawing) else read(source, progress, page)
    hidden = layers_left_out(
        drawing, layers, skip_layers, "drawing" if isinstance(source, Drawing) else fspath(source)
    )
    return detect_without(drawing, hidden, model, threshold, device, progress)


def inputs_under(paths: Iterable[str | PathLike[str]], page: int | None = None) -> list[Input]:
    """What `detect_each` works on: the files, those under the folders, and each of a PDF's pages or only `page`."""
    return [each for file in files_under(paths, DETECTED_TYPES) for each in drawings_in(file, page)]


def detect_each(
    paths: Iterable[str | PathLike[str]],
    model: ModelName = None,
    threshold: float = DEFAULT_THRESHOLD,
    device: str = "auto",
    progress: Progress = silent,
    scheduler: str | None = None,
    jobs: int | None = None,
    *,
    page: int | None = None,
    layers: Names = None,
    skip_layers: Names = None,
) -> Iterator[Outcome[Found]]:
    """`detect` for many files. A batch that was stopped goes on from there.

    Args:
        paths: Files, and folders to search for drawings and parts. What the folders passed over is reported before
            the first outcome.
        model: A bundled model's name or a model file. None is the default for each kind of file.
        threshold: The minimum score, from 0 to 1.
        device: "auto", "cpu" or "cuda".
        progress: Is told each step's name and finished share, and may raise to cancel.
        scheduler: The address of a dask scheduler, whose cluster then does the work.
        jobs: How many processes to use. None is up to one for each core.
        page: The only page to take of each PDF, from 1. Otherwise each page has an outcome.
        layers: As for `detect`.
        skip_layers: As for `detect`.

    Yields:
        An outcome for each input, in their order. A file that fails has a `failure`, and the others go on.
    """
    given = list(paths)
    files = inputs_under(given, page)
    report_omissions(passed_over(given, DETECTED_TYPES))
    names = [each if each is None or isinstance(each, str) else list(each) for each in (layers, skip_layers)]
    work = partial(
        _detect_in, model=model, threshold=threshold, device=device, layers=names[0], skip_layers=names[1]
    )
    settings = given, model and model_digest(model), threshold, device, names
    journal = Journal("detect", *settings) if len(files) > 1 else None
    for outcome in run_batch(work, files, progress, scheduler, jobs, journal, device):
        report_omissions(outcome.left_out)
        yield outcome


def _detect_in(
    path: Input,
    progress: Progress,
    model: ModelName,
    threshold: float,
    device: str,
    layers: Names,
    skip_layers: Names,
) -> Found:
    if Path(path).is_dir():
        raise FormatError("there is no drawing or part in this folder")
    if Path(path).suffix.lower() in PARTS:
        return detect(path, model, threshold, device, progress)
    drawing = read(path, progress)
    hidden = layers_left_out(drawing, layers, skip_layers, fspath(path))
    return detect_without(drawing, hidden, model, threshold, device, progress)
