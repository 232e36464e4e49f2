import shutil

import numpy as np
import pytest
from lxml import etree
from PIL import Image
from PySide6.QtCore import QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QApplication

from rendscope_app.cli.main import main
from rendscope_app.compare import dialogs
from rendscope_app.compare.desk import panes_for
from rendscope_app.compare.figures import render_figure
from rendscope_app.compare.launch import open_window, wait_until_drawn
from rendscope_app.compare.window import CompareWindow
from rendscope_app.palette import CommandList, commands_of
from rendscope_app.theme import LIGHT
from rendscope_resources import bundled_models

LEFT, SHIFT = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ShiftModifier


@pytest.fixture
def compare(qtbot):
    def start(files, models=()):
        window = open_window(panes_for(files, models), "cpu", LIGHT)
        qtbot.addWidget(window)
        wait_until_drawn(window)
        return window

    return start


def pixels(widget):
    image = widget.grab().toImage()
    return np.array(image.constBits()).reshape(image.height(), -1, 4)[..., :3].astype(int)


def drag(qtbot, canvas, corners, modifier=Qt.KeyboardModifier.NoModifier):
    first, *rest = (QPoint(1 + int(x * canvas.width()), int(y * canvas.height())) for x, y in corners)
    qtbot.mousePress(canvas, LEFT, modifier, first)
    for point in rest:
        qtbot.mouseMove(canvas, point)
    qtbot.mouseRelease(canvas, LEFT, modifier, rest[-1])
    wait_until_drawn(canvas.window())


def run_command(window, title):
    next(each for each in commands_of(window) if each.title == title).run()
    wait_until_drawn(window)


@pytest.mark.parametrize("name", ["cottage", "bolt"])
def test_a_lasso_selects_the_same_fragments_in_every_pane(qtbot, compare, sample, name):
    window = compare([sample[name]])
    desk, scatter = window.desk, window.plots.scatter
    drag(qtbot, scatter, [(0, 0), (0.5, 0), (0.5, 1), (0, 1)])
    ((subject, rows),) = desk.selection.items()
    across = scatter.picture.shape.points[:, 0]
    assert 0 < len(rows) < len(across) and across[rows].max() < 0.05
    assert np.isin(np.flatnonzero((across < -0.05) & (across > -0.3)), rows).mean() > 0.98
    for canvas in (scatter, window.views[0].canvas, window.views[1].canvas):
        picture = canvas.picture
        kept = (picture.shown_colours(desk.selection, LIGHT.paper) == picture.colours).all(1)
        assert picture.subjects == [subject] and np.array_equal(np.flatnonzero(kept), rows)

    selections = []
    for view in window.views[:2]:
        drag(qtbot, view.canvas, [(0, 0), (1, 0), (1, 0.5), (0, 0.5)], SHIFT)
        selections.append(desk.selection[subject])
    assert np.array_equal(*selections)
    height = subject.cloud.points[:, 2] if name == "bolt" else -subject.cloud.points[:, 1]
    assert height[selections[0]].mean() > np.delete(height, selections[0]).mean()


def test_panes_share_one_camera_and_one_hover(qtbot, compare, sample):
    window = compare([sample["bolt"]], ["byol", "byol"])
    first, second = (view.canvas for view in window.views[:2])
    before = pixels(second)
    drag(qtbot, first, [(0.5, 0.5), (0.5, 0.6), (0.6, 0.7)])
    assert not np.array_equal(before, turned := pixels(second))
    middle, none = QPointF(first.rect().center()), Qt.MouseButton.NoButton
    hover = QMouseEvent(QEvent.Type.MouseMove, middle, middle, none, none, Qt.KeyboardModifier.NoModifier)
    QApplication.sendEvent(first, hover)
    assert "on face" in window.statusBar().currentMessage() or "edge" in window.statusBar().currentMessage()
    assert not np.array_equal(turned, pixels(second))
    _, fragment = window.desk.hovered
    at = first.picture.shape.placed(
        first.picture.shape.points[fragment], window.desk.viewpoint.camera, first._size()
    )
    assert at[:2] == pytest.approx(first.rect().center().toTuple(), abs=10)
    qtbot.mouseClick(first, LEFT, pos=first.rect().center())
    run_command(window, "Colour: Similarity to a point")
    assert window.desk.results.panes[1].painted.values[fragment] == pytest.approx(1, abs=1e-4)


def test_a_cell_of_the_matrix_opens_that_pair_and_a_stream_can_be_switched_off(qtbot, compare, sample):
    window = compare([sample["cottage"]])
    plot = window.plots.matrix
    corner, cell = plot.plot._grid(plot.box)
    qtbot.mouseClick(plot, LEFT, pos=corner.toPoint() + QPoint(int(3.5 * cell), int(1.5 * cell)))
    wait_until_drawn(window)
    assert [view.stage.currentText() for view in window.views[:2]] == ["Block 1", "Block 3"]
    run_command(window, "Pane B: model: plans")
    assert {row.split(":")[0] for row in window.plots.matches.model().stringList()} == {"same"}
    run_command(window, "Pane B: curve stream on or off")
    assert "missed" in window.plots.matches.model().stringList()[0]
    window.plots.matches.setCurrentIndex(window.plots.matches.model().index(0))
    assert len(window.desk.selection) == 1


