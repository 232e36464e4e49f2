"""Opening the window, and `snapshot`."""

import json
import re
from argparse import Namespace

from rendscope.errors import RendscopeError
from rendscope.runtime.files import write_whole
from rendscope_app.cli.terminal import WrongCall, check_call, report_failure
from rendscope_app.display import ensure_display, has_display


def run_open(options: Namespace) -> int:
    if not has_display():
        raise RendscopeError(
            "there is no display for the window; use `rendscope snapshot` or `rendscope detect`"
        )
    from rendscope_app.launch import run_window

    return run_window(options.paths, options.model, options.threshold, options.device)


def run_snapshot(options: Namespace) -> int:
    check_call(options.out, [*options.paths, options.model], [".png"])
    if not re.fullmatch(r"source|hypergraph|fragments|block[1-9]\d*|detections", options.stage):
        raise WrongCall(
            f"no stage {options.stage!r}; there are source, hypergraph, fragments, block1 ... and detections"
        )
    ensure_display()
    from rendscope_app.launch import take_picture

    picture, failures = take_picture(
        options.paths, options.model, options.threshold, options.device, options.stage, options.theme
    )
    for path, cause in failures.items():
        report_failure(path, cause)
    if picture:
        write_whole(options.out, picture)
        for path in options.paths if options.json else ():
            if path not in failures:
                print(json.dumps({"file": path, "picture": str(options.out)}))
        if not options.json:
            print(f"Saved {options.out}")
    return int(bool(failures))
