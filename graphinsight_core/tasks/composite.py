"""Tasks of several steps. Their plans are the paper's agent (section 4.3)."""

from collections.abc import Iterable, Sequence
from itertools import combinations, compress, permutations

from graphinsight_core.errors import InputError
from graphinsight_core.graphs.graph import Graph
from graphinsight_core.tasks.answers import Answer, pair
from graphinsight_core.tasks.macro import busiest_first, tied_with
from graphinsight_core.tasks.micro import (
    ask_common_neighbors,
    ask_neighbors,
    degree,
    edges_named,
    has_edge,
)
from graphinsight_core.tasks.query import Steps
from graphinsight_core.tasks.task import MAX_STEPS, Plan, Solution, task

_NODE_LIST = "List the answers in the format of '[1, 2, ...]'."
_EDGE_LIST = "List the answers in the format of '[(1, 2), (3, 4), ...]'."
_NOT_NEARER = "Note that the {k}-order {neighbors} do not include those of a lower order."
_ORDER = r"(?P<k>\d+) order neighbors"


def _as_pairs(graph: Graph, edges: Sequence[int]) -> Answer:
    return frozenset(pair(*graph.edges[n][:2], graph.directed) for n in edges)


def _ask_beyond(steps: Steps, nodes: Iterable[str]) -> frozenset[str]:
    return frozenset().union(*ask_neighbors(steps, nodes).values())


def _ask_each_pair(steps: Steps, *nodes: str) -> Answer:
    pairs = permutations(nodes, 2) if steps.vocabulary.directed else combinations(nodes, 2)
    return all(steps.ask(has_edge, pairs))


# fmt: off
@task(
    "Complete subgraph", "composite", "group", "yes_no",
    "Given the nodes [{nodes}], determine if they form a complete subgraph. "
    "List the answer directly in the format of 'Yes' or 'No'.",
    directed_wording="Given the nodes [{nodes}], determine if they form a complete subgraph, "
    "with an edge in each direction between every two of them. "
    "List the answer directly in the format of 'Yes' or 'No'.",
    paraphrases=r"(do|are) (@ )+(and @ )?(form )?(clique|complete subgraph)",
    plan=Plan(_ask_each_pair, "Ask about each pair; yes if every pair is an edge."),
)
def is_complete(graph: Graph, *nodes: str) -> Solution:
    links = [graph.between(u, v) for u, v in permutations(nodes, 2)]
    evidence = [n for joining in links for n in joining] if all(links) else graph.leaving_any(nodes)
    return Solution(all(links), evidence)


def _ask_top_second(steps: Steps, u: str) -> Answer | None:
    degrees = steps.of_each(degree, _ask_beyond(steps, _ask_beyond(steps, [u])) - {u})
    return max(degrees, key=lambda node: degrees[node], default=None)


@task(
    "Top neighbour's neighbour", "composite", "node", "node",
    "Given the node {u}, find the {neighbor}'s {neighbor} with the highest {degree}. "
    "List the answer directly as the node id.",
    prefill="The {neighbor}'s {neighbor} with the highest {degree} is node ", topic="degree",
    plan=Plan(_ask_top_second, "Ask for neighbours, then theirs, then degrees; take the highest."),
)
def top_second_neighbor(graph: Graph, u: str) -> Solution:
    first = graph.neighbors(u)
    second = {node for neighbor in first for node in graph.neighbors(neighbor)} - {u}
    if not second:
        raise InputError(f"Node {u!r} has no neighbour's neighbour to choose from.")
    best = busiest_first(graph, second)[0]
    return Solution(best, graph.leaving_any({u, *first, *second}), tied_with(graph, best, second))


def _ring(graph: Graph, centre: str, k: int) -> tuple[frozenset[str], set[str]]:
    """The nodes at distance exactly k, and those nearer."""
    ring = frozenset({centre})
    nearer: set[str] = set()
    for _ in range(min(k, len(graph.nodes))):
        nearer |= ring
        ring = frozenset(node for inner in ring for node in graph.neighbors(inner)) - nearer
    return ring, nearer


def _ask_ring(steps: Steps, u: str, k: int) -> frozenset[str]:
    ring, nearer = frozenset({u}), frozenset[str]()
    for _ in range(min(k, MAX_STEPS + 1)):
        nearer |= ring
        ring = _ask_beyond(steps, ring) - nearer
    return ring


@task(
    "Nodes k steps away", "composite", "node", "nodes",
    f"Given the node {{u}}, find all its {{k}}-order {{neighbors}}. {_NOT_NEARER} {_NODE_LIST}",
    prefill="The {k}-order {neighbors} of node {u} are [",
    paraphrases=rf"{_ORDER} of @", topic="neighbors", default_k=2,
    plan=Plan(_ask_ring, "Ask for neighbours, then theirs, k times; drop nodes reached before."),
)
def k_order_neighbors(graph: Graph, u: str, k: int) -> Solution:
    ring, nearer = _ring(graph, u, k)
    return Solution(ring, graph.leaving_any(nearer))


