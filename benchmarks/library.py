"""Indexing and searching by shape, on one core. Indexing is the whole job, from files to a saved library, for meshes
of the 69-class benchmark, FreeCAD parts and folders of six line drawings 1,024 pixels wide. Its peer is transformers'
DINOv2-small on six views that are already in memory. The query is of a library of 100,000 documents, whose vectors
are those of the meshes with noise added; its peer is one numpy product with the same vectors."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
import trimesh
from threadpoolctl import threadpool_limits

from benchmarks.timing import Row, data_folder, seconds
from rendscope.multiview.rendering import draw
from rendscope.readers.meshes import read_mesh
from rendscope.retrieval import store
from rendscope.retrieval.dinov2 import PRETRAINED
from rendscope.retrieval.embedder import Embedder
from rendscope.retrieval.indexing import index
from rendscope.retrieval.library import Library
from rendscope.retrieval.pictures import SIDE, Pictures, of_mesh
from rendscope.retrieval.signatures import Signature, signature_of
from rendscope.runtime.models import load
from rendscope.training.carving.collection import benchmark_labels, named_meshes

DOCUMENTS = 100_000


def rows(scratch: Path) -> Iterator[Row]:
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})  # pages are read on threads that no library's setting limits
    try:
        with threadpool_limits(1):
            yield from _indexing(scratch)
            yield from _searching(scratch)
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


def _searching(scratch: Path) -> Iterator[Row]:
    path = scratch / "a mesh.library"
    few, rng = Library(path), np.random.default_rng(0)
    vectors = few.vectors[rng.integers(len(few), size=DOCUMENTS - len(few))]
    vectors += 0.03 * rng.standard_normal(vectors.shape, np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    with store.opened(path) as database:
        made = ((f"/made/{n}.stl".encode(), vector.tobytes()) for n, vector in enumerate(vectors))
        database.executemany("INSERT INTO documents VALUES (NULL, ?1, ?1, 'mesh', '', ?2)", made)
        database.execute(
            "INSERT INTO views SELECT d.id, views FROM documents d JOIN views v ON v.id = 1 + d.id % ?1 AND d.id > ?1",
            [len(few)],
        )
    library, model = Library(path), load(Embedder, few.embedder)
    pictures = of_mesh(read_mesh(Path(few.file(0))))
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
