"""Well-known graphs, by name."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from itertools import combinations

import networkx as nx

from graphinsight_core.errors import InputError
from graphinsight_core.graphs.graph import Edge, Graph


def _edges_of(network: nx.Graph) -> list[Edge]:
    return [Edge(str(u), str(v), weight) for u, v, weight in network.edges(data="weight")]


def _paper_example() -> list[Edge]:
    pairs = [*combinations(range(7), 2), *combinations(range(7, 14), 2)]
    weights = "443535455213124215315" + "353244333324253433155"
    return [Edge(str(u), str(v), int(w)) for (u, v), w in zip(pairs, weights, strict=True)]


@dataclass(frozen=True)
class Sample:
    label: str
    about: str
    edges: Callable[[], list[Edge]]


SAMPLES = {
    "karate": Sample(
        "Karate club",
        "Friendships in a university karate club, from Zachary (1977). A weight counts the "
        "settings in which two members met.",
        lambda: _edges_of(nx.karate_club_graph()),
    ),
    "les_miserables": Sample(
        "Les Misérables",
        "Characters of Victor Hugo's novel, from Knuth (1993). A weight counts how often two "
        "appear together.",
        lambda: _edges_of(nx.les_miserables_graph()),
    ),
    "paper": Sample(
        "The paper's example",
        "Two cliques of seven nodes, from Appendix H of the GraphInsight paper (Cao et al.).",
        _paper_example,
    ),
}


@cache
def sample_graph(name: str) -> Graph:
    """One of "karate", "les_miserables" and "paper"."""
    if name not in SAMPLES:
        raise InputError(f"No sample is called {name!r}: {', '.join(SAMPLES)}.")
    return Graph.from_edges(SAMPLES[name].edges(), name=SAMPLES[name].label)
