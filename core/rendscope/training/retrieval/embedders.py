"""Training an embedder to tell the classes from any set of views."""

from collections.abc import Sequence
from dataclasses import replace

import torch
import torch.nn.functional as F
from safetensors.torch import load_file
from torch import Tensor

from rendscope.retrieval.dinov2 import pretrained_file
from rendscope.retrieval.embedder import LOOK, Embedder, EmbedderConfig
from rendscope.retrieval.mobilenet import PRETRAINED, MobileNet
from rendscope.training.loop import Schedule, has_bfloat16, optimise
from rendscope.training.retrieval.augmenting import redrawn
from rendscope.training.retrieval.gallery import SLANTED, Gallery
from rendscope.training.runs import Run


@torch.no_grad()
def features_of(model: Embedder, darkness: Tensor) -> Tensor:
    """(..., SIDE, SIDE) uint8 -> (..., C)."""
    on_gpu = model.device.type == "cuda"
    half = (on_gpu or model.config.backbone == "dinov2") and has_bfloat16(model.device)
    with torch.autocast(model.device.type, torch.bfloat16, enabled=half):
        chunks = [
            model.backbone(chunk.to(model.device) / 255)
            for chunk in darkness.flatten(0, -3).split(256 if on_gpu else 16)
        ]
    return torch.cat(chunks).float().unflatten(0, darkness.shape[:-2])


def _redrawn_features(model: Embedder, darkness: Tensor) -> Tensor:
    device = model.device.type
    with torch.autocast(device, enabled=False):
        pictures = redrawn(darkness.flatten(0, 1) / 255)
    # On a CPU, MobileNet is slower in bfloat16.
    with torch.autocast(device, torch.bfloat16, enabled=device == "cuda" and has_bfloat16(model.device)):
        return model.backbone(pictures).unflatten(0, darkness.shape[:2])


def with_partner(model: Embedder, partner: Embedder) -> Embedder:
    both = Embedder(replace(model.config, partner=partner.config.side), model.classes)
    both.load_state_dict(model.state_dict() | partner.state_dict(prefix="partner."))
    return both.eval()


def pretrained_embedder(config: EmbedderConfig, classes: Sequence[str], device: torch.device) -> Embedder:
    model = Embedder(config, classes)
    if isinstance(network := model.backbone, MobileNet):
        network.load_state_dict(load_file(pretrained_file(PRETRAINED)), strict=False)
        # A CPU has no time for the early stages, whose pictures are large.
        for name in ("conv_stem", "bn1", "blocks.0", "blocks.1", "blocks.2"):
            network.get_submodule(name).requires_grad_(device.type != "cpu")
    model.fetch(download=True)
    return model.to(device)


def fit(
    model: Embedder,
    gallery: Gallery,
    labels: dict[str, str],
    validation: dict[str, str],
    schedule: Schedule,
    batch: int,
    run: Run,
) -> None:
    """MobileNet is fine-tuned. DINOv2 is frozen, and sees each shape once, in four views."""
    device = model.device
    darkness, weights = (
        torch.from_numpy(each[gallery.rows(list(labels))]).to(device) for each in gallery[1:]
    )
    truth = torch.tensor([model.classes.index(label) for label in labels.values()], device=device)
    # Large classes are drawn more often than small ones, but less than in proportion.
    odds = (truth[:, None] == truth).sum(1) ** -0.3
    seen = features_of(model, darkness[:, :7:2]) if model.config.backbone == "dinov2" else None

    def losses() -> dict[str, Tensor]:
        rows = odds.multinomial(batch, replacement=True)[:, None]
        # Opposite views are much alike, so a step takes one along each axis, and one slanted view.
        views = torch.randint(2, (batch, 4), device=device) + 2 * torch.arange(4, device=device)
        views[:, 3] = torch.randint(6, 6 + SLANTED, (batch,), device=device)
        features = _redrawn_features(model, darkness[rows, views]) if seen is None else seen[rows[:, 0]]
        sets, shares = _subsets(weights[rows, views])
        logits, wanted = model.logits(features[:, None], sets).float(), truth[rows].expand(-1, len(shares))
        wrong = F.cross_entropy(logits.mT, wanted, reduction="none", label_smoothing=0.1)
        return {"classes": (wrong.mean(0) * shares).sum()}

    @torch.no_grad()
    def validate() -> dict[str, float]:
        if not validation:
            return {}
        six, trust = (torch.from_numpy(each[gallery.rows(list(validation)), :6]) for each in gallery[1:])
        said = model.logits(features_of(model, six), trust.to(device)).argmax(1).tolist()
        return {
            "accuracy": sum(model.classes[n] == label for n, label in zip(said, validation.values()))
            / len(said)
        }

    optimise(model, losses, validate, schedule, run)
    _fit_looks(model, (features_of(model, darkness[:, 1:7:2]) if seen is None else seen).flatten(0, 1))


def _subsets(weights: Tensor) -> tuple[Tensor, Tensor]:
    """Weights (B, 4) for six sets of the views (B, 6, 4), and each set's share of the loss.

    The sets are the three along the axes, any few, and each view alone.
    """
    alone = torch.eye(4, device=weights.device)
    draws = torch.rand_like(weights)
    few = (draws > 0.45) | (draws == draws.amax(1, keepdim=True))
    together = torch.stack([weights * (1 - alone[3]), weights * few], 1)
    shares = torch.cat([alone[0, :2] * 0.2 + 0.25, alone[3] * 0.1 + 0.05])
    return torch.cat([together, alone.expand(len(weights), 4, 4)], 1), shares


@torch.no_grad()
def _fit_looks(model: Embedder, features: Tensor) -> None:
    """The principal components, half whitened so that the few strongest do not drown the rest."""
    variances, axes = torch.linalg.eigh(features.T.cov().cpu())
    axes = axes[:, -LOOK:].T * (variances[-LOOK:, None] / variances[-1]).clamp(1e-6) ** -0.25
    model.look.weight.copy_(axes)
    model.look.bias.copy_(-axes @ features.mean(0).cpu())
