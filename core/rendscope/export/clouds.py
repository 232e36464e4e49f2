"""Point clouds as PLY, XYZ or NPY, and the solid that they lie on as STL or STEP."""

from __future__ import annotations

import io
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy import ndarray

from rendscope.export.faceted import faceted_step
from rendscope.multiview import UNKNOWN_SIDE
from rendscope.runtime.files import check_output, write_whole

if TYPE_CHECKING:
    from rendscope.multiview.sampler import Sampler

SUFFIXES, SURFACE_SUFFIX = (".ply", ".xyz", ".npy"), ".stl"
STEP_SUFFIXES = (".step", ".stp")
SOLID_SUFFIXES = (*SUFFIXES, SURFACE_SUFFIX, *STEP_SUFFIXES)


def export_solid(path: Path, points: ndarray, sampler: Sampler) -> None:
    check_output(path, [], SOLID_SUFFIXES)
    write_whole(path, encoded_solid(path.suffix, points, sampler))


def export_cloud(path: str | PathLike[str], points: ndarray) -> None:
    """Write a point cloud in double precision, so that points stay distinct and inside their silhouettes.

    Args:
        path: A .ply, .xyz or .npy file.
        points: (N, 3), such as `Reconstruction.points`.
    """
    check_output(Path(path), [], SUFFIXES)
    write_whole(Path(path), _encoded_cloud(Path(path).suffix, points))


def export_surface(path: str | PathLike[str], sampler: Sampler) -> None:
    """Write the solid that a sampler's clouds lie on, in millimetres if its size is known.

    Args:
        path: An .stl file for its closed mesh, or a .step file.
        sampler: The `sampler` of a `Reconstruction`.
    """
    check_output(Path(path), [], [SURFACE_SUFFIX, *STEP_SUFFIXES])
    write_whole(Path(path), _encoded_surface(Path(path).suffix, sampler))


def encoded_solid(suffix: str, points: ndarray, sampler: Sampler) -> bytes:
    """The cloud or the solid, by the file's type."""
    return _encoded_cloud(suffix, points) if suffix.lower() in SUFFIXES else _encoded_surface(suffix, sampler)


def _encoded_cloud(suffix: str, points: ndarray) -> bytes:
    data = io.BytesIO()
    if suffix.lower() == ".npy":
        np.save(data, points)
    elif suffix.lower() == ".xyz":
        np.savetxt(data, points, "%.12g")
    else:
        properties = "".join(f"property double {axis}\n" for axis in "xyz")
        data.write(
            f"ply\nformat binary_little_endian 1.0\nelement vertex {len(points)}\n{properties}end_header\n".encode()
        )
        data.write(points.astype("<f8").tobytes())
    return data.getvalue()


def _encoded_surface(suffix: str, sampler: Sampler) -> bytes:
    from trimesh import Trimesh
    from trimesh.exchange.stl import export_stl

    from rendscope.multiview.reconstruction import framed

    is_step = suffix.lower() in STEP_SUFFIXES
    if is_step and sampler.solid and sampler.solid.step:
        return sampler.solid.step
    vertices, triangles = sampler.surface()
    rig = sampler.rig
    vertices = framed(vertices, rig)
    if rig.longest_mm or (is_step and not rig.calibrated):
        vertices = vertices * (rig.longest_mm or UNKNOWN_SIDE) / np.ptp(vertices, axis=0).max()
    return (
        faceted_step(vertices, triangles)
        if is_step
        else export_stl(Trimesh(vertices, triangles, process=False))
    )
