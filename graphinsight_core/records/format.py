"""Graphs, questions and trials as plain data: what the store keeps and an export carries.

Files of every earlier version hold these fields, so add one only with a default, and rename
one only by giving it its old name as an `alias`.
"""

import json
from collections.abc import Hashable
from dataclasses import dataclass, field, fields
from functools import cache
from itertools import repeat
from typing import Any, ClassVar, Literal, TypeVar, cast, get_args

from graphinsight_core.graphs.generators import Recipe
from graphinsight_core.graphs.graph import Edge, Graph
from graphinsight_core.methods.layout import Layout, lay_out
from graphinsight_core.methods.own import OwnOrder
from graphinsight_core.models.protocol import (
    NO_MODEL,
    Completion,
    ModelInfo,
    PromptText,
    without_folders,
)
from graphinsight_core.records.settings import OPTIONAL, RunSettings, Variant
from graphinsight_core.tasks.answers import in_order
from graphinsight_core.tasks.query import Query, vocabulary_of
from graphinsight_core.tasks.questions import Question
from graphinsight_core.tasks.table import STEP_TASKS

Status = Literal["ok", "unreadable", "cut_off", "too_long", "error"]
STATUSES: tuple[str, ...] = get_args(Status)
UNSCORED = ("too_long", "error")  # the model never answered
STATUS_LABELS = {
    "unreadable": "Unreadable",
    "cut_off": "Cut off",
    "too_long": "Too long",
    "error": "Model failed",
}
Item = str | float | tuple[str, str]
PlainAnswer = bool | int | float | str | tuple[str, ...] | tuple[tuple[str, str], ...]
T = TypeVar("T")


class Record:
    __pydantic_config__: ClassVar[dict[str, Any]] = {"allow_inf_nan": False}


@dataclass(frozen=True)
class GraphRecord(Record):
    name: str
    directed: bool
    nodes: tuple[str, ...]
    edges: tuple[tuple[str, str, int | float | None], ...]
    recipe: Recipe | None = None  # for the reader; the graph is never made again from it
    own_orders: tuple[tuple[str, OwnOrder], ...] = field(default=(), metadata=OPTIONAL)
    relations: tuple[str | None, ...] = field(default=(), metadata=OPTIONAL)  # of each edge
    types: tuple[str, ...] = field(default=(), metadata=OPTIONAL)  # of each node


@dataclass(frozen=True)
class QueryRecord(Record):
    task: str
    nodes: tuple[str, ...]
    k: int | None
    text: str
    prefill: str = field(metadata={"alias": "stem"})
    options: tuple[str, ...] = ()
    piece: int | None = None
    relations: tuple[str, ...] = field(default=(), metadata=OPTIONAL)
    picked: tuple[int, ...] = field(default=(), metadata=OPTIONAL)


@dataclass(frozen=True)
class QuestionRecord(Record):
    graph: int
    query: QueryRecord
    truth: PlainAnswer
    ties: tuple[Item, ...]
    evidence: tuple[int, ...]
    evidence_suggested: bool = field(default=False, metadata=OPTIONAL)


@dataclass(frozen=True)
class StepRecord(Record):
    """One exchange. Its prompt is the trial's description, then `facts`, then `question`."""

    query: QueryRecord
    retrieved_degrees: tuple[str, ...]
    retrieved_edges: tuple[int, ...]
    facts: str
    question: str
    prefill: str = field(metadata={"alias": "stem"})
    max_tokens: int
    stop: tuple[str, ...]
    completion: Completion
    answer: PlainAnswer | None
    status: Status
    note: str
    described: bool = True  # False where the prompt left the description out
    second_turn: bool = field(default=False, metadata=OPTIONAL)


@dataclass(frozen=True)
class TrialRecord(Record):
    """A trial, less its description and edge order, which many trials share."""

    id: int
    recorded: int  # seconds since 1970
    model: ModelInfo
    status: Status
    note: str
    answer: PlainAnswer | None
    score: float | None
    exact: bool | None
    missed: tuple[Item, ...]
    invented: tuple[Item, ...]
    answer_retrieved: bool
    by_agent: bool
    seconds: float
    steps: tuple[StepRecord, ...]


@dataclass(frozen=True)
class Entry:
    """All that is stored for one trial."""

    trial: TrialRecord
    description: str
    order: tuple[int, ...]


