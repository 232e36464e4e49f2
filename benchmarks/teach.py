"""Teaching a new class from 5 examples: its F1 on another drawing, the time, and what the model forgets.

Run as `python -m benchmarks.teach [BLOCK...]` with `RENDSCOPE_DATA` set. The Andorra sheet is exploded and cut
into two drawings at the widest gap between its floors. Five symbols are marked in one; the other is scored.
"""

import argparse
import os
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import rendscope
from benchmarks.find import ANDORRA, block_copies, f1_of, with_every_layer, write_dxf
from rendscope.geometry.curves import enclosing
from rendscope.runtime.models import load_model
from rendscope.training.mixture import generated_plan
from rendscope.training.scoring import score_plans


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("blocks", nargs="*", default=["detector", "emergencia_165", "alarma", "POLSADOR"])
    parser.add_argument("--steps", type=int)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    generated = [generated_plan(np.random.default_rng([2, number])) for number in range(30)]
    print("The base model on generated plans:", score_plans(load_model("plans"), generated))
    with TemporaryDirectory() as folder:
        scratch = Path(folder)
        drawing = with_every_layer(Path(os.environ["RENDSCOPE_DATA"]) / ANDORRA, scratch)
        boxes, copies = drawing.curves.boxes(), block_copies(drawing)
        x = np.sort(boxes[:, 0])[len(boxes) // 4 : -len(boxes) // 4]
        left = boxes[:, 0] <= x[np.diff(x).argmax()]
        write_dxf(drawing.curves[left], scratch / "reviewed.dxf")
        write_dxf(drawing.curves[~left], scratch / "other.dxf")
        for name in options.blocks:
            takeoff, out = rendscope.Takeoff(scratch / "reviewed.dxf"), scratch / "own.safetensors"
            own = [rows for rows in copies[name] if left[rows].all()]
            chosen = np.random.default_rng(options.seed).permutation(len(own))[:5]
            takeoff.add(name, *((np.cumsum(left) - 1)[own[n]] for n in chosen))
            start = time.perf_counter()
            rendscope.teach([takeoff], out, steps=options.steps, seed=options.seed, device="cpu")
            seconds = time.perf_counter() - start
            truth = np.array([enclosing(boxes[rows]) for rows in copies[name] if not left[rows].any()])
            found = [d for d in rendscope.detect(scratch / "other.dxf", out, device="cpu") if d.label == name]
            print(
                f"{name}: F1 {f1_of(found, truth, 0.5):.3f}, {len(found)} found of {len(truth)}, {seconds:.0f} s"
            )
            print("  On generated plans:", score_plans(load_model(out), generated), flush=True)


if __name__ == "__main__":
    main()
