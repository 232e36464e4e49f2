"""`train` and `evaluate`."""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path

import rendscope
from rendscope_app.cli.options import Commands, as_json, count, device
from rendscope_app.cli.terminal import check_call, print_table, progress_bar


def add_commands(commands: Commands) -> None:
    recipe = ArgumentParser(add_help=False, parents=[device, as_json])
    recipe.add_argument("recipe", choices=["plans", "sesyd"])
    recipe.add_argument("--data", type=Path, metavar="DIR", help="where SESYD is (default: $RENDSCOPE_DATA)")
    recipe.add_argument(
        "--published", action="store_true", help="use the published split of a full copy of SESYD"
    )
    train = commands.add_parser("train", parents=[recipe], help="remake a bundled model")
    train.add_argument("-o", "--out", type=Path, help="default: runs/RECIPE.safetensors")
    train.add_argument("--steps", type=count, help="default: the recipe's own")
    train.add_argument("--seed", type=int, default=0)
    train.set_defaults(run=run_train)
    evaluate = commands.add_parser("evaluate", parents=[recipe], help="score a model on a recipe's test sets")
    evaluate.add_argument("--model", metavar="NAME|FILE", help="default: the bundled model")
    evaluate.set_defaults(run=run_evaluate)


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
