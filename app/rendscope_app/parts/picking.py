"""The face, node or fragment at a place."""

from collections.abc import Callable

import numpy as np
from numpy import ndarray

from rendscope.ragged import take_rows
from rendscope_app.parts.look import Choice, Look
from rendscope_app.stages import Layer

PICK_PIXELS = 7


def face_under(
    look: Look, to_screen: Callable[[ndarray], ndarray], pixel: ndarray, eye: ndarray
) -> tuple[int, ndarray] | None:
    """The nearest face at a pixel that the plane has left, and the point on it. The view is orthographic."""
    if (body := look.body) is None:
        return None
    plane, origin = look.plane(), to_screen(np.zeros((1, 3)))
    reach = np.ptp(body.boxes, axis=1) / 2 @ abs(to_screen(np.eye(3)) - origin)
    faces = np.flatnonzero((abs(to_screen(body.boxes.mean(1)) - pixel) <= reach).all(1))
    rows = take_rows(body.triangle_starts, faces)[1]
    corners = body.vertices[body.part.triangles[rows]]
    flat = (to_screen(corners) - pixel) @ [1, 1j]
    weights = (np.roll(flat, -1, 1).conj() * np.roll(flat, -2, 1)).imag
    hits = np.flatnonzero(((weights >= 0).all(1) | (weights <= 0).all(1)) & weights.any(1))
    points = np.einsum("tk,tkd->td", weights[hits] / weights[hits].sum(1, keepdims=True), corners[hits])
    kept = np.flatnonzero(points @ plane[:3] + plane[3] <= 0)
    if not len(kept):
        return None
    best = kept[(points[kept] @ eye).argmax()]
    if look.capped and plane[:3] @ eye > 0 > body.part.triangle_normals[rows[hits[best]]] @ eye:
        return None  # it faces away, so the cap hides it
    return int(body.part.triangle_face[rows[hits[best]]]), points[best]


def choice_on(
    face: int, nodes: ndarray, node_gaps: ndarray, fragments: ndarray, fragment_gaps: ndarray
) -> Choice:
    """With the nearest of the face's nodes or fragments, if it is near enough. The gaps are in pixels."""
    if len(nodes) and node_gaps.min() <= PICK_PIXELS:
        return Choice(face, node=int(nodes[node_gaps.argmin()]))
    if len(fragments):
        return Choice(face, fragment=int(fragments[fragment_gaps.argmin()]))
    return Choice(face)


def choice_in_space(look: Look, face: int, point: ndarray, pixels_a_unit: float) -> Choice:
    if look.results is None or look.body is None or (surface := look.surface_of(face)) < 0:
        return Choice(face)
    graph, cloud, layers = look.results.analysis.prepared.graph, look.results.cloud, look.layers
    nodes = graph.hyperedges.node[slice(*graph.member_starts[surface : surface + 2])]
    nodes = nodes if Layer.GRAPH in layers else nodes[:0]
    fragments = np.arange(*np.searchsorted(cloud.surface, [surface, surface + 1]))
    fragments = fragments if layers & {Layer.FRAGMENTS, Layer.FEATURES} else fragments[:0]
    node_gaps, fragment_gaps = (
        pixels_a_unit * np.linalg.norm(look.body.to_view(places) - point, axis=1)
        for places in (graph.nodes[nodes], cloud.points[fragments])
    )
    return choice_on(face, nodes, node_gaps, fragments, fragment_gaps)
