import json
from dataclasses import dataclass, replace

import pytest
import torch

import rendscope
from rendscope.rendnet.model import Model
from rendscope.training import loop
from rendscope.training.commands import RECIPES
from rendscope.training.loop import Schedule, optimise
from rendscope.training.muon import Muon
from rendscope.training.runs import Run
from rendscope_app.cli.main import main


@dataclass
class NoSizes:
    pass


class Line(Model):
    KIND, CONFIG = "a test", NoSizes

    def __init__(self):
        super().__init__(NoSizes())
        self.weight = torch.nn.Parameter(torch.tensor([3.0, -2.0]))


class Stop(Exception):
    pass


def trained(run, stop_at=None):
    model, helper = Line(), Line()

    def watch(step, share):
        if round(10 * share) == stop_at:
            raise Stop

    def losses():
        return {"loss": (model.weight * helper.weight - 1).square().sum()}

    optimizer = loop.adam([model.weight, helper.weight], 0.1)
    optimise(model, losses, dict, Schedule(10, 0.1, 4, 2), replace(run, progress=watch), optimizer, [helper])
    return model.weight.tolist(), helper.weight.tolist()


@pytest.fixture
def stopped(tmp_path):
    run = Run("sesyd", tmp_path / "model.safetensors", steps=10)
    with pytest.raises(Stop):
        trained(run, stop_at=6)
    return run


def test_muon_goes_on_with_its_momentum(tmp_path):
    def fitted(name, stop_at=None):
        torch.manual_seed(0)
        model, target = Line(), torch.randn(16, 24)
        model.matrix = torch.nn.Parameter(torch.randn(16, 24))

        def watch(step, share):
            if round(10 * share) == stop_at:
                raise Stop

        def losses():
            return {"loss": (model.matrix - target).pow(4).mean() + model.weight.square().sum()}

        run = Run("plans", tmp_path / name, steps=10, progress=watch)
        optimise(model, losses, dict, Schedule(10, 0.3, 4, 2), run, Muon(model.parameters(), 0.3))
        return model.matrix.tolist(), model.weight.tolist()

    with pytest.raises(Stop):
        fitted("stopped.safetensors", stop_at=6)
    assert fitted("stopped.safetensors") == fitted("whole.safetensors")


def test_a_stopped_run_ends_as_one_that_never_stopped(stopped, tmp_path):
    whole = replace(stopped, out=tmp_path / "whole.safetensors")
    assert stopped.taken() == 4 and stopped.batch_seed() != whole.batch_seed()
    with stopped.log.open("a") as log:  # as if killed between the log and the checkpoint
        log.write('{"step": 8}\n')
    assert trained(stopped) == trained(whole)
    assert stopped.log.read_text() == whole.log.read_text()
    assert [json.loads(line)["step"] for line in whole.log.read_text().splitlines()] == [4, 8, 10]


def test_slow_steps_are_saved_between_reports(tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "_CHECKPOINT_SECONDS", -1)
    run = Run("sesyd", tmp_path / "model.safetensors")
    with pytest.raises(Stop):
        trained(run, stop_at=3)
    assert run.taken() == 3


@pytest.mark.parametrize("other", [{"recipe": "plans"}, {"steps": 3}, {"seed": 1}])
def test_another_run_neither_takes_nor_destroys_a_checkpoint(stopped, other):
    with pytest.raises(rendscope.RendscopeError, match="stopped run of `sesyd --steps 10 --seed 0"):
        rendscope.train(**{"recipe": "sesyd", "out": stopped.out, "steps": 10, "device": "cpu"} | other)
    assert stopped.taken() == 4


def test_a_damaged_or_newer_checkpoint_is_named(stopped):
    saved = stopped.checkpoint.read_bytes()
    newer = saved.replace(b'"rendscope_format":"1"', b'"rendscope_format":"2"')
    for content, cause in ((saved[:-9], "damaged"), (newer, "newer Rendscope")):
        stopped.checkpoint.write_bytes(content)
        with pytest.raises(rendscope.RendscopeError, match=cause):
            stopped.taken()


def test_a_short_run_prepares_only_what_it_can_use():
    assert Schedule(400).enough(range(100), 3) == list(range(100))
    assert Schedule(400).lasting(5).enough(range(100), 2) == list(range(0, 100, 10))


@pytest.mark.parametrize("recipe", RECIPES)
def test_missing_data_is_one_line(recipe, tmp_path, capsys):
    model = ["--model", "shapes"] * (recipe in ("shapes-psb", "table1"))
    for call in (["train", recipe, "-o", str(tmp_path / "out.safetensors")], ["evaluate", recipe, *model]):
        assert main([*call, "--data", str(tmp_path)]) == 1
        (line,) = capsys.readouterr().err.splitlines()
        assert f"the data folder {tmp_path} lacks" in line
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "name", ["model.jsonl", "model/model.jsonl", "model/step-4.safetensors", "model.safetensors"]
)
def test_a_run_refuses_before_any_work_to_replace_the_users_file(name, tmp_path):
    (tmp_path / "model").mkdir()
    (tmp_path / name).write_text("theirs")
    with pytest.raises(rendscope.ForeignFileError, match=name):
        trained(Run("sesyd", tmp_path / "model.safetensors", keep=True, made_up=True), stop_at=0)
    assert (tmp_path / name).read_text() == "theirs"


def test_the_default_output_is_never_the_users_model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "runs").mkdir()
    (tmp_path / "runs/sesyd.safetensors").write_text("theirs")
    with pytest.raises(SystemExit, match="2"):
        main(["train", "sesyd", "--data", str(tmp_path)])


def test_a_new_run_replaces_the_last_ones_files_and_no_others(tmp_path):
    run = Run("sesyd", tmp_path / "model.safetensors", keep=True, made_up=True)
    trained(run)
    run.checkpoint.unlink()
    (tmp_path / "model/step-best.safetensors").write_text("theirs")
    with pytest.raises(Stop):
        trained(run, stop_at=6)
    assert sorted(path.stem for path in run.kept.glob("step-*")) == ["step-4", "step-best"]


def test_a_stopped_run_goes_on_without_its_folders_lists(tmp_path):
    run = Run("sesyd", tmp_path / "model.safetensors", keep=True, made_up=True)
    with pytest.raises(Stop):
        trained(run, stop_at=6)
    for path in list(tmp_path.rglob(".*")):
        path.unlink()
    trained(run)
    assert run.taken() == 10
