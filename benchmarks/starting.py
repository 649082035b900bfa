"""From `graphinsight bench` to its first request, in a new process and on a new store."""

import os
import subprocess
from itertools import combinations
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from threading import Event
from time import perf_counter

from benchmarks.harness import Result
from tests.browser.driving import APP
from tests.mock_server import MockServer

EDGES, REPEATS = 20_000, 3
SHAPES = {
    "path": [(n, n + 1) for n in range(EDGES)],
    "star": [(0, n + 1) for n in range(EDGES)],
    "complete graph": [*combinations(range(200), 2)],
}


def _once(flags: tuple[str, ...]) -> float:
    asked = Event()
    with (
        TemporaryDirectory() as home,
        MockServer(lambda _: asked.set() or "3", context=10**7) as mock,
    ):
        started = perf_counter()
        with subprocess.Popen(
            [*APP, "bench", "timed", "--server", mock.url, *flags],
            env=os.environ | {"GRAPHINSIGHT_HOME": home},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        ) as command:
            while not asked.wait(0.01):
                assert command.poll() is None, "it ended before any request"
            seconds = perf_counter() - started
            command.kill()
    return seconds


def to_first_request(*flags: str) -> float:
    return median(_once(flags) for _ in range(REPEATS))


def measure() -> list[Result]:
    def growth(what: str, flag: str, few: int, *more: str) -> Result:
        small, big = (to_first_request(flag, str(count), *more) for count in (few, 10 * few))
        return Result(f"{10 * few:,} {what}", big, small, "s", f"{few} of them", 10, "slowdown")

    seconds = {}
    with TemporaryDirectory() as folder:
        for shape, pairs in SHAPES.items():
            rows = (f"{u},{v},{1 + (u + v) % 5}\n" for u, v in pairs)
            (file := Path(folder, "edges.csv")).write_text("source,target,weight\n" + "".join(rows))
            seconds[shape] = to_first_request("--file", str(file))
    path = seconds.pop("path")
    return [
        growth("graphs", "--graphs", 52, "--questions", "15"),
        growth("questions a graph", "--questions", 200),
        *(
            Result(f"A {n} of 20,000 edges", s, path, "s", "a path", 2, "slowdown")
            for n, s in seconds.items()
        ),
    ]
