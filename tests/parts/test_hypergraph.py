import numpy as np
import pytest
from OCP.BRepAlgoAPI import BRepAlgoAPI_Common
from OCP.BRepBuilderAPI import BRepBuilderAPI_NurbsConvert
from OCP.BRepPrimAPI import BRepPrimAPI_MakeCylinder, BRepPrimAPI_MakeSphere, BRepPrimAPI_MakeTorus
from OCP.gp import gp_Ax2, gp_Dir, gp_Pnt
from OCP.ShapeUpgrade import ShapeUpgrade_ShapeDivideClosed
from scipy.spatial import KDTree

import rendscope
from rendscope.geometry.part import CYLINDER
from rendscope.hypergraph.graph import Hypergraph
from rendscope.hypergraph.solid import delaunay
from rendscope.hypergraph.solid.fragments import rasterize_solid
from rendscope.hypergraph.solid.graph import build_solid_graph
from rendscope.training.parts.outlines import centred, circle
from rendscope.training.parts.volumes import WORLD, Volume


def bore(turn=0):
    return Volume(WORLD.at(10, 0, turn=turn), circle(8), -21, 1)


def halved(shape):
    divide = ShapeUpgrade_ShapeDivideClosed(shape)
    divide.Perform()
    return divide.Result()


@pytest.fixture(scope="module")
def graph(machined, part_of):
    return build_solid_graph(part_of(machined(bore())))


def test_a_block_with_a_bore_has_its_corners_rims_and_faces(graph):
    assert isinstance(graph, Hypergraph)
    assert (len(graph.nodes), len(graph.edges), len(graph.hyperedges)) == (8 + 2 * 6, 12 + 2 * 6, 7)
    assert graph.hyperedges.kind.sum(0).tolist() == [6, 1, 0, 0, 0, 0]


@pytest.mark.parametrize("how", ["seam", "halves", "splines"])
def test_the_graph_does_not_depend_on_the_exporter(graph, machined, part_of, how):
    shape = machined(bore(1.0))
    shape = {"seam": shape, "halves": halved(shape), "splines": BRepBuilderAPI_NurbsConvert(shape).Shape()}[
        how
    ]
    part = part_of(shape)
    other = build_solid_graph(part)
    assert part.faces == 7 + (how == "halves")
    assert (len(other.nodes), len(other.edges)) == (len(graph.nodes), len(graph.edges))
    assert KDTree(graph.nodes).query(other.nodes)[0].max() < 1e-3
    assert other.hyperedges.kind.sum(0).tolist() == graph.hyperedges.kind.sum(0).tolist()


def test_fragments_are_disks_inside_the_trimmed_faces_in_proportion_to_area(graph):
    cloud = rasterize_solid(graph, 20)
    points = cloud.points[: len(cloud.surface)]
    assert np.hypot(points[:, 0] - 10, points[:, 1]).min() > 8 - 1e-6
    top, wall = (abs(points[:, 2]) < 1e-9), abs(np.hypot(points[:, 0] - 10, points[:, 1]) - 8) < 1e-6
    assert top.sum() / wall.sum() == pytest.approx((2400 - 64 * np.pi) / (320 * np.pi), rel=0.06)
    assert KDTree(points[top]).query(points[top], 2)[0][:, 1].min() > 0.55 * np.sqrt(2200 / top.sum())


def test_interpolation_gives_back_positions_across_seams_and_around_holes(graph):
    cloud = rasterize_solid(graph, 20)
    rows = slice(len(cloud.surface))
    miss = (cloud.interpolate(graph.nodes) - cloud.points)[rows]
    on_bore = graph.surfaces.shapes.kind[cloud.surface] == CYLINDER
    assert abs(miss[~on_bore]).max() < 1e-4
    # Six chords lie at most r (1 - cos 30°) inside a circle; a triangle that spanned the seam would cross the bore.
    assert np.linalg.norm(miss[on_bore], axis=1).max() < 1.1 * 8 * (1 - np.cos(np.pi / 6))
    assert abs(miss[on_bore, 2]).max() < 1e-4


@pytest.mark.parametrize("make", [BRepPrimAPI_MakeSphere(5), BRepPrimAPI_MakeTorus(5, 1)])
def test_a_surface_with_no_border_is_analysed(part_of, make):
    analysis = rendscope.analyse_part(part_of(make.Shape()), device="cpu")
    assert len(analysis.prepared.graph.hyperedges) == 1 and np.isfinite(analysis.stages[-1]).all()
    assert not any(each.label.endswith("hole") for each in analysis.features)


@pytest.mark.parametrize("round_", [False, True])
def test_surfaces_with_hundreds_of_holes_get_the_triangles_of_a_plain_search(
    machined, part_of, monkeypatch, round_
):
    holes = [
        Volume(WORLD.at(x, y), centred(1, 0.7), -21, 1) for x in range(-12, 13, 3) for y in range(-9, 10, 3)
    ]
    if round_:
        tube = BRepPrimAPI_MakeCylinder(gp_Ax2(gp_Pnt(-15, 0, -10), gp_Dir(1, 0, 0)), 10, 30).Shape()
        part = part_of(BRepAlgoAPI_Common(tube, machined(*holes[::3])).Shape())
    else:
        part = part_of(machined(*holes))
    graph = build_solid_graph(part)
    cloud = rasterize_solid(graph)
    assert np.diff(graph.member_starts).max() > delaunay._FEW
    monkeypatch.setattr(delaunay, "_FEW", 10**9)
    plain = build_solid_graph(part)
    assert set(map(frozenset, graph.triangles.tolist())) == set(map(frozenset, plain.triangles.tolist()))
    expected = rasterize_solid(plain).interpolate(plain.nodes)
    np.testing.assert_allclose(cloud.interpolate(graph.nodes), expected, atol=1e-4)