@dataclass(frozen=True)
class Dataset:
    graphs: tuple[GraphRecord, ...]
    questions: tuple[QuestionRecord, ...]


@dataclass(frozen=True)
class Heading(Record):
    """What is known of a run before its first trial."""

    name: str
    created: float
    model: ModelInfo
    settings: RunSettings
    variants: tuple[Variant, ...]


def dump(record: object) -> str:
    return json.dumps(record, default=as_stored, separators=(",", ":"), allow_nan=False)


def as_stored(record: Any) -> dict[str, Any]:
    """A record's fields, each under the `alias` that files know it by, if it has one."""
    names, values = _stored_names(record.__class__), vars(record)
    return {key: values[name] for name, key, optional in names if values[name] or not optional}


@cache
def _stored_names(kind: Any) -> list[tuple[str, str, bool]]:
    return [(f.name, f.metadata.get("alias", f.name), f.metadata == OPTIONAL) for f in fields(kind)]


def parse(kind: type[T], data: object) -> T:
    """Check what JSON gave against a record's type. Raises pydantic's ValidationError."""
    return cast(T, _adapter(cast(Hashable, kind)).validate_python(data))


def load(kind: type[T], text: str | bytes) -> T:
    return parse(kind, json.loads(text))


@cache
def _adapter(kind: Any) -> Any:
    from pydantic import TypeAdapter  # slow to import, and most commands read no record

    return TypeAdapter(kind)


def record_graph(graph: Graph, recipe: Recipe | None = None) -> GraphRecord:
    relations = tuple(edge.relation for edge in graph.edges) if graph.relations else ()
    edges = tuple(edge[:] for edge in graph.edges) if relations else graph.edges
    plain = (without_folders(graph.name), graph.directed, graph.nodes, edges)
    return GraphRecord(*plain, recipe, relations=relations, types=graph.types)


def restore_graph(record: GraphRecord) -> Graph:
    related = zip(record.edges, record.relations or repeat(None), strict=False)
    edges = tuple(Edge(*edge, relation) for edge, relation in related)
    return Graph(record.nodes, edges, record.directed, record.name, record.types)


def restore_layout(graph: Graph, record: GraphRecord, variant: Variant) -> Layout:
    method = variant.definition(dict(record.own_orders).get(variant.name))
    return lay_out(graph, method, variant.settings)


def record_question(graph: int, question: Question) -> QuestionRecord:
    ties = tuple(sorted(question.ties))
    query, truth = record_query(question.query), record_answer(question.truth)
    return QuestionRecord(
        graph, query, truth, ties, question.evidence, question.is_evidence_suggested
    )


def restore_question(graph: Graph, record: QuestionRecord) -> Question:
    query, truth = restore_query(graph, record.query), restore_answer(record.truth)
    return Question(
        query, truth, record.evidence, frozenset(record.ties), record.evidence_suggested
    )


def record_answer(answer: Any) -> Any:
    return tuple(in_order(answer)) if isinstance(answer, frozenset) else answer


def restore_answer(answer: PlainAnswer | tuple[Item, ...] | None) -> Any:
    return frozenset(answer) if isinstance(answer, tuple) else answer


def record_query(query: Query) -> QueryRecord:
    assert query.task, "a run has no typed questions"
    return QueryRecord(
        *(query.task.key, query.nodes, query.k, query.text, query.prefill, query.options),
        *(query.piece, query.relations, query.picked),
    )


def restore_query(graph: Graph, record: QueryRecord) -> Query:
    task = STEP_TASKS[record.task]
    return Query(
        vocabulary_of(graph),
        record.text,
        record.nodes,
        task,
        record.k,
        record.prefill,
        record.options,
        record.piece,
        record.relations,
        record.picked,
    )


def step_prompt(description: str, step: StepRecord) -> PromptText:
    parts = (description if step.described else "", step.facts, step.question)
    return PromptText(*parts, step.prefill, step.max_tokens, step.stop, step.query.options)


def call_count(trial: TrialRecord) -> int:
    return 0 if trial.model == NO_MODEL else len(trial.steps)


def token_count(trial: TrialRecord, kind: str) -> int | None:
    counts = [getattr(step.completion, f"{kind}_tokens") for step in trial.steps]
    return None if not counts or None in counts else sum(counts)
