"""`detect`, for either kind of file. Each kind's machinery is imported only when it is met."""

from os import PathLike
from pathlib import Path
from typing import Any

from rendscope import DEFAULT_THRESHOLD
from rendscope.geometry.drawing import Drawing
from rendscope.progress import Progress, silent
from rendscope.readers.kinds import PARTS


def detect(
    source: Any,
    model: str | PathLike[str] | None = None,
    threshold: float = DEFAULT_THRESHOLD,
    device: str = "auto",
    progress: Progress = silent,
) -> list[Any]:
    """A drawing's `Detection`s or a part's `Feature`s that score at least `threshold`.

    `source` is a path, or a drawing or part that was read. With no `model`, its kind's default is used.
    """
    is_path = isinstance(source, str | PathLike)
    if Path(source).suffix.lower() in PARTS if is_path else not isinstance(source, Drawing):
        from rendscope.recognition.machining import detect_features

        return detect_features(source, model, threshold, device, progress)
    from rendscope.recognition.analysis import analyse

    analysis = analyse(source, model, device, progress, keep_stages=False)
    return [detection for detection in analysis.detections if detection.score >= threshold]
