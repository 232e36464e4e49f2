"""Parts that are compressed, tessellated, mirrored or partly hidden."""

import gzip
import re
import shutil
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pytest
from OCP.BRep import BRep_Builder, BRep_Tool
from OCP.BRepBuilderAPI import BRepBuilderAPI_NurbsConvert
from OCP.BRepTools import BRepTools
from OCP.gp import gp_Ax2, gp_Trsf, gp_Vec
from OCP.TopLoc import TopLoc_Location
from OCP.TopoDS import TopoDS_Face, TopoDS_Shell

import rendscope
from rendscope import limits
from rendscope.kernel.meshing import triangulate
from rendscope.kernel.topology import compound, faces_of
from rendscope.kernel.writing import as_step
from rendscope.multiview.documents import documents_under
from rendscope.readers.unpacking import unpacked
from rendscope.training.parts.outlines import centred, circle
from rendscope.training.parts.volumes import WORLD, Volume

CASES = Path(__file__).parents[1] / "cases"
FAULTS = CASES / "faults" / "parts"
PLATE = [0, 0, 0, 86, 52, 14]
PLATE_AREA = 2 * (86 * 52 + 138 * 14) + np.pi * (9 * 14 - 2 * 4.5**2 + 7 * 8) + 80 * 5


@pytest.mark.parametrize("name", ["zipped.stpZ", "gzipped.stpZ"])
def test_compressed_step_is_the_plate(name, tmp_path):
    facts = rendscope.describe(path := Path(shutil.copy(FAULTS / name, tmp_path)))
    assert facts["bounds"] == pytest.approx(PLATE, abs=1e-5)
    assert facts["area"] == pytest.approx(PLATE_AREA)
    assert list(documents_under(tmp_path)) == [path]
    (outcome,) = rendscope.detect_each([tmp_path])
    assert sorted(each.label for each in outcome.result) == [
        "blind_hole",
        "rectangular_pocket",
        "through_hole",
    ]


@pytest.mark.parametrize("link", ["member.stp", "member.stpZ"])
def test_a_compressed_assembly_finds_its_compressed_member(tmp_path, link):
    text = (CASES / "parts" / "assembly.stp").read_text().replace("member.stp", link)
    (tmp_path / "all.stpZ").write_bytes(gzip.compress(text.encode()))
    shutil.copy(FAULTS / "zipped.stpZ", tmp_path / "member.stpZ")
    assert rendscope.describe(tmp_path / "all.stpZ")["area"] == pytest.approx(PLATE_AREA)


@pytest.mark.parametrize("name", ["zipped.stpZ", "gzipped.stpZ"])
def test_an_archive_that_is_cut_short_says_so(name, tmp_path):
    (tmp_path / name).write_bytes((FAULTS / name).read_bytes()[:5000])
    with pytest.raises(rendscope.FormatError, match="archive is damaged or cut short"):
        rendscope.describe(tmp_path / name)


def test_an_archive_may_hold_other_files_but_not_other_parts(tmp_path):
    with ZipFile(path := tmp_path / "a.stpZ", "w", ZIP_DEFLATED) as archive:
        for name in ("__MACOSX/._a.stp", "read me.txt", "a.stp"):
            archive.writestr(name, name)
    assert unpacked(path) == b"a.stp"
    with ZipFile(path, "a") as archive:
        archive.writestr("b.stp", "")
    with pytest.raises(rendscope.FormatError, match="ZIP archive of 2 files"):
        unpacked(path)


@pytest.mark.parametrize("name", ["zipped.stpZ", "gzipped.stpZ"])
def test_the_limit_on_size_holds_for_what_is_unpacked(name, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 20_000)
    with pytest.raises(rendscope.LimitError, match="unpacked part"):
        unpacked(FAULTS / name)


def test_a_tessellated_part_has_its_bounds_and_area():
    facts = rendscope.describe(FAULTS / "tessellated.stp")
    assert facts["bounds"] == pytest.approx(PLATE, abs=1e-5)
    assert facts["area"] == pytest.approx(PLATE_AREA, rel=1e-3)
    assert rendscope.detect(FAULTS / "tessellated.stp") == []


def test_a_tessellated_part_in_metres_is_read_in_millimetres(tmp_path):
    (tmp_path / "a.stp").write_text((FAULTS / "tessellated.stp").read_text().replace(".MILLI.", "$"))
    assert rendscope.describe(tmp_path / "a.stp")["bounds"][3:] == pytest.approx([86e3, 52e3, 14e3])


