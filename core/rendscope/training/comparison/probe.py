"""A linear probe: how much of a face's class can be read straight off a frozen network's features."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy import ndarray
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from rendscope.hypergraph.solid.prepared import prepare_part
from rendscope.progress import Progress, silent, watched
from rendscope.rendnet.encoders import PartEncoder, surface_cloud
from rendscope.rendnet.operations import to_mean
from rendscope.rendnet.part_inputs import PartInputs
from rendscope.rendnet.raster import interpolate
from rendscope.training.comparison.byol import Encoder, Pack
from rendscope.training.parts.labelled import LabelledPart


class Faces:
    """Labelled parts as one pack, with the surface and the class of each face."""

    def __init__(self, parts: Sequence[LabelledPart], progress: Progress = silent) -> None:
        packs, rows, first = [], [], 0
        for labelled in watched(parts, "Preparing parts", progress):
            prepared = prepare_part(labelled.part)
            packs.append(Pack(PartInputs.of(prepared), surface_cloud(prepared)))
            surfaces = prepared.graph.surfaces
            rows += [(first + s, label) for s, label in zip(surfaces.of_face, labelled.labels) if label]
            first += len(surfaces)
        self.pack = Pack.join(packs)
        self.surface, self.labels = map(np.array, zip(*rows))

    @torch.no_grad()
    def features(self, model: Encoder) -> ndarray:
        """(faces, W) the mean over each face of the last stage: the features that figure 7 shows."""
        inputs, cloud = self.pack.to(model.device)
        surface, fragments, _ = inputs.on_surfaces
        if isinstance(model, PartEncoder):
            *_, nodes = model.rendnet.stages(inputs.graph)
            h = interpolate(nodes, inputs.graph, fragments)
        else:
            *_, h = model.pointnet.stages(cloud)
        sums = h.new_zeros(len(inputs.surfaces), h.shape[1]).index_add_(0, surface, h)
        return to_mean(sums, surface).cpu().numpy()[self.surface]


def accuracy(model: Encoder, fitted: Faces, scored: Faces) -> float:
    probe = make_pipeline(StandardScaler(), LogisticRegression(max_iter=2000, tol=1e-3))
    return 100 * probe.fit(fitted.features(model), fitted.labels).score(scored.features(model), scored.labels)
