"""File to detections on 20 SESYD plans in one process, beside the paper's way on DGL with the same weights: the
equations written plainly, run on each of YOLaT's grid proposals. It is spared some work, as its proposals are batched
and cut from the sheet's own hypergraph. Needs the extra `dgl`.
"""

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
from benchmarks.timing import Row
from rendscope.hypergraph.descriptors import Descriptors
from rendscope.recognition.proposals import as_groups
from rendscope.rendnet.inputs import Inputs
from rendscope.rendnet.raster import Regions
from rendscope.runtime.models import load_model
from rendscope.training.drawings import sesyd


def rows(scratch: Path) -> Iterator[Row]:
    paths, model = sesyd.plan_files(sesyd.find_folder(None))[:20], load_model("sesyd")
    seconds: dict[str, float] = defaultdict(float)

    @contextmanager
    def timed(name: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        seconds[name] += time.perf_counter() - start

    # The first plan runs twice, the first time to load what each side needs.
    for number, path in enumerate([paths[0], *paths]):
        if number == 1:
            seconds.clear()
        with timed("detect"):
            sheet = rendscope.analyse(path, "sesyd", "cpu", keep_stages=False).sheet
        with timed("detect reference"):
            detect_by_proposals(path, model)
        assert sheet is not None
        described, edges = Descriptors(sheet), np.arange(len(sheet.graph.edges))
        inputs = Inputs.of(sheet, described)
        regions = Regions.of(as_groups(0 * edges, edges, len(edges)), described, torch.device("cpu"))
        graph = reference.as_dgl(inputs, regions)
        with torch.no_grad(), timed("network"):
            model.rendnet.global_block(model.rendnet(inputs), inputs, regions)
        with torch.no_grad(), timed("network reference"):
            reference.run(model.rendnet, graph)

    for name, title in (
        ("detect", "File to detections"),
        ("network", "One pass of the network over the same graph"),
    ):
        yield Row(title, seconds[name], "DGL", seconds[f"{name} reference"], "2 or more")
