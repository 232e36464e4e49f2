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
# A child's peak memory starts at its parent's, so a small process stands between.
_WATCH = """
import os, sys
quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet), 0)
print(usage.ru_maxrss)
sys.exit(os.waitstatus_to_exitcode(status))
"""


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
    start, command = time.perf_counter(), [sys.executable, *map(str, arguments)]
    done = subprocess.run(
        [sys.executable, "-Sc", _WATCH, *command],
        stdout=subprocess.PIPE,
        env={**os.environ, **(environment or {})},
    )
    if done.returncode not in (0, refusals):
        raise subprocess.CalledProcessError(done.returncode, command)
    return Cost(
        time.perf_counter() - start, int(done.stdout) / (1 << (20 if sys.platform == "darwin" else 10))
    )
