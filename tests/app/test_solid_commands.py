import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
import trimesh
from PIL import Image

from rendscope.multiview.corrections import save_corrections
from rendscope.multiview.objects import read_contents
from rendscope_app.cli.main import main


def test_the_three_formats_hold_the_same_points(sample, tmp_path, capsys):
    for suffix in ("ply", "xyz", "npy"):
        assert (
            main(
                [
                    "reconstruct",
                    str(sample["aeroplane"]),
                    "-o",
                    str(tmp_path / f"a.{suffix}"),
                    "--points",
                    "500",
                    "--json",
                ]
            )
            == 0
        )
        assert [view["view"] for view in json.loads(capsys.readouterr().out)["views"]] == [
            "front",
            "right",
            "top",
        ]
    points = np.load(tmp_path / "a.npy")
    assert points.shape == (500, 3)
    assert np.loadtxt(tmp_path / "a.xyz") == pytest.approx(points)
    assert np.asarray(trimesh.load(tmp_path / "a.ply").vertices) == pytest.approx(points)


def test_each_goes_on_past_a_bad_document(sample, tmp_path, capsys):
    shutil.copytree(sample["aeroplane"], tmp_path / "in" / "deep" / "plane")
    trimesh.creation.box().export(tmp_path / "in" / "box.stl")
    trimesh.creation.box().export(tmp_path / "in" / "box.obj")
    (tmp_path / "in" / "bad.pdf").write_bytes(b"%PDF-1.4 nothing")
    assert (
        main(["reconstruct", str(tmp_path / "in"), "--each", "-o", str(tmp_path / "out"), "--points", "100"])
        == 1
    )
    assert capsys.readouterr().err == f"rendscope: {tmp_path / 'in' / 'bad.pdf'}: the PDF is damaged\n"
    assert {path.relative_to(tmp_path / "out").as_posix() for path in (tmp_path / "out").rglob("*.ply")} == {
        "box.ply",
        "box-2.ply",
        "deep/plane.ply",
    }


def test_each_skips_what_is_done_until_its_output_or_its_corrections_change(cache, sample, tmp_path):
    (tmp_path / "in").mkdir()
    pages = [Image.open(sample["aeroplane"] / f"{name}.png") for name in ("front", "right", "top")]
    pages[0].save(document := tmp_path / "in" / "plane.pdf", save_all=True, append_images=pages[1:])
    out = tmp_path / "out" / "plane.ply"

    def written():
        assert (
            main(["reconstruct", "--each", str(document.parent), "-o", str(out.parent), "--method", "hull"])
            == 0
        )
        return out.stat().st_mtime_ns

    first = written()
    assert written() == first
    out.write_bytes(b"")
    second = written()
    assert out.stat().st_size > 20_000
    drawings = read_contents(document).whole
    save_corrections(drawings.figures, drawings.solve().as_corrections())
    assert written() != second


def test_an_stl_is_a_closed_mesh(tmp_path, capsys):
    trimesh.creation.box([4, 2, 1]).export(tmp_path / "box.obj")
    assert main(["reconstruct", str(tmp_path / "box.obj"), "-o", str(tmp_path / "box.stl")]) == 0
    assert "a closed mesh (carved)" in capsys.readouterr().out
    mesh = trimesh.load_mesh(tmp_path / "box.stl")
    assert mesh.is_volume and mesh.volume == pytest.approx(1 * 0.5 * 0.25, rel=0.03)


def test_a_cloud_never_replaces_its_mesh(tmp_path):
    trimesh.creation.box().export(tmp_path / "box.ply")
    for arguments in (
        [tmp_path / "box.ply", "-o", tmp_path / "box.ply"],
        [tmp_path, "--each", "-o", tmp_path],
    ):
        with pytest.raises(SystemExit, match="2"):
            main(["reconstruct", *map(str, arguments)])


def test_one_view_writes_nothing(sample, tmp_path, capsys):
    assert main(["reconstruct", str(sample["aeroplane"] / "top.png"), "-o", str(tmp_path / "a.ply")]) == 1
    assert "only one view" in capsys.readouterr().err and not list(tmp_path.iterdir())


def test_draw_and_a_hull_need_no_torch_qt_or_display(tmp_path):
    trimesh.creation.box().export(tmp_path / "box.stl")
    code = "import sys; from rendscope_app.cli.main import main;"
    code += (
        "main(['draw', 'box.stl', '-o', 'v']); main(['reconstruct', 'v', '-o', 'a.npy', '--method', 'hull']);"
    )
    code += "print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True)
    assert not {"torch", "PySide6"} & set(done.stdout.split())
    assert abs(np.load(tmp_path / "a.npy")).max(1) == pytest.approx(0.5, abs=0.005)


def test_snapshot_of_the_stepper(sample, tmp_path):
    for step in ("1", "7"):
        assert (
            main(
                [
                    "snapshot",
                    str(sample["aeroplane"]),
                    "-o",
                    str(tmp_path / f"{step}.png"),
                    "--sample",
                    "5",
                    "--step",
                    step,
                    "--theme",
                    "light",
                ]
            )
            == 0
        )
    pink = [
        (np.asarray(Image.open(tmp_path / f"{step}.png").convert("RGB"))[150:700] == (240, 18, 138))
        .all(2)
        .sum()
        for step in (1, 7)
    ]
    assert pink[0] == 0 and pink[1] > 50
