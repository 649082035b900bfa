"""The graph type."""

import hashlib
import json
import math
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain
from numbers import Integral
from typing import Any, NamedTuple

import networkx as nx
import numpy as np
from numpy.typing import NDArray

from graphinsight_core.errors import InputError


class _Triple(NamedTuple):
    source: str
    target: str
    weight: float | None = None


class Edge(_Triple):
    """As a tuple it is (source, target, weight), with or without a `relation` or a `description`.

    >>> source, target, weight = edge = Edge("otter", "perch", relation="eats")
    >>> edge.relation, edge == Edge("otter", "perch", relation="fears")
    ('eats', False)
    """

    __slots__ = ()
    relation: str | None = None
    description: str | None = None

    def __new__(
        cls, source: str, target: str, weight: float | None = None, relation: str | None = None
    ) -> "Edge":
        if relation is None:
            return tuple.__new__(Edge, (source, target, weight))
        edge = tuple.__new__(_Labelled, (source, target, weight))
        edge.relation = relation
        return edge

    def described(self, description: str | None) -> "Edge":
        """The same edge with a sentence or more about it, as GraphRAG and LightRAG write them."""
        if not description:
            return Edge(self.source, self.target, self.weight, self.relation)
        edge = tuple.__new__(_Labelled, self)
        edge.relation, edge.description = self.relation, description
        return edge

    def reversed(self) -> "Edge":
        edge = Edge(self.target, self.source, self.weight, self.relation)
        return edge.described(self.description) if self.description else edge

    def other_end(self, node: str) -> str:
        return self.target if self.source == node else self.source


