from collections import Counter

import pytest
from OCP.BRepAlgoAPI import BRepAlgoAPI_Cut

from rendscope.kernel.meshing import to_part
from rendscope.training.parts.outlines import centred
from rendscope.training.parts.volumes import WORLD, Volume


@pytest.fixture(scope="session")
def machined():
    """A block of 60 x 40 x 20 whose top is z = 0, less these volumes, as a shape."""

    def cut(*volumes, stock=None):
        shape = (stock or Volume(WORLD, centred(60, 40), -20, 0)).shape()
        for volume in volumes:
            shape = BRepAlgoAPI_Cut(shape, volume.shape()).Shape()
        return shape

    return cut


@pytest.fixture(scope="session")
def part_of():
    return lambda shape: to_part(shape, Counter())
