"""A question without its truth, and the steps of a plan: all that may reach whatever answers."""

import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, NamedTuple

from graphinsight_core.graphs.graph import Graph, name_order
from graphinsight_core.tasks.answers import Answer, Kind
from graphinsight_core.tasks.names import Names
from graphinsight_core.tasks.task import Plan, Task

PIECE_SENTENCES = 4  # so few that a piece has no weak middle
DIGITS = tuple("0123456789")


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
    prefill: str = ""
    options: tuple[str, ...] = ()  # answers whose probabilities are wanted
    piece: int | None = None  # where it is asked of one piece of the description, which
    relations: tuple[str, ...] = ()
    picked: tuple[int, ...] = ()  # where it is asked of some sentences again, their positions
    points: bool = False  # it asks where the model's retrieval heads look, and for no answer

    @property
    def is_of_a_part(self) -> bool:
        return self.piece is not None or bool(self.picked)

    def positions(self, sentences: int) -> Sequence[int]:
        """Of the sentences that it is asked of, in a description of so many."""
        if self.piece is None:
            return self.picked or range(sentences)
        return range(sentences)[self.piece * PIECE_SENTENCES :][:PIECE_SENTENCES]

    def weighed(self) -> "Query":
        """It also asks how likely each first token is, if that token can be the answer."""
        options = {"number": DIGITS, "yes_no": ("Yes", "No")}.get(self.kind)
        return replace(self, options=options or ())

    @property
    def is_known_task(self) -> bool:
        """Not a question in the user's words that is only answered, or whose truth they gave."""
        return bool(self.task and self.task.wording)

    @property
    def asked(self) -> str:
        """The question itself, where the text is a whole prompt that ends in one."""
        return re.sub(r"(?s)^.*\b(?:Q|Question):|\b(?:A|Answer):\s*$", "", self.text).strip()

    @property
    def kind(self) -> Kind:
        return self.task.kind if self.task else "text"

    @property
    def wants_names(self) -> bool:
        return self.kind in ("node", "nodes", "sequence", "edges")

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
    out = "out-" if directed else ""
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
        **{term: out + term for term in ("degree", "neighbor", "neighbors")},
    }
    wording = (directed and task.directed_wording) or task.wording
    text = " ".join([wording.format(**terms), *conventions(vocabulary, task)])
    prefill = task.prefill.format(**terms)
    return Query(vocabulary, text, tuple(nodes), task, k, prefill, relations=tuple(relations))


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


class Reading(NamedTuple):
    """What the model made of one step."""

    answer: Any  # None where none could be read
    confidence: float = 0.0  # the probability of its first token, where the model gives one
    stated_at: tuple[int, ...] = ()  # the positions, in its piece, of sentences that state it
    attention: tuple[tuple[int, float], ...] = ()  # positions, each with the log of its share


@dataclass(frozen=True)
class Steps:
    """A plan's tools. It has no graph to look at, so a wrong step makes a wrong answer."""

    question: Query
    read: Callable[[Sequence[Query]], Sequence[Reading]]  # puts a round of queries to the model
    sentences: int  # how many the description has
    # Only in the retrieval league: the positions, by how well their names match a query's.
    match_names: Callable[[Query], Sequence[int]] | None = None

    @property
    def vocabulary(self) -> Vocabulary:
        return self.question.vocabulary

    def ask_model(self, queries: Sequence[Query]) -> Sequence[Any]:
        return [reading.answer for reading in self.read(queries)]

    def ask(self, task: Task, subjects: Iterable[Sequence[str]], *relations: str) -> Sequence[Any]:
        queries = [word(self.vocabulary, task, nodes, None, relations) for nodes in subjects]
        return self.ask_model(queries)

    def of_each(self, task: Task, nodes: Iterable[str], *relations: str) -> dict[str, Any]:
        ordered = sorted(set(nodes), key=name_order)
        answers = self.ask(task, ([node] for node in ordered), *relations)
        return dict(zip(ordered, answers, strict=True))

    def in_pieces(self, query: Query) -> list[Query]:
        return [replace(query, piece=piece) for piece in range(piece_count(self.sentences))]

    def of_pieces(self, task: Task) -> Sequence[Any]:
        """What could be read of each piece's answer."""
        readings = self.read(self.in_pieces(word(self.vocabulary, task, ())))
        return [each.answer for each in readings if each.answer is not None]


def piece_count(sentences: int) -> int:
    return max(1, math.ceil(sentences / PIECE_SENTENCES))


class _UnansweredError(Exception):
    def __init__(self, queries: list[Query]) -> None:
        self.queries = queries


def side_by_side(work: Callable[[Query], Any], queries: Sequence[Query]) -> list[Any]:
    """`work` on each, with the steps that they lack asked in the same rounds."""
    results, lacking = [], list[Query]()
    for query in queries:
        try:
            results.append(work(query))
        except _UnansweredError as missing:
            lacking += missing.queries
    if lacking:
        raise _UnansweredError(list(dict.fromkeys(lacking)))
    return results


def follow(
    plan: Plan,
    query: Query,
    known: Mapping[Query, Reading],
    sentences: int,
    match_names: Callable[[Query], Sequence[int]] | None = None,
) -> Answer | list[Query] | None:
    """The plan's answer, or the queries that it needs answered next.

    A plan is a pure function of its answers, so it is replayed until it lacks one.
    """

    def recall(queries: Sequence[Query]) -> list[Reading]:
        if fresh := dict.fromkeys(each for each in queries if each not in known):
            raise _UnansweredError(list(fresh))
        return [known[each] for each in queries]

    try:
        return plan.follow(Steps(query, recall, sentences, match_names), *query.arguments)
    except _UnansweredError as missing:
        return missing.queries
