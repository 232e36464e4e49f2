"""DINOv2-small (Oquab et al., 2023), downloaded as it is, with low-rank changes (LoRA) that a model file holds."""

from functools import cache

import torch
import torch.nn.functional as F
from safetensors.torch import load_file
from torch import Tensor, nn

from rendscope.errors import RendscopeError
from rendscope.retrieval.mobilenet import as_photographs

PRETRAINED = "facebook/dinov2-small"
_SIDE, _PATCH, _TOKEN, _HEADS, _LAYERS, _RANK = 224, 14, 384, 6, 12, 32
# The linear layers of each block that are changed, with their outputs and inputs in tokens' widths.
_LINEAR = {"attention.all": (3, 1), "attention.output.dense": (1, 1), "mlp.fc1": (4, 1), "mlp.fc2": (1, 4)}


def pretrained_file(name: str) -> str:
    """A model's tensors from Hugging Face, which is asked only if they are not in its cache."""
    try:
        from huggingface_hub import hf_hub_download, try_to_load_from_cache
    except ImportError as error:
        raise RendscopeError(f"{name} needs an extra: pip install 'rendscope[pretrained]'") from error
    try:
        cached = try_to_load_from_cache(name, "model.safetensors")
        return cached if isinstance(cached, str) else hf_hub_download(name, "model.safetensors")
    except OSError as error:
        raise RendscopeError(
            f"{name} could not be downloaded from Hugging Face; check the connection"
        ) from error


@cache
def _frozen(device: torch.device) -> dict[str, Tensor]:
    with torch.inference_mode(False), torch.autocast(device.type, enabled=False):
        tensors = {name: tensor.float() for name, tensor in load_file(pretrained_file(PRETRAINED)).items()}
        places = tensors["embeddings.position_embeddings"]
        grid = places[:, 1:].unflatten(1, (37, 37)).permute(0, 3, 1, 2)
        tensors["places"] = F.interpolate(grid, _SIDE // _PATCH, mode="bicubic").flatten(2).mT
        tensors["first"] = tensors["embeddings.cls_token"] + places[:, :1]
        for layer in range(_LAYERS):
            for part in ("weight", "bias"):
                block = f"encoder.layer.{layer}.attention"
                three = [
                    tensors.pop(f"{block}.attention.{name}.{part}") for name in ("query", "key", "value")
                ]
                tensors[f"{block}.all.{part}"] = torch.cat(three)
        return {name: tensor.to(device) for name, tensor in tensors.items()}


class Dinov2(nn.Module):
    WIDTH = 2 * _TOKEN

    def __init__(self) -> None:
        super().__init__()
        sizes = list(_LINEAR.values()) * _LAYERS
        self.up = nn.ParameterList(torch.zeros(rows * _TOKEN, _RANK) for rows, _ in sizes)
        self.down = nn.ParameterList(
            torch.randn(_RANK, n * _TOKEN) / (3 * n * _TOKEN) ** 0.5 for _, n in sizes
        )

    def forward(self, darkness: Tensor) -> Tensor:
        """(N, H, W) from 0 to 1 -> (N, WIDTH): the class token, and the mean of the patches that show the figure."""
        frozen, changes = _frozen(darkness.device), zip(self.up, self.down)

        def norm(x: Tensor, name: str) -> Tensor:
            return F.layer_norm(x, (_TOKEN,), frozen[f"{name}.weight"], frozen[f"{name}.bias"], 1e-6)

        def linear(x: Tensor, name: str) -> Tensor:
            return F.linear(x, torch.addmm(frozen[f"{name}.weight"], *next(changes)), frozen[f"{name}.bias"])

        stem = "embeddings.patch_embeddings.projection"
        patches = F.conv2d(
            as_photographs(darkness, _SIDE), frozen[f"{stem}.weight"], frozen[f"{stem}.bias"], _PATCH
        )
        x = torch.cat(
            [frozen["first"].expand(len(patches), -1, -1), patches.flatten(2).mT + frozen["places"]], 1
        )
        for layer in range(_LAYERS):
            block = f"encoder.layer.{layer}"
            three = linear(norm(x, f"{block}.norm1"), f"{block}.attention.all").unflatten(2, (3, _HEADS, -1))
            mixed = F.scaled_dot_product_attention(*three.permute(2, 0, 3, 1, 4)).transpose(1, 2).flatten(2)
            x = x.addcmul(
                linear(mixed, f"{block}.attention.output.dense"), frozen[f"{block}.layer_scale1.lambda1"]
            )
            wide = F.gelu(linear(norm(x, f"{block}.norm2"), f"{block}.mlp.fc1"))
            x = x.addcmul(linear(wide, f"{block}.mlp.fc2"), frozen[f"{block}.layer_scale2.lambda1"])
        x = norm(x, "layernorm")
        shown = (F.adaptive_avg_pool2d(darkness, _SIDE // _PATCH).flatten(1)[..., None] * 10).clamp(1e-4, 1)
        return torch.cat([x[:, 0], (x[:, 1:] * shown).sum(1) / shown.sum(1)], 1)
