import shutil
from dataclasses import replace

import numpy as np
import pytest

import rendscope
from rendscope.geometry.plane import similarity
from rendscope.recognition.proposals import propose
from rendscope.runtime.models import load_model
from rendscope.training.drawings.buildings import CLASSES
from rendscope.training.drawings.plan_scores import real_plan_scores
from rendscope.training.drawings.real_plans import read_real_plan


def test_default_model_has_the_promised_labels(house):
    promised = "door window toilet sink bathtub shower stove bed sofa chair table stairs"
    promised += " urinal bidet fridge washer lift plant car"
    assert set(promised.split()) <= set(house.classes)


def test_symbols_of_a_sample_are_found_with_their_sources(house):
    # The sample has one element for each symbol, named after its class. The network sees neither.
    true = {(name.split("-")[0], name) for name in house.drawing.source_ids if name.split("-")[0] in CLASSES}
    confident = [d for d in house.detections if d.score >= 0.5]
    found = {(d.label, source) for d in confident for source in d.sources}
    assert len(true & found) >= 0.9 * len(true) > 25
    assert len(confident) <= len(true) + 1


def test_a_far_copy_of_a_plan_doubles_the_count(house):
    drawing, rows = house.drawing, np.tile(np.arange(len(house.drawing.ink)), 2)
    copy = drawing.curves.transformed(similarity(np.exp(1j), 50_000, mirror=True))
    both = replace(drawing, ink=replace(drawing.ink[rows], curves=type(copy).join([drawing.curves, copy])))
    assert sorted(d.label for d in rendscope.detect(both)) == sorted(
        2 * [d.label for d in rendscope.detect(drawing)]
    )


@pytest.mark.parametrize(
    "body", ["", '<line x2="1"/>', '<circle r="1"/>', '<line x2="1"/><line x1="1"/>', "<text>a</text>"]
)
def test_next_to_nothing_gives_no_detection(svg, body):
    assert rendscope.detect(svg(body)) == []


def test_one_wrong_link_does_not_lose_two_symbols():
    links = np.array([[0, 1], [1, 2], [3, 4], [4, 5], [2, 3], [1, 4], [0, 5]])
    ends = np.array([[0, 1], [1, 2], [2, 3], [3, 4], [4, 5], [5, 6]])
    groups = propose(np.ones(6), links, np.array([1, 1, 1, 1, 0.9, 0.01, 0.01]), ends)
    assert {(0, 1, 2), (3, 4, 5)} <= {tuple(np.flatnonzero(row)) for row in groups.toarray()}


def test_a_certain_link_across_a_gap_does_not_lose_them_either():
    links, ends = np.array([[0, 1], [2, 3], [1, 2]]), np.array([[0, 1], [1, 2], [3, 4], [4, 5]])
    groups = propose(np.ones(4), links, np.ones(3), ends)
    assert {tuple(np.flatnonzero(row)) for row in groups.toarray()} == {(0, 1), (2, 3), (0, 1, 2, 3)}


def test_doors_of_a_real_plan_that_was_not_trained_on(data):
    scores = real_plan_scores(load_model("plans"), "Andorra", [read_real_plan("andorra", data)])
    assert scores["Andorra: door"]["F1"] > 85


def test_real_machine_parts_give_no_detection(data):
    sheets = sorted((data / "qrec-sheets").rglob("*.dxf"))
    assert len(sheets) == 13 and not any(rendscope.detect(sheet) for sheet in sheets)


def test_real_sesyd_plans_in_every_variant(data, tmp_path):
    shutil.copytree(data / "sesyd-floorplans", tmp_path / "sesyd-floorplans", copy_function=shutil.copyfile)
    for path in sorted(tmp_path.glob("*/floorplans16-01/*.svg"))[10:]:
        path.parent.chmod(0o755)
        path.unlink()
    scores = rendscope.evaluate("sesyd", data=tmp_path)
    for name in (
        "as published",
        "shuffled",
        "turned",
        "100 times larger",
        "100 times smaller",
        "as DXF",
        "arcs flattened",
    ):
        assert scores[name]["mAP@[.5,.95]"] >= 97, name
