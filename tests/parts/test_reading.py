import csv
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import trimesh
from OCP.BRepTools import BRepTools
from OCP.IGESControl import IGESControl_Writer

import rendscope
from rendscope.kernel.process import call
from rendscope.training.parts.outlines import circle
from rendscope.training.parts.volumes import WORLD, Volume

ASSEMBLY = Path(__file__).parents[1] / "cases" / "parts" / "assembly.stp"
TEXT = {"ply": {"encoding": "ascii"}, "stl": {"file_type": "stl_ascii"}}


def test_step_iges_and_brep_give_the_same_part_and_hole(machined, tmp_path):
    from rendscope.kernel.writing import as_step

    shape, iges = machined(Volume(WORLD, circle(4), -21, 1)), IGESControl_Writer()
    (tmp_path / "a.step").write_bytes(as_step(shape, "a", {}))
    BRepTools.Write_s(shape, str(tmp_path / "a.brep"))
    iges.AddShape(shape)
    iges.Write(str(tmp_path / "a.IGS"))
    for path in tmp_path.iterdir():
        facts = rendscope.describe(path)
        assert facts["faces"] == 7 and facts["bounds"] == pytest.approx([-30, -20, -20, 30, 20, 0], abs=1e-4)
        assert facts["area"] == pytest.approx(8800 - 32 * np.pi + 160 * np.pi, rel=1e-5)
        (hole,) = rendscope.detect(path)
        assert (hole.label, hole.size) == (
            "through_hole",
            pytest.approx({"diameter": 8, "depth": 20}, rel=1e-4),
        )


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: re.sub(r"(?m)^ +", "\t", text).encode(),
        lambda text: text.replace("'bolt'", "'vis à tête'").encode("cp1252"),
    ],
)
def test_a_step_file_reads_however_it_was_saved(sample, tmp_path, change):
    path = tmp_path / "pièce 1.STP"
    path.write_bytes(change(sample["bolt"].read_text()))
    assert rendscope.describe(path) == rendscope.describe(sample["bolt"])


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"", "empty"), (b"<!DOCTYPE html><html></html>", "web page"), (b"ISO-10303-21;\nHEADER;", "cut short")],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, content, cause):
    (tmp_path / "a.step").write_bytes(content)
    with pytest.raises(rendscope.FormatError, match=cause):
        rendscope.read_part(tmp_path / "a.step")


@pytest.fixture
def saved_as(machined, tmp_path):
    def save(suffix):
        path = tmp_path / f"a.{suffix}"
        if suffix == "brep":
            BRepTools.Write_s(machined(), str(path))
        elif suffix == "igs":
            (iges := IGESControl_Writer()).AddShape(machined())
            iges.Write(str(path))
        else:
            trimesh.creation.box(bounds=[[-30, -20, -20], [30, 20, 0]]).export(path, **TEXT.get(suffix, {}))
        return path

    return save


@pytest.mark.parametrize("suffix", ["brep", "igs", "off", "ply", "stl", "gltf"])
@pytest.mark.parametrize("share", [0.8, 0.95])
def test_a_file_that_is_cut_short_is_not_taken_for_the_whole(saved_as, suffix, share):
    data = (path := saved_as(suffix)).read_bytes()
    path.write_bytes(data[: int(share * len(data))])
    with pytest.raises(rendscope.FormatError, match="cut short"):
        rendscope.describe(path)


@pytest.mark.parametrize("suffix", ["igs", "obj", "off", "ply"])
def test_windows_text_with_tabs_or_stray_spaces_reads_the_same(saved_as, suffix):
    facts, text = rendscope.describe(path := saved_as(suffix)), path.read_text()
    text = text if suffix == "igs" else text.replace(" ", "\t").replace("\nf", "\n  f")
    path.write_text(text.replace("\n", "  \r\r\n") + "\x1a", "utf-16", newline="")
    assert rendscope.describe(path) == facts


def test_a_step_file_that_lacks_a_face_says_so(sample, tmp_path):
    (tmp_path / "a.step").write_text(
        re.sub(r"#\d+ = ADVANCED_FACE[^;]*;", "", sample["block"].read_text(), count=1)
    )
    assert rendscope.describe(tmp_path / "a.step")["skipped"]["damaged entity"] == 1


def test_a_hang_ends_its_process():
    code = (
        "from rendscope.kernel.deadline import deadline\nwith deadline(60), deadline(0): sum(range(10**12))"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, timeout=50).returncode == 1


def test_a_crash_in_the_kernel_costs_only_that_call(sample):
    before = call("os.getpid")
    with pytest.raises(rendscope.FormatError, match="crashed"):
        call("os._exit", 1)
    assert call("os.getpid") not in (before, os.getpid())
    assert rendscope.read_part(sample["block"]).faces == 63


