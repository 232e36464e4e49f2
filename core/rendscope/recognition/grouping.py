"""From a class for each surface to features."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy import ndarray
from scipy.sparse import csr_array

from rendscope.geometry.part import CONE, CYLINDER, FREE_FORM, PLANE, TORUS, Shapes
from rendscope.hypergraph.chains import components
from rendscope.hypergraph.solid.prepared import Prepared
from rendscope.hypergraph.solid.surfaces import coincide
from rendscope.ragged import rows_by
from rendscope.recognition.bores import Bores
from rendscope.recognition.cuts import STOCK, UNKNOWN, Feature, like_features
from rendscope.recognition.prisms import find_prisms
from rendscope.recognition.sizes import DRAFT, measure

# Surfaces that are this surely of one feature share their opinions of what it is.
_SURELY = 0.9
# Under this chance for its best class, a cut is called unknown.
_LEAST_CHANCE = 0.35
# Shares of the area of a feature with flat walls. Rounded corners and islands make up the rest.
_LEAST_FLAT, _MOST_ASKEW = 0.25, 0.05


def find_features(
    prepared: Prepared, chances: ndarray, together: ndarray, classes: Sequence[str]
) -> list[Feature]:
    """`chances` is (S, classes), and `together` (L,) the chance that two linked surfaces are of one feature."""
    surfaces, (a, b), names = prepared.graph.surfaces, prepared.links.pairs.T, np.array(classes)
    count, stock = len(surfaces), classes.index(STOCK)
    label = chances.argmax(1)
    label = np.where(chances[:, stock] < 0.5, np.argmax(chances * (names != STOCK), 1), label)
    label[is_loose_sheet(prepared)] = stock
    breaks = np.isin(names[label], ("round", "chamfer"))
    cut = (label != stock) & ~breaks
    sure = cut[a] & cut[b] & (together > _SURELY)
    pool = components(count, a[sure], b[sure])
    pooled = np.zeros_like(chances)
    np.add.at(pooled, pool, chances)
    label[cut] = np.argmax(pooled[pool[cut]] * ~np.isin(names, ("round", "chamfer", STOCK)), 1)

    proven, owner = Bores(prepared).find() + find_prisms(prepared), np.full(count, -1)
    for number, (_, members) in enumerate(proven):
        owner[members] = number
    # What the network puts with a proven hole, such as a free-form blend at its mouth, joins it.
    holes, touching = np.char.endswith(names[label], "hole"), prepared.links.shared[:, 0] > 0
    for here, there in ((a, b), (b, a)) * 2:
        joins = (
            touching & (together > 0.5) & (owner[here] < 0) & (owner[there] >= 0) & holes[here] & holes[there]
        )
        joins &= surfaces.shapes.kind[here] != CYLINDER
        owner[here[joins]] = owner[there[joins]]

    free = (owner < 0) & (label != stock)
    joined = (
        free[a] & free[b] & (label[a] == label[b]) & np.where(breaks[a], _runs_on(prepared), together > 0.5)
    )
    piece = np.where(free, len(proven) + components(count, a[joined & touching], b[joined & touching]), owner)
    # The pieces of one cone or torus are one turned edge, whatever lies between them.
    apart = joined & ~touching & ~(breaks[a] & np.isin(surfaces.shapes.kind[a], (CONE, TORUS)))
    joined[apart] = _parted_by_a_cut(prepared, piece, apart)
    group = np.where(free, len(proven) + components(count, a[joined], b[joined]), owner)
    of_face = np.r_[group, -1][surfaces.of_face]
    features = []
    for number, members, faces in zip(np.unique(group[group >= 0]), rows_by(group), rows_by(of_face)):
        mean = chances[members].mean(0)
        said = name = str(names[mean.argmax() if number < len(proven) else label[members[0]]])
        chance, is_cut = float(mean[classes.index(name)]), 1 - float(mean[stock])
        # A cut that is surely there stays above the threshold, even if its class is in some doubt.
        score = (chance * is_cut) ** 0.5
        if number < len(proven):
            name, score = proven[number][0], 1.0
        elif chance < _LEAST_CHANCE or not _could_be(name, surfaces.shapes[members], surfaces.area[members]):
            name, score = UNKNOWN, is_cut
        size, position, direction = measure(prepared.graph, name, members)
        # Nine digits drop the noise of arithmetic, and keep all that a file holds.
        sizes = {key: float(f"{value:.9g}") for key, value in size.items()}
        x, y, z, u, v, w = (np.r_[position, direction].round(9) + 0).tolist()
        features.append(Feature(name, score, tuple(faces.tolist()), sizes, (x, y, z), (u, v, w), said))
    return [features[row] for rows in like_features(features).values() for row in rows]


def is_loose_sheet(prepared: Prepared) -> ndarray:
    """(S,) in a body whose borders are mostly open, or that has none. No cut can be told in it."""
    graph, body = prepared.graph, prepared.graph.surfaces.body
    open_less_shared = np.where(graph.sides.min(1) < 0, 1, -1) * graph.edges.length
    return np.bincount(body[graph.sides.max(1)], open_less_shared, body.max() + 1)[body] >= 0


def _parted_by_a_cut(prepared: Prepared, piece: ndarray, rows: ndarray) -> ndarray:
    """For these links: does some third piece touch both ends? Like slots side by side have only stock between."""
    ends = piece[prepared.links.pairs]
    touching = ends[(prepared.links.shared[:, 0] > 0) & (ends >= 0).all(1) & (ends[:, 0] != ends[:, 1])]
    count = piece.max() + 1
    beside = csr_array((np.ones(len(touching)), touching.T), shape=(count, count))
    beside = beside + beside.T
    return (beside[ends[rows, 0]] * beside[ends[rows, 1]]).sum(1) > 0


def _could_be(label: str, shapes: Shapes, area: ndarray) -> bool:
    """Other cuts may take any of a feature's faces away, but what is left must have its class's shape."""
    if label.endswith(("hole", "Oring")):
        turned = np.isin(shapes.kind, (CYLINDER, CONE, TORUS))
        return bool((turned & ((shapes.outward < 0) | (label == "Oring"))).any())
    flat = shapes.kind == PLANE
    if not label.startswith(("rectangular", "triangular", "6sides")):
        return True
    if area[flat].sum() < _LEAST_FLAT * area.sum():
        return False
    # Triangles and hexagons that overlap may be taken for one feature, so only right angles are checked.
    normals, area = shapes.axis[flat], area[flat]
    angles = np.arccos(abs(normals @ normals[np.argsort(-area)[:3]].T).clip(max=1))
    askew = (np.minimum(angles, np.pi / 2 - angles) > 2 * DRAFT).any(1)
    return not label.startswith("rectangular") or area[askew].sum() <= _MOST_ASKEW * area.sum()


def _runs_on(prepared: Prepared) -> ndarray:
    """(L,) whether a round or a chamfer goes on from one surface to the other."""
    surfaces, links = prepared.graph.surfaces, prepared.links
    a, b = (surfaces.shapes[side] for side in links.pairs.T)
    alike = (abs(a.radius - b.radius) <= 0.01 * a.radius) | np.isin([a.kind, b.kind], (CONE, FREE_FORM)).any(
        0
    )
    return ((links.shared[:, 3] > links.shared[:, 0] / 2) & alike) | coincide(
        a, b, surfaces.size[links.pairs[:, 0]]
    )
