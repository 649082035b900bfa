"""The prompts of the embedded model's benchmarks, and the plain transformers peer."""

import multiprocessing
import random
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from timeit import repeat
from typing import Any, TypeVar

from graphinsight_core.encodings.lines import opening, sentence
from graphinsight_core.graphs.generators import Recipe, generate
from graphinsight_core.graphs.graph import Edge
from graphinsight_core.models.protocol import PromptText

PLAIN = "plain transformers with a prefix cache, in its faster precision"

Outcome = TypeVar("Outcome")


def in_fresh_process(work: Callable[..., Outcome], *arguments: object) -> Outcome:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(work, *arguments).result()


def shuffled_graph(seed: int, edges: int = 100) -> tuple[str, list[Edge]]:
    """A description, and its edges in the order told."""
    graph = generate(Recipe("erdos_renyi", nodes=edges * 2 // 5, degree=5, seed=seed))
    told = random.Random(seed).sample(graph.edges, len(graph.edges))
    return "\n".join([opening(graph), *map(sentence, told)]), told


def weight_prompt(description: str, edge: Edge) -> PromptText:
    asked = f"weight of the edge between node {edge.source} and node {edge.target}"
    return PromptText(
        description, "", f"Q: What is the {asked}?", f"The {asked} is ", 32, ("\n", ". ")
    )


def listing_prompt(description: str, edge: Edge) -> PromptText:
    """Draws a list, which is cut at 30 tokens."""
    asked = f"edges connected to the edge ({edge.source}, {edge.target})"
    return PromptText(
        description, "", f"Q: List all {asked}.", f"The {asked} are:\n- From node", 30
    )


def warm_up_prompts() -> list[PromptText]:
    description, edges = shuffled_graph(0, edges=20)
    return [replace(weight_prompt(description, edge), max_tokens=2) for edge in edges[:2]]


@dataclass(frozen=True)
class PlainReply:
    text: str
    confidence: float  # the probability of its first token


def faster_precision() -> str:
    """By timing a product of the size that the 360M model's layers work out."""
    import torch

    def seconds(precision: str) -> float:
        rows, weights = (torch.randn(n, 960).to(getattr(torch, precision)) for n in (512, 2560))
        return min(repeat(partial(torch.nn.functional.linear, rows, weights), number=1, repeat=5))

    return min(("float32", "bfloat16"), key=seconds)


class PlainTransformers:
    """What one would write from transformers' guide: read once, then one question at a time."""

    def __init__(self, name: str, precision: str = "") -> None:
        import torch
        from transformers import AutoModelForCausalLM, AutoTokenizer

        self._tokenizer: Any = AutoTokenizer.from_pretrained(name)
        dtype = getattr(torch, precision or faster_precision())
        self._model: Any = AutoModelForCausalLM.from_pretrained(name, dtype=dtype)

    def answer(self, prompts: Sequence[PromptText]) -> list[PlainReply]:
        """The prompts share a description."""
        import torch

        texts = [self._chat(prompt) for prompt in prompts]
        description = prompts[0].description
        start = texts[0][: texts[0].index(description) + len(description)]
        shared = self._tokenizer.encode(start)[:-1]
        replies = []
        with torch.inference_mode():
            cache = self._model(torch.tensor([shared]), logits_to_keep=1).cache
            for prompt, text in zip(prompts, texts, strict=True):
                own = self._tokenizer.encode(text)[len(shared) :]
                replies.append(self._reply(prompt, own, cache))
                cache.crop(len(shared) - cache.get_seq_length())
        return replies

    def _chat(self, prompt: PromptText) -> str:
        messages = [{"role": "user", "content": prompt.text}]
        chat = self._tokenizer.apply_chat_template
        return str(chat(messages, tokenize=False, add_generation_prompt=True)) + prompt.prefill

    def _reply(self, prompt: PromptText, unread: list[int], cache: Any) -> PlainReply:
        import torch

        tokens: list[int] = []
        probabilities, text = [], ""
        while len(tokens) < prompt.max_tokens and self._tokenizer.eos_token_id not in tokens:
            logits = self._model(torch.tensor([unread]), cache=cache, logits_to_keep=1).logits
            probability, token = logits[0, -1].softmax(-1).max(-1)
            unread = [int(token)]
            tokens += unread
            probabilities.append(float(probability))
            text = self._tokenizer.decode(tokens, skip_special_tokens=True)
            if stops := [text.index(stop) for stop in prompt.stop if stop in text]:
                return PlainReply(text[: min(stops)], probabilities[0])
        return PlainReply(text, probabilities[0])
