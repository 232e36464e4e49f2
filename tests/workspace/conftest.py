import ezdxf
import pytest

import rendscope

PLACES = [(0, 0), (20, 0), (40, 0), (0, 30), (20, 30)]


@pytest.fixture
def plan(tmp_path):
    """Writes a DXF in millimetres with a valve at each place, the first two on a layer of their own, and a wall."""

    def write(places=PLACES, name="plan.dxf"):
        document = ezdxf.new(units=4)
        valve, space = document.blocks.new("valve"), document.modelspace()
        valve.add_lwpolyline([(0, 0), (6, 3), (6, 0), (0, 3)], close=True)
        valve.add_line((3, 1.5), (3, 5))
        valve.add_arc((3, 5), 1.5, 0, 130)
        for number, place in enumerate(places):
            space.add_blockref("valve", place, {"layer": "old" if number < 2 else "new"})
        space.add_line((-10, -10), (90, -10), {"layer": "wall"})
        document.saveas(tmp_path / name)
        return tmp_path / name

    return write


@pytest.fixture
def takeoff(plan):
    """With the five valves found from an example."""
    takeoff = rendscope.Takeoff(plan())
    takeoff.add_examples(takeoff.finder.example(box=(-1, -1, 7, 7), label="valve"))
    takeoff.copies = takeoff.search(0.9, None)
    return takeoff
