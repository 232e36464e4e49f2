import json
import shutil

import numpy as np
import pytest
from PIL import Image, ImageDraw

import rendscope
from rendscope.multiview.corrections import Correction, save_corrections
from rendscope.multiview.objects import read_contents
from rendscope_app.cli.main import main
from tests.multiview.sets import BLOCKS, proportions, saved, sheet, views_of

SETS = {
    "plain": lambda: [sheet(name) for name in BLOCKS],
    "framed": lambda: [sheet(name, framed=True) for name in BLOCKS],
    "some framed": lambda: [sheet(name, framed=name == "step") for name in BLOCKS],
    "two views each": lambda: [sheet(name, ["front", "top"]) for name in BLOCKS],
}


def sides(document):
    return np.sort(np.ptp(rendscope.reconstruct(document, 4000, method="hull").points, axis=0))


def pages_of_objects(path):
    return [each.numbers for each in read_contents(path).objects]


def choose_the_first_sheet(path):
    figures, first = read_contents(path).whole.figures, read_contents(path).objects[0].drawings.solve()
    save_corrections(figures, {n: Correction(first.poses.get(n)) for n in range(len(figures))})


@pytest.fixture
def three(tmp_path):
    return saved(tmp_path / "in" / "set.pdf", SETS["plain"]())


@pytest.mark.parametrize("kind", SETS)
def test_each_sheet_of_a_set_is_an_object(tmp_path, kind):
    objects = rendscope.objects_in(saved(tmp_path / "set.tif", SETS[kind]()))
    assert [each.pages for each in objects] == [(1,), (2,), (3,)]
    for name, each in zip(BLOCKS, objects):
        assert sides(each) == pytest.approx(proportions(name), abs=0.02)


def test_a_set_is_not_taken_for_its_first_sheet(three):
    with pytest.raises(rendscope.SeveralObjectsError, match=r"3 objects \(set.pdf, page 1; set.pdf, page 2;"):
        rendscope.reconstruct(three, method="hull")
    assert rendscope.describe(three)["objects"] == [[1], [2], [3]]


@pytest.mark.parametrize("count", [1, 2, 3])
def test_objects_may_have_a_page_for_each_view(tmp_path, count):
    pages = [page for name in list(BLOCKS)[:count] for page in views_of(name).values()]
    assert pages_of_objects(saved(tmp_path / "set.tif", pages)) == [(1, 2, 3), (4, 5, 6), (7, 8, 9)][:count]


def test_the_names_of_files_tell_objects_apart(tmp_path):
    for name in BLOCKS:
        for view, page in views_of(name).items():
            saved(tmp_path / f"{view} view of {name}.png", [page])
    assert pages_of_objects(tmp_path) == [(1, 4, 7), (2, 5, 8), (3, 6, 9)]


def test_a_sheet_may_have_a_views_word_in_its_name(tmp_path):
    for name, file in zip(BLOCKS, ["front-panel", "side-plate", "top-cover"]):
        saved(tmp_path / f"{file}.png", [sheet(name)])
    assert pages_of_objects(tmp_path) == [(1,), (2,), (3,)]
    assert sides(tmp_path / "top-cover.png") == pytest.approx(proportions("post"), abs=0.02)


@pytest.mark.parametrize("views", [[["front", "top"], ["right"]], [["front", "top", "right"]] * 2])
def test_one_object_on_two_pages_is_one(tmp_path, views):
    path = saved(tmp_path / "a.tif", [sheet("step", each) for each in views])
    assert rendscope.objects_in(path) == [path]
    assert sides(path) == pytest.approx(proportions("step"), abs=0.02)


def test_where_it_is_unclear_the_pages_that_were_used_are_named(tmp_path):
    path = saved(tmp_path / "a.tif", [sheet("step", ["right"], True), sheet("bracket", framed=True)])
    for solution in (
        rendscope.reconstruct(path, 100, method="hull").solution,
        read_contents(path).whole.solve(),
    ):
        assert "The views are from a.tif, page 2; nothing is from a.tif, page 1." in solution.notes
        assert solution.confidence <= 0.8


