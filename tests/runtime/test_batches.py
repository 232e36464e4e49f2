import os
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import pytest

from rendscope import FormatError, RendscopeError
from rendscope.runtime.batches import Outcome, run_batch
from rendscope.runtime.folders import files_under
from rendscope.runtime.journal import Journal


def shout(path, progress, pause=0.0):
    """Notes each attempt beside the file, then does what the file says."""
    with open(f"{path}.attempts", "a") as attempts:
        attempts.write(f"{os.getpid()}\n")
    progress("Shouting", 0.5)
    time.sleep(pause)
    text = Path(path).read_text()
    if text == "crash" or (text == "crash once" and attempts_at(path) == 1):
        os._exit(1)
    if text == "bad":
        raise FormatError("it is bad")
    if text == "child":
        return subprocess.check_output([sys.executable, "-c", "print(end='CHILD')"], text=True)
    print("noise on standard output")
    return text.upper()


def attempts_at(path):
    return len(Path(f"{path}.attempts").read_text().split())


@pytest.fixture
def files(tmp_path):
    def write(*texts):
        paths = [tmp_path / f"{number}.txt" for number in range(len(texts))]
        for path, text in zip(paths, texts):
            path.write_text(text)
        return list(map(str, paths))

    return write


def test_folders_give_their_files_in_order_without_hidden_ones(tmp_path):
    for name in ("b.SVG", "a/c.dxf", "a/._c.dxf", ".git/d.svg", "notes.txt", "empty/e.txt"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    found = files_under([tmp_path, tmp_path / "empty"], [".svg", ".dxf"])
    assert found == [str(tmp_path / name) for name in ("b.SVG", "a/c.dxf", "empty")]


def test_a_bad_or_crashing_file_stops_no_other(files):
    paths = files("a", "crash", "bad", "crash once", "child", "b")
    paths.append(paths[0])
    outcomes = list(run_batch(shout, paths, jobs=2))
    assert [outcome.path for outcome in outcomes] == paths
    assert [outcome.result for outcome in outcomes] == ["A", None, None, "CRASH ONCE", "CHILD", "B", "A"]
    assert "crashed" in outcomes[1].failure and outcomes[2].failure == "it is bad"


@pytest.mark.parametrize(("count", "here"), [(3, True), (12, False)])
def test_only_a_large_batch_starts_processes(files, count, here):
    paths = files(*"a" * count)
    list(run_batch(shout, paths))
    assert (int(Path(f"{paths[0]}.attempts").read_text()) == os.getpid()) == here


def test_the_working_folder_is_never_imported_from(files, tmp_path, monkeypatch):
    (tmp_path / "pickle.py").write_text("raise SystemExit")
    monkeypatch.chdir(tmp_path)
    files("a", "b")
    assert [outcome.result for outcome in run_batch(shout, ["0.txt", "1.txt"], jobs=1)] == ["A", "B"]


@pytest.mark.parametrize("jobs", [0, 2])
def test_progress_cancels_the_batch(files, jobs):
    calls = []

    def cancel(step, share):
        calls.append(step)
        if len(calls) == 2:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        list(run_batch(partial(shout, pause=600), files("a", "b"), cancel, jobs=jobs))


def test_a_stopped_batch_goes_on_and_redoes_only_what_changed(files, cache, tmp_path):
    paths = files("a", "b", "c", "bad", "e")

    def journal(setting=1):
        return Journal(setting, also=lambda result: [tmp_path / result])

    stopped = run_batch(shout, paths, journal=journal())
    assert [next(stopped).result for _ in range(4)] == ["A", "B", "C", None]
    stopped.close()
    with next(cache.iterdir()).open("a") as lines:
        lines.write('\n["cut sho')
    Path(paths[1]).write_text("new")
    (tmp_path / "C").touch()
    assert [each.result for each in run_batch(shout, paths, journal=journal())] == [
        "A",
        "NEW",
        "C",
        None,
        "E",
    ]
    assert list(map(attempts_at, paths)) == [1, 2, 2, 2, 1]
    list(run_batch(shout, paths, journal=journal(setting=2)))
    assert attempts_at(paths[0]) == 2


def test_a_cluster_that_loses_a_worker_gives_a_local_runs_results(files, cluster):
    paths = files(*"abcdefgh", "bad", "crash", "child", *"ijklmnop")
    local = list(run_batch(shout, paths, jobs=2))
    outcomes = []
    for outcome in run_batch(partial(shout, pause=0.1), paths, scheduler=cluster.address):
        outcomes.append(outcome)
        if len(outcomes) == 3:
            cluster.workers[0].kill()
    assert outcomes == local and outcomes[0] == Outcome(paths[0], "A")


def test_a_lost_scheduler_ends_the_batch_and_blames_no_file(files, cluster):
    outcomes = run_batch(partial(shout, pause=0.2), files(*"abcdefghijklmnop"), scheduler=cluster.address)
    next(outcomes)
    cluster.scheduler.kill()
    with pytest.raises(RendscopeError, match="was lost"):
        for outcome in outcomes:
            assert not outcome.failure


def test_an_address_that_makes_no_sense_is_one_line(files):
    pytest.importorskip("distributed")
    with pytest.raises(RendscopeError, match="no dask scheduler answers at nonsense://"):
        list(run_batch(shout, files("a"), scheduler="nonsense://"))
