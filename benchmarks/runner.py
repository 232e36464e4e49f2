"""Runs the speed benchmarks, and writes each one's table into docs/results.md. Set `RENDSCOPE_DATA` first."""

import argparse
import platform
import re
import sys
import traceback
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

from joblib import cpu_count

from benchmarks.timing import Row
from rendscope.runtime.files import write_whole
from rendscope.workers import WorkerProcess

_HERE = Path(__file__).parent
PAGE = _HERE.parent / "docs" / "results.md"


def main() -> int:
    known = sorted(path.stem for path in _HERE.glob("*.py") if "\ndef rows(" in path.read_text("utf-8"))
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"default: all of {', '.join(known)}")
    parser.add_argument("--scratch", type=Path, help="keep the large inputs here, for the next run")
    options, status = parser.parse_args(), 0
    if unknown := set(options.names) - set(known):
        parser.error(f"there is no benchmark {unknown.pop()}")
    with TemporaryDirectory() as scratch:
        (options.scratch or Path(scratch)).mkdir(parents=True, exist_ok=True)
        for name in options.names or known:
            # In a process of its own, so that none finds libraries loaded or memory taken by another.
            process = WorkerProcess({"RENDSCOPE_CACHE": "off"})
            try:
                section, failure = process.call(_measure, name, (options.scratch or Path(scratch)).absolute())
            finally:
                process.stop()
            print(failure or section, file=sys.stderr if failure else sys.stdout, flush=True)
            if not failure:
                write_whole(PAGE, with_section(PAGE.read_text("utf-8"), name, section).encode())
            status |= bool(failure)
    return status


def _measure(name: str, scratch: Path) -> tuple[str, str]:
    """The module's section, or why there is none."""
    try:
        module = import_module(f"benchmarks.{name}")
        return section_of(name, module.__doc__ or "", list(module.rows(scratch))), ""
    except Exception:
        return "", f"{name} failed, so its table stays as it was:\n{traceback.format_exc()}"


def section_of(name: str, about: str, rows: list[Row]) -> str:
    lines = [f"### `{name}`", "", about.split("\n\n")[0].strip(), ""]
    lines += ["| Work | Rendscope | Peer | Its figure | Ratio | Goal |", "|---|---|---|---|---|---|"]
    for row in rows:
        ratio = row.theirs / row.ours
        shown = _number(ratio) if ratio >= 1 else f"1/{_number(1 / ratio)}"
        ours, theirs = (_quantity(value, row.unit) for value in (row.ours, row.theirs))
        lines.append(f"| {row.work} | {ours} | {row.peer} | {theirs} | **{shown}** | {row.goal} |")
    return "\n".join([*lines, "", _machine(), ""])


def with_section(page: str, name: str, section: str) -> str:
    """The page, with this section in place of the old one, or else at its end."""
    old = re.search(rf"(?ms)^### `{name}`\n.*?(?=\n^#|\Z)", page)
    return page[: old.start()] + section + page[old.end() :] if old else f"{page}\n{section}"


def _number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:#.3g}"


def _quantity(value: float, unit: str) -> str:
    return f"{_number(1000 * value)} ms" if unit == "s" and value < 1 else f"{_number(value)} {unit}"


def _machine() -> str:
    facts = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", facts.read_text() if facts.exists() else "")
    processor = model[1] if model else platform.processor()
    return (
        f"{cpu_count()} cores of {processor}, Python {platform.python_version()}, torch {version('torch')}."
    )
