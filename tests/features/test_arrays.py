import json

import numpy as np
import pytest

import rendscope
from rendscope_app.cli.main import main


def test_a_drawings_arrays_are_those_of_its_analysis(house, sample, tmp_path, capsys):
    assert main(["features", str(sample["house"]), "-o", str(tmp_path / "out.npz"), "--json"]) == 0
    arrays, told = np.load(tmp_path / "out.npz"), json.loads(capsys.readouterr().out)
    assert arrays["features"].shape == (len(house.stages), told["points"], told["width"])
    assert np.array_equal(arrays["points"], house.sheet.fragments.points)
    assert np.allclose(arrays["features"][2], house.fragment_features(2), atol=1e-3)
    assert arrays["colors"].shape == (len(house.stages), told["points"], 3)
    assert 0 <= arrays["colors"].min() < 0.2 and 0.8 < arrays["colors"].max() <= 1


def test_rendnet_changes_more_sharply_than_pointnet_and_ignores_the_pose(sample):
    from scipy.spatial import KDTree
    from scipy.spatial.transform import Rotation

    part = rendscope.read_part(sample["block"])
    ours, theirs = (rendscope.feature_arrays(part, model, device="cpu") for model in ("byol", "pointnet"))
    assert np.array_equal(ours.points, theirs.points) and ours.points.shape[1] == 3
    beside = KDTree(ours.points).query(ours.points, [2])[1][:, 0]
    sharp, smooth = (
        np.quantile(abs(a.colors[-1] - a.colors[-1, beside]).sum(1), 0.99) for a in (ours, theirs)
    )
    assert sharp > 2 * smooth
    moved = part.moved(Rotation.random(rng=0).as_matrix(), 25.4, 1000)
    before, after = (
        a.features[-1].mean(0) for a in (ours, rendscope.feature_arrays(moved, "byol", device="cpu"))
    )
    assert np.linalg.norm(before - after) < 0.1 * np.linalg.norm(before)


@pytest.mark.parametrize(
    ("name", "model", "cause"),
    [("house", "byol", "byol is a model for parts"), ("bolt", "nothing", "no model or model file 'nothing'")],
)
def test_a_wrong_model_is_named_and_nothing_is_written(sample, tmp_path, capsys, name, model, cause):
    assert main(["features", str(sample[name]), "-o", str(tmp_path / "out.npz"), "--model", model]) == 1
    assert capsys.readouterr().err.startswith(f"rendscope: {sample[name]}: {cause}")
    assert not list(tmp_path.iterdir())
