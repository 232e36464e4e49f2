"""The file from which a stopped run goes on: weights, the optimiser's state, and the log so far."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import safetensors.torch
import torch
from safetensors import SafetensorError, safe_open
from torch import nn

from rendscope.errors import RendscopeError
from rendscope.runtime.own_files import write_own

FORMAT_VERSION = "1"
_OPTIMIZER = "optimizer/"


def save_checkpoint(
    path: Path, settings: str, step: int, log: str, networks: nn.Module, optimizer: torch.optim.Optimizer
) -> None:
    tensors = dict(networks.state_dict())
    for number, state in optimizer.state_dict()["state"].items():
        tensors |= {f"{_OPTIMIZER}{number}/{name}": value for name, value in state.items()}
    metadata = {"rendscope_format": FORMAT_VERSION, "settings": settings, "step": str(step), "log": log}
    write_own(
        path, safetensors.torch.save({name: t.cpu().contiguous() for name, t in tensors.items()}, metadata)
    )


def steps_taken(path: Path, settings: str) -> int:
    if not path.exists():
        return 0
    with _opened(path) as (_, metadata):
        if metadata["settings"] != settings:
            raise RendscopeError(
                f"{path} is of a stopped run of `{metadata['settings']}`; "
                "repeat that to go on, or delete the file to start afresh"
            )
        return int(metadata["step"])


def log_in(path: Path) -> str:
    with _opened(path) as (_, metadata):
        return metadata["log"]


def restore(path: Path, networks: nn.Module, optimizer: torch.optim.Optimizer) -> str:
    """Returns the log."""
    with _opened(path) as (file, metadata):
        # Copies, as Windows cannot replace a file that is still mapped.
        tensors, saved = {key: file.get_tensor(key).clone() for key in file.keys()}, optimizer.state_dict()  # noqa: SIM118
        for key in [key for key in tensors if key.startswith(_OPTIMIZER)]:
            _, number, name = key.split("/")
            saved["state"].setdefault(int(number), {})[name] = tensors.pop(key)
        networks.load_state_dict(tensors)
        optimizer.load_state_dict(saved)
        return metadata["log"]


@contextmanager
def _opened(path: Path) -> Iterator[tuple[safe_open, dict[str, str]]]:
    try:
        with safe_open(path, "pt") as file:
            metadata = file.metadata() or {}
            if metadata["rendscope_format"] != FORMAT_VERSION:
                raise RendscopeError(f"{path} was made by a newer Rendscope; upgrade to go on from it")
            yield file, metadata
    except (SafetensorError, KeyError, ValueError, RuntimeError) as error:
        raise RendscopeError(f"{path} is damaged; delete it to start afresh") from error
