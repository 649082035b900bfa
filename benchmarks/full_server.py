"""How full a run keeps a server, and how our own time grows with the edges that `scan` reads.

A stand-in server takes 0.2 to 1 s for a reply, and 5 s for one in fifty. Its load is the mean
number of requests that it holds, from the first request until the last one is sent.
"""

import multiprocessing
import random
import tempfile
import time
from multiprocessing.connection import Connection
from pathlib import Path

from benchmarks.harness import Result
from benchmarks.record import generated
from graphinsight_core.datasets.probes import Probe
from graphinsight_core.evaluation.runs import Runner, create_run
from graphinsight_core.models.protocol import Model
from graphinsight_core.models.server import ServerModel
from graphinsight_core.run_settings import PRESETS, RunSettings
from graphinsight_core.store.database import open_store
from tests.fakes import ScriptedModel
from tests.mock_server import MockServer

CONCURRENCY = 32
RUNS = {
    "600 small graphs with one question each": generated(600, (8, 12), ("degree",), 1, ("raw",)),
    "The agent on 480 composite questions": PRESETS["agent"].settings.changed(
        graphs=60, methods=("graphinsight",)
    ),
}


def serve(parent: Connection) -> None:
    """In a process of its own. When asked, it tells when each request began and ended."""
    rng, spans = random.Random(0), []

    def reply(messages: list[dict[str, str]]) -> str:
        started = time.perf_counter()
        time.sleep(5 if rng.random() < 0.02 else rng.uniform(0.2, 1))
        spans.append((started, time.perf_counter()))
        prefill = messages[-1]["content"]
        return "1, 2, 3]" if prefill.endswith("[") else " Yes" if "Yes" in prefill else "3"

    with MockServer(reply) as server:
        parent.send(server.url)
        parent.recv()
        parent.send(spans)


def answer(settings: RunSettings, model: Model) -> float:
    """Gives the processor time that the answering took."""
    with tempfile.TemporaryDirectory() as home:
        run = create_run(open_store(Path(home)), "timed", settings, model.info)
        started = time.process_time()
        assert Runner(run, model).outcome().finished
        return time.process_time() - started


def mean_load(settings: RunSettings) -> float:
    spawning = multiprocessing.get_context("spawn")
    here, there = spawning.Pipe()
    spawning.Process(target=serve, args=(there,), daemon=True).start()
    answer(settings, ServerModel(here.recv(), concurrency=CONCURRENCY))
    here.send(None)
    spans = here.recv()
    first, last = min(spans)[0], max(spans)[0]
    return sum(min(end, last) - start for start, end in spans) / (last - first)


def scan_seconds(edges: int) -> float:
    settings = RunSettings(Probe((edges,), 3, 1, "neighbors"), ("scan",))
    return min(answer(settings, ScriptedModel(lambda prompt: "[1, 2]")) for _ in range(3))


def measure() -> list[Result]:
    results = [
        Result(work, mean_load(settings), CONCURRENCY, "requests", "the concurrency", 0.85, "share")
        for work, settings in RUNS.items()
    ]
    long, short = scan_seconds(5000), scan_seconds(500)
    work = "Our own time for scan on 5,000 edges"
    return [*results, Result(work, long, short, "s of CPU", "500 edges", 12, "slowdown")]
