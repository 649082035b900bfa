"""What the embedded model's speed must not cost: its answers, its U-curve and its memory."""

import resource
import sys
from dataclasses import dataclass, replace

from benchmarks.embedded_workload import (
    PlainReply,
    PlainTransformers,
    in_fresh_process,
    listing_prompt,
    shuffled_graph,
    weight_prompt,
)
from benchmarks.harness import Result
from graphinsight_core.datasets.probes import Probe
from graphinsight_core.errors import UNSCORED
from graphinsight_core.evaluation.trials import run_trial
from graphinsight_core.graphs.graph import format_number
from graphinsight_core.methods.settings import MethodSettings
from graphinsight_core.methods.table import METHODS
from graphinsight_core.models.embedded import DEFAULT_MODEL, EmbeddedModel

PLAIN = "plain transformers in float32"
SEEDS = range(201, 206)
CONFIDENT = 0.6
KEPT = 0.97
BANDS = {"first tenth": range(10), "middle": range(10, 80), "last fifth": range(80, 100)}
GIGABYTES_ALLOWED = {
    "HuggingFaceTB/SmolLM2-360M-Instruct": 3,
    "HuggingFaceTB/SmolLM2-1.7B-Instruct": 9,
}
DESCRIPTIONS = 6  # more than either model keeps
LONG_EDGES = 475  # some 8,000 tokens


@dataclass(frozen=True)
class Pair:
    position: int
    truth: str
    ours: str
    plain: PlainReply


def measure() -> list[Result]:
    return [*map(memory, GIGABYTES_ALLOWED), rereading_memory(), *agreement()]


def agreement() -> list[Result]:
    ours, plain = EmbeddedModel(), PlainTransformers(DEFAULT_MODEL, "float32")
    pairs = [pair for seed in SEEDS for pair in ask_both(ours, plain, seed)]
    confident = [pair for pair in pairs if pair.plain.confidence > CONFIDENT]
    return [
        kept(f"Answers kept where float32 has probability over {CONFIDENT}", confident),
        kept("Answers kept, confident or not", pairs),
        *(recall(band, [p for p in pairs if p.position in BANDS[band]]) for band in BANDS),
    ]


def ask_both(ours: EmbeddedModel, plain: PlainTransformers, seed: int) -> list[Pair]:
    """Ask for every other edge's weight, which is one token."""
    description, edges = shuffled_graph(seed)
    asked = list(enumerate(edges))[seed % 2 :: 2]
    prompts = [replace(weight_prompt(description, edge), max_tokens=1) for _, edge in asked]
    replies = zip(asked, ours.complete(prompts), plain.answer(prompts), strict=True)
    return [
        Pair(position, format_number(edge.weight or 0), completion.text, reference)
        for (position, edge), completion, reference in replies
    ]


def kept(work: str, pairs: list[Pair]) -> Result:
    same = sum(pair.ours == pair.plain.text for pair in pairs)
    return Result(work, same, len(pairs), "answers", PLAIN, KEPT, "share")


def recall(band: str, pairs: list[Pair]) -> Result:
    ours = sum(pair.ours == pair.truth for pair in pairs) / len(pairs)
    plain = sum(pair.plain.text == pair.truth for pair in pairs) / len(pairs)
    work = f"U-curve: {len(pairs)} weights from the {band} of the description"
    return Result(work, ours, plain, "right", PLAIN, KEPT, "share")


def memory(name: str) -> Result:
    peak = in_fresh_process(peak_gigabytes, name)
    allowed = GIGABYTES_ALLOWED[name]
    return Result(f"Peak memory of {name}", peak, allowed, "GB", "the bound", 1, "slowdown")


def peak_gigabytes(name: str) -> float:
    """Load, fill the store of descriptions until some are dropped, then write many replies."""
    graphs = [shuffled_graph(seed) for seed in range(DESCRIPTIONS)]
    prompts = [weight_prompt(description, edges[0]) for description, edges in graphs]
    description, edges = graphs[-1]
    prompts += [listing_prompt(description, edge) for edge in edges[:24]]
    for completion in EmbeddedModel(name).complete(prompts):
        if completion.ending not in ("done", "cut_off"):
            raise RuntimeError(f"A question went unanswered: {completion.note}")
    return peak_so_far()


def rereading_memory() -> Result:
    ours, peer = (in_fresh_process(peak_on_a_long_text, method) for method in ("reread", "raw"))
    work = "Peak memory under reread at 8,000 tokens"
    return Result(work, ours, peer, "GB", "an answer from the whole text", 1, "slowdown")


def peak_on_a_long_text(method: str) -> float:
    (sample,) = Probe((LONG_EDGES,), 1, 1, seed=SEEDS[0]).samples()
    asked = sample.graph, sample.question, METHODS[method], MethodSettings()
    if (attempt := run_trial(EmbeddedModel(), *asked).attempt).status in UNSCORED:
        raise RuntimeError(f"A question went unanswered: {attempt.note}")
    return peak_so_far()


def peak_so_far() -> float:
    bytes_per_unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * bytes_per_unit / 1e9


if __name__ == "__main__":
    print(*measure(), sep="\n")
