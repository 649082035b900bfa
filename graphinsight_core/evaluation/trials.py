"""A trial: one question, answered under one method, graded, and recorded for the store."""

import time
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from graphinsight_core.datasets.sample import Sample
from graphinsight_core.errors import STATUS_LABELS, UNSCORED, InputError
from graphinsight_core.evaluation.answering import STOPPED, Attempt, Exchange, attempt_by_code
from graphinsight_core.evaluation.scheduling import Key, Pending, Scheduler
from graphinsight_core.graphs.graph import Graph
from graphinsight_core.methods.layout import Layout, Method, lay_out
from graphinsight_core.methods.settings import MethodSettings
from graphinsight_core.methods.table import LOOKUP, METHODS
from graphinsight_core.models.protocol import (
    FROM_A_LOG,
    NO_MODEL,
    Model,
    ModelInfo,
    Watch,
    public_model,
    public_note,
)
from graphinsight_core.store.misreadings import Misreading, misreading
from graphinsight_core.store.records import (
    Entry,
    StepRecord,
    TrialRecord,
    record_answer,
    record_query,
)
from graphinsight_core.tasks.answers import Grade, write_answer
from graphinsight_core.tasks.questions import Question

_IN_DOUBT = "The reply's words are not the truth's, but may mean it. Only a person can tell."


@dataclass(frozen=True)
class Case:
    """A question that is yet to be put."""

    layout: Layout
    question: Question


@dataclass(frozen=True)
class Trial:
    layout: Layout
    question: Question
    model: ModelInfo
    attempt: Attempt
    grade: Grade
    answer_retrieved: bool
    seconds: float
    machine_grade: str = ""  # in words, if a person has overruled it; `grade` is then theirs

    @property
    def graph(self) -> Graph:
        return self.layout.graph

    @property
    def verdict(self) -> str:
        """The outcome in a word or two."""
        if self.attempt.note == STOPPED:
            return "Stopped"
        if self.attempt.status != "ok" and not self.machine_grade:
            return STATUS_LABELS[self.attempt.status]
        if self.grade.score is None:
            return "Unscored"
        if self.grade.exact:
            return "Right"
        is_set = isinstance(self.grade.answer, frozenset)
        return "Partly right" if is_set and self.grade.score else "Wrong"

    @property
    def retrieved_edges(self) -> frozenset[int]:
        return _retrieved_edges(self.attempt)

    @cached_property
    def record(self) -> TrialRecord:
        """The trial as plain data, before a run gives it its id."""
        made, grade = self.attempt, self.grade
        return TrialRecord(
            id=0,
            recorded=int(time.time()),
            model=public_model(self.model),
            status=made.status,
            note=public_note(made.note, self.model),
            answer=record_answer(grade.answer),
            score=grade.score,
            exact=grade.exact,
            missed=record_answer(grade.missed),
            invented=record_answer(grade.invented),
            answer_retrieved=self.answer_retrieved,
            by_agent=made.plan is not None,
            seconds=round(self.seconds, 4),
            steps=tuple(_record_step(step, self.model) for step in made.exchanges),
        )

    def as_entry(self, trial_id: int = 0, sample: int = 0, variant: int = 0) -> Entry:
        described = (step.prompt.description.text for step in self.attempt.exchanges)
        record, order = replace(self.record, id=trial_id), tuple(self.layout.order.tolist())
        return Entry(sample, variant, record, max(described, default=""), order)

    @cached_property
    def misreading(self) -> Misreading | None:
        """None unless a model gave a wrong answer that a sentence could state."""
        return misreading(Sample(self.graph, self.question), self.record, lambda: self.layout)

    @property
    def read_instead(self) -> tuple[int, ...]:
        """The edges, of those in its prompts, whose sentences state a wrong answer."""
        return self.misreading.edges if self.misreading else ()


def run_trial(
    model: Model,
    graph: Graph,
    question: Question,
    method: Method,
    settings: MethodSettings,
    watch: Watch | None = None,
) -> Trial:
    return answer_case(model, Case(lay_out(graph, method, settings), question), watch)


def answer_case(model: Model, case: Case, watch: Watch | None = None) -> Trial:
    (ended,) = run_trials(model, [(None, case)], watch)
    return ended[None]


