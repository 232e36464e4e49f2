import csv
import json
from collections import Counter
from itertools import count

import numpy as np
import pytest
from OCP.Quantity import Quantity_Color
from OCP.STEPCAFControl import STEPCAFControl_Reader
from OCP.TCollection import TCollection_ExtendedString
from OCP.TDocStd import TDocStd_Document
from OCP.XCAFDoc import XCAFDoc_ColorSurf, XCAFDoc_DocumentTool
from scipy.spatial.transform import Rotation

import rendscope
from benchmarks.plates import plate_file
from rendscope.colours import feature_colour
from rendscope.hypergraph.solid.prepared import prepare_part
from rendscope.kernel.topology import faces_of
from rendscope.recognition.cuts import like_features
from rendscope.recognition.prisms import find_prisms
from rendscope.training.parts import datasets, scoring
from rendscope.training.parts.generator import FAMILIES, generate
from rendscope.training.parts.outlines import centred, circle, obround, polygon, rectangle, regular
from rendscope.training.parts.volumes import WORLD, Volume
from rendscope_app.cli.main import main

TURN = Rotation.from_rotvec([0.4, -1.1, 2]).as_matrix()
CUBE = Volume(WORLD, centred(10, 10), -10, 0)


def drilled(*profile):
    return Volume(WORLD.at(5, 3), polygon([(0, 1), *profile, (0, profile[-1][1])]))


def test_figure_6_tells_a_through_hole_from_a_circular_end_pocket(machined, part_of):
    cuts = {
        "through_hole": Volume(WORLD, circle(2), -11, 1),
        "circular_end_pocket": Volume(WORLD, obround(4.4, 4), -9.7, 1),
    }
    for label, cut in cuts.items():
        part = part_of(machined(cut, stock=CUBE))
        assert [rendscope.classify(each)[0] for each in (part, part.moved(TURN, 25.4, 7))] == [label] * 2
    assert rendscope.classify(part_of(CUBE.shape())) == ("stock", 1)


@pytest.mark.parametrize(
    ("cut", "label", "size"),
    [
        (
            drilled((5, 1), (5, -4), (3, -4), (3, -21)),
            "through_hole",
            {"diameter": 6, "depth": 20, "counterbore_diameter": 10, "counterbore_depth": 4},
        ),
        (
            drilled((6, 1), (3, -2), (3, -21)),
            "through_hole",
            {"diameter": 6, "depth": 20, "countersink_diameter": 10, "countersink_angle": 90},
        ),
        (
            Volume(WORLD.at(5, 3), polygon([(0, 1), (3, 1), (3, -9), (0, -12)])),
            "blind_hole",
            {"diameter": 6, "depth": 9, "point_angle": 90},
        ),
        (
            Volume(WORLD.at(5, 3), circle(9), -2, 1, (circle(7),)),
            "Oring",
            {"diameter": 18, "inner_diameter": 14, "width": 2, "depth": 2},
        ),
        (
            Volume(WORLD.at(5, 3, turn=0.3), centred(22, 12), -7, 1),
            "rectangular_pocket",
            {"width": 12, "length": 22, "depth": 7},
        ),
        (
            Volume(WORLD.at(5, 3), obround(30, 8), -5, 1),
            "circular_end_pocket",
            {"width": 8, "length": 30, "depth": 5, "radius": 4},
        ),
        (
            Volume(WORLD.at(5, 3), regular(6, 6), -5, 1),
            "6sides_pocket",
            {"width": 6 * 3**0.5, "length": 12, "depth": 5},
        ),
    ],
)
def test_a_cut_is_named_placed_and_measured_in_any_pose(machined, part_of, cut, label, size):
    part = part_of(machined(cut)).moved(TURN, 1, np.array([100, 0, -30]))
    (feature,) = rendscope.detect(part)
    assert (feature.label, feature.size, len(feature.faces)) == (
        label,
        pytest.approx(size),
        part.faces - 6 - (label == "Oring"),
    )
    assert feature.position == pytest.approx(TURN @ [5, 3, 0] + [100, 0, -30], abs=1e-6)
    assert feature.direction == pytest.approx(TURN @ [0, 0, -1], abs=1e-6)


def test_a_slot_that_a_hole_crosses_stays_one_feature(machined, part_of):
    slot, hole = Volume(WORLD, rectangle(-4, -21, 4, 21), -6, 1), Volume(WORLD, circle(7), -21, 1)
    found = {each.label: each for each in rendscope.detect(part_of(machined(slot, hole)))}
    assert found.keys() == {"rectangular_through_slot", "through_hole"}
    assert found["rectangular_through_slot"].size == pytest.approx({"width": 8, "length": 40, "depth": 6})
    assert len(found["rectangular_through_slot"].faces) == 6 and found["through_hole"].size["diameter"] == 14


def test_a_cut_of_no_class_is_unknown(machined, part_of):
    corners = [(-9, -9), (9, -9), (9, 0), (0, 0), (0, 9), (-9, 9)]
    assert [
        each.label for each in rendscope.detect(part_of(machined(Volume(WORLD, polygon(corners), -5, 1))))
    ] == ["unknown"]


