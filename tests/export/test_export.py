import csv
import os

import numpy as np
import pytest

import rendscope
from rendscope.geometry.curves import CurveBuilder
from rendscope.training.drawings.variants import through_a_file


def test_names_stay_text_in_csv(tmp_path):
    detection = rendscope.Detection("=1+1", 0.5, (-1, 0, 1, 2), np.zeros(0), np.zeros(0), ("@a", 'b,"c"'))
    rendscope.export_detections(tmp_path / "out.csv", {"-K\udcc3\udcbcche.svg": [detection]})
    with open(tmp_path / "out.csv", encoding="utf-8-sig", newline="") as file:
        assert list(csv.reader(file))[1] == ["'-Küche.svg", "'=1+1", "0.5", "-1", "0", "1", "2", '\'@a b,"c"']


def test_full_disk_leaves_the_old_file(tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    (tmp_path / "out.json").write_text("old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError):
        rendscope.export_detections(tmp_path / "out.json", {"a.svg": []})
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("dxf", [False, True])
def test_curves_survive_being_written(tmp_path, dxf):
    builder = CurveBuilder()
    builder.line((0, 0), (3, 1))
    builder.conic((5, 5), (2, 1), (1, -2), 0.3, 1.9)
    builder.conic((9, 0), (1, 2), (-4, 1), 2.5, 0.4)
    builder.cubic((0, 0), (1, 3), (4, 3), (5, -1))
    curves = builder.build()
    back = through_a_file(curves, tmp_path, dxf)
    assert back.boxes() == pytest.approx(curves.boxes(), abs=1e-6)
    assert back.lengths() == pytest.approx(curves.lengths())


def test_a_csv_starts_with_the_mark_that_tells_excel_its_encoding(tmp_path):
    rendscope.export_counts(
        tmp_path / "out.csv",
        {"a.svg": [rendscope.Detection("Küche", 1, (0, 0, 1, 1), np.zeros(0), np.zeros(0))]},
    )
    assert (tmp_path / "out.csv").read_bytes() == b"\xef\xbb\xbffile,label,count\r\na.svg,K\xc3\xbcche,1\r\n"
