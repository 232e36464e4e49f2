"""File to detections on the SESYD plans: Rendscope beside the DGL reference, in one process.

Run as `python -m benchmarks.detect`, with the extra `dgl` installed and `RENDSCOPE_DATA` set.
"""

import argparse
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import torch

import rendscope
from benchmarks import reference
from benchmarks.grid_proposals import detect_by_proposals
from rendscope.hypergraph.descriptors import Descriptors
from rendscope.recognition.proposals import as_groups
from rendscope.recognition.spotting import regions_of
from rendscope.rendnet.inputs import Inputs
from rendscope.runtime.models import load_model
from rendscope.training import sesyd


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path)
    parser.add_argument("--plans", type=int, default=70)
    options = parser.parse_args()
    paths, model = sesyd.plan_files(sesyd.find_folder(options.data))[: options.plans], load_model("sesyd")
    seconds: dict[str, float] = defaultdict(float)

    @contextmanager
    def timed(name: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        seconds[name] += time.perf_counter() - start

    proposals = []
    # The first plan runs twice, the first time to load what each side needs.
    for number, path in enumerate([paths[0], *paths]):
        if number == 1:
            seconds.clear()
        with timed("detect"):
            sheet = rendscope.analyse(path, "sesyd", "cpu", keep_stages=False).sheet
        with timed("detect reference"):
            proposals.append(detect_by_proposals(path, model)[1])
        assert sheet is not None
        described, edges = Descriptors(sheet), np.arange(len(sheet.graph.edges))
        inputs = Inputs.of(sheet, described)
        regions = regions_of(as_groups(0 * edges, edges, len(edges)), described, torch.device("cpu"))
        graph = reference.as_dgl(inputs, regions)
        with torch.no_grad(), timed("network"):
            model.rendnet.global_block(model.rendnet(inputs), inputs, regions)
        with torch.no_grad(), timed("network reference"):
            reference.run(model.rendnet, graph)

    print(
        f"{len(paths)} plans, {np.mean(proposals[1:]):.0f} grid proposals a plan, {torch.get_num_threads()} threads\n"
    )
    print("| Work | Rendscope | DGL reference | Ratio |\n|---|---|---|---|")
    for name, title in (
        ("detect", "File to detections"),
        ("network", "One pass of the network over the same graph"),
    ):
        ours, theirs = seconds[name], seconds[f"{name} reference"]
        print(f"| {title} | {ours:.2f} s | {theirs:.2f} s | {theirs / ours:.1f} |")


if __name__ == "__main__":
    main()
