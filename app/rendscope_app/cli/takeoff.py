"""`find`, `export`, and teaching through `train`."""

import json
import math
import os
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

import rendscope
from rendscope import DEFAULT_LIKENESS, LEAST_LIKENESS
from rendscope.export.detections import MARKED
from rendscope.omissions import Omission, omission_fields, report_omissions
from rendscope.progress import Progress
from rendscope.readers.kinds import Input
from rendscope_app.cli.drawings import Found, check_out, pages_of, report
from rendscope_app.cli.options import Commands, as_json, device, names, output, page
from rendscope_app.cli.terminal import WrongCall, check_call, each_input, printable, progress_bar


def box(text: str) -> list[float]:
    values = [float(value) for value in text.split(",")]
    if len(values) != 4 or not all(map(math.isfinite, values)):
        raise ArgumentTypeError(f"{text} is not X0,Y0,X1,Y1")
    return values


def likeness(text: str) -> float:
    if not LEAST_LIKENESS <= float(text) <= 1:
        raise ArgumentTypeError(f"{text} is not between {LEAST_LIKENESS} and 1")
    return float(text)


def add_allow_outside(command: ArgumentParser) -> None:
    command.add_argument(
        "--allow-outside",
        action="store_true",
        help="let a workspace from someone else name files outside its folder",
    )


def add_commands(commands: Commands) -> None:
    find = commands.add_parser(
        "find", parents=[device, page, output, as_json], help="find every copy of an example"
    )
    find.add_argument("paths", nargs="+", metavar="DRAWING", help="several only with --examples")
    given = find.add_mutually_exclusive_group()
    again = "; repeat it for more examples of the class"
    given.add_argument(
        "--like", type=names, action="append", default=[], metavar="ID,ID,...", help="source ids" + again
    )
    given.add_argument(
        "--box", type=box, action="append", default=[], metavar="X0,Y0,X1,Y1", help="a box" + again
    )
    find.add_argument("--examples", metavar="FILE", help="saved examples, alone or as well")
    find.add_argument("--label", default="example", help="the class's name")
    find.add_argument("--same-size", action="store_true", help="leave out rescaled copies")
    find.add_argument(
        "--save-examples", type=Path, metavar="FILE.json", help="add them to this file, for other drawings"
    )
    find.add_argument(
        "--threshold",
        type=likeness,
        default=DEFAULT_LIKENESS,
        help=f"from {LEAST_LIKENESS}, similar, to 1, identical (default %(default)s)",
    )
    find.add_argument("--model", metavar="NAME|FILE", help="whose features propose look-alikes")
    find.set_defaults(run=run_find)
    export = commands.add_parser(
        "export", parents=[device, output, as_json], help="a workspace's reviewed items"
    )
    export.add_argument("workspace", metavar="WORKSPACE")
    add_allow_outside(export)
    export.set_defaults(run=run_export)


@contextmanager
def _naming(path: str) -> Iterator[None]:
    """Puts the path in front of an error's message, for a file without which the command cannot go on."""
    try:
        yield
    except rendscope.RendscopeError as error:
        remedy = "; to open them, add --allow-outside" if isinstance(error, rendscope.OutsideError) else ""
        raise rendscope.RendscopeError(printable(f"{path}: {error}{remedy}")) from error


