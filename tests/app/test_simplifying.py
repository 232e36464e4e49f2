import numpy as np
import pytest
import trimesh

from rendscope.readers.meshes import as_mesh
from rendscope_app.ui.simplifying import shown_triangles


@pytest.mark.parametrize("soup", [False, True])
def test_a_large_mesh_is_shown_whole_with_fewer_triangles(soup):
    ball = trimesh.creation.icosphere(5)
    if soup:
        ball.unmerge_vertices()
    corners = shown_triangles(as_mesh(ball.vertices, ball.faces), 3000)
    assert 1000 < len(corners) <= 3000
    assert trimesh.triangles.area(corners).sum() == pytest.approx(np.pi, rel=0.03)
    assert np.linalg.norm(corners, axis=2) == pytest.approx(0.5, abs=0.005)
