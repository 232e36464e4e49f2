"""Rendscope's Python API: `read` a drawing, `detect` or `find` its symbols, `reconstruct` a solid from its views."""

import os

import lazy_loader

# OpenMP's threads otherwise spin while they wait, which makes the network many times slower on a busy machine.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")

__version__ = "0.1.0"

DEFAULT_MODEL = "plans"
DEFAULT_THRESHOLD = 0.5
DEFAULT_LIKENESS, LEAST_LIKENESS = 0.9, 0.7
DEFAULT_POINTS = 20_000
DEFAULT_TEACHING_STEPS = 300
WORKSPACE_SUFFIX = ".rendscope"

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
