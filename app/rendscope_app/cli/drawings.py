"""`info` and `detect`."""

from __future__ import annotations

import json
from argparse import Namespace
from collections import Counter
from pathlib import Path
from typing import Any

import rendscope
from rendscope.export.detections import SUFFIXES, as_record
from rendscope.progress import Progress
from rendscope.readers.kinds import PARTS
from rendscope_app.cli.options import Commands, as_json, model
from rendscope_app.cli.terminal import check_call, each_input, print_table


def add_commands(commands: Commands) -> None:
    info = commands.add_parser("info", parents=[as_json], help="what was read from each file")
    info.add_argument("paths", nargs="+", metavar="PATH")
    info.set_defaults(run=run_info)
    detect = commands.add_parser(
        "detect",
        parents=[model, as_json],
        help="find the symbols in drawings and the machining features in parts",
    )
    detect.add_argument("-o", "--out", type=Path, help="a .csv or .json file; for parts also .step")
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
    parts = [path for path in options.paths if Path(path).suffix.lower() in PARTS]
    only_parts = len(parts) == len(options.paths)
    if only_parts:
        from rendscope.export import features
    if options.out:
        check_call(
            options.out, [*options.paths, options.model], features.SUFFIXES if only_parts else SUFFIXES
        )
    from rendscope.runtime.devices import pick_device

    # A missing model or device is one failure, not one for each file.
    device = pick_device(options.device, nodes=0)
    if not parts:
        from rendscope.runtime.models import load_model

        load_model(options.model or rendscope.DEFAULT_MODEL, device)

    def work(path: str, progress: Progress) -> list[Any]:
        return rendscope.detect(path, options.model, options.threshold, options.device, progress)

    results, done = {}, 0
    for path, found in each_input(options.paths, work):
        done += 1
        if options.out:
            results[path] = found
        if options.json:
            print(json.dumps(as_record(path, found)), flush=True)
        elif path in parts:
            from rendscope_app.cli.parts import print_features

            print_features(path, found)
        else:
            print_detections(path, found, in_full=not options.out)
    several = len(options.paths) > 1
    # JSON is a list whenever several inputs were given, however many of them worked.
    if results and only_parts and options.out.suffix.lower() != ".json":
        features.export_features(options.out, results)
    elif results:
        rendscope.export_detections(options.out, results, as_list=several)
    return int(done < len(options.paths))


def print_detections(path: str, detections: list[rendscope.Detection], in_full: bool) -> None:
    counts = ", ".join(f"{n} × {label}" for label, n in Counter(d.label for d in detections).most_common())
    rows = [(d.label, f"{d.score:.2f}", _readable([float(f"{x:.8g}") for x in d.box])) for d in detections]
    print_table(
        f"{path}: {counts or 'no symbols'}", [("label", "score", "box"), *rows] if rows and in_full else []
    )
