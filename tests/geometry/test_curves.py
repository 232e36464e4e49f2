import math

import numpy as np
import pytest
import shapely

from rendscope.geometry.clipping import clip
from rendscope.geometry.curves import CurveBuilder, Kind
from rendscope.geometry.plane import similarity


def circle(radius=2.0, first=0.0, last=math.tau):
    curves = CurveBuilder()
    curves.conic((0, 0), (radius, 0), (0, radius), first, last)
    return curves.build()


def test_bezier_box_reaches_its_bulge_not_its_control_points():
    curves = CurveBuilder()
    curves.cubic((0, 0), (0, 4), (6, 4), (6, 0))
    assert curves.build().boxes()[0] == pytest.approx([0, 0, 6, 3])


def test_clockwise_arc_box_holds_only_the_side_it_passes():
    assert circle(2, math.pi / 2, -math.pi / 2).boxes()[0] == pytest.approx([0, -2, 2, 2])


def test_only_an_uneven_scale_makes_an_arc_an_ellipse():
    assert circle().transformed(similarity(3 + 4j, 7, mirror=True)).kind == Kind.ARC
    assert circle().transformed(np.array([[2.0, 0, 0], [0, 1, 0]])).kind == Kind.ELLIPSE


def test_whole_numbers_work_as_parameters():
    assert circle(2, 0, math.pi / 3).at(np.array([0]), np.array([1]))[0] == pytest.approx([1, math.sqrt(3)])


def test_clipping_keeps_the_curve_type():
    kept, origin = clip(circle(), shapely.box(0, -5, 5, 5))
    assert set(kept.kind) == {Kind.ARC} and set(origin) == {0}
    assert kept.lengths().sum() == pytest.approx(2 * math.pi, rel=1e-6)
