"""Graphs, samples and trials as plain data: what the store keeps and an export carries.

Files of every earlier version hold these fields, so add one only with a default, and rename
one only by giving it its old name as an `alias`.
"""

import json
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cache, cached_property, lru_cache
from itertools import repeat
from typing import Any, ClassVar, Literal, TypeVar, cast

from graphinsight_core.datasets.sample import Sample
from graphinsight_core.encodings.table import OWN_ENCODING
from graphinsight_core.errors import Status
from graphinsight_core.graphs.generators import Recipe
from graphinsight_core.graphs.graph import Edge, Graph
from graphinsight_core.graphs.summary import counted
from graphinsight_core.methods.layout import Layout, lay_out
from graphinsight_core.methods.own import OwnOrder, own_encoding
from graphinsight_core.methods.own_prompts import BETWEEN_MESSAGES, LoggedReply, OwnPrompt
from graphinsight_core.models.protocol import (
    NO_MODEL,
    Completion,
    Message,
    ModelInfo,
    PromptText,
    without_folders,
)
from graphinsight_core.run_settings import OPTIONAL, Variant
from graphinsight_core.tasks.answers import in_order
from graphinsight_core.tasks.query import Query, vocabulary_of
from graphinsight_core.tasks.questions import Question
from graphinsight_core.tasks.table import STEP_TASKS

Item = str | float | tuple[str, str]
PlainAnswer = bool | int | float | str | tuple[str, ...] | tuple[tuple[str, str], ...]
Ruling = Literal["", "right", "wrong", "unscored"]
RULINGS: dict[Ruling, bool | None] = {"right": True, "wrong": False, "unscored": None}
T = TypeVar("T")


class Record:
    """When one is read, a number that is infinite or not a number is refused."""

    __pydantic_config__: ClassVar[dict[str, Any]] = {"allow_inf_nan": False}


@dataclass(frozen=True)
class GraphRecord(Record):
    name: str
    directed: bool
    nodes: tuple[str, ...]
    edges: tuple[tuple[str, str, int | float | None], ...]
    recipe: Recipe | None = None  # for the reader; the graph is never made again from it
    own_orders: tuple[tuple[str, OwnOrder], ...] = field(default=(), metadata=OPTIONAL)
    own_lines: tuple[str, ...] = field(default=(), metadata=OPTIONAL)  # of the user's encoding
    importance: tuple[float, ...] = field(default=(), metadata=OPTIONAL)  # by the user's measure
    relations: tuple[str | None, ...] = field(default=(), metadata=OPTIONAL)  # of each edge
    types: tuple[str, ...] = field(default=(), metadata=OPTIONAL)  # of each node
    descriptions: tuple[str, ...] = field(default=(), metadata=OPTIONAL)  # of each node
    edge_descriptions: tuple[str, ...] = field(default=(), metadata=OPTIONAL)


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
    points: bool = field(default=False, metadata=OPTIONAL)


@dataclass(frozen=True)
class SampleRecord(Record):
    graph: int
    query: QueryRecord
    truth: PlainAnswer
    ties: tuple[Item, ...]
    evidence: tuple[int, ...]
    evidence_suggested: bool = field(default=False, metadata=OPTIONAL)
    id: str | int | None = None
    task: str = field(default="", metadata=OPTIONAL)
    prompt: OwnPrompt | None = field(default=None, metadata=OPTIONAL)
    logged: LoggedReply | None = field(default=None, metadata=OPTIONAL)
    lacks_evidence: bool = field(default=False, metadata=OPTIONAL)
    written_truth: Any = None
    columns: dict[str, Any] = field(default_factory=dict, metadata=OPTIONAL)
    # Those of the user's orders that see the question.
    own_orders: tuple[tuple[str, OwnOrder], ...] = field(default=(), metadata=OPTIONAL)

    @property
    def label(self) -> str:
        """The task that it is grouped under."""
        return self.task or self.query.task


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
    # Of a restatement. Before format 4 a second turn had none, and saw the graph again.
    form: str = field(default="", metadata=OPTIONAL)
    # Where the description is a user's chat: each message's role and length.
    messages: tuple[tuple[str, int], ...] = field(default=(), metadata=OPTIONAL)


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

    @property
    def reply(self) -> str:
        return "\n".join(step.completion.prefill + step.completion.text for step in self.steps)

    @property
    def calls(self) -> int:
        return 0 if self.model == NO_MODEL else len(self.steps)

    @property
    def restated(self) -> bool:
        """Whether its grade rests on an answer that the model restated."""
        return any(step.form and step.status == "ok" for step in self.steps)

    def tokens(self, kind: Literal["prompt", "cached", "reply"]) -> int | None:
        """The sum over all steps; None if the model did not count them."""
        counts = [getattr(step.completion, f"{kind}_tokens") for step in self.steps]
        return None if not counts or None in counts else sum(counts)

    @property
    def cost(self) -> str:
        """In words: the calls, and the tokens that no cache spared."""
        sent, written = self.tokens("prompt"), self.tokens("reply")
        if not (sent and written is not None):
            return counted(self.calls, "call")
        uncached = sent - (self.tokens("cached") or 0) + written
        return f"{counted(self.calls, 'call')}, {counted(uncached, 'uncached token')}"


