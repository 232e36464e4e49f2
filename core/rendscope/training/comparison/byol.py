"""BYOL (Grill et al.) for RendNet and PointNet under the same settings, as in section 4.4."""

from __future__ import annotations

import copy
import csv
import hashlib
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from scipy.spatial.transform import Rotation
from torch import Tensor, nn
from torch.nn import functional

from rendscope.geometry.part import Part
from rendscope.hypergraph.solid.prepared import prepare_part
from rendscope.progress import Progress, silent
from rendscope.readers.parts import read_part
from rendscope.rendnet.encoders import PartEncoder, PointConfig, PointEncoder, surface_cloud
from rendscope.rendnet.machinist import PartConfig
from rendscope.rendnet.operations import max_of
from rendscope.rendnet.part_inputs import PartInputs
from rendscope.training.loop import Schedule, optimise
from rendscope.training.parts.datasets import folder_of
from rendscope.training.parts.generator import generate
from rendscope.training.supply import Supply

Encoder = PartEncoder | PointEncoder
SCHEDULE = Schedule(400, 2e-3, report_every=50, warm_up=40)
# The library's large folders are size series of one design.
_MOST_PER_FOLDER, _MOST_FACES, _GENERATED = 40, 300, 600
_PACK, _PACKS_PER_STEP = 8, 3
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


def is_held_out(file: str) -> bool:
    """A third of the FreeCAD library, by the `file` column of its index, is never trained on."""
    return int(hashlib.sha256(file.encode()).hexdigest(), 16) % 3 == 0


def freecad_files(data: Path | None) -> list[Path]:
    root, folders = folder_of(data, "freecad-library"), defaultdict(list)
    for row in csv.DictReader((root / "index.csv").read_text("utf-8").splitlines()):
        if not is_held_out(row["file"]) and int(row["advanced_faces"]) <= _MOST_FACES:
            folders[row["category"]].append(root / row["file"])
    return [path for paths in folders.values() for path in paths[:: 1 + len(paths) // _MOST_PER_FOLDER]]


def _generated(rng: np.random.Generator) -> Pack | None:
    made = generate(rng)
    return Pack.of(made.part) if made and made.part.faces <= _MOST_FACES else None


def training_packs(data: Path | None, seed: int, progress: Progress = silent) -> list[Pack]:
    rng, files, packs, generated = np.random.default_rng(seed), freecad_files(data), [], list[Pack]()
    # In workers, because the kernel hangs on a few of the generator's parts.
    with Supply(_generated, seed, workers=2).running() as supply:
        for number, path in enumerate(files):
            progress("Reading parts", number / len(files))
            packs.append(Pack.of(read_part(path)))
        while len(generated) < _GENERATED:
            progress("Generating parts", len(generated) / _GENERATED)
            generated += supply.take(least=1)
    packs += generated[:_GENERATED]
    order = rng.permutation(len(packs))
    return [Pack.join([packs[row] for row in rows]) for rows in np.array_split(order, len(order) // _PACK)]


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


def fit(
    model: Encoder,
    packs: Sequence[Pack],
    schedule: Schedule,
    out: Path,
    seed: int = 0,
    progress: Progress = silent,
) -> None:
    """From one view, predict what a slow copy of the network makes of another: of the part, and of each surface."""
    device, rng, levels = model.device, np.random.default_rng(seed), ("part", "surface")
    packs, view = [pack.to(device) for pack in packs], _viewer(device, seed)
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
        pack = Pack.join([packs[row] for row in rng.permutation(len(packs))[:_PACKS_PER_STEP]])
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

    learning = [*online, *predictors.parameters()]
    optimizer = torch.optim.AdamW(learning, schedule.rate, (0.9, 0.98), weight_decay=0.02, fused=True)
    out.with_suffix(".checkpoint").unlink(
        missing_ok=True
    )  # it lacks the heads, so a stopped run starts afresh
    optimise(model, losses, validate, schedule, out, progress, optimizer)


def train(
    name: str,
    out: Path,
    data: Path | None,
    steps: int | None,
    seed: int,
    device: torch.device,
    progress: Progress = silent,
) -> None:
    """`name` is `byol` or `pointnet`."""
    packs, schedule = training_packs(data, seed, progress), replace(SCHEDULE, steps=steps or SCHEDULE.steps)
    fit(untrained(name, seed).to(device), packs, schedule, out, seed, progress)
