"""Scores of an embedder. Every drawing is read as a page from a file would be."""

import zlib
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import cv2
import numpy as np
from numpy import ndarray

from rendscope.multiview.documents import drawings_on
from rendscope.multiview.poses import axis_rotations
from rendscope.multiview.rendering import draw_views
from rendscope.progress import Progress, watched
from rendscope.ragged import offsets
from rendscope.readers.meshes import Mesh, as_mesh, read_mesh
from rendscope.readers.pages import Page
from rendscope.retrieval.documents import of_drawings, pictures_of
from rendscope.retrieval.embedder import Embedder
from rendscope.retrieval.metrics import ranked_by_cosine, shrec_scores
from rendscope.retrieval.pictures import Pictures, of_mesh
from rendscope.retrieval.signatures import Signature, scores_by_views, signature_of
from rendscope.training.carving.collection import benchmark_labels, named_meshes
from rendscope.training.freecad import library_files
from rendscope.training.retrieval.gallery import psb_labels, slanted_frames
from rendscope.training.runs import Scores


def as_redrawn(name: str, mesh: Mesh) -> Pictures:
    """With another side as the front, at 500 to 900 pixels, in a pen up to five times as broad for the page."""
    rng = np.random.default_rng(zlib.crc32(name.encode()))
    turned = as_mesh(
        mesh.vertices @ rng.choice([turn for turn in axis_rotations() if turn[2, 2] < 1]).T, mesh.faces
    )
    pen = np.ones((rng.integers(1, 4),) * 2, np.uint8)
    views = draw_views(turned, size=int(rng.integers(500, 900)))
    pages = [Page(Path(view), 0, cv2.dilate(255 - grey, pen)) for view, (grey, _) in views.items()]
    return of_drawings(drawings_on(pages, {page.path: page.path.name for page in pages}))


def as_perspective(name: str, mesh: Mesh) -> Pictures:
    return of_mesh(mesh, slanted_frames(np.random.default_rng(zlib.crc32(name.encode())), 1), 4)


def rankings(queries: Sequence[Signature], documents: Sequence[Signature]) -> ndarray:
    """(Q, D) the documents from the best on, as a library ranks them."""
    vectors, views = (
        np.array([each.vector for each in documents]),
        np.hstack([each.views for each in documents]),
    )
    starts = offsets(np.array([len(each.views) for each in documents]))[:-1]
    scores = [
        scores_by_views(query, vectors @ query.vector, views, starts)
        if query.is_partial
        else vectors @ query.vector
        for query in queries
    ]
    return np.argsort(-np.array(scores), axis=1, kind="stable")


def table_rows(title: str, lists: ndarray, labels: Sequence[str]) -> Scores:
    return {f"{title}, {mean}": scores for mean, scores in shrec_scores(lists, labels).items()}


def found_itself(lists: ndarray) -> dict[str, float]:
    """Query n's own document is document n."""
    ranks = (lists == np.arange(len(lists))[:, None]).argmax(1)
    return {"first": float(np.mean(ranks < 1)), "top 5": float(np.mean(ranks < 5))}


def _signatures(
    model: Embedder, meshes: Mapping[str, Mesh], draw: Callable[[str, Mesh], Pictures], progress: Progress
) -> list[Signature]:
    shapes = watched(list(meshes.items()), "Drawing and embedding", progress)
    return [signature_of(model, draw(name, mesh)) for name, mesh in shapes]


def score_benchmark(model: Embedder, data: Path, progress: Progress) -> Scores:
    labels = benchmark_labels(data, "test")
    meshes = named_meshes(data, labels)
    classes = [labels[name] for name in meshes]
    whole, redrawn, single = (
        _signatures(model, meshes, draw, progress)
        for draw in (lambda _, mesh: of_mesh(mesh), as_redrawn, as_perspective)
    )
    sheets = sorted(path for path in (data / "machining-sheets").iterdir() if path.is_dir())
    stock = [*(sheet / "model.ply" for sheet in sheets), *library_files(data)]
    documents = [
        signature_of(model, of_mesh(read_mesh(path))) for path in watched(stock, "Parts", progress)
    ] + whole
    scores = table_rows(
        "line drawings", ranked_by_cosine(np.array([each.vector for each in redrawn])), classes
    )
    scores |= table_rows("meshes", rankings(whole, whole), classes)
    scores |= table_rows("one perspective", rankings(single, whole), classes)
    scores["redrawn, its own mesh"] = found_itself(rankings(redrawn, whole))
    scores["one perspective, its own mesh"] = found_itself(rankings(single, whole))
    for name in ("sheet.pdf", "sheet.png"):
        queries = [signature_of(model, pictures_of(sheet / name)) for sheet in sheets]
        scores[f"machining {name}, its own mesh"] = found_itself(rankings(queries, documents))
    return scores | score_psb(model, data, progress, unseen_only=True)


def score_psb(model: Embedder, data: Path, progress: Progress, unseen_only: bool = False) -> Scores:
    """`unseen_only` keeps the test meshes that are not in the 69-class benchmark, for a model that trained on that."""
    known = {name for split in ("train", "validation", "test") for name in benchmark_labels(data, split)}
    labels = {
        name: label for name, label in psb_labels(data, "test").items() if not (unseen_only and name in known)
    }
    meshes = named_meshes(data, labels)
    vectors = np.array(
        [each.vector for each in _signatures(model, meshes, lambda _, mesh: of_mesh(mesh), progress)]
    )
    return table_rows(
        "PSB, other classes" if unseen_only else "PSB",
        ranked_by_cosine(vectors),
        [labels[name] for name in meshes],
    )
