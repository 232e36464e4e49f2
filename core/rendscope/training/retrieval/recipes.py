"""The recipes `shapes-dinov2`, `shapes`, `shapes-psb` and `table1`."""

from itertools import groupby
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch
from safetensors.numpy import load_file, save

from rendscope.errors import RendscopeError
from rendscope.progress import Progress, silent, watched
from rendscope.readers.meshes import Mesh, as_mesh
from rendscope.retrieval.embedder import Embedder, EmbedderConfig
from rendscope.retrieval.metrics import ranked_by_cosine
from rendscope.retrieval.pictures import SIDE
from rendscope.runtime.devices import pick_device
from rendscope.runtime.files import write_whole
from rendscope.runtime.models import load, save_model
from rendscope.training.carving.collection import benchmark_labels, library_parts, named_meshes
from rendscope.training.carving.stock_parts import make_part
from rendscope.training.data import data_folder
from rendscope.training.loop import Schedule
from rendscope.training.retrieval import paper, scoring
from rendscope.training.retrieval.embedders import fit, with_partner
from rendscope.training.retrieval.gallery import MACHINE_PART, draw_gallery, psb_labels

_STEPS = {"shapes": 700, "shapes-dinov2": 600, "shapes-psb": 700, "table1": 500}
_GENERATED_PARTS = 300


def train(
    recipe: str,
    out: Path,
    data: Path | None,
    steps: int | None = None,
    seed: int = 0,
    device: str = "auto",
    progress: Progress = silent,
) -> None:
    """`shapes-dinov2` takes the bundled `shapes` as its partner. `shapes-psb` is `shapes` on PSB's own split.

    `table1` writes the vectors that each of the paper's methods gives the test shapes.
    """
    data, where = data_folder(data), pick_device(device)
    torch.manual_seed(seed)
    if recipe == "table1":
        _train_table(out, data, steps or _STEPS[recipe], where, progress)
        return
    strong = recipe == "shapes-dinov2"
    if recipe == "shapes-psb":
        labels, validation, parts = psb_labels(data, "train"), {}, {}
    else:
        labels, validation = benchmark_labels(data, "train"), benchmark_labels(data, "validation")
        every = {f"part{n}": mesh for n, mesh in enumerate(library_parts(data, progress))} | _generated_parts(
            seed
        )
        parts = dict(list(every.items())[:: 4 if strong else 2])
    gallery = draw_gallery(named_meshes(data, labels | validation) | parts, progress)
    labels |= dict.fromkeys(parts, MACHINE_PART)
    config, batch = (EmbedderConfig("dinov2", 168), 64) if strong else (EmbedderConfig(), 24)
    schedule = Schedule(steps or _STEPS[recipe], 1.5e-3, report_every=200, warm_up=40)
    model = fit(gallery, labels, validation, out, schedule, where, config, batch, progress)
    if strong:
        save_model(with_partner(model, load(Embedder, "shapes")).half(), out)


def evaluate(
    recipe: str,
    model: str | PathLike[str] | None,
    data: Path | None,
    device: str = "auto",
    progress: Progress = silent,
) -> scoring.Scores:
    data = data_folder(data)
    if recipe in ("shapes", "shapes-dinov2"):
        embedder = load(Embedder, model or recipe, pick_device(device))
        embedder.fetch(download=True)
        return scoring.score_benchmark(embedder, data, progress)
    if not model:
        raise RendscopeError(f"nothing of {recipe} is bundled; train it, and give that file as the model")
    if recipe == "shapes-psb":
        return scoring.score_psb(load(Embedder, model, pick_device(device)), data, progress)
    labels, vectors = list(benchmark_labels(data, "test").values()), load_file(model)
    rows = [scoring.table_rows(method, ranked_by_cosine(vectors[method]), labels) for method in paper.METHODS]
    return {title: scores for each in rows for title, scores in each.items()}


def _generated_parts(seed: int) -> dict[str, Mesh]:
    rng = np.random.default_rng(seed)
    made = [make_part(rng).to_mesh() for _ in range(_GENERATED_PARTS)]
    return {
        f"stock{n}": as_mesh(mesh.vert_properties[:, :3], mesh.tri_verts.astype(int))
        for n, mesh in enumerate(made)
        if len(mesh.tri_verts)
    }


def _train_table(out: Path, data: Path, steps: int, device: torch.device, progress: Progress) -> None:
    training, test = benchmark_labels(data, "train"), benchmark_labels(data, "test")
    meshes = list(named_meshes(data, training | test).items())
    size = SIDE // 2 if device.type == "cpu" else SIDE
    given = {name: paper.inputs_of(mesh, size) for name, mesh in watched(meshes, "Drawing", progress)}
    vectors: dict[str, np.ndarray] = {}
    labels = list(training.values())
    with TemporaryDirectory() as scratch:
        for key, methods in groupby(paper.METHODS, lambda method: paper.METHODS[method][0]):
            shapes = np.array([given[name][key] for name in training | test])
            vectors |= paper.vectors_by(
                list(methods), shapes, labels, Path(scratch), steps, device, progress=progress
            )
    write_whole(out, save(vectors))
