"""`reconstruct` and `draw`."""

from __future__ import annotations

import json
from argparse import Namespace
from pathlib import Path
from typing import Any

import rendscope
from rendscope import DEFAULT_POINTS
from rendscope.errors import RendscopeError, cause_of
from rendscope.progress import Progress
from rendscope_app.cli.options import Commands, as_json, count, device
from rendscope_app.cli.terminal import WrongCall, check_call, each_input, print_table


def add_commands(commands: Commands) -> None:
    solid = commands.add_parser(
        "reconstruct", parents=[device, as_json], help="a point cloud from an object's views"
    )
    solid.add_argument(
        "-o", "--out", type=Path, required=True, help="a .ply, .xyz or .npy file; with --each, a folder"
    )
    solid.add_argument(
        "--points", type=count, default=DEFAULT_POINTS, metavar="N", help="default: %(default)s"
    )
    solid.add_argument("--seed", type=int, default=0)
    solid.add_argument(
        "--method", choices=["hull", "paper"], default="hull", help="check rays against all views, or two"
    )
    solid.add_argument("--each", action="store_true", help="one cloud for each document under the paths")
    solid.add_argument(
        "--format", choices=["ply", "xyz", "npy"], default="ply", help="of the clouds of --each"
    )
    solid.add_argument("paths", nargs="+", metavar="PATH")
    solid.set_defaults(run=run_reconstruct)
    draw = commands.add_parser(
        "draw", parents=[device, as_json], help="views of a mesh, as a folder that reconstruct reads"
    )
    draw.add_argument("mesh", metavar="MODEL")
    draw.add_argument("-o", "--out", type=Path, required=True, metavar="DIR")
    draw.add_argument("--rig", choices=["six", "ring"], default="six")
    draw.add_argument("--style", choices=["lines", "silhouette", "shaded"], default="lines")
    draw.add_argument("--size", type=count, default=1024, metavar="PX", help="default: %(default)s")
    draw.set_defaults(run=run_draw)


def _outputs(options: Namespace) -> dict[str, Path]:
    """Each document under the paths, and a file in the output folder that no other one has."""
    from rendscope.multiview.documents import documents_under

    outputs: dict[str, Path] = {}
    taken, out = set[str](), options.out.resolve()
    for given in options.paths:
        for document in list(documents_under(Path(given))) or [Path(given)]:
            # What is in an output folder among the inputs is the result of an earlier run.
            if Path(given).resolve() in out.parents and out in document.resolve().parents:
                continue
            relative = (
                document.relative_to(given) if document != Path(given) else Path(document.resolve().name)
            )
            stem = str(relative if document.is_dir() else relative.with_suffix(""))
            name = next(
                name
                for n in range(len(taken) + 1)
                if (name := stem + f"-{n + 1}" * (n > 0)).lower() not in taken
            )
            taken.add(name.lower())
            outputs[given if document == Path(given) else str(document)] = (
                options.out / f"{name}.{options.format}"
            )
    if {path.resolve() for path in outputs.values()} & {Path(path).resolve() for path in outputs}:
        raise WrongCall(f"{options.out}: a cloud would replace an input")
    return outputs


def run_reconstruct(options: Namespace) -> int:
    from rendscope.export.clouds import SUFFIXES

    if options.each and options.out.is_file():
        raise WrongCall(f"{options.out}: with --each the output is a folder")
    if not options.each:
        check_call(options.out, options.paths, SUFFIXES)
    outputs = _outputs(options) if options.each else {options.paths[0]: options.out}

    def work(path: str, progress: Progress) -> rendscope.Reconstruction:
        paths = [path] if options.each else options.paths
        result = rendscope.reconstruct(
            paths, options.points, options.seed, options.method, options.device, progress
        )
        try:
            rendscope.export_cloud(outputs[path], result.points)
        except OSError as error:
            raise RendscopeError(f"cannot write {outputs[path]}: {cause_of(error)}") from error
        return result

    done = 0
    for path, result in each_input(list(outputs), work):
        done += 1
        solution, views = result.solution, _views(result)
        if options.json:
            facts = {
                "points": len(result.points),
                "confidence": round(solution.confidence, 3),
                "notes": list(solution.notes),
            }
            print(json.dumps({"file": path, "out": str(outputs[path]), **facts, "views": views}), flush=True)
            continue
        rows = [
            (v["view"], Path(v.get("file", "")).name, f"{v.get('turn', 0)}°", f"{v['error']:.1f} px")
            for v in views
        ]
        print_table(
            f"{path}: {len(result.points):,} points in {outputs[path]}",
            [("view", "from", "turn", "error"), *rows],
        )
        print_table(
            f"  Confidence {solution.confidence:.0%}, from {solution.source}.",
            [(note,) for note in solution.notes],
        )
    return int(done < len(outputs))


def _views(result: rendscope.Reconstruction) -> list[dict[str, Any]]:
    solution = result.solution
    views: list[dict[str, Any]] = [
        {"view": v.name, "error": round(e, 2)} for v, e in zip(result.sampler.rig.views, solution.errors)
    ]
    for view, (number, pose) in zip(views, solution.poses.items()):
        page = solution.figures[number].page
        view |= {"file": str(page.path), "page": page.number + 1, "turn": 90 * pose.turn, "flip": pose.flip}
    return views


def run_draw(options: Namespace) -> int:
    if options.out.is_file():
        raise WrongCall(f"{options.out}: the output is a folder")
    if options.size < 32:
        raise WrongCall("the size is at least 32 pixels")

    def work(path: str, progress: Progress) -> list[Path]:
        return rendscope.draw(path, options.out, options.rig, options.style, options.size, progress)

    for path, files in each_input([options.mesh], work):
        print(
            json.dumps({"file": path, "files": list(map(str, files))})
            if options.json
            else f"Saved {len(files)} files in {options.out}"
        )
        return 0
    return 1
