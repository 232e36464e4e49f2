"""What each view says, in the object's own axes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely
from numpy import ndarray

from rendscope.exact.arrangement import Arrangement, Loops, arranged, as_polygon
from rendscope.exact.snapping import axis_of, roughness, snapped, to_profile
from rendscope.exact.views import Role, View
from rendscope.geometry import sweeps
from rendscope.geometry.sweeps import CENTRE, RADIUS, other_axes

_MOST = 0.97
_ROUND = np.radians(100)  # an arc that turns further than a corner's fillet may be part of a cylinder


@dataclass(frozen=True, eq=False)
class Projection:
    """A view, in the coordinates of a profile along its axis."""

    view: View
    drawn: Arrangement

    @cached_property
    def axis(self) -> int:
        return axis_of(self.view)

    @cached_property
    def side(self) -> int:
        """1 if its viewer is at the axis's high end, or -1."""
        return round(self.view.frame[2, self.axis])

    @cached_property
    def shows_hidden(self) -> bool:
        return bool((self.drawn.roles == Role.HIDDEN).any())

    @cached_property
    def visible(self) -> tuple[list[Loops], list[ndarray]]:
        """The regions between its outlines, and the outer loop of each group of them."""
        return self.drawn.regions(self.drawn.roles == Role.OUTLINE)

    @cached_property
    def silhouette(self) -> ndarray | None:
        return max(self.visible[1], key=sweeps.area, default=None)

    @cached_property
    def box(self) -> ndarray:
        """(2, 2) around its silhouette, or around all its lines if the silhouette is broken."""
        whole = sweeps.bounds(self.drawn.edges)
        closed = whole if self.silhouette is None else sweeps.bounds(self.silhouette)
        return closed if (np.ptp(closed, axis=0) > np.ptp(whole, axis=0) / 2).all() else whole

    @cached_property
    def is_closed(self) -> bool:
        """Whether its silhouette holds nearly all of its outlines, as it does unless it has a gap."""
        if self.silhouette is None:
            return False
        outlines = self.drawn.edges[self.drawn.roles == Role.OUTLINE]
        middles = shapely.points(sweeps.points_on(outlines, 0.5))
        within = shapely.dwithin(self.shape_of((self.silhouette,)), middles, self.drawn.tolerance)
        return bool(np.average(within, weights=sweeps.chords(outlines)) > _MOST)

    @cached_property
    def thread_ends(self) -> ndarray:
        """(E,) whether each edge is part of the line across a thread's end, at which its thin roots stop."""
        drawn = self.drawn
        thin = np.isin(
            np.arange(drawn.nodes.max() + 1),
            drawn.nodes[(drawn.roles == Role.THIN) & (drawn.edges[:, RADIUS] == 0)],
        )
        ends = (drawn.roles != Role.THIN) & (drawn.edges[:, RADIUS] == 0)
        stops = np.bincount(
            drawn.source, ends * (thin & (np.bincount(drawn.nodes.ravel()) == 3))[drawn.nodes].sum(1)
        )
        return (stops == 4)[drawn.source]

    @cached_property
    def circles(self) -> ndarray:
        """(N, 4) the centre, the radius and the drawn angle of each circle of which enough is drawn."""
        arcs = self.drawn.edges[(self.drawn.edges[:, RADIUS] != 0) & (self.drawn.roles != Role.THIN)]
        circles, which = np.unique(
            np.column_stack([arcs[:, CENTRE], abs(arcs[:, RADIUS])]), axis=0, return_inverse=True
        )
        turned = np.bincount(which, abs(sweeps.turns(arcs)), len(circles))
        return np.column_stack([circles, turned])[turned > _ROUND]

    @cached_property
    def hatching(self) -> tuple[list[Loops], list[Loops]]:
        """A section's hatched regions, and those that are large enough to have shown hatching and do not."""
        regions, hatch = self.visible[0], self.view.curves[self.view.roles == Role.HATCH]
        if not (self.view.section and len(hatch) and regions):
            return [], []
        rows, shares = np.arange(len(hatch)).repeat(4), np.tile([0.2, 0.4, 0.6, 0.8], len(hatch))
        points = shapely.points(hatch.transformed(to_profile(self.view)).at(rows, shares))
        shapes = [self.shape_of(region) for region in regions]
        point, region = shapely.STRtree(shapes).query(points, "within")
        ink, areas = np.bincount(region, hatch.lengths()[rows[point]] / 4, len(shapes)), shapely.area(shapes)
        if not ink.any():
            return [], []
        spacing = areas[ink.argmax()] / ink.max()
        hatched = ink * spacing > 0.3 * areas
        bare = ~hatched & (areas > spacing**2)
        return [regions[row] for row in np.flatnonzero(hatched)], [
            regions[row] for row in np.flatnonzero(bare)
        ]

    def shape_of(self, region: Loops) -> shapely.Polygon:
        outer, *holes = (as_polygon(loop, self.drawn.tolerance).exterior for loop in region)
        return shapely.Polygon(outer, holes)

    def along(self, axis: int, edges: ndarray | None = None) -> ndarray:
        """Its edges with another axis as their x, and the remaining one as their y."""
        edges = self.drawn.edges if edges is None else edges
        if other_axes(self.axis)[0] == axis:
            return edges
        return edges[:, [1, 0, 3, 2, 5, 4, 6]] * [1, 1, 1, 1, 1, 1, -1]


@dataclass(frozen=True)
class Evidence:
    projections: list[Projection]
    tolerance: float

    @cached_property
    def box(self) -> ndarray:
        """(2, 3) around the object."""
        boxes = np.full((len(self.projections), 2, 3), np.nan)
        for box, projection in zip(boxes, self.projections, strict=True):
            box[:, other_axes(projection.axis)] = projection.box
        return np.array([np.nanmin(boxes[:, 0], 0), np.nanmax(boxes[:, 1], 0)])

    @cached_property
    def size(self) -> float:
        return float(np.ptp(self.box, axis=0).max())

    @cached_property
    def room(self) -> ndarray:
        """(2, 3) a box that clears the object, where cuts from outside begin."""
        return self.box + self.size * np.array([[-0.4], [0.4]])

    @cached_property
    def shows_hidden(self) -> bool:
        return any(projection.shows_hidden for projection in self.projections)

    def facing(self, axis: int) -> list[Projection]:
        return [projection for projection in self.projections if projection.axis == axis]

    def beside(self, axis: int) -> list[Projection]:
        return [projection for projection in self.projections if projection.axis != axis]

    def circles(self, axis: int) -> ndarray:
        """(N, 3) the centre and radius of each circle about this axis, by centre and then by radius."""
        found = [projection.circles[:, :3] for projection in self.facing(axis)]
        return np.unique(np.vstack([np.zeros((0, 3)), *found]), axis=0)


def evidence_of(views: Sequence[View], tolerance: float) -> Evidence:
    """Views that draw no outline are left out."""
    tolerance = max(tolerance, roughness(views, tolerance))
    drawings = [
        (view, arranged(edges, roles, tolerance))
        for view, (edges, roles) in zip(views, snapped(views, tolerance), strict=True)
        if (roles == Role.OUTLINE).any()
    ]
    return Evidence([Projection(view, drawn) for view, drawn in drawings if len(drawn.edges)], tolerance)
