"""Rendscope's Python API: `read` a drawing, `detect` its symbols, `reconstruct` a solid from its views."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from rendscope.errors import FormatError, LimitError, RendscopeError, ViewsError

if TYPE_CHECKING:
    from rendscope.description import describe
    from rendscope.export.clouds import export_cloud
    from rendscope.export.detections import export_detections
    from rendscope.geometry.drawing import Drawing
    from rendscope.hypergraph.build import build_hypergraph
    from rendscope.hypergraph.graph import Hypergraph
    from rendscope.multiview.reconstruction import Reconstruction, reconstruct
    from rendscope.multiview.rendering import draw
    from rendscope.readers import read
    from rendscope.recognition.analysis import Analysis, analyse
    from rendscope.recognition.detecting import detect
    from rendscope.recognition.symbols import Detection
    from rendscope.training.commands import evaluate, train

DEFAULT_MODEL = "plans"
DEFAULT_THRESHOLD = 0.5
DEFAULT_POINTS = 20_000

__all__ = [
    "Analysis",
    "Detection",
    "Drawing",
    "FormatError",
    "Hypergraph",
    "LimitError",
    "Reconstruction",
    "RendscopeError",
    "ViewsError",
    "analyse",
    "build_hypergraph",
    "describe",
    "detect",
    "draw",
    "evaluate",
    "export_cloud",
    "export_detections",
    "read",
    "reconstruct",
    "train",
]

# Loaded on first use, so that reading a file or asking for help never waits for torch.
_HOMES = {
    "export.detections": ["export_detections"],
    "geometry.drawing": ["Drawing"],
    "hypergraph.build": ["build_hypergraph"],
    "hypergraph.graph": ["Hypergraph"],
    "export.clouds": ["export_cloud"],
    "multiview.reconstruction": ["Reconstruction", "reconstruct"],
    "multiview.rendering": ["draw"],
    "description": ["describe"],
    "readers": ["read"],
    "recognition.analysis": ["Analysis", "analyse"],
    "recognition.detecting": ["detect"],
    "recognition.symbols": ["Detection"],
    "training.commands": ["evaluate", "train"],
}


def __getattr__(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"rendscope.{home}"), name)
    raise AttributeError(f"module 'rendscope' has no attribute {name!r}")
