"""Every kind of model whose features can be looked at."""

import copy
import hashlib
from collections.abc import Collection
from contextlib import suppress
from os import PathLike
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open

from rendscope import DEFAULT_MODEL
from rendscope.errors import RendscopeError
from rendscope.recognition.machining import FEATURE_MODEL
from rendscope.rendnet.ablation import Variant
from rendscope.rendnet.encoders import PartEncoder, PointEncoder
from rendscope.rendnet.face_segmenter import Classifier, FaceSegmenter
from rendscope.rendnet.network import STREAMS
from rendscope.rendnet.symbol_detector import SymbolDetector
from rendscope.runtime.models import load
from rendscope_resources import bundled_models

Network = SymbolDetector | Variant | FaceSegmenter | Classifier | PartEncoder | PointEncoder
_KINDS: dict[bool, list[type[Network]]] = {
    False: [SymbolDetector, Variant],
    True: [PartEncoder, PointEncoder, FaceSegmenter, Classifier],
}


def bundled_for(part: bool) -> list[str]:
    return [name for kind in _KINDS[part] for name in bundled_models(kind.KIND)]


def load_network(name: str | PathLike[str] | None, part: bool, device: torch.device) -> Network:
    """A bundled model or a file, for a part or for a drawing. With no name, the one that `detect` uses."""
    name = name or (FEATURE_MODEL if part else DEFAULT_MODEL)
    path, kind = bundled_models().get(str(name), Path(name)), None
    choice = f"for a {'part' if part else 'drawing'} there are {', '.join(bundled_for(part))}"
    if not path.is_file():
        raise RendscopeError(f"no model or model file {str(name)!r}; {choice}")
    with suppress(SafetensorError), safe_open(path, "np") as file:  # `load` says what is wrong with a file
        kind = (file.metadata() or {}).get("kind")
    if any(kind == other.KIND for other in _KINDS[not part]):
        raise RendscopeError(f"{Path(name).name} is a model for {'drawings' if part else 'parts'}; {choice}")
    return load(next((each for each in _KINDS[part] if kind == each.KIND), _KINDS[part][0]), path, device)


def without(network: Network, streams: Collection[str]) -> Network:
    """A copy in which these streams give zeros."""
    if unknown := set(streams) - set(STREAMS):
        raise RendscopeError(f"no stream {min(unknown)!r}; there are {', '.join(STREAMS)}")
    if not streams or isinstance(network, PointEncoder):
        return network
    muted = copy.deepcopy(network)
    muted.rendnet.streams = [name for name in network.rendnet.streams if name not in streams]
    return muted


def fingerprint(network: Network) -> str:
    """The same for the same weights, whatever their file is called."""
    digest = hashlib.sha256()
    for tensor in network.state_dict().values():
        digest.update(tensor.cpu().numpy().tobytes())
    return digest.hexdigest()
