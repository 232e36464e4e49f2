import csv
import json
from dataclasses import replace
from importlib.resources import files

import numpy as np
import pytest

from rendscope.geometry.boxes import paired_iou
from rendscope.geometry.curves import Curves
from rendscope.geometry.plane import similarity
from rendscope.recognition.detection import Detection
from rendscope.training.drawings.buildings import CLASSES
from rendscope.training.drawings.crops import Cropper, exchanged
from rendscope.training.drawings.matching import figures, judge, misses
from rendscope.training.drawings.plan import UNSURE, Pen, Plan, drawn
from rendscope.training.drawings.real_plans import (
    TEST,
    TRAINING,
    VALIDATION,
    RealPlan,
    labelled_plans,
    read_real_plan,
)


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


def test_a_crop_is_in_metres_and_keeps_its_symbols_whole(data):
    real, rng = read_real_plan("constructiq", data), np.random.default_rng(0)

    def sizes(plan, metres):
        sides = np.diff(plan.boxes().reshape(-1, 2, 2), axis=1)[:, 0] * metres
        return {(label, *side) for label, side in zip(plan.labels, (sides + 1e-7).round(3).tolist())}

    cropped = set().union(*(sizes(Cropper([real]).crop(rng), 1) for _ in range(10)))
    assert len(cropped) > 5
    assert cropped <= sizes(real.plan, 0.001)


def test_an_exchanged_symbol_stands_where_the_old_one_stood(data):
    real = read_real_plan("constructiq", data)
    plan = replace(real.plan, curves=real.plan.curves.transformed(similarity(0.001)), metres=1)
    changed = [exchanged(plan, {}, np.random.default_rng(seed)) for seed in range(4)]
    assert any(len(each.curves) != len(plan.curves) for each in changed)
    for each in changed:
        assert each.labels == plan.labels
        assert paired_iou(each.boxes(), plan.boxes()).min() > 0.2


def test_no_building_is_on_two_sides_of_the_split(data):
    rows = list(csv.DictReader((data / "labelled-plans/manifest.csv").read_text("utf-8").splitlines()))
    building = {row["file"]: row["building"] for row in rows}
    sides = [
        {building[path.name] for path in labelled_plans(data, side)}
        for side in ("train", "validation", "score")
    ]
    assert all(sides)
    assert sum(map(len, sides)) == len(set.union(*sides))


def test_only_what_is_centred_where_the_labels_are_complete_is_scored():
    curves = drawn(None, Pen.box, 0, 0, 1, 1)
    plan = Plan(curves, np.zeros(4, int), ["chair"], unlabelled=frozenset({"car"}))
    real = RealPlan("", "", plan, plan.boxes(), np.array([[0, 0, 9, 9]]), np.array([[4, 0, 5, 1]]))
    places = [("chair", 0), ("chair", 2), ("chair", 4), ("chair", 10), ("car", 6)]
    found = [Detection(label, 0.9, (x, 0, x + 1, 1), np.arange(4), np.zeros(0, int)) for label, x in places]
    assert judge(found, real).right.tolist() == [True, False]


def test_a_second_hit_and_a_wrong_label_are_false_and_the_unsure_is_not_scored():
    curves = Curves.join([drawn(None, Pen.box, x, 0, x + 1, 1) for x in (0, 2, 4)])
    symbol = np.repeat([0, 1, UNSURE], 4)
    plan = Plan(curves, symbol, ["chair", "table"])
    real = RealPlan("", "", plan, plan.boxes())
    found = [
        Detection(label, score, (2 * n, 0, 2 * n + 1, 1), np.arange(4) + 4 * n, np.zeros(0, int))
        for label, score, n in [("chair", 0.9, 0), ("chair", 0.8, 0), ("chair", 0.7, 1), ("bed", 0.6, 2)]
    ]
    scores = figures([judge(found, real)], 0.5)
    assert (scores["precision"], scores["recall"], scores["F1"]) == pytest.approx((100 / 3, 50, 40))
    assert (scores["exact counts"], scores["counts"]) == (0, 2)
    assert misses([judge(found, real)], 0.95) == {"no candidate": 0, "another class": 1, "too low a score": 1}
