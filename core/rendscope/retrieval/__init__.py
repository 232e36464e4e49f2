"""Searching a library of drawings, meshes and parts by shape."""

DEFAULT_EMBEDDER = "shapes"
DEFAULT_TOP = 10
RANKINGS = ("shape", "design")
