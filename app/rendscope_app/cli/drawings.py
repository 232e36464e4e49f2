"""`info` and `detect`."""

from __future__ import annotations

import json
from argparse import Namespace
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from os import fspath
from typing import Any

import rendscope
from rendscope.export.detections import MARKED, SUFFIXES, TABLES, as_record, is_part, named
from rendscope.geometry.drawing import Drawing
from rendscope.omissions import Omission, omission_fields
from rendscope.progress import Progress
from rendscope.readers.kinds import PARTS, Input, page_of
from rendscope.recognition.detecting import DETECTED_TYPES, detect_each, inputs_under
from rendscope.recognition.layers import detect_without, layers_left_out
from rendscope.runtime.folders import passed_over
from rendscope_app.cli.options import Commands, as_json, batch, model, names, output, page, taken_as
from rendscope_app.cli.terminal import (
    Result,
    WrongCall,
    check_call,
    each_input,
    each_result,
    print_passed_over,
    print_table,
)
from rendscope_resources import bundled_models

Found = tuple[list[Any], Drawing | None]  # detections with their drawing, or a part's features


def add_commands(commands: Commands) -> None:
    info = commands.add_parser("info", parents=[page, taken_as, as_json], help="what was read from each file")
    info.add_argument("paths", nargs="+", metavar="PATH")
    info.set_defaults(run=run_info)
    detect = commands.add_parser(
        "detect",
        parents=[model, page, output, batch, as_json],
        help="find the symbols in drawings and the machining features in parts",
    )
    detect.add_argument("paths", nargs="+", metavar="PATH", help="drawings, parts, or folders of them")
    chosen = detect.add_mutually_exclusive_group()
    chosen.add_argument(
        "--layers",
        type=names,
        action="extend",
        metavar="A,B",
        help="analyse only these; * stands for any letters",
    )
    chosen.add_argument(
        "--skip-layers", type=names, action="extend", metavar="A,B", help="analyse all but these"
    )
    detect.set_defaults(run=run_detect)


def pages_of(paths: Sequence[str], page: int | None) -> list[Input]:
    """The paths, with each PDF replaced by its pages or by `page`."""
    return with_page([each for path in paths for each in rendscope.drawings_in(path, page)], page)


def with_page(inputs: list[Input], page: int | None) -> list[Input]:
    if page not in (None, 1) and not any(map(page_of, inputs)):
        raise WrongCall("--page is for a PDF, and none was given")
    return inputs


def run_info(options: Namespace) -> int:
    by_page = options.page or options.taken_as == "drawing"
    inputs, done = pages_of(options.paths, options.page) if by_page else options.paths, 0
    for path, facts, left_out in each_input(inputs, partial(rendscope.describe, taken_as=options.taken_as)):
        done += 1
        if options.json:
            print(json.dumps({**named(path), **facts, **omission_fields(left_out)}), flush=True)
        else:
            print_table(
                str(path), [(name.replace("_", " "), _readable(value)) for name, value in facts.items()]
            )
    return int(done < len(inputs))


def _readable(value: object) -> str:
    if isinstance(value, dict):
        return _readable(
            [
                f"{n} × {what}" if isinstance(n, int) else f"{what}: {_readable(n)}"
                for what, n in value.items()
            ]
        )
    if isinstance(value, list):
        return ", ".join(map(_readable, value)) or "none"
    return "not stated" if value is None else f"{value + 0:.10g}" if isinstance(value, float) else str(value)


def run_detect(options: Namespace) -> int:
    files = with_page(inputs_under(options.paths, options.page), options.page)
    check_out(options, files, options.model)
    settings = options.model, options.threshold, options.device
    chosen = {"page": options.page, "layers": options.layers, "skip_layers": options.skip_layers}
    if not options.scheduler:
        _check_settings(files, options.model, options.device)
    passed = passed_over(options.paths, DETECTED_TYPES)
    if options.out and options.out.suffix.lower() in MARKED:

        def work(path: Input, progress: Progress) -> Found:
            drawing = rendscope.read(path, progress)
            hidden = layers_left_out(drawing, options.layers, options.skip_layers, fspath(path))
            return detect_without(drawing, hidden, *settings, progress), drawing

        return report(options, files, work, passed)
    print_passed_over(passed)
    outcomes = each_result(
        lambda progress: detect_each(
            options.paths, *settings, progress, options.scheduler, options.jobs, **chosen
        ),
        passed,
    )
    results = ((path, (found, None), left_out) for path, found, left_out in outcomes)
    return _report(options, files, results, [fspath(file) for file in files] != options.paths)


def _check_settings(files: Sequence[Input], model: str | None, device: str) -> None:
    """A missing card or a bad model is one failure, not one for each file. The usual settings need no torch here."""
    if device == "cuda":
        from rendscope.runtime.devices import pick_device

        pick_device(device)
    if model and model not in bundled_models("drawings") and not any(map(is_part, files)):
        from rendscope.runtime.models import load_model

        load_model(model)


def check_out(options: Namespace, paths: Sequence[Input], *other_inputs: str | None) -> None:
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
        remedy = "; choose a page with --page" if any(map(page_of, paths)) else ""
        raise WrongCall(f"{options.out}: an SVG or DXF is a marked copy of one drawing{remedy}")
    if options.out.suffix.lower() in PARTS and len(paths) != 1:
        raise WrongCall(f"{options.out}: a STEP file is a marked copy of one part")


def report(
    options: Namespace,
    paths: Sequence[Input],
    work: Callable[[Any, Progress], Found],
    passed: Sequence[Omission] = (),
) -> int:
    """Print what is found in each input, and write it all to the output. Returns the exit status."""
    return _report(options, paths, each_input(paths, work, passed))


def _report(
    options: Namespace, paths: Sequence[Input], outcomes: Iterable[Result], from_folder: bool = False
) -> int:
    results, omitted, done, drawing = {}, {}, 0, None
    for path, (found, drawing), left_out in outcomes:  # noqa: B007 (a marked copy is of the last)
        done += 1
        if options.out:
            results[path], omitted[path] = found, left_out
        if options.json:
            print(json.dumps(as_record(path, found, left_out)), flush=True)
        elif is_part(path):
            from rendscope_app.cli.parts import print_features

            print_features(path, found)
        else:
            print_detections(str(path), found, in_full=not options.out)
    if results and options.counts:
        rendscope.export_counts(options.out, results)
    elif results and all(map(is_part, paths)) and options.out.suffix.lower() != ".json":
        rendscope.export_features(options.out, results)
    elif results:
        # JSON is a list whenever several inputs were given, however many of them worked.
        rendscope.export_detections(options.out, results, from_folder or len(paths) > 1, drawing, omitted)
    return int(done < len(paths))


def print_detections(path: str, detections: list[rendscope.Detection], in_full: bool) -> None:
    counts = ", ".join(f"{n} × {label}" for label, n in Counter(d.label for d in detections).most_common())
    rows = [(d.label, f"{d.score:.2f}", _readable([float(f"{x:.8g}") for x in d.box])) for d in detections]
    print_table(
        f"{path}: {counts or 'no symbols'}", [("label", "score", "box"), *rows] if rows and in_full else []
    )
