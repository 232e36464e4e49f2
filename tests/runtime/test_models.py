import pytest
import safetensors.torch
import torch

import rendscope
from rendscope.runtime.devices import pick_device
from rendscope.runtime.models import load_model
from rendscope_resources import bundled_models


@pytest.mark.parametrize("name", ["plans", "sesyd"])
def test_bundled_model_is_small_and_has_a_card(name):
    path = bundled_models()[name]
    assert path.stat().st_size < 10_000_000
    assert f"rendscope train {name}" in path.with_suffix(".md").read_text()


def test_files_that_are_no_model_are_refused(tmp_path):
    torch.save({}, tmp_path / "pickled.pt")
    safetensors.torch.save_file({"a": torch.zeros(1)}, tmp_path / "other.safetensors")
    safetensors.torch.save_file(
        {"a": torch.zeros(1)}, tmp_path / "newer.safetensors", {"rendscope_format": "99"}
    )
    for name, cause in (
        ("pickled.pt", "not a Rendscope model"),
        ("other.safetensors", "not a Rendscope model"),
        ("newer.safetensors", "newer"),
    ):
        with pytest.raises(rendscope.FormatError, match=cause):
            load_model(tmp_path / name)


def test_auto_takes_a_gpu_only_for_a_large_job(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_initialized", lambda: False)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    assert [pick_device("auto", nodes).type for nodes in (500, 1_000_000)] == ["cpu", "cuda"]
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert pick_device("auto", 1_000_000).type == "cpu"
    with pytest.raises(rendscope.RendscopeError, match="no CUDA device"):
        pick_device("cuda")
