"""A run of the paper's size under its ten methods: its store, and how fast its pages open.

    python -m benchmarks.big_run

A stand-in answers, with replies as long as a model's. Nothing here measures a model.
"""

import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median
from time import perf_counter

from benchmarks.harness import Result
from graphinsight_core.evaluation.runs import Runner, create_run
from graphinsight_core.locations import APP_FOLDER
from graphinsight_core.models.protocol import Completion, Model, ModelInfo, PromptSize, PromptText
from graphinsight_core.run_settings import PRESETS
from graphinsight_core.store.database import open_store

PAGES = ("benchmark", "errors")
GRAPHS = {"warm-up": 2, "small": 5, "big": 520}  # a graph makes 200 trials
REPEATS = 3
STORE_LIMIT_MB = 500


class StandIn(Model):
    info = ModelInfo("stand-in", "a benchmark")

    def __init__(self) -> None:
        self._rng = random.Random(0)
        self._reasoning = [
            " ".join(f"Node {self._node()} has an edge to node {self._node()}." for _ in range(25))
            for _ in range(500)
        ]

    def measure(self, prompt: PromptText) -> PromptSize:
        return PromptSize(len(prompt.description) // 2, None, estimated=True)

    def complete(self, prompts, watch=None) -> list[Completion]:
        return [
            Completion(
                text := self._reply(prompt),
                "done",
                prompt.prefill,
                prompt_tokens=self.measure(prompt).tokens,
                reply_tokens=len(text) // 3,
            )
            for prompt in prompts
        ]

    def _node(self) -> int:
        return self._rng.randrange(15)

    def _reply(self, prompt: PromptText) -> str:
        if not prompt.stop:  # only a reply that reasons has no stop strings
            return f" {self._rng.choice(self._reasoning)}\nAnswer: {self._node()}"
        if prompt.prefill.endswith("["):
            return f"{self._node()}, {self._node()}, {self._node()}]"
        return self._rng.choice((" Yes", " No")) if "Yes" in prompt.prefill else str(self._node())


def fill(home: Path) -> None:
    store, model = open_store(home), StandIn()
    for name, graphs in GRAPHS.items():
        settings = PRESETS["paper"].settings.changed(graphs=graphs)
        run = Runner(create_run(store, name, settings, model.info), model).outcome()
        assert run.done == 200 * graphs, run.problem


def open_page(page: str, run: str) -> float:
    """The seconds that a new visitor's script takes, from app.py on."""
    from streamlit.testing.v1 import AppTest

    app = AppTest.from_file(APP_FOLDER / "app.py", default_timeout=120)
    app.query_params["run"] = run
    started = perf_counter()
    app.switch_page(f"pages/{page}.py").run()
    seconds = perf_counter() - started
    assert not app.exception, app.exception
    return seconds


def time_page(page: str) -> list[float]:
    """With imports warmed on another run: small and big for the first time, then both again."""
    open_page(page, "warm-up")
    return [open_page(page, run) for run in ("small", "big") * 2]


def _in_new_process(home: Path, page: str) -> list[float]:
    code = f"from benchmarks.big_run import time_page; print(*time_page({page!r}))"
    settings = {k: v for k, v in os.environ.items() if not k.startswith("GRAPHINSIGHT_")}
    output = subprocess.run(
        [sys.executable, "-c", code],
        env=settings | {"GRAPHINSIGHT_HOME": str(home)},
        cwd=Path(__file__).parents[1],
        capture_output=True,
        text=True,
    )
    assert output.returncode == 0, output.stderr
    return [*map(float, output.stdout.split()[-4:])]


def results_of(home: Path) -> list[Result]:
    megabytes = sum(file.stat().st_size for file in home.glob("runs.sqlite*")) / 1e6
    work = "Store a run of 104,000 trials"
    results = [Result(work, megabytes, STORE_LIMIT_MB, "MB", "the limit", 1, "slowdown")]
    for page in PAGES:
        timings = [_in_new_process(home, page) for _ in range(REPEATS)]
        small, big, small_again, big_again = map(median, zip(*timings, strict=True))
        for when, ours, peer in (("first", big, small), ("again", big_again, small_again)):
            work = f"Open the {page.title()} page on 104,000 trials ({when})"
            results.append(Result(work, ours, peer, "s", "1,000 trials", 3, "slowdown"))
    return results


def measure() -> list[Result]:
    with tempfile.TemporaryDirectory() as folder:
        fill(Path(folder))
        return results_of(Path(folder))


if __name__ == "__main__":
    print(*measure(), sep="\n")
