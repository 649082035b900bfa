"""A question without its truth: all that may reach whatever answers it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from graphinsight_core.graphs.graph import Graph
from graphinsight_core.tasks.names import Names
from graphinsight_core.tasks.table import Task


@dataclass(frozen=True)
class Vocabulary:
    """What it takes to word a question and read its reply. It holds no edge."""

    names: Names
    directed: bool
    self_loops: bool
    parallel_edges: bool


@lru_cache(maxsize=4)
def vocabulary_of(graph: Graph) -> Vocabulary:
    loops, parallel = bool(graph.self_loops), bool(graph.parallel_edges)
    return Vocabulary(Names(graph.nodes), graph.directed, loops, parallel)


@dataclass(frozen=True)
class Query:
    vocabulary: Vocabulary
    text: str
    nodes: tuple[str, ...]
    task: Task | None = None  # None for a typed question that matches no task
    k: int | None = None
    stem: str = ""
    options: tuple[str, ...] = ()  # answers whose probabilities are wanted
    piece: int | None = None  # where it is asked of one piece of the description, which

    @property
    def arguments(self) -> tuple[str | int, ...]:
        return self.nodes if self.k is None else (*self.nodes, self.k)


def word(vocabulary: Vocabulary, task: Task, nodes: Sequence[str], k: int | None = None) -> Query:
    """Put a task's question into words."""
    directed = vocabulary.directed
    u, v, *_ = (*nodes, "", "")
    terms = {
        "u": u,
        "v": v,
        "k": k,
        "nodes": ", ".join(nodes),
        "between": f"from node {u} to node {v}" if directed else f"between node {u} and node {v}",
        **{term: "out-" * directed + term for term in ("degree", "neighbor", "neighbors")},
    }
    wording = (directed and task.directed_wording) or task.wording
    text = " ".join([wording.format(**terms), *conventions(vocabulary, task)])
    return Query(vocabulary, text, tuple(nodes), task, k, task.stem.format(**terms))


def conventions(vocabulary: Vocabulary, task: Task) -> list[str]:
    """How self-loops and parallel edges count, where the graph has them and it matters."""
    for_loops = {
        "degree": f"A self-loop counts {'once' if vocabulary.directed else 'twice'}.",
        "cycle": "A self-loop is a cycle.",
        "neighbors": "A node is not its own neighbor.",
    }
    for_parallel_edges = {
        "degree": "Each parallel edge counts.",
        "cycle": "" if vocabulary.directed else "Two parallel edges form a cycle.",
        "weight": "If there are parallel edges, give the weight of any one.",
    }
    notes = (
        for_loops.get(task.topic) if vocabulary.self_loops else None,
        for_parallel_edges.get(task.topic) if vocabulary.parallel_edges else None,
    )
    return [note for note in notes if note]
