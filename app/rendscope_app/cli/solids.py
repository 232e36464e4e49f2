"""`reconstruct` and `draw`."""

from __future__ import annotations

import json
from argparse import Namespace
from functools import partial
from pathlib import Path
from typing import Any

import rendscope
from rendscope import DEFAULT_POINTS
from rendscope.errors import RendscopeError, cause_of
from rendscope.multiview import DEFAULT_METHOD, METHODS
from rendscope.omissions import omission_fields
from rendscope.progress import Progress
from rendscope_app.cli.options import Commands, as_json, batch, count, device
from rendscope_app.cli.terminal import WrongCall, check_call, each_input, print_table

Report = dict[str, Any]  # as --json prints it


def add_commands(commands: Commands) -> None:
    solid = commands.add_parser(
        "reconstruct", parents=[device, as_json, batch], help="a point cloud from an object's views"
    )
    solid.add_argument(
        "-o",
        "--out",
        type=Path,
        required=True,
        help="a .ply, .xyz or .npy cloud, or an .stl mesh; with --each, a folder",
    )
    solid.add_argument(
        "--points", type=count, default=DEFAULT_POINTS, metavar="N", help="default: %(default)s"
    )
    solid.add_argument("--seed", type=int, default=0)
    solid.add_argument(
        "--method",
        choices=METHODS,
        default=DEFAULT_METHOD,
        help="the hull less its hollows, the hull, or the paper's sampling; default: %(default)s",
    )
    solid.add_argument("--model", default="carved", metavar="FILE", help="another model to carve with")
    solid.add_argument("--each", action="store_true", help="one cloud for each document under the paths")
    solid.add_argument(
        "--format", choices=["ply", "xyz", "npy", "stl"], default="ply", help="of the files of --each"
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
        raise WrongCall(f"{options.out}: an output would replace an input")
    return outputs


def run_reconstruct(options: Namespace) -> int:
    from rendscope.export.clouds import SOLID_SUFFIXES

    if options.each and options.out.is_file():
        raise WrongCall(f"{options.out}: with --each the output is a folder")
    if not options.each:
        check_call(options.out, options.paths, SOLID_SUFFIXES)
    if not options.each and (options.jobs or options.scheduler):
        raise WrongCall("--jobs and --scheduler share out the documents of --each")
    outputs = _outputs(options) if options.each else {options.paths[0]: options.out}
    settings = {name: getattr(options, name) for name in ("points", "seed", "method", "device", "model")}
    work = partial(_reconstruct, outputs, None if options.each else options.paths, settings)
    done, how = 0, _as_batch(options, outputs, settings) if options.each else {}
    for _, report, left_out in each_input(list(outputs), work, **how):
        done += 1
        if options.json:
            print(json.dumps(report | omission_fields(left_out)), flush=True)
        else:
            _print_report(report)
    return int(done < len(outputs))


def _as_batch(options: Namespace, outputs: dict[str, Path], settings: dict[str, Any]) -> dict[str, Any]:
    from rendscope.multiview.corrections import corrections_file
    from rendscope.runtime.cache import stamp
    from rendscope.runtime.journal import Journal

    def also(report: Report) -> list[Path]:
        return [outputs[report["file"]], corrections_file(Path(report["file"]).resolve())]

    journal = Journal("reconstruct", options.out, options.format, settings, stamp(options.model), also=also)
    device = options.device if options.method == "carved" else "cpu"
    return {"jobs": options.jobs, "scheduler": options.scheduler, "journal": journal, "device": device}


def _reconstruct(
    outputs: dict[str, Path],
    joined: list[str] | None,
    settings: dict[str, Any],
    path: str,
    progress: Progress,
) -> Report:
    from rendscope.export.clouds import export_solid

    result = rendscope.reconstruct(joined or path, progress=progress, **settings)
    try:
        export_solid(outputs[path], result.points, result.sampler)
    except OSError as error:
        raise RendscopeError(f"cannot write {outputs[path]}: {cause_of(error)}") from error
    return {
        "file": path,
        "out": str(outputs[path]),
        "method": result.sampler.method,
        "points": len(result.points),
        "confidence": round(result.solution.confidence, 3),
        "source": result.solution.source,
        "notes": list(result.solution.notes),
        "views": _views(result),
    }


def _print_report(report: Report) -> None:
    rows = [
        (view["view"], Path(view.get("file", "")).name, f"{view.get('turn', 0)}°", f"{view['error']:.1f} px")
        for view in report["views"]
    ]
    written = "a closed mesh" if report["out"].lower().endswith(".stl") else f"{report['points']:,} points"
    print_table(
        f"{report['file']}: {written} ({report['method']}) in {report['out']}",
        [("view", "from", "turn", "error"), *rows],
    )
    print_table(
        f"  Confidence {report['confidence']:.0%}, from {report['source']}.",
        [(note,) for note in report["notes"]],
    )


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

    for path, files, left_out in each_input([options.mesh], work):
        print(
            json.dumps({"file": path, "files": list(map(str, files)), **omission_fields(left_out)})
            if options.json
            else f"Saved {len(files)} files in {options.out}"
        )
        return 0
    return 1
