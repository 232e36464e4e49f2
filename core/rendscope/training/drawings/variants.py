"""A plan saved in other ways. Each is written as a real file and read again, so the readers are scored too."""

import io
import math
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.random import Generator

from rendscope.export.curves import add_to_layout, svg_path
from rendscope.geometry.curves import Curves, Kind
from rendscope.geometry.plane import similarity
from rendscope.readers import read
from rendscope.training.drawings.exporters import flattened
from rendscope.training.drawings.plan import Plan


def _shuffled(plan: Plan, rng: Generator) -> Plan:
    order = rng.permutation(len(plan.curves))
    return Plan(plan.curves[order], plan.symbol[order], plan.labels)


def _mapped(plan: Plan, factor: complex) -> Plan:
    return replace(plan, curves=plan.curves.transformed(similarity(factor)))


def _flat(plan: Plan, rng: Generator) -> Plan:
    chords = np.diff(plan.curves.flatten(np.radians(rng.uniform(3, 22.5)))[1]) - 1
    curves, origin = flattened(plan.curves, np.where(plan.curves.kind == Kind.LINE, 1, chords))
    return Plan(curves, plan.symbol[origin], plan.labels)


VARIANTS: dict[str, Callable[[Plan, Generator], Plan]] = {
    "shuffled": _shuffled,
    "turned": lambda plan, rng: _mapped(plan, np.exp(1j * rng.uniform(0, math.tau))),
    "100 times larger": lambda plan, rng: _mapped(plan, 100),
    "100 times smaller": lambda plan, rng: _mapped(plan, 0.01),
    "as DXF": lambda plan, rng: replace(plan, curves=plan.curves.transformed(similarity(mirror=True))),
    "arcs flattened": _flat,
}


def through_a_file(curves: Curves, folder: Path, dxf: bool) -> Curves:
    path = folder / ("plan.dxf" if dxf else "plan.svg")
    if dxf:
        from ezdxf.filemanagement import new

        document, text = new(), io.StringIO()
        add_to_layout(document.modelspace(), curves)
        document.write(text)
        path.write_text(text.getvalue(), "utf-8")
    else:
        paths = "".join(f'<path d="{svg_path(curves[row : row + 1])}"/>' for row in range(len(curves)))
        path.write_text(f'<svg fill="none" stroke="black">{paths}</svg>', "utf-8")
    return read(path).curves
