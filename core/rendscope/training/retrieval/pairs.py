"""The recipe `pairs`: whether two FreeCAD parts are of one design, from RendNet's embeddings and from PointNet's.

A design is a folder and a file name without its numbers and x's. A family is all that is under a folder three deep,
such as the washers. Parts of two families are unlike. Two designs of one family may be one design under two names,
so such pairs are left out, and a family stays on one side of the split.
"""

import re
import time
import zlib
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from numpy import ndarray

from rendscope.errors import RendscopeError
from rendscope.hypergraph.solid.prepared import prepare_part
from rendscope.progress import Progress, watched
from rendscope.readers.parts import read_part
from rendscope.rendnet.encoders import PartEncoder, PointEncoder
from rendscope.retrieval.pairs import PairClassifier, Pairs
from rendscope.runtime.models import load, save_model
from rendscope.training.data import Data
from rendscope.training.freecad import is_held_out, library_folder, library_index
from rendscope.training.runs import Run, Scores, Trial

_FOLDS, _STEPS, _BATCH, _SCORED = 4, 300, 256, 5000
_MOST_OF_A_DESIGN = 24


class Catalogue(NamedTuple):
    files: ndarray
    families: ndarray
    designs: ndarray

    @staticmethod
    def read(data: Data) -> "Catalogue":
        """Reads the parts, taking only some sizes of a long series."""
        series: dict[str, list[tuple[str, str]]] = {}
        for row in library_index(data):
            name = re.sub(r"[x\d\W_]", "", Path(row["file"]).stem.lower())
            family = "/".join(row["category"].split("/")[:3])
            series.setdefault(f"{row['category']}/{name}", []).append((row["file"], family))
        rows = [
            (*part, design)
            for design, parts in series.items()
            for part in parts[:: -(-len(parts) // _MOST_OF_A_DESIGN)]
        ]
        return Catalogue(*np.array(rows).T)

    def pairs(self, among: ndarray, count: int, rng: np.random.Generator) -> tuple[ndarray, ndarray]:
        """(2 count, 2) rows, and which pairs are alike: the first half. Every design counts the same."""
        rows = np.flatnonzero(among)
        same = self.designs[rows, None] == self.designs[rows]
        sizes = same.sum(1)
        alike = (same & ~np.eye(len(rows), dtype=bool)) / (sizes * (sizes - 1)).clip(1)
        unlike = (self.families[rows, None] != self.families[rows]) / np.outer(sizes, sizes)
        if not (alike.any() and unlike.any()):
            raise RendscopeError("this copy of freecad-library has too few parts to make pairs from")
        drawn = [rng.choice(odds.size, count, p=odds.ravel() / odds.sum()) for odds in (alike, unlike)]
        return rows[np.column_stack(np.divmod(np.hstack(drawn), len(rows)))], np.arange(2 * count) < count


def fit(
    vectors: ndarray, catalogue: Catalogue, among: ndarray, steps: int = _STEPS, seed: int = 0
) -> PairClassifier:
    rng, values = np.random.default_rng(seed), torch.from_numpy(vectors)
    spread = values[among].std(0) + 1e-6
    classifier, width = PairClassifier(values.shape[1]), values.shape[1]
    # It starts as the mean absolute difference of the standardised embeddings.
    start = {"first.weight": torch.eye(width), "second.weight": torch.full((1, width), 8 / width)}
    classifier.load_state_dict(start | {"second.bias": torch.tensor([4.0])})
    groups: list[dict[str, Any]] = [
        {"params": [classifier.second.bias], "lr": 0.03},
        {"params": [classifier.first.weight, classifier.second.weight]},
    ]
    optimizer = torch.optim.Adam(groups, 1e-3)
    rows, alike = map(torch.from_numpy, catalogue.pairs(among, steps * _BATCH // 2, rng))
    for batch in torch.from_numpy(rng.permutation(len(rows))).split(_BATCH):
        optimizer.zero_grad()
        logits = classifier(*(values[rows[batch].T] / spread))
        F.binary_cross_entropy_with_logits(logits, alike[batch].float()).backward()
        optimizer.step()
    classifier.first.weight.data /= spread
    return classifier


def accuracy(vectors: ndarray, catalogue: Catalogue) -> float:
    """Each quarter of the families is scored, on parts that BYOL never saw, after learning from the rest."""
    fold = np.array([zlib.crc32(family.encode()) % _FOLDS for family in catalogue.families])
    unseen, right = np.array([is_held_out(file) for file in catalogue.files]), []
    for number in range(_FOLDS):
        classifier = fit(vectors, catalogue, fold != number)
        rows, alike = catalogue.pairs(unseen & (fold == number), _SCORED, np.random.default_rng(number))
        right.append((classifier(*torch.from_numpy(vectors[rows.T])) > 0).numpy() == alike)
    return float(np.mean(right))


def embedded(
    encoders: list[PartEncoder | PointEncoder], catalogue: Catalogue, data: Data, progress: Progress
) -> tuple[list[ndarray], ndarray]:
    """Each encoder's vectors, and its mean seconds for a part that has been read and prepared."""
    vectors: list[list[ndarray]] = [[] for _ in encoders]
    seconds = np.zeros(len(encoders))
    for file in watched(catalogue.files.tolist(), "Embedding parts", progress):
        prepared = prepare_part(read_part(library_folder(data) / file))
        for place, encoder in enumerate(encoders):
            start = time.perf_counter()
            vectors[place].append(encoder.embed(prepared))
            seconds[place] += time.perf_counter() - start
    return [np.array(each) for each in vectors], seconds / len(catalogue.files)


def train(run: Run) -> None:
    """Trains on top of the bundled `byol`, of which the model file keeps a copy."""
    catalogue, encoder = Catalogue.read(run.data), load(PartEncoder, "byol", run.device)
    (vectors,), _ = embedded([encoder], catalogue, run.data, run.progress)
    model = Pairs(encoder.config)
    model.encoder = encoder
    model.classifier = fit(vectors, catalogue, np.ones(len(vectors), bool), run.steps or _STEPS, run.seed)
    save_model(model, run.out, run.write)


def evaluate(trial: Trial) -> Scores:
    catalogue, where = Catalogue.read(trial.data), trial.device
    encoders: list[PartEncoder | PointEncoder]
    encoders = [load(Pairs, trial.model, where).encoder, load(PointEncoder, "pointnet", where)]
    return {
        name: {"accuracy": 100 * accuracy(vectors, catalogue), "ms a pair": 2000 * seconds}
        for name, vectors, seconds in zip(
            ("RendNet", "PointNet"), *embedded(encoders, catalogue, trial.data, trial.progress)
        )
    }
