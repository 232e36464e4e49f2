"""`detect`, for either kind of file. Each kind's machinery is imported only when it is met."""

from collections.abc import Iterable, Iterator
from functools import partial
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from rendscope import DEFAULT_THRESHOLD
from rendscope.errors import FormatError
from rendscope.geometry.drawing import Drawing
from rendscope.kernel.process import warm_up
from rendscope.omissions import collect_omissions, omissions_among, report_omissions
from rendscope.progress import Progress, silent
from rendscope.readers import drawings_in
from rendscope.readers.kinds import PARTS, PLANS, Input
from rendscope.readers.parts import is_assembly
from rendscope.recognition.analysis import ModelName
from rendscope.recognition.layers import Names, detect_without, layers_left_out
from rendscope.runtime.batches import Outcome, run_batch
from rendscope.runtime.cache import model_digest, remembered_for
from rendscope.runtime.folders import files_under, passed_over
from rendscope.runtime.journal import Journal
from rendscope.runtime.reading import read

DETECTED_TYPES = (*PLANS, *PARTS)


def detect(
    source: Any,
    model: ModelName = None,
    threshold: float = DEFAULT_THRESHOLD,
    device: str = "auto",
    progress: Progress = silent,
    *,
    page: int | None = None,
    layers: Names = None,
    skip_layers: Names = None,
) -> list[Any]:
    """A drawing's `Detection`s or a part's `Feature`s that score at least `threshold`.

    `source` is a path, or a drawing or part that was read. With no `model`, its kind's default is used.
    `page` is a PDF's, from 1. Of a drawing, only `layers` are analysed, or all but `skip_layers`.
    """

    def features() -> list[Any]:
        if isinstance(source, str | PathLike):
            warm_up()  # the kernel loads while torch does
        from rendscope.recognition.machining import detect_features

        return detect_features(source, model, threshold, device, progress)

    def features_and_skipped() -> tuple[list[Any], dict[str, int]]:
        """Without the file's name, as the cache gives the same entry to a copy."""
        with collect_omissions() as left_out:
            return features(), {each.what: each.times for each in left_out}

    if not isinstance(source, str | PathLike | Drawing):
        return features()
    if not isinstance(source, Drawing) and Path(source).suffix.lower() in PARTS:
        found, skipped = remembered_for(
            Path(source),
            ["features", model and model_digest(model), threshold, device],
            features_and_skipped,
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
) -> Iterator[Outcome]:
    """`detect` for each file, and for each drawing and part under each folder: its `path`, and `result` or `failure`.

    A PDF has an outcome for each page, or only for `page`, and the outcome's `page` tells which.
    Each outcome's `left_out` is its own file's. What the folders passed over is reported before the first.
    A large batch uses every core, or the dask cluster at `scheduler`. One that was stopped goes on from there.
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
) -> list[Any]:
    if Path(path).is_dir():
        raise FormatError("there is no drawing or part in this folder")
    if Path(path).suffix.lower() in PARTS:
        return detect(path, model, threshold, device, progress)
    drawing = read(path, progress)
    hidden = layers_left_out(drawing, layers, skip_layers, fspath(path))
    return detect_without(drawing, hidden, model, threshold, device, progress)
