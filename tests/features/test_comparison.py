import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
import torch

import rendscope
from rendscope import Colouring, Comparer, Pane
from rendscope.features.agreement import match
from rendscope.features.choices import COLOURINGS, TRUTH
from rendscope.features.maps import Found
from rendscope.features.measures import cka, difference
from rendscope_resources import bundled_models

SHAPE = '<path d="M0 0H71L83 47L9 58ZM20 -9L41 75M83 47A33 33 0 0 0 71 0"/>'


def colours(comparison):
    return [shown.painted.colours.astype(int) for shown in comparison.panes]


@pytest.mark.parametrize(("name", "model"), [("cottage", "plans"), ("bolt", "byol"), ("bolt", "pointnet")])
def test_a_pane_compared_with_itself_has_no_difference_and_a_cka_of_1(comparer, sample, name, model):
    compared = comparer.compare([Pane(sample[name], model)] * 2, Colouring("difference"))
    assert not any(shown.painted.values.any() for shown in compared.panes)
    matrix = compared.cka(0, 1)
    assert matrix.diagonal() == pytest.approx(1)
    assert matrix[0, -1] < 0.99


def test_turned_and_scaled_features_are_alike_and_shuffled_ones_are_not(comparer, sample):
    features = comparer.compare([Pane(sample["bolt"], "pointnet")]).panes[0].features
    rng, space = np.random.default_rng(0), features.space._replace(weights="other")
    wider = np.linalg.qr(rng.normal(size=(90, features.width)))[0].T.astype(np.float32)
    turned = replace(features, space=space, stored=7 * features.values @ wider + 3)
    shuffled = replace(features, space=space, stored=rng.permutation(features.values))
    assert cka([features], [turned, shuffled])[0] == pytest.approx([1, 0], abs=0.01)
    assert difference(turned, features).max() < 0.02
    assert np.sqrt(np.square(difference(features, shuffled)).mean()) == pytest.approx(2**0.5, abs=0.05)


def test_cka_is_the_normalised_hsic_of_the_gram_matrices(comparer, svg):
    path = svg(SHAPE)
    a, b = (each.features for each in comparer.compare([Pane(path, "plans"), Pane(path, "sesyd")]).panes)
    k, m = (x @ x.T for x in (each.sample - each.sample.mean(0, dtype=float) for each in (a, b)))
    assert cka([a], [b]).item() == pytest.approx(
        (k * m).sum() / np.linalg.norm(k) / np.linalg.norm(m), abs=1e-5
    )


def test_colours_are_the_same_on_each_run(comparer, sample):
    panes, fresh = (
        [Pane(sample["bolt"], "byol", 2, "raster"), Pane(sample["bolt"], "pointnet")],
        Comparer("cpu"),
    )
    for kind in COLOURINGS:
        colouring = Colouring(kind, picked=(sample["bolt"], 5))
        assert np.array_equal(*(colours(each.compare(panes, colouring)) for each in (comparer, fresh))), kind


def test_a_change_of_stage_stream_or_colouring_runs_no_network(comparer, sample, monkeypatch):
    panes = [Pane(sample["cottage"], "plans"), Pane(sample["cottage"], "plans", off=frozenset(["surface"]))]
    comparer.compare(panes)
    monkeypatch.setattr(torch.nn.Linear, "forward", None)
    for kind in COLOURINGS:
        changed = [replace(pane, stage=2, stream="curve") for pane in panes]
        for shown in comparer.compare(changed, Colouring(kind, picked=(sample["cottage"], 5))).panes:
            assert shown.features.space[1:] == (2, "curve")
            assert len(np.unique(shown.painted.colours, axis=0)) > 1, kind
            assert (
                shown.painted.legend.ramp or shown.painted.legend.swatches or shown.painted.legend.explained
            )


def test_the_messages_add_up_to_the_step_between_stages(comparer, sample):
    trace = comparer.compare([Pane(sample["cottage"], "plans")]).panes[0].trace
    step, messages = trace.map(2).values - trace.map(1).values, ("curve", "surface", "raster")
    assert abs(sum(trace.map(2, name).values for name in messages) - step).max() < 2e-3 * abs(step).max()


def test_a_stream_that_is_off_is_left_out_and_the_shared_model_is_unharmed(comparer, sample):
    pane = Pane(sample["cottage"], "plans", 1)
    on, off = comparer.compare([pane, replace(pane, off=frozenset(["raster"]))]).panes
    raster = on.trace.map(1, "raster").values
    assert abs(on.features.values - off.features.values - raster).max() < 2e-3 * abs(raster).max()
    labels = sorted(each.label for each in rendscope.detect(sample["cottage"], device="cpu"))
    assert sorted(each.label for each in on.trace.found) == labels != sorted(f.label for f in off.trace.found)


def test_one_pane_keeps_its_colours_when_another_changes(comparer, sample):
    first = Pane(sample["bolt"], "byol")
    others = [
        Pane(sample["bolt"], "pointnet"),
        replace(first, stage=1),
        replace(first, off=frozenset(["curve"])),
    ]
    before, *after = (colours(comparer.compare([first, other]))[0] for other in others)
    assert all(np.array_equal(before, each) for each in after)


