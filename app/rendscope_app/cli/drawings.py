"""`info` and `detect`."""

from __future__ import annotations

import json
from argparse import Namespace
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import rendscope
from rendscope.export.detections import MARKED, SUFFIXES, TABLES, as_record, is_part
from rendscope.geometry.drawing import Drawing
from rendscope.progress import Progress
from rendscope_app.cli.options import Commands, as_json, model, output
from rendscope_app.cli.terminal import WrongCall, check_call, each_input, print_table

Found = tuple[list[Any], Drawing | None]  # detections with their drawing, or a part's features


def add_commands(commands: Commands) -> None:
    info = commands.add_parser("info", parents=[as_json], help="what was read from each file")
    info.add_argument("paths", nargs="+", metavar="PATH")
    info.set_defaults(run=run_info)
    detect = commands.add_parser(
        "detect",
        parents=[model, output, as_json],
        help="find the symbols in drawings and the machining features in parts",
    )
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
    check_out(options, options.paths, options.model)
    from rendscope.runtime.devices import pick_device

    # A missing model or device is one failure, not one for each file.
    device = pick_device(options.device, nodes=0)
    if not any(map(is_part, options.paths)):
        from rendscope.runtime.models import load_model

        load_model(options.model or rendscope.DEFAULT_MODEL, device)

    def work(path: str, progress: Progress) -> Found:
        drawing = None if is_part(path) else rendscope.read(path, progress)
        return rendscope.detect(
            drawing or path, options.model, options.threshold, options.device, progress
        ), drawing

    return report(options, options.paths, work)


def check_out(options: Namespace, paths: Sequence[str], *other_inputs: str | None) -> None:
    if options.counts and not options.out:
        raise WrongCall("--counts needs -o OUT.csv")
    if not options.out:
        return
    suffixes: Sequence[str] = TABLES if any(map(is_part, paths)) else SUFFIXES
    if paths and all(map(is_part, paths)):
        from rendscope.export import features

        suffixes = features.SUFFIXES
    check_call(options.out, [*paths, *other_inputs], [".csv"] if options.counts else suffixes)
    if options.out.suffix.lower() in MARKED and len(paths) != 1:
        raise WrongCall(f"{options.out}: an SVG or DXF is a marked copy of one drawing")


def report(options: Namespace, paths: Sequence[str], work: Callable[[str, Progress], Found]) -> int:
    """Print what is found in each input, and write it all to the output. Returns the exit status."""
    results, done, drawing = {}, 0, None
    for path, (found, drawing) in each_input(paths, work):  # noqa: B007 (a marked copy is of the last)
        done += 1
        if options.out:
            results[path] = found
        if options.json:
            print(json.dumps(as_record(path, found)), flush=True)
        elif is_part(path):
            from rendscope_app.cli.parts import print_features

            print_features(path, found)
        else:
            print_detections(path, found, in_full=not options.out)
    if results and options.counts:
        rendscope.export_counts(options.out, results)
    elif results and all(map(is_part, paths)) and options.out.suffix.lower() != ".json":
        rendscope.export_features(options.out, results)
    elif results:
        # JSON is a list whenever several inputs were given, however many of them worked.
        rendscope.export_detections(options.out, results, len(paths) > 1, drawing)
    return int(done < len(paths))


def print_detections(path: str, detections: list[rendscope.Detection], in_full: bool) -> None:
    counts = ", ".join(f"{n} × {label}" for label, n in Counter(d.label for d in detections).most_common())
    rows = [(d.label, f"{d.score:.2f}", _readable([float(f"{x:.8g}") for x in d.box])) for d in detections]
    print_table(
        f"{path}: {counts or 'no symbols'}", [("label", "score", "box"), *rows] if rows and in_full else []
    )
