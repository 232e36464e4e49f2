"""The meshes of the 69-class benchmark, and the parts of the FreeCAD library."""

import csv
import zlib
from collections import defaultdict
from collections.abc import Container
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rendscope.errors import RendscopeError
from rendscope.progress import Progress, silent
from rendscope.readers.meshes import Mesh, as_mesh, read_mesh

# The library's large folders are size series of one design.
_PARTS_A_FOLDER = 12
_MOST_TRIANGLES = 20_000
_ONE_IN_VALIDATION = 16


class Shape(NamedTuple):
    name: str
    label: str
    mesh: Mesh


def benchmark_labels(data: Path, split: str) -> dict[str, str]:
    """By name, of `test`, `train`, or `validation`, which is taken out of the benchmark's training meshes."""
    with (data / "meshes" / "infomr" / "labels_69_classes.csv").open() as file:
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


def library_parts(data: Path, progress: Progress = silent) -> list[Mesh]:
    """A few from each folder."""
    library, folders = data / "freecad-library", defaultdict(list)
    for path in sorted(path for path in (library / "parts").rglob("*") if path.is_file()):
        folders[path.parent].append(path)
    paths = [path for each in folders.values() for path in each[:: -(-len(each) // _PARTS_A_FOLDER)]]
    meshes = []
    for number, path in enumerate(paths):
        progress("Reading parts", number / len(paths))
        try:
            meshes.append(read_mesh(path))
        except RendscopeError:
            continue
    return [mesh for mesh in meshes if len(mesh.faces) <= _MOST_TRIANGLES]
