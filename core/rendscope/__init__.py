"""Rendscope's Python API: `read` a drawing, `detect` or `find` its symbols, `reconstruct` a solid from its views."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

from rendscope.errors import FormatError, LimitError, RendscopeError, ViewsError

if TYPE_CHECKING:
    from rendscope.description import describe
    from rendscope.export.clouds import export_cloud, export_surface
    from rendscope.export.detections import export_counts, export_detections
    from rendscope.export.features import export_features
    from rendscope.features.arrays import FeatureArrays, feature_arrays
    from rendscope.features.choices import Colouring, Pane
    from rendscope.features.comparison import Comparer
    from rendscope.geometry.drawing import Drawing
    from rendscope.geometry.measuring import Measure, snap
    from rendscope.geometry.part import Part
    from rendscope.hypergraph.build import build_hypergraph
    from rendscope.hypergraph.graph import Hypergraph
    from rendscope.multiview.reconstruction import Reconstruction, reconstruct
    from rendscope.multiview.rendering import draw
    from rendscope.readers import read
    from rendscope.readers.parts import read_part
    from rendscope.recognition.analysis import Analysis, analyse
    from rendscope.recognition.copies.examples import Example, load_examples, save_examples
    from rendscope.recognition.copies.finding import Finder, find
    from rendscope.recognition.cuts import Feature
    from rendscope.recognition.detecting import detect, detect_each
    from rendscope.recognition.machining import analyse_part, classify
    from rendscope.recognition.part_analysis import PartAnalysis
    from rendscope.recognition.symbols import Detection
    from rendscope.retrieval.exporting import export_matches
    from rendscope.retrieval.indexing import Indexed, index
    from rendscope.retrieval.library import Library, Match, search
    from rendscope.training.commands import evaluate, train
    from rendscope.training.comparison.ablation import ablate
    from rendscope.training.drawings.teaching import teach
    from rendscope.workspace.review import Item
    from rendscope.workspace.saving import Workspace
    from rendscope.workspace.takeoff import Takeoff

# OpenMP's threads otherwise spin while they wait, which makes the network many times slower on a busy machine.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")

DEFAULT_MODEL = "plans"
DEFAULT_THRESHOLD = 0.5
DEFAULT_LIKENESS, LEAST_LIKENESS = 0.9, 0.7
DEFAULT_POINTS = 20_000
DEFAULT_TEACHING_STEPS = 300
WORKSPACE_SUFFIX = ".rendscope"

__all__ = [
    "Analysis",
    "Colouring",
    "Comparer",
    "Detection",
    "Drawing",
    "Example",
    "Feature",
    "FeatureArrays",
    "Finder",
    "FormatError",
    "Hypergraph",
    "Indexed",
    "Item",
    "Library",
    "LimitError",
    "Match",
    "Measure",
    "Pane",
    "Part",
    "PartAnalysis",
    "Reconstruction",
    "RendscopeError",
    "Takeoff",
    "ViewsError",
    "Workspace",
    "ablate",
    "analyse",
    "analyse_part",
    "build_hypergraph",
    "classify",
    "describe",
    "detect",
    "detect_each",
    "draw",
    "evaluate",
    "export_cloud",
    "export_counts",
    "export_detections",
    "export_features",
    "export_matches",
    "export_surface",
    "feature_arrays",
    "find",
    "index",
    "load_examples",
    "read",
    "read_part",
    "reconstruct",
    "save_examples",
    "search",
    "snap",
    "teach",
    "train",
]

# Loaded on first use, so that reading a file or asking for help never waits for torch.
_HOMES = {
    "description": ["describe"],
    "export.clouds": ["export_surface", "export_cloud"],
    "export.detections": ["export_counts", "export_detections"],
    "export.features": ["export_features"],
    "features.arrays": ["FeatureArrays", "feature_arrays"],
    "features.choices": ["Colouring", "Pane"],
    "features.comparison": ["Comparer"],
    "geometry.drawing": ["Drawing"],
    "geometry.measuring": ["Measure", "snap"],
    "geometry.part": ["Part"],
    "hypergraph.build": ["build_hypergraph"],
    "hypergraph.graph": ["Hypergraph"],
    "multiview.reconstruction": ["Reconstruction", "reconstruct"],
    "multiview.rendering": ["draw"],
    "readers": ["read"],
    "readers.parts": ["read_part"],
    "recognition.analysis": ["Analysis", "analyse"],
    "recognition.copies.examples": ["Example", "load_examples", "save_examples"],
    "recognition.copies.finding": ["Finder", "find"],
    "recognition.cuts": ["Feature"],
    "recognition.detecting": ["detect", "detect_each"],
    "recognition.machining": ["analyse_part", "classify"],
    "recognition.part_analysis": ["PartAnalysis"],
    "recognition.symbols": ["Detection"],
    "retrieval.exporting": ["export_matches"],
    "retrieval.indexing": ["Indexed", "index"],
    "retrieval.library": ["Library", "Match", "search"],
    "training.commands": ["evaluate", "train"],
    "training.comparison.ablation": ["ablate"],
    "training.drawings.teaching": ["teach"],
    "workspace.review": ["Item"],
    "workspace.saving": ["Workspace"],
    "workspace.takeoff": ["Takeoff"],
}


def __getattr__(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"rendscope.{home}"), name)
    raise AttributeError(f"module 'rendscope' has no attribute {name!r}")
