"""`index` and `search`."""

import json
from argparse import Namespace
from pathlib import Path

from rendscope.errors import FormatError, RendscopeError, SeveralObjectsError, cause_of
from rendscope.multiview.excerpts import Paths, as_suffix, page_fields, pages_of
from rendscope.omissions import omission_fields
from rendscope.progress import Progress
from rendscope.retrieval import DEFAULT_EMBEDDER, DEFAULT_TOP, RANKINGS
from rendscope_app.cli.options import Commands, as_json, batch, count, device
from rendscope_app.cli.terminal import (
    WrongCall,
    each_input,
    print_omissions,
    print_passed_over,
    print_table,
    progress_bar,
    report_failure,
)


def add_commands(commands: Commands) -> None:
    index = commands.add_parser(
        "index", parents=[device, as_json, batch], help="build or update a library to search by shape"
    )
    index.add_argument("folder", metavar="DIR")
    index.add_argument("-o", "--out", type=Path, required=True, metavar="LIBRARY", help="the library's file")
    index.add_argument(
        "--model",
        metavar="NAME|FILE",
        help=f"the embedder of a new library: {DEFAULT_EMBEDDER} (the default), or shapes-dinov2, which downloads",
    )
    index.set_defaults(run=run_index)
    search = commands.add_parser(
        "search", parents=[device, as_json], help="the nearest documents in a library"
    )
    search.add_argument("library", metavar="LIBRARY")
    search.add_argument("queries", nargs="+", metavar="QUERY", help="a document, or a single figure")
    search.add_argument("--top", type=count, default=DEFAULT_TOP, metavar="N", help="default: %(default)s")
    search.add_argument(
        "--by", choices=RANKINGS, default="shape", help="design ranks parts by RendNet's pair classifier"
    )
    search.add_argument("-o", "--out", type=Path, help="a .csv, or a contact sheet as .pdf or .png")
    search.set_defaults(run=run_search)


def run_index(options: Namespace) -> int:
    from rendscope.retrieval import store
    from rendscope.retrieval.indexing import index

    if options.out.is_dir():
        raise WrongCall(f"{options.out}: a library is one file, and this is a folder")
    try:
        if not store.is_new(options.out):
            with store.opened(options.out):
                pass
    except FormatError as error:
        raise WrongCall(f"{options.out}: {error}; it was left as it is") from error
    try:
        with progress_bar() as progress:
            settings = options.model, options.device, progress, options.scheduler, options.jobs
            report = index(options.folder, options.out, *settings)
    except RendscopeError as error:
        report_failure(options.out, cause_of(error))
        return 1
    print_passed_over(each for each in report.passed_over if each.file not in report.failures)
    print_omissions(report.left_out)
    for path, cause in report.failures.items():
        report_failure(path, cause)
    if options.json:
        facts = {"library": str(options.out), "embedder": report.embedder, "documents": report.documents}
        left_out = omission_fields([*report.left_out, *report.passed_over])
        print(json.dumps({"file": options.folder, **facts, **report.counts, **left_out}))
    else:
        title = f"{options.out}: {report.documents:,} documents, embedded by {report.embedder}"
        print_table(title, [(name, f"{number:,}") for name, number in report.counts.items() if number])
    return int(bool(report.failures))


def run_search(options: Namespace) -> int:
    from rendscope.retrieval.catalogue import Match
    from rendscope.retrieval.exporting import check_export, export_matches
    from rendscope.retrieval.library import Library

    try:
        library = Library(options.library, options.device)
    except (RendscopeError, OSError) as error:
        report_failure(options.library, cause_of(error))
        return 1
    try:
        if options.out:
            check_export(options.out, library, options.queries)
    except RendscopeError as error:
        raise WrongCall(f"{options.out}: {error}") from error

    def search(path: str, progress: Progress) -> dict[Paths, list[Match]]:
        """A set of sheets is a query for each of its objects."""
        try:
            return {path: library.search(path, options.top, options.by, progress)}
        except SeveralObjectsError as error:
            return {each: library.search(each, options.top, options.by, progress) for each in error.objects}

    results, done = dict[Paths, list[Match]](), set[str]()
    for path, answers, left_out in each_input(options.queries, search):
        results |= answers
        done.add(path)
        for query, matches in answers.items():
            if options.json:
                found = [
                    {"file": m.file, "score": round(m.score, 6), "kind": m.kind, **page_fields(m.pages)}
                    for m in matches
                ]
                line = {"file": path, **page_fields(pages_of(query)), "results": found}
                print(json.dumps(line | omission_fields(left_out)), flush=True)
            else:
                rows = [
                    (str(n), f"{match.score:.3f}", match.kind, match.file + as_suffix(match.pages))
                    for n, match in enumerate(matches, 1)
                ]
                print_table(path + as_suffix(pages_of(query)), [("rank", "score", "kind", "file"), *rows])
    if options.out and results:
        export_matches(options.out, library, results)
    return int(len(done) < len(set(options.queries)))
