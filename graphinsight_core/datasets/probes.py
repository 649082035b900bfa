"""Probes: questions about facts at known places in a shuffled text, to measure a model's curve."""

import math
import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain, cycle, islice, zip_longest
from typing import Literal

import networkx as nx

from graphinsight_core.datasets.sample import Sample, Source, check_range, check_size
from graphinsight_core.errors import InputError
from graphinsight_core.graphs.graph import Edge, Graph
from graphinsight_core.methods.curve import bin_of
from graphinsight_core.tasks.micro import edge_weight
from graphinsight_core.tasks.query import word
from graphinsight_core.tasks.questions import Question, make_question

SHORTEST, LONGEST = 10, 5000  # edges
MAX_PROBE_QUESTIONS, MAX_PROBE_GRAPHS, MAX_LENGTHS = 20_000, 500, 8
PROBE_QUESTIONS = {
    "weight": "a weight, as its sentence is written",
    "swapped": "a weight, with its two nodes swapped",
    "neighbors": "a node's neighbours",
    "paraphrased": "a weight, with its nodes' numbers in words",
}
_UNITS = (
    *("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"),
    *("eleven", "twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen"),
    "nineteen",
)
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
MOST_TRIES = 4
WEIGHTS = (1, 2, 3, 4, 5)
CHANCE = 1 / len(WEIGHTS)


@dataclass(frozen=True)
class Probe(Source):
    """`questions` and `graphs` are for each of the lengths in `edges`."""

    gives_curve = True
    edges: tuple[int, ...] = (100,)
    questions: int = 400
    graphs: int = 8
    asks: str = "weight"  # one of PROBE_QUESTIONS
    earlier_tries: int = 0  # the probes before this one that were too easy or too hard
    seed: int = 0
    own_graph: str = ""  # the fingerprint of the user's graph, if it takes the random ones' place
    kind: Literal["probe"] = "probe"

    def __post_init__(self) -> None:
        if self.asks not in PROBE_QUESTIONS:
            raise InputError(f"No probe asks for {self.asks!r}: {', '.join(PROBE_QUESTIONS)}.")
        check_range("number of lengths", len(self.edges), 1, MAX_LENGTHS)
        for edges in self.edges:
            check_range("number of edges", edges, SHORTEST, LONGEST)
        check_range("number of questions", self.questions, 1, MAX_PROBE_QUESTIONS)
        check_range("number of graphs", self.graphs, 1, MAX_PROBE_GRAPHS)
        check_range("number of earlier tries", self.earlier_tries, 0, MOST_TRIES - 1)
        check_range("seed", self.seed, 0, 2**32)

    @property
    def tasks(self) -> tuple[str, ...]:  # type: ignore[override]
        return ("neighbors" if self.asks == "neighbors" else "edge_weight",)

    @property
    def most_samples(self) -> int:
        return self.questions * len(set(self.edges))

    @property
    def details(self) -> dict[str, str]:
        return {
            "graph": f"your own ({self.own_graph})" if self.own_graph else "random",
            "edges": ", ".join(map(str, self.edges)),
            "each length": f"{self.questions:,} questions on {self.graphs:,} graphs",
            "asks for": PROBE_QUESTIONS[self.asks],
            "seed": str(self.seed),
        }

    def plan(self) -> list[tuple[int, int]]:
        """Each graph's edges and questions. No fact is asked twice, so graphs may be added.

        >>> Probe((100, 10), questions=25, graphs=2).plan()
        [(100, 13), (100, 12), (10, 9), (10, 8), (10, 8)]
        """
        planned = []
        for edges in dict.fromkeys(self.edges):
            most = edges // 3 if self.asks == "neighbors" else edges
            count = max(min(self.graphs, self.questions), math.ceil(self.questions / most))
            planned += [(edges, len(range(n, self.questions, count))) for n in range(count)]
        return planned

    def on_own_graph(self, graph: Graph) -> "Probe":
        check_size(graph)
        return replace(self, edges=(len(graph.edges),), own_graph=graph.fingerprint)

    def samples(self, given: Sequence[Graph] = ()) -> Iterator[Sample]:
        """Each graph is in a random order, so what a sentence says is independent of its place.

        The graphs are random, or are all the given one, which is lent weights if it has none.
        """
        own = given[0] if given else None
        if own and own.directed and self.asks == "swapped":
            raise InputError("The ends of a directed edge cannot be swapped.")
        if own and self.asks == "paraphrased":
            raise InputError("Only the numbered nodes of random graphs can be paraphrased.")
        rng = random.Random(f"probe {self.seed}")
        # Each bin gets each weight equally often, so that a favourite digit scores chance in all.
        weights: dict[tuple[int, int], Iterator[int]] = defaultdict(lambda: _in_turns(rng))
        asked_before = 0
        for number, (edges, count) in enumerate(self.plan(), 1):
            places = sorted(islice(_spread_positions(edges, asked_before, rng), count))
            asked_before += count
            dealt = {at: next(weights[edges, bin_of((at + 0.5) / edges)]) for at in places}
            shuffled = rng.sample(own.edges, edges) if own else _shuffled_pairs(edges, rng)
            written = tuple(
                edge._replace(weight=dealt.get(at) or rng.choice(WEIGHTS))
                if edge.weight is None
                else edge
                for at, edge in enumerate(shuffled)
            )
            graph = replace(own, edges=written) if own else Graph.from_edges(written)
            graph = replace(graph, name=f"Shuffled graph {number}")
            for question in self._questions(graph, places, rng):
                yield Sample(graph, question)

    def _questions(self, graph: Graph, places: list[int], rng: random.Random) -> list[Question]:
        if self.asks == "neighbors":
            linked = [node for node in graph.nodes if graph.neighbors(node)]
            nodes = rng.sample(linked, min(len(places), len(linked)))
            return [make_question(graph, "neighbors", [node]) for node in nodes]
        # A parallel edge is left out, since its weight stands in more places than one.
        asked = (graph.edges[at] for at in places)
        edges = [edge for edge in asked if len(graph.between(edge.source, edge.target)) == 1]
        if self.asks == "swapped":
            edges = [Edge(edge.target, edge.source) for edge in edges]
        questions = [weight_question(graph, edge) for edge in edges]
        return [*map(_paraphrased, questions)] if self.asks == "paraphrased" else questions