def test_a_half_tessellated_part_is_whole_and_so_is_its_coloured_copy(tmp_path):
    found = rendscope.detect(source := FAULTS / "half-tessellated.stp")
    assert [each.label for each in found] == ["through_hole"]
    rendscope.export_features(tmp_path / "copy.step", {str(source): found})
    for facts in map(rendscope.describe, (source, tmp_path / "copy.step")):
        assert np.ptp(np.reshape(facts["bounds"], (2, 3)), axis=0) == pytest.approx([86, 52, 32], abs=1e-5)
        assert ["no exact surface" in what for what in facts["skipped"]] == [True]


@pytest.fixture
def drilled(machined):
    return machined(Volume(WORLD, circle(4), -21, 1))


@pytest.mark.parametrize("suffix", ["step", "brep"])
def test_a_shell_of_curved_tessellated_faces_opens(drilled, tmp_path, suffix):
    triangulate(drilled)
    builder, shell, path = BRep_Builder(), TopoDS_Shell(), tmp_path / f"a.{suffix}"
    builder.MakeShell(shell)
    for face in faces_of(drilled):
        builder.MakeFace(bare := TopoDS_Face(), BRep_Tool.Triangulation_s(face, TopLoc_Location()))
        builder.Add(shell, bare.Oriented(face.Orientation()))
    if suffix == "step":
        path.write_bytes(as_step(shell, "a", {}))
    else:
        BRepTools.Write_s(shell, str(path))
    assert rendscope.describe(path)["area"] == pytest.approx(8800 + 128 * np.pi, rel=1e-3)
    assert rendscope.detect(path) == []


def test_a_mirrored_solid_has_its_hole():
    (hole,) = rendscope.detect(FAULTS / "mirrored.brep")
    assert (hole.label, hole.size["diameter"]) == ("through_hole", pytest.approx(6))


@pytest.mark.parametrize("splines", [False, True])
@pytest.mark.parametrize("change", ["mirrored", "scaled", "reversed"])
def test_a_second_use_of_a_solid_faces_out_however_it_is_placed(drilled, tmp_path, change, splines):
    shape, move = BRepBuilderAPI_NurbsConvert(drilled).Shape() if splines else drilled, gp_Trsf()
    move.SetMirror(gp_Ax2()) if change == "mirrored" else move.SetScaleFactor(2 if change == "scaled" else 1)
    move.SetTranslationPart(gp_Vec(200, 0, 0))
    other = (shape.Reversed() if change == "reversed" else shape).Located(TopLoc_Location(move), False)
    BRepTools.Write_s(compound([shape, other]), str(tmp_path / "a.brep"))
    holes = sorted(
        (each.label, round(each.size["diameter"], 2)) for each in rendscope.detect(tmp_path / "a.brep")
    )
    assert holes == [("through_hole", 8), ("through_hole", 16 if change == "scaled" else 8)]


def test_a_blanked_iges_plane_is_skipped():
    facts = rendscope.describe(FAULTS / "blanked.igs")
    assert (facts["faces"], facts["skipped"]) == (7, {"hidden body or surface": 1})


@pytest.mark.parametrize(
    ("old", "new", "faces"),
    [("00020000D0000003", "01020000D0000003", 6), ("00000000D0000001", "01000000D0000001", 8)],
)
def test_a_blanked_member_of_a_group_is_skipped_unless_nothing_else_shows(tmp_path, old, new, faces):
    (tmp_path / "a.igs").write_text((FAULTS / "blanked.igs").read_text().replace(old, new))
    assert rendscope.describe(tmp_path / "a.igs")["faces"] == faces


@pytest.mark.parametrize(
    "holder", ["STYLED_ITEM('it''s #1',(),{})", "PRESENTATION_LAYER_ASSIGNMENT('a','',({}))"]
)
def test_an_invisible_step_body_is_skipped(drilled, tmp_path, holder):
    text = as_step(compound([drilled, Volume(WORLD, centred(99, 99), 5, 6).shape()]), "a", {}).decode()
    stock = re.findall(r"(#\d+) = MANIFOLD_SOLID_BREP", text)[1]
    start, end, rest = text.rpartition("ENDSEC;")
    hiding = f"#9001 = {holder.format(stock)};\n#9002 = INVISIBILITY((#9001));\n"
    (tmp_path / "a.step").write_text(start + hiding + end + rest)
    facts = rendscope.describe(tmp_path / "a.step")
    assert (facts["faces"], facts["skipped"]) == (7, {"hidden body or surface": 1})


def test_detect_says_when_surfaces_bound_no_solid(drilled, tmp_path):
    for faces, notes in ((faces_of(drilled), 0), (faces_of(drilled)[:2], 1)):
        BRepTools.Write_s(compound(faces), str(tmp_path / "a.brep"))
        with rendscope.collect_omissions() as left_out:
            rendscope.detect(tmp_path / "a.brep")
        assert ["bounds no solid" in each.what for each in left_out] == [True] * notes
