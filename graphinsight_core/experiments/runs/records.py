"""Graphs, questions and trials as plain data: what the store keeps and an export carries.

Files of every earlier version hold these fields, so add one only with a default, and rename
one only by giving it its old name as an `alias`.
"""

import json
from collections.abc import Hashable
from dataclasses import dataclass, fields
from functools import cache
from typing import Any, ClassVar, TypeVar, cast

from graphinsight_core.experiments.answering import Status
from graphinsight_core.graphs.generators import Recipe
from graphinsight_core.models.protocol import Completion, ModelInfo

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


@dataclass(frozen=True)
class QueryRecord(Record):
    task: str
    nodes: tuple[str, ...]
    k: int | None
    text: str
    stem: str
    options: tuple[str, ...] = ()
    piece: int | None = None


@dataclass(frozen=True)
class QuestionRecord(Record):
    graph: int
    query: QueryRecord
    truth: PlainAnswer
    ties: tuple[Item, ...]
    evidence: tuple[int, ...]


@dataclass(frozen=True)
class StepRecord(Record):
    """One exchange. Its prompt is the trial's description, then `facts`, then `question`."""

    query: QueryRecord
    retrieved_degrees: tuple[str, ...]
    retrieved_edges: tuple[int, ...]
    facts: str
    question: str
    stem: str
    max_tokens: int
    stop: tuple[str, ...]
    completion: Completion
    answer: PlainAnswer | None
    status: Status
    note: str
    described: bool = True  # False where the prompt left the description out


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


def dump(record: object) -> str:
    return json.dumps(record, default=as_stored, separators=(",", ":"), allow_nan=False)


def as_stored(record: Any) -> dict[str, Any]:
    """A record's fields, each under the `alias` that files know it by, if it has one."""
    return {key: getattr(record, name) for name, key in _stored_names(record.__class__)}


@cache
def _stored_names(kind: Any) -> list[tuple[str, str]]:
    return [(each.name, each.metadata.get("alias", each.name)) for each in fields(kind)]


def parse(kind: type[T], data: object) -> T:
    """Check what JSON gave against a record's type. Raises pydantic's ValidationError."""
    return cast(T, _adapter(cast(Hashable, kind)).validate_python(data))


def load(kind: type[T], text: str | bytes) -> T:
    return parse(kind, json.loads(text))


@cache
def _adapter(kind: Any) -> Any:
    from pydantic import TypeAdapter  # slow to import, and most commands read no record

    return TypeAdapter(kind)