def probe_of(source: Source) -> Probe:
    """For the code that draws curves, which is given only the runs that give one."""
    if not isinstance(source, Probe):
        raise InputError("This run does not measure a curve.")
    return source


def weight_question(graph: Graph, edge: Edge) -> Question:
    """It also asks for the probabilities of each weight, where every one is a single digit."""
    question = make_question(graph, "edge_weight", edge[:2])
    return replace(question, query=replace(question.query, options=_digits_of(graph)))


def _paraphrased(question: Question) -> Question:
    """No name in it is written as the description writes it, so matching names cannot help."""
    query = question.query
    worded = word(query.vocabulary, edge_weight, [_in_words(int(node)) for node in query.nodes])
    return replace(question, query=replace(query, text=worded.text, prefill=worded.prefill))


def _in_words(number: int) -> str:
    """
    >>> _in_words(37), _in_words(1200)
    ('thirty-seven', 'twelve hundred')
    """
    if number < len(_UNITS):
        return _UNITS[number]
    if number < 100:
        return f"{_TENS[number // 10 - 2]}-{_UNITS[number % 10]}".removesuffix("-zero")
    return f"{_in_words(number // 100)} hundred {_in_words(number % 100)}".removesuffix(" zero")


@lru_cache(maxsize=1)
def _digits_of(graph: Graph) -> tuple[str, ...]:
    weights = {edge.weight for edge in graph.edges} | {*WEIGHTS}
    return tuple(str(n) for n in range(10) if n in weights) if weights <= {*range(10)} else ()


def _in_turns(rng: random.Random) -> Iterator[int]:
    while True:
        yield from rng.sample(WEIGHTS, len(WEIGHTS))


def _shuffled_pairs(edges: int, rng: random.Random) -> list[Edge]:
    pairs = list(nx.gnm_random_graph(max(8, round(0.4 * edges)), edges, seed=rng).edges)
    return [
        Edge(str(u), str(v)) for u, v in (rng.sample(pair, 2) for pair in rng.sample(pairs, edges))
    ]


def _spread_positions(edges: int, first_bin: int, rng: random.Random) -> Iterator[int]:
    """Every position once, taken from the bins in turn."""
    bins = defaultdict(list)
    for at in rng.sample(range(edges), edges):
        bins[bin_of((at + 0.5) / edges)].append(at)
    start = first_bin % len(bins)
    turns = islice(cycle(bins[number] for number in sorted(bins)), start, start + len(bins))
    return (at for at in chain.from_iterable(zip_longest(*turns)) if at is not None)
