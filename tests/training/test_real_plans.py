import json
from importlib.resources import files

import numpy as np
import pytest

from rendscope.geometry.curves import Curves
from rendscope.recognition.detection import Detection
from rendscope.training.drawings.buildings import CLASSES
from rendscope.training.drawings.matching import figures, judge
from rendscope.training.drawings.plan import Pen, Plan, drawn
from rendscope.training.drawings.real_plans import TEST, TRAINING, VALIDATION, RealPlan, read_real_plan


def test_each_labelled_plan_is_on_one_side_and_no_id_is_in_two_symbols():
    marked = {
        file.name.removesuffix(".json"): json.loads(file.read_text())
        for file in (files("rendscope.training.drawings") / "labels").iterdir()
    }
    assert sorted(marked) == sorted(TRAINING + VALIDATION + TEST)
    assert len({plan["file"] for plan in marked.values()}) == len(marked)
    for name, plan in marked.items():
        ids = " ".join([plan["unsure"], *(ids for each in plan["symbols"].values() for ids in each)]).split()
        assert len(ids) == len(set(ids)), name
        assert set(plan["symbols"]) <= set(CLASSES)
        assert name in TEST or plan["file"].startswith("dxf-floorplans")
    # There are ten buildings in DXF.
    assert len(TRAINING + VALIDATION) <= 5


def test_a_crop_keeps_its_symbols_whole(data):
    real, rng = read_real_plan("bishop-overland", data), np.random.default_rng(0)
    whole = {(label, *box) for label, box in zip(real.plan.labels, real.plan.boxes().tolist())}
    crops = [real.crop(rng) for _ in range(10)]
    cropped = {(label, *box) for crop in crops for label, box in zip(crop.labels, crop.boxes().tolist())}
    assert cropped and cropped <= whole


def test_a_second_hit_and_a_wrong_label_are_false_and_the_unsure_is_not_scored():
    curves = Curves.join([drawn(None, Pen.box, x, 0, x + 1, 1) for x in (0, 2, 4)])
    symbol = np.repeat([0, 1, -1], 4)
    real = RealPlan(Plan(curves, symbol, ["chair", "table"]), symbol < 0)
    found = [
        Detection(label, score, (2 * n, 0, 2 * n + 1, 1), np.arange(4) + 4 * n, np.zeros(0, int))
        for label, score, n in [("chair", 0.9, 0), ("chair", 0.8, 0), ("chair", 0.7, 1), ("bed", 0.6, 2)]
    ]
    scores = figures([judge(found, real)], 0.5)
    assert (scores["precision"], scores["recall"], scores["F1"]) == pytest.approx((100 / 3, 50, 40))
    assert (scores["exact counts"], scores["counts"]) == (0, 2)
