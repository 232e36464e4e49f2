"""The picked face in its parameter space, with its nodes, Delaunay triangles and fragments."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pyqtgraph as pg
from numpy import ndarray
from PySide6.QtCore import QPointF, Signal

from rendscope.geometry.plane import as_complex, as_points
from rendscope_app.kinds.part.body import Body, PartResults
from rendscope_app.kinds.part.layers import appearance_of, pick_among
from rendscope_app.kinds.part.view_model import PartViewModel
from rendscope_app.model.selection import Pick
from rendscope_app.ui.items import Dots, Pens, Strokes
from rendscope_app.ui.plane_view import PlaneView
from rendscope_app.ui.pointing import PICK_PIXELS
from rendscope_app.ui.segments import as_dots
from rendscope_app.ui.theme import Theme, blend, rgb


@dataclass(frozen=True)
class Chart:
    """One surface, flat and one unit across. What crosses the seam of a closed one is drawn whole, on one side."""

    surface: int
    rims: ndarray  # (R, 2, 2)
    corners: ndarray  # (T, 3, 2) of the Delaunay triangles
    nodes: ndarray  # (3 T,)
    places: ndarray  # (Q, 2)
    fragments: ndarray  # (Q,)
    spacing: float
    closed: bool

    @staticmethod
    def of(body: Body, results: PartResults, surface: int) -> Chart:
        from rendscope.hypergraph.solid.charts import wrap

        graph, part, cloud = results.analysis.prepared.graph, body.part, results.cloud
        period, members = np.array([graph.charts.period[surface], 0]), graph.hyperedges
        rims = body.rims_of(np.flatnonzero(graph.surfaces.of_face == surface)).ravel()
        outline = graph.charts.flatten(np.full(len(rims), surface), part.vertices[rims], part.uv[rims])
        triangles = graph.triangles[members.surface[graph.triangles[:, 0]] == surface]
        fragments = np.arange(*np.searchsorted(cloud.surface, [surface, surface + 1]))
        # The seam goes where the surface leaves the widest gap.
        turns = np.sort(wrap(cloud.uv[fragments], period)[:, 0])
        gaps = np.diff(np.r_[turns, turns[0] + period[0]])
        middle = np.array([turns[gaps.argmax()] + (gaps.max() + period[0]) / 2, 0])

        def unrolled(shapes: ndarray) -> ndarray:
            shapes = shapes[:, :1] + wrap(shapes - shapes[:, :1], period)
            centres = shapes.mean(1, keepdims=True)
            return shapes - centres + wrap(centres - middle, period)

        every = [
            unrolled(each)
            for each in (outline.reshape(-1, 2, 2), members.coordinates[triangles], cloud.uv[fragments, None])
        ]
        if len(rims) and not period.any():  # a flat face has no up, so its longest border is laid level
            sides = (every[0][:, 1] - every[0][:, 0]) @ [1, 1j]
            turn = np.exp(-1j * (np.angle(sides[abs(sides).argmax()]) % np.pi))
            every = [as_points(as_complex(each) * turn) for each in every]
            if np.diff(np.ptp(every[0], axis=(0, 1))) > 0:  # the inset is wider than it is high
                every = [as_points(as_complex(each) * 1j) for each in every]
        points = np.vstack([each.reshape(-1, 2) for each in every])
        side = np.ptp(points, axis=0).max() or 1
        lines, corners, places = ((each - (points.min(0) + points.max(0)) / 2) / side for each in every)
        spacing = (graph.surfaces.area[surface] / len(fragments)) ** 0.5 / side
        nodes = members.node[triangles].ravel()
        return Chart(
            surface, lines, corners, nodes, places[:, 0], fragments, spacing, gaps.max() < 0.1 * period[0]
        )


class ChartView(PlaneView):
    hovered = Signal(object)
    described = Signal(str)

    def __init__(self, model: PartViewModel, theme: Theme) -> None:
        super().__init__(pg.ViewBox(enableMenu=False), theme)
        self._model, self._face = model, 0
        self.chart: Chart | None = None
        self.scene().sigMouseClicked.connect(self._clicked)
        self.scene().sigMouseMoved.connect(lambda place: self.hovered.emit(self.pick(place)))
        self.box.sigResized.connect(self.fit)
        model.state.arriving.connect(self._forget)
        model.changed.connect(self.rebuild)
        model.state.selection_changed.connect(self._follow)

    def _forget(self) -> None:
        self.chart = None

    def _follow(self) -> None:
        """Show the selected face. With none selected, keep the last one, or begin with the largest."""
        if (document := self._model.document) and (results := document.results):
            surfaces = results.analysis.prepared.graph.surfaces
            usual = self._face if self.chart else int(np.argmax(surfaces.of_face == surfaces.area.argmax()))
            self._face = next(
                (each for each in self._model.chosen_faces if surfaces.of_face[each] >= 0), usual
            )
            if self.chart is None or self.chart.surface != document.surface_of(self._face):
                self.chart = Chart.of(document.body, results, document.surface_of(self._face))
                self.fit()
        self.rebuild()

    def rebuild(self) -> None:
        chart, theme, document = self.chart, self.theme, self._model.document
        if chart is None or document is None:
            self.set_group("chart", [])
            self.described.emit("")
            return
        colours, pick = appearance_of(document, theme).fragments, document.state.selection
        tint = blend(theme.accent, theme.paper, 0.45) if colours is None else colours[chart.fragments]
        corners = chart.corners.reshape(-1, 2)
        sides = np.stack([corners, np.roll(chart.corners, 1, 1).reshape(-1, 2)], 1)
        node, fragment = (pick.row if pick and pick.kind == kind else -1 for kind in ("node", "fragment"))
        picked = np.vstack([corners[chart.nodes == node], chart.places[chart.fragments == fragment]])
        items = [
            Dots(chart.places, tint, 0.6 * chart.spacing, (1, 5)),
            Strokes(sides, [theme.muted]),
            Strokes(chart.rims, [theme.text], width=2),
            Dots(corners, rgb(theme.text), 0.4 / len(corners) ** 0.5, (1.5, 3.5)),
            Pens((as_dots(picked), theme.selected, 11)),
        ]
        self.set_group("chart", items)
        unrolled = ", unrolled" if chart.closed else ""
        self.described.emit(f"{self._face}{unrolled} · {len(set(chart.nodes)):,} nodes")

    def pick(self, place: QPointF) -> Pick | None:
        if (chart := self.chart) is None:
            return None
        point, pixel, face = self.point_at(place), self.box.viewPixelSize()[0], self._face
        node = pick_among("node", face, chart.nodes, chart.corners.reshape(-1, 2), point, PICK_PIXELS * pixel)
        reach = max(chart.spacing, 4 * pixel)
        return node or pick_among("fragment", face, chart.fragments, chart.places, point, reach)

    def _clicked(self, event: pg.GraphicsScene) -> None:
        if self.chart:
            self._model.state.select(self.pick(event.scenePos()) or Pick("face", self._face))

    def fit(self) -> None:
        if chart := self.chart:
            points = np.vstack([chart.rims.reshape(-1, 2), chart.corners.reshape(-1, 2), chart.places])
            self.frame(np.outer([-1, 1], np.maximum(abs(points).max(0), 0.01)), padding=0.08)