@task(
    "Nodes k steps from both", "composite", "pair", "nodes",
    "Given nodes {u} and {v}, find all common {k}-order {neighbors}. "
    f"{_NOT_NEARER} {_NODE_LIST}",
    prefill="The common {k}-order {neighbors} of node {u} and node {v} are [",
    paraphrases=rf"common {_ORDER} of @ and @", topic="neighbors", default_k=2,
    plan=Plan(
        lambda steps, u, v, k: _ask_ring(steps, u, k) & _ask_ring(steps, v, k),
        "Ask for the nodes that are k steps from each node; keep those in both lists.",
    ),
)
def common_k_order_neighbors(graph: Graph, u: str, v: str, k: int) -> Solution:
    (around_u, nearer_u), (around_v, nearer_v) = _ring(graph, u, k), _ring(graph, v, k)
    return Solution(around_u & around_v, graph.leaving_any(nearer_u | nearer_v))


@task(
    "Neighbours linked to a node", "composite", "pair", "nodes",
    "Given the node {u}, find its neighbors that are directly connected to node {v}. " + _NODE_LIST,
    directed_wording="Given the node {u}, find its out-neighbors that have an edge to node {v}. "
    + _NODE_LIST,
    prefill="The {neighbors} of node {u} that are directly connected to node {v} are [",
    paraphrases=r"(which )?neighbors of @ (that )?are (directly )?connected to @",
    topic="neighbors",
    plan=Plan(
        lambda steps, u, v: _ask_beyond(steps, [u]) & ask_neighbors(steps, [v], inward=True)[v],
        "Ask for each node's neighbours; keep those in both lists.",
    ),
)
def neighbors_linked_to(graph: Graph, u: str, v: str) -> Solution:
    linked = frozenset(node for node in graph.neighbors(u) if v in graph.neighbors(node))
    return Solution(linked, [*graph.leaving(u), *graph.incident[v]])


@task(
    "Common neighbours of an edge", "composite", "edge", "nodes",
    "Given the edge ({u}, {v}), find all common {neighbors} of its two end nodes. " + _NODE_LIST,
    prefill="The common {neighbors} of node {u} and node {v} are [",
    paraphrases=r"common neighbors of (edge @ (- )?@|@ and @)"
    r"|(which|what) neighbors do @ and @ (have in common|share)", topic="neighbors",
    plan=Plan(ask_common_neighbors, "Ask for each end's neighbours; keep those in both lists."),
)
def edge_common_neighbors(graph: Graph, u: str, v: str) -> Solution:
    edges_named(graph, u, v)
    return Solution(graph.neighbors(u) & graph.neighbors(v), graph.leaving_any((u, v)))


def _ask_touching(steps: Steps, u: str, v: str) -> Answer:
    outward, inward = ask_neighbors(steps, [u, v]), ask_neighbors(steps, [u, v], inward=True)
    edges = [(u, v), *((end, node) for end in outward for node in outward[end])]
    edges += [(node, end) for end in inward for node in inward[end]]
    if steps.vocabulary.self_loops:
        loops = [(u, u), (v, v)]
        edges += compress(loops, steps.ask(has_edge, loops))
    return frozenset(pair(*edge, steps.vocabulary.directed) for edge in edges)


@task(
    "Edges touching an edge", "composite", "edge", "edges",
    "Given the edge ({u}, {v}), find all edges connected to it. " + _EDGE_LIST,
    directed_wording="Given the edge ({u}, {v}), find all edges that enter or leave either of "
    "its nodes, each as (source, target). " + _EDGE_LIST,
    prefill="The edges connected to the edge ({u}, {v}) are [",
    paraphrases=r"(which )?edges (are )?(connected to|touch(ing)?) edge @ (- )?@",
    plan=Plan(_ask_touching, "Ask for each end's neighbours; join each to that end."),
)
def connected_edges(graph: Graph, u: str, v: str) -> Solution:
    edges_named(graph, u, v)
    touching = [*graph.incident[u], *graph.incident[v]]
    return Solution(_as_pairs(graph, touching), touching)


def _ask_pairs_around(steps: Steps, u: str) -> Answer:
    around = _ask_beyond(steps, [u])
    return frozenset(
        pair(node, other, steps.vocabulary.directed)
        for node, others in ask_neighbors(steps, around).items()
        for other in others & around
    )


@task(
    "Linked pairs of neighbours", "composite", "node", "edges",
    "Given the node {u}, find all connected pairs among its neighbors. " + _EDGE_LIST,
    directed_wording="Given the node {u}, find all edges between two of its out-neighbors, "
    "each as (source, target). " + _EDGE_LIST,
    prefill="The connected pairs among the {neighbors} of node {u} are [",
    paraphrases=r"connected pairs among (neighbors of @|@ neighbors)", topic="neighbors",
    plan=Plan(
        _ask_pairs_around, "Ask for the neighbours, then theirs; keep the links that stay inside."
    ),
)
def neighbor_pairs(graph: Graph, u: str) -> Solution:
    around = graph.neighbors(u)
    among = [
        number
        for node in around
        for other in graph.neighbors(node) & around
        for number in graph.between(node, other)
    ]
    return Solution(_as_pairs(graph, among), [*graph.leaving(u), *among])
