"""A batch of examples as tensors, with the targets of the three heads."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import safetensors.torch
import torch
from numpy import ndarray
from numpy.random import Generator
from scipy.sparse import csr_array
from torch import Tensor
from torch.nn import functional

from rendscope.recognition.proposals import distinct
from rendscope.recognition.spotting import regions_of
from rendscope.rendnet.inputs import Inputs
from rendscope.rendnet.raster import Regions
from rendscope.rendnet.spotter import Spotter
from rendscope.training.drawings.examples import Example


def _joined(arrays: list[ndarray], device: torch.device) -> Tensor:
    return torch.from_numpy(np.concatenate(arrays)).to(device)


class Lesson(NamedTuple):
    """For the edge classes and the links."""

    graph: Inputs
    edge_target: Tensor
    pairs: Tensor
    link_geometry: Tensor
    link_target: Tensor
    link_weight: Tensor

    @staticmethod
    def of(batch: Sequence[Example], device: torch.device) -> Lesson:
        starts = np.cumsum([0, *(len(example.edge_target) for example in batch)])
        columns = zip(
            *(
                (e.edge_target, e.sheet.links + start, e.link_geometry, e.link_target, e.link_weight)
                for e, start in zip(batch, starts)
            )
        )
        graph = Inputs.join([example.inputs for example in batch]).to(device)
        return Lesson(graph, *(_joined(list(column), device) for column in columns))


class Quiz(NamedTuple):
    """For the head that scores proposals."""

    regions: Regions
    target: Tensor

    @staticmethod
    def of(
        batch: Sequence[Example], proposed: Sequence[csr_array | None], rng: Generator, device: torch.device
    ) -> Quiz:
        """Some of the groups that a model `proposed` for each example, its true symbols, and near misses."""
        regions, targets, fragments = [], list[ndarray](), 0
        for example, own in zip(batch, proposed, strict=True):
            groups = example.practice_groups(rng)
            if own is not None:
                groups = distinct(
                    [own[rng.permutation(own.shape[0])[: 6 + len(example.symbol_class)]], groups]
                )
            if groups.shape[0]:
                region, fragment, places = regions_of(groups, example.described, device)
                regions.append((region + sum(map(len, targets)), fragment + fragments, places))
                targets.append(example.region_targets(groups))
            fragments += len(example.inputs.weights)
        return Quiz(Regions(*map(torch.cat, zip(*regions))), _joined(targets, device))


def lesson_losses(
    model: Spotter, lesson: Lesson, set_quiz: Callable[[Tensor, Tensor], Quiz]
) -> dict[str, Tensor]:
    """`set_quiz` is given the logits of the edges and of the links."""
    h = model.rendnet(lesson.graph)
    logits, keys = model.edges(h, lesson.graph)
    together = model.links(keys, lesson.pairs, lesson.link_geometry).float()
    link_loss = functional.binary_cross_entropy_with_logits(
        together, lesson.link_target, lesson.link_weight, reduction="sum"
    )
    quiz = set_quiz(logits.detach().float(), together.detach())
    scores = model.regions(h, lesson.graph, quiz.regions, len(quiz.target))
    return {
        "edge_loss": functional.cross_entropy(logits.float(), lesson.edge_target),
        "link_loss": 2 * link_loss / lesson.link_weight.sum().clamp(min=1),
        "region_loss": 0.5 * functional.cross_entropy(scores.float(), quiz.target),
    }


def save_lesson(lesson: Lesson, quiz: Quiz, path: Path) -> None:
    """At half precision, and without the links that teach nothing."""
    counted = lesson.link_weight > 0
    links = (column[counted] for column in lesson[2:])
    tensors = (*lesson.graph, lesson.edge_target, *links, *quiz.regions, quiz.target)
    narrow = (tensor.half() if tensor.is_floating_point() else tensor.int() for tensor in tensors)
    safetensors.torch.save_file({str(n): tensor.contiguous() for n, tensor in enumerate(narrow)}, path)


def load_lesson(path: Path, device: torch.device) -> tuple[Lesson, Quiz]:
    saved = safetensors.torch.load_file(path, str(device))
    narrow = (saved[str(n)] for n in range(len(saved)))
    tensors = [tensor.float() if tensor.is_floating_point() else tensor.long() for tensor in narrow]
    graph, rest = tensors[: len(Inputs._fields)], tensors[len(Inputs._fields) :]
    return Lesson(Inputs(*graph), *rest[:5]), Quiz(Regions(*rest[5:8]), rest[8])
