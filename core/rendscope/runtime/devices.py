"""Where a network runs."""

import re
from collections.abc import Callable
from typing import TypeVar

import torch

from rendscope.errors import RendscopeError
from rendscope.rendnet.tiles import smaller_tiles
from rendscope.runtime.gpu_batching import is_gpu_batching

# Starting CUDA takes about a second, in which a CPU gets through this many nodes.
_NODES_WORTH_A_GPU = 100_000
_SHRINKINGS = (1, 8, 64)

_Result = TypeVar("_Result")


def pick_device(name: str, nodes: float = float("inf")) -> torch.device:
    """`auto` takes a GPU if there is one, and it is running already, or the job or its batch is large."""
    if name not in ("auto", "cpu", "cuda"):
        raise RendscopeError(f"unknown device {name!r}; use auto, cpu or cuda")
    if name == "cuda" and not torch.cuda.is_available():
        raise RendscopeError("no CUDA device is available to PyTorch; use the device cpu")
    if name == "auto":
        worth_it = nodes >= _NODES_WORTH_A_GPU or is_gpu_batching() or torch.cuda.is_initialized()
        name = "cuda" if worth_it and torch.cuda.is_available() else "cpu"
    return torch.device(name)


def within_memory(
    work: Callable[[torch.device], _Result], device: torch.device
) -> tuple[_Result, torch.device]:
    """The result and where it was made. A GPU that runs out of memory gets smaller tiles, then yields to the CPU."""
    for factor in _SHRINKINGS if device.type != "cpu" else ():
        try:
            with smaller_tiles(factor):
                return work(device), device
        except RuntimeError as error:
            # A card that other programs have filled fails before torch's own allocator is asked.
            if not isinstance(error, torch.OutOfMemoryError) and not re.search(
                "out of memory|ALLOC_FAILED", str(error)
            ):
                raise
        torch.cuda.empty_cache()
    return work(torch.device("cpu")), torch.device("cpu")
