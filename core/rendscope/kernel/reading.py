"""What the readers ask of the kernel."""

from collections import Counter
from pathlib import Path
from typing import Any

from OCP.Bnd import Bnd_Box
from OCP.BRepBndLib import BRepBndLib
from OCP.BRepGProp import BRepGProp
from OCP.GProp import GProp_GProps
from OCP.TopAbs import TopAbs_FACE, TopAbs_SHELL, TopAbs_SOLID

from rendscope.geometry.part import Part
from rendscope.kernel.loading import load
from rendscope.kernel.meshing import to_part
from rendscope.kernel.topology import compound, explore, faces_of


def read(path: Path, form: str) -> Part:
    skipped: Counter[str] = Counter()
    return to_part(load(path, form, skipped), skipped)


def facts(path: Path, form: str) -> dict[str, Any]:
    """The facts about a part, taken from its exact geometry wherever it has any."""
    skipped: Counter[str] = Counter()
    shape = load(path, form, skipped)
    faces, box, sums = faces_of(shape), Bnd_Box(), GProp_GProps()
    # Only a face with no exact surface has triangles yet.
    BRepBndLib.AddOptimal_s(compound(faces), box, True, False)
    BRepGProp.SurfaceProperties_s(shape, sums, 1e-6)
    return {
        "bounds": [*box.CornerMin().Coord(), *box.CornerMax().Coord()],
        "faces": len(faces),
        "area": sums.Mass(),
        "solids": sum(1 for _ in explore(shape, TopAbs_SOLID)),
        "open_shells": sum(1 for _ in explore(shape, TopAbs_SHELL, TopAbs_SOLID)),
        "loose_faces": sum(1 for _ in explore(shape, TopAbs_FACE, TopAbs_SHELL)),
        "skipped": dict(skipped),
    }
