"""`info` and `detect`."""

import json
from argparse import Namespace
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import TypeVar

import rendscope
from rendscope.errors import cause_of
from rendscope.export.detections import SUFFIXES, as_record
from rendscope.progress import Progress
from rendscope_app.cli.terminal import check_call, print_table, progress_bar, report_failure

_Result = TypeVar("_Result")


def _each(paths: Sequence[str], work: Callable[[str, Progress], _Result]) -> Iterator[tuple[str, _Result]]:
    """The results for the inputs that work. Each of the others gets its line on stderr."""
    for number, path in enumerate(paths, 1):
        try:
            with progress_bar(f"{number}/{len(paths)} {Path(path).name}: ") as progress:
                result = work(path, progress)
        except Exception as error:  # whatever one file does, the others go on
            report_failure(path, cause_of(error))
        else:
            yield path, result


def _numbers(values: Iterable[float]) -> str:
    return ", ".join(f"{value + 0:.10g}" for value in values)


def run_info(options: Namespace) -> int:
    done = 0
    for path, drawing in _each(options.paths, rendscope.read):
        done += 1
        if options.json:
            record = {
                "file": path,
                "kind": "drawing",
                "bounds": drawing.bounds.tolist(),
                "length": drawing.length,
                "mm_per_unit": drawing.mm_per_unit,
                "layers": drawing.layers,
                "skipped": drawing.skipped,
                "curves": drawing.curve_counts,
                "shown_only": drawing.shown_only,
            }
            print(json.dumps(record), flush=True)
            continue
        counts = {
            "curves": drawing.curve_counts,
            "shown only": drawing.shown_only,
            "skipped": drawing.skipped,
        }
        rows = [
            ("bounds", _numbers(drawing.bounds)),
            ("length", _numbers([drawing.length])),
            ("unit", f"{drawing.mm_per_unit:g} mm" if drawing.mm_per_unit else "not stated"),
            ("layers", ", ".join(drawing.layers) or "none"),
            *(
                (name, ", ".join(f"{n} × {what}" for what, n in items.items()) or "none")
                for name, items in counts.items()
            ),
        ]
        print_table(path, rows)
    return int(done < len(options.paths))


def run_detect(options: Namespace) -> int:
    if options.out:
        check_call(options.out, [*options.paths, options.model], SUFFIXES)
    from rendscope.runtime.devices import pick_device
    from rendscope.runtime.models import load_model

    # A missing model or device is one failure, not one for each file.
    load_model(options.model, pick_device(options.device, nodes=0))

    def work(path: str, progress: Progress) -> list[rendscope.Detection]:
        return rendscope.detect(path, options.model, options.threshold, options.device, progress)

    results, done = {}, 0
    for path, detections in _each(options.paths, work):
        done += 1
        if options.out:
            results[path] = detections
        if options.json:
            print(json.dumps(as_record(path, detections)), flush=True)
            continue
        counts = ", ".join(
            f"{n} × {label}" for label, n in Counter(d.label for d in detections).most_common()
        )
        rows = [(d.label, f"{d.score:.2f}", _numbers(float(f"{x:.8g}") for x in d.box)) for d in detections]
        print_table(
            f"{path}: {counts or 'no symbols'}",
            [("label", "score", "box"), *rows] if rows and not options.out else [],
        )
    if results:
        rendscope.export_detections(options.out, results, as_list=len(options.paths) > 1)
    return int(done < len(options.paths))
