"""Checking that an imported run's records agree with one another. Each check raises ValueError."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

from graphinsight_core.datasets.sample import MAX_EDGES
from graphinsight_core.errors import UNSCORED, InputError
from graphinsight_core.graphs.importance import OWN_MEASURE
from graphinsight_core.methods.own_prompts import OwnPrompt
from graphinsight_core.run_settings import MAX_NAME, MAX_TRIALS, Heading
from graphinsight_core.store.records import Dataset, Entry, GraphRecord, QueryRecord, SampleRecord
from graphinsight_core.tasks.answers import Kind
from graphinsight_core.tasks.table import RUN_TASKS, STEP_TASKS
from graphinsight_core.tasks.task import Task

_LAST_DATE = 2**33  # in the year 2242
_MOST_TOKENS = 2**32
_MOST_VARIANTS = 200
_LARGEST_NUMBER = 1.7e308


def require(holds: object, otherwise: str) -> None:
    if not holds:
        raise ValueError(otherwise)


def check_name(name: str) -> None:
    if not (0 < len(name) <= MAX_NAME and name.isprintable() and name == name.strip()):
        raise InputError(
            f"A run's name is 1 to {MAX_NAME} printable characters, with no space at either end."
        )


def check_run(heading: Heading, dataset: Dataset) -> None:
    check_name(heading.name)
    variants = heading.variants
    require(0 <= heading.created < _LAST_DATE, "its date is impossible")
    require(len(variants) == len(set(variants)) <= _MOST_VARIANTS, "it lists a method twice")
    require(variants and dataset.samples, "it has no methods or no questions")
    require(len(variants) * len(dataset.samples) <= MAX_TRIALS, "it plans too many trials")
    require(f"{heading.model}".isprintable(), "its model's name is not printable")
    for graph in dataset.graphs:
        _check_graph(graph)
        is_ranked = (
            len(graph.importance) == len(graph.nodes) and min(graph.importance, default=0) >= 0
        )
        needs_ranks = any(each.settings.measure == OWN_MEASURE for each in variants)
        require(is_ranked or not needs_ranks, "a graph lacks its nodes' importance")
    names = [frozenset(graph.nodes) for graph in dataset.graphs]
    own = {variant.name for variant in variants if variant.own}
    for sample in dataset.samples:
        require(0 <= sample.graph < len(names), "a question is about a missing graph")
        graph = dataset.graphs[sample.graph]
        _check_question(sample, names[sample.graph], len(graph.edges))
        _check_prompt(sample.prompt, len(graph.edges))
        orders = dict(graph.own_orders + sample.own_orders)
        require(orders.keys() == own, "a graph lacks a method's order")
        for order in orders.values():
            edges = tuple(max(number, ~number) for number in order)
            require(_is_an_order(edges, len(graph.edges)), "a method's order is not of its edges")


def _check_prompt(prompt: OwnPrompt | None, edges: int) -> None:
    require(len(prompt.slots) == edges if prompt else edges, "a graph lacks some of its edges")
    for message, start, end in prompt.slots if prompt else ():
        require(prompt and 0 <= message < len(prompt.messages), "a fact is in a missing message")
        require(0 <= start < end, "a fact's place is impossible")


def _check_graph(graph: GraphRecord) -> None:
    nodes, weights = set(graph.nodes), [edge[2] for edge in graph.edges]
    require(len(nodes) == len(graph.nodes), "a graph names a node twice")
    require(len(graph.edges) <= MAX_EDGES, "a graph has too many edges")
    require(all({u, v} <= nodes for u, v, _ in graph.edges), "an edge ends at a missing node")
    require(
        weights.count(None) == len(weights) or all(_is_a("number", each) for each in weights),
        "a graph lacks some of its weights",
    )
    require(len(graph.relations) in (0, len(graph.edges)), "a graph lacks some of its relations")
    require(len(graph.types) in (0, len(graph.nodes)), "a graph lacks some of its nodes' types")
    for texts, parts in ((graph.descriptions, graph.nodes), (graph.edge_descriptions, graph.edges)):
        require(len(texts) in (0, len(parts)), "a graph lacks some of its descriptions")


def _check_query(query: QueryRecord, tasks: Mapping[str, Task]) -> Task:
    """Gives the task of a sample's question, or of a step's."""
    require(query.task in tasks, f"no task is called {query.task[:40]!r}")
    task = tasks[query.task]
    require(task.takes(len(query.nodes)), "a question's nodes are wrong")
    require(len(query.relations) == task.relations, "a question's relations are wrong")
    return task


def _check_question(sample: SampleRecord, nodes: frozenset[str], edges: int) -> None:
    query, task = sample.query, _check_query(sample.query, RUN_TASKS)
    require(nodes.issuperset(query.nodes), "a question names a missing node")
    require((query.k is None) == (task.default_k is None), "a question's k is wrong")
    require(_are_below(edges, sample.evidence), "evidence is a missing edge")
    require(_is_a(task.kind, sample.truth), "a true answer does not suit its task")
    tied: Kind = "number" if task.kind == "number" else "node"
    require(all(_is_a(tied, each) for each in sample.ties), "a tie does not suit its task")


def check_trial(entry: Entry, sample: SampleRecord, edges: int) -> None:
    trial, kind = entry.trial, RUN_TASKS[sample.query.task].kind
    require(_is_an_order(entry.order, edges), "its edge order is not one of its graph's edges")
    require(0 <= trial.recorded < _LAST_DATE, "its date is impossible")
    # Earlier files give a trial that was too long a score of 0, which is dropped on reading.
    unscored = trial.status == "error" or (trial.status == "too_long" and trial.score is None)
    require((trial.score is None) == (trial.exact is None) == unscored, "its score is missing")
    require(not (entry.overruled and trial.status in UNSCORED), "it has no grade to overrule")
    require(0 <= (trial.score or 0) <= 1, "its score is not from 0 to 1")
    require(trial.answer is None or _is_a(kind, trial.answer), "its answer does not suit its task")
    wrong_items: Kind = "edges" if kind == "edges" else "nodes"
    require(_is_a(wrong_items, trial.missed + trial.invented), "its mistakes do not suit its task")
    for step in trial.steps:
        task, made = _check_query(step.query, STEP_TASKS), step.completion
        shown = step.retrieved_edges + step.query.picked
        require(_are_below(edges, shown), "a step reads a missing edge")
        suits = step.answer is None or _is_a(task.kind, step.answer)
        require(suits, "a step's answer does not suit its task")
        are_paired = len(made.probabilities) in (0, len(step.query.options))
        require(are_paired, "its probabilities do not suit its options")
        require(_are_below(1.01, made.probabilities), "its probabilities are impossible")
        counts = filter(None, (made.prompt_tokens, made.cached_tokens, made.reply_tokens))
        require(_are_below(_MOST_TOKENS, counts), "a token count is impossible")


def _are_below(limit: float, numbers: Iterable[float]) -> bool:
    """Whether all are from 0 up to the limit, which is not included."""
    return all(0 <= number < limit for number in numbers)


@lru_cache(maxsize=64)
def _is_an_order(order: tuple[int, ...], edges: int) -> bool:
    return sorted(order) == list(range(edges))


def _is_a(kind: Kind, answer: Any) -> bool:
    match kind:
        case "yes_no":
            return isinstance(answer, bool)
        case "number":
            return type(answer) in (int, float) and abs(answer) < _LARGEST_NUMBER
        case "node" | "sequence" | "text":
            return isinstance(answer, str)
        case _:
            item = str if kind == "nodes" else tuple
            return isinstance(answer, tuple) and all(isinstance(each, item) for each in answer)
