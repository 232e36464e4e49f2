import numpy as np
import pytest

import rendscope
from rendscope.features.runs import Run as KeptRun
from rendscope.hypergraph.sheet import prepare
from rendscope.progress import silent
from rendscope.rendnet.ablation import VARIANTS, Crops, Variant
from rendscope.training.comparison import ablation, byol
from rendscope.training.drawings.plan import Pen, Scene
from rendscope.training.loop import Schedule
from rendscope.training.runs import Run


@pytest.fixture(scope="module")
def plan():
    scene = Scene()
    for number in range(4):
        pen = Pen(np.random.default_rng(0))
        pen.box(9 * number, 0, 9 * number + 4, 3)
        pen.arc(9 * number + 2 + 1.5j, 1) if number % 2 else pen.line(9 * number, 9 * number + 4 + 3j)
        scene.add("tub" if number % 2 else "bed", pen.curves())
    return scene.plan(["tub", "bed"])


@pytest.mark.parametrize(
    ("name", "unread"),
    [
        ("Raster stream only", {"half_edges", "members", "points"}),
        ("Vector stream only", {"offsets", "points"}),
        ("No graph edge features", {"half_edges", "members", "points"}),
        ("No final block", {"places", "points"}),
        ("Ensemble of VG and PointNet", {"offsets", "places"}),
        ("Full RendNet", {"points"}),
    ],
)
def test_each_variant_reads_only_what_the_paper_leaves_it(plan, name, unread):
    crops = Crops.of(prepare(plan.curves))
    inputs = {"places": crops.places, "points": crops.points}
    inputs |= {field: getattr(crops.graph, field) for field in ("half_edges", "members", "offsets")}
    for tensor in inputs.values():
        tensor.requires_grad_()
    Variant(VARIANTS[name], "ab").eval()(crops).sum().backward()
    assert {field for field, tensor in inputs.items() if tensor.grad is None} == unread


def test_a_variant_learns_perturbed_regions(plan, tmp_path):
    *training, test = ablation._crops([plan] * 13, np.random.default_rng(0), "", silent)
    splits = ablation.Splits(training, test, test)
    model = ablation.fit(
        splits, Schedule(20, 8e-3, warm_up=3), Run("Vector stream only", tmp_path / "v.safetensors")
    )
    assert ablation.error(model, test) == 0


@pytest.mark.parametrize("name", ["byol", "pointnet"])
def test_byol_lowers_its_loss_and_leaves_a_run_to_replay(sample, tmp_path, name):
    pack, out = byol.Pack.of(rendscope.read_part(sample["bolt"])), tmp_path / "run.safetensors"
    (tmp_path / "run").mkdir()
    (tmp_path / "run" / "step-999.safetensors").touch()  # of an earlier run
    byol.fit(byol.untrained(name), [pack] * 3, Schedule(12, 2e-3, 4, 2), Run(name, out, keep=True))
    run = KeptRun.read(tmp_path / "run")
    assert [run.step(number) for number in range(len(run.checkpoints))] == [4, 8, 12]
    assert run.checkpoints[-1].read_bytes() == out.read_bytes()
    (_, first), _, (_, last) = run.curves["surface_loss"]
    assert last < first
