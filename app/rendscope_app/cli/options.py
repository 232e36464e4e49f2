"""The options that several commands take."""

import argparse
from pathlib import Path
from typing import Any

from rendscope import DEFAULT_THRESHOLD

Commands = Any  # what `add_subparsers` returns has no public name


def share(text: str) -> float:
    if not 0 <= float(text) <= 1:
        raise argparse.ArgumentTypeError(f"{text} is not between 0 and 1")
    return float(text)


def count(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text} is not 1 or more")
    return int(text)


def names(text: str) -> list[str]:
    if not (given := [name.strip() for name in text.split(",") if name.strip()]):
        raise argparse.ArgumentTypeError("nothing was named")
    return given


device = argparse.ArgumentParser(add_help=False)
device.add_argument(
    "--device", choices=["auto", "cpu", "cuda"], default="auto", help="auto uses a GPU for large jobs"
)
model = argparse.ArgumentParser(add_help=False, parents=[device])
model.add_argument(
    "--model", metavar="NAME|FILE", help="a bundled model or a file (default: the one for that kind of input)"
)
model.add_argument(
    "--threshold", type=share, default=DEFAULT_THRESHOLD, help="the minimum score (default %(default)s)"
)
output = argparse.ArgumentParser(add_help=False)
output.add_argument(
    "-o",
    "--out",
    type=Path,
    help=".csv or .json; a marked copy of a drawing as .svg or .dxf, or of a part as .step",
)
output.add_argument(
    "--counts", action="store_true", help="write a count for each class to the CSV, not each item"
)
page = argparse.ArgumentParser(add_help=False)
page.add_argument("--page", type=count, metavar="N", help="of a PDF, from 1")
taken_as = argparse.ArgumentParser(add_help=False)
taken_as.add_argument(
    "--as", dest="taken_as", choices=["drawing", "views"], help="how to take a PDF or a vector sheet"
)
as_json = argparse.ArgumentParser(add_help=False)
as_json.add_argument("--json", action="store_true", help="print one JSON object a line")
batch = argparse.ArgumentParser(add_help=False)
batch.add_argument(
    "--jobs", type=count, metavar="N", help="processes to use (default: every core, if there is enough work)"
)
batch.add_argument("--scheduler", metavar="ADDRESS", help="do the work on this dask.distributed cluster")