@dataclass(frozen=True)
class Entry:
    """All that is stored for one trial."""

    sample: int  # its place among the run's samples
    variant: int  # and that of its method among the run's variants
    trial: TrialRecord
    description: str
    order: tuple[int, ...]
    overruled: Ruling = ""  # a person's grade; the trial's record keeps the machine's

    @property
    def exact(self) -> bool | None:
        return RULINGS[self.overruled] if self.overruled else self.trial.exact

    @property
    def score(self) -> float | None:
        if not self.overruled:
            return self.trial.score
        return None if self.exact is None else float(self.exact)


@dataclass(frozen=True)
class Dataset:
    """A run's samples as they are stored: each graph once, however many samples share it."""

    graphs: tuple[GraphRecord, ...]
    samples: tuple[SampleRecord, ...] = field(metadata={"alias": "questions"})

    @classmethod
    def of(cls, samples: Iterable[Sample]) -> "Dataset":
        numbers: dict[Graph, int] = {}
        graphs, records = list[GraphRecord](), []
        for sample in samples:
            number = numbers.setdefault(sample.graph, len(graphs))
            if number == len(graphs):
                graphs.append(record_graph(sample.graph, sample.recipe))
            records.append(record_sample(number, sample))
        return cls(tuple(graphs), tuple(records))

    def sample(self, number: int) -> Sample:
        record = self.samples[number]
        graph = self._graph(record.graph)
        question = _converted(
            record,
            Question,
            query=restore_query(graph, record.query),
            truth=restore_answer(record.truth),
            ties=frozenset(record.ties),
            is_evidence_suggested=record.evidence_suggested,
        )
        return _converted(record, Sample, graph=graph, question=question)

    def layout(self, sample: int, variant: Variant) -> Layout:
        """Samples that follow one another on one graph get the very same layout."""
        record = self.samples[sample]
        stored = self.graphs[record.graph]
        order = dict(stored.own_orders + record.own_orders).get(variant.name)
        layout = _laid_out(self._graph(record.graph), variant, order, stored.own_lines)
        logged = record.logged if layout.method.is_logged else None
        if record.prompt or logged:
            return replace(layout, prompt=record.prompt, logged=logged)
        return layout

    @cached_property
    def _graph(self) -> Callable[[int], Graph]:
        """Samples are mostly read in order, so keeping the latest graphs is enough."""
        graphs = self.graphs
        return lru_cache(maxsize=2)(lambda number: restore_graph(graphs[number]))


def trial_id(sample: int, variant: int, variants: Sequence[Variant]) -> int:
    """A trial's number in its run, which stays the same after a retry, an export and an import."""
    return sample * len(variants) + variant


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


def _converted(source: object, kind: type[T], **given: Any) -> T:
    """A record from its live form, or the reverse. Fields not `given` are copied by name."""
    values, names = vars(source), cast(Any, kind).__dataclass_fields__
    return kind(**{name: values[name] for name in names if name in values} | given)


def record_graph(graph: Graph, recipe: Recipe | None = None) -> GraphRecord:
    is_labelled = graph.relations or graph.edge_descriptions
    return _converted(
        graph,
        GraphRecord,
        name=without_folders(graph.name),
        edges=tuple(edge[:] for edge in graph.edges) if is_labelled else graph.edges,
        relations=tuple(edge.relation for edge in graph.edges) if graph.relations else (),
        edge_descriptions=graph.edge_descriptions,
        recipe=recipe,
    )


def restore_graph(record: GraphRecord) -> Graph:
    related = zip(record.edges, record.relations or repeat(None), strict=False)
    edges = tuple(Edge(*edge, relation) for edge, relation in related)
    if record.edge_descriptions:
        edges = tuple(map(Edge.described, edges, record.edge_descriptions))
    return _converted(record, Graph, edges=edges)


@lru_cache(maxsize=32)  # a graph under every variant of a run
def _laid_out(
    graph: Graph, variant: Variant, order: OwnOrder | None, lines: tuple[str, ...]
) -> Layout:
    method = variant.definition(order)
    if method.encoding.key == OWN_ENCODING:
        method = replace(method, encoding=own_encoding(lines, graph))
    return lay_out(graph, method, variant.settings)


def record_sample(graph: int, sample: Sample) -> SampleRecord:
    question = sample.question
    return _converted(
        sample,
        SampleRecord,
        graph=graph,
        query=record_query(question.query),
        truth=record_answer(question.truth),
        ties=tuple(sorted(question.ties)),
        evidence=question.evidence,
        evidence_suggested=question.is_evidence_suggested,
        lacks_evidence=question.lacks_evidence,
    )


def record_answer(answer: Any) -> Any:
    return tuple(in_order(answer)) if isinstance(answer, frozenset) else answer


def restore_answer(answer: PlainAnswer | tuple[Item, ...] | None) -> Any:
    return frozenset(answer) if isinstance(answer, tuple) else answer


def record_query(query: Query) -> QueryRecord:
    task = query.task.key if query.task else ""  # only Ask has questions with no task
    return _converted(query, QueryRecord, task=task)


def restore_query(graph: Graph, record: QueryRecord) -> Query:
    return _converted(record, Query, vocabulary=vocabulary_of(graph), task=STEP_TASKS[record.task])


def step_prompt(description: str, step: StepRecord) -> PromptText:
    parts = (description if step.described else "", step.facts, step.question)
    options = () if step.form else step.query.options
    messages, start = [], 0
    for role, length in step.messages:
        messages.append(Message(role, (parts[0] or step.facts)[start : start + length]))
        start += length + len(BETWEEN_MESSAGES)
    rules = step.prefill, step.max_tokens, step.stop
    return PromptText(*parts, *rules, options, tuple(messages), step.form)
