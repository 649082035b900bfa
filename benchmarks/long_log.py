"""A log of 20,000 rows against one of 2,000: from its file to its findings, in a new process."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.harness import Result
from tests.datasets import logs


def cost_of(rows: int) -> tuple[float, float]:
    """Seconds of processor time, and megabytes at the peak."""
    with tempfile.TemporaryDirectory() as home:
        file = logs.write(Path(home) / "log.jsonl", logs.rows(rows))
        command = [sys.executable, "-m", "graphinsight_core", "bench", "log", "--samples", file]
        settings = os.environ | {"GRAPHINSIGHT_HOME": home}
        process = subprocess.Popen(command, env=settings, stdout=subprocess.DEVNULL)
        _, status, used = os.wait4(process.pid, 0)
    assert status == 0
    return used.ru_utime + used.ru_stime, used.ru_maxrss / 1000


def measure() -> list[Result]:
    costs = zip(cost_of(20_000), cost_of(2000), ("s of CPU", "MB"), strict=True)
    work = "Read, grade and report a log of 20,000 rows"
    return [Result(work, *cost, "2,000 rows", 12, "slowdown") for cost in costs]