def test_every_conformance_file_has_the_faces_of_its_manifest(data):
    folder = data / "brep-conformance"
    for row in csv.DictReader((folder / "manifest.csv").read_text().splitlines()):
        path, faces = folder / row["file"], int(row["faces"])
        if path.stat().st_size > 400_000:  # `python -m benchmarks.parts` reads the large ones
            continue
        if faces:
            assert rendscope.read_part(path).faces == faces, row["file"]
        elif row["file"].startswith("cax-if/s1"):
            assert rendscope.read_part(path).faces > 0, row["file"]
        else:
            with pytest.raises(rendscope.FormatError, match="only curves"):
                rendscope.read_part(path)


def test_any_unit_is_read_as_millimetres(data):
    for path in (data / "brep-conformance" / "units").iterdir():
        assert np.ptp(rendscope.read_part(path).vertices, axis=0) == pytest.approx([1000] * 3, rel=1e-5)


@pytest.fixture
def assembly(tmp_path):
    """Writes a STEP file that takes its one part from the file with this name."""

    def write(name):
        (path := tmp_path / "job" / "all.stp").parent.mkdir(exist_ok=True)
        path.write_text(ASSEMBLY.read_text().replace("member.stp", name), "utf-8")
        return path

    return write


@pytest.mark.parametrize(
    "name",
    ["tête d''or.stp", r"T\X2\00CA\X0\TE D''OR.STP", r"C:\\cad\\t\X\EAte d''or.stp", "t\\S\\jte d''o\nr.stp"],
)
def test_an_assembly_finds_its_part_however_the_name_is_spelt_and_never_replaces_it(assembly, sample, name):
    path = assembly(name)
    member = shutil.copy(sample["block"], path.with_name("te\u0302te d'or.stp"))
    assert rendscope.describe(path)["faces"] == 63
    with pytest.raises(rendscope.RendscopeError, match="replace an input"):
        rendscope.export_features(member, {str(path): []})


@pytest.mark.parametrize("name", ["../secret.stp", "{top}/secret.stp", "{top}/secret.txt"])
def test_an_assembly_takes_no_part_from_outside_its_folder(assembly, sample, tmp_path, name):
    for suffix in ("stp", "txt"):
        shutil.copy(sample["block"], tmp_path / f"secret.{suffix}")
    with pytest.raises(rendscope.FormatError, match="no faces"):
        rendscope.describe(assembly(name.format(top=tmp_path)))


def test_an_assembly_lists_the_parts_that_are_missing(data, tmp_path):
    folder = shutil.copytree(data / "brep-conformance" / "cax-if" / "s1-c5-214", tmp_path / "s1")
    folder.chmod(0o700)
    whole = rendscope.describe(folder / "s1-c5-214.stp")
    (folder / "HEAD_FRONT.stp").rename(tmp_path / "HEAD_FRONT.stp")
    partial = rendscope.describe(folder / "s1-c5-214.stp")
    assert 0 < partial["faces"] < whole["faces"] and not whole["skipped"]
    assert list(partial["skipped"]) == ["HEAD_FRONT.stp is not in the assembly's folder"]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow only Unicode names")
@pytest.mark.parametrize("suffix", ["ply", "stl", "obj", "glb", "gltf"])
def test_a_mesh_reads_under_a_name_in_an_old_encoding(tmp_path, suffix):
    trimesh.creation.box().export(tmp_path / f"box.{suffix}")
    path = (tmp_path / f"box.{suffix}").rename(tmp_path / os.fsdecode(b"c\xf4ne." + suffix.encode()))
    assert rendscope.describe(path)["faces"] == 12


@pytest.mark.parametrize(("encoding", "end"), [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp1252", "\r")])
def test_text_meshes_and_brep_read_however_they_were_saved(machined, tmp_path, encoding, end):
    ply = "ply\nformat ascii 1.0\ncomment cône\nelement vertex 3\n"
    ply += "".join(f"property float {axis}\n" for axis in "xyz")
    ply += (
        "element face 1\nproperty list uchar int vertex_indices\nend_header\n0 0 0\n3 0 0\n0 2 1\n3 0 1 2\n"
    )
    BRepTools.Write_s(machined(), str(tmp_path / "a.brep"))
    for name, text, high in (
        ("a.obj", "v 0 0 0\nv 3 0 0\nv 0 2 1\nv 9 9 9\nf 1 2 3\n", [3, 2, 1]),
        ("a.ply", ply, [3, 2, 1]),
        ("a.brep", (tmp_path / "a.brep").read_text().replace("\n", " \n"), [30, 20, 0]),
    ):
        (tmp_path / name).write_text(text, encoding, newline=end)
        assert rendscope.describe(tmp_path / name)["bounds"][3:] == pytest.approx(high, abs=1e-5)
