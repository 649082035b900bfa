"""Seeded random graphs."""

import math
import random
from collections.abc import Callable
from dataclasses import dataclass

import networkx as nx

from graphinsight_core.errors import InputError
from graphinsight_core.graphs.graph import Edge, Graph

MAX_NODES = 5000
MAX_DEGREE = 30
MAX_EXTRA_EDGES = 1000

Pair = tuple[int, int]


def _erdos_renyi(nodes: int, degree: int, rng: random.Random) -> nx.Graph:
    return nx.gnm_random_graph(nodes, nodes * degree // 2, seed=rng)


def _barabasi_albert(nodes: int, degree: int, rng: random.Random) -> nx.Graph:
    return nx.barabasi_albert_graph(nodes, max(1, degree // 2), seed=rng)


def _small_world(nodes: int, degree: int, rng: random.Random) -> nx.Graph:
    return nx.watts_strogatz_graph(nodes, max(2, degree), 0.15, seed=rng)


def _communities(nodes: int, degree: int, rng: random.Random) -> nx.Graph:
    sizes = _even_split(nodes, max(2, round(math.sqrt(nodes) / 2)) if nodes > 3 else 1)
    # Nine in ten of a node's edges stay inside its community.
    inside = min(1.0, 0.9 * degree / max(1, sizes[0] - 1))
    across = min(1.0, 0.1 * degree / max(1, nodes - sizes[0]))
    return nx.random_partition_graph(sizes, inside, across, seed=rng)


def _tree(nodes: int, degree: int, rng: random.Random) -> nx.Graph:
    return nx.random_labeled_tree(nodes, seed=rng)


def _grid(nodes: int, degree: int, rng: random.Random) -> nx.Graph:
    width = math.ceil(math.sqrt(nodes))
    across = [(n, n + 1) for n in range(nodes - 1) if (n + 1) % width]
    return nx.Graph(across + [(n, n + width) for n in range(nodes - width)])


def _cliques(nodes: int, degree: int, rng: random.Random) -> nx.Graph:
    chain = nx.Graph()
    for size in _even_split(nodes, max(1, round(nodes / (degree + 1)))):
        first = len(chain)
        chain.update(nx.complete_graph(range(first, first + size)))
        if first:
            chain.add_edge(first - 1, first)
    return chain


@dataclass(frozen=True)
class Family:
    label: str
    about: str
    build: Callable[[int, int, random.Random], nx.Graph]


FAMILIES = {
    "erdos_renyi": Family("Erdős–Rényi", "Every pair is equally likely an edge.", _erdos_renyi),
    "barabasi_albert": Family("Barabási–Albert", "A few hubs hold most edges.", _barabasi_albert),
    "small_world": Family("Small world", "A ring with some shortcuts.", _small_world),
    "communities": Family("Communities", "Dense groups, loosely linked.", _communities),
    "tree": Family("Tree", "Connected, with no cycle.", _tree),
    "grid": Family("Grid", "Rows and columns of nodes.", _grid),
    "cliques": Family("Cliques", "A chain of fully linked groups.", _cliques),
}


@dataclass(frozen=True)
class Recipe:
    """All that decides a generated graph. `degree` is the mean degree aimed at."""

    family: str = "barabasi_albert"
    nodes: int = 40
    degree: int = 4
    seed: int = 1
    weighted: bool = True
    directed: bool = False
    self_loops: int = 0
    parallel_edges: int = 0
    parts: int = 1

    def __post_init__(self) -> None:
        if self.family not in FAMILIES:
            raise InputError(f"No graph family is called {self.family!r}: {', '.join(FAMILIES)}.")
        for what, value, least, most in (
            ("number of nodes", self.nodes, 2, MAX_NODES),
            ("mean degree", self.degree, 1, MAX_DEGREE),
            ("seed", self.seed, 0, 2**32),
            ("number of self-loops", self.self_loops, 0, MAX_EXTRA_EDGES),
            ("number of parallel edges", self.parallel_edges, 0, MAX_EXTRA_EDGES),
            ("number of parts", self.parts, 1, self.nodes // 2),
        ):
            if not least <= value <= most:
                raise InputError(f"The {what} must be from {least} to {most}, not {value}.")


def generate(recipe: Recipe) -> Graph:
    """The graph of a recipe: nodes named from 0, edges sorted, weights from 1 to 5.

    >>> len(generate(Recipe("tree", nodes=10, parts=2)).edges)
    8
    """
    rng = random.Random(recipe.seed)
    pairs = _simple_pairs(recipe, rng) or [(0, 1)]  # with no edge there is nothing to describe
    if recipe.directed:
        pairs = [(u, v) if rng.random() < 0.5 else (v, u) for u, v in pairs]
    repeats = rng.choices(pairs, k=recipe.parallel_edges)
    loops = [(node, node) for node in rng.choices(range(recipe.nodes), k=recipe.self_loops)]
    edges = tuple(
        Edge(str(u), str(v), rng.randint(1, 5) if recipe.weighted else None)
        for u, v in sorted(pairs + repeats + loops)
    )
    name = f"{FAMILIES[recipe.family].label}, seed {recipe.seed}"
    return Graph(tuple(map(str, range(recipe.nodes))), edges, recipe.directed, name)


def _simple_pairs(recipe: Recipe, rng: random.Random) -> list[Pair]:
    pairs: list[Pair] = []
    first = 0
    for size in _even_split(recipe.nodes, recipe.parts):
        part = FAMILIES[recipe.family].build(size, min(recipe.degree, size - 1), rng)
        pairs += sorted((first + min(edge), first + max(edge)) for edge in part.edges)
        first += size
    return pairs


def _even_split(total: int, parts: int) -> list[int]:
    return [total // parts + (part < total % parts) for part in range(parts)]
