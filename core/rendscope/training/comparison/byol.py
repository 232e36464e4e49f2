"""BYOL (Grill et al.) for RendNet and PointNet under the same settings, as in section 4.4."""

from __future__ import annotations

import copy
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from scipy.spatial.transform import Rotation
from torch import Tensor, nn
from torch.nn import functional

from rendscope.geometry.part import Part
from rendscope.hypergraph.solid.prepared import prepare_part
from rendscope.rendnet.encoders import PartEncoder, PointConfig, PointEncoder, surface_cloud
from rendscope.rendnet.face_segmenter import PartConfig
from rendscope.rendnet.operations import max_of
from rendscope.rendnet.part_inputs import PartInputs
from rendscope.training.loop import Schedule, adam, optimise
from rendscope.training.runs import Run

Encoder = PartEncoder | PointEncoder
PACKS_PER_STEP = 3
_MOST_HIDDEN = 0.4
_TARGET_MEMORY = 0.99


class Pack(NamedTuple):
    inputs: PartInputs
    cloud: Tensor  # (Q, 3) a point for each row of `inputs.on_surfaces`

    def to(self, device: torch.device) -> Pack:
        return Pack(self.inputs.to(device), self.cloud.to(device))

    @staticmethod
    def of(part: Part) -> Pack:
        prepared = prepare_part(part)
        return Pack(PartInputs.of(prepared), surface_cloud(prepared))

    @staticmethod
    def join(packs: Sequence[Pack]) -> Pack:
        inputs, clouds = zip(*packs)
        return Pack(PartInputs.join(inputs), torch.cat(clouds))


def untrained(name: str, seed: int = 0) -> Encoder:
    torch.manual_seed(seed)
    return PartEncoder(PartConfig(global_width=128)) if name == "byol" else PointEncoder(PointConfig())


def masked(inputs: PartInputs) -> PartInputs:
    """A view for RendNet, whose inputs no turn would change: some kinds of number are hidden, and some places."""
    graph, places = inputs.graph, inputs.on_surfaces
    rate = _MOST_HIDDEN * torch.rand(inputs.parts, device=graph.nodes.device)

    def shown(part: Tensor) -> Tensor:
        return torch.rand_like(rate[part]) >= rate[part]

    def hide(values: Tensor, part: Tensor, rows: Tensor) -> Tensor:
        columns = torch.rand(inputs.parts, values.shape[-1], device=rate.device) >= rate[:, None]
        kept = columns[part] & rows[:, None]
        return values * (kept if values.ndim == 2 else kept[:, None])

    surface = inputs.surface_part
    member, seen = surface[graph.member_surface], shown(surface)
    node = member.new_zeros(len(graph.nodes)).scatter_(0, graph.member_node, member)
    edge = node[graph.ends[:, 0]]
    return inputs._replace(
        graph=graph._replace(
            nodes=hide(graph.nodes, node, shown(node)),
            half_edges=hide(graph.half_edges, edge, shown(edge)),
            members=hide(graph.members, member, seen[graph.member_surface]),
            offsets=hide(graph.offsets, node, shown(node)),
        ),
        on_surfaces=places._replace(places=hide(places.places, surface[places.region], seen[places.region])),
    )


def _viewer(device: torch.device, seed: int) -> Callable[[Encoder, Pack], Tensor]:
    """Gives each surface's representation (S, W) in a random view of a pack."""
    rng = np.random.default_rng(seed)
    turns = Rotation.random(4096, rng=rng).as_matrix() * rng.uniform(0.85, 1.15, (4096, 1, 3))
    poses = torch.from_numpy(turns).float().to(device)

    def view(model: Encoder, pack: Pack) -> Tensor:
        inputs = pack.inputs
        if isinstance(model, PartEncoder):
            return model(masked(inputs))
        surface = inputs.on_surfaces.region
        pose = poses[torch.randint(len(poses), (inputs.parts,), device=device)][inputs.surface_part[surface]]
        cloud = (pose * pack.cloud[:, None]).sum(2) + 0.01 * torch.randn_like(pack.cloud)
        return max_of(model.pointnet(cloud), surface, len(inputs.surfaces))

    return view


def _head(inputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, 512), nn.BatchNorm1d(512), nn.ReLU(), nn.Linear(512, 128))


def fit(model: Encoder, packs: Sequence[Pack], schedule: Schedule, run: Run) -> None:
    """From one view, predict what a slow copy of the network makes of another: of the part, and of each surface."""
    device, rng, levels = model.device, np.random.default_rng(run.batch_seed()), ("part", "surface")
    packs, view = [pack.to(device) for pack in packs], _viewer(device, run.seed)
    projectors = nn.ModuleList(_head(model.config.global_width) for _ in levels).to(device)
    predictors = nn.ModuleList(_head(128) for _ in levels).to(device)
    slow_model = copy.deepcopy(model).requires_grad_(False)
    slow_projectors = copy.deepcopy(projectors).requires_grad_(False)
    online: list[Tensor] = [*model.parameters(), *projectors.parameters()]
    slow: list[Tensor] = [*slow_model.parameters(), *slow_projectors.parameters()]

    def project(encoder: Encoder, heads: nn.ModuleList, pack: Pack) -> list[Tensor]:
        surfaces = view(encoder, pack).float()
        # The crop: a surface that is left out is pushed too low to win the max.
        cropped = surfaces - 100 * (torch.rand_like(surfaces[:, :1]) < 0.15) * surfaces.detach().std()
        whole = max_of(cropped, pack.inputs.surface_part, pack.inputs.parts)
        whole = torch.maximum(whole, surfaces.detach().amin(0))
        return [head(values) for head, values in zip(heads, (whole, surfaces))]

    def losses() -> dict[str, Tensor]:
        pack = Pack.join([packs[row] for row in rng.permutation(len(packs))[:PACKS_PER_STEP]])
        with torch.no_grad():
            torch._foreach_lerp_(slow, online, 1 - _TARGET_MEMORY)
        targets = project(slow_model.train(), slow_projectors, pack)
        return {
            f"{level}_loss": 2
            - 2 * functional.cosine_similarity(predict(ours).float(), theirs.float()).mean()
            for level, predict, ours, theirs in zip(
                levels, predictors, project(model, projectors, pack), targets
            )
        }

    @torch.inference_mode()
    def validate() -> dict[str, float]:
        """The effective rank of the surfaces' representations, which falls to 1 if they collapse."""
        values = view(model, Pack.join(packs[:8])).float()
        spectrum = torch.linalg.svdvals((values - values.mean(0)).cpu())
        return {"rank": float(torch.special.entr(spectrum / spectrum.sum()).sum().exp())}

    optimizer = adam([*online, *predictors.parameters()], schedule.rate)
    helpers = projectors, predictors, slow_model, slow_projectors
    optimise(model, losses, validate, schedule, run, optimizer, helpers)
