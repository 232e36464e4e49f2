"""What every benchmark shares: its rows, and ways to time work."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from statistics import median
from typing import NamedTuple

COMMAND = ("-m", "rendscope_app")


class Row(NamedTuple):
    """A module's `rows(scratch)` yields these, with both sides measured in the same run."""

    work: str
    ours: float
    peer: str
    theirs: float
    goal: str = ""  # for the ratio, such as "2 or more"
    unit: str = "s"


def data_folder() -> Path:
    return Path(os.environ["RENDSCOPE_DATA"])


def seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The median."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return median(times)


class Cost(NamedTuple):
    seconds: float
    mebibytes: float  # the most that was resident


def process_cost(
    *arguments: object, environment: Mapping[str, str] | None = None, refusals: bool = False
) -> Cost:
    """Of Python with these arguments, from its start to its end. Needs a Unix. `refusals` lets inputs fail."""
    start = time.perf_counter()
    command = [sys.executable, *map(str, arguments)]
    with subprocess.Popen(
        command, stdout=subprocess.DEVNULL, env={**os.environ, **(environment or {})}
    ) as child:
        _, status, usage = os.wait4(child.pid, 0)
    if os.waitstatus_to_exitcode(status) not in (0, refusals):
        raise subprocess.CalledProcessError(status, command)
    return Cost(
        time.perf_counter() - start, usage.ru_maxrss / (1 << (20 if sys.platform == "darwin" else 10))
    )
