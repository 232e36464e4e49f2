"""The labelled meshes, and the pictures of them that embedders learn from."""

import csv
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy import ndarray
from scipy.spatial.transform import Rotation

from rendscope.progress import Progress, silent, watched
from rendscope.readers.meshes import Mesh
from rendscope.retrieval.pictures import SIDE, of_mesh, settled

SLANTED = 5  # pictures of each shape from other directions, after its six
MACHINE_PART = "MachinePart"


class Gallery(NamedTuple):
    names: list[str]
    darkness: ndarray  # (shapes, 6 + SLANTED, SIDE, SIDE) uint8, settled
    weights: ndarray  # (shapes, 6 + SLANTED)

    def rows(self, names: Sequence[str]) -> list[int]:
        row = {name: number for number, name in enumerate(self.names)}
        return [row[name] for name in names]


def psb_labels(data: Path, split: str) -> dict[str, str]:
    """The labels, by the Princeton Shape Benchmark's own split."""
    with (data / "meshes" / "psb" / "index.csv").open(encoding="utf-8") as file:
        return {row["name"]: row["labels"] for row in csv.DictReader(file) if row["split"] == split}


def draw_gallery(meshes: dict[str, Mesh], progress: Progress = silent) -> Gallery:
    darkness = np.zeros((len(meshes), 6 + SLANTED, SIDE, SIDE), np.uint8)
    weights = np.ones(darkness.shape[:2], np.float32)
    for row, (name, mesh) in enumerate(watched(list(meshes.items()), "Drawing", progress)):
        rng = np.random.default_rng(zlib.crc32(name.encode()))
        six = of_mesh(mesh)
        slanted = of_mesh(mesh, slanted_frames(rng, SLANTED), rng.choice([2.5, 4, 8, np.inf]))
        darkness[row] = [settled(picture) for picture in (*six.darkness, *slanted.darkness)]
        weights[row, :6] = six.weights
    return Gallery(list(meshes), darkness, weights)


def slanted_frames(rng: np.random.Generator, count: int) -> ndarray:
    """Mostly from a little above, as a draughtsman would choose; in some meshes Z is up."""
    z_up = -90 * (rng.random(count) < 0.3)
    angles = np.column_stack([z_up, rng.uniform(0, 360, count), rng.uniform(-15, 50, count)])
    lifted = Rotation.from_euler("x", angles[:, 2:], degrees=True)
    return (lifted * Rotation.from_euler("xy", angles[:, :2], degrees=True)).as_matrix()