def test_the_sample_block_has_the_features_it_was_made_with(sample):
    features = rendscope.detect(sample["block"])
    groups = {caption: len(rows) for caption, rows in like_features(features).items()}
    assert groups["through hole Ø6.6, counterbore Ø11"] == 4 and groups["blind hole Ø5, 12 deep"] == 3
    assert Counter(each.label for each in features) == {
        "through_hole": 5,
        "blind_hole": 3,
        "Oring": 1,
        "rectangular_pocket": 1,
        "circular_end_pocket": 1,
        "6sides_pocket": 1,
        "rectangular_through_slot": 1,
        "rectangular_blind_slot": 1,
        "chamfer": 1,
        "round": 2,
    }


def test_the_commands_print_and_export_features(sample, tmp_path, capsys):
    block = str(sample["block"])
    for suffix in ("csv", "json", "step"):
        assert main(["detect", block, "--json", "-o", str(tmp_path / f"out.{suffix}")]) == 0
    printed = json.loads(capsys.readouterr().out.splitlines()[0])
    found = printed["detections"]
    assert json.loads((tmp_path / "out.json").read_text()) == printed
    rows = list(csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines()))
    assert [(row["label"], row["diameter"]) for row in rows] == [
        (each["label"], str(each["size"].get("diameter", ""))) for each in found
    ]

    reader, document = STEPCAFControl_Reader(), TDocStd_Document(TCollection_ExtendedString("XmlXCAF"))
    assert reader.Perform(str(tmp_path / "out.step"), document)
    tool, colour = XCAFDoc_DocumentTool.ColorTool_s(document.Main()), Quantity_Color()
    faces = faces_of(XCAFDoc_DocumentTool.ShapeTool_s(document.Main()).GetOneShape())
    colours = {
        number: Quantity_Color.ColorToHex_s(colour).ToCString().lower()
        for number, face in enumerate(faces)
        if tool.GetColor(face, XCAFDoc_ColorSurf, colour)
    }
    assert colours == {face: feature_colour(each["label"]) for each in found for face in each["faces"]}

    assert main(["classify", "missing.step", block, "--json"]) == 1
    out, err = capsys.readouterr()
    assert json.loads(out).keys() == {"file", "label", "score"} and err.startswith(
        "rendscope: missing.step: "
    )
    assert main(["detect", block]) == 0 and "4 ×    through hole Ø6.6" in capsys.readouterr().out


def test_draw_takes_a_part(sample, tmp_path):
    assert main(["draw", str(sample["block"]), "-o", str(tmp_path), "--size", "128"]) == 0
    assert {"front.png", "top.png", "left.png"} <= {path.name for path in tmp_path.iterdir()}


@pytest.mark.parametrize("family", FAMILIES)
def test_generated_parts_are_repeatable_and_labelled_in_full(family):
    first, second = (
        next(filter(None, (generate(np.random.default_rng(n), family) for n in count(3)))) for _ in range(2)
    )
    assert first.labels == second.labels and len(first.labels) == first.part.faces
    assert "stock" in first.labels and len(set(first.labels)) > 1


def test_the_bundled_model_labels_held_out_mfcad_faces(data):
    parts = [datasets.read_labelled(*row) for row in datasets.mfcad(data, "val")[:25]]
    assert scoring.score_faces(parts, None, "cpu")["detect"] > 98.5


@pytest.mark.parametrize("recipe", ["machining", "featurenet"])
def test_a_recipe_writes_a_model_that_runs(data, sample, tmp_path, recipe):
    out = tmp_path / "model.safetensors"
    run = {"machining": rendscope.analyse_part, "featurenet": rendscope.classify}[recipe]
    rendscope.train(recipe, out, data, steps=2, device="cpu")
    assert json.loads(out.with_suffix(".jsonl").read_text())["step"] == 2 and run(sample["bolt"], out)


def test_every_opening_of_a_perforated_plate_is_found(tmp_path):
    found = like_features(rendscope.detect(plate_file(tmp_path, 6 + 7 * 60)))
    expected = [*(f"through hole Ø{size}" for size in (4, 5, 6)), "rectangular passage 6 × 6, 5 deep"]
    assert {caption: len(rows) for caption, rows in found.items()} == dict.fromkeys(expected, 60)


@pytest.mark.parametrize(
    ("outline", "depth", "label"),
    [
        (regular(3, 6), 5, "triangular_pocket"),
        (polygon([(0, 0), (9, 0), (0, 9)]), 21, "triangular_passage"),
        (centred(9, 5), 5, "rectangular_pocket"),
        (regular(6, 6), 21, "6sides_passage"),
        (polygon([(0, 0), (9, 0), (11, 5), (2, 5)]), 5, None),
        (regular(5, 6), 21, None),
        (rectangle(20, -4, 31, 4), 5, None),
    ],
)
def test_geometry_alone_names_only_a_closed_ring_of_a_known_shape(machined, part_of, outline, depth, label):
    prepared = prepare_part(part_of(machined(Volume(WORLD, outline, -depth, 1))).moved(TURN, 1, 7))
    assert [name for name, _ in find_prisms(prepared)] == [label] * bool(label)


@pytest.mark.parametrize("name", ["surf114.igs", "splinecage.stp"])
def test_nothing_is_cut_from_loose_sheets(data, name):
    assert rendscope.detect(data / "brep-conformance" / "pythonocc" / name) == []
