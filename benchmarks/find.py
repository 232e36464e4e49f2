"""A search of the exploded Andorra plan, repeated until it has 100,000 entities and already open, beside ezdxf's
reading of that file. Each of the plan's blocks is an example in turn.

`python -m benchmarks.find`, with `RENDSCOPE_DATA` set, gives the F1 of find by example instead.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import ezdxf.filemanagement
import numpy as np
from numpy import ndarray
from numpy.random import Generator

import rendscope
from benchmarks.sheets import tiled
from benchmarks.timing import Row, data_folder, seconds
from rendscope.export.curves import add_to_layout
from rendscope.geometry.boxes import box_iou
from rendscope.geometry.curves import Curves, Kind, enclosing
from rendscope.geometry.drawing import Drawing
from rendscope.geometry.plane import similarity
from rendscope.ragged import spread

ANDORRA = "dxf-floorplans/proxymix/Andorra/Low_Covid19_Escaldes/building.dxf"
Copies = dict[str, list[ndarray]]  # for each block, the curves of each placement
# A change gives new curves, and the old curve that each came from, or -1.
Change = Callable[[Curves, Copies, Generator], tuple[Curves, ndarray]]


def with_every_layer(path: Path, scratch: Path) -> Drawing:
    document = ezdxf.filemanagement.readfile(path)
    for layer in document.layers:
        layer.on()
        layer.thaw()
    document.saveas(scratch / "on.dxf")
    return rendscope.read(scratch / "on.dxf")


def block_copies(drawing: Drawing) -> Copies:
    """A block that only wraps another is that other."""
    names = {
        rows.tobytes(): (name, rows)
        for name in reversed(drawing.block_counts)
        for rows in drawing.placements(name)
    }
    copies = defaultdict(list)
    for name, rows in names.values():
        copies[name].append(rows)
    return copies


def exploded(curves: Curves, copies: Copies, rng: Generator) -> tuple[Curves, ndarray]:
    order = rng.permutation(len(curves))
    return curves[order], order


def split(curves: Curves, copies: Copies, rng: Generator) -> tuple[Curves, ndarray]:
    """Every curve in up to three pieces, and half of the curved pieces as chords."""
    cuts = np.sort(rng.uniform(0.1, 0.9, (len(curves), 4)))
    pieces = rng.integers(1, 4, len(curves))
    cuts[:, 0], cuts[np.arange(len(curves)), pieces] = 0, 1
    row, place = spread(pieces)
    parts = curves.trimmed(row, cuts[row, place], cuts[row, place + 1])
    flat = (parts.kind != Kind.LINE) & (rng.random(len(row)) < 0.5)
    chords, owner = parts[flat].segments(np.radians(15))
    return Curves.join([parts[~flat], Curves.lines(*chords.swapaxes(0, 1))]), np.append(
        row[~flat], row[flat][owner]
    )


def scattered(curves: Curves, copies: Copies, rng: Generator) -> tuple[Curves, ndarray]:
    """Each copy turned, perhaps mirrored, rescaled up to twofold and crossed by two lines; then all is split."""
    matrices, ends = np.tile(similarity(), (len(curves), 1, 1)), []
    for rows in (rows for placements in copies.values() for rows in placements):
        low, high = enclosing(curves[rows].boxes()).reshape(2, 2)
        centre, mirror = complex(*(low + high) / 2), rng.random() < 0.5
        factor = 2 ** rng.uniform(-1, 1) * np.exp(2j * np.pi * rng.random())
        matrices[rows] = similarity(
            factor, centre - factor * (centre.conjugate() if mirror else centre), mirror
        )
        for way in rng.normal(size=(2, 2)):
            ends.append(rng.uniform(low, high) + np.outer([-3, 3], way / np.hypot(*way)) * (high - low).max())
    crossed = Curves.join([curves.transformed(matrices), Curves.lines(*np.swapaxes(ends, 0, 1))])
    parts, origin = split(crossed, copies, rng)
    return parts, np.where(origin < len(curves), origin, -1)


def f1_of(found: list[rendscope.Detection], truth: ndarray, least_iou: float) -> float:
    hits = box_iou(np.array([d.box for d in found]).reshape(-1, 4), truth) >= least_iou
    return 2 * min(hits.any(0).sum(), hits.any(1).sum()) / (len(found) + len(truth))


def f1_by_block(
    drawing: Drawing, change: Change, scratch: Path, by_box: bool = False, tries: int = 5
) -> dict[str, tuple[int, float]]:
    """Each block's copies, and the mean F1 over `tries` examples. A copy is found if the boxes' IoU is 0.7."""
    rng, copies = np.random.default_rng(0), block_copies(drawing)
    curves, origin = change(drawing.curves, copies, rng)
    write_dxf(curves, scratch / "exploded.dxf")
    finder, scores = rendscope.Finder(scratch / "exploded.dxf"), {}
    assert len(finder.drawing.curves) == len(curves)
    for name, placements in copies.items():
        members = [np.flatnonzero(np.isin(origin, rows)) for rows in placements]
        truth, each = np.array([enclosing(curves[rows].boxes()) for rows in members]), []
        for n in rng.permutation(len(members))[:tries]:
            ids = finder.drawing.sources_of(members[n])
            found = finder.find([finder.example(box=truth[n]) if by_box else finder.example(ids)])
            each.append(f1_of(found, truth, 0.7))
        scores[name] = len(members), float(np.mean(each))
    return scores


def write_dxf(curves: Curves, path: Path) -> None:
    document = ezdxf.filemanagement.new()
    add_to_layout(document.modelspace(), curves)
    document.saveas(path)


def accuracy(scratch: Path) -> None:
    drawing = with_every_layer(data_folder() / ANDORRA, scratch)
    columns = {
        change.__name__: f1_by_block(drawing, change, scratch) for change in (exploded, split, scattered)
    }
    columns["exploded, by box"] = f1_by_block(drawing, exploded, scratch, by_box=True)
    print(f"| Block | Copies | {' | '.join(columns)} |\n{'|---' * (len(columns) + 2)}|")
    for name, (count, _) in columns["exploded"].items():
        print(f"| {name} | {count} | {' | '.join(f'{column[name][1]:.3f}' for column in columns.values())} |")


def rows(scratch: Path) -> Iterator[Row]:
    drawing, path = with_every_layer(data_folder() / ANDORRA, scratch), scratch / "andorra-100000.dxf"
    write_dxf(tiled(drawing, 100_000).curves, path)
    reading, finder = seconds(partial(ezdxf.filemanagement.readfile, path), 1), rendscope.Finder(path)
    examples = {
        name: [rendscope.Example(name, drawing.curves[rows[0]])]
        for name, rows in block_copies(drawing).items()
    }
    counts = {name: len(finder.find(example)) for name, example in examples.items()}
    for name, example in examples.items():
        work = f"Find {counts[name]:,} copies of `{name}`"
        yield Row(
            work, seconds(partial(finder.find, example), 1), "ezdxf reads the file", reading, "2 or more"
        )
    indexing = seconds(partial(rendscope.Finder, finder.drawing), 1)
    yield Row("Index the drawing, once", indexing, "ezdxf reads the file", reading)


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        accuracy(Path(folder))
