"""Model files: safetensors whose metadata holds the kind, the configuration, the class names and a format version."""

import json
from collections.abc import Callable, Hashable
from dataclasses import asdict
from functools import lru_cache
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar, cast

import safetensors.torch
import torch
from safetensors import SafetensorError, safe_open

from rendscope.errors import FormatError, RendscopeError
from rendscope.rendnet.model import Model
from rendscope.rendnet.symbol_detector import SymbolDetector
from rendscope.runtime.files import write_whole
from rendscope_resources import bundled_models

FORMAT_VERSION = 1
_MOST_BLOCKS = 64


_Model = TypeVar("_Model", bound=Model)


def save_model(model: Model, path: Path, write: Callable[[Path, bytes], None] = write_whole) -> None:
    metadata = {
        "rendscope_format": str(FORMAT_VERSION),
        "kind": model.KIND,
        "config": json.dumps(asdict(model.config)),
        "classes": json.dumps(model.classes),
    }
    tensors = {name: tensor.cpu().contiguous() for name, tensor in model.state_dict().items()}
    write(path, safetensors.torch.save(tensors, metadata))


def load_model(name: str | PathLike[str], device: torch.device | str = "cpu") -> SymbolDetector:
    """A model for drawings."""
    return load(SymbolDetector, name, device)


def load(kind: type[_Model], name: str | PathLike[str], device: torch.device | str = "cpu") -> _Model:
    """A bundled model by name, or a model file. Callers share the result and must not change it."""
    path = bundled_models().get(str(name), Path(name))
    if not path.is_file():
        raise RendscopeError(
            f"no model or model file {str(name)!r}; bundled are {', '.join(bundled_models(kind.KIND))}"
        )
    return _load(cast(Hashable, kind), path.resolve(), path.stat().st_mtime_ns, str(device))


@lru_cache(8)
def _load(kind: Any, path: Path, changed: int, device: str) -> Any:
    try:
        with safe_open(path, "pt") as file:
            metadata = file.metadata() or {}
        if int(metadata["rendscope_format"]) > FORMAT_VERSION:
            raise FormatError(f"the model {path.name} was made by a newer Rendscope; upgrade to use it")
        if metadata["kind"] != kind.KIND:
            raise FormatError(f"{path.name} is a model for {metadata['kind']}, not for {kind.KIND}")
        config = kind.CONFIG(**json.loads(metadata["config"]))
        if getattr(config, "blocks", 0) > _MOST_BLOCKS:
            raise ValueError(config.blocks)
        # Built without storage, so a wrong size in the metadata costs no memory.
        with torch.device("meta"):
            model = kind(config, [str(label) for label in json.loads(metadata["classes"])])
        model.load_state_dict(safetensors.torch.load(path.read_bytes()), assign=True)
    except (SafetensorError, KeyError, TypeError, ValueError, RuntimeError) as error:
        raise FormatError(f"{path.name} is not a Rendscope model, or it is damaged") from error
    return model.to(device, torch.float32).eval()
