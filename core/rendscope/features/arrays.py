"""A file's features as plain arrays."""

from collections.abc import Collection
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from numpy import ndarray

from rendscope import limits
from rendscope.features.bases import Bases
from rendscope.features.networks import load_network
from rendscope.features.pca import as_colours
from rendscope.features.subject import PartSubject, Source, open_subject
from rendscope.features.tracing import trace
from rendscope.progress import Progress, silent
from rendscope.runtime.files import check_output, opened_whole

MOST_VALUES = 1_000_000_000  # 4 GB


class FeatureArrays(NamedTuple):
    """The fragments of a file, with their features at each stage. Stage 0 is the input to block 1.

    Attributes:
        points: (P, 2 or 3), in the file's coordinates.
        features: (stages, P, width).
        colors: (stages, P, 3) PCA colours from 0 to 1.
        explained: (stages, 3) the share of the variance in each component behind the colours.
    """

    points: ndarray
    features: ndarray
    colors: ndarray
    explained: ndarray

    def save(self, path: str | PathLike[str]) -> None:
        """Write the four arrays under their names.

        Args:
            path: An .npz file.
        """
        check_output(Path(path), [], [".npz"])
        with opened_whole(Path(path)) as file:
            np.savez(file, **self._asdict())


def feature_arrays(
    source: Source,
    model: str | PathLike[str] | None = None,
    off: Collection[str] = (),
    device: str = "auto",
    progress: Progress = silent,
) -> FeatureArrays:
    """Every stage of a model on a drawing or a part, as the command `features` writes them.

    Args:
        source: A path, or a drawing or part that was read.
        model: A bundled model's name or a model file. None is the default for that kind of file.
        off: The streams that give zeros in every block, among "curve", "surface" and "raster".
        device: "auto", "cpu" or "cuda".
        progress: Is told each step's name and finished share, and may raise to cancel.
    """
    subject = open_subject(source, progress)
    config = load_network(model, isinstance(subject, PartSubject), torch.device("cpu")).config
    stages = config.blocks + 1 + getattr(config, "grid", False)
    limits.check(stages * len(subject.cloud) * config.width, MOST_VALUES, "feature values")
    traced = trace(subject, model, off, device, progress, stages_only=True)
    maps, bases = [traced.map(stage) for stage in range(len(traced.stages))], Bases([traced])
    features = np.empty((len(maps), len(subject.cloud), maps[0].width), np.float32)
    for stage, each in enumerate(maps):
        features[stage] = each.spread(each.values)
    colours = [as_colours(each.spread(bases.of(each.space).project(each.values))) for each in maps]
    explained = [bases.of(each.space).explained for each in maps]
    return FeatureArrays(subject.cloud.points, features, np.stack(colours), np.stack(explained))
