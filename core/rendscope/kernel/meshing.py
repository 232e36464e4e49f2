"""A shape as a `Part`."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy import ndarray
from OCP.Bnd import Bnd_Box
from OCP.BRep import BRep_Tool
from OCP.BRepBndLib import BRepBndLib
from OCP.BRepBuilderAPI import BRepBuilderAPI_Sewing
from OCP.BRepLib import BRepLib_ToolTriangulatedShape
from OCP.BRepMesh import BRepMesh_IncrementalMesh
from OCP.IMeshTools import (
    IMeshTools_MeshAlgoType_DEFAULT,
    IMeshTools_MeshAlgoType_Delabella,
    IMeshTools_Parameters,
)
from OCP.TopAbs import TopAbs_EDGE, TopAbs_FACE, TopAbs_FORWARD, TopAbs_REVERSED, TopAbs_SHELL, TopAbs_SOLID
from OCP.TopExp import TopExp
from OCP.TopLoc import TopLoc_Location
from OCP.TopoDS import TopoDS, TopoDS_Face, TopoDS_Shape

from rendscope.errors import FormatError
from rendscope.geometry.fitting import fit_curve, fit_surface
from rendscope.geometry.part import CONE, FREE_FORM, OTHER_CURVE, PLANE, Borders, Part, Shapes
from rendscope.geometry.space import cross, dot, sum_rows, unit
from rendscope.kernel.exact import curve_row, surface_row
from rendscope.kernel.topology import ShapeIndex, compound, explore, faces_of
from rendscope.ragged import offsets, spread

# The mesh may lie this share of the part's diagonal from a face, and turn by this many radians in one step.
SAG, STEP = 1e-3, 0.45
_SEWING_GAP = 1e-5
# On a face with this many holes, the usual methods of OpenCASCADE take far longer than the rest of the part.
MANY_LOOPS = 200


def diagonal_of(shape: TopoDS_Shape) -> float:
    box = Bnd_Box()
    BRepBndLib.Add_s(shape, box, False)
    for face in faces_of(shape):
        if not BRep_Tool.IsGeometric_s(face):
            BRepBndLib.Add_s(face, box, True)
    return box.SquareExtent() ** 0.5


def triangulate(shape: TopoDS_Shape) -> None:
    settings, faces = IMeshTools_Parameters(), faces_of(shape)
    settings.Deflection, settings.Angle = SAG * diagonal_of(shape), STEP
    if perforated := [face for face in faces if face.NbChildren() > MANY_LOOPS]:
        # This mesher is quicker but less sure, so the usual one does all that it leaves.
        settings.MeshAlgo = IMeshTools_MeshAlgoType_Delabella
        BRepMesh_IncrementalMesh(compound(perforated), settings)
        settings.MeshAlgo = IMeshTools_MeshAlgoType_DEFAULT
        shape = compound(face for face in faces if not BRep_Tool.Triangulation_s(face, TopLoc_Location()))
    BRepMesh_IncrementalMesh(shape, settings)


def to_part(shape: TopoDS_Shape, skipped: Counter[str]) -> Part:
    faces, body, loose = _bodies(shape)
    triangulate(compound(faces) if loose.any() else shape)
    edges, corners, curves = ShapeIndex(), ShapeIndex(), dict[int, tuple[float, ...]]()
    meshes = [_FaceMesh.of(face) for face in faces]
    if failed := sum(not len(mesh.points) for mesh in meshes):
        skipped["face that could not be meshed"] += failed
    if failed == len(faces):
        raise FormatError("none of the faces could be meshed; the file is damaged")

    first, rows, runs = offsets(np.array([len(mesh.points) for mesh in meshes])), [], []
    for number, (face, mesh) in enumerate(zip(faces, meshes)):
        for edge in map(TopoDS.Edge, explore(face, TopAbs_EDGE) if len(mesh.points) else ()):
            sense = edge.Orientation()
            polygon = BRep_Tool.PolygonOnTriangulation_s(edge, mesh.triangulation, mesh.location)
            if not polygon or BRep_Tool.Degenerated_s(edge) or sense not in (TopAbs_FORWARD, TopAbs_REVERSED):
                continue
            run = list(map(polygon.Node, range(1, polygon.NbNodes() + 1)))
            if (index := edges.Add(edge)) not in curves:
                row = curve_row(edge)
                row = (row[0] == OTHER_CURVE and fit_curve(mesh.points[np.array(run) - 1])) or row
                ends = corners.Add(TopExp.FirstVertex_s(edge)), corners.Add(TopExp.LastVertex_s(edge))
                curves[index] = (*ends, *row)
            rows.append((number, index - 1, sense == TopAbs_REVERSED, *curves[index]))
            runs.append(run[::-1] if sense == TopAbs_REVERSED else run)
    table, counts = np.array(rows, float).reshape(-1, 13), np.array(list(map(len, runs)), int)
    face_of, edge_of, backward, start, end, kind = table[:, :6].T.astype(int)
    borders = Borders(
        face_of,
        edge_of,
        np.where(backward, [end, start], [start, end]).T - 1,
        kind,
        table[:, 6:],
        np.array([node for run in runs for node in run], int) + np.repeat(first[face_of] - 1, counts),
        offsets(counts),
    )
    return _outside_out(_assemble(meshes, first, body, borders, skipped))


def _bodies(shape: TopoDS_Shape) -> tuple[list[TopoDS_Face], ndarray, ndarray]:
    """The faces in order, each one's body, and which were in no solid. Those are sewn, as IGES leaves them apart."""
    faces, body_of = faces_of(shape), ShapeIndex()
    numbers: list[int] = []
    solids = list(explore(shape, TopAbs_SOLID))

    def gather(pieces: list[TopoDS_Shape], first: int) -> None:
        for number, piece in enumerate(pieces, first):
            for face in explore(piece, TopAbs_FACE):
                if body_of.Add(face) > len(numbers):
                    numbers.append(number)
                    placed.append(TopoDS.Face(face))

    placed: list[TopoDS_Face] = []
    gather(solids, 0)
    # A face that is only triangles has no edges to sew.
    loose = np.array([not body_of.Contains(face) and BRep_Tool.IsGeometric_s(face) for face in faces])
    if loose.any():
        sewing = BRepBuilderAPI_Sewing(_SEWING_GAP * diagonal_of(shape))
        for row in np.flatnonzero(loose):
            sewing.Add(faces[row])
        sewing.Perform()
        sewn = sewing.SewedShape()
        gather([*explore(sewn, TopAbs_SHELL), *explore(sewn, TopAbs_FACE, TopAbs_SHELL)], len(solids))
        for row in np.flatnonzero(loose):
            index = body_of.FindIndex(sewing.Modified(faces[row]))
            faces[row] = placed[index - 1] if index else faces[row]
    body = np.array([-1, *numbers])[[body_of.FindIndex(face) for face in faces]]
    return faces, np.unique(body, return_inverse=True)[1], loose


