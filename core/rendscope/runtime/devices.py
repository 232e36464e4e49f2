"""Where a network runs."""

import torch

from rendscope.errors import RendscopeError

# Starting CUDA takes about a second, in which a CPU gets through this many nodes.
_NODES_WORTH_A_GPU = 100_000


def pick_device(name: str, nodes: float = float("inf")) -> torch.device:
    """`auto` takes a GPU if there is one, and it is either running already or the job is large."""
    if name not in ("auto", "cpu", "cuda"):
        raise RendscopeError(f"unknown device {name!r}; use auto, cpu or cuda")
    if name == "cuda" and not torch.cuda.is_available():
        raise RendscopeError("no CUDA device is available to PyTorch; use the device cpu")
    if name == "auto":
        worth_it = nodes >= _NODES_WORTH_A_GPU or torch.cuda.is_initialized()
        name = "cuda" if worth_it and torch.cuda.is_available() else "cpu"
    return torch.device(name)
