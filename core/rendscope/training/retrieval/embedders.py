"""Training the two embedders: DINOv2 learns the classes, and the small network learns from it as well."""

from dataclasses import replace
from pathlib import Path

import torch
import torch.nn.functional as F
from safetensors.torch import load_file
from torch import Tensor

from rendscope.progress import Progress, silent
from rendscope.retrieval import mobilenet
from rendscope.retrieval.dinov2 import pretrained_file
from rendscope.retrieval.embedder import LOOK, Embedder, EmbedderConfig
from rendscope.runtime.models import save_model
from rendscope.training.loop import Schedule, optimise
from rendscope.training.retrieval.augmenting import redrawn
from rendscope.training.retrieval.gallery import SLANTED, Gallery

RATES = {"dinov2": 6e-4, "mobilenet": 2e-3}
_UNLABELLED = -100
_TEMPERATURE = 2


@torch.no_grad()
def features_of(model: Embedder, darkness: Tensor) -> Tensor:
    """(..., SIDE, SIDE) uint8 -> (..., C)."""
    on_gpu = model.device.type == "cuda"
    half = on_gpu or (model.config.backbone == "dinov2" and torch.cpu._is_avx512_bf16_supported())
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
    with torch.autocast(device, torch.bfloat16, enabled=device == "cuda"):
        return model.backbone(pictures).unflatten(0, darkness.shape[:2])


def with_partner(model: Embedder, partner: Embedder) -> Embedder:
    both = Embedder(replace(model.config, partner=partner.config.side), model.classes)
    both.load_state_dict(model.state_dict() | partner.state_dict(prefix="partner."))
    return both.eval()


def fit(
    gallery: Gallery,
    labels: dict[str, str | None],
    validation: dict[str, str],
    out: Path,
    schedule: Schedule,
    device: torch.device,
    config: EmbedderConfig,
    teacher: Embedder | None = None,
    batch: int = 64,
    progress: Progress = silent,
) -> Embedder:
    """With a `teacher` the network also learns from the shapes that have no label."""
    names = [name for name, label in labels.items() if label or teacher]
    classes = sorted({label for label in labels.values() if label})
    model = Embedder(config, classes)
    if config.backbone == "mobilenet":
        model.backbone.load_state_dict(load_file(pretrained_file(mobilenet.PRETRAINED)), strict=False)
        # A CPU has no time for the early stages, whose pictures are large.
        for part in (model.backbone.conv_stem, model.backbone.bn1, model.backbone.blocks[:3]):
            part.requires_grad_(device.type != "cpu")
    model.fetch(download=True)
    model.to(device)
    darkness, weights = (torch.from_numpy(each[gallery.rows(names)]).to(device) for each in gallery[1:])
    numbers = {label: number for number, label in enumerate(classes)}
    truth = torch.tensor([numbers.get(labels[name] or "", _UNLABELLED) for name in names], device=device)
    # Large classes are drawn more often than small ones, but less than in proportion.
    odds = (truth[:, None] == truth).sum(1) ** -0.3
    taught = features_of(teacher, darkness) if teacher else None
    # A backbone that does not learn sees each shape once, in four views.
    frozen = config.backbone == "dinov2" and not config.rank
    if frozen:
        model.backbone.requires_grad_(False)
    seen = features_of(model, darkness[:, :7:2]) if frozen else None

    def losses() -> dict[str, Tensor]:
        rows = odds.multinomial(batch, replacement=True)[:, None]
        # Opposite views are much alike, so a step takes one along each axis, and one slanted view.
        views = torch.randint(2, (batch, 4), device=device) + 2 * torch.arange(4, device=device)
        views[:, 3] = torch.randint(6, 6 + SLANTED, (batch,), device=device)
        features = _redrawn_features(model, darkness[rows, views]) if seen is None else seen[rows[:, 0]]
        sets, shares = _subsets(weights[rows, views])
        logits = model.logits(features[:, None], sets).float()
        wrong = F.cross_entropy(
            logits.mT, truth[rows].expand(-1, len(shares)), reduction="none", label_smoothing=0.1
        )
        terms = {"classes": wrong.mean(0) @ shares}
        if teacher and taught is not None:
            with torch.no_grad():
                soft = (teacher.logits(taught[rows, views][:, None], sets).float() / _TEMPERATURE).softmax(-1)
                looks = teacher.looks(taught[rows, views])
            apart = F.kl_div((logits / _TEMPERATURE).log_softmax(-1), soft, reduction="none").sum(-1)
            terms["teacher"] = _TEMPERATURE**2 * apart.mean(0) @ shares
            terms["looks"] = 8 * (1 - (model.looks(features) * looks).sum(-1)).mean()
        return {name: term.float() for name, term in terms.items()}

    @torch.no_grad()
    def validate() -> dict[str, float]:
        if not validation:
            return {}
        six, trust = (torch.from_numpy(each[gallery.rows(list(validation)), :6]) for each in gallery[1:])
        said = model.logits(features_of(model, six), trust.to(device)).argmax(1).tolist()
        return {
            "accuracy": sum(classes[n] == label for n, label in zip(said, validation.values())) / len(said)
        }

    optimise(model, losses, validate, schedule, out, progress)
    if not teacher:
        _fit_looks(model, (features_of(model, darkness[:, 1:7:2]) if seen is None else seen).flatten(0, 1))
    # Half precision keeps the file small.
    save_model(model.half(), out)
    return model.float()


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
