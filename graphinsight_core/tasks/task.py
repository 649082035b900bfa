"""What a task is made of. Each is written whole, in the file of its family."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any, Literal

from graphinsight_core.graphs.graph import Graph
from graphinsight_core.tasks.answers import Answer, Kind

Level = Literal["macro", "micro", "composite"]
# What a task is asked about: the whole graph, a node, any two, the ends of an edge, two or more;
# or, for a question in the user's words, whatever nodes it names.
Subject = Literal["graph", "node", "pair", "edge", "group", "any"]
# What self-loops and parallel edges make unclear, so that the question has to explain it.
Topic = Literal["", "degree", "cycle", "neighbors", "weight"]
# The facts about a question's nodes that settle it.
Need = Literal["weight", "link", "degrees", "neighbors", "in_neighbors", "facts"]

MAX_STEPS = 64
NODES_NEEDED = {"graph": 0, "node": 1, "pair": 2, "edge": 2}


@dataclass(frozen=True)
class Solution:
    """The graph of the evidence alone has the same truth.

    For a "no", the evidence is what a reader has to look through to be sure.
    """

    truth: Answer
    evidence: Collection[int]
    ties: frozenset[str] | frozenset[float] = frozenset()  # these may stand in for one another


@dataclass(frozen=True)
class Plan:
    """A question as easier ones, whose answers code combines (section 4.3)."""

    follow: Callable[..., Answer | None]  # takes `Steps`, the nodes, and k if there is one
    about: str
    most_steps: int = MAX_STEPS
    # Most pieces lack what is asked, so a step that gives no answer is no failure.
    may_find_nothing: bool = False


@dataclass(frozen=True)
class Task:
    """In the texts, {degree} and {neighbors} gain "out-" on a directed graph."""

    solve: Callable[..., Solution]  # takes the graph, the nodes, the relations, and any k
    label: str
    level: Level
    subject: Subject
    kind: Kind
    wording: str
    prefill: str = "The answer (Yes or No) is:"
    directed_wording: str = ""
    paraphrases: str = "$."  # a pattern of the words that typed.py leaves, with @ for a node
    synonyms: str = ""  # words that a plain reply may use as if the question had them
    topic: Topic = ""
    need: Need | None = None
    plan: Plan | None = None
    default_k: int | None = None
    needs_weights: bool = False
    relations: int = 0  # how many a question names, as {r} and {r2}
    in_words: bool = False  # its list may hold things that are no nodes of the graph

    @property
    def key(self) -> str:
        return self.solve.__name__

    @property
    def ranks_degrees(self) -> bool:
        return self.topic == "degree" and self.kind == "nodes"

    def obstacle(self, graph: Graph) -> str:
        """Why the task cannot be asked of a graph; empty if it can."""
        if self.subject == "edge" and not graph.edges:
            return "the graph has no edges"
        if self.needs_weights and not graph.weighted:
            return "the graph has no weights"
        if self.relations and not graph.relations:
            return "the graph has no relations"
        if self.subject in ("pair", "group") and len(graph.nodes) < 2:
            return "the graph has only one node"
        return ""

    def takes(self, nodes: int) -> bool:
        if self.subject in NODES_NEEDED:
            return nodes == NODES_NEEDED[self.subject]
        return self.subject == "any" or nodes >= 2


def task(*entry: Any, **more: Any) -> Callable[[Callable[..., Solution]], Task]:
    """Makes a task of the solver below it, whose name becomes its key."""
    return lambda solve: Task(solve, *entry, **more)
