"""The recipe `table1`. Its file is no model, but the vectors that each of the paper's methods gives the test shapes."""

from dataclasses import replace
from itertools import groupby
from pathlib import Path

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load, save

from rendscope.errors import FormatError
from rendscope.progress import watched
from rendscope.retrieval.metrics import ranked_by_cosine
from rendscope.retrieval.pictures import SIDE
from rendscope.runtime.own_files import remove_own
from rendscope.training.carving.collection import benchmark_labels, named_meshes
from rendscope.training.data import data_folder
from rendscope.training.loop import Schedule
from rendscope.training.retrieval import paper
from rendscope.training.retrieval.scoring import table_rows
from rendscope.training.runs import Run, Scores, Trial

_SCHEDULE = Schedule(500, warm_up=30)


def train(run: Run) -> None:
    data, schedule = data_folder(run.data, "meshes"), _SCHEDULE.lasting(run.steps)
    paper.fetch_resnet()
    training = dict(schedule.enough(list(benchmark_labels(data, "train").items()), paper.BATCH_ON_A_CPU))
    names = training | benchmark_labels(data, "test")
    meshes, size = list(named_meshes(data, names).items()), SIDE // 2 if run.device.type == "cpu" else SIDE
    given = {name: paper.inputs_of(mesh, size) for name, mesh in watched(meshes, "Drawing", run.progress)}
    # Each method has a run of its own beside the output, so that a stop loses none of those before it.
    runs = {
        method: replace(run, out=run.out.with_suffix(f".{number}.safetensors"), made_up=True)
        for number, method in enumerate(paper.METHODS, 1)
    }
    for each in runs.values():
        each.check_outputs()
    vectors: dict[str, np.ndarray] = {}
    for key, methods in groupby(paper.METHODS, lambda method: paper.METHODS[method][0]):
        shapes = np.array([given[name].pop(key) for name in names])
        vectors |= paper.vectors_by(
            {each: runs[each] for each in methods}, shapes, list(training.values()), schedule
        )
    run.write(run.out, save(vectors))
    for each in runs.values():
        for path in (each.checkpoint, each.out, each.log):
            remove_own(path)


def evaluate(trial: Trial) -> Scores:
    labels = list(benchmark_labels(data_folder(trial.data, "meshes"), "test").values())
    try:
        vectors = load(Path(trial.model).read_bytes())
    except SafetensorError:
        vectors = {}
    if any(len(vectors.get(method, ())) != len(labels) for method in paper.METHODS):
        raise FormatError(f"{trial.model} was not written by `train table1` from this data")
    rows = [table_rows(method, ranked_by_cosine(vectors[method]), labels) for method in paper.METHODS]
    return {title: scores for each in rows for title, scores in each.items()}
