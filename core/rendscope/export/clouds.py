"""Point clouds as PLY, XYZ or NPY, and the solid that they lie on as STL."""

from __future__ import annotations

import io
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy import ndarray

from rendscope.runtime.files import check_output, write_whole

if TYPE_CHECKING:
    from rendscope.multiview.sampler import Sampler

SUFFIXES, SURFACE_SUFFIX = (".ply", ".xyz", ".npy"), ".stl"
SOLID_SUFFIXES = (*SUFFIXES, SURFACE_SUFFIX)


def export_solid(path: Path, points: ndarray, sampler: Sampler) -> None:
    """The cloud or the closed mesh, by the file's type."""
    if path.suffix.lower() == SURFACE_SUFFIX:
        export_surface(path, sampler)
    else:
        export_cloud(path, points)


def export_cloud(path: str | PathLike[str], points: ndarray) -> None:
    """All three keep double precision, so that points stay distinct and inside their silhouettes."""
    path, data = Path(path), io.BytesIO()
    check_output(path, [], SUFFIXES)
    if path.suffix.lower() == ".npy":
        np.save(data, points)
    elif path.suffix.lower() == ".xyz":
        np.savetxt(data, points, "%.12g")
    else:
        properties = "".join(f"property double {axis}\n" for axis in "xyz")
        data.write(
            f"ply\nformat binary_little_endian 1.0\nelement vertex {len(points)}\n{properties}end_header\n".encode()
        )
        data.write(points.astype("<f8").tobytes())
    write_whole(path, data.getvalue())


def export_surface(path: str | PathLike[str], sampler: Sampler) -> None:
    """The closed mesh of the solid that a sampler's clouds lie on, in their frame, as binary STL."""
    from trimesh import Trimesh
    from trimesh.exchange.stl import export_stl

    from rendscope.multiview.reconstruction import framed
    from rendscope.multiview.surface import closed_surface

    check_output(Path(path), [], [SURFACE_SUFFIX])
    vertices, triangles = closed_surface(sampler.rig, sampler.field)
    write_whole(Path(path), export_stl(Trimesh(framed(vertices, sampler.rig), triangles, process=False)))
