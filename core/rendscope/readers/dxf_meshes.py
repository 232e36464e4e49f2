"""The visible edges of DXF's meshes. Two faces that share an edge draw it once."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from ezdxf.math import Vec3

from rendscope.geometry.curves import CurveBuilder

Edge = tuple[Vec3, Vec3]
Face = list[tuple[Vec3, bool]]  # each corner, and whether the edge that starts there is drawn
_SPLINE_FRAME = 16


def add_mesh(curves: CurveBuilder, entity: Any) -> None:
    """A MESH, or a POLYLINE that is a polyface or a polygon mesh."""
    if entity.dxftype() == "MESH":
        points = Vec3.list(entity.vertices)
        edges = _sides([(points[corner], True) for corner in face] for face in entity.faces)
    elif entity.is_polygon_mesh:
        edges = _grid(entity)
    else:
        faces = list(_faces(entity))
        # A shell in proxy graphics has no handle, and comes without the marks that hide its inner edges.
        edges = _sides(faces) if entity.dxf.handle else _creases(faces)
    for start, end in {frozenset(edge): edge for edge in edges if edge[0] != edge[1]}.values():
        curves.line(start.xyz, end.xyz)


def _faces(polyface: Any) -> Iterator[Face]:
    points = [vertex.dxf.location for vertex in polyface.vertices if not vertex.is_face_record]
    for vertex in polyface.vertices:
        if vertex.is_face_record:
            # Corners count from 1. A negative one starts a hidden edge, and 0 is no corner.
            corners = filter(None, (vertex.dxf.get(f"vtx{place}") for place in range(4)))
            yield [(points[abs(corner) - 1], corner > 0) for corner in corners]


def _sides(faces: Iterable[Face]) -> list[Edge]:
    return [(a, b) for face in faces for (a, drawn), (b, _) in zip(face, face[1:] + face[:1]) if drawn]


def _creases(faces: Sequence[Face]) -> list[Edge]:
    """The sides, less those between two faces in one plane."""
    normals = defaultdict(list)
    for face in faces:
        sides = _sides([face])
        normal = Vec3.sum((a - face[0][0]).cross(b - face[0][0]) for a, b in sides)
        for side in sides if not normal.is_null else ():
            normals[frozenset(side)].append(normal.normalize())
    flat = {side for side, each in normals.items() if len(each) == 2 and abs(each[0].dot(each[1])) > 1 - 1e-9}
    return [side for side in _sides(faces) if frozenset(side) not in flat]


def _grid(mesh: Any) -> list[Edge]:
    # A smoothed mesh also stores its frame, which is not drawn.
    points = [vertex.dxf.location for vertex in mesh.vertices if not vertex.dxf.flags & _SPLINE_FRAME]
    smoothed = 0 < len(points) < len(mesh.vertices)
    points = points or [vertex.dxf.location for vertex in mesh.vertices]
    width = mesh.dxf.n_smooth_density if smoothed else mesh.dxf.n_count
    rows = [points[first : first + width] for first in range(0, len(points), width)]
    lines = [(row, mesh.is_n_closed) for row in rows] + [(list(c), mesh.is_m_closed) for c in zip(*rows)]
    return [edge for line, closed in lines for edge in zip(line, line[1:] + line[:closed])]
