"""A trial: one question, answered under one method, graded, and recorded for the store."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from graphinsight_core.errors import InputError
from graphinsight_core.evaluation.answering import (
    STOPPED,
    Attempt,
    Exchange,
    attempt_by_code,
    attempts,
)
from graphinsight_core.graphs.graph import Graph
from graphinsight_core.graphs.summary import counted
from graphinsight_core.methods.layout import Layout, Method, lay_out
from graphinsight_core.methods.prompts import edges_shown
from graphinsight_core.methods.settings import MethodSettings
from graphinsight_core.methods.table import LOOKUP, METHODS
from graphinsight_core.models.protocol import (
    NO_MODEL,
    Model,
    ModelInfo,
    Watch,
    public_model,
    public_note,
)
from graphinsight_core.records.format import (
    STATUS_LABELS,
    UNSCORED,
    Entry,
    StepRecord,
    TrialRecord,
    record_answer,
    record_query,
)
from graphinsight_core.tasks.answers import Answer, Grade, in_order
from graphinsight_core.tasks.misread import could_be_read, read_instead
from graphinsight_core.tasks.questions import Question


@dataclass(frozen=True)
class Case:
    """A question that is yet to be put."""

    layout: Layout
    question: Question


@dataclass(frozen=True)
class Trial:
    graph: Graph
    layout: Layout
    question: Question
    model: ModelInfo
    attempt: Attempt
    grade: Grade
    answer_retrieved: bool
    seconds: float

    @property
    def verdict(self) -> str:
        """The outcome in a word or two."""
        if self.attempt.note == STOPPED:
            return "Stopped"
        if self.attempt.status != "ok":
            return STATUS_LABELS[self.attempt.status]
        if self.grade.score is None:
            return "Unscored"
        if self.grade.exact:
            return "Right"
        is_set = isinstance(self.grade.answer, frozenset)
        return "Partly right" if is_set and self.grade.score else "Wrong"

    def tokens(self, kind: str) -> int | None:
        """The sum of "prompt", "cached" or "reply" tokens; None if the model did not count."""
        counts = [getattr(step.completion, f"{kind}_tokens") for step in self.attempt.exchanges]
        return None if not counts or None in counts else sum(counts)

    @property
    def calls(self) -> int:
        return 0 if self.attempt.by_code else len(self.attempt.exchanges)

    @property
    def cost(self) -> str:
        """In words: the calls, and the tokens that no cache spared."""
        sent, written = self.tokens("prompt"), self.tokens("reply")
        if not (sent and written is not None):
            return counted(self.calls, "call")
        uncached = sent - (self.tokens("cached") or 0) + written
        return f"{counted(self.calls, 'call')}, {counted(uncached, 'uncached token')}"

    @property
    def retrieved_edges(self) -> frozenset[int]:
        return _retrieved_edges(self.attempt)

    @property
    def _wrong_part(self) -> Answer | None:
        grade = self.grade
        if grade.exact is not False or self.attempt.by_code:
            return None
        return grade.invented if isinstance(grade.answer, frozenset) else grade.answer

    @property
    def could_be_misread(self) -> bool:
        """Whether a model gave a wrong answer that a sentence could state."""
        return could_be_read(self.question.query, self._wrong_part)

    @cached_property
    def read_instead(self) -> tuple[int, ...]:
        """The edges, of those in its prompts, whose sentences state a wrong answer."""
        question = self.question
        found = read_instead(self.graph, question.query, self._wrong_part, question.evidence)
        asked = (step.prompt.query for step in self.attempt.exchanges)
        shown = edges_shown(self.layout, asked) if found else ()
        return tuple(edge for edge in found if edge in shown)

    def to_json(self) -> dict[str, Any]:
        query, exchanges = self.question.query, self.attempt.exchanges
        return {
            "graph": self.graph.name,
            "task": query.task.key if query.task and query.is_known_task else None,
            "nodes": list(query.nodes),
            "relations": list(query.relations),
            "k": query.k,
            "question": query.text,
            "method": self.layout.method.name,
            "encoding": self.layout.method.encoding.key,
            "league": self.layout.method.league,
            "calls": self.calls,
            "prompt": exchanges[0].prompt.text if exchanges else "",
            "reply": "\n".join(step.reply for step in exchanges),
            "reasoning": "\n".join(filter(None, (step.completion.reasoning for step in exchanges))),
            "answer": plain_answer(self.grade.answer),
            "truth": plain_answer(self.question.truth),
            "score": self.grade.score,
            "exact": self.grade.exact,
            "status": self.attempt.status,
            "note": self.attempt.note,
            "answer_retrieved": self.answer_retrieved,
            "evidence_positions": sorted(self.layout.positions[[*self.question.evidence]].tolist()),
            "read_instead": list(self.read_instead),
            "steps": [_step_json(step) for step in exchanges]
            if self.attempt.plan or exchanges[1:]
            else [],
            "model": self.model.name,
            "engine": self.model.engine,
            "precision": self.model.precision,
            **self.layout.settings.flags,
            "curve": self.layout.fitted_to or None,
            **{f"{kind}_tokens": self.tokens(kind) for kind in ("prompt", "cached", "reply")},
            "seconds": round(self.seconds, 3),
        }


def run_trial(
    model: Model,
    graph: Graph,
    question: Question,
    method: Method,
    settings: MethodSettings,
    watch: Watch | None = None,
) -> Trial:
    (ended,) = run_trials(model, [Case(lay_out(graph, method, settings), question)], watch)
    return ended[0]


def run_trials(
    model: Model, cases: Sequence[Case], watch: Watch | None = None
) -> Iterator[dict[int, Trial]]:
    """Answer cases together. Gives trials as they end, by their place in `cases`."""
    asked = [(case.layout, case.question.query) for case in cases]
    for ended in attempts(model, asked, watch or Watch()):
        yield {
            place: _graded(cases[place], model.info, made, seconds)
            for place, made, seconds in ended
        }


def lookup_trial(graph: Graph, question: Question, settings: MethodSettings) -> Trial:
    """The floor of the retrieval league, on one question."""
    case = Case(lay_out(graph, METHODS[LOOKUP], settings), question)
    made = attempt_by_code(case.layout, question.query)
    assert made
    return _graded(case, NO_MODEL, made, 0.0)


def _graded(case: Case, model: ModelInfo, made: Attempt, seconds: float) -> Trial:
    graph, question = case.layout.graph, case.question
    grade = (
        Grade(None, None, None) if made.status in UNSCORED else question.grade_answer(made.answer)
    )
    stated = _answer_retrieved(graph, question, made)
    return Trial(
        graph,
        case.layout,
        question,
        NO_MODEL if made.by_code else model,
        made,
        grade,
        stated,
        seconds,
    )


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


def plain_answer(answer: Answer | None) -> Any:
    """An answer as JSON holds it."""
    if not isinstance(answer, frozenset):
        return answer
    return [item if isinstance(item, str) else list(item) for item in in_order(answer)]


def _step_json(step: Exchange) -> dict[str, Any]:
    return {
        "question": step.prompt.query.text,
        "prompt": step.prompt.text,
        "reply": step.reply,
        "reasoning": step.completion.reasoning,
        "second_turn": step.prompt.is_second_turn,
        "answer": plain_answer(step.answer),
        "status": step.status,
    }


def record_trial(trial_id: int, trial: Trial) -> Entry:
    made, grade = trial.attempt, trial.grade
    record = TrialRecord(
        id=trial_id,
        recorded=int(time.time()),
        model=public_model(trial.model),
        status=made.status,
        note=public_note(made.note, trial.model),
        answer=record_answer(grade.answer),
        score=grade.score,
        exact=grade.exact,
        missed=record_answer(grade.missed),
        invented=record_answer(grade.invented),
        answer_retrieved=trial.answer_retrieved,
        by_agent=made.plan is not None,
        seconds=round(trial.seconds, 4),
        steps=tuple(_record_step(step, trial.model) for step in made.exchanges),
    )
    description = max((step.prompt.description.text for step in made.exchanges), default="")
    return Entry(record, description, tuple(trial.layout.order.tolist()))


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
    )