def run_trials(
    model: Model,
    cases: Iterable[tuple[Key, Case]],
    watch: Watch | None = None,
    most: int | None = None,
    follow_ups: deque[tuple[Key, Case]] | None = None,
) -> Iterator[dict[Key, Trial]]:
    """Answer cases, each given with a key. Gives trials by those keys, as they end.

    `most` keeps fewer under way at once than the model would like. What the caller adds to
    `follow_ups` meanwhile is asked before the remaining cases.
    """
    remaining = iter(cases)

    def take() -> Pending[tuple[Key, Case]] | None:
        found = follow_ups.popleft() if follow_ups else next(remaining, None)
        return Pending(found, found[1].layout, found[1].question.query) if found else None

    for ended in Scheduler(model, take, watch or Watch(), most):
        trials = {}
        for pending, attempt in ended:
            key, case = pending.key
            trials[key] = _graded(case, model.info, attempt, pending.seconds)
        yield trials


def lookup_trial(graph: Graph, question: Question, settings: MethodSettings) -> Trial:
    """Answer a question by code, from the retrieved facts. Retrieval methods have to beat this."""
    case = Case(lay_out(graph, METHODS[LOOKUP], settings), question)
    made = attempt_by_code(case.layout, question.query)
    assert made
    return _graded(case, NO_MODEL, made, 0.0)


def _graded(case: Case, model: ModelInfo, made: Attempt, seconds: float) -> Trial:
    graph, question = case.layout.graph, case.question
    grade = (
        Grade(None, None, None) if made.status in UNSCORED else question.grade_answer(made.answer)
    )
    if question.scorer and made.status not in UNSCORED:
        replies = (step.reply for step in made.exchanges if not step.prompt.query.points)
        combined = made.plan and made.answer is not None and write_answer(made.answer)
        score = question.scorer(combined or next(replies, ""))
        grade, made = Grade(made.answer, score, score == 1), replace(made, status="ok", note="")
    elif made.status == "ok" and grade.answer is None and grade.score is not None:
        made = replace(made, answer=None, status="unreadable", note=_IN_DOUBT)
    stated = _answer_retrieved(graph, question, made)
    answered_by = NO_MODEL if made.by_code else model
    if logged := case.layout.logged:
        answered_by = ModelInfo(logged.model or "an unnamed model", FROM_A_LOG)
    return Trial(case.layout, question, answered_by, made, grade, stated, seconds)


def _retrieved_edges(made: Attempt) -> frozenset[int]:
    return frozenset(edge for step in made.exchanges for edge in step.prompt.facts.edges)


def _answer_retrieved(graph: Graph, question: Question, made: Attempt) -> bool:
    """Whether the retrieved facts, read alone, give the true answer.

    They can state that something is absent only where the base knew them to suffice.
    """
    query, edges = question.query, _retrieved_edges(made)
    degrees = {node for step in made.exchanges for node in step.prompt.facts.degrees}
    if not (query.task and query.is_known_task and made.exchanges):
        return False
    if query.task.kind == "yes_no" and all(step.prompt.facts.suffice for step in made.exchanges):
        return True
    if query.task.need == "degrees":
        return set(query.nodes) <= degrees
    if query.task.ranks_degrees and isinstance(question.truth, frozenset):
        return question.truth <= degrees
    if not edges or question.truth is False or question.truth == frozenset():
        return False
    retrieved = replace(graph, edges=tuple(graph.edges[number] for number in sorted(edges)))
    try:
        solution = query.task.solve(retrieved, *query.arguments)
    except InputError:
        return False
    return bool(question.grade_answer(solution.truth).exact)


def _record_step(step: Exchange, model: ModelInfo) -> StepRecord:
    facts, sent = step.prompt.facts, step.prompt.as_text()
    return StepRecord(
        record_query(step.prompt.query),
        *(facts.degrees, facts.edges, sent.facts, sent.question, *step.prompt.reply),
        replace(step.completion, note=public_note(step.completion.note, model)),
        record_answer(step.answer),
        step.status,
        public_note(step.note, model),
        described=bool(sent.description),
        second_turn=step.prompt.is_second_turn,
        form=sent.form,
        messages=tuple((role, len(content)) for role, content in sent.messages),
    )
