import numpy as np
import pytest

import rendscope
from rendscope import Measure
from rendscope.geometry.measuring import quantity


@pytest.mark.parametrize(
    ("near", "point", "kind"),
    [
        ((0.4, -0.3), (0, 0), "end"),
        ((50.5, 0.2), (50, 0), "middle"),
        ((20.3, 0.4), (20, 0), "crossing"),
        ((70.2, 40.5), (70, 40), "centre"),
        ((35, 0.6), (35, 0), "curve"),
        ((76.3, 48.4), (76, 48), "curve"),
        ((35, 20), (35, 20), ""),
    ],
)
def test_the_pointer_snaps_to_notable_points_before_curves(svg, near, point, kind):
    curves = rendscope.read(svg('<path d="M0 0H100M20 -5V30"/><circle cx="70" cy="40" r="10"/>')).curves
    snapped = rendscope.snap(curves, near, 1)
    assert snapped.kind == kind and snapped.point == pytest.approx(point, abs=0.03)


def test_areas_keep_their_digits_at_survey_coordinates_and_count_every_loop():
    room = Measure(tuple(map(tuple, np.array([(0, 0), (4, 0), (4, 3), (0, 3)]) + 6.4e8)), closed=True)
    assert (room.area, room.length) == (12, 14)
    assert Measure(((0, 0), (2, 2), (2, 0), (0, 2)), closed=True).area == 2


def test_quantities_are_in_the_chosen_unit_only_if_the_scale_is_known():
    assert quantity(144, 25.4, "ft", 2) == "1.000 ft²"
    assert quantity(12345, None, "m") == "12,345 units"