def test_a_second_object_on_an_engineering_sheet_gets_a_note(tmp_path):
    page = Image.new("L", (2400, 1200), 255)
    page.paste(sheet("bracket"), (30, 30))
    page.paste(sheet("post"), (1180, 130))
    for box in [(20, 20, 2380, 1180), (1700, 1040, 2380, 1180), (1700, 1040, 2000, 1110)]:
        ImageDraw.Draw(page).rectangle(box, outline=0, width=3)
    solution = read_contents(saved(tmp_path / "a.png", [page])).only().solve()
    assert solution.notes == ["Other views on a.png show a second object, which was left out."]


def test_corrections_that_choose_a_sheet_are_honoured(three):
    choose_the_first_sheet(three)
    assert rendscope.reconstruct(three, 100, method="hull").solution.source == "the corrections"
    for name, each in zip(BLOCKS, rendscope.objects_in(three), strict=True):
        assert sides(each) == pytest.approx(proportions(name), abs=0.02)


def test_each_takes_every_object_of_a_corrected_set(three, tmp_path):
    choose_the_first_sheet(three)
    assert main(["reconstruct", "--each", str(three), "-o", str(tmp_path / "out"), "--method", "hull"]) == 0
    assert len(list(tmp_path.glob("out/set-page?.ply"))) == 3


def test_each_object_of_a_set_keeps_its_own_corrections(three):
    for each in rendscope.objects_in(three)[:2]:
        drawings = read_contents(each).only()
        save_corrections(drawings.figures, drawings.solve().as_corrections())
    corrected = [bool(read_contents(each).only().saved) for each in rendscope.objects_in(three)]
    assert corrected == [True, True, False]


def test_the_command_refuses_a_set_and_takes_one_page_of_it(three, tmp_path, capsys):
    call = ["reconstruct", str(three), "-o", str(tmp_path / "a.npy"), "--method", "hull", "--json"]
    assert main(call) == 1
    assert "3 objects" in capsys.readouterr().err
    assert main([*call, "--page", "2"]) == 0
    assert {view["page"] for view in json.loads(capsys.readouterr().out)["views"]} == {2}
    assert main([*call, "--page", "3-4"]) == 1
    assert "there is no page 4" in capsys.readouterr().err


def test_each_writes_a_cloud_for_each_object(three, tmp_path):
    for name in BLOCKS:
        saved(three.parent / "scans" / f"{name}.png", [sheet(name, framed=True)])
    out = tmp_path / "out"
    assert (
        main(
            [
                "reconstruct",
                "--each",
                str(three.parent),
                "-o",
                str(out),
                "--method",
                "hull",
                "--format",
                "npy",
            ]
        )
        == 0
    )
    assert len(list(out.rglob("*.npy"))) == 6
    for page, name in enumerate(BLOCKS, 1):
        for file in (f"set-page{page}.npy", f"scans/{name}.npy"):
            assert np.sort(np.ptp(np.load(out / file), axis=0)) == pytest.approx(proportions(name), abs=0.02)


def test_real_sheets_in_one_folder_are_objects_of_their_own(data, tmp_path):
    for number, path in enumerate(sorted(data.glob("machining-sheets/*/sheet.png"))[:4]):
        shutil.copy(path, tmp_path / f"{number}.png")
    assert pages_of_objects(tmp_path) == [(1,), (2,), (3,), (4,)]


@pytest.mark.parametrize("patent", ["D907293", "D909824", "D925765"])
def test_a_patent_whose_pages_hold_several_views_is_one_object(data, tmp_path, patent):
    for path in (pages := sorted(data.glob(f"design-patents/{patent}/*.png"))):
        shutil.copy(path, tmp_path)
    Image.open(pages[0]).convert("L").rotate(30, expand=True, fillcolor=255).save(tmp_path / "slanted.png")
    assert pages_of_objects(tmp_path) == [tuple(range(1, len(pages) + 1))]


def test_a_sheet_of_the_same_shape_in_another_size_is_not_dropped_in_silence(tmp_path, monkeypatch):
    monkeypatch.setitem(BLOCKS, "small", np.multiply(BLOCKS["bracket"], 0.7))
    path = saved(tmp_path / "a.tif", [sheet("bracket"), sheet("small")])
    notes = rendscope.reconstruct(path, 100, method="hull").solution.notes
    assert "The views are from a.tif, page 1; nothing is from a.tif, page 2." in notes
