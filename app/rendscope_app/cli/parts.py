"""`classify`, and how a part's features are printed."""

from __future__ import annotations

import json
from argparse import Namespace
from functools import partial

import rendscope
from rendscope.omissions import omission_fields
from rendscope.progress import Progress
from rendscope_app.cli.options import Commands, as_json, device
from rendscope_app.cli.terminal import each_input, print_table


def add_commands(commands: Commands) -> None:
    classify = commands.add_parser(
        "classify", parents=[device, as_json], help="name the one machining feature of a block"
    )
    classify.add_argument("--model", metavar="NAME|FILE", help="default: featurenet")
    classify.add_argument("paths", nargs="+", metavar="PART")
    classify.set_defaults(run=run_classify)


def run_classify(options: Namespace) -> int:
    from rendscope.kernel.process import warm_up

    warm_up()
    from rendscope.recognition.machining import load_classifier

    # A missing model or device is one failure, not one for each file.
    load_classifier(options.model, options.device)

    done, work = 0, partial(_classify, model=options.model, device=options.device)
    for path, (label, score), left_out in each_input(options.paths, work, jobs=None):
        done += 1
        if options.json:
            record = {"file": path, "label": label, "score": round(score, 6), **omission_fields(left_out)}
            print(json.dumps(record), flush=True)
        else:
            print_table(f"{path}: {label} ({score:.2f})", [])
    return int(done < len(options.paths))


def _classify(path: str, progress: Progress, model: str | None, device: str) -> tuple[str, float]:
    return rendscope.classify(path, model, device, progress)


def print_features(path: str, features: list[rendscope.Feature]) -> None:
    from rendscope.recognition.cuts import like_features

    rows = [
        (f"{len(rows)} ×", caption, f"{min(features[row].score for row in rows):.2f}")
        for caption, rows in like_features(features).items()
    ]
    title = f"{path}: 1 feature" if len(features) == 1 else f"{path}: {len(features) or 'no'} features"
    print_table(title, [("count", "feature", "lowest score"), *rows] if rows else [])
