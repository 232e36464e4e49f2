"""DINOv2-small (Oquab et al., 2023), run from its downloaded tensors, which no model file holds."""

from functools import cache

import torch
import torch.nn.functional as F
from safetensors.torch import load_file
from torch import Tensor, nn

from rendscope.errors import RendscopeError
from rendscope.retrieval.mobilenet import as_photographs

PRETRAINED = "facebook/dinov2-small"
_PATCH, _TOKEN, _HEADS, _LAYERS = 14, 384, 6, 12


def pretrained_file(name: str, download: bool = True) -> str:
    """A model's tensors in Hugging Face's cache. The network is used only if they are not there."""
    try:
        from huggingface_hub import hf_hub_download, try_to_load_from_cache
    except ImportError as error:
        raise RendscopeError(
            f"{name} is fetched with Hugging Face's library: pip install huggingface-hub"
        ) from error
    if isinstance(cached := try_to_load_from_cache(name, "model.safetensors"), str):
        return cached
    if not download:
        raise RendscopeError(f"{name} has not been downloaded; `index --model shapes-dinov2` downloads it")
    try:
        return hf_hub_download(name, "model.safetensors")
    except OSError as error:
        raise RendscopeError(f"{name} could not be downloaded from Hugging Face") from error


@cache
def _frozen(device: torch.device, side: int) -> dict[str, Tensor]:
    with torch.inference_mode(False), torch.autocast(device.type, enabled=False):
        tensors = {
            name: tensor.float() for name, tensor in load_file(pretrained_file(PRETRAINED, False)).items()
        }
        places = tensors["embeddings.position_embeddings"]
        grid = places[:, 1:].unflatten(1, (37, 37)).permute(0, 3, 1, 2)
        tensors["places"] = F.interpolate(grid, side // _PATCH, mode="bicubic").flatten(2).mT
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

    def __init__(self, side: int) -> None:
        super().__init__()
        self.side = side

    def forward(self, darkness: Tensor) -> Tensor:
        """(N, H, W) from 0 to 1 -> (N, WIDTH): the class token, and the mean of the patches that show the figure."""
        frozen = _frozen(darkness.device, self.side)

        def norm(x: Tensor, name: str) -> Tensor:
            return F.layer_norm(x, (_TOKEN,), frozen[f"{name}.weight"], frozen[f"{name}.bias"], 1e-6)

        def linear(x: Tensor, name: str) -> Tensor:
            return F.linear(x, frozen[f"{name}.weight"], frozen[f"{name}.bias"])

        stem = "embeddings.patch_embeddings.projection"
        patches = F.conv2d(
            as_photographs(darkness, self.side), frozen[f"{stem}.weight"], frozen[f"{stem}.bias"], _PATCH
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
        shown = (F.adaptive_avg_pool2d(darkness, self.side // _PATCH).flatten(1)[..., None] * 10).clamp(
            1e-4, 1
        )
        return torch.cat([x[:, 0], (x[:, 1:] * shown).sum(1) / shown.sum(1)], 1)
