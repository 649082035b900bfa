"""The graphs and questions of a probe: a run that measures recall by position.

Each graph is random and told in a random order, so what a sentence says is independent of where
it stands. Each question asks for the weight in one sentence.
"""

import math
import random
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, cycle, islice, zip_longest

import networkx as nx

from graphinsight_core.errors import InputError
from graphinsight_core.graphs.graph import Edge, Graph
from graphinsight_core.tasks.questions import Question, make_question

WEIGHTS = (1, 2, 3, 4, 5)
CHANCE = 1 / len(WEIGHTS)
# Narrow at the ends, where recall changes quickly.
BIN_BORDERS = (0.0, 0.05, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 0.95, 1.0)
SHORTEST, LONGEST = 10, 5000
MAX_QUESTIONS, MAX_GRAPHS, MAX_LENGTHS = 20_000, 500, 8


@dataclass(frozen=True)
class Probe:
    """`questions` and `graphs` are for each of the lengths in `edges`."""

    edges: tuple[int, ...] = (100,)
    questions: int = 400
    graphs: int = 8

    def __post_init__(self) -> None:
        for what, value, least, most in (
            ("number of lengths", len(self.edges), 1, MAX_LENGTHS),
            *(("number of edges", edges, SHORTEST, LONGEST) for edges in self.edges),
            ("number of questions", self.questions, 1, MAX_QUESTIONS),
            ("number of graphs", self.graphs, 1, MAX_GRAPHS),
        ):
            if not least <= value <= most:
                raise InputError(f"The {what} must be from {least} to {most}, not {value}.")

    def __str__(self) -> str:
        lengths = ", ".join(map(str, self.edges))
        return f"{self.questions:,} questions on {self.graphs:,} graphs of {lengths} edges"

    def plan(self) -> list[tuple[int, int]]:
        """Each graph's edges and questions. No fact is asked twice, so graphs may be added.

        >>> Probe((100, 10), questions=25, graphs=2).plan()
        [(100, 13), (100, 12), (10, 9), (10, 8), (10, 8)]
        """
        planned = []
        for edges in dict.fromkeys(self.edges):
            count = max(min(self.graphs, self.questions), math.ceil(self.questions / edges))
            planned += [(edges, len(range(n, self.questions, count))) for n in range(count)]
        return planned


def bin_of(position: float) -> int:
    return bisect_right(BIN_BORDERS, position) - 1


def node_count(edges: int) -> int:
    return max(8, round(0.4 * edges))


def probe_graphs(probe: Probe, seed: int) -> Iterator[tuple[Graph, list[Question]]]:
    rng = random.Random(f"probe {seed}")
    # Each bin gets each weight equally often, so that a favourite digit scores chance in all.
    weights: dict[tuple[int, int], Iterator[int]] = defaultdict(lambda: _in_turns(rng))
    asked_before = 0
    for number, (edges, questions) in enumerate(probe.plan(), 1):
        asked = sorted(islice(_spread_positions(edges, asked_before, rng), questions))
        asked_before += questions
        dealt = {at: next(weights[edges, bin_of((at + 0.5) / edges)]) for at in asked}
        told = [
            Edge(u, v, dealt.get(at) or rng.choice(WEIGHTS))
            for at, (u, v) in enumerate(_shuffled_pairs(edges, rng))
        ]
        graph = Graph.from_edges(told, name=f"Shuffled graph {number}")
        yield graph, [weight_question(graph, told[at]) for at in asked]


def weight_question(graph: Graph, edge: Edge) -> Question:
    """It also asks for the probabilities of each weight."""
    question = make_question(graph, "edge_weight", edge[:2])
    return replace(question, query=replace(question.query, options=tuple(map(str, WEIGHTS))))


def _in_turns(rng: random.Random) -> Iterator[int]:
    while True:
        yield from rng.sample(WEIGHTS, len(WEIGHTS))


def _shuffled_pairs(edges: int, rng: random.Random) -> list[list[str]]:
    pairs = list(nx.gnm_random_graph(node_count(edges), edges, seed=rng).edges)
    return [[str(node) for node in rng.sample(pair, 2)] for pair in rng.sample(pairs, edges)]


def _spread_positions(edges: int, first_bin: int, rng: random.Random) -> Iterator[int]:
    """Every position once, taken from the bins in turn."""
    bins = defaultdict(list)
    for at in rng.sample(range(edges), edges):
        bins[bin_of((at + 0.5) / edges)].append(at)
    start = first_bin % len(bins)
    turns = islice(cycle(bins[number] for number in sorted(bins)), start, start + len(bins))
    return (at for at in chain.from_iterable(zip_longest(*turns)) if at is not None)
