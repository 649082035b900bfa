"""A question with its truth and its evidence, and random ones that are hard to guess."""

import random
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from statistics import fmean
from typing import Any

from graphinsight_core.errors import InputError
from graphinsight_core.graphs.graph import Graph
from graphinsight_core.graphs.summary import counted
from graphinsight_core.tasks.answers import (
    Answer,
    Grade,
    grade_answer,
    is_wordy,
    plain_words,
    write_answer,
)
from graphinsight_core.tasks.query import Query, vocabulary_of, word
from graphinsight_core.tasks.replies import read_reply
from graphinsight_core.tasks.table import find_task
from graphinsight_core.tasks.task import NODES_NEEDED, Solution, Task

_TRIES = 300
_MOST_EDGES_TRIED = 30_000  # on a dense graph, each try may have to look through every edge
_BASELINE_SAMPLE = 100


@dataclass(frozen=True)
class Question:
    """`truth` is a bool, a number, a name, or a frozenset of names or of (source, target) pairs.

    It is None for a typed question that matches no task. `evidence` indexes the graph's edges.
    """

    query: Query
    truth: Answer | None = None
    evidence: tuple[int, ...] = ()
    ties: frozenset[Any] = frozenset()
    is_evidence_suggested: bool = False  # by the nodes that the user's own question names
    lacks_evidence: bool = False  # the facts that the model is given do not hold the answer
    # The user's own way to score a whole reply, which then replaces ours.
    scorer: Callable[[str], float] | None = None

    @property
    def text(self) -> str:
        return self.query.text

    def grade(self, reply: str) -> Grade:
        """Read the answer in a model's reply and score it."""
        return self.grade_answer(read_reply(self.query, reply))

    def grade_answer(self, answer: Answer | None) -> Grade:
        if self.truth is None:
            return Grade(None, None, None)
        grade = grade_answer(answer, self.truth, self.ties)
        return grade_answer(None, self.truth, self.ties) if self._is_in_doubt(grade) else grade

    def _is_in_doubt(self, grade: Grade) -> bool:
        """Whether words that are not the truth's may still mean it, as "Harrow" may "J. Harrow".

        No list of words can tell, so such a reply counts as unread rather than as wrong.
        """
        task, names = self.query.task, self.query.vocabulary.names
        if not (task and (task.kind == "text" or task.in_words)) or grade.answer is None:
            return False
        if grade.exact or all(item in names for item in grade.invented):
            return False
        given, true = (
            {*plain_words(write_answer(it)).split()} for it in (grade.answer, self.truth or "")
        )
        if given == true and task.kind != "text":
            return False  # the same names, in another order or in other pairs
        return given <= true or true <= given or is_wordy(self.query.kind, grade.answer)


def make_question(
    graph: Graph,
    task: str,
    nodes: Sequence[str] = (),
    k: int | None = None,
    relations: Sequence[str] = (),
) -> Question:
    """One of the tasks, asked of a graph. `k` is ignored by a task that has none.

    >>> from graphinsight_core.graphs.examples import example_graph
    >>> question = make_question(example_graph("paper"), "degree", ["12"])
    >>> question.text, question.grade("The degree of node 12 is **6**.").exact
    ('What is the degree of node 12?', True)
    """
    chosen = find_task(task)
    names, related = (
        (each,) if isinstance(each, str) else tuple(map(str, each)) for each in (nodes, relations)
    )
    if obstacle := chosen.obstacle(graph):
        raise InputError(f"The task {task} does not apply: {obstacle}.")
    if len(related) != chosen.relations:
        needed = counted(chosen.relations, "relation")
        raise InputError(f"The task {task} takes {needed}, not {len(related)}.")
    if unknown := [each for each in related if each not in graph.relations]:
        raise InputError(f"The graph has no relation {unknown[0]!r}.")
    query = word(vocabulary_of(graph), chosen, names, _checked_k(chosen, k), related)
    return _with_truth(query, _solved(graph, chosen, query))


def _checked_k(task: Task, k: int | None) -> int | None:
    if task.default_k is None or k is None:
        return task.default_k
    if k < 1:
        raise InputError(f"k must be 1 or more, not {k}.")
    return k


def _with_truth(query: Query, solution: Solution) -> Question:
    return Question(query, solution.truth, tuple(sorted(set(solution.evidence))), solution.ties)