def test_files_of_one_model_share_a_basis_and_a_point_finds_its_like_across_them(comparer, svg):
    others = '<circle cx="4000" r="90"/><rect x="4300" width="90" height="70"/>'
    alone, among = svg(SHAPE, name="alone.svg"), svg(SHAPE + others, name="among.svg")
    panes = [Pane(alone, "plans", 0), Pane(among, "plans", 0)]
    compared = comparer.compare(panes)
    points = [shown.subject.cloud.points for shown in compared.panes]
    same = np.linalg.norm(points[0][:, None] - points[1], axis=2).argmin(1)
    assert abs(colours(compared)[0] - colours(compared)[1][same]).max() <= 2
    cosines = comparer.compare(panes, Colouring("similarity", picked=(alone, 3))).panes[1].painted.values
    assert cosines[same[3]] == pytest.approx(1, abs=1e-3) and cosines.min() < 0


def test_another_model_takes_the_colours_and_clusters_of_the_first(comparer, sample, tmp_path):
    from rendscope.rendnet.encoders import PointEncoder
    from rendscope.runtime.models import load, save_model

    model = load(PointEncoder, "pointnet")
    flipped = PointEncoder(model.config)
    flipped.load_state_dict(model.state_dict())
    with torch.no_grad():  # the same network, with the sign of every feature changed
        net = flipped.pointnet
        for layer in (net.embed[2], *(block[1][2] for block in net.blocks)):
            layer.weight.neg_(), layer.bias.neg_()
        for norm in (block[0][0] for block in net.blocks):
            norm.weight.neg_(), norm.running_mean.neg_()
    save_model(flipped, tmp_path / "flipped.safetensors")
    panes = [Pane(sample["bolt"], name) for name in ("pointnet", str(tmp_path / "flipped.safetensors"))]
    for kind in ("pca", "clusters"):
        a, b = colours(comparer.compare(panes, Colouring(kind)))
        assert abs(a - b).mean() < 0.5


def test_every_channel_of_the_global_max_has_a_winner(comparer, sample):
    trace = comparer.compare([Pane(sample["cottage"], "plans")]).panes[0].trace
    inside = np.concatenate([each.fragments for each in trace.found])
    assert not np.delete(trace.wins, inside).any()
    channels = rendscope.runtime.models.load_model("plans").config.global_width
    assert np.median([trace.wins[each.fragments].sum() for each in trace.found]) >= channels


def test_detections_are_paired_as_same_relabelled_extra_or_missed():
    def found(*rows):
        return [Found(label, 1, np.arange(*span)) for label, *span in rows]

    ours = found(("door", 0, 10), ("bed", 10, 20), ("sink", 20, 30))
    theirs = found(("door", 1, 10), ("sofa", 10, 21), ("sink", 27, 40))
    captions = [each.caption.removesuffix(" (1.00)") for each in match(ours, theirs, 40)]
    assert captions == ["missed: sink", "extra: sink", "relabelled: sofa → bed", "same: door"]
    assert match([], [], 40) == []


def test_true_labels_are_read_from_beside_the_file(comparer, sample, tmp_path):
    plan, labels = shutil.copy(sample["cottage"], tmp_path), tmp_path / "cottage.labels.json"
    panes, colouring = [Pane(plan, "plans")], Colouring("detections", against=TRUTH)
    assert comparer.compare(panes, colouring).matches(0) == ("This file has no true labels", None)
    rendscope.export_detections(labels, {plan: rendscope.detect(plan, device="cpu")})
    record = json.loads(labels.read_text())
    record["detections"][0]["label"] = "piano"
    del record["detections"][1]
    labels.write_text(json.dumps(record))
    verdicts = [each.verdict for each in comparer.compare(panes, colouring).matches(0)[1]]
    assert verdicts == ["extra", "relabelled"] + ["same"] * (len(record["detections"]) - 1)
    labels.write_text("[")
    with pytest.raises(rendscope.FormatError, match="true labels"):
        comparer.compare(panes, colouring)


def test_true_labels_of_the_public_sets(comparer, data):
    plan = min((data / "sesyd-floorplans").glob("*01/*.svg"))
    matches = comparer.compare([Pane(plan, "sesyd")], Colouring(against=TRUTH)).matches(0)[1]
    assert [each.verdict for each in matches] == ["same"] * plan.with_suffix(".xml").read_text().count(
        "label="
    )
    part = min((data / "mfcad" / "step").iterdir())
    matches = comparer.compare([Pane(part, "machining")], Colouring(against=TRUTH)).matches(0)[1]
    classes = json.loads((data / "mfcad" / "labels.json").read_text())["models"][part.stem]["in_file_order"]
    assert len({each.theirs.label for each in matches if each.theirs}) == len(set(classes) - {15}) > 0
    assert "same" in {each.verdict for each in matches}


def test_one_panes_problem_leaves_the_others_alone(comparer, sample, tmp_path, svg):
    (damaged := tmp_path / "damaged.safetensors").write_bytes(bundled_models()["byol"].read_bytes()[:999])
    wrong = [Pane(sample["bolt"], "plans"), Pane(sample["bolt"], str(damaged)), Pane(svg(""), "plans")]
    good, *bad = comparer.compare([Pane(sample["bolt"], "byol"), *wrong]).panes
    assert good.features and not good.problem
    for shown, cause in zip(bad, ("a model for drawings", "damaged", "no strokes"), strict=True):
        assert cause in shown.problem and shown.features is None


def test_a_single_stroke_can_be_coloured_every_way(comparer, svg):
    line = svg('<line x2="1"/>')
    for kind in COLOURINGS:
        compared = comparer.compare(
            [Pane(line, "plans"), Pane(line, "sesyd")], Colouring(kind, picked=(line, 0))
        )
        assert all(
            shown.painted.values is None or np.isfinite(shown.painted.values).all()
            for shown in compared.panes
        )
    assert np.isfinite(compared.cka(0, 1)).all()
