"""The meshes of the 69-class benchmark, and the parts of the FreeCAD library."""

import csv
import zlib
from collections.abc import Container, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rendscope.errors import RendscopeError
from rendscope.progress import Progress, watched
from rendscope.readers.meshes import Mesh, as_mesh, read_mesh

_MOST_TRIANGLES = 20_000
_ONE_IN_VALIDATION = 16


class Shape(NamedTuple):
    name: str
    label: str
    mesh: Mesh


def benchmark_labels(data: Path, split: str) -> dict[str, str]:
    """Each mesh's class by name, for `test`, `train`, or `validation`, which is cut from the training meshes."""
    with (data / "meshes" / "infomr" / "labels_69_classes.csv").open(encoding="utf-8") as file:
        return {row["name"]: row["label"] for row in csv.DictReader(file) if _split_of(row) == split}


def named_meshes(data: Path, names: Container[str]) -> dict[str, Mesh]:
    meshes = {}
    for path in sorted(data.glob("meshes/*/shard_*.npz")):
        with np.load(path) as shard:
            vertices = np.split(shard["vertices"], shard["vertex_offsets"][1:-1])
            faces = np.split(shard["faces"], shard["face_offsets"][1:-1])
            for name, *arrays in zip(shard["names"].tolist(), vertices, faces):
                if name in names:
                    meshes[name] = as_mesh(*arrays)
    return meshes


def benchmark_meshes(data: Path, split: str) -> list[Shape]:
    labels = benchmark_labels(data, split)
    return [Shape(name, labels[name], mesh) for name, mesh in named_meshes(data, labels).items()]


def _split_of(row: dict[str, str]) -> str:
    held_out = row["split"] == "train" and zlib.crc32(row["name"].encode()) % _ONE_IN_VALIDATION == 0
    return "validation" if held_out else row["split"]


def part_meshes(paths: Sequence[Path], progress: Progress) -> list[Mesh]:
    """The meshes of the parts that open, and are not too fine."""
    meshes = []
    for path in watched(paths, "Reading parts", progress):
        with suppress(RendscopeError):
            meshes.append(read_mesh(path))
    return [mesh for mesh in meshes if len(mesh.faces) <= _MOST_TRIANGLES]