def _solved(graph: Graph, task: Task, query: Query) -> Solution:
    """Raises InputError for nodes that do not suit the task."""
    nodes = query.nodes
    if not task.takes(len(nodes)):
        needed = NODES_NEEDED.get(task.subject)
        count = {None: "two or more nodes", 0: "no nodes", 1: "one node", 2: "two nodes"}[needed]
        raise InputError(f"The task {task.key} takes {count}, not {len(nodes)}.")
    for node in nodes:
        if node not in graph.index:
            raise InputError(f"The graph has no node {node!r}.")
    # The two ends of a self-loop are one node.
    may_repeat = task.subject == "edge" or task.need in ("link", "facts")
    if len(set(nodes)) < len(nodes) and not may_repeat:
        raise InputError(f"The task {task.key} takes different nodes.")
    return task.solve(graph, *query.arguments)


def random_question(graph: Graph, task: str, rng: random.Random, k: int | None = None) -> Question:
    """Yes and no are equally likely and empty sets are avoided, as far as the graph allows."""
    chosen = find_task(task)
    if chosen.subject == "graph" or chosen.obstacle(graph):
        return make_question(graph, task, k=k)
    unwanted = rng.random() < 0.5 if chosen.kind == "yes_no" else frozenset[str]()
    k, found, edges_tried = _checked_k(chosen, k), None, 0
    drawn = (
        _fact_candidates(graph, chosen, rng)
        if chosen.relations
        else ((nodes, ()) for nodes in _candidates(graph, chosen, rng))
    )
    for nodes, relations in islice(drawn, _TRIES):
        with suppress(InputError):
            query = word(vocabulary_of(graph), chosen, nodes, k, relations)
            solution = _solved(graph, chosen, query)
            found = query, solution
            edges_tried += len(solution.evidence)
            if solution.truth != unwanted or edges_tried > _MOST_EDGES_TRIED:
                break
    if found is None:
        raise InputError(f"No nodes were found in this graph that suit the task {task}.")
    return _with_truth(*found)


def _candidates(graph: Graph, task: Task, rng: random.Random) -> Iterator[Sequence[str]]:
    if task.subject == "node":
        yield from ([node] for node in rng.sample(graph.nodes, min(_TRIES, len(graph.nodes))))
        return
    size = min(3 if task.subject == "group" else 2, len(graph.nodes))
    while True:
        if task.subject == "edge":
            yield rng.choice(graph.edges)[:2]
            continue
        # Nodes picked blindly are seldom related, so half are picked from one neighbourhood.
        centre = rng.choice(graph.nodes)
        near = sorted({centre, *graph.neighbors(centre)})
        yield rng.sample(near if len(near) >= size and rng.random() < 0.5 else graph.nodes, size)


def _fact_candidates(
    graph: Graph, task: Task, rng: random.Random
) -> Iterator[tuple[Sequence[str], Sequence[str]]]:
    """Nodes and relations from the graph's facts. Half of the pairs get another fact's end."""
    facts = [edge for edge in graph.edges if edge.relation]
    while True:
        fact = rng.choice(facts)
        nodes, relations = [fact.source], [fact.relation or ""]
        if task.subject == "pair":
            alike = [edge for edge in facts if edge.relation == fact.relation]
            nodes.append((fact if rng.random() < 0.5 else rng.choice(alike)).target)
        if task.relations == 2:
            onward = [graph.edges[edge].relation for edge in graph.leaving(fact.target)]
            relations.append(rng.choice([*filter(None, onward)] or graph.relations))
        yield nodes, relations


def relations_for(graph: Graph, task: Task, nodes: Sequence[str]) -> list[str]:
    """Relations for a question that names none: those of a path from its first node."""
    node, found = next(iter(nodes), ""), []
    for _ in range(task.relations):
        onward = [graph.edges[n] for n in graph.leaving(node)] if node in graph.index else []
        onward.sort(key=lambda edge: not graph.leaving(edge.other_end(node)))
        found.append((onward and onward[0].relation) or graph.relations[0])
        node = onward[0].other_end(node) if onward else ""
    return found


@dataclass(frozen=True)
class Constant:
    answer: Answer
    score: float
    exact: float


@lru_cache(maxsize=32)
def best_constant_on(graph: Graph, task: str, k: int | None) -> Constant:
    """The best constant answer to random questions of one task about one graph."""
    rng = random.Random(0)
    return best_constant([random_question(graph, task, rng, k) for _ in range(_BASELINE_SAMPLE)])


def best_constant(questions: Sequence[Question]) -> Constant:
    """Of the questions' true answers, the one that scores best when it is given to them all."""

    def always(answer: Answer) -> Constant:
        grades = [question.grade_answer(answer) for question in questions]
        return Constant(
            answer, fmean(g.score or 0 for g in grades), fmean(bool(g.exact) for g in grades)
        )

    truths = Counter(question.truth for question in questions if question.truth is not None)
    return max(map(always, truths), key=lambda constant: constant.score)
