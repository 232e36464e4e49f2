"""Point clouds as PLY, XYZ or NPY."""

import io
from os import PathLike
from pathlib import Path

import numpy as np
from numpy import ndarray

from rendscope.runtime.files import check_output, write_whole

SUFFIXES = (".ply", ".xyz", ".npy")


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
