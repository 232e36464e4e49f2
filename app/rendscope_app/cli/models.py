"""`train` and `evaluate`."""

import json
from argparse import Namespace
from pathlib import Path

import rendscope
from rendscope_app.cli.terminal import check_call, print_table, progress_bar


def run_train(options: Namespace) -> int:
    out = options.out or Path("runs") / f"{options.recipe}.safetensors"
    check_call(out, [], [".safetensors"])
    with progress_bar() as progress:
        rendscope.train(
            options.recipe,
            out,
            options.data,
            options.published,
            options.steps,
            options.seed,
            options.device,
            progress,
        )
    print(json.dumps({"recipe": options.recipe, "model": str(out)}) if options.json else f"Saved {out}")
    return 0


def run_evaluate(options: Namespace) -> int:
    with progress_bar() as progress:
        scores = rendscope.evaluate(
            options.recipe, options.model, options.data, options.published, options.device, progress
        )
    if options.json:
        print(json.dumps({"recipe": options.recipe, "scores": scores}))
        return 0
    rows = [(name, *(f"{value:.2f}" for value in row.values())) for name, row in scores.items()]
    print_table(options.model or options.recipe, [("plans", *next(iter(scores.values()))), *rows])
    return 0
