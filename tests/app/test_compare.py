import shutil

import numpy as np
import pytest
from lxml import etree
from PIL import Image
from PySide6.QtCore import QEvent, QPoint, QPointF, QSettings, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QApplication

from rendscope_app.cli.main import main
from rendscope_app.shell.launch import wait_for_jobs
from rendscope_app.ui.figures import render_figure
from rendscope_app.ui.palette import CommandList, commands_of
from rendscope_app.ui.theme import LIGHT
from rendscope_resources import bundled_models

LEFT, SHIFT = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ShiftModifier


@pytest.fixture
def compare(window):
    def start(files, models=()):
        window.set_mode("compare")
        window.page.comparison.compare(files, models)
        wait_for_jobs(window)
        return window.page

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
    wait_for_jobs(canvas.window())


def run_command(window, title):
    next(each for each in commands_of(window) if each.title == title).run()
    wait_for_jobs(window)


@pytest.mark.parametrize("name", ["cottage", "bolt"])
def test_a_lasso_selects_the_same_fragments_in_every_pane(qtbot, compare, sample, name):
    page = compare([sample[name]])
    comparison, scatter = page.comparison, page.plots.scatter
    drag(qtbot, scatter, [(0, 0), (0.5, 0), (0.5, 1), (0, 1)])
    ((subject, rows),) = comparison.selection.items()
    across = scatter.picture.shape.points[:, 0]
    assert 0 < len(rows) < len(across) and across[rows].max() < 0.05
    assert np.isin(np.flatnonzero((across < -0.05) & (across > -0.3)), rows).mean() > 0.98
    for canvas in (scatter, page.panes[0].canvas, page.panes[1].canvas):
        picture = canvas.picture
        kept = (picture.shown_colours(comparison.selection, LIGHT.paper) == picture.colours).all(1)
        assert picture.subjects == [subject] and np.array_equal(np.flatnonzero(kept), rows)

    selections = []
    for view in page.panes[:2]:
        drag(qtbot, view.canvas, [(0, 0), (1, 0), (1, 0.5), (0, 0.5)], SHIFT)
        selections.append(comparison.selection[subject])
    assert np.array_equal(*selections)
    height = subject.cloud.points[:, 2] if name == "bolt" else -subject.cloud.points[:, 1]
    assert height[selections[0]].mean() > np.delete(height, selections[0]).mean()


def test_panes_share_one_camera_and_one_hover(qtbot, compare, sample):
    page = compare([sample["bolt"]], ["byol", "byol"])
    first, second = (view.canvas for view in page.panes[:2])
    before = pixels(second)
    drag(qtbot, first, [(0.5, 0.5), (0.5, 0.6), (0.6, 0.7)])
    assert not np.array_equal(before, turned := pixels(second))
    middle, none = QPointF(first.rect().center()), Qt.MouseButton.NoButton
    hover = QMouseEvent(QEvent.Type.MouseMove, middle, middle, none, none, Qt.KeyboardModifier.NoModifier)
    QApplication.sendEvent(first, hover)
    assert (
        "on face" in page.window().statusBar().currentMessage()
        or "edge" in page.window().statusBar().currentMessage()
    )
    assert not np.array_equal(turned, pixels(second))
    _, fragment = page.comparison.hovered
    at = first.picture.shape.placed(
        first.picture.shape.points[fragment], page.comparison.viewpoint.camera, first._size()
    )
    assert at[:2] == pytest.approx(first.rect().center().toTuple(), abs=10)
    qtbot.mouseClick(first, LEFT, pos=first.rect().center())
    run_command(page.window(), "Colour: Similarity to a point")
    assert page.comparison.results.panes[1].painted.values[fragment] == pytest.approx(1, abs=1e-4)


