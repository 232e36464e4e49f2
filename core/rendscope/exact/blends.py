"""Chamfers and fillets that run along an outline.

A view draws one as a narrow band. No sweep makes it where the outline bends, and the search would rather hollow the
solid out than leave a long line unexplained. So only one side of such a band has to be accounted for.
"""

import numpy as np
import shapely
from numpy import ndarray

from rendscope.exact.evidence import Evidence, Projection
from rendscope.exact.views import Role
from rendscope.geometry import sweeps
from rendscope.geometry.sweeps import END, RADIUS, START

_WIDEST = 0.06  # of the object's longest side
_SAME_WIDTH = 0.85, 1.25  # a band's width over its blend's; it is wider at a mitre
_LARGEST_HOLE = 0.1  # of the longest side: the chamfer round a smaller circle is found as a cone


def blend_lines(evidence: Evidence, projection: Projection) -> ndarray:
    """(E,) whether each edge runs across a band, or along it on the side of the larger face."""
    drawn, regions, tolerance = projection.drawn, projection.visible[0], evidence.tolerance
    sizes = np.hstack([_corner_sizes(other, evidence) for other in evidence.beside(projection.axis)])
    if not (len(sizes) and regions):
        return np.zeros(len(drawn.edges), bool)
    shapes = shapely.buffer([projection.shape_of(region) for region in regions], 0)
    pieces, owner = shapely.get_parts(shapes, return_index=True)
    widths, whole = np.zeros((len(shapes), 1)), ~shapely.is_empty(pieces)
    np.maximum.at(
        widths[:, 0],
        owner[whole],
        2 * shapely.length(shapely.maximum_inscribed_circle(pieces[whole], tolerance / 4)),
    )
    is_band = (
        (widths > _SAME_WIDTH[0] * sizes - tolerance) & (widths < _SAME_WIDTH[1] * sizes + tolerance)
    ).any(1)
    hatched = {id(region) for region in projection.hatching[0]}
    is_band &= [id(region) not in hatched and not _is_round_a_hole(region[0], evidence) for region in regions]

    middles = sweeps.points_on(drawn.edges, 0.5)
    aside, tree = sweeps.offsets_from(drawn.edges, middles)[1] * tolerance / 2, shapely.STRtree(shapes)
    sides = np.full((2, len(middles)), -1)  # the last row of the arrays below stands for the paper
    for side, sign in zip(sides, (1, -1), strict=True):
        edge, region = tree.query(shapely.points(middles + sign * aside), "within")
        side[edge] = region
    is_band, areas = (
        np.append(is_band, False),
        np.array([*(sweeps.area(region[0]) for region in regions), -1]),
    )
    along = (is_band[sides].sum(0) == 1) & (drawn.roles == Role.OUTLINE)
    band, beyond = np.where(is_band[sides[0]], sides, sides[::-1])[:, along]
    largest, least = np.full(len(areas), -np.inf), np.full(len(areas), np.inf)
    np.maximum.at(largest, band, areas[beyond])
    np.minimum.at(least, band, areas[beyond])
    spare = is_band[sides].all(0) & (sweeps.chords(drawn.edges) < 1.5 * sizes.max() + tolerance)
    spare[along] = (areas[beyond] == largest[band]) & (largest > least)[band]
    return spare & (drawn.roles == Role.OUTLINE)


def _corner_sizes(projection: Projection, evidence: Evidence) -> ndarray:
    """The legs of the small chamfers that a view shows end on, and the radii of its small quarter circles."""
    drawn, sizes = projection.drawn, [np.zeros(0)]
    for region in projection.visible[0]:
        edges = np.vstack(region)
        legs = abs(edges[:, END] - edges[:, START])
        is_corner = (np.ptp(legs, axis=1) < 1.5 * drawn.tolerance) & (legs.min(1) > 1.5 * drawn.tolerance)
        is_corner &= (edges[:, RADIUS] == 0) | (abs(abs(edges[:, RADIUS]) - legs[:, 0]) < drawn.tolerance)
        is_corner &= ~np.isin(abs(edges[:, RADIUS]), projection.circles[:, 2])
        sizes.append(legs[is_corner & (legs[:, 0] < _WIDEST * evidence.size)].mean(1))
    return np.unique(np.hstack(sizes))


def _is_round_a_hole(loop: ndarray, evidence: Evidence) -> bool:
    return bool(0 < loop[0, RADIUS] < _LARGEST_HOLE * evidence.size and (loop[:, 4:] == loop[0, 4:]).all())
