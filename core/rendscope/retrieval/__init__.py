"""Searching a library of drawings, meshes and parts by shape."""

DEFAULT_EMBEDDER = "shapes"
DEFAULT_TOP = 10
RANKINGS = ("shape", "design")
KINDS = ("mesh", "part", "drawings")
SIDE = 224  # the pixels across a picture or a thumbnail
