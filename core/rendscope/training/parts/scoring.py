"""Scores of the models for parts, in percent."""

from collections.abc import Iterable

import numpy as np
from numpy import ndarray

from rendscope import DEFAULT_THRESHOLD
from rendscope.geometry.part import CYLINDER, Part
from rendscope.geometry.space import across, dot, frame, norm
from rendscope.hypergraph.solid.surfaces import coincide
from rendscope.recognition.cuts import STOCK
from rendscope.recognition.machining import ModelName, analyse_part
from rendscope.recognition.part_analysis import PartAnalysis
from rendscope.training.parts.labelled import LabelledPart
from rendscope.training.runs import Scores


def face_labels(analysis: PartAnalysis, threshold: float = DEFAULT_THRESHOLD) -> list[str]:
    """Each face's label, as `detect` gives it."""
    labels = {
        face: each.label for each in analysis.features if each.score >= threshold for face in each.faces
    }
    return [labels.get(face, STOCK) for face in range(analysis.part.faces)]


def score_faces(parts: Iterable[LabelledPart], model: ModelName, device: str) -> dict[str, float]:
    rows: list[tuple[str, str, str]] = []
    for labelled in parts:
        analysis = analyse_part(labelled.part, model, device)
        rows += [
            row for row in zip(labelled.labels, face_labels(analysis), analysis.network_labels()) if row[0]
        ]
    truth, *said = np.array(rows).T
    return {
        "faces": len(truth),
        "detect": 100 * np.mean(said[0] == truth),
        "network alone": 100 * np.mean(said[1] == truth),
    }


def true_bores(part: Part) -> list[tuple[ndarray, float]]:
    """The faces and diameter of each hollow cylinder that closes a full turn and is no wall of a ring groove.

    It works on the file's faces and their triangles, and shares no step with the rule in `detect`.
    """
    shapes, borders = part.shapes, part.borders
    size = np.array(np.ptp(part.vertices, axis=0).max())

    def beside(faces: ndarray) -> ndarray:
        return np.unique(borders.face[np.isin(borders.edge, borders.edge[np.isin(borders.face, faces)])])

    left, bores = set(np.flatnonzero((shapes.kind == CYLINDER) & (shapes.outward < 0))), []
    while left:
        first = min(left)
        faces, grown = np.zeros(0, int), np.array([first])
        while len(grown) > len(faces):
            faces, near = grown, beside(grown)
            grown = np.union1d(faces, near[coincide(shapes[near], shapes[near * 0 + first], size)])
        left -= set(faces)
        origin, axis, radius = shapes.origin[first], shapes.axis[first], shapes.radius[first]
        corners = (part.vertices[part.triangles[np.isin(part.triangle_face, faces)]] - origin) @ (
            np.array([1, 1j]) @ frame(axis)
        )
        angles = np.angle(corners[:, :, None] / np.exp(1j * np.linspace(0.001, 2 * np.pi, 360)))
        if not ((angles.min(1) <= 0) & (angles.max(1) >= 0) & (np.ptp(angles, axis=1) < 2)).any(0).all():
            continue
        # Across a floor, blended or not, a groove's wall faces a post on the same axis, at its own height.
        near = beside(beside(beside(beside(faces))))
        posts = near[
            (shapes.kind[near] == CYLINDER) & (shapes.outward[near] > 0) & (shapes.radius[near] < radius)
        ]
        posts = posts[
            (norm(across(shapes.origin[posts] - origin, axis)) < 1e-3)
            & (abs(dot(shapes.axis[posts], axis)) > 0.9999)
        ]
        own, other = (part.vertices[np.isin(part.vertex_face, each)] @ axis for each in (faces, posts))
        if not (len(posts) and min(own.max(), other.max()) > max(own.min(), other.min()) + 1e-6):
            bores.append((faces, 2 * radius))
    return bores


def score_holes(analyses: Iterable[PartAnalysis]) -> Scores:
    """Each diameter that a hole states, counterbores too, against the true bores. The network gives only labels."""
    counts = np.zeros((2, 3))  # right, said, true
    for analysis in analyses:
        bores, part = true_bores(analysis.part), analysis.part
        unmatched = list(range(len(bores)))
        for hole in (
            each
            for each in analysis.features
            if each.label.endswith("hole") and each.score >= DEFAULT_THRESHOLD
        ):
            for key in {"diameter", "counterbore_diameter", "far_counterbore_diameter"} & set(hole.size):
                same = [
                    n
                    for n in unmatched
                    if bores[n][0][0] in hole.faces and abs(bores[n][1] - hole.size[key]) < 1e-3
                ]
                unmatched = [n for n in unmatched if n not in same]
                counts[0, :2] += len(same), max(len(same), 1)
        surface = analysis.prepared.graph.surfaces.of_face
        said = np.char.endswith(analysis.network_labels(), "hole") & (part.shapes.kind == CYLINDER)
        counts[1, :2] += sum(said[faces[0]] for faces, _ in bores), len(set(surface[said]))
        counts[:, 2] += len(bores)
    return {
        name: {
            "bores": int(true),
            "precision": 100 * right / max(said, 1),
            "recall": 100 * right / max(true, 1),
            "F1": 200 * right / max(said + true, 1),
        }
        for name, (right, said, true) in zip(("NIST holes", "NIST holes, network alone"), counts)
    }
