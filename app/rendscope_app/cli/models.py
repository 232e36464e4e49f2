"""`train` and `evaluate`."""

import json
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from itertools import groupby
from pathlib import Path

import rendscope
from rendscope.training.commands import RECIPES, SHEETS
from rendscope_app.cli.options import Commands, as_json, count, device
from rendscope_app.cli.takeoff import add_allow_outside, run_teach
from rendscope_app.cli.terminal import WrongCall, check_call, print_table, printable, progress_bar


def seed(text: str) -> int:
    if not 0 <= int(text) < 2**32:
        raise ArgumentTypeError(f"{text} is not between 0 and {2**32 - 1}")
    return int(text)


def add_commands(commands: Commands) -> None:
    recipe = ArgumentParser(add_help=False, parents=[device, as_json])
    recipe.add_argument(
        "--data", type=Path, metavar="DIR", help="where the data sets are (default: $RENDSCOPE_DATA)"
    )
    recipe.add_argument(
        "--published", action="store_true", help="use the published split of a full copy of SESYD"
    )
    train = commands.add_parser("train", parents=[recipe], help="remake a bundled model, or teach your own")
    train.add_argument("recipe", choices=[*RECIPES, "teach"], metavar="RECIPE", help="%(choices)s")
    train.add_argument("workspaces", nargs="*", metavar="WORKSPACE", help="for teach: the reviewed work")
    train.add_argument("--model", metavar="NAME|FILE", help="for teach: the model to start from")
    train.add_argument("-o", "--out", type=Path, help="default: runs/RECIPE.safetensors")
    train.add_argument("--steps", type=count, help="default: the recipe's own")
    train.add_argument("--seed", type=seed, default=0, help="default: %(default)s")
    train.add_argument(
        "--keep", action="store_true", help="keep every checkpoint, in a folder beside the model"
    )
    add_allow_outside(train)
    train.set_defaults(run=run_train)
    evaluate = commands.add_parser("evaluate", parents=[recipe], help="score a model on a recipe's test sets")
    evaluate.add_argument("recipe", choices=[*RECIPES, SHEETS], metavar="RECIPE", help="%(choices)s")
    evaluate.add_argument("--model", metavar="NAME|FILE", help="default: the bundled model")
    evaluate.set_defaults(run=run_evaluate)


def run_train(options: Namespace) -> int:
    if options.recipe == "teach":
        if options.keep or options.data or options.published:
            raise WrongCall("--keep, --data and --published are not for `train teach`")
        return run_teach(options)
    if options.workspaces or options.model:
        raise WrongCall("workspaces and --model are for `train teach`")
    if options.out:
        check_call(options.out, [], [".safetensors"])
    with progress_bar() as progress:
        settings = options.data, options.published, options.steps, options.seed, options.device
        out = rendscope.train(options.recipe, options.out, *settings, progress, options.keep)
    record = {"recipe": options.recipe, "model": str(out)}
    print(json.dumps(record) if options.json else printable(f"Saved {out}"))
    return 0


def run_evaluate(options: Namespace) -> int:
    with progress_bar() as progress:
        scores = rendscope.evaluate(
            options.recipe, options.model, options.data, options.published, options.device, progress
        )
    if options.json:
        print(json.dumps({"recipe": options.recipe, "scores": scores}))
        return 0
    for columns, group in groupby(scores.items(), lambda row: tuple(row[1])):
        rows = [
            (name, *(f"{value:{',' if isinstance(value, int) else '.4g'}}" for value in row.values()))
            for name, row in group
        ]
        print_table(options.model or options.recipe, [("", *columns), *rows])
    return 0
