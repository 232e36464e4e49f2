import shutil

import numpy as np
import pytest
from PIL import ImageQt
from PySide6.QtCore import QPoint, QPointF, Qt

from rendscope.colours import feature_colour
from rendscope.progress import silent
from rendscope_app.kinds.part.body import PartResults, read_body
from rendscope_app.kinds.part.shading import CAP_COLOUR
from rendscope_app.ui.theme import rgb


@pytest.fixture
def page(window, settle, sample):
    window.state.open([sample["block"]])
    settle()
    return window.page


def click(qtbot, page, point):
    pixel = page.space.to_screen(page.model.body.to_view(np.array([point], float)))[0]
    qtbot.mouseClick(
        page.space.canvas.native, Qt.MouseButton.LeftButton, pos=QPoint(*pixel.round().astype(int))
    )
    return pixel.round().astype(int)


def test_a_click_picks_the_face_in_every_view(qtbot, page):
    page.space.turn_to("Top")
    x, y = click(qtbot, page, (18, 14, 16))
    part, face = page.model.body.part, page.model.chosen_faces[0]
    assert part.vertices[part.vertex_face == face, 2] == pytest.approx(16)
    assert page.table.tree.currentItem().text(0) == "1 × rectangular pocket\n26 × 34, 14 deep"
    assert page.chart.chart.surface == page.model.document.surface_of(face)
    assert np.sort(np.ptp(page.chart.chart.rims, axis=(0, 1))) == pytest.approx([26 / 34, 1])
    shown = page.space.grab().toImage().pixelColor(x, y).getRgbF()[:3]
    own = rgb(feature_colour("rectangular_pocket"))
    assert np.divide(shown, max(shown)) == pytest.approx(
        own / own.max(), abs=0.03
    )  # selecting hides no colour
    click(qtbot, page, (-24, 0, 30))
    assert page.state.selection is None and page.table.tree.currentItem() is None  # down the bore


def test_a_node_picked_in_parameter_space_is_marked_on_the_part(qtbot, page):
    chart = page.chart.chart
    pixel = page.chart.mapFromScene(page.chart.box.mapViewToScene(QPointF(*chart.corners[0, 0])))
    qtbot.mouseClick(page.chart.viewport(), Qt.MouseButton.LeftButton, pos=pixel)
    node = page.model.results.analysis.prepared.graph.nodes[page.state.rows("node")[0]]
    assert node[2] == pytest.approx(30)  # the top is the largest face
    assert page.space.selected_dots.positions[0] == pytest.approx(page.model.body.to_view(node))


def test_a_fragment_picked_on_the_part_is_the_one_under_the_pointer(qtbot, window, page):
    window.state.set_stage("block2")
    page.space.turn_to("Front")
    click(qtbot, page, (-40, -40, 12))
    fragment = page.state.rows("fragment")[0]
    assert page.model.results.cloud.points[fragment] == pytest.approx([-40, -40, 12], abs=1.5)
    assert fragment in page.chart.chart.fragments


def test_the_section_plane_opens_the_part_to_picking(qtbot, page):
    page.space.turn_to("Front")
    page.section.axis.setCurrentText("Across Y")
    page.section.see_through.click()
    click(qtbot, page, (-24, 0, 15))
    feature = page.reviewer.items[0]
    assert feature.caption == "through hole Ø22"


def test_a_row_selects_all_like_features(page):
    (row,) = page.table.tree.findItems("4 × through hole", Qt.MatchFlag.MatchStartsWith)
    page.table.tree.setCurrentItem(row)
    assert row.childCount() == 4 and len(page.model.chosen_faces) == 12
    page.escape()
    assert not len(page.space.selected_lines.positions)


def test_another_file_takes_the_place_of_the_part_and_its_selection(qtbot, window, page, settle, sample):
    click(qtbot, page, (-40, -40, 12))
    window.state.open([sample["bolt"]])
    assert page.state.selection is None and page.model.results is None
    settle()
    assert page.model.body.part.path == sample["bolt"]
    for stage in ("source", "hypergraph", "fragments", "block4", "detections"):
        window.state.set_stage(stage)
        assert page.space.fragments.visible == (stage in ("fragments", "block4"))
        window.grab()


def test_a_part_that_was_opened_before_comes_from_the_cache(cache, sample, tmp_path, monkeypatch):
    first = PartResults.of(read_body(sample["bolt"], silent).part, None, "cpu", silent)
    monkeypatch.setattr("rendscope.readers.parts.call", None)
    monkeypatch.setattr("rendscope.recognition.machining.analyse_part", None)
    copy = shutil.copyfile(sample["bolt"], tmp_path / "copy.step")
    part = read_body(copy, silent).part
    again = PartResults.of(part, None, "cpu", silent)
    assert part.path == copy and again.analysis.features == first.analysis.features
    assert (again.analysis.prepared.graph.charts.period == first.analysis.prepared.graph.charts.period).all()


def test_the_cap_of_a_section_hides_what_lies_in_the_material(qtbot, page):
    page.space.turn_to("Front")
    page.section.axis.setCurrentText("Across Y")
    page.section.place.setValue(10)  # just inside the front, with the bore and the pockets behind it
    (x0, y0), (x1, y1) = page.space.to_screen(
        page.model.body.to_view(np.array([[-50, -39, 25], [-20, -39, 2]]))
    )
    picture = np.asarray(ImageQt.fromqpixmap(page.space.grab()).convert("RGB")) / 255
    shade = picture[int(y0) : int(y1), int(x0) : int(x1)] / rgb(CAP_COLOUR)
    assert shade.size > 10_000 and np.isin(shade.round(1), [0.6, 0.7, 1]).all()  # the colour or its hatching
    click(qtbot, page, (-24, -39, 15))
    assert page.state.selection is None


def test_a_drag_turns_the_part_and_the_picture_follows(qtbot, page):
    screen, azimuth = page.space.canvas.native, page.space.camera.azimuth
    before = screen.grab().toImage()
    qtbot.mousePress(screen, Qt.MouseButton.LeftButton, pos=QPoint(100, 100))
    qtbot.mouseMove(screen, QPoint(160, 100))
    qtbot.mouseRelease(screen, Qt.MouseButton.LeftButton, pos=QPoint(160, 100))
    assert page.space.camera.azimuth < azimuth and page.space.behind
    qtbot.waitUntil(lambda: not page.space.behind)
    assert screen.grab().toImage() != before