class _Labelled(Edge):
    """A class apart, so that the millions of plain edges need no room for words."""

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Edge):
            return tuple.__eq__(self, other) is True
        same_words = (self.relation, self.description) == (other.relation, other.description)
        return same_words and tuple.__eq__(self, other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = tuple.__hash__

    def __repr__(self) -> str:
        edge = f"{repr(Edge(*self))[:-1]}, relation={self.relation!r})"
        return f"{edge}.described({self.description!r})" if self.description else edge

    def __reduce__(self) -> tuple[Any, ...]:
        if self.description:
            return Edge.described, (self.described(None), self.description)
        return Edge, (*self, self.relation)

    def _replace(self, **changes: Any) -> Edge:  # type: ignore[override]
        changes.setdefault("relation", self.relation)
        return Edge(**self._asdict() | changes).described(self.description)


class _Adjacency(NamedTuple):
    """What can be reached from one node."""

    edges_to: dict[str, list[int]]  # by the node at their other end
    neighbors: frozenset[str]


@dataclass(frozen=True)
class Graph:
    """Uniquely named nodes, and edges in the order that the source gave them.

    Edges may be parallel or self-loops. Either every edge has a weight or none has. `types` has
    each node's type, with "" for none, or is empty; and so has `descriptions`.
    Elsewhere an edge is known by its index in `edges`, which tells parallel edges apart.
    Graphs key caches, so equal graphs are equal in every field, `name` included.
    """

    nodes: tuple[str, ...]
    edges: tuple[Edge, ...]
    directed: bool = False
    name: str = "graph"
    types: tuple[str, ...] = ()
    descriptions: tuple[str, ...] = ()
    importance: tuple[float, ...] = ()  # of each node, where the user's own measure has ranked them

    @classmethod
    def from_edges(
        cls,
        edges: Iterable[Edge],
        *,
        nodes: Iterable[str] = (),
        directed: bool = False,
        name: str = "graph",
        types: Mapping[str, str] | None = None,
    ) -> "Graph":
        """Build a graph from its edges; `nodes` need only name those that no edge touches.

        >>> Graph.from_edges([Edge("a", "b")], nodes=["c"]).nodes
        ('c', 'a', 'b')
        """
        edges = tuple(edges)
        ends = chain.from_iterable(edge[:2] for edge in edges)
        names = tuple(dict.fromkeys(chain(nodes, ends)))
        return cls(names, edges, directed, name, by_node(names, types.get) if types else ())

    @classmethod
    def from_networkx(
        cls,
        network: Any,
        *,
        weight: str | None = "weight",
        relation: str | None = "relation",
        node_type: str | None = "type",
        description: str | None = "description",
    ) -> "Graph":
        """Any kind of networkx graph, in its own order, with `str(node)` as each node's name.

        `weight` names the edges' attribute; None leaves the weights out. If only some edges have
        it, the others weigh 1, as in networkx, with a warning. `relation`, `node_type` and
        `description` name those attributes likewise.

        >>> Graph.from_networkx(nx.path_graph(2)).edges
        (Edge(source='0', target='1', weight=None),)
        """
        if not isinstance(network, nx.Graph):
            raise InputError(f"A networkx graph is needed, not a {type(network).__name__}.")
        names = {node: str(node) for node in network}
        if not names:
            raise InputError("The graph has no nodes.")
        if twice := [name for name, count in Counter(names.values()).items() if count > 1]:
            raise InputError(f"Two nodes are both written {twice[0]!r}. Relabel one of them.")
        blank = sum(data.get(weight) is None for *_, data in network.edges(data=True))
        is_weighted = blank < network.number_of_edges()
        if blank and is_weighted:
            warnings.warn(f"Edges with no {weight!r} were given 1: {blank:,}.", stacklevel=2)
        edges = []
        for u, v, data in network.edges(data=True):
            amount = _weight(names[u], names[v], data.get(weight)) if is_weighted else None
            edge = Edge(names[u], names[v], amount, _attribute(data, relation) or None)
            edges.append(edge.described(_attribute(data, description)))
        nodes, name = tuple(names.values()), str(network.name or "graph")
        about = {names[node]: data for node, data in network.nodes(data=True)}
        types = by_node(nodes, lambda node: _attribute(about[node], node_type))
        descriptions = by_node(nodes, lambda node: _attribute(about[node], description))
        return cls(nodes, tuple(edges), network.is_directed(), name, types, descriptions)

    def part(self, nodes: Iterable[str], edges: Iterable[Edge], name: str) -> "Graph":
        """A graph of some of these nodes and edges, with their types and descriptions."""
        nodes = tuple(nodes)
        types, descriptions = by_node(nodes, self.type_of), by_node(nodes, self.description_of)
        return Graph(nodes, tuple(edges), self.directed, name, types, descriptions)

    def __repr__(self) -> str:
        return f"<Graph {self.name!r}: {len(self.nodes)} nodes, {len(self.edges)} edges>"

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        # A tuple of a million edges would be hashed afresh at each look into a cache.
        return hash((self.nodes, self.edges, self.directed))

    @cached_property
    def fingerprint(self) -> str:
        """Names the content, the same in every process."""
        content: list[Any] = [self.nodes, self.edges, self.directed]
        if self.relations or self.types:
            content += [[edge.relation for edge in self.edges], self.types]
        if self.descriptions or self.edge_descriptions:
            content.append({"nodes": self.descriptions, "edges": self.edge_descriptions})
        return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:16]

    @property
    def weighted(self) -> bool:
        return bool(self.edges) and self.edges[0].weight is not None

    @cached_property
    def relations(self) -> tuple[str, ...]:
        """The distinct ones, sorted."""
        return tuple(sorted(filter(None, {edge.relation for edge in self.edges}), key=name_order))

    @cached_property
    def edge_descriptions(self) -> tuple[str, ...]:
        """Each edge's, with "" for none; or empty, if no edge has one."""
        if not any(edge.description for edge in self.edges):
            return ()
        return tuple(edge.description or "" for edge in self.edges)

    def description_of(self, node: str) -> str:
        return self.descriptions[self.index[node]] if self.descriptions else ""

    def type_of(self, node: str) -> str:
        return self.types[self.index[node]] if self.types else ""

    @cached_property
    def index(self) -> dict[str, int]:
        """Each node's place in `nodes`."""
        return {node: place for place, node in enumerate(self.nodes)}

    @cached_property
    def ends(self) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """The places of every edge's source and of its target."""
        index = self.index
        sources = np.array([index[edge.source] for edge in self.edges], dtype=np.intp)
        targets = np.array([index[edge.target] for edge in self.edges], dtype=np.intp)
        return sources, targets

    @cached_property
    def incident(self) -> dict[str, list[int]]:
        """The edges that touch each node, in either direction; a self-loop is listed once."""
        touching: dict[str, list[int]] = {node: [] for node in self.nodes}
        for number, (source, target, _) in enumerate(self.edges):
            touching[source].append(number)
            if target != source:
                touching[target].append(number)
        return touching

    @cached_property
    def isolated(self) -> tuple[str, ...]:
        touches = np.bincount(np.concatenate(self.ends), minlength=len(self.nodes))
        return tuple(self.nodes[place] for place in np.flatnonzero(touches == 0))

    @cached_property
    def self_loops(self) -> int:
        sources, targets = self.ends
        return int((sources == targets).sum())

    @cached_property
    def parallel_edges(self) -> int:
        """How many edges repeat the ends of an earlier one."""
        first, second = self.ends if self.directed else np.sort(self.ends, axis=0)
        return len(self.edges) - len(np.unique(first * len(self.nodes) + second))

    @cached_property
    def degrees(self) -> dict[str, int]:
        """Out-degree if directed. Parallel edges count, and an undirected self-loop twice."""
        counted = self.ends[0] if self.directed else np.concatenate(self.ends)
        counts = np.bincount(counted, minlength=len(self.nodes))
        return dict(zip(self.nodes, counts.tolist(), strict=True))

    def leaving(self, node: str) -> list[int]:
        """The edges that can be followed from a node."""
        if not self.directed:
            return list(self.incident[node])
        return [n for n in self.incident[node] if self.edges[n].source == node]

    def leaving_any(self, nodes: Iterable[str]) -> list[int]:
        return [edge for node in nodes for edge in self.leaving(node)]

    def between(self, source: str, target: str) -> list[int]:
        return list(self._adjacency(source).edges_to.get(target, ()))

    def neighbors(self, node: str) -> frozenset[str]:
        """Out-neighbours if directed. A node is not its own neighbour."""
        return self._adjacency(node).neighbors

    def _adjacency(self, node: str) -> _Adjacency:
        """Worked out once for each node asked about, since most questions come back to a hub."""
        if node not in self._adjacencies:
            edges_to: dict[str, list[int]] = {}
            for number in self.leaving(node):
                edges_to.setdefault(self.edges[number].other_end(node), []).append(number)
            self._adjacencies[node] = _Adjacency(edges_to, frozenset(edges_to.keys() - {node}))
        return self._adjacencies[node]

    @cached_property
    def _adjacencies(self) -> dict[str, _Adjacency]:
        return {}


def by_node(nodes: Iterable[str], text_of: Callable[[str], str | None]) -> tuple[str, ...]:
    """Types or descriptions as a graph holds them: one for each node, or none at all."""
    found = tuple(text_of(node) or "" for node in nodes)
    return found if any(found) else ()


def _attribute(data: Mapping[Any, Any], key: str | None) -> str:
    return "" if data.get(key) is None else str(data[key])


def _weight(source: str, target: str, value: Any) -> float:
    with suppress(TypeError, ValueError, OverflowError):
        if math.isfinite(weight := 1.0 if value is None else float(value)):
            return int(value) if isinstance(value, Integral) else weight
    raise InputError(f"The weight from {source!r} to {target!r} is not a number: {value!r:.40}.")


@lru_cache(maxsize=2**15)
def name_order(name: str) -> tuple[bool, float, str]:
    """A sort key that puts numbers first, numerically.

    >>> sorted(["b", "10", "9"], key=name_order)
    ['9', '10', 'b']
    """
    is_number = name.removeprefix("-").replace(".", "", 1).isdecimal()
    return (not is_number, float(name) if is_number else 0.0, name)


def format_number(value: float) -> str:
    """Write a number in full, a whole one without its ".0"."""
    return repr(float(value)).removesuffix(".0")
