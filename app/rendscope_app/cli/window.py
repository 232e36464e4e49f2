"""Opening the window, and `snapshot`."""

import json
import re
from argparse import Namespace
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rendscope.omissions import collect_omissions, omission_fields
from rendscope.runtime.files import write_whole
from rendscope_app.cli.options import Commands, as_json, model, page, taken_as
from rendscope_app.cli.terminal import WrongCall, check_call, print_omissions, report_failure
from rendscope_app.shell.display import check_display, check_qt, ensure_display

if TYPE_CHECKING:
    from rendscope_app.shell.launch import Request


def add_commands(commands: Commands) -> None:
    window = commands.add_parser("open", parents=[model, page, taken_as], help="open the window")
    window.add_argument("paths", nargs="*", metavar="PATH")
    window.set_defaults(run=run_open)
    snapshot = commands.add_parser(
        "snapshot", parents=[model, page, taken_as, as_json], help="save a picture of the window"
    )
    snapshot.add_argument("-o", "--out", type=Path, required=True, help="a .png file")
    snapshot.add_argument(
        "--stage", default="detections", help="source, hypergraph, fragments, block1 ... or detections"
    )
    snapshot.add_argument("--theme", choices=["light", "dark"], help="default: the system's")
    snapshot.add_argument("--sample", type=int, metavar="N", help="show the stepper at this sample, from 0")
    snapshot.add_argument(
        "--step", type=int, choices=range(1, 8), metavar="K", help="and at this step, from 1 to 7"
    )
    snapshot.add_argument(
        "--compare", nargs=2, metavar="MODEL", help="two models' features side by side, such as byol pointnet"
    )
    snapshot.add_argument("paths", nargs="+", metavar="PATH")
    snapshot.set_defaults(run=run_snapshot)


def _request(options: Namespace, **more: Any) -> "Request":
    from rendscope_app.shell.launch import Request

    settings = options.paths, options.model, options.threshold, options.device
    return replace(Request(*settings, options.taken_as or "", options.page), **more)


def run_open(options: Namespace) -> int:
    check_display()
    if any(Path(path).suffix.lower() in (".dxf", ".dwg") for path in options.paths):
        from rendscope_app.model.workers import warm_up

        warm_up("read", "rendscope.readers.dxf", "rendscope.workspace.takeoff")  # while Qt loads
    check_qt()
    from rendscope_app.shell.launch import run_window

    return run_window(_request(options))


def run_snapshot(options: Namespace) -> int:
    check_call(options.out, [*options.paths, options.model, *(options.compare or ())], [".png"])
    stepping = options.sample is not None or options.step is not None
    if options.compare and (len(options.paths) > 2 or stepping):
        raise WrongCall("--compare takes one or two files, and no --sample or --step")
    if not re.fullmatch(r"source|hypergraph|fragments|block[1-9]\d*|detections", options.stage):
        raise WrongCall(
            f"no stage {options.stage!r}; there are source, hypergraph, fragments, block1 ... and detections"
        )
    if any(options.out.resolve().parent == Path(path).resolve() for path in options.paths):
        raise WrongCall(
            f"{options.out}: the picture would replace a view, or be read as one; put it in another folder"
        )
    ensure_display()
    with collect_omissions() as left_out:
        picture, failures = _picture(options, stepping)
    print_omissions(left_out)
    for path, cause in failures.items():
        report_failure(path, cause)
    if picture:
        write_whole(options.out, picture)
        pages = {"page": options.page} if options.page else {}
        record = {"picture": str(options.out), **pages, **omission_fields(left_out)}
        for path in options.paths if options.json else ():
            if path not in failures:  # one picture shows all the files, so each line lists every omission
                print(json.dumps({"file": path, **record}))
        if not options.json:
            print(f"Saved {options.out}")
    return int(bool(failures))


def _picture(options: Namespace, stepping: bool) -> tuple[bytes, dict[str, str]]:
    from rendscope_app.shell.launch import take_picture

    more = {"compared": options.compare, "stage": options.stage, "theme": options.theme or ""}
    if not stepping:
        return take_picture(_request(options, **more), None)
    return take_picture(
        _request(options, kind="views", **more), (max(0, options.sample or 0), options.step or 7)
    )
