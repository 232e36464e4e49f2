"""`info` and `detect`."""

from __future__ import annotations

import json
from argparse import Namespace
from collections import Counter
from pathlib import Path

import rendscope
from rendscope.export.detections import SUFFIXES, as_record
from rendscope.progress import Progress
from rendscope_app.cli.options import Commands, as_json, model
from rendscope_app.cli.terminal import check_call, each_input, print_table


def add_commands(commands: Commands) -> None:
    info = commands.add_parser("info", parents=[as_json], help="what was read from each file")
    info.add_argument("paths", nargs="+", metavar="PATH")
    info.set_defaults(run=run_info)
    detect = commands.add_parser("detect", parents=[model, as_json], help="find the symbols in drawings")
    detect.add_argument("-o", "--out", type=Path, help="a .csv or .json file")
    detect.add_argument("paths", nargs="+", metavar="PATH")
    detect.set_defaults(run=run_detect)


def run_info(options: Namespace) -> int:
    done = 0
    for path, facts in each_input(options.paths, rendscope.describe):
        done += 1
        if options.json:
            print(json.dumps({"file": path, **facts}), flush=True)
        else:
            print_table(path, [(name.replace("_", " "), _readable(value)) for name, value in facts.items()])
    return int(done < len(options.paths))


def _readable(value: object) -> str:
    if isinstance(value, dict):
        return _readable([f"{count} × {what}" for what, count in value.items()])
    if isinstance(value, list):
        return ", ".join(map(_readable, value)) or "none"
    return "not stated" if value is None else f"{value + 0:.10g}" if isinstance(value, float) else str(value)


def run_detect(options: Namespace) -> int:
    if options.out:
        check_call(options.out, [*options.paths, options.model], SUFFIXES)
    from rendscope.runtime.devices import pick_device
    from rendscope.runtime.models import load_model

    # A missing model or device is one failure, not one for each file.
    load_model(options.model, pick_device(options.device, nodes=0))

    def work(path: str, progress: Progress) -> list[rendscope.Detection]:
        return rendscope.detect(path, options.model, options.threshold, options.device, progress)

    results, done = {}, 0
    for path, detections in each_input(options.paths, work):
        done += 1
        if options.out:
            results[path] = detections
        if options.json:
            print(json.dumps(as_record(path, detections)), flush=True)
            continue
        counts = ", ".join(
            f"{n} × {label}" for label, n in Counter(d.label for d in detections).most_common()
        )
        rows = [
            (d.label, f"{d.score:.2f}", _readable([float(f"{x:.8g}") for x in d.box])) for d in detections
        ]
        print_table(
            f"{path}: {counts or 'no symbols'}",
            [("label", "score", "box"), *rows] if rows and not options.out else [],
        )
    if results:
        rendscope.export_detections(options.out, results, as_list=len(options.paths) > 1)
    return int(done < len(options.paths))
