"""Well-known graphs, by name."""

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, partial
from itertools import combinations, product

import networkx as nx

from graphinsight_core.errors import InputError
from graphinsight_core.graphs.graph import Edge, Graph


def _edges_of(network: nx.Graph) -> list[Edge]:
    return [Edge(str(u), str(v), weight) for u, v, weight in network.edges(data="weight")]


def _paper_example() -> list[Edge]:
    pairs = [*combinations(range(7), 2), *combinations(range(7, 14), 2)]
    weights = "443535455213124215315" + "353244333324253433155"
    return [Edge(str(u), str(v), int(w)) for (u, v), w in zip(pairs, weights, strict=True)]


_INVENTED = {
    "island": "Orvane Tessory Ulbrack Mirrowen Skelda",
    "town": "Brindlow Caskerry Dunmarl Eskvane Farrowick Gelmouth Hathrin Jorrowby Kestwold "
    "Lunnock Merrowdeep Nethercask",
    "boat": "Quillet Rennock Sarrow Tindrel Umbrin Vessary Wendrel Yarrick Zennet Ashmer Bellick "
    "Corrin Dovrel Emmerin",
    "goods": "fenwool glassmoss saltreed tarnhoney bluecork emberleaf rimesilk duskamber",
}
_TYPES = {name: kind for kind, names in _INVENTED.items() for name in names.split()}


def _checksum(*words: object) -> int:
    """It takes the place of a random generator, and unlike one is the same in every Python."""
    return int(hashlib.sha256(" ".join(map(str, words)).encode()).hexdigest(), 16)


def _roads() -> list[Edge]:
    """Towns on a grid, joined to a few of the nearest. No subgraph is too big for an end."""
    spots = sorted(product(range(9), range(6)), key=_checksum)
    near = [
        (u, spots.index(to))
        for u, (x, y) in enumerate(spots)
        for to in ((x + 1, y), (x, y + 1), (x + 1, y + 1))
        if to in spots
    ]
    roads: list[tuple[int, int]] = []
    for ends in sorted(near, key=_checksum):
        if len(roads) < 90 and all(sum(town in road for road in roads) < 5 for town in ends):
            roads.append(ends)
    return [Edge(str(u), str(v), 1 + _checksum(u, v) % 9) for u, v in sorted(roads)]


def _archipelago() -> list[Edge]:
    facts = []
    for subjects, relation, objects, fewest, most in (
        ("town", "lies_on", "island", 1, 1),
        ("town", "makes", "goods", 1, 2),
        ("town", "buys_from", "town", 1, 3),
        ("boat", "built_in", "town", 1, 1),
        ("boat", "calls_at", "town", 1, 3),
        ("boat", "carries", "goods", 1, 2),
        ("goods", "named_after", "island", 1, 1),
    ):
        for subject in _INVENTED[subjects].split():
            others = [name for name in _INVENTED[objects].split() if name != subject]
            others.sort(key=partial(_checksum, subject, relation))
            count = fewest + _checksum(subject, relation) % (most - fewest + 1)
            facts += [Edge(subject, other, relation=relation) for other in others[:count]]
    return sorted(facts, key=lambda fact: _checksum(fact.source, fact.relation, fact.target))


@dataclass(frozen=True)
class Example:
    label: str
    about: str
    edges: Callable[[], list[Edge]]
    directed: bool = False
    types: Mapping[str, str] | None = None


FIRST_EXAMPLE = "roads"
FIRST_NODES = ("24", "39")  # picked: the default model's methods disagree on this road's weight
EXAMPLES = {
    "roads": Example(
        "An invented road map",
        "Numbered towns and the roads between them. A weight is a road's length.",
        _roads,
    ),
    "karate": Example(
        "Karate club",
        "Friendships in a university karate club, from Zachary (1977). A weight counts the "
        "settings in which two members met.",
        lambda: _edges_of(nx.karate_club_graph()),
    ),
    "les_miserables": Example(
        "Les Misérables",
        "Characters of Victor Hugo's novel, from Knuth (1993). A weight counts how often two "
        "appear together.",
        lambda: _edges_of(nx.les_miserables_graph()),
    ),
    "paper": Example(
        "The paper's example",
        "Two fully linked groups of seven nodes, from Appendix H of the GraphInsight paper.",
        _paper_example,
    ),
    "archipelago": Example(
        "An invented archipelago",
        "A knowledge graph of islands, towns, boats and goods. All of it is made up, so no model "
        "knows an answer already.",
        _archipelago,
        directed=True,
        types=_TYPES,
    ),
}


@cache
def example_graph(name: str) -> Graph:
    if name not in EXAMPLES:
        raise InputError(f"No example is called {name!r}: {', '.join(EXAMPLES)}.")
    example = EXAMPLES[name]
    return Graph.from_edges(
        example.edges(), directed=example.directed, name=example.label, types=example.types
    )
