"""The FreeCAD parts library."""

import csv
import hashlib
from collections import defaultdict
from pathlib import Path

from rendscope.training.data import Data, data_folder


def library_folder(data: Data) -> Path:
    return data_folder(data, "freecad-library") / "freecad-library"


def library_index(data: Data) -> list[dict[str, str]]:
    return list(csv.DictReader((library_folder(data) / "index.csv").read_text("utf-8").splitlines()))


def library_files(data: Data) -> list[Path]:
    return sorted(path for path in (library_folder(data) / "parts").rglob("*") if path.is_file())


def a_few_of_each_folder(data: Data, most: int = 12) -> list[Path]:
    """The large folders are size series of one design."""
    folders = defaultdict(list)
    for path in library_files(data):
        folders[path.parent].append(path)
    return [path for each in folders.values() for path in each[:: -(-len(each) // most)]]


def is_held_out(file: str) -> bool:
    """A third of the library, by the `file` column of its index, is never seen by BYOL."""
    return int(hashlib.sha256(file.encode()).hexdigest(), 16) % 3 == 0