def test_a_folder_of_checkpoints_becomes_a_slider_with_curves(compare, sample, tmp_path):
    for name, step in (("sesyd", 90), ("plans", 200)):
        shutil.copy(bundled_models()[name], tmp_path / f"step-{step}.safetensors")
    (tmp_path / "log.jsonl").write_text('{"step": 90, "loss": 2}\n{"step": 200, "loss": 1}\n{"ste')
    window = compare([sample["cottage"]], [str(tmp_path), "sesyd"])
    assert window.plots.curves.isVisible() and window.desk.results.matrix.values[-1, -1] < 0.9
    window.views[0].slider.setValue(0)
    wait_until_drawn(window)
    assert window.desk.results.curves.step == 90
    assert window.desk.results.matrix.values[-1, -1] == pytest.approx(1)


def test_figures_have_their_size_their_strokes_and_their_text(compare, sample, tmp_path):
    window = compare([shutil.copy(sample["cottage"], tmp_path / "<b>&.svg")])
    figures = window.figures()
    assert list(figures) == ["All panes", "Pane A", "Pane B", "PCA space", "CKA matrix"]
    for plates in figures.values():
        (tmp_path / "figure.png").write_bytes(render_figure(plates, ".png", 777))
        picture = np.array(Image.open(tmp_path / "figure.png").convert("RGB")).astype(int)
        assert picture.shape[1] == 777 and (np.ptp(picture, axis=2) > 60).mean() > 0.005
    root = etree.fromstring(render_figure(figures["All panes"], ".svg"))
    texts = " ".join(root.itertext())
    assert "<b>&.svg · plans · block" in texts and "of the variance" in texts
    assert len(root.findall(".//{*}path")) > 100 and not root.findall(".//{*}image")
    assert root.findall(".//{*}clipPath")


def test_a_figure_never_replaces_an_open_file(compare, sample, tmp_path, monkeypatch):
    window = compare([plan := shutil.copy(sample["cottage"], tmp_path / "plan.svg")])
    monkeypatch.setattr(dialogs, "ask_figure", lambda *_: ("All panes", plan, 800))
    window.export.trigger()
    assert "would replace an input" in window.banner.text.text()
    assert plan.read_bytes() == sample["cottage"].read_bytes()


def test_from_an_open_bolt_one_click_gives_figure_7(window, settle, sample, tmp_path, monkeypatch):
    window.state.open([sample["bolt"]])
    settle()
    window.commands.compare.trigger()
    tops = QApplication.topLevelWidgets()
    (compared,) = (each for each in tops if isinstance(each, CompareWindow) and each.isVisible())
    wait_until_drawn(compared)
    titles = [shown.title for shown in compared.desk.results.panes]
    assert titles == ["bolt.step · byol · block 4", "bolt.step · pointnet · block 4"]
    monkeypatch.setattr(dialogs, "ask_figure", lambda *_: ("All panes", tmp_path / "figure.png", 900))
    compared.export.trigger()
    compared.close()  # at once: the save must still finish
    assert Image.open(tmp_path / "figure.png").width == 900


def test_the_main_windows_views_export_with_their_legends(window, settle, sample, tmp_path, monkeypatch):
    window.state.open([sample["cottage"]])
    settle()
    window.state.set_stage("block2")
    for view, name in zip(window.views, ("flat.svg", "space.png")):
        monkeypatch.setattr(
            dialogs, "ask_figure", lambda *_, v=view, n=name: (v.accessibleName(), tmp_path / n, 1000)
        )
        window.commands.figure.trigger()
        settle()
    assert "of the variance" in " ".join(etree.parse(tmp_path / "flat.svg").getroot().itertext())
    if len(window.views) > 1:
        picture = np.array(Image.open(tmp_path / "space.png").convert("RGB")).astype(int)
        assert picture.shape[1] == 1000
        rows, columns = np.nonzero(np.ptp(picture, axis=2) > 60)
        assert np.median(columns) > 300 and np.quantile(rows, 0.01) < 0.4 * len(
            picture
        )  # it fills the figure


def test_the_palette_finds_and_runs_a_command_and_the_shortcuts_are_listed(qtbot, window, settle):
    def opened(key, modifier):
        qtbot.keyClick(window, key, modifier)
        return next(
            each
            for each in QApplication.topLevelWidgets()
            if isinstance(each, CommandList) and each.isVisible()
        )

    palette = opened(Qt.Key.Key_K, Qt.KeyboardModifier.ControlModifier)
    qtbot.keyClicks(palette.search, "cottage sample")
    qtbot.keyClick(palette.search, Qt.Key.Key_Return)
    settle()
    assert window.state.current.name == "cottage.svg"
    with qtbot.waitActive(window):
        window.activateWindow()
    listed = {each.title: each.keys for each in opened(Qt.Key.Key_F1, Qt.KeyboardModifier.NoModifier).shown}
    assert listed["File: Export…"] == "Ctrl+E"


def test_snapshot_compares_two_models_and_names_a_wrong_one(sample, tmp_path, capsys):
    call = ["snapshot", str(sample["bolt"]), "-o", str(tmp_path / "out.png"), "--compare", "byol"]
    assert main([*call, "sesyd"]) == 1 and not list(tmp_path.iterdir())
    assert "sesyd is a model for drawings" in capsys.readouterr().err
    assert main([*call, "pointnet", "--stage", "block2"]) == 0
    picture = np.array(Image.open(tmp_path / "out.png").convert("RGB")).astype(int)
    assert (np.ptp(picture[:, :1100], axis=2) > 60).mean() > 0.05
