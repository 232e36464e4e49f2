import json
import os
import shutil
import subprocess
import sys
from dataclasses import fields, is_dataclass

import ezdxf
import numpy as np
import pytest

import rendscope
from rendscope import limits
from rendscope.recognition import analysis
from rendscope.runtime import cache as caching
from rendscope.runtime.packing import from_json
from rendscope.runtime.reading import read
from rendscope_resources import bundled_models


def assert_same(a, b):
    assert type(a) is type(b) or isinstance(a, dict | float)
    if is_dataclass(a):
        for field in fields(a):
            assert_same(getattr(a, field.name), getattr(b, field.name))
    elif isinstance(a, list | tuple):
        for one, other in zip(a, b, strict=True):
            assert_same(one, other)
    elif hasattr(a, "toarray"):
        assert a.shape == b.shape and not (a != b).nnz
    else:
        np.testing.assert_array_equal(a, b, strict=True)


@pytest.fixture
def runs(monkeypatch):
    """One item for each time that the network ran."""
    calls, run = [], analysis._run
    monkeypatch.setattr(analysis, "_run", lambda *arguments: calls.append(1) or run(*arguments))
    return calls


@pytest.mark.parametrize("name", ["house", "studio"])
def test_a_copy_of_a_file_gets_the_same_analysis_without_the_network(name, sample, cache, runs, tmp_path):
    first = rendscope.analyse(sample[name], device="cpu")
    again = rendscope.analyse(shutil.copy(sample[name], tmp_path), device="cpu")
    assert len(runs) == 1 and first.detections
    assert_same(first, again)


def test_another_content_or_model_under_the_same_name_and_time_is_analysed_again(svg, cache, runs, tmp_path):
    model = tmp_path / "model.safetensors"
    for count, (width, weights) in enumerate([(1, "plans"), (2, "plans"), (2, "sesyd")], 1):
        path = svg(f'<rect width="{width}" height="1"/>')
        shutil.copy(bundled_models()[weights], model)
        os.utime(path, (0, 0))
        assert rendscope.analyse(path, model).drawing.bounds[2] == width and len(runs) == count


def test_the_same_curves_in_another_file_keep_their_own_ids(sample, cache, runs):
    drawing = read(sample["house"])
    renamed = rendscope.Drawing(
        **{**vars(drawing), "source_ids": [f"x{name}" for name in drawing.source_ids]}
    )
    first, second = rendscope.detect(drawing), rendscope.detect(renamed)
    assert len(runs) == 1 and second[0].sources == tuple(f"x{name}" for name in first[0].sources)


def test_an_external_reference_is_read_afresh(cache, tmp_path):
    host = ezdxf.new()
    host.add_xref_def("other.dxf", "other")
    host.modelspace().add_blockref("other", (0, 0))
    host.saveas(tmp_path / "host.dxf")
    assert read(tmp_path / "host.dxf").length == 0
    for length in (1, 2):
        other = ezdxf.new()
        other.modelspace().add_line((0, 0), (length, 0))
        other.saveas(tmp_path / "other.dxf")
        assert read(tmp_path / "host.dxf").length == length


def test_a_file_that_changes_while_it_is_read_is_not_kept(cache, tmp_path):
    path = tmp_path / "a.txt"
    path.write_text("old")
    caching.cached_for(path, [], lambda: path.write_text("new") and path.read_text())
    path.write_text("old")
    assert caching.cached_for(path, [], path.read_text) == "old"


def test_other_code_has_other_entries(cache, monkeypatch):
    before = caching.entry("key")
    monkeypatch.setattr(caching, "_program", lambda: "edited")
    assert caching.entry("key") != before


@pytest.mark.parametrize("damage", [lambda b: b"", lambda b: b[:-9], lambda b: b[:8] + b"\7" + b[9:]])
def test_a_damaged_entry_is_made_again(damage, cache):
    caching.cached(list, lambda: np.arange(9))
    (entry,) = cache.iterdir()
    entry.write_bytes(damage(entry.read_bytes()))
    assert caching.cached(list, lambda: "again") == "again"


@pytest.mark.parametrize(
    "name", ["os.system", "rendscope.workers.WorkerProcess", "rendscope.runtime.cache.Path"]
)
def test_an_entry_can_name_nothing_but_records(name):
    with pytest.raises(caching.DAMAGE):
        from_json(json.dumps({name: []}))


def test_a_cache_that_cannot_be_written_is_no_error(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("RENDSCOPE_CACHE", str(tmp_path / "file" / "cache"))
    assert caching.cached(list, lambda: 7) == 7


def test_the_entries_used_longest_ago_make_room(cache, monkeypatch):
    monkeypatch.setattr(limits, "CACHE_BYTES", 3500)
    (cache / "mine.txt").write_bytes(bytes(9000))
    for age, key in enumerate("abc"):
        caching.cached(lambda: [key], lambda: bytes(1000))  # noqa: B023
        os.utime(caching.entry(key), (age, age))
    for key, size in (("a", 1000), ("d", 1000), ("huge", 2000)):
        caching.cached(lambda: [key], lambda: bytes(size))  # noqa: B023
    assert set(cache.iterdir()) == {cache / "mine.txt", *map(caching.entry, "acd")}


def test_detect_again_loads_no_library_for_reading_or_networks(sample, cache):
    found = rendscope.detect(sample["studio"])
    code = "import sys, rendscope; print(len(rendscope.detect(sys.argv[1])), *sys.modules)"
    count, *modules = subprocess.check_output(
        [sys.executable, "-c", code, sample["studio"]], text=True
    ).split()
    assert int(count) == len(found) and not {"torch", "ezdxf", "numba"} & set(modules)
