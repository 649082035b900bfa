"""The embedded 360M model, beside plain transformers and vLLM on the same processor.

Every timing starts with the model loaded and warm, and the description unread. vLLM takes part
when GRAPHINSIGHT_TEST_VLLM names a server: `.ci/with-vllm python -m benchmarks.embedded_speed`.
"""

import os
import random
import time
from collections.abc import Callable, Sequence
from functools import partial
from statistics import mean, median

from benchmarks.embedded_workload import (
    PLAIN,
    PlainTransformers,
    in_fresh_process,
    listing_prompt,
    shuffled_graph,
    warm_up_prompts,
    weight_prompt,
)
from benchmarks.harness import Result
from graphinsight_core.graphs.graph import Edge
from graphinsight_core.models.embedded import DEFAULT_MODEL, EmbeddedModel
from graphinsight_core.models.protocol import Completion, Model, PromptText
from graphinsight_core.models.server import ServerModel

QUESTIONS = 48
FURTHER_QUESTIONS = 9
SHORT_SEED, LONG_SEED, FURTHER_SEED = 101, 102, 103
NEW_SEEDS = (105, 106, 107)


def measure() -> list[Result]:
    ours = EmbeddedModel()
    ask(ours, warm_up_prompts())
    return [
        new_description(ours),
        *short_questions(ours),
        long_replies(ours),
        further_question(ours),
    ]


def new_description(ours: Model) -> Result:
    prompts = [questions(weight_prompt, seed)[:1] for seed in NEW_SEEDS]
    seconds = median(timed(partial(ask, ours), each) for each in prompts)
    peer = median(in_fresh_process(time_plain, each) for each in prompts)
    work = f"A new 100-edge description read and answered, in {ours.info.precision}"
    return Result(work, seconds, peer, "s", PLAIN, 1.1, "speedup")


def short_questions(ours: Model) -> list[Result]:
    prompts = questions(weight_prompt, SHORT_SEED)
    seconds = timed(partial(ask, ours), prompts)
    peers = {PLAIN: in_fresh_process(time_plain, prompts)}
    if url := os.environ.get("GRAPHINSIGHT_TEST_VLLM"):
        server = ServerModel(url, DEFAULT_MODEL, concurrency=QUESTIONS)
        ask(server, warm_up_prompts())
        peers["vLLM in float32, questions sent together"] = timed(partial(ask, server), prompts)
    else:
        print("vLLM is left out: GRAPHINSIGHT_TEST_VLLM names no server. See .ci/with-vllm.")
    work = f"One 100-edge description and {QUESTIONS} short questions"
    return [Result(work, seconds, peer, "s", name, 2, "speedup") for name, peer in peers.items()]


def long_replies(ours: Model) -> Result:
    prompts = questions(listing_prompt, LONG_SEED)
    start = time.perf_counter()
    length = mean(completion.reply_tokens or 0 for completion in ask(ours, prompts))
    seconds = time.perf_counter() - start
    work = f"One 100-edge description and {QUESTIONS} replies of {length:.0f} tokens"
    return Result(work, seconds, in_fresh_process(time_plain, prompts), "s", PLAIN, 3, "speedup")


def further_question(ours: Model) -> Result:
    prompts = questions(weight_prompt, FURTHER_SEED)[: 1 + FURTHER_QUESTIONS]
    first, *further = (timed(partial(ask, ours), [prompt]) for prompt in prompts)
    work = "A further question on a description already read"
    return Result(work, median(further), first, "s", "the first question", 25, "speedup")


def time_plain(prompts: Sequence[PromptText]) -> float:
    os.environ.pop("GOMP_SPINCOUNT", None)  # ours; the peer runs with torch's own settings
    plain = PlainTransformers(DEFAULT_MODEL)
    plain.answer(warm_up_prompts())
    return timed(plain.answer, prompts)


def questions(make: Callable[[str, Edge], PromptText], seed: int) -> list[PromptText]:
    description, edges = shuffled_graph(seed)
    return [make(description, edge) for edge in random.Random(seed).sample(edges, QUESTIONS)]


def ask(model: Model, prompts: Sequence[PromptText]) -> list[Completion]:
    completions = model.complete(prompts)
    for completion in completions:
        if completion.ending not in ("done", "cut_off"):
            raise RuntimeError(f"A question went unanswered: {completion.note}")
    return completions


def timed(answer: Callable[[Sequence[PromptText]], object], prompts: Sequence[PromptText]) -> float:
    start = time.perf_counter()
    answer(prompts)
    return time.perf_counter() - start


if __name__ == "__main__":
    print(*measure(), sep="\n")
