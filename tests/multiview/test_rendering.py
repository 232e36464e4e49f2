import json

import numpy as np
import pytest
import trimesh
from PIL import Image

import rendscope
from rendscope.multiview.rendering import draw_views
from rendscope.multiview.scoring import f_score
from rendscope.readers.meshes import as_mesh

BOXES = [[107, 17, 17], [17, 71, 17], [17, 17, 42]]


@pytest.fixture(scope="module")
def bracket():
    return trimesh.util.concatenate([trimesh.creation.box(bounds=[[0, 0, 0], box]) for box in BOXES])


def lines_across(mesh):
    """How many lines the middle row of the top view crosses."""
    row = draw_views(as_mesh(mesh.vertices, mesh.faces), size=400)["top"][0][200] < 128
    return np.count_nonzero(np.diff(row.astype(int)) > 0)


@pytest.mark.parametrize(("sides", "lines"), [(6, 4), (12, 2)])
def test_only_bends_of_more_than_40_degrees_are_creases(sides, lines):
    assert lines_across(trimesh.creation.cylinder(1, 2, sections=sides)) == lines


def test_a_step_between_parallel_faces_is_drawn():
    boxes = [trimesh.creation.box(extents) for extents in ([4, 1, 4], [2, 1.3, 2])]
    assert lines_across(trimesh.util.concatenate(boxes)) == 4


@pytest.mark.parametrize(
    ("suffix", "style"),
    [("stl", "lines"), ("obj", "silhouette"), ("ply", "shaded"), ("off", "lines"), ("glb", "lines")],
)
def test_drawn_views_give_the_mesh_back(bracket, boxes_surface, tmp_path, suffix, style):
    bracket.export(tmp_path / f"part.{suffix}")
    files = rendscope.draw(tmp_path / f"part.{suffix}", tmp_path / "views", style=style, size=500)
    assert sorted(path.stem for path in files) == ["bottom", "front", "left", "rear", "right", "top"]
    assert {Image.open(path).size for path in files} == {(500, 500)}
    assert (
        f_score(rendscope.reconstruct(tmp_path / "views", method="hull").points, boxes_surface(BOXES)) >= 0.99
    )


@pytest.mark.parametrize("style", ["lines", "silhouette"])
def test_ring_of_views_gives_a_hull_that_stands_on_the_floor(bracket, boxes_surface, tmp_path, style):
    bracket.export(tmp_path / "part.stl")
    rendscope.draw(tmp_path / "part.stl", tmp_path / "views", "ring", style, 500)
    result = rendscope.reconstruct(tmp_path / "views")
    points = result.points
    assert points[:, 1].min() == pytest.approx(-71 / 107 / 2, abs=1e-4)
    # The hull is larger than the solid where no camera sees into a corner, but never smaller.
    truth = boxes_surface(BOXES)
    assert np.mean([view.contains(0.99 * truth) for view in result.sampler.rig.views]) > 0.97
    assert f_score(points, truth) >= 0.85


def test_cameras_of_a_left_handed_world_with_ppm_images(bracket, tmp_path):
    bracket.export(tmp_path / "part.stl")
    rendscope.draw(tmp_path / "part.stl", folder := tmp_path / "views", "ring", "silhouette", 300)
    mirrored, listing = rendscope.reconstruct(folder).points * [-1, 1, 1], folder / "cameras.json"
    rig = json.loads(listing.read_text())
    for number, camera in enumerate(rig["cameras"]):
        Image.open(folder / camera["image"]).convert("RGB").save(folder / f"{number}.ppm")
        camera |= {"image": f"{number}.ppm", "P": np.multiply(camera["P"], [-1, 1, 1, 1]).tolist()}
    listing.write_text(json.dumps(rig))
    assert f_score(rendscope.reconstruct(folder).points, mirrored) > 0.99


def test_a_silhouette_keeps_its_through_hole(tmp_path):
    trimesh.creation.annulus(0.6, 1, 0.5).export(tmp_path / "ring.stl")
    rendscope.draw(tmp_path / "ring.stl", tmp_path / "views", style="silhouette", size=400)
    assert np.hypot(
        *rendscope.reconstruct(tmp_path / "views", method="hull").points[:, :2].T
    ).min() == pytest.approx(0.3, abs=0.01)
