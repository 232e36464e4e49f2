"""Pockets and passages where the exact geometry leaves no doubt: a closed ring of flat walls that no other cut meets.

The network learnt from parts with a few dozen features, and loses its bearings among hundreds of small ones.
"""

import numpy as np
from numpy import ndarray

from rendscope.geometry.part import PLANE
from rendscope.geometry.space import cross, unit
from rendscope.hypergraph.chains import components
from rendscope.hypergraph.solid.prepared import Prepared
from rendscope.hypergraph.solid.surfaces import PARALLEL
from rendscope.ragged import rows_by

# By the number of walls: the name, and the cosines that any two walls may make. A triangle may have any.
_OUTLINES = {3: ("triangular", None), 4: ("rectangular", [0, 1]), 6: ("6sides", [0.5, 1])}


def find_prisms(prepared: Prepared) -> list[tuple[str, ndarray]]:
    """Each one's label and surfaces."""
    shapes, (whole, _, valley, _) = prepared.graph.surfaces.shapes, prepared.links.shared.T
    touching, valleys = prepared.links.pairs[whole > 0], prepared.links.pairs[valley > 0.99 * whole]
    neighbours, in_valley = (
        np.bincount(pairs.ravel(), minlength=len(shapes)) for pairs in (touching, valleys)
    )
    found = []
    for members in rows_by(components(len(shapes), *valleys.T)):
        if not 3 <= len(members) <= 7 or (shapes.kind[members] != PLANE).any():
            continue
        cosines = abs(shapes.axis[members] @ shapes.axis[members].T)
        is_floor = (cosines < PARALLEL).sum(1) == len(members) - 1
        walls, floors = members[~is_floor], int(is_floor.sum())
        if (
            len(walls) not in _OUTLINES
            or (neighbours[walls] != 4).any()
            or (in_valley[walls] != 2 + floors).any()
        ):
            continue
        (name, allowed), normals = _OUTLINES[len(walls)], shapes.axis[walls]
        along = unit(cross(normals[0], normals[abs(normals @ normals[0]).argmin()]))
        misfit = abs(abs(normals @ normals.T)[..., None] - allowed).min(2).max() if allowed else 0
        if max(misfit, abs(normals @ along).max()) < PARALLEL:
            found.append((f"{name}_{'pocket' if floors else 'passage'}", members))
    return found
