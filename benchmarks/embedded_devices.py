"""The embedded model on this machine's own hardware, with random weights and no download.

It checks each device and precision against float32 on the processor, and then times a new
description on a model of the 360M's shape. `python -m benchmarks embedded_devices`.
"""

import os
import time
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np

from benchmarks.harness import Result
from graphinsight_core.models.embedded import EmbeddedModel, heads
from graphinsight_core.models.embedded.model import PRECISIONS
from graphinsight_core.models.protocol import Completion, Model, PromptText
from tests.embedded.tiny_models import describe, question, save_model

SMALL = {"num_hidden_layers": 4, "initializer_range": 0.1, "max_position_embeddings": 8192}
LIKE_360M = {
    "vocab_size": 49_152,
    "hidden_size": 960,
    "intermediate_size": 2560,
    "num_hidden_layers": 32,
    "num_attention_heads": 15,
    "num_key_value_heads": 5,
    "head_dim": 64,
    "tie_word_embeddings": True,
    "initializer_range": 0.02,
}
EDGES = 62  # with a token a byte, as many tokens as the real model takes for 100 edges
REPLY_TOKENS = 3
# Of replies that are to be the same, and the heads' greatest error, as a share of their range.
# Random weights give many near ties, which 16 bits round either way.
TARGETS = {"float32": (1.0, 0.05), "bfloat16": (0.75, 0.25)}


def measure() -> list[Result]:
    import torch

    from graphinsight_core.models.embedded.network import best_device

    devices = dict.fromkeys(("cpu", best_device()))
    with TemporaryDirectory() as home, patch.dict(os.environ, GRAPHINSIGHT_HOME=home):
        small = save_model(Path(home) / "small", **SMALL)
        results = [each for device in devices for each in agreement(small, device)]
        large = save_model(Path(home) / "large", **LIKE_360M)
        results += [speed(large, device) for device in devices]
    print(f"torch {torch.__version__}, {torch.get_num_threads()} threads, on {', '.join(devices)}")
    return results


def ask(model: Model, prompts: list[PromptText]) -> list[Completion]:
    made = model.complete(prompts)
    if notes := [each.note for each in made if each.note]:  # also that a GPU gave way
        raise RuntimeError(notes[0])
    return made


def agreement(folder: Path, device: str) -> list[Result]:
    prompts = [question(describe(20, n), n + node, 2) for n in range(4) for node in range(10)]
    looks = [prompt for prompt, _ in heads.calibration_cases()][::10]
    reference = EmbeddedModel(str(folder), "cpu").in_precision("float32")
    expected, pointed = ask(reference, prompts), ask(reference, looks)
    results, peer = [], "float32 on the processor"
    for precision, (share, most) in TARGETS.items():
        model = EmbeddedModel(str(folder), device).in_precision(precision)
        same = sum(a.text == b.text for a, b in zip(ask(model, prompts), expected, strict=True))
        pairs = zip(ask(model, looks), pointed, strict=True)
        gap = max(
            np.ptp(np.subtract(a.attention, b.attention)) / np.ptp(b.attention) for a, b in pairs
        )
        how = f"in {precision} on {device}"
        results += [
            Result(f"Replies kept {how}", same, len(prompts), "replies", peer, share, "share"),
            Result(f"The heads' greatest error {how}", gap, most, "", "the bound", 1, "slowdown"),
        ]
    return results


def speed(folder: Path, device: str) -> Result:
    import torch
    from transformers import AutoModelForCausalLM

    from graphinsight_core.models.embedded.chat import read_chat_format

    def seconds(answer) -> float:
        """The first description only warms up."""
        taken = []
        for first in (10, 20, 30, 40):
            started = time.perf_counter()
            answer(replace(question(describe(EDGES, first)), max_tokens=REPLY_TOKENS))
            taken.append(time.perf_counter() - started)
        return median(taken[1:])

    def generate(plain, prompt: PromptText) -> list[int]:
        tokens = chat.encode(prompt)
        ids = torch.tensor([tokens.shared + tokens.own], device=device)
        return plain.generate(ids, max_new_tokens=REPLY_TOKENS, do_sample=False).tolist()

    model, chat, peers = EmbeddedModel(str(folder), device), read_chat_format(folder), {}
    ours = seconds(lambda prompt: ask(model, [prompt]))
    # Where we keep to float32 the processor lacks bfloat16, which then takes minutes.
    for precision in PRECISIONS if model.info.precision == "bfloat16" else ["float32"]:
        plain = AutoModelForCausalLM.from_pretrained(folder, dtype=getattr(torch, precision))
        peers[precision] = seconds(partial(generate, plain.to(device)))
    faster = min(peers, key=peers.__getitem__)
    work = f"A new description read and answered, in {model.info.precision} on {device}"
    return Result(work, ours, peers[faster], "s", f"plain transformers in {faster}", 1.1, "speedup")
