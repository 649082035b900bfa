"""Random questions that a constant answer does badly on."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from statistics import fmean

from graphinsight_core.errors import InputError
from graphinsight_core.graphs.graph import Graph
from graphinsight_core.tasks.answers import Answer
from graphinsight_core.tasks.questions import Question, make_question
from graphinsight_core.tasks.table import Task, find_task

_TRIES = 300
_BASELINE_SAMPLE = 100


def random_question(graph: Graph, task: str, rng: random.Random, k: int | None = None) -> Question:
    """Yes and no are equally likely and empty sets are avoided, as far as the graph allows."""
    chosen = find_task(task)
    if chosen.subject == "graph" or chosen.obstacle(graph):
        return make_question(graph, task, k=k)
    unwanted = rng.random() < 0.5 if chosen.kind == "yes_no" else frozenset[str]()
    question = None
    for nodes in islice(_candidates(graph, chosen, rng), _TRIES):
        with suppress(InputError):
            question = make_question(graph, task, nodes, k)
            if question.truth != unwanted:
                break
    if question is None:
        raise InputError(f"No nodes were found in this graph that suit the task {task}.")
    return question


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
