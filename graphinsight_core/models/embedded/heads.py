"""Retrieval heads: the few attention heads that point at the sentence which a question needs.

They are found on calibration texts whose evidence is known, as in QRHead (Zhang et al., 2025).
"""

import json
import random
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import accumulate, combinations
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphinsight_core.locations import RECORDINGS, home_folder
from graphinsight_core.models.embedded.folder import own_folder, weight_files
from graphinsight_core.models.protocol import PromptText

Array = NDArray[Any]
HEADS_FILE = "heads.json"
QUESTION_TOKENS = 64  # attention is read from at most this many, at the prompt's end
HEADS = 4
_TELLING_TOKENS = 4  # about as many of a question's tokens as name what it is about
DEPTH = 0.5  # heads are taken from this share of the layers, so that the rest need not run
_RIDGE = 0.01  # keeps the weights finite where the heads are never wrong
_NAMES = "Ada Bram Cleo Dev Elif Finn Gus Hana Ivo Jun Kira Leo Mina Noor Otto Pia".split()  # noqa: SIM905
_RELATIONS = ("teaches", "admires", "employs", "visits", "follows")


class Head(NamedTuple):
    layer: int
    number: int  # within its layer
    weight: float


def pointing(attention: Array, sentences: Sequence[slice]) -> Array:
    """From attention as [head, question's token, token], a row a sentence and a column a head.

    Sentences at the ends get much attention from any token. So what counts is how far a
    sentence's log attention rises above its own median, at the few tokens where it rises most.
    """
    levels = np.log(np.array([attention[:, :, each].sum(axis=2) for each in sentences]) + 1e-12)
    levels -= levels.mean(axis=0)  # some tokens look at the description more than others
    rises = np.sort(levels - np.median(levels, axis=2, keepdims=True), axis=2)
    return np.asarray(rises[:, :, -_TELLING_TOKENS:].mean(axis=2), dtype=float)


def log_shares(scores: Array) -> Array:
    return np.asarray(scores - np.logaddexp.reduce(scores))


def fit_heads(
    candidates: Sequence[tuple[int, int]], cases: Sequence[tuple[Array, Sequence[int]]]
) -> list[Head]:
    """Add one head at a time: the one that most raises the share which the evidence gets.

    A case is the `pointing` of all the candidates, and the rows of its evidence.
    """
    chosen, weights = list[int](), np.zeros(len(candidates))
    for _ in range(min(HEADS, len(candidates))):
        slope, curvature = _derivatives(cases, weights)
        # What a head shares with those already chosen adds nothing.
        known = np.linalg.solve(curvature[np.ix_(chosen, chosen)], curvature[chosen])
        left = curvature.diagonal() - (curvature[chosen] * known).sum(axis=0)
        gains = slope / np.sqrt(np.maximum(left, _RIDGE))
        gains[chosen] = -np.inf
        chosen.append(int(gains.argmax()))
        narrowed = [(attention[:, chosen], evidence) for attention, evidence in cases]
        for _ in range(12):  # Newton's method, in half steps so that it cannot overshoot
            slope, curvature = _derivatives(narrowed, weights[chosen])
            weights[chosen] += np.linalg.solve(curvature, slope) / 2
    return [Head(*candidates[each], round(float(weights[each]), 3)) for each in chosen]


def _derivatives(
    cases: Sequence[tuple[Array, Sequence[int]]], weights: Array
) -> tuple[Array, Array]:
    """The slope and the curvature of the evidence's mean log share, by the heads' weights."""
    slopes, deviations = [], []
    for attention, evidence in cases:
        shares = np.exp(log_shares(attention @ weights))
        centred = attention - shares @ attention
        slopes.append(centred[list(evidence)].mean(axis=0))
        deviations.append(centred * np.sqrt(shares)[:, None])
    stacked = np.concatenate(deviations)
    curvature = stacked.T @ stacked / len(cases) + _RIDGE * np.eye(len(weights))
    return np.mean(slopes, axis=0) - _RIDGE * weights, curvature


def calibration_cases() -> Iterator[tuple[PromptText, list[int]]]:
    """Prompts, each with its evidence. No probe or benchmark draws graphs from this seed."""
    rng = random.Random("retrieval heads")
    pairs = rng.sample(list(combinations(rng.sample(range(40), 24), 2)), 60)
    ends = [rng.sample(pair, 2) for pair in pairs]
    told = [f"From node {u} to node {v} with weight {rng.randint(1, 5)};" for u, v in ends]
    opening = "This is an undirected graph with the following edges:"
    for at in range(0, len(ends), 4):
        asked = "weight of the edge between node {} and node {}".format(*rng.sample(ends[at], 2))
        yield _case(opening, told, f"What is the {asked}?", f"The {asked} is "), [at]
    for node in rng.sample(sorted({node for pair in ends for node in pair}), 10):
        asked = f"neighbors of node {node}"
        evidence = [at for at, pair in enumerate(ends) if node in pair]
        yield _case(opening, told, f"Who are the {asked}?", f"The {asked} are ["), evidence
    named = [rng.sample(pair, 2) for pair in rng.sample(list(combinations(_NAMES, 2)), 30)]
    facts = [(source, rng.choice(_RELATIONS), target) for source, target in named]
    for source, relation, _ in rng.sample(facts, 10):
        evidence = [at for at, fact in enumerate(facts) if fact[:2] == (source, relation)]
        question = f"Who is it that {source} {relation}?"
        yield _case("Facts:", [" -> ".join(fact) for fact in facts], question, ""), evidence


def _case(opening: str, sentences: Sequence[str], question: str, prefill: str) -> PromptText:
    starts = accumulate(len(line) + 1 for line in (opening, *sentences))
    spans = tuple(
        (start, start + len(each)) for start, each in zip(starts, sentences, strict=False)
    )
    text = "\n".join([opening, *sentences])
    return PromptText(text, "", f"Q: {question}", prefill, max_tokens=0, spans=spans)


def stored_heads(model: str) -> list[Head]:
    """Those that ship with the curves, or that were found here earlier; empty if there are none."""
    stored = _read(home_folder() / HEADS_FILE) | _read(RECORDINGS / HEADS_FILE)
    return stored.get(_key(model), [])


def store_heads(model: str, heads: list[Head], folder: Path | None = None) -> None:
    """Failing costs only that they have to be found again."""
    file = (folder or home_folder()) / HEADS_FILE
    with suppress(OSError):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(_read(file) | {_key(model): heads}) + "\n", "utf-8")


def _key(model: str) -> str:
    """A folder's name may stand for other weights in another place, or after more training."""
    if (folder := own_folder(model)) is None:
        return model
    return f"{folder.resolve()} {(folder / weight_files(folder)[0]).stat().st_mtime_ns}"


def _read(file: Path) -> dict[str, list[Head]]:
    try:
        stored = dict(json.loads(file.read_bytes()))
        return {model: [Head(*each) for each in heads] for model, heads in stored.items()}
    except (OSError, ValueError, TypeError):
        return {}
