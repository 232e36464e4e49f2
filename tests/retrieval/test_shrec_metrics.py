import json

import pytest

from rendscope.retrieval.metrics import shrec_scores


def test_two_categories_by_hand():
    scores = shrec_scores([[0, 2, 1], [1, 0, 2], [2]], ["a", "a", "b"])
    first = (1 + 2 / 3) / 2
    assert scores["micro"]["mAP"] == pytest.approx((first + 1 + 1) / 3)
    assert scores["macro"]["mAP"] == pytest.approx(((first + 1) / 2 + 1) / 2)
    assert scores["micro"]["precision"] == pytest.approx((2 / 3 + 2 / 3 + 1) / 3)
    assert scores["micro"]["NDCG"] == pytest.approx((0.5 + 1 + 1) / 3)


def test_a_list_is_cut_to_a_thousand():
    scores = shrec_scores([[*range(1, 1001), 0], *[[1]] * 1000], ["a", *["b"] * 1000])
    assert scores["macro"]["precision"] == pytest.approx((0 + 1) / 2)


def test_the_toy_case_of_the_shrec17_evaluator(data):
    case = json.loads((data / "shrec-evaluator" / "toy_case.json").read_text())
    row = {item["id"]: number for number, item in enumerate(case["items"])}
    lists = [[row[each] for each in case["ranked_lists"][name] if each in row] for name in row]
    scores = shrec_scores(
        lists, *([item[key] for item in case["items"]] for key in ("category", "subcategory"))
    )
    for mean in ("micro", "macro"):
        assert list(scores[mean].values()) == pytest.approx(list(case["expected"][f"{mean}ALL"].values()))
