"""`reconstruct` and `draw`."""

from __future__ import annotations

import json
from argparse import ArgumentTypeError, Namespace
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import rendscope
from rendscope import DEFAULT_POINTS, limits
from rendscope.errors import RendscopeError, SeveralObjectsError, cause_of
from rendscope.multiview import DEFAULT_METHOD, METHODS
from rendscope.multiview.excerpts import Excerpt, Paths, as_suffix, page_fields, pages_of
from rendscope.omissions import Omission, omission_fields
from rendscope.progress import Progress
from rendscope.runtime.files import write_whole
from rendscope.runtime.folders import DOCUMENTS, as_one_of_many, passed_over
from rendscope.runtime.own_files import ForeignFileError, is_foreign, is_own, remove_own, write_own
from rendscope_app.cli.options import Commands, as_json, batch, count, device
from rendscope_app.cli.terminal import WrongCall, check_call, each_input, print_table

Report = dict[str, Any]  # as --json prints it


def add_commands(commands: Commands) -> None:
    solid = commands.add_parser(
        "reconstruct",
        parents=[device, as_json, batch],
        help="a point cloud or a solid from an object's views",
    )
    solid.add_argument(
        "-o",
        "--out",
        type=Path,
        required=True,
        help="a .ply, .xyz or .npy cloud, an .stl mesh or a .step solid; with --each, a folder",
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
    solid.add_argument("--longest", type=_length, metavar="MM", help="the true length of the longest side")
    solid.add_argument("--page", type=_pages, metavar="N", help="only these pages, such as 2, or 1-3,5")
    solid.add_argument("--each", action="store_true", help="one cloud for each document under the paths")
    solid.add_argument(
        "--format", choices=["ply", "xyz", "npy", "stl", "step"], default="ply", help="of the files of --each"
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


def _length(text: str) -> float:
    if not 0 < (length := float(text)) < float("inf"):
        raise ArgumentTypeError(f"{text} is no length above zero")
    return length


def _pages(text: str) -> tuple[int, ...]:
    spans = [list(map(count, span.split("-", 1))) for span in text.split(",")]
    if any(not 0 <= span[-1] - span[0] < limits.PAGES for span in spans):
        raise ArgumentTypeError(f"{text} is no range of 1 to {limits.PAGES} pages")
    return tuple(sorted({page for span in spans for page in range(span[0], span[-1] + 1)}))


def _outputs(options: Namespace) -> tuple[dict[str, Path], list[Omission]]:
    """Each document under the paths, with a file in the output folder that no other has; and what is passed over."""
    from rendscope.multiview.documents import documents_under

    outputs: dict[str, Path] = {}
    taken, out, passed = set[str](), options.out.resolve(), passed_over(options.paths, DOCUMENTS)
    among_outputs = []
    for given in options.paths:
        for document in list(documents_under(Path(given))) or [Path(given)]:
            if document != Path(given) and out in document.parent.resolve().joinpath(document.name).parents:
                if Path(given).resolve() in out.parents:  # an output folder among the inputs is none of them
                    among_outputs.append(document)
                    continue
                if document.suffix == f".{options.format}" and is_own(document):
                    continue
            relative = (
                document.relative_to(given) if document != Path(given) else Path(document.resolve().name)
            )
            stem = str(relative if document.is_dir() else relative.with_suffix(""))
            name = _unused_name(stem, "", taken)
            taken.add(name.lower())
            outputs[given if document == Path(given) else str(document)] = (
                options.out / f"{name}.{options.format}"
            )
    written = {path.resolve() for path in outputs.values()}
    if written & {Path(path).resolve() for path in outputs}:
        raise WrongCall(f"{options.out}: an output would replace an input")
    passed += [
        Omission(str(path), "document in the output folder")
        for path in among_outputs
        if path.resolve() not in written and not is_own(path)
    ]
    return outputs, passed


def run_reconstruct(options: Namespace) -> int:
    from rendscope.export.clouds import SOLID_SUFFIXES

    if options.each and options.out.is_file():
        raise WrongCall(f"{options.out}: with --each the output is a folder")
    if not options.each:
        check_call(options.out, options.paths, SOLID_SUFFIXES)
    if not options.each and (options.jobs or options.scheduler):
        raise WrongCall("--jobs and --scheduler share out the documents of --each")
    if options.each and options.page:
        raise WrongCall("--page chooses one object, and --each takes them all")
    outputs, passed = _outputs(options) if options.each else ({options.paths[0]: options.out}, [])
    settings = {
        name: getattr(options, name) for name in ("points", "seed", "method", "device", "model", "longest")
    }
    joined = Excerpt(options.paths, options.page) if options.page else options.paths
    work = (
        partial(_reconstruct_each, outputs, settings)
        if options.each
        else partial(_reconstruct_one, joined, options.out, settings)
    )
    failed, how = dict(outputs), _as_batch(options, outputs, settings) if options.each else {}
    for path, reports, left_out in each_input(list(outputs), work, passed, **how):
        del failed[path]
        for report in reports:
            if options.json:
                print(json.dumps(report | omission_fields(left_out)), flush=True)
            else:
                _print_report(report)
    if options.each and any(map(is_foreign, failed.values())):
        raise SystemExit(2)  # each has had its line
    return int(bool(failed))


def _as_batch(options: Namespace, outputs: dict[str, Path], settings: dict[str, Any]) -> dict[str, Any]:
    from rendscope.dependencies import stamp
    from rendscope.runtime.journal import Journal

    def also(reports: list[Report]) -> list[str]:
        return [report["out"] for report in reports]

    journal = Journal("reconstruct", options.out, options.format, settings, stamp(options.model), also=also)
    device = options.device if options.method == "carved" else "cpu"
    return {"jobs": options.jobs, "scheduler": options.scheduler, "journal": journal, "device": device}


def _reconstruct_one(
    document: Paths, out: Path, settings: dict[str, Any], path: str, progress: Progress
) -> list[Report]:
    result = rendscope.reconstruct(document, progress=progress, **settings)
    return [{"file": path, **page_fields(pages_of(document)), **_saved(result, out, write_whole)}]


def _reconstruct_each(
    outputs: dict[str, Path], settings: dict[str, Any], path: str, progress: Progress
) -> list[Report]:
    """A set of sheets gives a file for each of its objects."""
    from rendscope.multiview.clues import CORRECTIONS

    reports = []
    with as_one_of_many(path):
        try:
            result = rendscope.reconstruct(path, progress=progress, **settings)
            # Corrections may choose one object of a set, and the others are wanted too.
            excerpts = rendscope.objects_in(path, progress) if result.solution.source == CORRECTIONS else []
            if len(excerpts) < 2:
                return [{"file": path, **_saved(result, outputs[path], write_own)}]
        except SeveralObjectsError as error:
            excerpts = list(error.objects)
        taken = {str(out).lower() for out in outputs.values()}
        for excerpt in excerpts:
            result, pages = rendscope.reconstruct(excerpt, progress=progress, **settings), pages_of(excerpt)
            out = _object_output(Path(path), outputs[path], pages[0], result, taken)
            taken.add(str(out).lower())
            reports.append({"file": path, **page_fields(pages), **_saved(result, out, write_own)})
    remove_own(outputs[path])  # from a run in which the file held one object
    return reports


def _object_output(
    source: Path, whole: Path, page: int, result: rendscope.Reconstruction, taken: set[str]
) -> Path:
    """The file for one object of a set, such as set-page2.ply for a file, and scans/bracket.ply for a folder."""
    stem = f"{whole.with_suffix('')}-page{page}"
    if source.is_dir():
        stem = str(whole.with_suffix("") / result.solution.figures[min(result.solution.poses)].page.path.stem)
    return Path(_unused_name(stem, whole.suffix, taken))


def _unused_name(stem: str, suffix: str, taken: set[str]) -> str:
    """With -2, -3 and so on added if need be. `taken` is in lower case, as some file systems ignore case."""
    names = (f"{stem}-{n}{suffix}" if n > 1 else stem + suffix for n in range(1, len(taken) + 2))
    return next(name for name in names if name.lower() not in taken)


def _saved(result: rendscope.Reconstruction, out: Path, write: Callable[[Path, bytes], None]) -> Report:
    from rendscope.export.clouds import encoded_solid

    try:
        write(out, encoded_solid(out.suffix, result.points, result.sampler))
    except OSError as error:
        raise RendscopeError(f"cannot write {out}: {cause_of(error)}") from error
    return {
        "out": str(out),
        "method": result.sampler.method,
        "points": len(result.points),
        "confidence": round(result.solution.confidence, 3),
        "size_mm": result.size_mm and [round(side, 4) for side in result.size_mm],
        "exact": result.exact,
        "source": result.solution.source,
        "notes": list(result.solution.notes),
        "views": _views(result),
    }


def _print_report(report: Report) -> None:
    rows = [
        (view["view"], Path(view.get("file", "")).name, f"{view.get('turn', 0)}°", f"{view['error']:.1f} px")
        for view in report["views"]
    ]
    kinds = {".stl": "a closed mesh", ".step": "a solid", ".stp": "a solid"}
    written = kinds.get(Path(report["out"]).suffix.lower(), f"{report['points']:,} points")
    how = "exact" if report["exact"] else report["method"]
    size = f" {' x '.join(f'{side:.4g}' for side in report['size_mm'])} mm." if report["size_mm"] else ""
    print_table(
        f"{report['file']}{as_suffix(report.get('pages', ()))}: {written} ({how}) in {report['out']}",
        [("view", "from", "turn", "error"), *rows],
    )
    print_table(
        f"  Confidence {report['confidence']:.0%}, from {report['source']}.{size}",
        [(note,) for note in report["notes"]],
    )


def _views(result: rendscope.Reconstruction) -> list[dict[str, Any]]:
    solution = result.solution
    views: list[dict[str, Any]] = [
        {"view": v.name, "error": round(e, 2)} for v, e in zip(result.sampler.rig.views, solution.errors)
    ]
    for view, calibrated in zip(views, result.sampler.rig.views):
        if calibrated.file:
            view |= {"file": str(calibrated.file), "page": 1, "turn": 0, "flip": False}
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
        try:
            return rendscope.draw(path, options.out, options.rig, options.style, options.size, progress)
        except ForeignFileError as error:
            refusals.append(error)
            raise

    refusals: list[ForeignFileError] = []

    for path, files, left_out in each_input([options.mesh], work):
        print(
            json.dumps({"file": path, "files": list(map(str, files)), **omission_fields(left_out)})
            if options.json
            else f"Saved {len(files)} files in {options.out}"
        )
        return 0
    if refusals:
        raise SystemExit(2)  # it has had its line
    return 1
