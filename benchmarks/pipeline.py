"""Read, rank, place and describe a big edge list, beside pandas and networkx."""

import tempfile
import tracemalloc
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from time import perf_counter

import networkx as nx
import numpy as np
import pandas as pd
import scipy.sparse  # noqa: F401  (networkx would import it while the clock runs)

from benchmarks.harness import Result
from graphinsight_core import read_graph
from graphinsight_core.methods.layout import lay_out
from graphinsight_core.methods.prompts import description
from graphinsight_core.methods.settings import MethodSettings
from graphinsight_core.methods.table import METHODS

ROUNDS = 5
Work = Callable[[Path], object]


def ours(path: Path) -> str:
    return description(lay_out(read_graph(path), METHODS["graphinsight"], MethodSettings())).text


def peer(path: Path) -> object:
    return nx.pagerank(nx.from_pandas_edgelist(pd.read_csv(path), edge_attr="weight"), weight=None)


def write_edges(folder: Path, edges: int) -> Path:
    """Five edges a node, with a few hubs."""
    rng, nodes = np.random.default_rng(edges), edges // 5
    table = {
        "source": (nodes * rng.random(edges) ** 2).astype(int),
        "target": rng.integers(nodes, size=edges),
        "weight": rng.integers(1, 6, edges),
    }
    pd.DataFrame(table).to_csv(path := folder / f"{edges}.csv", index=False)
    return path


def _seconds(work: Work, warm_up: Path, path: Path) -> float:
    work(warm_up)
    started = perf_counter()
    work(path)
    return perf_counter() - started


def _megabytes(work: Work, warm_up: Path, path: Path) -> float:
    work(warm_up)
    tracemalloc.start()
    work(path)
    return tracemalloc.get_traced_memory()[1] / 1e6


def measure() -> list[Result]:
    # A new process for each measurement, since the pipeline caches what it has seen.
    fresh = ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1)
    with tempfile.TemporaryDirectory() as folder, fresh:
        tiny, small, big = (write_edges(Path(folder), n) for n in (100, 20_000, 200_000))
        jobs = ((ours, big), (peer, big), (ours, small))
        rounds = [
            [fresh.submit(_seconds, work, tiny, path).result() for work, path in jobs]
            for _ in range(ROUNDS)
        ]
        memory = [fresh.submit(_megabytes, ours, tiny, path).result() for path in (big, small)]
    big_time, peer_time, small_time = map(median, zip(*rounds, strict=True))
    work, tenth = "Read, rank, place and describe 200,000 edges", "20,000 edges"
    return [
        Result(work, big_time, peer_time, "s", "pandas and networkx", 2, "slowdown"),
        Result(f"{work}: growth in time", big_time, small_time, "s", tenth, 12, "slowdown"),
        Result(f"{work}: growth in memory", memory[0], memory[1], "MB", tenth, 12, "slowdown"),
    ]
