"""Draws the aeroplane's views, and a preview of every sample. Run as `python -m scripts.make_samples`.

The three plans are source files, `make_parts` makes the parts, and `make_sheet` the sheet.
"""

from pathlib import Path

import numpy as np
import trimesh
from PIL import Image, ImageDraw, ImageFilter
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation

import rendscope
from rendscope.multiview.rendering import draw_views
from rendscope.readers.meshes import Mesh, as_mesh, read_mesh
from rendscope_resources import preview_of, samples


def plan_preview(path: Path) -> Image.Image:
    drawing = rendscope.read(path)
    segments = drawing.curves.segments()[0] * [1, 1 if drawing.y_down else -1]
    low, size = segments.min((0, 1)), np.ptp(segments, axis=(0, 1))
    margin = 0.02 * size[0]
    scale = 1920 / (size[0] + 2 * margin)
    image = Image.new("LA", (1920, int(scale * (size[1] + 2 * margin))), (128, 0))
    pen = ImageDraw.Draw(image)
    for segment in scale * (segments - low + margin):
        pen.line(segment.ravel().tolist(), (128, 255), 5)
    return image.reduce(4)


def part_preview(path: Path) -> Image.Image:
    """Its isometric view."""
    mesh = read_mesh(path)
    turn = Rotation.from_euler("zx", [-45, -55], degrees=True)
    return as_preview(draw_views(as_mesh(turn.apply(mesh.vertices), mesh.faces))["front"][0])


def as_preview(lines: np.ndarray) -> Image.Image:
    """A line drawing in a grey that suits either theme."""
    ink = Image.fromarray(255 - lines).filter(ImageFilter.MaxFilter(3)).reduce(3)
    return Image.merge("LA", [Image.new("L", ink.size, 128), ink])


def toy_plane() -> Mesh:
    def placed(mesh: trimesh.Trimesh, scale: tuple[float, ...], at: tuple[float, ...]) -> trimesh.Trimesh:
        return trimesh.Trimesh(mesh.vertices * scale + at, mesh.faces)

    def slab(
        root: list[tuple[float, ...]], tip: list[tuple[float, ...]], thick: tuple[float, ...]
    ) -> trimesh.Trimesh:
        corners = np.array(root + tip)
        hull = ConvexHull(np.vstack([corners + thick, corners - thick]))
        return trimesh.Trimesh(hull.points, hull.simplices)

    ball, tube = trimesh.creation.icosphere(4), trimesh.creation.cylinder(1, 1, sections=48)
    parts = [placed(ball, (0.11, 0.12, 0.8), (0, 0, 0)), placed(ball, (0.07, 0.08, 0.17), (0, 0.09, 0.3))]
    parts.append(
        slab([(0, 0.03, -0.45), (0, 0.03, -0.74)], [(0, 0.36, -0.7), (0, 0.36, -0.82)], (0.012, 0, 0))
    )
    for x in (1, -1):
        parts.append(
            slab(
                [(0, -0.02, 0.25), (0, -0.02, -0.15)],
                [(0.85 * x, 0.06, -0.12), (0.85 * x, 0.06, -0.26)],
                (0, 0.016, 0),
            )
        )
        parts.append(
            slab(
                [(0, 0.02, -0.52), (0, 0.02, -0.74)],
                [(0.32 * x, 0.04, -0.72), (0.32 * x, 0.04, -0.8)],
                (0, 0.011, 0),
            )
        )
        parts.append(placed(tube, (0.06, 0.06, 0.26), (0.32 * x, -0.06, 0.12)))
    corners = np.vstack([part.triangles for part in parts]).reshape(-1, 3)
    return as_mesh(corners, np.arange(len(corners)).reshape(-1, 3))


def main() -> None:
    for path in samples():
        if path.name == "aeroplane":
            views = draw_views(toy_plane())
            for name in ("front", "right", "top"):
                Image.fromarray(views[name][0]).save(path / f"{name}.png", optimize=True)
            preview = as_preview(views["top"][0])
        else:
            preview = part_preview(path) if path.suffix == ".step" else plan_preview(path)
        preview.save(preview_of(path), optimize=True)


if __name__ == "__main__":
    main()