@dataclass(frozen=True)
class _FaceMesh:
    surface: tuple[float, ...]
    points: ndarray
    triangles: ndarray
    triangulation: Any = None
    location: Any = None
    normals: ndarray | None = None  # only a free-form face has these two
    uv: ndarray | None = None

    @staticmethod
    def of(face: TopoDS_Face) -> _FaceMesh:
        location, surface = TopLoc_Location(), surface_row(face)
        mesh = BRep_Tool.Triangulation_s(face, location)
        if not mesh or not mesh.NbTriangles():
            return _FaceMesh(surface, np.zeros((0, 3)), np.zeros((0, 3), int))
        nodes, sign = range(1, mesh.NbNodes() + 1), -1 if face.Orientation() == TopAbs_REVERSED else 1
        points, turn = np.array([node.Coord() for node in map(mesh.Node, nodes)]), np.eye(3)
        triangles = np.array([each.Get() for each in map(mesh.Triangle, range(1, mesh.NbTriangles() + 1))])
        if not location.IsIdentity():
            move = location.Transformation()
            matrix = np.array([[move.Value(row, column) for column in range(1, 5)] for row in range(1, 4)])
            points, turn = points @ matrix[:, :3].T + matrix[:, 3], matrix[:, :3]
        plain = _FaceMesh(surface, points, triangles[:, ::sign] - 1, mesh, location)
        if surface[0] != FREE_FORM:
            return plain
        BRepLib_ToolTriangulatedShape.ComputeNormals_s(face, mesh)
        normals = sign * unit(np.array([normal.Coord() for normal in map(mesh.Normal, nodes)]) @ turn.T)
        if fitted := fit_surface(points, normals):
            return replace(plain, surface=fitted)
        uv = np.array([node.Coord() for node in map(mesh.UVNode, nodes)]) if mesh.HasUVNodes() else None
        return replace(plain, normals=normals, uv=uv)


