import shutil

import numpy as np
import pytest
import trimesh
from PIL import Image, ImageDraw
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtWidgets import QMessageBox

import rendscope
from rendscope.multiview import METHODS

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def page(window, settle, sample, tmp_path, monkeypatch):
    monkeypatch.setattr(QMessageBox, "exec", lambda _: QMessageBox.StandardButton.Discard)
    shutil.copytree(sample["aeroplane"], tmp_path / "plane")
    window.state.open([tmp_path / "plane"])
    settle()
    yield window.page
    window.state.close(window.state.current) if window.state.current else None


def screen_of(page, tile, share):
    """The pixel of the 2D view at these shares of a tile's width and height."""
    point = tile.to_board(np.multiply(share, tile.shape[::-1]))
    return page.board.mapFromScene(page.board.box.mapViewToScene(QPointF(*point)))


def picture(widget):
    return bytes(widget.grab().toImage().constBits())


def test_seven_steps_make_one_point(qtbot, window, page):
    stepper, sentences, boards, clouds = window.page.stepper, [], set(), set()
    stepper.go_to(40, 0)
    for _ in range(7):
        qtbot.mouseClick(page.timeline.forward, LEFT)
        sentences.append(page.timeline.sentence.text())
        boards.add(picture(page.board))
        clouds.add(picture(page.cloud))
    # The ray is a dot in its own view, and the pixel and the ray differ only in 3D.
    assert (len(set(sentences)), len(boards), len(clouds)) == (7, 6, 7)
    assert np.array_equal(stepper.sample.point, stepper.result.cloud.points[stepper.points_so_far - 1])
    qtbot.mouseClick(page.timeline.forward, LEFT)
    assert (page.timeline.number.value(), stepper.step) == (41, 1)
    qtbot.mouseClick(page.timeline.back, LEFT)
    assert (page.timeline.number.value(), stepper.step) == (40, 7)


def test_play_grows_the_cloud(qtbot, window, page):
    window.page.stepper.set_speed("Fill the cloud")
    qtbot.mouseClick(page.timeline.play, LEFT)
    qtbot.waitUntil(lambda: 5 < window.page.stepper.points_so_far < 20_000, timeout=20_000)
    qtbot.mouseClick(page.timeline.play, LEFT)
    assert not window.page.stepper.playing


def test_clicking_a_pixel_casts_its_ray_and_a_miss_says_why(qtbot, window, page):
    top = window.page.stepper.result.tiles[2]
    qtbot.mouseClick(page.board.viewport(), LEFT, pos=screen_of(page, top, (0.5, 0.5)))
    assert window.page.stepper.sample.point[[0, 2]] == pytest.approx([0, 0], abs=0.01)
    qtbot.mouseClick(page.board.viewport(), LEFT, pos=screen_of(page, top, (0.1, 0.9)))
    assert window.page.stepper.sample.point is None
    assert page.timeline.sentence.text().startswith("Rejected: the pixel is outside")


def test_clicking_a_point_goes_to_its_sample(qtbot, window, page):
    pixels = page.cloud.to_screen(page.cloud.dots.positions)
    qtbot.mouseClick(page.cloud.canvas.native, LEFT, pos=QPoint(*pixels[77].astype(int)))
    assert window.page.stepper.step == 7
    assert np.linalg.norm(pixels[window.page.stepper.points_so_far - 1] - pixels[77]) < 5


def test_number_of_points(window, settle, page):
    page.panel.sampling.points.setValue(2)
    settle()
    assert len(page.cloud.dots.positions) == 256


def test_erasing_changes_the_cloud_can_be_undone_and_reaches_the_command_line(
    qtbot, window, settle, page, tmp_path
):
    def in_groove(points):
        return np.count_nonzero((abs(points[:, 0] + 0.27) < 0.01) & (points[:, 2] < 0.1))

    assert in_groove(window.page.stepper.result.cloud.points) > 50
    page.tools["erase"].trigger()
    top, view = window.page.stepper.result.tiles[2], page.board.viewport()
    qtbot.mousePress(view, LEFT, pos=screen_of(page, top, (0.25, 0.2)))
    for y in (0.3, 0.5, 0.7):
        qtbot.wait(20)
        qtbot.mouseMove(view, screen_of(page, top, (0.25, y)))
    qtbot.mouseRelease(view, LEFT, pos=screen_of(page, top, (0.25, 0.7)))
    counts = []
    for action in (None, window.commands.undo, window.commands.redo):
        action and action.trigger()
        settle()
        counts.append(in_groove(window.page.stepper.result.cloud.points))
    assert counts[0] == counts[2] == 0 < counts[1]
    qtbot.mouseClick(page.panel.save, LEFT)
    assert in_groove(rendscope.reconstruct(tmp_path / "plane").points) == 0


