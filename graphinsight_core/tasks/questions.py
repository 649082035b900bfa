"""A question with its truth and its evidence."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from graphinsight_core.errors import InputError
from graphinsight_core.graphs.graph import Graph
from graphinsight_core.tasks.answers import Answer
from graphinsight_core.tasks.query import Query, vocabulary_of, word
from graphinsight_core.tasks.replies import read_reply
from graphinsight_core.tasks.scoring import Grade, grade_answer
from graphinsight_core.tasks.table import Task, find_task

NODES_NEEDED = {"graph": 0, "node": 1, "pair": 2, "edge": 2}


@dataclass(frozen=True)
class Question:
    """`truth` is a bool, a number, a name, or a frozenset of names or of (source, target) pairs.

    It is None for a typed question that matches no task. `evidence` indexes the graph's edges.
    """

    query: Query
    truth: Answer | None = None
    evidence: tuple[int, ...] = ()
    ties: frozenset[Any] = frozenset()

    @property
    def text(self) -> str:
        return self.query.text

    def grade(self, reply: str) -> Grade:
        """Read the answer in a model's reply and score it."""
        return self.grade_answer(read_reply(self.query, reply))

    def grade_answer(self, answer: Answer | None) -> Grade:
        if self.truth is None:
            return Grade(None, None, None)
        return grade_answer(answer, self.truth, self.ties)


def make_question(
    graph: Graph, task: str, nodes: Sequence[str] = (), k: int | None = None
) -> Question:
    """One of the 21 tasks, asked of a graph. `k` is ignored by a task that has none.

    >>> from graphinsight_core.graphs.samples import sample_graph
    >>> question = make_question(sample_graph("paper"), "degree", ["12"])
    >>> question.text, question.grade("The degree of node 12 is **6**.").exact
    ('What is the degree of node 12?', True)
    """
    chosen = find_task(task)
    names = (nodes,) if isinstance(nodes, str) else tuple(map(str, nodes))
    if obstacle := chosen.obstacle(graph):
        raise InputError(f"The task {task} does not apply: {obstacle}.")
    _check_nodes(graph, chosen, names)
    if chosen.default_k is None or k is None:
        k = chosen.default_k
    elif k < 1:
        raise InputError(f"k must be 1 or more, not {k}.")
    query = word(vocabulary_of(graph), chosen, names, k)
    solution = chosen.solve(graph, *query.arguments)
    return Question(query, solution.truth, tuple(sorted(set(solution.evidence))), solution.ties)


def _check_nodes(graph: Graph, task: Task, nodes: Sequence[str]) -> None:
    needed = NODES_NEEDED.get(task.subject)
    if len(nodes) < 2 if needed is None else len(nodes) != needed:
        count = {None: "two or more nodes", 0: "no nodes", 1: "one node", 2: "two nodes"}[needed]
        raise InputError(f"The task {task.key} takes {count}, not {len(nodes)}.")
    for node in nodes:
        if node not in graph.index:
            raise InputError(f"The graph has no node {node!r}.")
    # The two ends of a self-loop are one node.
    if len(set(nodes)) < len(nodes) and task.subject != "edge" and task.key != "has_edge":
        raise InputError(f"The task {task.key} takes different nodes.")
