"""Triangle meshes."""

from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from numpy import ndarray

from rendscope.errors import FormatError, LimitError
from rendscope.omissions import omissions_among, report_omissions
from rendscope.readers import kinds
from rendscope.readers.files import first_bytes, foreign_content
from rendscope.readers.mesh_formats.gltf import read_gltf
from rendscope.readers.mesh_formats.obj import read_obj
from rendscope.readers.mesh_formats.off import read_off
from rendscope.readers.mesh_formats.ply import read_ply
from rendscope.readers.mesh_formats.stl import read_stl
from rendscope.readers.parts import read_part

_READERS = {
    ".stl": read_stl,
    ".obj": read_obj,
    ".ply": read_ply,
    ".off": read_off,
    ".gltf": read_gltf,
    ".glb": read_gltf,
}


@dataclass(frozen=True)
class Mesh:
    vertices: ndarray  # (V, 3) along the file's axes, with their box centred and its longest side 1
    faces: ndarray  # (F, 3)
    bounds: ndarray  # (2, 3) in the file
    skipped: dict[str, int] = field(default_factory=dict)

    def sample(self, count: int, seed: int = 0) -> ndarray:
        """Points spread evenly over the surface."""
        import trimesh

        return np.asarray(
            trimesh.sample.sample_surface(
                trimesh.Trimesh(self.vertices, self.faces, process=False), count, seed=seed
            )[0]
        )


def as_mesh(vertices: ndarray, faces: ndarray) -> Mesh:
    used, corners = np.unique(faces, return_inverse=True)
    points = np.asarray(vertices, float)[used]
    if not len(points) or not np.isfinite(points).all() or not np.ptp(points, axis=0).any():
        raise FormatError("the file holds no triangles, or is damaged or cut short")
    low, high = points.min(0), points.max(0)
    return Mesh(
        (points - (low + high) / 2) / (high - low).max(), corners.reshape(-1, 3), np.array([low, high])
    )


@np.errstate(all="ignore")  # numbers that are no numbers get one line, from `as_mesh`
def read_mesh(path: Path) -> Mesh:
    """A part gives its triangles."""
    if path.suffix.lower() in kinds.PARTS:
        part = read_part(path)
        return replace(as_mesh(part.vertices, part.triangles), skipped=part.skipped)
    head, suffix = first_bytes(path), path.suffix.lower()
    if suffix not in _READERS:
        known = ", ".join(kinds.MESHES + kinds.PARTS)
        raise FormatError(f"not a type of mesh or part that Rendscope opens ({known})")
    skipped: Counter[str] = Counter()
    try:
        mesh = replace(as_mesh(*_READERS[suffix](path, skipped)), skipped=dict(+skipped))
    except FormatError as error:
        raise FormatError(foreign_content(head, "", "mesh") or str(error)) from error
    except (LimitError, MemoryError, OSError):
        raise
    except Exception as error:  # a damaged file makes a parser fail in many ways
        damaged = f"damaged, cut short, or no {suffix[1:].upper()} mesh"
        raise FormatError(foreign_content(head, "", "mesh") or damaged) from error
    report_omissions(omissions_among(path, mesh.skipped))
    return mesh
