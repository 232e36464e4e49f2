"""`detect`, for either kind of file. Each kind's machinery is imported only when it is met."""

from collections.abc import Iterable, Iterator
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

from rendscope import DEFAULT_THRESHOLD
from rendscope.errors import FormatError
from rendscope.geometry.drawing import Drawing
from rendscope.kernel.process import warm_up
from rendscope.progress import Progress, silent
from rendscope.readers.kinds import DRAWINGS, PARTS
from rendscope.readers.parts import is_assembly
from rendscope.recognition.analysis import ModelName, detect_symbols
from rendscope.runtime.batches import Outcome, files_under, run_batch
from rendscope.runtime.cache import model_digest, remembered_for
from rendscope.runtime.journal import Journal
from rendscope.runtime.reading import read


def detect(
    source: Any,
    model: ModelName = None,
    threshold: float = DEFAULT_THRESHOLD,
    device: str = "auto",
    progress: Progress = silent,
) -> list[Any]:
    """A drawing's `Detection`s or a part's `Feature`s that score at least `threshold`.

    `source` is a path, or a drawing or part that was read. With no `model`, its kind's default is used.
    """

    def features() -> list[Any]:
        if isinstance(source, str | PathLike):
            warm_up()  # the kernel loads while torch does
        from rendscope.recognition.machining import detect_features

        return detect_features(source, model, threshold, device, progress)

    if not isinstance(source, str | PathLike | Drawing):
        return features()
    if not isinstance(source, Drawing) and Path(source).suffix.lower() in PARTS:
        return remembered_for(
            Path(source),
            ["features", model and model_digest(model), threshold, device],
            features,
            lambda _: not is_assembly(source),
        )
    return detect_symbols(source, model, threshold, device, progress)


def detect_each(
    paths: Iterable[str | PathLike[str]],
    model: ModelName = None,
    threshold: float = DEFAULT_THRESHOLD,
    device: str = "auto",
    progress: Progress = silent,
    scheduler: str | None = None,
    jobs: int | None = None,
) -> Iterator[Outcome]:
    """`detect` for each file, and for each drawing and part under each folder: its `path`, and `result` or `failure`.

    A large batch uses every core, or the dask cluster at `scheduler`. One that was stopped goes on from there.
    """
    given = list(paths)
    files = files_under(given, (*DRAWINGS, *PARTS))
    work = partial(_detect_in, model=model, threshold=threshold, device=device)
    settings = given, model and model_digest(model), threshold, device
    journal = Journal("detect", *settings, also=lambda result: result[1]) if len(files) > 1 else None
    for path, result, failure in run_batch(work, files, progress, scheduler, jobs, journal, device):
        yield Outcome(path, result and result[0], failure)


def _detect_in(
    path: str, progress: Progress, model: ModelName, threshold: float, device: str
) -> tuple[list[Any], list[Path | None]]:
    """What was found, and the other files that it depends on: None for one that is missing or unknown."""
    if Path(path).is_dir():
        raise FormatError("there is no drawing or part in this folder")
    if Path(path).suffix.lower() in PARTS:
        return detect(path, model, threshold, device, progress), [None] * is_assembly(path)
    drawing = read(path, progress)
    return detect(drawing, model, threshold, device, progress), list(drawing.externals.values())
