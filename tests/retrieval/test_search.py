import csv
import json
import shutil
from pathlib import Path

import cv2
import numpy as np
import pypdfium2
import pytest
import trimesh
from PIL import Image
from trimesh import creation

import rendscope
from rendscope.multiview.poses import axis_rotations
from rendscope.readers.meshes import as_mesh
from rendscope.retrieval.embedder import Embedder
from rendscope.retrieval.exporting import export_matches
from rendscope.retrieval.indexing import index
from rendscope.retrieval.layout import lay_out
from rendscope.retrieval.library import Library, search
from rendscope.retrieval.pictures import Pictures, of_mesh
from rendscope.retrieval.signatures import signature_of
from rendscope.runtime.models import load

CASES = Path(__file__).parents[1] / "cases"


def names(matches):
    return [Path(match.file).stem for match in matches]


def test_a_mesh_finds_itself_and_then_its_like(library, stock):
    matches = search(library, stock / "table.stl", top=3)
    assert names(matches)[:2] == ["table", "long table"]
    assert len(matches) == 3
    assert matches[0].score == pytest.approx(1, abs=1e-4)
    assert matches[0].score > matches[1].score > matches[2].score


def test_the_order_and_turn_of_the_views_change_nothing(shapes):
    model, pictures = (
        load(Embedder, "shapes"),
        of_mesh(as_mesh(shapes["bracket"].vertices, shapes["bracket"].faces)),
    )
    turned = np.array([np.rot90(picture, turn) for turn, picture in enumerate(pictures.darkness)])
    other = Pictures(turned[::-1], pictures.sizes[::-1])
    assert signature_of(model, other).vector == pytest.approx(signature_of(model, pictures).vector, abs=1e-4)


@pytest.mark.parametrize("style", ["lines", "shaded"])
def test_drawings_with_another_front_size_and_pen_find_their_mesh(library, shapes, tmp_path, style):
    mesh = as_mesh(shapes["long table"].vertices @ axis_rotations()[17].T, shapes["long table"].faces)
    for path in rendscope.draw(mesh, tmp_path, style=style, size=400):
        cv2.imwrite(str(path), cv2.erode(cv2.imread(str(path), 0), np.ones((2, 2), np.uint8)))
    assert names(search(library, tmp_path, top=2)) == ["long table", "table"]


def test_one_figure_is_a_query_in_perspective_or_not(library, stock, tmp_path):
    rendscope.draw(stock / "bracket.stl", tmp_path / "six", size=400)
    assert names(search(library, tmp_path / "six" / "front.png", top=1)) == ["bracket"]
    rendscope.draw(stock / "table.stl", tmp_path / "ring", rig="ring", size=300)
    for query in ("ring/view01.png", "ring"):
        assert set(names(search(library, tmp_path / query, top=2))) == {"table", "long table"}


def test_views_as_people_save_them_find_their_solid_among_its_near_sizes(library, tmp_path):
    cases = {
        name: each
        for name, each in json.loads((CASES / "expected.json").read_text()).items()
        if "boxes" in each
    }
    (tmp_path / "more").mkdir()
    solid = trimesh.boolean.union(
        [creation.box(bounds=[[0, 0, 0], box]) for box in cases["views/plain"]["boxes"]]
    )
    for name, scale in {"same": 1, "longer": [1.25, 1, 1], "deeper": [1, 1, 1.3]}.items():
        solid.copy().apply_scale(scale).export(tmp_path / "more" / f"{name}.stl")
    index(tmp_path / "more", shutil.copy(library, tmp_path), jobs=0)
    opened = Library(tmp_path / library.name)
    assert {name: names(opened.search(CASES / name, 1)) for name in cases} == {
        name: ["same"] for name in cases
    }


def test_a_parts_drawings_find_it_and_design_ranks_only_parts(library, sample, tmp_path):
    path, parts = shutil.copy(library, tmp_path), tmp_path / "parts"
    parts.mkdir()
    for name in ("bolt", "block"):
        shutil.copy(sample[name], parts)
    index(parts, path, jobs=0)
    rendscope.draw(sample["bolt"], tmp_path / "views", size=400)
    assert names(
        search(path, [tmp_path / "views" / f"{view}.png" for view in ("front", "top", "left")], 1)
    ) == ["bolt"]
    same, other = search(path, sample["bolt"], by="design")
    assert names([same, other]) == ["bolt", "block"]
    assert same.score > 0.5 > other.score
    shutil.rmtree(parts)
    assert search(path, sample["bolt"], by="design") == [same, other]
    with pytest.raises(rendscope.RendscopeError, match="only a STEP"):
        search(path, tmp_path / "views", by="design")


def test_a_blank_page_is_no_query(library, tmp_path):
    Image.new("L", (200, 200), 255).save(tmp_path / "blank.png")
    with pytest.raises(rendscope.RendscopeError, match="blank"):
        search(library, tmp_path / "blank.png")


def test_exports(library, stock, tmp_path):
    opened, query = Library(library), str(stock / "ring.stl")
    matches = opened.search(query)
    export_matches(
        tmp_path / "like.csv", opened, {query: [matches[0]._replace(file="=cmd.stl"), *matches[1:]]}
    )
    rows = list(csv.DictReader((tmp_path / "like.csv").read_text("utf-8-sig").splitlines()))
    assert [row["file"] for row in rows] == ["'=cmd.stl", *(match.file for match in matches[1:])]
    export_matches(tmp_path / "like.pdf", opened, {query: matches * 6})
    assert len(pypdfium2.PdfDocument(tmp_path / "like.pdf")) == 2


def test_an_export_never_replaces_or_joins_a_document(library, tmp_path):
    views = shutil.copytree(CASES / "views" / "plain", tmp_path / "plain")
    for name in ("front.png", "new.png"):
        with pytest.raises(rendscope.RendscopeError, match="replace"):
            export_matches(views / name, Library(library), {views: []})


def test_the_map_keeps_clusters_apart():
    rng = np.random.default_rng(0)
    vectors = np.repeat(np.eye(3, 16), 12, 0) + 0.03 * rng.normal(size=(36, 16))
    places = lay_out(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))
    nearest = np.linalg.norm(places[:, None] - places, axis=2).argsort(1)[:, 1]
    assert (nearest // 12 == np.arange(36) // 12).all()
    assert lay_out(vectors[:1]).shape == (1, 2)
