"""A person's edits to the sample sheet, whose bracket is 100 by 60 by 50 mm."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pytest

import rendscope
from rendscope.errors import FormatError, ViewsError
from rendscope.multiview.corrections import (
    Correction,
    carried,
    corrections_file,
    save_corrections,
    save_edits,
)
from rendscope.multiview.edits import NO_EDITS, Edit, Edits
from rendscope.multiview.objects import read_contents
from rendscope.multiview.sheets.editing import edited, places_of, to_shares, unread_sheet
from rendscope.multiview.sheets.strokes import StrokeRole
from rendscope.workspace.corrections import as_edited, with_edits

MM = 72 / 25.4  # the sheet is at full size, and measures in points


@pytest.fixture(scope="module")
def drawings(sample):
    return read_contents(sample["bracket"]).whole


@pytest.fixture
def sheet(drawings):
    return drawings.sheet


def view(sheet, name):
    return next(sheet.figures[n].figure for n, pose in sheet.layouts[0].poses.items() if pose.view == name)


def box(sheet, figure):
    corners = (figure.box + MM * np.array([-2, -2, 2, 2])).reshape(2, 2) @ [1, 1j]
    return Edit.at("box", to_shares(sheet.strokes, corners))


def merge(sheet, *names):
    return Edit.at("merge", to_shares(sheet.strokes, np.array([view(sheet, name).centre for name in names])))


def role(sheet, chosen, name):
    return Edit.at("role", places_of(sheet.strokes)[chosen], name)


def sizes(sheet):
    return sorted(np.round(each.size / MM).tolist() for each in sheet.figures)


def test_boxes_give_the_views_of_a_sheet_on_which_none_were_found(drawings, sheet):
    boxed = edited(unread_sheet(drawings.pages[0]), [box(sheet, each.figure) for each in sheet.figures])
    assert boxed.layouts[0].sides / MM == pytest.approx([100, 60, 50], abs=0.1)
    assert np.array_equal(boxed.roles == StrokeRole.OUTLINE, sheet.roles == StrokeRole.OUTLINE)


def test_figures_are_merged_and_split_again(sheet):
    front, right = view(sheet, "front"), view(sheet, "right")
    width = round((right.box[2] - front.box[0]) / MM)
    between = (front.box[2] + right.box[0]) / 2 + 1j * front.box[1::2]
    steps = [merge(sheet, "front", "right"), Edit.at("split", to_shares(sheet.strokes, between))]
    assert sizes(edited(sheet, steps[:1])) == [[100, 50], [width, 60]]
    assert sizes(edited(sheet, steps)) == [[50, 60], [100, 50], [100, 60]]


def test_a_box_around_part_of_a_figure_splits_it(sheet):
    steps = [merge(sheet, "front", "right"), box(sheet, view(sheet, "right"))]
    assert sizes(edited(sheet, steps)) == [[50, 60], [100, 50], [100, 60]]


def test_a_figure_shrinks_and_grows_with_its_outline(sheet):
    front = view(sheet, "front")
    upright = front.rows[sheet.strokes.boxes[front.rows, 3] > front.box[1] + 13 * MM]
    steps = [role(sheet, upright, "dimension"), role(sheet, upright, "outline")]
    assert [100, 12] in sizes(edited(sheet, steps[:1]))
    assert [100, 60] in sizes(edited(sheet, steps))


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        (Edit("box", ((0.9, 0.5), (0.95, 0.55))), "holds no outline"),
        (Edit("split", ((0.9, 0.5), (0.95, 0.55))), "on both its sides"),
        (Edit("merge", ((0.9, 0.5), (0.95, 0.55))), "are not on the sheet"),
        (Edit("role", ((0.9, 0.5), (0.95, 0.55)), "hidden"), "is not on the sheet"),
    ],
)
def test_an_edit_that_does_not_fit_is_refused(sheet, step, cause):
    with pytest.raises(ViewsError, match=cause):
        edited(sheet, [step])


def test_corrected_poses_follow_their_figures_through_an_edit(drawings, sheet):
    corrections = drawings.solve().as_corrections()
    top = next(n for n, each in corrections.items() if each.pose.view == "top")
    corrections[top] = Correction(corrections[top].pose._replace(flip=True))
    merged = drawings.edited(Edits((merge(sheet, "front", "right"),)))
    poses = [each.pose for each in carried(corrections, drawings.figures, merged.figures).values()]
    assert [(pose.view, pose.flip) for pose in poses] == [("front", False), ("top", True)]


def test_saved_edits_reach_reconstruct_and_leave_with_the_corrections(sample, tmp_path):
    shutil.copy(sample["bracket"], path := tmp_path / "bracket.pdf")
    own = read_contents(path).whole
    own = own.edited(Edits((role(own.sheet, view(own.sheet, "right").rows, "other"),), longest=200))
    save_edits(own.pages, own.edits)
    save_corrections(own.figures, {})
    result = rendscope.reconstruct(path, 100, method="hull")
    assert sorted(pose.view for pose in result.solution.poses.values()) == ["front", "top"]
    assert result.size_mm == pytest.approx((200, 120, 100), abs=0.1)
    assert rendscope.reconstruct(path, 100, method="hull", longest=50).size_mm[0] == pytest.approx(50)

    saved = json.loads(corrections_file(path).read_text())
    saved["edits"][0]["steps"][0]["points"][0] = [0.9, 0.5]
    corrections_file(path).write_text(json.dumps(saved))
    with pytest.raises(ViewsError, match="has changed since it was corrected"):
        rendscope.reconstruct(path, 100, method="hull")
    save_edits(own.pages, NO_EDITS)
    assert not corrections_file(path).exists()


def test_a_workspace_keeps_edits_that_do_not_fit_and_refuses_damaged_ones(drawings):
    stray = Edits((Edit("box", ((0.9, 0.5), (0.95, 0.55))),))
    record = with_edits({}, stray, [])
    shown, unfit = as_edited(record, drawings)
    assert not shown.edits
    assert with_edits({}, shown.edits, unfit) == record
    for damaged in (replace(stray, longest=-1), Edits((Edit("role", ((0, 0), (1, 1)), "bold"),))):
        with pytest.raises(FormatError, match="damaged"):
            as_edited(with_edits({}, damaged, []), drawings)