def test_turning_a_view_shows_the_disagreement_and_dropping_it_ends_it(qtbot, window, settle, page):
    page.panel.table.selectRow(0)
    qtbot.mouseClick(page.panel.turn, LEFT)
    settle()
    assert "cannot agree" in page.panel.problem.text() and page.exports()[0].obstacle
    qtbot.keyClick(page.panel.view, Qt.Key.Key_End)
    settle()
    assert not page.panel.problem.isVisible()
    assert [tile.title for tile in window.page.stepper.result.tiles] == [
        "right",
        "top",
        "front (implied)",
        "unused",
    ]


def test_closing_with_unsaved_corrections_asks(window, settle, page, monkeypatch, tmp_path):
    page.panel.table.selectRow(1)
    page.panel.flip.click()
    settle()
    for answer, open_files, saved in (("Cancel", 1, 0), ("Save", 0, 3)):
        monkeypatch.setattr(
            QMessageBox, "exec", lambda _, answer=answer: getattr(QMessageBox.StandardButton, answer)
        )
        window.commands.close.trigger()
        assert (len(window.state.documents), len(list(tmp_path.glob("plane/*.json")))) == (open_files, saved)


def test_a_click_opens_a_hole_in_a_mesh_drawing_and_the_error_falls(qtbot, window, settle, tmp_path):
    trimesh.creation.annulus(0.6, 1, 0.5).export(tmp_path / "ring.stl")
    window.state.open([tmp_path / "ring.stl"])
    settle()
    window.page.panel.sampling.method.activated.emit(METHODS.index("hull"))
    settle()
    page, before = window.page, window.page.stepper.result.score
    assert page.colouring.currentText() == "Cloud by error" and len(page.cloud.cards.positions) > 0
    window.page.stepper.set_tool("hole")
    qtbot.mouseClick(
        page.board.viewport(), LEFT, pos=screen_of(page, window.page.stepper.result.tiles[0], (0.5, 0.5))
    )
    settle()
    assert (
        before < 0.85 < 0.97 < window.page.stepper.result.score
        and window.page.stepper.result.solution.problem is None
    )


def test_the_switch_compares_hull_and_carved_and_the_stepper_tells_of_the_carving(window, settle, tmp_path):
    trimesh.creation.annulus(0.6, 1, 0.5).export(tmp_path / "ring.stl")
    window.state.open([tmp_path / "ring.stl"])
    settle()
    page, stepper, scores, legends = window.page, window.page.stepper, [], []
    page.colouring.setCurrentText("Cloud by confidence")
    page.colouring.activated.emit(page.colouring.currentIndex())
    for method in ("hull", "carved"):
        page.panel.sampling.method.activated.emit(METHODS.index(method))
        settle()
        scores.append(stepper.result.score)
        legends.append(page.panes[1].legend.text())
    assert scores[0] < 0.85 < 0.93 < scores[1]
    assert legends[0] == "Not carved" and "100–0%" in legends[1]
    stepper.cast_ray(0, np.array(stepper.result.sampler.rig.views[0].silhouette.shape[::-1]) / 2)
    assert "passes through a hole" in page.timeline.sentence.text()
    stepper.go_to(int(stepper.result.cloud.samples[0]), 7)
    assert "the hull's candidate, with a confidence of" in page.timeline.sentence.text()


def test_one_view_and_a_blank_page_are_explained(window, settle, tmp_path):
    image = Image.new("L", (300, 300), 255)
    image.save(tmp_path / "blank.png")
    ImageDraw.Draw(image).ellipse([50, 50, 250, 250], outline=0, width=3)
    image.save(tmp_path / "one.png")
    for name in ("blank.png", "one.png"):
        window.state.open([tmp_path / name])
        settle()
    assert "blank" in window.banner.text.text().removeprefix("blank.png")
    assert "only one view" in window.page.panel.problem.text() and not len(window.page.cloud.dots.positions)


def test_switching_objects_while_playing(window, settle, page, sample):
    window.state.open([sample["aeroplane"] / "front.png", sample["aeroplane"] / "top.png"])
    settle()
    window.page.stepper.toggle_play()
    window.tabs.setCurrentIndex(0)
    assert not window.page.stepper.playing and page.timeline.play.text() == "Play"


def test_cancelling_a_correction_leaves_the_cloud_and_the_panel_agreeing(window, settle, page):
    page.panel.table.selectRow(1)
    page.panel.flip.click()
    window.state.cancel()
    assert not window.page.stepper.pose.flip and not page.panel.save.isEnabled()
    window.commands.redo.trigger()
    settle()
    assert window.page.stepper.result.solution.poses[1].flip
