"""The recipes `shapes`, `shapes-dinov2` and `shapes-psb`, which is `shapes` on PSB's own split."""

from pathlib import Path

import numpy as np
import torch

from rendscope.readers.meshes import Mesh, as_mesh
from rendscope.retrieval.embedder import Embedder, EmbedderConfig
from rendscope.runtime.models import load, save_model
from rendscope.training import freecad
from rendscope.training.carving.collection import benchmark_labels, named_meshes, part_meshes
from rendscope.training.carving.stock_parts import make_part
from rendscope.training.data import data_folder
from rendscope.training.loop import Schedule
from rendscope.training.retrieval import scoring
from rendscope.training.retrieval.embedders import fit, pretrained_embedder, with_partner
from rendscope.training.retrieval.gallery import MACHINE_PART, draw_gallery, psb_labels
from rendscope.training.runs import Run, Scores, Trial

_GENERATED_PARTS = 300


def train(run: Run) -> None:
    """`shapes-dinov2` takes the bundled `shapes` as its partner."""
    strong, on_psb = run.recipe == "shapes-dinov2", run.recipe == "shapes-psb"
    config, batch, steps = (EmbedderConfig("dinov2", 168), 64, 600) if strong else (EmbedderConfig(), 24, 700)
    schedule = Schedule(steps, 1.5e-3, report_every=200, warm_up=40).lasting(run.steps)
    data = data_folder(run.data, "meshes", *["freecad-library"] * (not on_psb))
    labels = psb_labels(data, "train") if on_psb else benchmark_labels(data, "train")
    validation = {} if on_psb else benchmark_labels(data, "validation")
    torch.manual_seed(run.seed)
    model = pretrained_embedder(
        config, sorted({*labels.values(), *[MACHINE_PART] * (not on_psb)}), run.device
    )

    labels = dict(schedule.enough(list(labels.items()), batch))
    validation = dict(schedule.enough(list(validation.items())))
    parts = {} if on_psb else _machine_parts(data, schedule, run, 4 if strong else 2)
    gallery = draw_gallery(named_meshes(data, labels | validation) | parts, run.progress)
    fit(model, gallery, labels | dict.fromkeys(parts, MACHINE_PART), validation, schedule, batch, run)
    # Half precision keeps the file small.
    save_model(
        (with_partner(model, load(Embedder, "shapes")) if strong else model).half(), run.out, run.write
    )


def evaluate(trial: Trial) -> Scores:
    embedder = load(Embedder, trial.model, trial.device)
    if trial.recipe == "shapes-psb":
        return scoring.score_psb(embedder, data_folder(trial.data, "meshes"), trial.progress)
    data = data_folder(trial.data, "meshes", "freecad-library", "machining-sheets")
    embedder.fetch(download=True)
    return scoring.score_benchmark(embedder, data, trial.progress)


def _machine_parts(data: Path, schedule: Schedule, run: Run, one_in: int) -> dict[str, Mesh]:
    paths, rng = schedule.enough(freecad.a_few_of_each_folder(data), 4), np.random.default_rng(run.seed)
    parts = {f"part{n}": mesh for n, mesh in enumerate(part_meshes(paths, run.progress))}
    for number in schedule.enough(range(_GENERATED_PARTS), 4):
        if len((mesh := make_part(rng).to_mesh()).tri_verts):
            parts[f"stock{number}"] = as_mesh(mesh.vert_properties[:, :3], mesh.tri_verts.astype(int))
    return dict(list(parts.items())[::one_in])