def test_a_cell_of_the_matrix_opens_that_pair_and_a_stream_can_be_switched_off(qtbot, compare, sample):
    page = compare([sample["cottage"]])
    plot = page.plots.matrix
    corner, cell = plot.plot._grid(plot.box)
    qtbot.mouseClick(plot, LEFT, pos=corner.toPoint() + QPoint(int(2.5 * cell), int(1.5 * cell)))
    wait_for_jobs(page.window())
    assert [view.stage.currentText() for view in page.panes[:2]] == ["Block 1", "Block 2"]
    run_command(page.window(), "Pane B: model: plans")
    assert {row.split(":")[0] for row in page.plots.matches.model().stringList()} == {"same"}
    run_command(page.window(), "Pane B: curve stream on or off")
    assert "missed" in page.plots.matches.model().stringList()[0]
    page.plots.matches.setCurrentIndex(page.plots.matches.model().index(0))
    assert len(page.comparison.selection) == 1


def test_a_folder_of_checkpoints_becomes_a_slider_with_curves(compare, sample, tmp_path):
    for name, step in (("sesyd", 90), ("plans", 200)):
        shutil.copy(bundled_models()[name], tmp_path / f"step-{step}.safetensors")
    (tmp_path / "log.jsonl").write_text('{"step": 90, "loss": 2}\n{"step": 200, "loss": 1}\n{"ste')
    page = compare([sample["cottage"]], [str(tmp_path), "sesyd"])
    assert page.plots.curves.isVisible() and page.comparison.results.matrix.values[-1, -1] < 0.9
    page.panes[0].slider.setValue(0)
    wait_for_jobs(page.window())
    assert page.comparison.results.curves.step == 90
    assert page.comparison.results.matrix.values[-1, -1] == pytest.approx(1)


def test_figures_have_their_size_their_strokes_and_their_text(compare, sample, tmp_path):
    page = compare([shutil.copy(sample["cottage"], tmp_path / "<b>&.svg")])
    figures = page.figures()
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


def test_a_figure_never_replaces_an_open_file(window, compare, sample, tmp_path, export):
    compare([plan := shutil.copy(sample["cottage"], tmp_path / "plan.svg")])
    export("Figure: All panes", plan)
    assert "would replace an input" in window.banner.text.text()
    assert plan.read_bytes() == sample["cottage"].read_bytes()


def test_one_click_compares_the_open_bolt_and_the_tabs_choose_the_file(
    window, settle, sample, tmp_path, export
):
    window.state.open([sample["bolt"], sample["cottage"]])
    settle()
    window.commands.modes["compare"].trigger()
    settle()
    titles = [shown.title for shown in window.page.comparison.results.panes]
    assert titles == ["bolt.step · byol · block 4", "bolt.step · pointnet · block 4"]
    export("Figure: All panes", tmp_path / "figure.png", 900)
    assert Image.open(tmp_path / "figure.png").width == 900
    window.tabs.setCurrentIndex(1)
    settle()
    assert [shown.pane.file for shown in window.page.comparison.results.panes] == [sample["cottage"]] * 2
    window.commands.close.trigger()
    assert window.page.items.isVisible() and len(window.state.documents) == 2


def test_the_views_of_a_document_export_with_their_legends(window, settle, sample, tmp_path, export):
    window.state.open([sample["cottage"]])
    settle()
    window.state.set_stage("block2")
    for view, name in zip(window.page.views, ("flat.svg", "space.png")):
        export(f"Figure: {view.accessibleName()}", tmp_path / name)
    assert "of the variance" in " ".join(etree.parse(tmp_path / "flat.svg").getroot().itertext())
    if len(window.page.views) > 1:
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


def test_the_command_opens_the_window_in_compare(qtbot, sample, monkeypatch, tmp_path):
    def run():
        window = next(
            each for each in QApplication.topLevelWidgets() if hasattr(each, "mode") and each.isVisible()
        )
        wait_for_jobs(window)
        shown.extend(each.title for each in window.page.comparison.results.panes)
        window.commands.modes[""].trigger()
        wait_for_jobs(window)
        tabs.extend(each.name for each in window.state.documents if each.loaded)
        window.close()
        return 0

    shown, tabs = [], []
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path))
    monkeypatch.setattr(QApplication, "exec", lambda _: run())
    monkeypatch.setattr("signal.signal", lambda *_: None)
    assert main(["compare", str(sample["bolt"]), "--model", "byol", "--model", "machining"]) == 0
    assert [title.split(" · ")[:2] for title in shown] == [["bolt.step", "byol"], ["bolt.step", "machining"]]
    assert tabs == ["bolt.step"]