def _assemble(
    meshes: list[_FaceMesh], first: ndarray, body: ndarray, borders: Borders, skipped: Counter[str]
) -> Part:
    table, count = np.array([mesh.surface for mesh in meshes], float), len(meshes)
    kind, origin, axis = table[:, 0].astype(int), table[:, 1:4], table[:, 4:7]
    vertices, face = np.vstack([mesh.points for mesh in meshes]), spread(np.diff(first))[0]
    triangles = np.vstack([mesh.triangles + start for mesh, start in zip(meshes, first)])
    # A cone has two halves, and the face lies on one.
    axis[(kind == CONE) & (np.bincount(face, dot(vertices - origin[face], axis[face]), count) < 0)] *= -1
    shapes = Shapes(kind, origin, axis, table[:, 7], table[:, 8], np.ones(count))
    normals = shapes[face].touch(vertices)[1]
    a, b, c = vertices[triangles.T]
    agreement = np.bincount(face[triangles[:, 0]], dot(cross(b - a, c - a), normals[triangles].sum(1)), count)
    outward = np.where((agreement < 0) & (kind != FREE_FORM), -1.0, 1.0)
    normals, uv = normals * outward[face, None], np.zeros((len(vertices), 2))
    for mesh, start, end in zip(meshes, first, first[1:]):
        if mesh.normals is not None:
            normals[start:end], uv[start:end] = mesh.normals, 0 if mesh.uv is None else mesh.uv
    shapes = _facing(shapes, outward)
    return Part(shapes, body, borders, vertices, normals, uv, face, triangles, dict(skipped))


def _facing(shapes: Shapes, sign: ndarray) -> Shapes:
    flat = shapes.kind == PLANE
    return replace(
        shapes,
        axis=shapes.axis * np.where(flat, sign, 1)[:, None],
        outward=shapes.outward * np.where(flat, 1, sign),
    )


def _outside_out(part: Part) -> Part:
    """All the faces of a body may face in: after sewing, or where an exporter mirrored it."""
    body, bodies = part.body[part.triangle_face], part.body.max() + 1
    middles = part.vertices[part.triangles].mean(1)
    centre = sum_rows(body, middles, bodies) / np.bincount(body, minlength=bodies).clip(1)[:, None]
    flip = (np.bincount(body, dot(middles - centre[body], part.triangle_normals), bodies) < 0)[part.body]
    if not flip.any():
        return part
    sign, borders = np.where(flip, -1, 1), part.borders
    border, place = spread(np.diff(borders.starts))
    order = np.where(
        flip[borders.face[border]], borders.starts[border + 1] - 1 - place, borders.starts[border] + place
    )
    corners = np.where(flip[borders.face, None], borders.corners[:, ::-1], borders.corners)
    return replace(
        part,
        shapes=_facing(part.shapes, sign),
        borders=replace(borders, corners=corners, vertices=borders.vertices[order]),
        normals=part.normals * sign[part.vertex_face, None],
        triangles=np.where(flip[part.triangle_face, None], part.triangles[:, ::-1], part.triangles),
    )
