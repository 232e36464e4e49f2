import pytest

import rendscope
from rendscope.rendnet.network import RendNet
from rendscope.runtime import batches
from rendscope.runtime.gpu_batching import gather, together


@pytest.fixture
def calls():
    return []


@pytest.fixture
def times(calls):
    def times(numbers, factor):
        calls.append((factor, numbers))
        return [factor * int(number) for number in numbers]

    return times


def test_files_that_ask_the_same_share_each_call(times, calls):
    def work(number):
        return number and together(times, together(times, number, 10 if number % 2 else 100), 2)

    assert gather(work, range(5)) == [0, 20, 400, 60, 800]
    assert calls == [(10, [1, 3]), (100, [2, 4]), (2, [10, 30, 200, 400])]


def test_no_file_is_begun_while_a_whole_pass_waits(times, calls):
    assert gather(lambda number: together(times, number, 2, share=0.5), range(5)) == [0, 2, 4, 6, 8]
    assert [numbers for _, numbers in calls] == [[0, 1], [2, 3], [4]]


def test_a_file_that_fails_the_joint_pass_fails_alone(times):
    outcomes = batches.run_batch(lambda path, _: together(times, path, 2), ["1", "x", "3"], device="cuda")
    assert [(each.result, bool(each.failure)) for each in outcomes] == [(2, False), (None, True), (6, False)]


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=pytest.mark.cuda)])
def test_joint_passes_find_what_each_file_gives_alone(sample, monkeypatch, device):
    paths = [sample[name] for name in ("house", "block", "studio", "bolt")]
    alone = [rendscope.detect(path, device="cpu") for path in paths]
    passes, stages = [], RendNet.stages
    monkeypatch.setattr(RendNet, "stages", lambda *arguments: passes.append(1) or stages(*arguments))
    monkeypatch.setattr(batches, "_is_for_gpu", lambda *_: True)

    def scores(found):
        return {(each.label, getattr(each, "box", None) or each.faces): each.score for each in found}

    for outcome, expected in zip(rendscope.detect_each(paths, device=device, jobs=0), alone, strict=True):
        assert scores(outcome.result) == pytest.approx(scores(expected), abs=1e-3)
    assert len(passes) == 2 and all(alone[:3])
