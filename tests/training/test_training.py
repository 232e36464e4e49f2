import json
import shutil
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

import rendscope
from rendscope.rendnet.symbol_detector import WITH_GRID, DetectorConfig
from rendscope.runtime.models import load_model
from rendscope.training.drawings import sesyd
from rendscope.training.drawings.buildings import CLASSES, build_floor
from rendscope.training.drawings.fitting import Recipe, fit
from rendscope.training.drawings.mixture import generated_plan
from rendscope.training.drawings.scoring import score_plans
from rendscope.training.loop import Schedule
from rendscope.training.runs import Run


class Stop(Exception):
    pass


@pytest.mark.parametrize("config", [DetectorConfig(16, 1), replace(WITH_GRID, width=16, blocks=1)])
def test_training_learns_and_goes_on_after_a_stop(tmp_path, config):
    plan = build_floor(np.random.default_rng(0), 3, 2.5).scene.plan(CLASSES)
    small = Recipe(CLASSES, lambda rng: plan, Schedule(30, 0.02, 10, 10), config, batch_nodes=1, pool=10)
    validate = partial(score_plans, plans=[plan])
    out, steps = tmp_path / "model.safetensors", []

    def watch(step, share):
        steps.append(round(30 * share))
        if len(steps) == 13:
            raise Stop

    with pytest.raises(Stop):
        fit(small, validate, Run("plans", out, progress=watch))
    fit(small, validate, Run("plans", out, progress=watch))
    assert steps == [*range(13), *range(10, 30)]
    log = [json.loads(line) for line in out.with_suffix(".jsonl").read_text().splitlines()]
    assert [row["step"] for row in log] == [10, 20, 30]
    assert log[-1]["edge_loss"] < 0.85 * log[0]["edge_loss"]
    assert load_model(out).rendnet.config == small.config


def test_same_seed_gives_the_same_plan():
    first, second = (generated_plan(np.random.default_rng(5)) for _ in range(2))
    assert first.labels == second.labels and np.array_equal(first.curves.control, second.curves.control)


def test_truth_from_sesyd_xml_is_the_published_centre_line_box(data):
    folder = sesyd.find_folder(data)
    models, drawings = (
        sesyd.symbol_models(folder),
        json.loads((folder / "labels.json").read_text())["drawings"],
    )
    assert len(drawings) == 70
    for name, drawing in drawings.items():
        plan = sesyd.read_plan(folder / name, models)
        assert plan.labels == [symbol["label"] for symbol in drawing["objects"]]
        assert plan.boxes() == pytest.approx(
            np.array([symbol["centreline_bbox"] for symbol in drawing["objects"]]), abs=0.05
        )


def test_published_split_on_a_copy_with_ten_layouts(data, tmp_path):
    folder = sesyd.find_folder(data)
    with pytest.raises(rendscope.RendscopeError, match="floorplans16-06"):
        rendscope.evaluate("sesyd", data=folder, published=True)
    shutil.copytree(folder / "floorplans16-models", tmp_path / "floorplans16-models")
    for layout in range(1, 11):
        (tmp_path / f"floorplans16-{layout:02}").mkdir()
        for suffix in ("svg", "xml"):
            shutil.copy(
                folder / "floorplans16-01" / f"file_{layout}.{suffix}", tmp_path / f"floorplans16-{layout:02}"
            )
    out = tmp_path / "throwaway.safetensors"
    rendscope.train("sesyd", out, tmp_path, published=True, steps=2)
    assert load_model(out).classes == sesyd.CLASSES
    assert rendscope.evaluate("sesyd", data=tmp_path, published=True)["as published"]["mAP@.5"] > 97
