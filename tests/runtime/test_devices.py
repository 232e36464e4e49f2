import numpy as np
import pytest
import torch

import rendscope
from rendscope.rendnet.tiles import smaller_tiles, tile_values
from rendscope.runtime.devices import within_memory

CPU, CUDA = torch.device("cpu"), torch.device("cuda")


def assert_same_detections(ours, theirs):
    ours, theirs = ({(d.label, d.box): d.score for d in found if d.score > 0.3} for found in (ours, theirs))
    assert len(ours) > 10 and ours == pytest.approx(theirs, abs=0.01)


@pytest.mark.parametrize(("room", "device"), [(1, CUDA), (1 / 20, CUDA), (0, CPU)])
def test_running_out_of_memory_shrinks_the_tiles_and_ends_on_the_cpu(room, device):
    most = room * tile_values(CUDA)

    def work(where):
        if where == CUDA and tile_values(where) > most:
            raise torch.OutOfMemoryError
        return "done"

    assert within_memory(work, CUDA) == ("done", device)


def test_smaller_tiles_change_no_result(sample, house):
    with smaller_tiles(64):
        tiled = rendscope.analyse(sample["house"], device="cpu")
    np.testing.assert_allclose(tiled.stages[-1], house.stages[-1], atol=1e-3)
    assert_same_detections(tiled.detections, house.detections)


@pytest.mark.cuda
def test_a_card_with_little_memory_gives_the_cpus_detections(sample):
    from benchmarks.sheets import tiled

    drawing = tiled(rendscope.read(sample["studio"]), 30_000)
    torch.cuda.empty_cache()
    torch.cuda.reset_peak_memory_stats()
    roomy = rendscope.analyse(drawing, device="cuda", keep_stages=False)
    share = torch.cuda.max_memory_allocated() / torch.cuda.get_device_properties(0).total_memory
    torch.cuda.empty_cache()
    failures = torch.cuda.memory_stats()["num_ooms"]
    torch.cuda.set_per_process_memory_fraction(0.9 * share)
    try:
        cramped = rendscope.analyse(drawing, device="cuda", keep_stages=False)
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)
    assert torch.cuda.memory_stats()["num_ooms"] > failures and roomy.device == "cuda"
    expected = rendscope.analyse(drawing, device="cpu", keep_stages=False).detections
    assert_same_detections(roomy.detections, expected)
    assert_same_detections(cramped.detections, expected)
