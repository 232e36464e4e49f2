"""`features`, `compare` and `ablate`."""

import json
import statistics
from argparse import Namespace
from pathlib import Path

import rendscope
from rendscope.export.detections import named
from rendscope.features.choices import LETTERS, STREAMS
from rendscope.omissions import omission_fields
from rendscope.progress import Progress
from rendscope.readers.kinds import Input
from rendscope_app.cli.drawings import pages_of
from rendscope_app.cli.options import Commands, as_json, count, device, page
from rendscope_app.cli.terminal import WrongCall, check_call, each_input, print_table, printable, progress_bar
from rendscope_app.shell.display import check_display, check_qt


def add_commands(commands: Commands) -> None:
    features = commands.add_parser(
        "features", parents=[device, page, as_json], help="export a model's features"
    )
    features.add_argument("path", metavar="PATH", help="a drawing or a part")
    features.add_argument("-o", "--out", type=Path, required=True, help="a .npz file")
    features.add_argument("--model", metavar="NAME|FILE", help="default: the one that detect uses")
    features.add_argument("--off", action="append", default=[], choices=STREAMS, help="switch a stream off")
    features.set_defaults(run=run_features)

    compare = commands.add_parser("compare", parents=[device], help="open feature maps side by side")
    compare.add_argument("paths", nargs="+", metavar="PATH", help="up to 4 drawings or parts")
    compare.add_argument(
        "--model",
        action="append",
        default=[],
        metavar="NAME|FILE|DIR",
        help="once for each model; a folder is a run of checkpoints",
    )
    compare.set_defaults(run=run_compare)

    ablate = commands.add_parser(
        "ablate", parents=[device, as_json], help="train and score the six variants of RendNet on SESYD"
    )
    ablate.add_argument("-o", "--out", type=Path, default=Path("runs/variants"), help="default: %(default)s")
    ablate.add_argument("--data", type=Path, metavar="DIR", help="where SESYD is (default: $RENDSCOPE_DATA)")
    ablate.add_argument("--steps", type=count, help="default: the recipe's own")
    ablate.add_argument("--seeds", type=count, default=3, help="runs of each variant (default %(default)s)")
    ablate.set_defaults(run=run_ablate)


def run_features(options: Namespace) -> int:
    check_call(options.out, [options.path, options.model], [".npz"])

    def work(path: Input, progress: Progress) -> "rendscope.FeatureArrays":
        return rendscope.feature_arrays(path, options.model, options.off, options.device, progress)

    for path, arrays, left_out in each_input(
        pages_of([options.path], options.page) if options.page else [options.path], work
    ):
        arrays.save(options.out)
        stages, points, width = arrays.features.shape
        record = {**named(path), "out": str(options.out), "stages": stages, "points": points, "width": width}
        told = f"Saved {options.out}: {stages} stages of {points:,} points, {width} wide"
        print(json.dumps(record | omission_fields(left_out)) if options.json else printable(told))
        return 0
    return 1


def run_compare(options: Namespace) -> int:
    if len(options.paths) * max(1, len(options.model)) > len(LETTERS):
        raise WrongCall("there is a pane for each file with each model, and at most 4")
    check_display()
    check_qt()
    from rendscope_app.shell.launch import Request, run_window

    return run_window(Request(options.paths, device=options.device, compared=options.model))


def run_ablate(options: Namespace) -> int:
    with progress_bar() as progress:
        errors = rendscope.ablate(
            options.out, options.data, options.steps, options.seeds, options.device, progress
        )
    if options.json:
        print(json.dumps({"models": str(options.out), "errors": errors}))
        return 0
    rows = [
        (name, f"{statistics.mean(values):.2f}", " ".join(f"{value:.2f}" for value in values))
        for name, values in errors.items()
    ]
    print_table("Test error in percent", [("variant", "mean", "each seed"), *rows])
    return 0
