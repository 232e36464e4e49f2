"""What the inspector and the status bar say of a choice."""

import numpy as np
from numpy.typing import ArrayLike

from rendscope.geometry.part import CONE, CYLINDER, SPHERE, SURFACE_NAMES, TORUS
from rendscope.recognition.cuts import Feature, millimetres, name_of
from rendscope_app.parts.look import Choice, Look

Facts = list[tuple[str, str]]
_MOST_FACES = 24


def facts_of(look: Look, choice: Choice) -> tuple[str, Facts]:
    """A title, and named values."""
    results = look.results
    if results and choice.features:
        first, count = results.analysis.features[choice.features[0]], len(choice.features)
        if count == 1:
            return _capital(first.caption), _feature(first)
        return f"{count} × {first.caption}", [("Faces", _numbers(look.chosen_faces()))]
    facts, title = _face(look, choice.face), f"Face {choice.face}"
    if results and choice.node is not None:
        title = f"Node {choice.node} on face {choice.face}"
        facts.append(("At", _point(results.analysis.prepared.graph.nodes[choice.node])))
    elif results and choice.fragment is not None:
        cloud, row, title = results.cloud, choice.fragment, f"A fragment on face {choice.face}"
        mix = (f"{weight:.2f} × node {node}" for node, weight in zip(cloud.nodes[row], cloud.weights[row]))
        facts += [
            ("At", _point(cloud.points[row])),
            ("u, v", _point(cloud.uv[row])),
            ("From", " + ".join(mix)),
        ]
    if results and (number := look.feature_at(choice.face)) is not None:
        feature = results.analysis.features[number]
        return title, [("Feature", feature.caption), *facts, *_feature(feature)]
    return title, facts


def _face(look: Look, face: int) -> Facts:
    assert look.body
    part = look.body.part
    kind, radius = part.shapes.kind[face], part.shapes.radius[face]
    words = SURFACE_NAMES[kind]
    if kind in (CYLINDER, SPHERE):
        words += f" Ø{millimetres(2 * radius)}"
    elif kind in (TORUS, CONE):
        words += f" R{millimetres(radius)}" if kind == TORUS else f" of {2 * np.degrees(radius):.4g}°"
    facts = [("Surface", words)]
    if len(faces := look.faces_with(face)) > 1:
        facts.append(("Split into", f"faces {_numbers(faces)}"))
    if look.results and (surface := look.surface_of(face)) >= 0:
        chances, classes = look.results.analysis.chances[surface], look.results.analysis.classes
        likely = [n for n in np.argsort(-chances)[:3] if chances[n] >= 0.02]
        facts.append(("Network", ", ".join(f"{name_of(classes[n])} {chances[n]:.2f}" for n in likely)))
    return facts


def _feature(feature: Feature) -> Facts:
    sizes = [
        (_capital(name.replace("_", " ")), f"{value:.6g}{'°' if name.endswith('angle') else ' mm'}")
        for name, value in feature.size.items()
    ]
    return [
        *sizes,
        ("Position", _point(feature.position)),
        ("Direction", _point(feature.direction)),
        ("Faces", _numbers(feature.faces)),
        ("Score", f"{feature.score:.2f}"),
    ]


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def _point(values: ArrayLike) -> str:
    return ", ".join(f"{value:.10g}" for value in np.asarray(values).round(3) + 0)


def _numbers(values: ArrayLike) -> str:
    numbers = np.asarray(values).tolist()
    return ", ".join(map(str, numbers[:_MOST_FACES])) + " …" * (len(numbers) > _MOST_FACES)
