"""Triangle meshes."""

import io
import logging
import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

import numpy as np
from numpy import ndarray

from rendscope import limits
from rendscope.errors import FormatError, LimitError
from rendscope.readers import kinds
from rendscope.readers.files import as_plain_text, first_bytes, foreign_content, inside, lines_of
from rendscope.readers.parts import read_part

# It would print a traceback for each oddity that it gets past.
logging.getLogger("trimesh").addHandler(logging.NullHandler())


@dataclass(frozen=True)
class Mesh:
    vertices: ndarray  # (V, 3) along the file's axes, with their box centred and its longest side 1
    faces: ndarray  # (F, 3)
    bounds: ndarray  # (2, 3) in the file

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


def _tidied(data: bytes, suffix: str) -> bytes:
    """trimesh misreads a byte order mark, lines that end in CR, tabs, indents, and a PLY comment that is not UTF-8."""
    data = as_plain_text(data)
    if suffix in (".obj", ".off") or (suffix == ".ply" and b"ascii" in data[:100].split()):
        lines = [line.lstrip() for line in lines_of(data.replace(b"\t", b" ").rstrip(b"\x1a")) if line]
        data = b"\n".join(lines) + b"\n"
        if len(lines) < _lines_declared(data):
            raise FormatError("the file is cut short")
    elif suffix == ".stl" and b"\0" not in data:
        data = data.replace(b"\r", b"\n")
    if data.startswith(b"ply"):
        header, *rest = data.partition(b"end_header")
        data = b"".join([re.sub(rb"[\x80-\xff]", b"?", header), *rest])
    return data


def _lines_declared(text: bytes) -> int:
    """By the header of a PLY or an OFF. trimesh would take the faces that are there for the whole."""
    if text.startswith(b"ply"):
        header = text.partition(b"end_header")[0]
        return header.count(b"\n") + 1 + sum(map(int, re.findall(rb"(?m)^element +\S+ +(\d+)", header)))
    counts = re.match(rb"(?:\s|#.*+)*+C?OFF(?:\s|#.*+)*+(\d+) +(\d+)", text)
    return counts[0].count(b"\n") + 1 + int(counts[1]) + int(counts[2]) if counts else 0


@np.errstate(all="ignore")  # numbers that are no numbers get one line, from `as_mesh`
def read_mesh(path: Path) -> Mesh:
    """A part gives its triangles."""
    if path.suffix.lower() in kinds.PARTS:
        part = read_part(path)
        return as_mesh(part.vertices, part.triangles)
    import trimesh

    class SideFiles(trimesh.resolvers.FilePathResolver):
        """A glTF's buffers, which it names as URLs, from its own folder only."""

        def get(self, name: str) -> bytes:
            if name == "model.gltf":  # what trimesh asks for when the file itself is no JSON
                raise ValueError(name)
            side = inside(path.parent, unquote(name))
            if not side or not side.is_file():
                raise FormatError(f"it needs {unquote(name)}, which is not in its folder")
            limits.check(side.stat().st_size, limits.FILE_BYTES, "bytes in a file")
            return side.read_bytes()

    head, suffix = first_bytes(path), path.suffix.lower()
    if suffix not in kinds.MESHES:
        known = ", ".join(kinds.MESHES + kinds.PARTS)
        raise FormatError(f"not a type of mesh or part that Rendscope opens ({known})")
    try:
        # trimesh is not told the name, as it fails on one that is not UTF-8.
        scene = trimesh.load_scene(
            io.BytesIO(_tidied(path.read_bytes(), suffix)),
            file_type=suffix[1:],
            resolver=SideFiles("mesh"),
            process=False,
            skip_materials=True,
        )
        # Counted before they are joined, as a small file can place one mesh thousands of times.
        placed = (scene.geometry[scene.graph[node][1]] for node in scene.graph.nodes_geometry)
        limits.check(sum(len(getattr(each, "faces", ())) for each in placed), limits.TRIANGLES, "triangles")
        mesh = scene.to_mesh()
        return as_mesh(mesh.vertices, mesh.faces)
    except FormatError as error:
        raise FormatError(foreign_content(head, "", "mesh") or str(error)) from error
    except (LimitError, MemoryError, OSError):
        raise
    except Exception as error:  # a damaged file makes trimesh fail in many ways
        damaged = f"damaged, cut short, or no {suffix[1:].upper()} mesh"
        raise FormatError(foreign_content(head, "", "mesh") or damaged) from error
