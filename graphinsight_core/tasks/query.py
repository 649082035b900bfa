"""A question without its truth, and the steps of a plan: all that may reach whatever answers."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from graphinsight_core.graphs.graph import Graph, name_order
from graphinsight_core.tasks.answers import Answer
from graphinsight_core.tasks.names import Names
from graphinsight_core.tasks.task import Cues, Plan, Task


@dataclass(frozen=True)
class Vocabulary:
    """What it takes to word a question and read its reply. It holds no edge."""

    names: Names
    directed: bool
    self_loops: bool
    parallel_edges: bool
    relations: tuple[str, ...] = ()


@lru_cache(maxsize=4)
def vocabulary_of(graph: Graph) -> Vocabulary:
    loops, parallel = bool(graph.self_loops), bool(graph.parallel_edges)
    return Vocabulary(Names(graph.nodes), graph.directed, loops, parallel, graph.relations)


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
    relations: tuple[str, ...] = ()

    @property
    def is_known_task(self) -> bool:
        """Not a question in the user's words that is only answered, or whose truth they gave."""
        return bool(self.task and self.task.wording)

    @property
    def cues(self) -> Cues:
        return self.task.cues if self.task else Cues()

    @property
    def arguments(self) -> tuple[str | int, ...]:
        return (*self.nodes, *self.relations, *([] if self.k is None else [self.k]))


def word(
    vocabulary: Vocabulary,
    task: Task,
    nodes: Sequence[str],
    k: int | None = None,
    relations: Sequence[str] = (),
) -> Query:
    """Put a task's question into words."""
    directed = vocabulary.directed
    u, v, *_ = (*nodes, "", "")
    r, r2, *_ = (*relations, "", "")
    terms = {
        "r": r,
        "r2": r2,
        "u": u,
        "v": v,
        "k": k,
        "nodes": ", ".join(nodes),
        "between": f"from node {u} to node {v}" if directed else f"between node {u} and node {v}",
        **{term: "out-" * directed + term for term in ("degree", "neighbor", "neighbors")},
    }
    wording = (directed and task.directed_wording) or task.wording
    text = " ".join([wording.format(**terms), *conventions(vocabulary, task)])
    stem = task.stem.format(**terms)
    return Query(vocabulary, text, tuple(nodes), task, k, stem, relations=tuple(relations))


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


@dataclass(frozen=True)
class Steps:
    """A plan's tools. It has no graph to look at, so a wrong step makes a wrong answer."""

    vocabulary: Vocabulary
    # Puts a round of queries to the model, and gives the answer read from each reply.
    ask_model: Callable[[Sequence[Query]], Sequence[Any]]
    pieces: int  # how many the description has

    def ask(self, task: Task, subjects: Iterable[Sequence[str]], *relations: str) -> Sequence[Any]:
        queries = [word(self.vocabulary, task, nodes, None, relations) for nodes in subjects]
        return self.ask_model(queries)

    def of_each(self, task: Task, nodes: Iterable[str], *relations: str) -> dict[str, Any]:
        ordered = sorted(set(nodes), key=name_order)
        answers = self.ask(task, ([node] for node in ordered), *relations)
        return dict(zip(ordered, answers, strict=True))

    def of_pieces(self, task: Task) -> Sequence[Any]:
        query = word(self.vocabulary, task, ())
        return self.ask_model([replace(query, piece=piece) for piece in range(self.pieces)])


class _UnansweredError(Exception):
    def __init__(self, queries: list[Query]) -> None:
        self.queries = queries


def follow(
    plan: Plan, query: Query, known: Mapping[Query, Answer | None], pieces: int
) -> Answer | list[Query] | None:
    """The plan's answer, or the queries that it needs answered next.

    A plan is a pure function of its answers, so it is replayed until it lacks one.
    """

    def recall(queries: Sequence[Query]) -> list[Answer | None]:
        if fresh := dict.fromkeys(each for each in queries if each not in known):
            raise _UnansweredError(list(fresh))
        return [known[each] for each in queries]

    try:
        return plan.follow(Steps(query.vocabulary, recall, pieces), *query.arguments)
    except _UnansweredError as missing:
        return missing.queries
