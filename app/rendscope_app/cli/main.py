"""The commands and their options. Each command's module is imported only when it runs."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from rendscope import DEFAULT_MODEL, DEFAULT_POINTS, DEFAULT_THRESHOLD
from rendscope.errors import RendscopeError, cause_of
from rendscope_app.cli.terminal import WrongCall

_MODULES = {
    "open": "window",
    "info": "drawings",
    "detect": "drawings",
    "reconstruct": "solids",
    "draw": "solids",
    "snapshot": "window",
    "train": "models",
    "evaluate": "models",
}


def _share(text: str) -> float:
    if not 0 <= float(text) <= 1:
        raise argparse.ArgumentTypeError(f"{text} is not between 0 and 1")
    return float(text)


def _count(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text} is not 1 or more")
    return int(text)


def _parser() -> argparse.ArgumentParser:
    device = argparse.ArgumentParser(add_help=False)
    device.add_argument(
        "--device", choices=["auto", "cpu", "cuda"], default="auto", help="auto uses a GPU for large jobs"
    )
    model = argparse.ArgumentParser(add_help=False, parents=[device])
    model.add_argument(
        "--model", default=DEFAULT_MODEL, metavar="NAME|FILE", help="plans (the default), sesyd or a file"
    )
    model.add_argument(
        "--threshold", type=_share, default=DEFAULT_THRESHOLD, help="the least score (default %(default)s)"
    )
    as_json = argparse.ArgumentParser(add_help=False)
    as_json.add_argument("--json", action="store_true", help="print one JSON object a line")
    recipe = argparse.ArgumentParser(add_help=False, parents=[device, as_json])
    recipe.add_argument("recipe", choices=["plans", "sesyd"])
    recipe.add_argument("--data", type=Path, metavar="DIR", help="where SESYD is (default: $RENDSCOPE_DATA)")
    recipe.add_argument(
        "--published", action="store_true", help="use the published split of a full copy of SESYD"
    )

    parser = argparse.ArgumentParser(
        prog="rendscope", description="With paths or nothing at all, opens the window."
    )
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")
    window = commands.add_parser("open", parents=[model], help="open the window")
    window.add_argument("paths", nargs="*", metavar="PATH")
    info = commands.add_parser("info", parents=[as_json], help="what was read from each file")
    detect = commands.add_parser("detect", parents=[model, as_json], help="find the symbols in drawings")
    detect.add_argument("-o", "--out", type=Path, help="a .csv or .json file")
    snapshot = commands.add_parser("snapshot", parents=[model, as_json], help="save a picture of the window")
    snapshot.add_argument("-o", "--out", type=Path, required=True, help="a .png file")
    snapshot.add_argument(
        "--stage", default="detections", help="source, hypergraph, fragments, block1 ... or detections"
    )
    snapshot.add_argument("--theme", choices=["light", "dark"], help="default: the system's")
    snapshot.add_argument("--sample", type=int, metavar="N", help="show the stepper at this sample, from 0")
    snapshot.add_argument(
        "--step", type=int, choices=range(1, 8), metavar="K", help="and at this step, from 1 to 7"
    )
    solid = commands.add_parser(
        "reconstruct", parents=[device, as_json], help="a point cloud from an object's views"
    )
    solid.add_argument(
        "-o", "--out", type=Path, required=True, help="a .ply, .xyz or .npy file; with --each, a folder"
    )
    solid.add_argument(
        "--points", type=_count, default=DEFAULT_POINTS, metavar="N", help="default: %(default)s"
    )
    solid.add_argument("--seed", type=int, default=0)
    solid.add_argument(
        "--method", choices=["hull", "paper"], default="hull", help="check rays against all views, or two"
    )
    solid.add_argument("--each", action="store_true", help="one cloud for each document under the paths")
    solid.add_argument(
        "--format", choices=["ply", "xyz", "npy"], default="ply", help="of the clouds of --each"
    )
    draw = commands.add_parser(
        "draw", parents=[device, as_json], help="views of a mesh, as a folder that reconstruct reads"
    )
    draw.add_argument("mesh", metavar="MODEL")
    draw.add_argument("-o", "--out", type=Path, required=True, metavar="DIR")
    draw.add_argument("--rig", choices=["six", "ring"], default="six")
    draw.add_argument("--style", choices=["lines", "silhouette", "shaded"], default="lines")
    draw.add_argument("--size", type=_count, default=1024, metavar="PX", help="default: %(default)s")
    for command in (info, detect, snapshot, solid):
        command.add_argument("paths", nargs="+", metavar="PATH")
    train = commands.add_parser("train", parents=[recipe], help="remake a bundled model")
    train.add_argument("-o", "--out", type=Path, help="default: runs/RECIPE.safetensors")
    train.add_argument("--steps", type=_count, help="default: the recipe's own")
    train.add_argument("--seed", type=int, default=0)
    evaluate = commands.add_parser("evaluate", parents=[recipe], help="score a model on a recipe's test sets")
    evaluate.add_argument("--model", metavar="NAME|FILE", help="default: the bundled model")
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if arguments is None else arguments)
    # A bare word that is no file is far more likely a mistyped command than a drawing.
    if not words or not (
        words[0] in (*_MODULES, "-h", "--help") or (words[0].isalpha() and not os.path.exists(words[0]))
    ):
        words.insert(0, "open")
    parser = _parser()
    options = parser.parse_args(words)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a layer's name may be outside the terminal's alphabet
    module = import_module(f"rendscope_app.cli.{_MODULES[options.command]}")
    try:
        return getattr(module, f"run_{options.command}")(options)
    except WrongCall as error:
        parser.exit(2, f"rendscope: {error}\n")
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (RendscopeError, OSError) as error:
        name = getattr(error, "filename", None)
        print(f"rendscope: {f'{name}: ' if name else ''}{cause_of(error)}", file=sys.stderr)
    except KeyboardInterrupt:
        return 130
    return 1
