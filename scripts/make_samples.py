"""Draws the bundled samples and their previews. Their seeds are in no training or test set."""

import io
from pathlib import Path
from typing import Any

import numpy as np
import shapely
import trimesh
from ezdxf.enums import TextEntityAlignment
from ezdxf.filemanagement import new
from PIL import Image, ImageDraw, ImageFilter
from scipy.spatial import ConvexHull

import rendscope_resources
from rendscope.export.curves import add_to_layout, svg_path
from rendscope.geometry.curves import Curves
from rendscope.geometry.plane import similarity
from rendscope.multiview.rendering import draw_views
from rendscope.readers.meshes import Mesh, as_mesh
from rendscope.training.drawings.buildings import Floor, build_floor
from rendscope.training.drawings.plan import footprint

SAMPLES = {"house.svg": (339, 12, 9), "studio.dxf": (230, 15, 10), "cottage.svg": (249, 12, 9)}
FITTINGS = ("toilet", "sink", "bathtub", "shower", "stove")
LAYERS = {"wall": "Walls", "door": "Doors", "window": "Windows", "stairs": "Stairs"} | dict.fromkeys(
    FITTINGS, "Fittings"
)
COLOURS = {"Walls": 7, "Doors": 30, "Windows": 150, "Stairs": 8, "Fittings": 130, "Furniture": 94}


def by_layer(floor: Floor) -> dict[str, list[tuple[str, Curves]]]:
    things = [
        (name, curves[curves.lengths() > 1e-6]) for name, curves in floor.scene.things if name != "ornament"
    ]
    return {
        layer: [thing for thing in things if LAYERS.get(thing[0], "Furniture") == layer] for layer in COLOURS
    }


def room_names(floor: Floor) -> list[tuple[Any, ...]]:
    """Each name where its room is emptiest."""
    taken = shapely.union_all(
        [footprint(curves) for name, curves in floor.scene.things if name not in ("wall", "ornament")]
    )
    return [(name, *shapely.maximum_inscribed_circle(room - taken).coords[0]) for name, room in floor.rooms]


def as_svg(floor: Floor, width: int, depth: int) -> str:
    """In centimetres, at a scale of 1:50."""
    to_page = similarity(100, 100j * depth, mirror=True)
    w, h = width + 2, depth + 2
    size = f'width="{20 * w}mm" height="{20 * h}mm" viewBox="-100 -100 {100 * w} {100 * h}"'
    lines = [f'<svg xmlns="http://www.w3.org/2000/svg" {size} fill="none" stroke="#222">']
    for layer, things in by_layer(floor).items():
        lines.append(f'<g id="{layer}">')
        if layer == "Walls":
            rings = shapely.get_rings(shapely.get_parts(floor.walls.simplify(1e-4)))
            points = (
                " ".join(f"{100 * x:.2f},{100 * (depth - y):.2f}" for x, y in ring.coords) for ring in rings
            )
            lines.append(
                f'<path id="walls" fill="#999" fill-rule="evenodd" d="{"".join(f"M{p}Z" for p in points)}"/>'
            )
        else:
            for number, (name, curves) in enumerate(things, 1):
                lines.append(f'<path id="{name}-{number}" d="{svg_path(curves.transformed(to_page), 6)}"/>')
        lines.append("</g>")
    lines.append(
        '<g id="Names" fill="#555" stroke="none" font-size="24" font-family="sans-serif" text-anchor="middle">'
    )
    lines += [
        f'<text x="{100 * x:.0f}" y="{100 * (depth - y) + 8:.0f}">{name}</text>'
        for name, x, y in room_names(floor)
    ]
    return "\n".join([*lines, "</g>", "</svg>", ""])


def as_dxf(floor: Floor, width: int, depth: int) -> str:
    """In millimetres."""
    document, text = new(units=4), io.StringIO()
    space = document.modelspace()
    for layer, things in by_layer(floor).items():
        document.layers.add(layer, color=COLOURS[layer])
        add_to_layout(
            space, Curves.join([curves for _, curves in things]).transformed(similarity(1000)), layer
        )
    hatch = space.add_hatch(color=256, dxfattribs={"layer": "Walls"})
    for ring in shapely.get_rings(shapely.get_parts(floor.walls)):
        hatch.paths.add_polyline_path((1000 * shapely.get_coordinates(ring)).tolist())
    for name, x, y in room_names(floor):
        caption = space.add_text(name, height=190, dxfattribs={"layer": "Names"})
        caption.set_placement((1000 * x, 1000 * y), align=TextEntityAlignment.MIDDLE_CENTER)
    style = {"dimtxt": 190, "dimtsz": 80, "dimgap": 60, "dimexe": 100, "dimdec": 0}
    for end, base, angle in (((1000 * width, 0), (0, -900), 0), ((0, 1000 * depth), (-900, 0), 90)):
        space.add_linear_dim(
            base, (0, 0), end, angle=angle, override=style, dxfattribs={"layer": "Dimensions"}
        ).render()
    document.write(text)
    return text.getvalue()


def preview(floor: Floor, width: int, depth: int) -> Image.Image:
    scale = 1920 / (width + 1)
    image = Image.new("LA", (1920, int(scale * (depth + 1))), (128, 0))
    pen = ImageDraw.Draw(image)
    for segment in Curves.join(
        [curves for things in by_layer(floor).values() for _, curves in things]
    ).segments()[0]:
        pen.line([(scale * (x + 0.5), scale * (depth + 0.5 - y)) for x, y in segment], (128, 255), 5)
    return image.reduce(4)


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
    folder = Path(rendscope_resources.__file__).parent / "samples" / "aeroplane"
    folder.mkdir(exist_ok=True)
    views = draw_views(toy_plane())
    for name in ("front", "right", "top"):
        Image.fromarray(views[name][0]).save(folder / f"{name}.png", optimize=True)
    as_preview(views["top"][0]).save(rendscope_resources.preview_of(folder), optimize=True)

    for name, (seed, width, depth) in SAMPLES.items():
        floor = build_floor(np.random.default_rng([3, seed, 1]), width, depth)
        path = Path(rendscope_resources.__file__).parent / "samples" / name
        path.write_text((as_dxf if path.suffix == ".dxf" else as_svg)(floor, width, depth))
        preview(floor, width, depth).save(rendscope_resources.preview_of(path), optimize=True)


if __name__ == "__main__":
    main()
