import shutil

import numpy as np
import pytest
import trimesh
from trimesh import creation

from rendscope.retrieval.indexing import index


def boxes(*corners):
    return trimesh.util.concatenate([creation.box(bounds=np.reshape(each, (2, 3))) for each in corners])


@pytest.fixture(scope="session")
def shapes():
    legs = [(x, 0, z, x + 1, 7, z + 1) for x in (0, 11) for z in (0, 6)]
    return {
        "table": boxes((0, 7, 0, 12, 8, 7), *legs),
        "long table": boxes((0, 7, 0, 12, 8, 7), *legs).apply_scale([1.3, 1, 1]),
        "bracket": boxes((0, 0, 0, 10, 2, 6), (0, 2, 0, 2, 8, 6), (2, 2, 0, 5, 4, 2)),
        "ring": creation.annulus(3, 5, 1),
        "cone": creation.cone(2, 7),
    }


@pytest.fixture(scope="session")
def stock(tmp_path_factory, shapes):
    """A folder of meshes, not to be changed."""
    folder = tmp_path_factory.mktemp("stock")
    for name, mesh in shapes.items():
        mesh.export(folder / f"{name}.stl")
    return folder


@pytest.fixture(scope="session")
def library(tmp_path_factory, stock):
    path = tmp_path_factory.mktemp("library") / "stock.library"
    index(stock, path, device="cpu", jobs=0)
    return path


@pytest.fixture
def folder(tmp_path, stock):
    return shutil.copytree(stock, tmp_path / "stock")
