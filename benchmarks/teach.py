"""Teaching a new class from 5 examples: its F1 on another drawing, the time, and what the model forgets.

Run as `python -m benchmarks.teach [SYMBOL...]` with `RENDSCOPE_DATA` set. For a block of the Andorra sheet, the
sheet is exploded and cut into two drawings at the widest gap between its floors. For a SESYD symbol, the examples
come from the first plans, and the last ten are scored.
"""

import argparse
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from numpy import ndarray

import rendscope
from benchmarks.find import ANDORRA, block_copies, f1_of, with_every_layer, write_dxf
from benchmarks.timing import data_folder
from rendscope.geometry.curves import Curves, enclosing
from rendscope.geometry.plane import similarity
from rendscope.runtime.models import load_model
from rendscope.training.drawings import sesyd
from rendscope.training.drawings.mixture import generated_plan
from rendscope.training.drawings.scoring import score_plans

SYMBOLS = ["detector", "emergencia_165", "alarma", "POLSADOR", "sink3", "table3"]
Sheet = tuple[Curves, list[ndarray]]  # with the curves of each copy of the symbol


def andorra(block: str, scratch: Path) -> tuple[Sheet, Sheet]:
    drawing = with_every_layer(data_folder() / ANDORRA, scratch)
    starts, copies = drawing.curves.boxes()[:, 0], block_copies(drawing)[block]
    x = np.sort(starts)[len(starts) // 4 : -len(starts) // 4]
    left = starts <= x[np.diff(x).argmax()]

    def half(side: ndarray) -> Sheet:
        return drawing.curves[side], [(np.cumsum(side) - 1)[rows] for rows in copies if side[rows].all()]

    return half(left), half(~left)


def sesyd_sheets(symbol: str) -> tuple[Sheet, Sheet]:
    folder = sesyd.find_folder(None)
    files, models = sesyd.plan_files(folder), sesyd.symbol_models(folder)

    def side_by_side(paths: list[Path], enough: float) -> Sheet:
        parts, copies = list[Curves](), list[ndarray]()
        for plan in (sesyd.read_plan(path, models) for path in paths if len(copies) < enough):
            first = sum(map(len, parts))
            copies += [
                first + np.flatnonzero(plan.symbol == n)
                for n, name in enumerate(plan.labels)
                if name == symbol
            ]
            parts.append(plan.curves.transformed(similarity(shift=10_000 * len(parts))))
        return Curves.join(parts), copies

    return side_by_side(files[:-10], 5), side_by_side(files[-10:], np.inf)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("symbols", nargs="*", default=SYMBOLS)
    parser.add_argument("--steps", type=int)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    generated = [generated_plan(np.random.default_rng([2, number])) for number in range(30)]
    print(
        f"The base model's mAP@.5 on generated plans: {score_plans(load_model('plans'), generated)['mAP@.5']:.1f}\n"
    )
    print(
        "| Symbol | Copies | Found | F1 | Seconds | CPU seconds | mAP@.5 after |\n|---|---|---|---|---|---|---|"
    )
    with TemporaryDirectory() as folder:
        scratch = Path(folder)
        for name in options.symbols:
            (reviewed, marked), (other, copies) = (
                sesyd_sheets(name) if name in sesyd.CLASSES else andorra(name, scratch)
            )
            write_dxf(reviewed, scratch / "reviewed.dxf")
            write_dxf(other, scratch / "other.dxf")
            takeoff, out = rendscope.Takeoff(scratch / "reviewed.dxf"), scratch / "own.safetensors"
            takeoff.add(
                name, *(marked[n] for n in np.random.default_rng(options.seed).permutation(len(marked))[:5])
            )
            start = np.array([time.perf_counter(), time.process_time()])
            rendscope.teach([takeoff], out, steps=options.steps, seed=options.seed, device="cpu")
            seconds, busy = np.array([time.perf_counter(), time.process_time()]) - start
            truth = np.array([enclosing(other[rows].boxes()) for rows in copies])
            drawing = rendscope.read(scratch / "other.dxf")
            found = [d for d in rendscope.detect(drawing, out, device="cpu") if d.label == name]
            kept = score_plans(load_model(out), generated)["mAP@.5"]
            print(
                f"| {name} | {len(truth)} | {len(found)} | {f1_of(found, truth, 0.5):.3f} "
                f"| {seconds:.0f} | {busy:.0f} | {kept:.1f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
