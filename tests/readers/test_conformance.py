import json

import numpy as np
import pytest
from lxml import etree
from PIL import Image
from scipy import ndimage

import rendscope
from rendscope.readers import svg_values

# The files whose outlines differ from their reference picture, and why. docs/results.md gives the same list.
DIFFERENT = {
    "a clip cuts a filled shape, and the cut is no curve of the file": [
        "painting/display/bBox-impact",
        "painting/display/none-on-clipPath",
        *(f"painting/visibility/bbox-impact-{n}" for n in (1, 2)),
        "structure/svg/deeply-nested-svg",
        "structure/svg/nested-svg-one-with-rect-and-one-with-viewBox",
        "structure/svg/nested-svg-with-rect",
        "structure/svg/nested-svg-with-rect-and-percent-values",
        "structure/svg/nested-svg-with-rect-and-viewBox-and-percent-values",
        *(f"structure/svg/nested-svg-with-rect-and-viewBox-{n}" for n in (1, 2, 3)),
        "structure/symbol/content-outside-the-viewbox",
        "structure/symbol/indirect-symbol-reference",
        "structure/symbol/with-custom-use-size",
        "structure/symbol/with-transform-on-use",
        "structure/symbol/with-viewBox-and-custom-use-rect",
        "structure/symbol/with-viewBox-and-custom-use-size",
        "structure/use/nested-xlink-to-svg-element-with-rect-and-size",
        "structure/use/xlink-to-svg-element-with-rect",
        "structure/use/xlink-to-svg-element-with-rect-only-width",
        "structure/use/xlink-to-svg-element-with-width-height-on-use",
    ],
    "CSS sets geometry, as in browsers, but not in SVG 1.1": [
        f"structure/{name}/non-presentational-attribute" for name in ("style", "style-attribute")
    ],
    "a fill hides an outline, or closes an open path": [
        "painting/fill-rule/nonzero",
        "shapes/path/M-L-Z-A",
        "shapes/path/M-L-Z-L-L",
        *(
            f"structure/style/{name}"
            for name in ("attribute-selector", "combined-selectors", "type-selector")
        ),
    ],
    "a length depends on a font or on the browser's window": [
        f"shapes/rect/{unit}-values"
        for unit in ("ch", "ic", "lh", "rlh", "vi-and-vb", "vmin-and-vmax", "vw-and-vh")
    ],
}


def mismatch(path):
    """The share of our outline that is far from any edge of the picture, or of its edges far from our outline."""
    picture = np.asarray(Image.open(path.with_suffix(".png")).convert("RGBA"), float)
    picture[..., :3] *= picture[..., 3:] / 255
    edges = ndimage.morphological_gradient(picture, (3, 3, 1)).max(2) > 30
    root, size = etree.parse(path).getroot(), edges.shape[::-1]
    page = [0, 0, *(svg_values.length(root.get(side), 200, default=200) or 1 for side in ("width", "height"))]
    matrix = svg_values.fit(
        svg_values.view_box(root.get("viewBox")) or page, size, root.get("preserveAspectRatio")
    )
    curves = rendscope.read(path).curves.transformed(matrix[:2])
    points = curves.at(
        np.arange(len(curves)).repeat(1000), np.tile(np.linspace(0, 1, 1000), len(curves))
    ).astype(int)
    outline = np.zeros_like(edges)
    outline[*points[((points >= 0) & (points < size)).all(1)].T[::-1]] = True
    # The picture's edges lie half a stroke from the centre line, and farther at a mitre.
    widest = max(svg_values.length(width, 200) for width in ["1", *root.xpath("//@stroke-width")])
    slack = 3 + 0.75 * widest * matrix[0, 0]

    def stray(these, those):
        return (
            (ndimage.distance_transform_edt(~those)[these] > slack).mean()
            if these.any() and those.any()
            else these.any()
        )

    return max(stray(outline, edges), stray(edges, outline))


def test_svg_outlines_follow_their_reference_pictures(data):
    folder = data / "svg-conformance"
    paths = sorted(folder.rglob("*.svg"))
    assert len(paths) == 243
    different = {
        path.relative_to(folder).with_suffix("").as_posix() for path in paths if mismatch(path) > 0.02
    }
    assert different == {name for names in DIFFERENT.values() for name in names}


@pytest.mark.parametrize(("name", "count"), [("dxf-conformance", 154), ("dxf-floorplans", 11)])
def test_every_dxf_opens_and_loses_no_simple_entity_in_silence(data, name, count):
    index = {
        file: row
        for file, row in json.loads((data / name / "index.json").read_text()).items()
        if file.lower().endswith(".dxf")
    }
    assert len(index) == count
    for file, row in index.items():
        drawing = rendscope.read(data / name / file)
        # The odd cases are the small ones, and the large ones take most of the time.
        if len(drawing.curves) < 60:
            rendscope.detect(drawing)
        simple = sum(row["modelspace"].get(kind, 0) for kind in ("LINE", "CIRCLE", "ARC"))
        read = len(set(drawing.ink.source)) + sum(drawing.skipped.values())
        assert read >= simple, file


def test_real_svg_plans_open(data):
    paths = [
        path for name in ("cubicasa-sample", "floorplancad-sample") for path in (data / name).rglob("*.svg")
    ]
    assert len(paths) == 8
    for path in paths:
        assert len(rendscope.analyse(path).sheet.graph.nodes) > 100, path