def run_find(options: Namespace) -> int:
    picked = options.like or options.box
    if not (picked or options.examples):
        raise WrongCall("give an example with --like, --box or --examples")
    if picked and len(options.paths) > 1:
        raise WrongCall(
            "--like and --box are for one drawing; use --save-examples and --examples for several"
        )
    inputs = pages_of(options.paths, options.page)
    check_out(options, inputs, options.examples, options.model)
    if options.save_examples:
        check_call(options.save_examples, options.paths, [".json"])
        if options.out and options.out.resolve() == options.save_examples.resolve():
            raise WrongCall(f"{options.out}: the results would replace the examples")
    with _naming(options.examples):
        saved = rendscope.load_examples(options.examples) if options.examples else []

    examples: list[rendscope.Example] = []

    def work(path: Input, progress: Progress) -> Found:
        finder = rendscope.Finder(path, progress)
        if not examples:
            # The example is picked on a PDF's first page, and sought on the others too.
            if picked and path != inputs[0]:
                raise rendscope.RendscopeError(
                    "there is no example on the first page; choose its page with --page"
                )
            own = [finder.example(like, label=options.label) for like in options.like]
            own += [finder.example(box=corners, label=options.label) for corners in options.box] + saved
            own = [replace(each, same_size=each.same_size or options.same_size) for each in own]
            if options.save_examples:
                with _naming(options.save_examples):
                    rendscope.add_examples(options.save_examples, own)
            examples.extend(own)
        analysis = finder.analysis_for(options.threshold, options.model, options.device, progress)
        return finder.find(examples, options.threshold, analysis, progress), finder.drawing

    return report(options, inputs, work)


def _loaded(options: Namespace, path: str) -> "rendscope.Workspace":
    with _naming(path):
        return rendscope.Workspace.load(path, options.allow_outside or None)


def _opened(workspace: "rendscope.Workspace", path: Input, progress: Progress) -> "rendscope.Takeoff":
    takeoff, notice = next(entry for entry in workspace.drawings if entry.input == path).open(progress)
    if notice:
        print(printable(f"rendscope: note: {path}: {notice}"), file=sys.stderr)
    if waiting := takeoff.review.unplaced_count:
        report_omissions(
            [Omission(os.fspath(path), "saved choice that does not fit the drawing now", waiting)]
        )
    return takeoff


def run_export(options: Namespace) -> int:
    workspace = _loaded(options, options.workspace)
    marks_drawing = options.out and options.out.suffix.lower() in MARKED
    parts = {entry.input: entry for entry in workspace.parts if entry.has_work and not marks_drawing}
    paths = [*(entry.input for entry in workspace.drawings), *parts]
    if not paths:
        raise rendscope.RendscopeError(
            f"{options.workspace}: the workspace has no drawings or reviewed parts"
        )
    check_out(options, paths, options.workspace, *(str(entry.path) for entry in workspace.entries))

    def work(path: Input, progress: Progress) -> Found:
        if path in parts:
            return parts[path].features(
                workspace.part_model, workspace.threshold, options.device, progress
            ), None
        takeoff = _opened(workspace, path, progress)
        takeoff.run(workspace.model, workspace.likeness, options.device, progress)
        return takeoff.counted(workspace.threshold, workspace.likeness), takeoff.drawing

    others = [str(entry.path) for entry in workspace.parts if entry.input not in parts]
    return report(
        options, paths, work, [Omission(part, "part (`detect` gives its features)") for part in others]
    )


def run_teach(options: Namespace) -> int:
    """`train teach WORKSPACE... -o OUT`. The first workspace gives the thresholds, and the model to start from."""
    if not options.workspaces or not options.out:
        raise WrongCall("teaching needs one or more workspaces, and -o OUT.safetensors")
    first, *others = (_loaded(options, path) for path in options.workspaces)
    model, takeoffs, left_out = options.model or first.model, [], []
    check_call(options.out, [*options.workspaces, model], [".safetensors"])
    for workspace in (first, *others):
        paths = [entry.input for entry in workspace.drawings]
        opened = list(each_input(paths, partial(_opened, workspace)))
        if len(opened) < len(paths):
            return 1
        takeoffs += [takeoff for _, takeoff, _ in opened]
        left_out += [each for _, _, omitted in opened for each in omitted]
    with progress_bar() as progress:
        settings = first.threshold, first.likeness, options.steps, options.seed, options.device
        classes = rendscope.teach(takeoffs, options.out, model, *settings, progress)
    record = {"recipe": "teach", "model": str(options.out), "classes": classes, **omission_fields(left_out)}
    print(json.dumps(record) if options.json else printable(f"Saved {options.out}: {', '.join(classes)}"))
    return 0
