"""The network's part is played by given chances, so that each rule is seen alone."""

import numpy as np
import pytest

from rendscope.geometry.curves import Curves
from rendscope.geometry.plane import similarity
from rendscope.hypergraph.sheet import prepare
from rendscope.recognition.proposals import as_groups
from rendscope.recognition.symbols import select
from rendscope.training.drawings.buildings import CLASSES
from rendscope.training.drawings.plan import Pen, drawn

ROOM = [("door", 0.9, 0.9), ("door", 0.8, 0.8), ("bed", 1.6, 2), ("table", 1.4, 0.8), ("toilet", 0.4, 0.7)]


def judged(things, classes=CLASSES, frame=True, factor=1):
    """The label and score of each (label, width, depth[, chance]) when they stand in a row, in metres."""
    boxes = [drawn(None, Pen.box, 0, 0, wide, deep) for _, wide, deep, *_ in things]
    starts = np.cumsum([0, *(thing[1] + 0.7 for thing in things)])
    parts = [box.transformed(similarity(shift=x)) for box, x in zip(boxes, starts)]
    parts += [drawn(None, Pen.box, -20, -20, 40, 20)] * frame
    curves = Curves.join(parts).transformed(similarity(factor))
    sheet = prepare(curves)
    owner = sheet.graph.edges.cover.toarray().argmax(1) // 4
    edges = np.flatnonzero(owner < len(things))
    chances = np.zeros((len(things), len(classes) + 1))
    for row, (label, _, _, *sure) in zip(chances, things):
        row[classes.index(label)] = sure[0] if sure else 0.99
        row[-1] = 1 - row.sum()
    found = select(as_groups(owner[edges], edges, len(owner)), chances, classes, sheet, curves)
    scores = {d.curves[0] // 4: (d.label, d.score) for d in found}
    return [scores.get(number, ("", 0)) for number in range(len(things))]


@pytest.mark.parametrize(("side", "kept"), [(0.5, True), (0.05, False), (5, False)])
def test_a_chair_must_be_of_a_size_with_the_rest(side, kept):
    *room, (_, chair) = judged([*ROOM, ("chair", side, side)])
    assert min(score for _, score in room) > 0.8
    assert (chair > 0.5) == kept


def test_units_and_turns_change_no_score():
    things = [*ROOM, ("chair", 0.15, 0.15)]
    turned = judged(things, factor=2540 * np.exp(1j))
    assert [score for _, score in turned] == pytest.approx([score for _, score in judged(things)], abs=1e-6)


def test_a_symbol_needs_company_unless_it_is_all_that_is_drawn():
    stove = [("stove", 0.6, 0.6)]
    assert judged(stove)[0][1] < 0.5 < judged(stove, frame=False)[0][1]
    assert judged([*ROOM, *stove])[-1][1] > 0.8


def test_a_doubtful_copy_follows_the_others():
    chairs = [("chair", 0.45, 0.5)] * 6
    assert judged([*ROOM, *chairs, ("chair", 0.5, 0.45, 0.3)])[-1][1] > 0.5
    assert judged([*ROOM, *chairs, ("chair", 0.5, 0.55, 0.3)])[-1][1] < 0.5


def test_taught_classes_and_other_models_are_not_held_to_the_rules_of_a_plan():
    assert judged([("bolt", 0.01, 0.01)], (*CLASSES, "bolt"))[0][1] > 0.9
    assert judged([("bed", 0.1, 0.1)], ("bed", "sink1"))[0] == ("bed", pytest.approx(0.99))
