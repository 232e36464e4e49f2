"""The picked face in its parameter space, with its nodes, Delaunay triangles and fragments."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pyqtgraph as pg
from numpy import ndarray
from PySide6.QtCore import QPointF, Signal

from rendscope.geometry.plane import as_complex, as_points
from rendscope_app.parts.look import Choice, Look
from rendscope_app.parts.opened import Body, PartResults
from rendscope_app.parts.picking import choice_on
from rendscope_app.theme import Theme, rgb
from rendscope_app.views.items import Dots, Pens, Strokes
from rendscope_app.views.plane_view import PlaneView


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

    def __init__(self, look: Look, theme: Theme) -> None:
        super().__init__(pg.ViewBox(enableMenu=False))
        self._look, self._marker = look, Pens()
        self.chart: Chart | None = None
        self.set_theme(theme)
        self.scene().sigMouseClicked.connect(self._clicked)
        self.scene().sigMouseMoved.connect(lambda place: self.hovered.emit(self.pick(place)))
        look.content_changed.connect(self._forget)
        look.changed.connect(self._draw)
        look.chosen.connect(self._follow)

    def set_theme(self, theme: Theme) -> None:
        self._theme = theme
        self.setBackground(theme.paper)
        self._draw()

    def _forget(self) -> None:
        self.chart = None

    def _follow(self) -> None:
        """With nothing picked it keeps its face, or shows the largest."""
        look = self._look
        if look.body and look.results:
            surface = look.surface_of(look.choice.face) if look.choice else -1
            if surface < 0:
                largest = look.results.analysis.prepared.graph.surfaces.area.argmax()
                surface = self.chart.surface if self.chart else int(largest)
            if self.chart is None or self.chart.surface != surface:
                self.chart = Chart.of(look.body, look.results, surface)
                self.fit()
        self._draw()

    def _face(self, chart: Chart) -> int:
        look = self._look
        assert look.results
        if look.choice and look.surface_of(look.choice.face) == chart.surface:
            return look.choice.face
        return int(np.argmax(look.results.analysis.prepared.graph.surfaces.of_face == chart.surface))

    def _draw(self) -> None:
        self.box.clear()
        chart, theme, choice = self.chart, self._theme, self._look.choice
        if chart is None:
            self.described.emit("")
            return
        colours = self._look.fragment_colours(theme)
        tint = (
            0.45 * rgb(theme.accent) + 0.55 * rgb(theme.paper)
            if colours is None
            else colours[chart.fragments]
        )
        corners = chart.corners.reshape(-1, 2)
        sides = np.stack([corners, np.roll(chart.corners, 1, 1).reshape(-1, 2)], 1)
        for item in (
            Dots(chart.places, tint, 0.6 * chart.spacing, (1, 5)),
            Strokes(sides, [theme.muted]),
            Strokes(chart.rims, [theme.text], width=2),
            Dots(corners, rgb(theme.text), 1, (3.5, 3.5)),
            self._marker,
        ):
            self.box.addItem(item)
        node, fragment = (choice.node, choice.fragment) if choice else (None, None)
        picked = np.vstack([corners[chart.nodes == node], chart.places[chart.fragments == fragment]])
        self._marker.set_lines([(np.repeat(picked[:, None], 2, 1), theme.selected, 11)])
        self.described.emit(
            f"Face {self._face(chart)}{', unrolled' * bool(chart.closed)} · "
            f"{len(set(chart.nodes)):,} nodes · {len(chart.corners):,} triangles"
        )

    def pick(self, place: QPointF) -> Choice | None:
        if (chart := self.chart) is None:
            return None
        point, pixel = np.array(self.box.mapSceneToView(place).toTuple()), self.box.viewPixelSize()[0]
        node_gaps, gaps = (
            np.linalg.norm(each.reshape(-1, 2) - point, axis=1) for each in (chart.corners, chart.places)
        )
        near = gaps <= max(chart.spacing, 4 * pixel)
        choice = choice_on(
            self._face(chart), chart.nodes, node_gaps / pixel, chart.fragments[near], gaps[near]
        )
        return None if choice.node is None and choice.fragment is None else choice

    def _clicked(self, event: pg.GraphicsScene) -> None:
        if self.chart:
            self._look.choose(self.pick(event.scenePos()) or Choice(self._face(self.chart)))

    def fit(self) -> None:
        if self.chart:
            points = np.vstack(
                [self.chart.rims.reshape(-1, 2), self.chart.corners.reshape(-1, 2), self.chart.places]
            )
            x, y = np.maximum(abs(points).max(0), 0.01)
            self.box.setRange(xRange=(-x, x), yRange=(-y, y), padding=0.08)
