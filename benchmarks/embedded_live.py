"""How live the embedded 360M model feels: an edit, a first answer, reading, and a whole probe."""

import os
import random
import subprocess
import time
from functools import partial
from itertools import groupby
from statistics import median
from tempfile import TemporaryDirectory
from timeit import repeat

from benchmarks.embedded_speed import ask, timed
from benchmarks.embedded_workload import (
    PLAIN,
    PlainTransformers,
    in_fresh_process,
    shuffled_graph,
    weight_prompt,
)
from benchmarks.harness import Result
from graphinsight_core.datasets.probes import Probe
from graphinsight_core.evaluation.warming import warm_up
from graphinsight_core.graphs.examples import FIRST_EXAMPLE, example_graph
from graphinsight_core.methods.layout import Layout, lay_out
from graphinsight_core.methods.prompts import build_prompt
from graphinsight_core.methods.settings import MethodSettings
from graphinsight_core.methods.table import METHODS
from graphinsight_core.models.embedded import DEFAULT_MODEL, EmbeddedModel
from graphinsight_core.models.protocol import PromptText, Watch
from graphinsight_core.tasks.questions import make_question
from tests.browser.driving import APP

ON_THE_PAGE, SEED = 20, 104
PROBE = Probe((100,), 100, 2, seed=SEED)
# SmolLM2-360M's weights outside the embedding. Each takes two operations a token.
MULTIPLIED_WEIGHTS = 314_572_800


def _raw(graph) -> Layout:
    return lay_out(graph, METHODS["raw"], MethodSettings())


def _one(model: EmbeddedModel, prompt: PromptText) -> float:
    return timed(lambda prompts: ask(model, prompts), [prompt])


def first_answer(model: EmbeddedModel) -> Result:
    """With nothing loaded or imported, as when Ask is first opened."""
    layout = _raw(graph := example_graph(FIRST_EXAMPLE))
    asked = [make_question(graph, "edge_weight", edge[:2]).query for edge in graph.edges[::15]]
    warm_up(model, [layout], asked[0])
    time.sleep(ON_THE_PAGE)
    first, *further = (_one(model, build_prompt(layout, query).as_text()) for query in asked)
    work = f"A first answer, after {ON_THE_PAGE} s on the page"
    return Result(work, first, median(further), "s", "a further answer", 3, "slowdown")


def edit(model: EmbeddedModel) -> Result:
    description, edges = shuffled_graph(SEED)
    whole = _one(model, weight_prompt(description, edges[80]))
    lines = description.splitlines()
    lines.append(lines.pop(76))  # the earliest of the last quarter
    moved = _one(model, weight_prompt("\n".join(lines), edges[80]))
    work = "An answer after a move within the last quarter"
    return Result(work, moved, whole, "s", "a full read", 0.5, "slowdown")


def matrix_rate() -> float:
    """In GFLOPS, by the faster library: on AMD processors torch's default runs at half the rate."""
    import torch

    square = torch.randn(2048, 2048)
    kinds = [square, square.to_mkldnn()] if torch.backends.mkldnn.is_available() else [square]
    products = (partial(torch.nn.functional.linear, each, each) for each in kinds)
    seconds = min(median(repeat(product, number=1, repeat=10)) for product in products)
    return 2 * 2048**3 / seconds / 1e9


def reading(model: EmbeddedModel) -> Result:
    rates, matrix_rates = [], []
    for seed in random.Random(SEED).sample(range(1000), 3):
        description, edges = shuffled_graph(seed)
        prompt = weight_prompt(description, edges[0])
        tokens = model.measure(PromptText(description, "", "")).tokens
        seconds = timed(lambda prompts: model.prepare(prompts, Watch()), [prompt])
        rates.append(2 * MULTIPLIED_WEIGHTS * tokens / seconds / 1e9)
        matrix_rates.append(matrix_rate())
    work, peer = "Reading 100 edges, less its attention's operations", "float32 matrix products"
    return Result(work, median(rates), median(matrix_rates), "GFLOPS", peer, 0.7, "share")


def plain_probe() -> None:
    os.environ.pop("GOMP_SPINCOUNT", None)  # ours; the peer runs with torch's own settings
    plain = PlainTransformers(DEFAULT_MODEL)
    for graph, samples in groupby(PROBE.samples(), lambda sample: sample.graph):
        plain.answer([build_prompt(_raw(graph), each.question.query).as_text() for each in samples])


def whole_probe() -> Result:
    flags = f"--edges 100 --questions {PROBE.questions} --graphs {PROBE.graphs} --seed {SEED}"
    with TemporaryDirectory() as home:
        command = [*APP, "probe", "--ask", "weight", *flags.split()]
        settings = os.environ | {"GRAPHINSIGHT_HOME": home}
        ours = timed(
            lambda _: subprocess.run(command, env=settings, check=True, capture_output=True), []
        )
    peer = timed(lambda _: in_fresh_process(plain_probe), [])
    return Result(f"A probe of {PROBE}, as a whole process", ours, peer, "s", PLAIN, 1.5, "speedup")


def measure() -> list[Result]:
    model = EmbeddedModel()
    return [first_answer(model), edit(model), reading(model), whole_probe()]
