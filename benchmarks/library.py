"""Indexing and searching by shape. Indexing is the whole job on one core, from files to a saved library, for meshes
of the 69-class benchmark, FreeCAD parts and folders of six line drawings 1,024 pixels wide. Its peer is transformers'
DINOv2-small on six views that are already in memory. The large libraries hold the meshes' vectors with noise added,
each for an empty file of its own. A query's peer is one numpy product with the same vectors, on one core. `search`
and `index` are whole processes, and `index` finds two new meshes."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import torch
import trimesh
from threadpoolctl import threadpool_limits

from benchmarks.timing import COMMAND, Cost, Row, data_folder, process_cost, seconds
from rendscope.multiview.rendering import draw
from rendscope.readers.meshes import read_mesh
from rendscope.retrieval import store
from rendscope.retrieval.contents import stamp_of
from rendscope.retrieval.dinov2 import PRETRAINED
from rendscope.retrieval.embedder import Embedder
from rendscope.retrieval.indexing import index
from rendscope.retrieval.library import Library
from rendscope.retrieval.pictures import SIDE, Pictures, of_mesh
from rendscope.retrieval.places import record_of
from rendscope.retrieval.signatures import Signature, signature_of
from rendscope.runtime.models import load
from rendscope.runtime.trust import Trust
from rendscope.training.carving.collection import benchmark_labels, named_meshes

DOCUMENTS = 100_000


def rows(scratch: Path) -> Iterator[Row]:
    with _one_core():
        yield from _indexing(scratch)
    few = Library(scratch / "a mesh.library")
    small, large = (large_library(few, scratch / str(count), count) for count in (DOCUMENTS // 10, DOCUMENTS))
    with _one_core():
        yield from _searching(large, few.readable(0))
    yield from _scaling(small, large, [few.readable(0), few.readable(1)])


@contextmanager
def _one_core() -> Iterator[None]:
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})  # pages are read on threads that no library's setting limits
    try:
        with threadpool_limits(1):
            yield
    finally:
        os.sched_setaffinity(0, cores)


def _indexing(scratch: Path) -> Iterator[Row]:
    from transformers import Dinov2Model

    peer, data = Dinov2Model.from_pretrained(PRETRAINED), data_folder()
    with torch.inference_mode():
        theirs = seconds(lambda: peer(torch.rand(6, 3, SIDE, SIDE)), 5)
    folders = {name: scratch / name for name in ("a mesh", "a STEP part", "six line drawings")}
    for folder in folders.values():
        folder.mkdir()
    for number, (name, mesh) in enumerate(
        named_meshes(data, list(benchmark_labels(data, "test"))[::12]).items()
    ):
        trimesh.Trimesh(mesh.vertices, mesh.faces, process=False).export(folders["a mesh"] / f"{name}.stl")
        if number % 4 == 0:
            draw(mesh, folders["six line drawings"] / name)
    for path in sorted((data / "freecad-library" / "parts").rglob("*.step"))[::40]:
        shutil.copy(path, folders["a STEP part"])
    for name, folder in folders.items():
        index(next(folder.iterdir()), scratch / "warm.library", device="cpu", jobs=0)
        whole = seconds(lambda folder=folder: index(folder, f"{folder}.library", device="cpu", jobs=0), 1)  # type: ignore[misc]
        yield Row(
            f"Index {name}",
            whole / len(list(folder.iterdir())),
            "DINOv2-small, six views",
            theirs,
            "5 or more",
        )


def large_library(few: Library, folder: Path, count: int) -> Path:
    """Of a folder of `count` files, which are never read."""
    path, rng = Path(f"{folder}.library"), np.random.default_rng(0)
    like = rng.integers(len(few), size=count)
    vectors = few.vectors[like] + 0.03 * rng.standard_normal((count, few.vectors.shape[1]), np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    with store.opened(few.path) as database:
        views = [each for (each,) in database.execute("SELECT views FROM views ORDER BY id")]
    store.create(path, few.embedder)
    with store.opened(path) as database:
        database.execute("INSERT INTO folders VALUES (1, ?)", [record_of(folder, Trust(path))])
        for key, (row, vector) in enumerate(zip(like, vectors), 1):
            file = folder / (name := f"{key // 1000}/{key}.stl")
            file.parent.mkdir(parents=True, exist_ok=True)
            file.touch()
            facts = key, name.encode(), stamp_of(file), vector.tobytes()
            database.execute("INSERT INTO documents VALUES (?, 1, ?, 'mesh', ?, '', ?)", facts)
            database.execute("INSERT INTO views VALUES (?, ?)", [key, views[row]])
    return path


def _scaling(small: Path, large: Path, meshes: list[Path]) -> Iterator[Row]:
    def search(library: Path) -> Cost:
        return process_cost(*COMMAND, "search", library, meshes[0], "--device", "cpu")

    def update(library: Path) -> Cost:
        for mesh in meshes:
            shutil.copy(mesh, library.with_suffix(""))
        return process_cost(*COMMAND, "index", library.with_suffix(""), "-o", library, "--device", "cpu")

    for work, run in (("`search`", search), ("`index` again", update)):
        theirs, ours, peer, goal = run(small), run(large), "10,000 documents", "1/11 or more"
        yield Row(f"{work}, 100,000 documents", ours.seconds, peer, theirs.seconds, goal)
        yield Row("Its peak memory", ours.mebibytes, peer, theirs.mebibytes, goal, "MiB")


def _searching(path: Path, mesh: Path) -> Iterator[Row]:
    library = Library(path)
    model, pictures = load(Embedder, library.embedder), of_mesh(read_mesh(mesh))
    whole, single = (
        signature_of(model, each) for each in (pictures, Pictures(*(part[:1] for part in pictures)))
    )

    def ours(query: Signature) -> float:
        return seconds(lambda: library.nearest(query), 41)

    product = seconds(lambda: library.vectors @ whole.vector, 41)
    yield Row("Query 100,000 documents", ours(whole), "one numpy product", product, "1/2 or more")
    views = np.tile(library.vectors[:, : single.views["look"].shape[1]], (6, 1))
    product = seconds(lambda: views @ single.views["look"][0].astype(np.float32), 41)
    yield Row(
        "Query them with one figure",
        ours(single),
        "one numpy product with their views",
        product,
        "1/2 or more",
    )
