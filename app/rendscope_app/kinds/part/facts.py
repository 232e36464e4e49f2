"""What there is to say about a selection on a part."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from rendscope.geometry.part import CONE, CYLINDER, SPHERE, SURFACE_NAMES, TORUS
from rendscope.recognition.cuts import millimetres, name_of
from rendscope_app.model.review import ORIGINS, STATUSES
from rendscope_app.model.selection import Description, Facts, Pick, listed

if TYPE_CHECKING:
    from rendscope.workspace.part_review import ReviewedFeature
    from rendscope_app.kinds.part.document import PartDocument

_MOST_FACES = 24


def describe(document: PartDocument, pick: Pick) -> Description:
    results, faces = document.results, document.faces_of(pick)
    if pick.more:
        captions = {document.items[row].caption for row in pick.rows} if pick.kind == "item" else {"face"}
        title = f"{len(pick.rows)} × {captions.pop() if len(captions) == 1 else 'feature'}"
        return Description(title, [("Faces", listed(sorted(faces), _MOST_FACES))])
    if pick.kind == "item":
        return Description(_capital(document.items[pick.row].caption), _feature(document.items[pick.row]))
    facts, title = _face(document, faces[0]), f"Face {faces[0]}"
    if results and pick.kind == "node":
        title = f"Node {pick.row} on face {pick.on}"
        facts.append(("At", _point(results.analysis.prepared.graph.nodes[pick.row])))
    elif results and pick.kind == "fragment":
        cloud, row, title = results.cloud, pick.row, f"A fragment on face {pick.on}"
        mix = (f"{weight:.2f} × node {node}" for node, weight in zip(cloud.nodes[row], cloud.weights[row]))
        facts += [
            ("At", _point(cloud.points[row])),
            ("u, v", _point(cloud.uv[row])),
            ("From", " + ".join(mix)),
        ]
    if (number := document.item_of_face[faces[0]]) >= 0:
        facts = [("Feature", document.items[number].caption), *facts, *_feature(document.items[number])]
    return Description(title, facts)


def _face(document: PartDocument, face: int) -> Facts:
    part = document.body.part
    kind, radius = part.shapes.kind[face], part.shapes.radius[face]
    words = SURFACE_NAMES[kind]
    if kind in (CYLINDER, SPHERE):
        words += f" Ø{millimetres(2 * radius)}"
    elif kind in (TORUS, CONE):
        words += f" R{millimetres(radius)}" if kind == TORUS else f" of {2 * np.degrees(radius):.4g}°"
    facts = [("Surface", words)]
    if len(faces := document.faces_with(face)) > 1:
        facts.append(("Split into", f"faces {listed(faces.tolist(), _MOST_FACES)}"))
    if document.results and (surface := document.surface_of(face)) >= 0:
        chances, classes = document.results.analysis.chances[surface], document.results.analysis.classes
        likely = [n for n in np.argsort(-chances)[:3] if chances[n] >= 0.02]
        facts.append(("Network", ", ".join(f"{name_of(classes[n])} {chances[n]:.2f}" for n in likely)))
    return facts


def _feature(feature: ReviewedFeature) -> Facts:
    sizes = [
        (_capital(name.replace("_", " ")), f"{value:.6g}{'°' if name.endswith('angle') else ' mm'}")
        for name, value in feature.size.items()
    ]
    return [
        *sizes,
        ("Position", _point(feature.position)),
        ("Direction", _point(feature.direction)),
        ("Faces", listed(feature.faces, _MOST_FACES)),
        ("Score", f"{feature.score:.2f}, found by {ORIGINS[feature.origin]}"),
        ("Review", STATUSES[feature.status]),
    ]


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def _point(values: ArrayLike) -> str:
    return ", ".join(f"{value:.10g}" for value in np.asarray(values).round(3) + 0)
