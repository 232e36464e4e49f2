"""Rendscope's Python API: `read` a drawing, `detect` or `find` its symbols, `reconstruct` a solid from its views."""

import os

import lazy_loader

# OpenMP's threads otherwise spin while they wait, which makes the network many times slower on a busy machine.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")

__version__ = "0.1.0"
"""The release."""

DEFAULT_MODEL = "plans"
"""The bundled model that analyses drawings."""
DEFAULT_THRESHOLD = 0.5
"""The minimum score of a detection, unless another is asked for."""
DEFAULT_LIKENESS = 0.9
"""The minimum likeness of a copy, unless another is asked for. Below it, look-alikes are sought too."""
LEAST_LIKENESS = 0.7
"""The lowest minimum likeness that can be asked for."""
DEFAULT_POINTS = 20_000
"""How many points `reconstruct` samples."""
DEFAULT_TEACHING_STEPS = 300
"""How long `teach` trains."""
WORKSPACE_SUFFIX = ".rendscope"
"""How the name of a workspace's file ends."""

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
