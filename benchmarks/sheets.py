"""Large drawings made of copies of a small one."""

import math
from dataclasses import replace
from pathlib import Path

import ezdxf.filemanagement
import numpy as np

import rendscope
from benchmarks.timing import data_folder
from rendscope.export.curves import add_to_layout
from rendscope.geometry.drawing import Drawing

PLAN = "dxf-floorplans/anandkothartrdl/plan.dxf"


def tiled(drawing: Drawing, curves: int) -> Drawing:
    """Copies side by side in a square, up to this many curves."""
    copy, row = np.divmod(np.arange(curves), len(drawing.ink))
    across = math.ceil(math.sqrt(copy[-1] + 1))
    ink, step = drawing.ink[row], 1.05 * (drawing.bounds[2:] - drawing.bounds[:2])
    ink.curves.control[:] += (np.column_stack(np.divmod(copy, across)) * step)[:, None]
    return replace(drawing, ink=ink)


def large_dxf(scratch: Path, entities: int) -> Path:
    """A real plan, exploded and tiled."""
    path = scratch / f"plan-{entities}.dxf"
    if path.exists():
        return path
    drawing = tiled(rendscope.read(data_folder() / PLAN), entities)
    document = ezdxf.filemanagement.new()
    for layer, name in enumerate(drawing.layers):
        add_to_layout(document.modelspace(), drawing.curves[drawing.ink.layer == layer], name)
    document.saveas(path)
    return path
