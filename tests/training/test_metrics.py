import numpy as np
import pytest

from rendscope.training.drawings.metrics import Boxes, summary

A, B, ELSEWHERE = [0, 0, 10, 10], [20, 0, 30, 10], [50, 50, 60, 60]


def test_false_positive_between_two_hits():
    # Precision is 1 at half the recall, and 2/3 at all of it.
    found = Boxes(["a"] * 3, np.array([A, ELSEWHERE, B]), [0.9, 0.8, 0.7])
    assert summary([found], [Boxes(["a", "a"], np.array([A, B]))])["mAP@.5"] == pytest.approx(100 * 5 / 6)


def test_second_hit_on_one_box_counts_against_and_a_missed_class_is_zero():
    found = Boxes(["a"] * 2, np.array([A, A]), [0.9, 0.8])
    assert summary([found], [Boxes(["a", "a", "b"], np.array([A, B, ELSEWHERE]))])["mAP@.5"] == pytest.approx(
        25
    )


def test_overlap_decides_at_each_threshold():
    scores = summary([Boxes(["a"], np.array([[0, 0, 10, 7.2]]), [1])], [Boxes(["a"], np.array([A]))])
    assert scores == pytest.approx({"mAP@.5": 100, "mAP@.75": 0, "mAP@[.5,.95]": 50})
